//! The threads that write saves, so that no tick waits for the disk.

use std::fs::File;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::SaveFile;
use crate::host::{SaveBatchId, SaveOp};

/// With the time that a sync takes, this keeps a power cut's cost under 5 s.
const SYNC_EVERY: Duration = Duration::from_secs(2);
/// Writes after which the log is folded into the file: about 25 s of one room.
const TIDY_AFTER_OPS: usize = 500;
const TIDY_AT_MOST_EVERY: Duration = Duration::from_secs(4);

/// What became of one batch. Reports come in the order of the batches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SaveReport {
    pub batch: SaveBatchId,
    pub failure: Option<String>,
}

type WriteJob = (SaveBatchId, Vec<SaveOp>);

/// Dropping it writes what is waiting, and closes the file.
pub struct SaveWriter(Option<(Sender<WriteJob>, JoinHandle<()>)>);

impl SaveWriter {
    /// `report` is called on the writer's thread.
    pub fn start(saves: SaveFile, report: impl FnMut(SaveReport) + Send + 'static) -> Self {
        let (jobs, waiting) = mpsc::channel();
        Self(Some((jobs, std::thread::spawn(move || write_batches(saves, &waiting, report)))))
    }

    /// Never waits. The host bounds the queue: it stops asking while many batches are unanswered.
    pub fn submit(&self, batch: SaveBatchId, ops: Vec<SaveOp>) {
        if let Some((jobs, _)) = &self.0 {
            _ = jobs.send((batch, ops));
        }
    }
}

impl Drop for SaveWriter {
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.0.take() {
            drop(jobs);
            _ = thread.join();
        }
    }
}

fn write_batches(mut saves: SaveFile, waiting: &Receiver<WriteJob>, mut report: impl FnMut(SaveReport)) {
    let (written, unsynced) = mpsc::sync_channel(1);
    let mut log = saves.path().as_os_str().to_owned();
    log.push("-wal");
    std::thread::spawn(move || sync_log(log.into(), &unsynced));
    let (mut untidy_ops, mut tidied) = (0, Instant::now());
    for (batch, ops) in waiting {
        let failure = saves.write(&ops).err().map(|error| error.to_string());
        // Tidying may free the room that a failed write needed.
        untidy_ops += if failure.is_some() { TIDY_AFTER_OPS } else { ops.len() };
        report(SaveReport { batch, failure });
        _ = written.try_send(());
        // Just after a report, the rest of the tick is free.
        if untidy_ops >= TIDY_AFTER_OPS && tidied.elapsed() >= TIDY_AT_MOST_EVERY {
            (untidy_ops, tidied) = (0, Instant::now());
            if let Err(error) = saves.tidy() {
                tracing::debug!(%error, "the save was not tidied");
            }
        }
    }
    _ = saves.tidy();
}

/// SQLite would sync inside a commit, which holds up the views that wait for it. It takes no lock on this file.
fn sync_log(log: PathBuf, unsynced: &Receiver<()>) {
    while unsynced.recv().is_ok() {
        if let Err(error) = File::options().write(true).open(&log).and_then(|log| log.sync_data()) {
            tracing::debug!(%error, "the save was not synced");
        }
        std::thread::sleep(SYNC_EVERY);
    }
}
