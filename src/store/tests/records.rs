//! A host's results, and its guests' records.

use std::fs;

use tempfile::tempdir;

use crate::client::{Codex, CodexEntry};
use crate::game::{Difficulty, Mode, Outcome, Peril, Relic};
use crate::host::{ResultPlayer, RunResult};
use crate::protocol::{Millis, Name, PlayerKey, RunId, UtcDate};
use crate::store::*;

fn result(run: u64, score: u32) -> RunResult {
    RunResult {
        run: RunId(run),
        room: Default::default(),
        ended_unix: 9,
        crew: vec![ResultPlayer { name: Name::new("');DROP TABLE"), key: Some(PlayerKey::of(b"key")) }],
        outcome: Outcome::Won,
        score,
        seed: Some(if run.is_multiple_of(2) { 20_270_131 } else { u64::MAX }),
        is_daily: run.is_multiple_of(2),
        mode: Mode::Descent,
        difficulty: Difficulty::Normal,
        peril: Peril::default(),
        duration: Millis(1_000),
    }
}

#[test]
fn a_run_has_one_result_and_a_days_come_best_first() {
    let folder = tempdir().unwrap();
    let records = HostRecords::in_saves(folder.path());
    assert_eq!(records.latest_results(9).unwrap(), []);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    records.add_results(&[result(2, 10), result(3, 99), result(4, 30), result(2, 50)]).unwrap();
    assert_eq!(records.latest_results(2).unwrap(), [result(4, 30), result(3, 99)]);
    assert_eq!(records.daily_results(UtcDate(20_270_131)).unwrap(), [result(4, 30), result(2, 10)]);
}

#[test]
fn the_oldest_results_go_past_the_bound() {
    let folder = tempdir().unwrap();
    let records = HostRecords::in_saves(folder.path());
    records.add_results(&(1..=100_001).map(|run| result(run, 1)).collect::<Vec<_>>()).unwrap();
    let db = rusqlite::Connection::open(folder.path().join("results.sqlite")).unwrap();
    let kept = db.query_row("SELECT count(*), min(run) FROM results", [], |row| Ok((row.get(0)?, row.get(1)?)));
    assert_eq!(kept, Ok((100_000, 2)));
}

#[test]
fn a_guests_codex_grows_and_is_theirs_alone() {
    let folder = tempdir().unwrap();
    let (records, [ana, bo]) = (HostRecords::in_saves(folder.path()), [b"a", b"b"].map(|key| PlayerKey::of(key)));
    let met = [Relic::Bellows, Relic::Canary].map(CodexEntry::Relic);
    for (entry, peril_won) in met.into_iter().zip([Some(2.into()), None]) {
        records.add_to_codex_of(ana, &Codex { met: [entry].into(), peril_won }).unwrap();
    }
    assert_eq!(records.codex_of(ana).unwrap(), Codex { met: met.into(), peril_won: Some(2.into()) });
    assert_eq!(records.codex_of(bo).unwrap(), Codex::default());
}

#[test]
fn a_backup_has_the_results_and_a_restore_brings_them_back() {
    let (saves, backup) = (tempdir().unwrap(), tempdir().unwrap());
    drop(SaveDatabase::open(saves.path()).unwrap());
    let records = HostRecords::in_saves(saves.path());
    records.add_results(&[result(1, 1)]).unwrap();
    let made = SaveBackup::make(saves.path(), backup.path()).unwrap();
    fs::write(saves.path().join("results.sqlite"), "no database").unwrap();
    assert!(matches!(records.latest_results(9), Err(SaveError::DamagedRecords { .. })));
    made.restore(saves.path(), |_| Ok(())).unwrap();
    assert_eq!(records.latest_results(9).unwrap(), [result(1, 1)]);
}
