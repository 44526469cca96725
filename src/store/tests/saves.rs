//! The save file, its writer, and the sample of each format.

use std::fs;
use std::path::Path;
use std::sync::mpsc;

use bytes::Bytes;
use tempfile::{TempDir, tempdir};

use crate::game::{Difficulty, Mode, Phase};
use crate::host::{
    Host, HostConfig, ResumePolicy, RunSummary, Sanction, SanctionKind, SaveBatchId, SaveOp, SavedHostState,
};
use crate::protocol::{Fingerprint, Moment, Name, PlayerKey, RoomName, RunId, Secret, deflate, encode};
use crate::store::*;

pub const FILE: &str = "runs.sqlite";

/// The store does not load a run, so any bytes will do.
pub fn checkpoint(run: u64, bytes: impl Into<Bytes>) -> SaveOp {
    let (room, serial, map, idle, variant) = Default::default();
    let summary = RunSummary {
        room,
        serial,
        finished: true,
        is_replica: false,
        crew: Vec::new(),
        map,
        difficulty: Difficulty::Normal,
        idle,
        variant,
    };
    SaveOp::Checkpoint { run: RunId(run), summary, bytes: bytes.into() }
}

pub fn journal(run: u64, bytes: &'static str) -> SaveOp {
    SaveOp::Journal { run: RunId(run), bytes: bytes.into() }
}

pub fn start_writer(folder: &Path) -> (SaveWriter, mpsc::Receiver<SaveWriterReport>) {
    let (report, reports) = mpsc::channel();
    (SaveWriter::start(SaveDatabase::open(folder).unwrap().file, move |done| _ = report.send(done)), reports)
}

pub fn saved(ops: &[SaveOp]) -> TempDir {
    let folder = tempdir().unwrap();
    start_writer(folder.path()).0.write(SaveBatchId(1), ops.to_vec());
    folder
}

pub fn contents(folder: &Path) -> Vec<(u64, Bytes, Vec<Bytes>)> {
    SaveDatabase::peek(folder).unwrap().into_iter().map(|run| (run.run.0, run.checkpoint, run.journal)).collect()
}

/// The error's words, having checked that opening changed nothing.
pub fn refusal(folder: &Path) -> String {
    let before = fs::read(folder.join(FILE)).unwrap();
    let error = SaveDatabase::open(folder).err().expect("the save is refused").to_string();
    assert_eq!(fs::read(folder.join(FILE)).unwrap(), before);
    assert!(error.contains(FILE), "{error}");
    error
}

pub fn alter(folder: &Path, sql: &str) {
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
    SaveDatabase::open(folder.path()).unwrap().file.compact().unwrap();
    assert_eq!(contents(folder.path()), expected);
}

#[test]
fn a_second_host_is_refused_until_the_first_has_gone() {
    let folder = saved(&[]);
    let first = SaveDatabase::open(folder.path()).unwrap();
    assert!(
        matches!(SaveDatabase::open(folder.path()), Err(SaveError::InUse(_)))
            && SaveFolder::at(folder.path()).is_in_use()
    );
    drop(first);
    assert!(!SaveFolder::at(folder.path()).is_in_use() && SaveDatabase::open(folder.path()).is_ok());
}

#[test]
fn a_look_at_the_lock_turns_no_host_away() {
    let folder = saved(&[]);
    let look = fs::File::open(folder.path().join("runs.lock")).unwrap();
    look.lock_shared().unwrap();
    let opening = std::thread::scope(|scope| {
        let opening = scope.spawn(|| SaveDatabase::open(folder.path()).map(drop));
        std::thread::sleep(std::time::Duration::from_millis(20));
        drop(look);
        opening.join().unwrap()
    });
    opening.unwrap();
}

#[test]
fn a_newer_save_is_refused_and_untouched() {
    let folder = saved(&[]);
    alter(folder.path(), "PRAGMA user_version = 3");
    assert!(refusal(folder.path()).contains("is in save format 3"));
}

#[test]
fn a_run_from_a_newer_release_is_refused_and_untouched() {
    let newer = deflate(&encode(&serde_json::json!({"format": 1, "rules_version": 99})));
    assert!(refusal(saved(&[checkpoint(1, newer)]).path()).contains("saved by a newer Emberline (rules version 99)"));
}

#[test]
fn the_writer_reports_a_failed_batch_and_goes_on() {
    let folder = saved(&[checkpoint(1, "a")]);
    let (writer, reports) = start_writer(folder.path());
    let intruder = rusqlite::Connection::open(folder.path().join(FILE)).unwrap();
    intruder.execute_batch("BEGIN IMMEDIATE").unwrap();
    writer.write(SaveBatchId(1), vec![checkpoint(1, "lost")]);
    assert!(matches!(reports.recv().unwrap(), SaveWriterReport::Written(SaveBatchId(1), Err(_))));
    drop(intruder);
    assert_eq!(contents(folder.path()), [(1, "a".into(), vec![])]);

    writer.write(SaveBatchId(2), vec![checkpoint(1, "kept")]);
    writer.sync(SaveBatchId(2));
    assert_eq!(reports.recv().unwrap(), SaveWriterReport::Written(SaveBatchId(2), Ok(())));
    assert_eq!(reports.recv().unwrap(), SaveWriterReport::Synced(SaveBatchId(2), Ok(())));
    assert_eq!(contents(folder.path()), [(1, "kept".into(), vec![])]);
}

#[test]
fn the_hosts_state_comes_back() {
    let revocations = [(RoomName::default(), 2)].into();
    let state = SavedHostState {
        invites_reset_at: Some(9),
        other_keys: vec![(RunId(3), Fingerprint::of(b"old"))],
        fingerprint: Some(Fingerprint::of(b"key")),
        revocations,
        private_rooms: ["friday".parse().unwrap()].into(),
        sanctions: vec![Sanction {
            kind: SanctionKind::Ban,
            name: Name::new("B\"o' ]]"),
            key: Some(PlayerKey::of(b"key")),
            address: "2001:db8::".parse().ok(),
            since_unix: 9,
        }],
        dormant_hours: vec![(RunId(u64::MAX >> 1), 7)],
    };
    assert_eq!(SaveDatabase::open(saved(&[SaveOp::State(state.clone())]).path()).unwrap().contents.state, state);
}

fn sample(format: u32) -> TempDir {
    let folder = tempdir().unwrap();
    fs::copy(format!("{}/saves/format-{format}.sqlite", env!("CARGO_MANIFEST_DIR")), folder.path().join(FILE)).unwrap();
    folder
}

#[test]
fn format_1_becomes_format_2_with_the_first_write_that_works() {
    let folder = sample(1);
    let other = rusqlite::Connection::open(folder.path().join(FILE)).unwrap();
    let format = || other.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0)).unwrap();
    let (before, mut save) = (contents(folder.path()), SaveDatabase::open(folder.path()).unwrap().file);
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert!(save.write(&[checkpoint(1, "lost")]).is_err());
    other.execute_batch("ROLLBACK").unwrap();
    assert_eq!(format(), 1);

    save.write(&[checkpoint(1, "kept")]).unwrap();
    assert_eq!((format(), &contents(folder.path())[1..]), (2, &before[..]));
}

/// A host that has resumed the sample, as if it had been written a moment ago.
fn resume_sample(format: u32) -> Host {
    let folder = sample(format);
    let mut contents = SaveDatabase::open(folder.path()).unwrap().contents;
    let run = &mut contents.runs[0];
    assert_eq!(run.summary.crew.iter().map(|name| &**name).collect::<Vec<_>>(), ["Ana", "Bo"]);
    assert!(!run.journal.is_empty());

    run.age = std::time::Duration::ZERO;
    let mut host = Host::new(HostConfig::new(Secret([0; 32])), Secret([1; 32]));
    host.restore(contents, ResumePolicy::All, Moment::default());
    host
}

#[test]
fn the_sample_of_format_1_resumes() {
    let room = resume_sample(1).status().remove(0);
    assert_eq!((room.phase, room.seats.len(), room.variant.mode), (Phase::Hauling, 2, Mode::Campaign));
}

#[test]
fn the_sample_of_format_2_resumes_its_descent() {
    let host = resume_sample(2);
    let view = host.world(&RoomName::default()).unwrap().view();
    assert_eq!((view.progress.phase, view.progress.map, view.mine.peril.level()), (Phase::Hauling, 1, 1));
    let (player, bot) = (&view.heroes[0].build, &view.heroes[1].build);
    assert!(player.owed >= 2 && bot.relics.len() >= 2, "{player:?} {bot:?}");
}

#[test]
fn play_since_the_checkpoint_does_not_count_as_idle() {
    let ten_minutes = std::iter::repeat_n(journal(1, "tick"), 12_000);
    let folder = saved(&[checkpoint(1, "start")].into_iter().chain(ten_minutes).collect::<Vec<_>>());
    let db = rusqlite::Connection::open(folder.path().join(FILE)).unwrap();
    db.execute("UPDATE runs SET saved_unix = saved_unix - 900", []).unwrap();
    let idle = SaveDatabase::peek(folder.path()).unwrap()[0].idle().as_secs();
    assert!((300..600).contains(&idle), "{idle}");
}
