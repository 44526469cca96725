use super::*;
use crate::game::Class::*;

fn two_halls(crew: &[Class]) -> World {
    begin(vec![hall("S====E", &[], ""), hall(LONG_RAIL, &[], "lift_seconds = 5\nboss = false")], crew)
}

#[test]
fn nothing_moves_in_the_lobby_and_giving_up_ends_it() {
    let mut world = World::new(WorldSetup::new(Mode::Campaign, 1, Difficulty::Easy));
    world.add_hero(seat(1), None);
    let before = world.view();
    world.step(&[(seat(1), Input { step: Some(Dir::N), action: Some(Action::Interact) })]);
    assert_eq!(world.view(), before);
    world.give_up();
    world.give_up();
    assert_eq!(world.event_kinds(), [GameEventKind::RunEnded { outcome: Outcome::GaveUp }]);
}

#[test]
fn camp_banks_ore_for_the_absent_too_and_their_offer_waits() {
    let mut world = two_halls(&[Warden, Scout]);
    world.view.cart.ore = 40;
    world.set_control(seat(2), Control::Autopilot);
    world.set(StagedWorldChange::JumpToCamp);
    let offer = world.me(1).build.offer.unwrap();
    world.press(1, Action::PickRelic(1));
    assert_eq!((&world.me(1).build.relics[..], world.me(1).build.owed), (&[offer[1]][..], 0));
    let waiting = world.me(2).build.offer;
    world.leave_camp();
    world.wait(seconds(5));
    assert_eq!((world.map_index(), world.me(2).tally.share), (1, 20));
    assert!(waiting.is_some() && world.me(2).build.offer == waiting);
}

#[test]
fn the_leader_calls_the_lift_and_a_win_pays_all_but_the_expired() {
    let mut world = two_halls(&[Warden, Scout]);
    world.set_leader(Some(seat(1)));
    world.forfeit_bonus(seat(2));
    world.set(StagedWorldChange::JumpToLift);
    world.press(2, Action::Interact);
    assert_eq!(world.phase(), Phase::Hauling);
    world.press(1, Action::Interact);
    world.wait(seconds(5) - 1);
    assert_eq!(world.phase(), Phase::Extraction);
    world.wait(1);
    assert_eq!(world.phase(), Phase::Ended(Outcome::Won));
    assert_eq!([world.me(1).tally.bonus, world.me(2).tally.bonus], [100, 0]);
}

#[test]
fn bots_leave_the_lift_to_a_leading_player_but_not_for_ever() {
    let mut world = two_halls(&[Warden, Scout]);
    world.set_leader(Some(seat(1)));
    world.set_control(seat(2), Control::Bot);
    world.set(StagedWorldChange::JumpToLift);
    world.wait(seconds(44));
    assert_eq!(world.phase(), Phase::Hauling);
    world.wait_for(3, |world| world.phase() == Phase::Extraction);
}

#[test]
fn the_lift_waits_for_the_boss_to_die_through_its_phases() {
    let mut world = bots(1, 4, vec![hall(LONG_RAIL, &[], "lift_seconds = 1")]);
    world.set(StagedWorldChange::JumpToExtraction);
    world.wait(seconds(2));
    assert_eq!(world.view.progress.objective, Objective::SlayBoss);
    for (phase, percent) in [(2, 60), (3, 30)] {
        world.enemies[0].health = world.enemies[0].max_health / 100 * percent;
        world.wait_for(15, |world| world.events.iter().any(|event| event.deed == GameEventKind::BossPhase { phase }));
    }
    world.enemies[0].health = 0;
    world.wait(1);
    assert_eq!(world.phase(), Phase::Ended(Outcome::Won));
}

#[test]
fn a_broken_cart_loses_the_run_and_the_unbanked_ore() {
    let mut world = plain(&[Warden]);
    world.view.cart.ore = 50;
    world.set(StagedWorldChange::SetCartHealth { health: 0 });
    world.wait(1);
    assert_eq!((world.phase(), world.view.progress.ore_banked), (Phase::Ended(Outcome::CartBroke), 0));
}

#[test]
fn waves_grow_with_the_crew_and_the_difficulty() {
    let wave = |crew, difficulty| {
        let mut world = bots(1, crew, Map::campaign());
        world.view.progress.difficulty = difficulty;
        world.set(StagedWorldChange::Wave);
        world.enemies.len()
    };
    let by_crew = [1, 2, 4, 8].map(|crew| wave(crew, Difficulty::Normal));
    let by_level = [Difficulty::Easy, Difficulty::Normal, Difficulty::Hard].map(|level| wave(4, level));
    assert!(by_crew.is_sorted_by(|a, b| a < b) && by_level.is_sorted_by(|a, b| a < b), "{by_crew:?} {by_level:?}");
}

#[test]
fn the_director_eases_off_after_setbacks_but_not_for_an_absence() {
    let wave = |arrange: fn(&mut World)| {
        let mut world = bots(1, 4, Map::campaign());
        world.view.progress.now = GameTime(seconds(120));
        arrange(&mut world);
        world.rng = crate::game::rng::SeededRng::new(1);
        world.spawn_count(100)
    };
    let usual = wave(|_| {});
    assert_eq!(wave(|world| world.set_control(seat(1), Control::Autopilot)), usual);
    assert_eq!(wave(|world| assert!(world.withdraw(seat(1)))), usual);
    assert!(wave(|world| world.set(StagedWorldChange::Down { who: seat(1) })) < usual);
    assert!(wave(|world| world.set(StagedWorldChange::SetCartHealth { health: 300 })) < usual);
}

/// Also checks the gap between waves, and that every harmful attack is marked at least 0.8 s ahead.
#[test]
fn each_map_has_its_own_hazard_and_gives_fair_warning() {
    for (map, own) in
        Map::campaign().into_iter().zip([DamageSource::Rockfall, DamageSource::Hazard, DamageSource::Fire])
    {
        let mut world = bots(3, 4, vec![map]);
        let (mut hazards, mut waves) = (Vec::new(), Vec::new());
        for _ in 0..seconds(200) {
            world.step(&[]);
            for Telegraph { harm, marked, strikes, .. } in &world.view.warnings {
                assert!(harm.is_none() || marked.until(*strikes) * 1000 >= 800 * TICKS_PER_SECOND);
                hazards.extend(harm.filter(|harm| !matches!(harm, DamageSource::Enemy { .. })));
            }
            if world.event_kinds().iter().any(|kind| matches!(kind, GameEventKind::WaveComing { .. })) {
                waves.push(world.now());
            }
        }
        hazards.dedup();
        assert_eq!(hazards, [own]);
        assert!(waves.len() >= 2 && waves.is_sorted_by(|a, b| a.until(*b) >= seconds(25)), "{waves:?}");
    }
}

#[test]
fn every_class_finishes_training_by_a_fork_and_a_camp_and_reads_every_sign() {
    for class in [Warden, Scout, Sapper, Tender] {
        let mut world = begin(Map::training(), &[class]);
        world.set_control(seat(1), Control::Bot);
        world.wait_for(150, |world| world.phase() == Phase::Camp);
        world.leave_camp();
        world.wait_for(100, |world| world.phase() == Phase::Ended(Outcome::Won));
        let told = world.event_kinds();
        let hints = told.iter().filter(|kind| matches!(kind, GameEventKind::Hint { .. }));
        assert_eq!(hints.count(), Map::training().iter().map(|map| map.layout().signs.len()).sum::<usize>());
        assert!(told.iter().any(|kind| matches!(kind, GameEventKind::TrackChosen { .. })));
    }
}

#[test]
fn the_view_holds_only_the_crews_part_of_a_huge_map() {
    let (rail, side) = (format!("S{}E", "=========C".repeat(190)), "......o...".repeat(190));
    let map =
        Map::parse(&format!("version = 1\nname = 'Long'\nthreat = 0\ngrid = '''\n{side}\n.\n.\n{rail}'''")).unwrap();
    let mut world = begin(vec![map], &[Warden]);
    for _ in 0..60 {
        world.set(StagedWorldChange::MoveCart { metres: 20 });
        world.wait(seconds(5));
        assert!(world.view.fixtures.len() + world.view.pickups.len() < 25);
    }
    assert!(!world.view.pickups.is_empty());
}
