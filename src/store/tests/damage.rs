//! Saves that are damaged, deleted or replaced.

use std::fs;
use std::path::Path;

use tempfile::tempdir;

use super::saves::{FILE, alter, checkpoint, contents, journal, refusal, saved, start_writer};
use crate::game::SeededRng;
use crate::host::{SaveBatchId, SaveIntegrity, SaveOp};
use crate::protocol::{RunId, Secret};
use crate::store::*;

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().flatten() {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &target)
        } else {
            _ = fs::copy(entry.path(), target).unwrap()
        }
    }
}

/// Five runs, each large enough to span pages as real ones do.
fn several_runs() -> Vec<SaveOp> {
    let noise =
        |run: u8| (0..160u8).flat_map(|part| Secret::<32>::derive("noise", &[&[run, part]]).0).collect::<Vec<_>>();
    (1..=5).flat_map(|run| [checkpoint(run.into(), noise(run)), journal(run.into(), "tick")]).collect()
}

fn checkpoints(opened: &OpenedSave) -> Vec<(RunId, bytes::Bytes)> {
    opened.contents.runs.iter().map(|stored| (stored.run, stored.checkpoint.clone())).collect()
}

#[test]
fn no_flipped_bit_loses_a_run() {
    let original = saved(&several_runs());
    let (whole, expected) =
        (fs::read(original.path().join(FILE)).unwrap(), checkpoints(&SaveDatabase::open(original.path()).unwrap()));
    let mut rng = SeededRng::new(1);
    let mut rebuilt = 0;
    for flip in 0..240 {
        // Half go where the structure is: the headers of pages, and the schema at the end of the first.
        let page = 4096 * rng.below(whole.len() as u32 / 4096);
        let at = match flip % 4 {
            0 => page + rng.below(24),
            1 => (rng.below(700) + 4096 - 600) % 4096,
            _ => rng.below(whole.len() as u32),
        } as usize;
        let (folder, mut bytes) = (tempdir().unwrap(), whole.clone());
        copy_folder(original.path(), folder.path());
        bytes[at] ^= 1 << rng.below(8);
        fs::write(folder.path().join(FILE), &bytes).unwrap();
        let opened = match SaveDatabase::open(folder.path()) {
            // A greater format or page count cannot be told from a newer save or one that is cut short.
            Err(SaveError::Newer { .. }) if (60..64).contains(&at) => continue,
            Err(SaveError::Damaged { .. }) if (28..32).contains(&at) => SaveDatabase::repair(folder.path()),
            opened => opened,
        };
        let opened = opened.unwrap_or_else(|error| panic!("byte {at}: {error}"));
        assert!(checkpoints(&opened) == expected, "byte {at}: {:?}", opened.damage);
        rebuilt += usize::from(!opened.damage.is_empty());
    }
    assert!(rebuilt > 100, "only {rebuilt} flips did any harm");
}

#[test]
fn without_a_copy_a_damaged_run_is_set_aside_and_the_file_is_kept() {
    let folder = saved(&[checkpoint(1, "a"), checkpoint(2, "b"), journal(2, "b1")]);
    fs::remove_dir_all(folder.path().join("copies")).unwrap();
    alter(folder.path(), "UPDATE runs SET checkpoint = x'00' WHERE run = 1");
    let before = fs::read(folder.path().join(FILE)).unwrap();
    let opened = SaveDatabase::open(folder.path()).unwrap();
    let [SaveDamage::Rebuilt { kept_in, .. }, SaveDamage::RunLost(RunId(1))] = &opened.damage[..] else {
        panic!("{:?}", opened.damage)
    };
    assert_eq!((fs::read(kept_in.join(FILE)).unwrap(), &opened.contents.lost[..]), (before, &[RunId(1)][..]));
    drop(opened);
    assert_eq!(contents(folder.path()), [(2, "b".into(), vec!["b1".into()])]);
    assert!(SaveDatabase::open(folder.path()).unwrap().damage.is_empty());
}

#[test]
fn without_copies_a_damaged_header_or_schema_loses_nothing() {
    let original = saved(&[checkpoint(1, "a"), journal(1, "a1")]);
    let whole = fs::read(original.path().join(FILE)).unwrap();
    for at in [0, 16, 68, 100, whole.windows(6).position(|window| window == b"CREATE").unwrap()] {
        let (folder, mut bytes) = (tempdir().unwrap(), whole.clone());
        bytes[at] ^= 4;
        fs::write(folder.path().join(FILE), bytes).unwrap();
        assert!(!SaveDatabase::open(folder.path()).unwrap().damage.is_empty(), "byte {at}");
        assert_eq!(contents(folder.path()), [(1, "a".into(), vec!["a1".into()])], "byte {at}");
    }
}

#[test]
fn a_damaged_journal_entry_costs_only_itself() {
    for sql in ["UPDATE journal SET bytes = x'00' WHERE id = 3", "UPDATE journal SET run = 2 WHERE id = 3"] {
        let folder = saved(&[checkpoint(1, "a"), journal(1, "a1"), journal(1, "a2")]);
        alter(folder.path(), sql);
        let run = SaveDatabase::open(folder.path()).unwrap().contents.runs.remove(0);
        assert!(run.journal == ["a1"] && run.integrity >= SaveIntegrity::TailDamaged, "{sql}");
    }
}

#[test]
fn a_file_cut_short_or_of_another_kind_is_refused_until_it_is_repaired() {
    let folder = saved(&[checkpoint(1, "a"), journal(1, "a1")]);
    let whole = fs::read(folder.path().join(FILE)).unwrap();
    let cuts = (0..whole.len()).step_by(509).chain([50, whole.len() - 1]).map(|length| &whole[..length]);
    for bytes in cuts.chain([&b"a shopping list"[..]]) {
        fs::write(folder.path().join(FILE), bytes).unwrap();
        let error = refusal(folder.path());
        assert!(["is damaged", "runs.sqlite-wal", "runs.sqlite-shm"].iter().all(|it| error.contains(it)), "{error}");
    }
    assert_eq!(checkpoints(&SaveDatabase::repair(folder.path()).unwrap()), [(RunId(1), "a".into())]);
}

/// The folder as a killed host would leave it: checkpoint "old" in the file, and "new" only in the log and the copy.
fn with_a_log() -> tempfile::TempDir {
    let (folder, killed) = (saved(&[checkpoint(1, "old")]), tempdir().unwrap());
    let before = fs::read(folder.path().join(FILE)).unwrap();
    let mut file = SaveDatabase::open(folder.path()).unwrap().file;
    file.write(&[checkpoint(1, "new")]).unwrap();
    fs::copy(folder.path().join("runs.sqlite-wal"), killed.path().join("runs.sqlite-wal")).unwrap();
    fs::write(killed.path().join(FILE), before).unwrap();
    drop(SaveWriter::start(file, drop));
    copy_folder(&folder.path().join("copies"), &killed.path().join("copies"));
    killed
}

#[test]
fn a_log_that_is_lost_or_damaged_is_noticed() {
    let opened = |harm: fn(&Path)| {
        let folder = with_a_log();
        harm(&folder.path().join("runs.sqlite-wal"));
        let run = SaveDatabase::open(folder.path()).unwrap().contents.runs.remove(0);
        (run.checkpoint, run.integrity)
    };
    assert_eq!(opened(|_| {}), ("new".into(), SaveIntegrity::Intact));
    assert_eq!(opened(|log| fs::remove_file(log).unwrap()), ("old".into(), SaveIntegrity::RolledBack));
    let flip = |log: &Path| {
        let mut bytes = fs::read(log).unwrap();
        bytes[100] ^= 1;
        fs::write(log, bytes).unwrap();
    };
    assert_eq!(opened(flip), ("new".into(), SaveIntegrity::TailDamaged));
}

#[cfg(unix)]
#[test]
fn a_save_that_is_deleted_under_its_writer_is_written_anew() {
    for name in [FILE, "runs.sqlite-wal", ""] {
        let folder = saved(&[checkpoint(1, "a")]);
        let (writer, reports) = start_writer(folder.path());
        let path = folder.path().join(name);
        fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).unwrap();
        writer.write(SaveBatchId(1), vec![journal(1, "a1")]);
        assert_eq!(reports.recv().unwrap(), SaveWriterReport::Recreated("it was deleted"));
        assert_eq!(reports.recv().unwrap(), SaveWriterReport::Written(SaveBatchId(1), Ok(())));
        assert_eq!(contents(folder.path()), [(1, "a".into(), vec!["a1".into()])], "{name}");
        assert!(SaveFolder::at(folder.path()).is_in_use());
    }
}

#[cfg(unix)]
#[test]
fn a_save_that_is_replaced_under_its_writer_is_left_alone() {
    let (folder, other) = (saved(&[checkpoint(1, "a")]), saved(&[checkpoint(2, "b")]));
    let (writer, reports) = start_writer(folder.path());
    // The first write is folded into the file, and the second stays in the log.
    for _ in 0..2 {
        writer.write(SaveBatchId(1), vec![checkpoint(1, "in the log")]);
        reports.recv().unwrap();
    }
    fs::rename(other.path().join(FILE), folder.path().join(FILE)).unwrap();
    writer.write(SaveBatchId(1), vec![journal(1, "a1")]);
    assert!(
        matches!(reports.recv().unwrap(), SaveWriterReport::Written(_, Err(cause)) if cause.contains("was replaced"))
    );
    drop(writer);
    assert_eq!(contents(folder.path()), [(2, "b".into(), vec![])]);
}

#[test]
fn a_save_that_has_gone_is_repaired_from_its_copies_even_after_a_host_has_started() {
    let folder = with_a_log();
    fs::remove_file(folder.path().join(FILE)).unwrap();
    let opened = SaveDatabase::open(folder.path()).unwrap();
    let [SaveDamage::OlderThanCopies(aside)] = &opened.damage[..] else { panic!("{:?}", opened.damage) };
    assert_eq!(SaveDatabase::repair(aside).unwrap().contents.runs[0].checkpoint, "new");
}

#[test]
fn a_state_file_that_cannot_be_read_is_kept_and_voids_the_invites_for_good() {
    for text in ["revocations = [", "", "\0\0"] {
        let folder = saved(&[checkpoint(1, "a")]);
        fs::write(folder.path().join("state.toml"), text).unwrap();
        let damage = SaveDatabase::open(folder.path()).unwrap().damage;
        let [SaveDamage::State { kept_in, .. }] = &damage[..] else { panic!("{damage:?}") };
        assert_eq!(fs::read_to_string(kept_in.join("state.toml")).unwrap(), text);
        assert!(SaveDatabase::open(folder.path()).unwrap().contents.state.invites_reset_at.is_some());
    }
}

#[test]
fn a_restored_backup_is_known_to_be_older_and_a_run_that_cannot_be_resumed_does_not_block_it() {
    let (folder, backup) = (saved(&[checkpoint(1, "old")]), tempdir().unwrap());
    let made = SaveBackup::make(folder.path(), backup.path()).unwrap();
    assert_eq!(made.unloadable.len(), 1);
    start_writer(folder.path()).0.write(SaveBatchId(1), vec![checkpoint(1, "new")]);
    made.restore(folder.path(), |_| Ok(())).unwrap();
    let run = SaveDatabase::open(folder.path()).unwrap().contents.runs.remove(0);
    assert_eq!((run.checkpoint, run.integrity), ("old".into(), SaveIntegrity::RolledBack));
}
