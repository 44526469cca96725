//! The save file, its writer, and the sample of each format.

use std::fs;
use std::path::Path;
use std::sync::mpsc;

use bytes::Bytes;
use tempfile::{TempDir, tempdir};

use crate::game::Difficulty;
use crate::host::{Host, HostConfig, RunSummary, SaveBatchId, SaveOp};
use crate::protocol::{Moment, RunId, Secret};
use crate::store::*;

const FILE: &str = "runs.sqlite";

/// A finished run's bytes are not opened, so any will do.
fn checkpoint(run: u64, bytes: &'static str) -> SaveOp {
    let (room, serial, map) = Default::default();
    let summary = RunSummary { room, serial, finished: true, crew: Vec::new(), map, difficulty: Difficulty::Normal };
    SaveOp::Checkpoint { run: RunId(run), summary, bytes: bytes.into() }
}

fn journal(run: u64, bytes: &'static str) -> SaveOp {
    SaveOp::Journal { run: RunId(run), bytes: bytes.into() }
}

fn saved(ops: &[SaveOp]) -> TempDir {
    let folder = tempdir().unwrap();
    SaveFile::open(folder.path()).unwrap().0.write(ops).unwrap();
    folder
}

fn contents(folder: &Path) -> Vec<(u64, Bytes, Vec<Bytes>)> {
    SaveFile::peek(folder).unwrap().into_iter().map(|run| (run.run.0, run.checkpoint, run.journal)).collect()
}

/// The error's words, having checked that opening changed nothing.
fn refusal(folder: &Path) -> String {
    let before = fs::read(folder.join(FILE)).unwrap();
    let error = SaveFile::open(folder).err().expect("the save is refused").to_string();
    assert_eq!(fs::read(folder.join(FILE)).unwrap(), before);
    assert!(error.contains(FILE), "{error}");
    error
}

fn alter(folder: &Path, sql: &str) {
    rusqlite::Connection::open(folder.join(FILE)).unwrap().execute_batch(sql).unwrap();
}

#[test]
fn a_checkpoint_replaces_only_its_own_runs_journal() {
    let (first, second) =
        ([checkpoint(1, "a"), checkpoint(2, "b"), checkpoint(3, "c")], SaveOp::Delete { run: RunId(3) });
    let later = [journal(1, "a1"), journal(2, "b1"), checkpoint(1, "A"), journal(1, "A1"), journal(1, "A2"), second];
    let folder = saved(&[&first[..], &later[..]].concat());
    let expected = [(1, "A".into(), vec!["A1".into(), "A2".into()]), (2, "b".into(), vec!["b1".into()])];
    assert_eq!(contents(folder.path()), expected);
    SaveFile::open(folder.path()).unwrap().0.tidy().unwrap();
    assert_eq!(contents(folder.path()), expected);
}

#[test]
fn a_second_host_is_refused_until_the_first_has_gone() {
    let folder = saved(&[]);
    let first = SaveFile::open(folder.path()).unwrap();
    assert!(matches!(SaveFile::open(folder.path()), Err(SaveError::InUse(_))) && SaveFile::are_in_use(folder.path()));
    drop(first);
    assert!(!SaveFile::are_in_use(folder.path()) && SaveFile::open(folder.path()).is_ok());
}

#[test]
fn a_look_at_the_lock_turns_no_host_away() {
    let folder = saved(&[]);
    let look = fs::File::open(folder.path().join("runs.lock")).unwrap();
    look.lock_shared().unwrap();
    let opening = std::thread::scope(|scope| {
        let opening = scope.spawn(|| SaveFile::open(folder.path()).map(drop));
        std::thread::sleep(std::time::Duration::from_millis(20));
        drop(look);
        opening.join().unwrap()
    });
    opening.unwrap();
}

#[test]
fn a_newer_save_is_refused_and_untouched() {
    let folder = saved(&[]);
    alter(folder.path(), "PRAGMA user_version = 2");
    assert!(refusal(folder.path()).contains("is in save format 2"));
}

#[test]
fn a_changed_row_is_refused_and_untouched() {
    for sql in ["UPDATE runs SET checkpoint = x'00'", "UPDATE journal SET bytes = x'00'", "UPDATE journal SET run = 2"]
    {
        let folder = saved(&[checkpoint(1, "a"), journal(1, "a1")]);
        alter(folder.path(), sql);
        assert!(refusal(folder.path()).contains("fails its checksum"), "{sql}");
    }
}

#[test]
fn a_file_cut_short_or_of_another_kind_is_refused_and_untouched() {
    let whole = fs::read(saved(&[checkpoint(1, "a"), journal(1, "a1")]).path().join(FILE)).unwrap();
    let cuts = (0..whole.len()).step_by(509).chain([50, whole.len() - 1]).map(|length| &whole[..length]);
    for bytes in cuts.chain([&b"a shopping list"[..]]) {
        let folder = tempdir().unwrap();
        fs::write(folder.path().join(FILE), bytes).unwrap();
        assert!(refusal(folder.path()).contains("is damaged"), "{} bytes", bytes.len());
    }
}

#[test]
fn an_unfinished_run_that_cannot_be_loaded_is_refused_and_untouched() {
    let SaveOp::Checkpoint { run, summary, bytes } = checkpoint(1, "not a run") else { unreachable!() };
    let folder = saved(&[SaveOp::Checkpoint { run, summary: RunSummary { finished: false, ..summary }, bytes }]);
    assert!(refusal(folder.path()).contains("in room main, that cannot be resumed"));
}

#[test]
fn only_a_run_saved_before_this_machine_started_is_in_doubt() {
    let folder = saved(&[checkpoint(1, "a"), checkpoint(2, "b")]);
    alter(folder.path(), "UPDATE runs SET saved_unix = 0 WHERE run = 1");
    let doubts: Vec<_> =
        SaveFile::peek(folder.path()).unwrap().iter().map(|run| (run.run.0, run.tail_in_doubt)).collect();
    assert_eq!(doubts, [(2, false), (1, true)]);
}

#[test]
fn the_writer_reports_a_failed_batch_and_goes_on() {
    let folder = saved(&[checkpoint(1, "a")]);
    let (report, reports) = mpsc::channel();
    let writer = SaveWriter::start(SaveFile::open(folder.path()).unwrap().0, move |done| report.send(done).unwrap());
    let intruder = rusqlite::Connection::open(folder.path().join(FILE)).unwrap();
    intruder.execute_batch("BEGIN IMMEDIATE").unwrap();
    writer.submit(SaveBatchId(1), vec![checkpoint(1, "lost")]);
    assert!(reports.recv().unwrap().failure.is_some());
    drop(intruder);
    assert_eq!(contents(folder.path()), [(1, "a".into(), vec![])]);

    writer.submit(SaveBatchId(2), vec![checkpoint(1, "kept")]);
    assert_eq!(reports.recv().unwrap(), SaveReport { batch: SaveBatchId(2), failure: None });
    assert_eq!(contents(folder.path()), [(1, "kept".into(), vec![])]);
}

#[test]
fn the_sample_of_format_1_resumes() {
    let folder = tempdir().unwrap();
    fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/saves/format-1.sqlite"), folder.path().join(FILE)).unwrap();
    let (_saves, mut runs) = SaveFile::open(folder.path()).unwrap();
    let mut run = runs.pop().unwrap();
    assert_eq!(run.summary.crew.iter().map(|name| &**name).collect::<Vec<_>>(), ["Ana", "Bo"]);
    assert!(!run.journal.is_empty());

    run.idle = std::time::Duration::ZERO;
    let mut host = Host::new(HostConfig::new(Secret([0; 32])), Secret([1; 32]));
    host.restore(run, Moment::default()).unwrap();
    let room = host.status().remove(0);
    assert_eq!((room.phase, room.seats.len()), (crate::game::Phase::Hauling, 2));
    assert!(room.tick.0 >= 30, "{room:?}");
}

#[test]
fn play_since_the_checkpoint_does_not_count_as_idle() {
    let ten_minutes = std::iter::repeat_n(journal(1, "tick"), 12_000);
    let folder = saved(&[checkpoint(1, "start")].into_iter().chain(ten_minutes).collect::<Vec<_>>());
    let db = rusqlite::Connection::open(folder.path().join(FILE)).unwrap();
    db.execute("UPDATE runs SET saved_unix = saved_unix - 900", []).unwrap();
    let idle = SaveFile::peek(folder.path()).unwrap()[0].idle.as_secs();
    assert!((300..600).contains(&idle), "{idle}");
}
