use Class::*;
use EnemyStatus::*;

use super::*;

/// A wounded Tender among a pack, with the conditions of `rule` made true. The first enemy is her target.
fn scene_for(rule: &Rule) -> World {
    let mut world = arena(&[Tender, Warden]);
    world.put(2, 50, 9);
    world.put(1, if rule.when.contains(&RuleCondition::Dark) { 20 } else { 3 }, 5);
    world.set(StagedWorldChange::SetHealth { who: seat(1), health: 20 });
    world.set(StagedWorldChange::SetCartHealth { health: 500 });
    world.set(StagedWorldChange::SetCoal { percent: 80 });
    let x = world.me(1).pos.x;
    for (dx, y) in [(1, 5), (2, 5), (2, 4), (2, 6), (0, 3)] {
        world.add_dummy(EnemyKind::Howler, x + dx, y);
    }
    for &condition in rule.when {
        match condition {
            RuleCondition::Is(status) => world.afflict(0, status, None),
            RuleCondition::Below(_) => world.enemies[0].health = 300,
            RuleCondition::Fire(throttle) => world.force_throttle(throttle),
            _ => {}
        }
    }
    world.view.heroes[0].ability_ready_at[1] = world.now() + seconds(9);
    world
}

/// Sets off a trigger as play would, and returns every flash of the next four seconds.
fn flashes_after(world: &mut World, trigger: Trigger) -> Vec<Flash> {
    match trigger {
        Trigger::Hit | Trigger::Timer => {}
        Trigger::Kill | Trigger::Death => world.hurt_enemy(0, Blow::by(seat(1), 9999)),
        Trigger::Dodge => world.press(1, Action::Dodge),
        Trigger::Cast => world.press(1, Action::Ability(AbilitySlot::First)),
        Trigger::Hurt => _ = world.hurt_hero(0, 1, DamageSource::Rockfall),
        Trigger::Revive => {
            world.set(StagedWorldChange::Down { who: seat(1) });
            world.set(StagedWorldChange::Revive { who: seat(1), by: None });
        }
    }
    let mut seen = Vec::new();
    for _ in 0..seconds(4) {
        world.step(&[]);
        seen.extend(world.view.flashes.clone());
    }
    seen
}

/// Everything that a rule can change, without the flashes and the list of what is held.
fn effects_on(world: &World) -> String {
    let heroes =
        world.view.heroes.iter().map(|hero| (hero.health, hero.build.barrier, &hero.effects, hero.ability_ready_at));
    let enemies =
        world.enemies.iter().map(|enemy| (enemy.health, enemy.pos, enemy.marked_until, enemy.slowed_until, enemy.mode));
    format!("{:?}", (heroes.collect::<Vec<_>>(), enemies.collect::<Vec<_>>(), &world.view.cart, world.cart_state.fuel))
}

#[test]
fn every_rule_of_a_relic_is_seen_at_work_and_changes_the_fight() {
    assert!(Relic::iter().count() >= 40);
    for relic in Relic::iter() {
        assert!(
            relic.title().len() <= 15 && relic.line(relic.top_rank()).len() <= 46,
            "{relic} does not fit a pick at 80 columns"
        );
        assert!(!relic.row().rules.is_empty() || !relic.row().bonuses.is_empty(), "{relic} does nothing");
        for rule in relic.row().rules {
            let (mut with, mut without) = (scene_for(rule), scene_for(rule));
            with.give(1, relic);
            assert!(flashes_after(&mut with, rule.on).iter().any(|flash| flash.relic == Some(relic)), "{relic}");
            flashes_after(&mut without, rule.on);
            assert!(effects_on(&with) != effects_on(&without), "{relic} changed nothing");
        }
    }
}

#[test]
fn each_relic_without_a_rule_raises_what_its_line_says() {
    type Measure = fn(&Hero) -> u32;
    let measures: [(Relic, Measure, [u32; 2]); 8] = [
        (Relic::Vigour, |hero| hero.health.into(), [90, 120]),
        (Relic::Edge, |hero| hero.boosted_damage(100), [160, 200]),
        (Relic::Quickness, |hero| hero.step_ticks.into(), [4, 3]),
        (Relic::Pockets, |hero| u32::from(hero.max_coal()) + u32::from(hero.max_ammo), [31, 47]),
        (Relic::Focus, |hero| hero.cooldown_ticks(Ability::Flare), [196, 145]),
        (Relic::Medic, |hero| hero.points(Stat::RevivePercent).into(), [0, 100]),
        (Relic::Lamp, |hero| hero.light.into(), [4, 6]),
        (Relic::Shoulder, |hero| hero.points(Stat::Strength).into(), [0, 1]),
    ];
    assert!(Relic::iter().filter(|relic| relic.row().rules.is_empty()).eq(measures.map(|(relic, ..)| relic)));
    for (relic, measure, expected) in measures {
        let mut world = arena(&[Scout]);
        let before = measure(world.me(1));
        world.give(1, relic);
        assert_eq!([before, measure(world.me(1))], expected, "{relic}");
    }
}

#[test]
fn every_fitting_is_seen_at_work() {
    for (fitting, rule) in
        Fitting::iter().flat_map(|fitting| fitting.row().rules.iter().map(move |rule| (fitting, rule)))
    {
        let mut world = scene_for(rule);
        world.view.mine.fittings.push(fitting);
        assert!(flashes_after(&mut world, rule.on).iter().any(|flash| flash.fitting == Some(fitting)), "{fitting}");
    }
}

#[test]
fn a_relic_does_nothing_while_a_condition_is_unmet() {
    let mut world = scene_for(&Relic::Tinderbox.row().rules[0]);
    [Relic::IceHammer, Relic::SplitPrism, Relic::StokersGlove].into_iter().for_each(|relic| world.give(1, relic));
    assert!(flashes_after(&mut world, Trigger::Hit).iter().all(|flash| flash.relic.is_none()));
}

#[test]
fn one_players_fire_sets_off_anothers_keg_in_a_chain() {
    let mut world = arena(&[Tender, Warden]);
    world.hold_fire();
    world.give(2, Relic::PowderKeg);
    for x in [8, 10, 12] {
        let index = world.add_dummy(EnemyKind::Crawler, x, 5);
        world.enemies[index].health = 5;
        world.afflict(index, Burning, Some(seat(1)));
    }
    world.hurt_enemy(0, Blow::by(seat(1), 5));
    world.wait(1);
    assert!(world.enemies.is_empty());
    assert_eq!(world.report().heroes[1].dealt, [(DamageOrigin::Relic { relic: Relic::PowderKeg }, 10)]);
    assert!(Relic::Tinderbox.feeds(Relic::PowderKeg) && !Relic::Bellows.feeds(Relic::PowderKeg));
}

#[test]
fn a_blast_shatters_the_chilled_and_a_mark_adds_a_third() {
    let lost = |statuses: &[EnemyStatus]| {
        let mut world = arena(&[Tender]);
        let index = world.add_dummy(EnemyKind::Crawler, 8, 5);
        statuses.iter().for_each(|&status| world.afflict(index, status, None));
        world.hurt_enemy(index, Blow::by(None, 100).blast());
        1000 - world.enemies[index].health
    };
    assert_eq!([lost(&[]), lost(&[Chilled]), lost(&[Marked]), lost(&[Chilled, Marked])], [100, 200, 133, 266]);
}

#[test]
fn healing_past_full_becomes_a_barrier_that_is_hit_first() {
    let mut world = arena(&[Tender]);
    world.give(1, Relic::BrimmingCup);
    world.heal_hero(0, 500, None);
    assert_eq!(world.me(1).build.barrier, 50);
    assert_eq!(world.hurt_hero(0, 10, DamageSource::Rockfall), 0);
    assert!(world.me(1).build.barrier < 50 && world.me(1).health == 100);
}

#[test]
fn meltwater_heals_a_teammate_only_for_a_chilled_death() {
    let healed = |status| {
        let mut world = arena(&[Tender, Warden]);
        world.hold_fire();
        world.give(1, Relic::Meltwater);
        world.set(StagedWorldChange::SetHealth { who: seat(2), health: 20 });
        let index = world.add_dummy(EnemyKind::Crawler, 8, 5);
        world.afflict(index, status, None);
        world.hurt_enemy(index, Blow::by(None, 9999));
        world.wait(1);
        world.me(2).health - 20
    };
    assert_eq!([healed(Chilled), healed(Marked)], [3, 0]);
}

#[test]
fn picks_wait_for_an_absent_player_and_a_late_joiner_is_owed_them_all() {
    let mut world = arena(&[Tender, Warden]);
    world.set_control(seat(1), Control::Autopilot);
    world.set_control(seat(2), Control::Bot);
    (0..3).for_each(|_| world.set(StagedWorldChange::OfferRelic));
    world.wait(seconds(5));
    world.add_hero(seat(3), None);
    let counts = |world: &World, number| (world.me(number).build.owed, world.me(number).build.relics.len());
    assert_eq!([1, 2, 3].map(|number| counts(&world, number)), [(3, 0), (0, 3), (3, 0)]);
    let offer = world.me(1).build.offer.unwrap();
    world.press(1, Action::PickRelic(3));
    world.press(1, Action::PickRelic(2));
    assert_eq!((counts(&world, 1), world.me(1).build.relics[0]), ((2, 1), offer[2]));
}

#[test]
fn no_relic_is_offered_past_its_top_rank_or_just_after_it_was_turned_down_and_the_offers_can_run_out() {
    let (mut world, mut declined) = (arena(&[Tender]), Vec::new());
    for _ in 0..200 {
        world.set(StagedWorldChange::OfferRelic);
        let Some(offer) = world.me(1).build.offer else { break };
        assert!(
            offer.iter().all(|relic| !declined.contains(relic) && world.me(1).build.rank(*relic) < relic.top_rank())
        );
        declined = offer[1..].iter().copied().chain(declined).take(4).collect();
        world.press(1, Action::PickRelic(0));
    }
    let Build { relics, offer, owed, .. } = &world.me(1).build;
    assert!(relics.len() >= 100 && offer.is_none() && *owed == 0);
}

#[test]
fn an_absent_players_curse_spends_nothing() {
    let rule = &Relic::WildfireCrown.row().rules[0];
    let mut world = scene_for(rule);
    world.give(1, Relic::WildfireCrown);
    world.set_control(seat(1), Control::Standing);
    assert!(flashes_after(&mut world, rule.on).iter().all(|flash| flash.relic.is_none()));
}
