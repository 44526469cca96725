use super::*;

/// Plays with a stay at each camp for the bots' choices, and returns the events.
pub fn play(world: &mut World, ticks: u32) -> Vec<GameEventKind> {
    for _ in 0..ticks {
        world.step(&[]);
        if world.phase() == Phase::Camp {
            world.wait(12);
            world.leave_camp();
        }
    }
    world.event_kinds()
}

#[test]
fn a_loaded_descent_goes_on_exactly_as_the_saved_one_through_four_bosses() {
    let save = |world: &World| rmp_serde::to_vec_named(world).unwrap();
    let (mut world, mut told) = (descent_bots(5), Vec::new());
    for round in 0..30 {
        world.set_control(seat(2), if round == 3 { Control::Autopilot } else { Control::Bot });
        let mut loaded: World = rmp_serde::from_slice(&save(&world)).unwrap();
        assert!(loaded.is_sound() && loaded.ledger().is_balanced());
        told.extend(play(&mut world, 1013));
        play(&mut loaded, 1013);
        assert!(save(&loaded) == save(&world), "they differ at {:?}", world.now());
    }
    let bosses = told.iter().filter(|kind| matches!(kind, GameEventKind::EliteAppeared { enemy } if enemy.is_boss()));
    assert_eq!((world.phase(), world.map_index(), bosses.count()), (Phase::Ended(Outcome::Won), 3, 4));
}

#[test]
fn a_first_fight_comes_within_20_s_and_a_first_relic_within_90() {
    for seed in 0..20 {
        let mut world = descent_bots(seed);
        world.wait_for(20, |world| world.view.heroes.iter().any(|hero| hero.target.is_some()));
        world.wait_for(70, |world| !world.me(1).build.relics.is_empty());
    }
}

#[test]
fn a_crew_that_only_follows_the_cart_survives_the_opening_minute() {
    for seed in 0..100 {
        let mut world = started(
            WorldSetup::new(Mode::Descent, seed, Difficulty::Normal),
            &[Class::Scout, Class::Sapper, Class::Tender],
        );
        for _ in 0..seconds(60) {
            let follow = |hero: &Hero| Input {
                step: follow_step(world.terrain(), &world.view, hero.seat, hero.pos),
                action: None,
            };
            let inputs: Vec<_> = world.view.heroes.iter().map(|hero| (hero.seat, follow(hero))).collect();
            world.step(&inputs);
        }
        assert!(world.view.heroes.iter().all(|hero| hero.tally.downs == 0), "seed {seed}");
    }
}

#[test]
fn one_seed_is_one_mine_however_it_is_played() {
    let second_gallery = |seed, ticks| {
        let mut world = descent_bots(seed);
        world.wait(ticks);
        world.set(StagedWorldChange::JumpToCamp);
        world.leave_camp();
        let sites: Vec<_> = world.sites.iter().map(|site| (site.kind, site.pos)).collect();
        (world.map().clone(), world.view.mine.gallery, sites, world.guardian_kind())
    };
    assert!(second_gallery(7, 0) == second_gallery(7, seconds(60)) && second_gallery(7, 0) != second_gallery(8, 0));
}

#[test]
fn a_loss_names_its_cause_and_what_to_try() {
    let mut world = arena(&[Class::Scout, Class::Scout]);
    world.hold_fire();
    world.set(StagedWorldChange::OfferRelic);
    (1..=2).for_each(|number| world.put(number, 30, 5));
    (0..3).for_each(|y| _ = world.add_enemy(EnemyKind::Shieldback, 32, 4 + y));
    world.wait_for(60, |world| world.phase() == Phase::Ended(Outcome::CrewFell));
    let report = world.report();
    assert_eq!(report.cause, Some(DamageSource::Enemy { enemy: EnemyKind::Shieldback }));
    assert_eq!(report.advice, [Advice::StayInTheLight, Advice::TakePicks]);
}

#[test]
fn a_loss_in_a_boss_fight_is_put_down_to_the_boss() {
    let mut world = arena(&[Class::Scout; 2]);
    world.add_dummy(EnemyKind::MothQueen, 20, 5);
    (0..2).for_each(|hero| world.view.heroes[hero].health = 1);
    (0..2).for_each(|hero| _ = world.hurt_hero(hero, 999, DamageSource::Enemy { enemy: EnemyKind::Crawler }));
    world.wait(1);
    assert_eq!(world.report().cause, Some(DamageSource::Enemy { enemy: EnemyKind::MothQueen }));
}

#[test]
fn each_peril_adds_a_rule() {
    let at = |level: u8| {
        let setup = WorldSetup { peril: level.into(), ..WorldSetup::new(Mode::Descent, 1, Difficulty::Normal) };
        let mut world = started(setup, &[Class::Warden; 2]);
        // Past the opening, whose damage is too small to compare.
        world.view.progress.now = GameTime(seconds(130));
        world
    };
    assert!(at(2).burn_percent() > at(1).burn_percent() && at(3).damage_percent() > at(2).damage_percent());
    let elites = |mut world: World| {
        world.director.waves = 1;
        for _ in 0..200 {
            world.send_wave();
            world.clear_enemies();
        }
        world.event_kinds().iter().filter(|kind| matches!(kind, GameEventKind::EliteAppeared { .. })).count()
    };
    let healed = |mut world: World| {
        world.view.heroes[0].health = 1;
        world.heal_at_checkpoint();
        world.me(1).health > 1
    };
    let boss_has_trait = |mut world: World| {
        world.set(StagedWorldChange::JumpToBoss);
        world.guardian().unwrap().elite_trait.is_some()
    };
    let returns = |mut world: World| {
        world.set(StagedWorldChange::Kill { who: seat(1) });
        world.me(1).build.returns_at.is_some()
    };
    assert!(elites(at(1)) > elites(at(0)) * 5 / 4);
    assert!(healed(at(3)) && !healed(at(4)) && !boss_has_trait(at(4)) && boss_has_trait(at(5)));
    assert!(returns(at(5)) && !returns(at(6)) && Peril::from(200) == Peril::HIGHEST);
}

#[test]
fn training_cannot_be_lost() {
    let mut world = begin(Map::built_in("tutorial").into_iter().collect(), &[Class::Scout]);
    world.hold_fire();
    world.set(StagedWorldChange::Spawn {
        enemy: CaseInsensitiveEnum(EnemyKind::Crawler),
        near: seat(1),
        count: Some(30),
    });
    world.wait(seconds(200));
    assert!(world.phase().is_under_way() && world.me(1).can_act() && !world.view.cart.has_broken_segment());
}

#[test]
fn the_mode_chooses_the_maps_and_nothing_else() {
    let [mut campaign, mut descent] = [Mode::Campaign, Mode::Descent].map(|mode| {
        let setup = WorldSetup { mode, peril: 2.into(), ..WorldSetup::on_maps(Map::campaign(), 3, Difficulty::Easy) };
        let mut world = started(setup, &[Class::Warden, Class::Scout]);
        (1..=2).for_each(|number| world.set_control(seat(number), Control::Bot));
        world
    });
    assert_eq!(play(&mut campaign, seconds(480)), play(&mut descent, seconds(480)));
    descent.view.progress.mode = Mode::Campaign;
    assert!(campaign.view == descent.view && campaign.map_index() > 0);
}

#[test]
fn every_way_on_from_camp_leads_to_the_next_written_map() {
    let mut world = bots(1, 2, Map::campaign());
    world.set(StagedWorldChange::JumpToCamp);
    let ways = world.view.mine.camp.clone().unwrap().galleries;
    assert!(ways.iter().all(|way| way.ground == Ground::Sump) && ways[0].twist != ways[1].twist);
    world.leave_camp();
    assert_eq!((&*world.terrain().name, world.view.mine.gallery), ("The Sump", ways[0]));
}

#[test]
fn waves_bring_only_the_elites_that_a_map_lists() {
    let elites_on = |keys| {
        let mut world = begin(vec![hall_with_threat(LONG_RAIL, &[], keys)], &[Class::Warden]);
        let mut met = std::collections::BTreeSet::new();
        for _ in 0..40 {
            world.set(StagedWorldChange::Wave);
            met.extend(world.living_enemies().filter(|kind| kind.rank() == EnemyRank::Elite));
            world.set(StagedWorldChange::ClearEnemies);
        }
        Vec::from_iter(met)
    };
    assert_eq!(elites_on("elites = ['snuffer']"), [EnemyKind::Snuffer]);
    assert_eq!(elites_on("elites = []"), []);
    assert_eq!(elites_on(""), [EnemyKind::Brute, EnemyKind::Broodmother]);
}
