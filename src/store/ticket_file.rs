//! One ticket on disk: its file, a spare copy, and a lock that is held for as long as a process uses it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread::JoinHandle;

use super::file::{self, Durability, FileError, FileProblem};
use crate::client::{Ticket, TicketWriteUrgency};

/// A ticket that no other process will use until this is dropped. Dropping it waits for its last write.
pub struct LockedTicket {
    ticket: Ticket,
    path: PathBuf,
    /// What the writer has yet to reach. A newer ticket replaces it, and takes on its need to be synced.
    pending: Arc<Mutex<Option<(Ticket, TicketWriteUrgency)>>>,
    writer: Option<(mpsc::SyncSender<()>, JoinHandle<()>)>,
    _lock: File,
}

impl LockedTicket {
    pub(super) fn new(ticket: Ticket, path: PathBuf, lock: File) -> Self {
        let (wake, woken) = mpsc::sync_channel(1);
        let pending = Arc::<Mutex<Option<(Ticket, TicketWriteUrgency)>>>::default();
        let (target, work) = (path.clone(), pending.clone());
        let thread = std::thread::spawn(move || {
            for () in woken {
                let next = work.lock().unwrap_or_else(PoisonError::into_inner).take();
                if let Some(Err(error)) = next.map(|(ticket, kind)| write(&target, &ticket, kind)) {
                    tracing::warn!(%error, "the ticket was not updated");
                }
            }
        });
        Self { ticket, path, pending, writer: Some((wake, thread)), _lock: lock }
    }

    pub fn ticket(&self) -> &Ticket {
        &self.ticket
    }

    /// Never waits for the disk.
    pub fn update(&mut self, ticket: Ticket, kind: TicketWriteUrgency) {
        if self.ticket == ticket {
            return;
        }
        self.ticket = ticket.clone();
        let mut pending = self.pending.lock().unwrap_or_else(PoisonError::into_inner);
        *pending = Some((ticket, pending.take().map_or(kind, |(_, earlier)| earlier.max(kind))));
        if let Some((wake, _)) = &self.writer {
            _ = wake.try_send(());
        }
    }

    /// For a ticket that no longer leads anywhere.
    pub fn discard(mut self) {
        self.finish_writing();
        remove(&self.path);
    }

    fn finish_writing(&mut self) {
        if let Some((wake, thread)) = self.writer.take() {
            drop(wake);
            _ = thread.join();
        }
    }
}

impl Drop for LockedTicket {
    fn drop(&mut self) {
        self.finish_writing();
    }
}

/// Written only by a synced write, so the frequent unsynced ones cannot harm it.
fn spare_of(ticket: &Path) -> PathBuf {
    ticket.with_extension("spare")
}

pub(super) fn write(path: &Path, ticket: &Ticket, kind: TicketWriteUrgency) -> Result<(), FileError> {
    if kind == TicketWriteUrgency::Lazy {
        return file::write_toml(path, ticket, Durability::OldOrNew);
    }
    file::write_toml(path, ticket, Durability::OldOrNew)?;
    // Syncing the folder for the spare makes the first name last too.
    file::write_toml(&spare_of(path), ticket, Durability::PowerCut)
}

/// A damaged ticket is read from its spare. That has the token, and only an older place in the event log.
pub(super) fn read(path: &Path) -> Result<Ticket, FileError> {
    file::read_versioned(path, Ticket::VERSION).or_else(|error| match error.problem {
        FileProblem::Syntax { .. } | FileProblem::NotText | FileProblem::Blank => {
            file::read_versioned(&spare_of(path), Ticket::VERSION).or(Err(error))
        }
        _ => Err(error),
    })
}

pub(super) fn try_lock(ticket: &Path) -> Result<Option<File>, FileError> {
    let lock = file::lock_file(&ticket.with_extension("lock"))?;
    Ok(lock.try_lock().is_ok().then_some(lock))
}

pub(super) fn remove(ticket: &Path) {
    for path in [ticket.to_owned(), spare_of(ticket), ticket.with_extension("lock")] {
        _ = fs::remove_file(path);
    }
}
