//! The two threads that write and sync a save, so that no tick waits for the disk.

use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::copies::{self, CopyUpdates};
use super::file::SaveDatabase;
use super::folder::SaveFolder;
use crate::host::{SaveBatchId, SaveOp};

/// Writes after which the log is folded into the file: about 25 s of one room.
const COMPACT_AFTER_OPS: usize = 500;
const COMPACT_AT_MOST_EVERY: Duration = Duration::from_secs(4);
/// How often an idle writer looks whether its files are still there.
const CHECK_FILES_EVERY: Duration = Duration::from_secs(2);

/// What the writer has done. An error says what went wrong, for the log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SaveWriterReport {
    Written(SaveBatchId, Result<(), String>),
    Synced(SaveBatchId, Result<(), String>),
    /// The save was written anew from memory, for this reason.
    Recreated(&'static str),
}

enum SaveWriterJob {
    Write(SaveBatchId, Vec<SaveOp>),
    Sync(SaveBatchId),
}

/// Dropping it finishes the waiting work, and closes the file.
pub struct SaveWriter(Option<(Sender<SaveWriterJob>, JoinHandle<()>)>);

impl SaveWriter {
    /// `report` is called on the writer's threads.
    pub fn start(file: SaveDatabase, report: impl Fn(SaveWriterReport) + Send + Sync + 'static) -> Self {
        let (jobs, waiting) = mpsc::channel();
        Self(Some((jobs, std::thread::spawn(move || run_writer(file, &waiting, &report)))))
    }

    /// Never waits. The host bounds the queue: it stops asking while many batches are unanswered.
    pub fn write(&self, batch: SaveBatchId, ops: Vec<SaveOp>) {
        self.send(SaveWriterJob::Write(batch, ops));
    }

    pub fn sync(&self, batch: SaveBatchId) {
        self.send(SaveWriterJob::Sync(batch));
    }

    fn send(&self, job: SaveWriterJob) {
        if let Some((jobs, _)) = &self.0 {
            _ = jobs.send(job);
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

fn run_writer(mut file: SaveDatabase, waiting: &Receiver<SaveWriterJob>, report: &(impl Fn(SaveWriterReport) + Sync)) {
    let (folder, sync_failed) = (file.folder.clone(), Arc::new(AtomicBool::new(false)));
    std::thread::scope(|scope| {
        let (syncs, to_sync) = mpsc::channel();
        let failed = sync_failed.clone();
        scope.spawn(move || run_syncer(&folder, &to_sync, &failed, report));
        // The first writes are folded in at once, so that the file alone shows that a host has run since its last stop.
        let (mut ops_in_log, mut compact_from) = (COMPACT_AFTER_OPS, Instant::now());
        loop {
            let job = waiting.recv_timeout(CHECK_FILES_EVERY);
            let is_usable = keep_usable(&mut file, &sync_failed, report);
            match job {
                Ok(SaveWriterJob::Write(batch, ops)) => {
                    let result = is_usable.and_then(|()| file.write(&ops));
                    // Compacting may free the room that a failed write needed.
                    ops_in_log += if result.is_err() { COMPACT_AFTER_OPS } else { ops.len() };
                    report(SaveWriterReport::Written(batch, result));
                }
                Ok(SaveWriterJob::Sync(batch)) => {
                    match is_usable {
                        Ok(()) => _ = syncs.send((batch, std::mem::take(&mut file.due_copies))),
                        Err(cause) => report(SaveWriterReport::Synced(batch, Err(cause))),
                    }
                    continue;
                }
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => break,
            }
            // Just after a report, the rest of the tick is free.
            if ops_in_log >= COMPACT_AFTER_OPS && Instant::now() >= compact_from {
                (ops_in_log, compact_from) = (0, Instant::now() + COMPACT_AT_MOST_EVERY);
                if let Err(error) = file.compact() {
                    // SQLite syncs here, and its failure is as final as the syncer's.
                    let code = error.sqlite_error().map(|error| error.extended_code.get());
                    sync_failed.fetch_or(code == Some(rusqlite::ffi::SQLITE_IOERR_FSYNC), Relaxed);
                    tracing::debug!(%error, "the save was not tidied");
                }
            }
        }
    });
    if file.was_deleted() == Ok(false) && file.compact().is_ok() {
        write_copies(&file.folder, &file.due_copies);
    }
}

/// After a failed sync, the system may have dropped the pages and call later syncs a success. Only a new file is sure.
fn keep_usable(
    file: &mut SaveDatabase,
    sync_failed: &AtomicBool,
    report: &impl Fn(SaveWriterReport),
) -> Result<(), String> {
    let reason = match file.was_deleted()? {
        true => "it was deleted",
        false if sync_failed.load(Relaxed) => "a sync failed",
        false => return Ok(()),
    };
    file.recreate()
        .map_err(|error| format!("the save must be written anew because {reason}, and cannot be: {error}"))?;
    sync_failed.store(false, Relaxed);
    report(SaveWriterReport::Recreated(reason));
    Ok(())
}

/// SQLite would sync inside a commit, which holds up the ticks that wait for it. It takes no lock on its log.
fn run_syncer(
    folder: &SaveFolder,
    waiting: &Receiver<(SaveBatchId, CopyUpdates)>,
    failed: &AtomicBool,
    report: &impl Fn(SaveWriterReport),
) {
    for (batch, copies) in waiting {
        let synced = File::options().write(true).open(folder.log()).and_then(|log| log.sync_data());
        let is_synced = synced.is_ok();
        failed.fetch_or(!is_synced, Relaxed);
        report(SaveWriterReport::Synced(batch, synced.map_err(|error| format!("a sync failed: {error}"))));
        if is_synced {
            write_copies(folder, &copies);
        }
    }
}

fn write_copies(folder: &SaveFolder, copies: &CopyUpdates) {
    if let Err(error) = copies::update(&folder.copies(), copies) {
        tracing::warn!(%error, "a run's copy was not written");
    }
}
