use std::sync::atomic::{AtomicU64, Ordering};

use strum::IntoEnumIterator;

use super::*;
use crate::game::{Difficulty, GameEventKind, Map, Mode, Outcome, TICKS_PER_SECOND};

#[test]
fn the_balance_table_accounts_for_every_run() {
    let done = AtomicU64::new(0);
    let table = balance_table(Mode::Campaign, 2, 2, &|runs, of| _ = done.fetch_max(100 * runs / of, Ordering::Relaxed));
    assert_eq!(done.into_inner(), 100);
    for row in &table.rows {
        assert_eq!(row.won + row.crew_fell + row.cart_broke, 2, "{table}");
        assert_eq!(row.lost_on_map.iter().sum::<u32>(), 2 - row.won, "{table}");
    }
    let won =
        |crew: &str| table.rows.iter().find(|row| row.crew == crew && row.difficulty == Difficulty::Easy).unwrap().won;
    assert_eq!((won("4 bots"), won("4 idle")), (2, 0), "{table}");
}

#[test]
fn the_autopilot_is_safer_than_standing_and_no_gain_to_the_crew() {
    let study = absence_study(Mode::Campaign, 60, &|_, _| {});
    assert!(study.standing.downed > 4 * study.autopilot.downed, "{study}");
    assert!(study.autopilot.items_used == 0 && study.present.items_used > 0, "{study}");
    assert!(study.autopilot.metres < study.present.metres, "{study}");
}

#[test]
fn a_novice_of_any_class_finishes_the_training_map_by_doing_what_the_screen_says() {
    let seat = SeatId::try_from(1).unwrap();
    for (seed, class) in (0..20).zip(Class::iter().cycle()) {
        let training = Map::built_in("training").into_iter().collect();
        let mut world =
            started_world(WorldSetup::on_maps(training, seed, Difficulty::Normal), &[Some(class)], Control::Player);
        while world.phase().is_under_way() && world.now().0 < 150 * TICKS_PER_SECOND {
            advance_with(&mut world, Some((seat, ScriptedPlayer::Novice)));
        }
        assert_eq!(world.phase(), Phase::Ended(Outcome::Won), "{class}, seed {seed}: {:?}", world.view().progress);
        let kinds: Vec<_> = world.take_events().into_iter().map(|event| event.deed).collect();
        assert!(kinds.iter().any(|kind| matches!(kind, GameEventKind::CoalDelivered { .. })), "{class}, seed {seed}");
        assert!(kinds.iter().any(|kind| matches!(kind, GameEventKind::ItemUsed { .. })), "{class}, seed {seed}");
    }
}

#[test]
fn a_tenfold_map_grows_the_world_in_proportion_and_the_view_hardly() {
    let study = cost::cost_over(600 * TICKS_PER_SECOND, &|_, _| {});
    let [usual, tenfold] = [&study.rows[1], &study.rows[2]];
    assert!(tenfold.tiles > 9 * usual.tiles && tenfold.world_bytes <= 10 * usual.world_bytes, "{study}");
    assert!(tenfold.view_bytes < 2 * usual.view_bytes, "{study}");
}

#[test]
fn a_novice_of_any_class_is_taught_the_whole_descent_by_the_tutorial() {
    let seat = SeatId::try_from(1).unwrap();
    for (seed, class) in (0..12).zip(Class::iter().cycle()) {
        let maps = Map::built_in("tutorial").into_iter().collect();
        let setup = WorldSetup { maps, ..WorldSetup::new(Mode::Descent, seed, Difficulty::Normal) };
        let mut world = started_world(setup, &[Some(class)], Control::Player);
        while world.phase().is_under_way() && world.now().0 < 150 * TICKS_PER_SECOND {
            advance_with(&mut world, Some((seat, ScriptedPlayer::Novice)));
        }
        assert_eq!(world.phase(), Phase::Ended(Outcome::Won), "{class}, seed {seed}: {:?}", world.view().progress);
        let kinds: Vec<&str> = world.take_events().iter().map(|event| (&event.deed).into()).collect();
        for taught in ["coal_delivered", "throttle_set", "site_worked", "relic_picked"] {
            assert!(kinds.contains(&taught), "{class}, seed {seed}: {taught}");
        }
    }
}

#[test]
fn the_descents_table_has_the_crews_that_scripts_name() {
    let table = balance_table(Mode::Descent, 1, 1, &|_, _| {});
    let row = |crew: &str, level| table.rows.iter().find(|row| row.crew == crew && row.difficulty == level).unwrap();
    for crew in ["3 bots + idler", "3 bots + novice", "4 bots", "4 bots, random picks", "4 bots, no detours"] {
        let row = row(crew, Difficulty::Normal);
        assert_eq!((row.won + row.crew_fell + row.cart_broke, row.lost_on_map.len()), (1, 4), "{table}");
    }
    assert_eq!((row("4 bots", Difficulty::Easy).won, row("3 bots + idler", Difficulty::Normal).won), (1, 0), "{table}");
}

#[test]
fn the_autopilot_makes_no_choice_in_a_descent() {
    let study = absence_study(Mode::Descent, 24, &|_, _| {});
    assert!(
        study.autopilot.choices_made + study.autopilot.items_used == 0 && study.present.choices_made > 0,
        "{study}"
    );
}
