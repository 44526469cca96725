use Class::*;

use super::*;
use crate::game::world::state::AttackKind;

fn offers(world: &mut World, count: usize) -> Vec<Relic> {
    let mut seen = Vec::new();
    world.set(StagedWorldChange::OfferRelic);
    for _ in 0..count {
        seen.extend(world.me(1).build.offer.unwrap());
        world.draw_offer(0);
    }
    seen
}

#[test]
fn a_run_opens_with_a_pick_and_a_geode_gives_the_next_to_the_absent_too() {
    let mut world = at_job(Job::Runaway, 1, &[Control::Player, Control::Autopilot]);
    world.wait(seconds(1));
    assert_eq!([1, 2].map(|number| world.me(number).build.owed), [1, 1]);
    world.wait_for(70, |world| world.sites_of(SiteKind::Geode).next().is_some());
    let (geode, mut ignored) = (world.sites_of(SiteKind::Geode).next().unwrap(), world.clone());
    assert!(!geode.pos.is_within(REACH + 1, world.view.cart.pos));
    world.work_site(1, SiteKind::Geode);
    assert_eq!([1, 2].map(|number| world.me(number).build.owed), [2, 2]);
    ignored.wait_for(45, |world| world.view.sites.iter().all(|site| site.id != geode.id));
    assert_eq!(ignored.me(1).build.owed, 1);
}

#[test]
fn no_geode_calls_a_player_from_a_pack_at_the_carts_last_segment() {
    let mut world = at_job(Job::Siege, 1, &[Control::Player]);
    let is_called = |world: &World| world.view.progress.objective == Objective::Visit { site: SiteKind::Geode };
    world.wait_for(70, is_called);
    let (x, y) = world.view.cart.pos.into();
    (-1..=1).for_each(|side| _ = world.add_dummy(EnemyKind::Crawler, x - 1, y + side));
    world.update_objective();
    assert!(is_called(&world));
    world.set_cart_health(1);
    world.update_objective();
    assert!(!is_called(&world));
}

#[test]
fn the_report_has_all_that_a_hero_dealt() {
    let mut world = arena(&[Tender]);
    let target = world.add_dummy(EnemyKind::Crawler, 8, 5);
    for relic in Relic::iter().take(10) {
        world.hurt_enemy(target, Blow { origin: DamageOrigin::Relic { relic }, ..Blow::by(seat(1), 7) });
    }
    assert_eq!(world.report().heroes[0].dealt.iter().map(|&(_, amount)| amount).sum::<u32>(), 70);
}

#[test]
fn a_hushed_meter_catches_up_only_late_in_a_long_run() {
    let lag_after_a_minute = |minute: u32| {
        let mut world = arena(&[Warden]);
        world.view.progress.now = GameTime(seconds(60 * minute));
        world.wake.advance(world.now().0 - seconds(45));
        world.wait(seconds(60));
        (world.now().0 - world.wake.ticks_past(WakeLevel(0))) / seconds(1)
    };
    assert_eq!([20, 22].map(lag_after_a_minute), [45, 0]);
}

#[test]
fn waiting_earns_no_second_geode() {
    let mut world = at_job(Job::Haul, 1, &[Control::Standing]);
    for _ in 0..seconds(240) {
        world.clear_enemies();
        world.view.heroes[0].health = 100;
        world.step(&[]);
    }
    let is_geode = |kind: &&GameEventKind| **kind == GameEventKind::SiteSeen { site: SiteKind::Geode };
    assert_eq!((world.phase(), world.event_kinds().iter().filter(is_geode).count()), (Phase::Hauling, 1));
}

#[test]
fn a_maul_cannot_keep_an_elite_dazed() {
    let mut world = arena(&[Warden]);
    world.set_weapon(seat(1), Weapon::Maul);
    let brute = world.add_enemy(EnemyKind::Brute, 7, 5);
    world.enemies[brute].scale_health(10_000);
    world.wait_for(5, |world| !world.view.warnings.is_empty());
}

#[test]
fn a_relic_deals_the_number_in_its_line_at_each_rank() {
    let mut world = arena(&[Tender]);
    world.hold_fire();
    let target = world.add_dummy(EnemyKind::Crawler, 8, 5);
    for (rank, number) in [(1, 8), (2, 16), (3, 24)] {
        world.give(1, Relic::RimePick);
        world.enemies[target].health = 1000;
        world.count_hit(seat(1), target);
        world.answer_firings();
        assert_eq!(1000 - world.enemies[target].health, number);
        assert_eq!(Relic::RimePick.line(rank), format!("Your hits chill, and deal {number} more."));
    }
    assert!(!offers(&mut world, 40).contains(&Relic::RimePick));
    assert_eq!(Relic::Edge.offer_line(2), "Deal 25→50% more damage.");
}

#[test]
fn a_line_has_a_number_for_every_place_and_only_one_relic_counts_hits() {
    assert!(Relic::iter().all(|relic| !relic.line(1).contains(" 0") && !relic.line(1).contains('#')));
    let counts_hits = |rule: &Rule| rule.when.iter().any(|condition| matches!(condition, RuleCondition::Nth(_)));
    assert!(Relic::iter().filter(|relic| relic.row().rules.iter().any(counts_hits)).eq([Relic::CopperWire]));
}

#[test]
fn a_pair_is_offered_its_fusion_which_changes_the_attack_and_is_the_only_one() {
    for (fusion, [one, other]) in Relic::iter().filter_map(|relic| Some((relic, relic.parts()?))) {
        let mut world = arena(&[Scout]);
        [one, other, other].into_iter().for_each(|part| world.give(1, part));
        assert!(offers(&mut world.clone(), 6).iter().all(|relic| relic.parts().is_none()), "{fusion}");
        world.give(1, one);
        world.set(StagedWorldChange::OfferRelic);
        assert_eq!((world.me(1).build.offer.unwrap()[0], one.fuses_with()), (fusion, Some((other, fusion))));
        world.press(1, Action::PickRelic(0));
        world.add_dummy(EnemyKind::Crawler, 8, 5);
        world.wait_for(2, |world| !world.view.shots.is_empty());
        assert_eq!(RelicOrigin::Fusion([one, other], world.view.shots[0].kind), fusion.row().origin);
        assert!(Relic::iter().all(|relic| !world.me(1).build.can_fuse(relic)));
    }
}

#[test]
fn the_weapons_of_a_class_strike_different_enemies() {
    for class in Class::iter() {
        let struck_by = |weapon| {
            let mut world = arena(&[class]);
            world.set_weapon(seat(1), weapon);
            let pack = [(7, 5), (9, 5), (11, 5), (8, 6), (6, 3), (3, 5), (9, 7)];
            let pack = pack.map(|(x, y)| world.add_dummy(EnemyKind::Crawler, x, y));
            world.wait(2);
            pack.map(|index| world.enemies[index].health < 1000)
        };
        let patterns: std::collections::BTreeSet<_> = class.weapons().map(struck_by).collect();
        assert_eq!(patterns.len(), 3, "{class}: {patterns:?}");
    }
}

/// Dodges a blow `early` ticks before it lands, and returns whether that was a close call.
fn is_close_call(control: Control, early: u32) -> bool {
    let mut world = arena(&[Scout, Tender]);
    world.telegraph(AttackArea::Disc { centre: world.me(1).pos, radius: 1 }, 30, AttackKind::Slam);
    world.wait(30 - early - 1);
    world.press(1, Action::Dodge);
    world.set_control(seat(1), control);
    world.wait(early);
    let is_rewarded = world.me(1).tally.close_calls == 1;
    assert_eq!(world.me(1).health, world.me(1).max_health);
    let dealt = [1, 2].map(|number| world.me(number).boosted_damage(10));
    assert_eq!(dealt, if is_rewarded { [32, 20] } else { [16, 10] });
    assert_eq!(world.me(1).build.dodge_ready_at <= world.now(), is_rewarded);
    is_rewarded
}

#[test]
fn a_dodge_on_the_cue_is_a_close_call_after_any_reaction_up_to_400_ms_and_150_ms_of_lag() {
    assert!((3..=11).all(|delay| is_close_call(Control::Player, DODGE_TICKS - delay)));
    assert!(!is_close_call(Control::Player, DODGE_TICKS + 1) && !is_close_call(Control::Autopilot, 5));
}

#[test]
fn what_a_deed_opens_is_offered_only_once_someone_has_done_it() {
    let mut world = arena(&[Scout]);
    assert!(offers(&mut world.clone(), 200).into_iter().all(|relic| Deeds::NONE.opens_relic(relic)));
    world.add_deeds([Deed::Tinker].into_iter().collect());
    world.add_deeds(Deeds::NONE);
    assert!(offers(&mut world, 200).contains(&Relic::SunLens));
    assert!(
        Class::iter()
            .all(|class| class.weapons().filter(|&it| Deeds::NONE.opens_weapon(it)).eq([class.first_weapon()]))
    );
}

#[test]
fn every_other_cart_pays_for_what_it_gains() {
    let measures = |cart| {
        let world = started(WorldSetup { cart, ..WorldSetup::new(Mode::Descent, 1, Difficulty::Hard) }, &[Scout; 4]);
        let less = |cost: u32| 10_000 - cost;
        [
            world.steady_speed(),
            world.view.cart.light.into(),
            less(world.cart_damage_percent()),
            less(world.burn_percent()),
        ]
    };
    for cart in CartKind::iter().skip(1) {
        let changes: Vec<_> =
            measures(cart).iter().zip(measures(CartKind::Hauler)).map(|(it, usual)| it.cmp(&usual)).collect();
        assert!(changes.iter().any(|it| it.is_gt()) && changes.iter().any(|it| it.is_lt()), "{cart}");
    }
}

#[test]
fn a_lost_run_has_a_score_and_a_win_a_higher_one() {
    let mut world = descent_bots(1);
    world.wait(seconds(90));
    let [lost, won] = [Outcome::CrewFell, Outcome::Won].map(|outcome| {
        let mut world = world.clone();
        world.set(StagedWorldChange::End { outcome: CaseInsensitiveEnum(outcome) });
        assert_eq!(world.report().score.iter().map(|(_, points)| points).sum::<u32>(), world.view.score());
        world.view.score()
    });
    assert!(lost > 100 && won > lost + 1500, "{lost} and {won}");
}
