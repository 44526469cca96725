//! Ticket files. Each has a lock file beside it, held for as long as a process sits in that seat.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

use super::file::{self, Durability, FileError, FileProblem};
use crate::client::Ticket;

/// As long as a host keeps an unfinished run.
const KEPT_FOR: Duration = Duration::from_secs(90 * 24 * 60 * 60);
/// Updates that may wait for the disk. Past it they are skipped, and a later one stands in.
const MAX_WAITING: usize = 64;

#[derive(Clone, Debug)]
pub struct TicketStore {
    folder: PathBuf,
}

#[derive(Clone, Debug)]
pub struct ListedTicket {
    pub ticket: Ticket,
    /// Another window on this machine sits in the seat.
    pub in_use: bool,
    pub last_used: SystemTime,
    path: PathBuf,
}

/// A ticket that no other process will use until this is dropped.
pub struct LockedTicket {
    ticket: Ticket,
    path: PathBuf,
    writer: Option<(mpsc::SyncSender<Ticket>, JoinHandle<()>)>,
    _lock: File,
}

impl TicketStore {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// The latest first, and the files that could not be read. Clears out old tickets and spare copies.
    pub fn list(&self) -> Result<(Vec<ListedTicket>, Vec<FileError>), FileError> {
        let _turn = self.take_turn()?;
        let entries = fs::read_dir(&self.folder).map_err(|error| FileProblem::Read(error).at(&self.folder))?;
        let (mut found, mut unreadable) = (Vec::new(), Vec::new());
        for path in entries.flatten().map(|entry| entry.path()) {
            if path.extension().is_some_and(|extension| extension == "toml") {
                match inspect(path) {
                    Ok(listed) => found.push(listed),
                    Err(error) => unreadable.push(error),
                }
            }
        }
        found.sort_by_key(|listed| Reverse((listed.in_use, listed.last_used)));
        let mut kept: Vec<ListedTicket> = Vec::new();
        for listed in found {
            let spare = kept.iter().any(|other| other.ticket.holder.secret == listed.ticket.holder.secret);
            if !listed.in_use && (spare || listed.last_used.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
                remove(&listed.path);
            } else if !spare {
                kept.push(listed);
            }
        }
        kept.sort_by_key(|listed| Reverse(listed.last_used));
        Ok((kept, unreadable))
    }

    /// `None` if another process has it, or has thrown it away.
    pub fn claim(&self, listed: &ListedTicket) -> Result<Option<LockedTicket>, FileError> {
        let _turn = self.take_turn()?;
        let Some(ticket) = file::unless_missing(file::read_versioned(&listed.path, Ticket::VERSION))? else {
            return Ok(None);
        };
        Ok(try_lock(&listed.path)?.map(|lock| LockedTicket::new(ticket, listed.path.clone(), lock)))
    }

    /// Claims the ticket, or a copy if it is in use. The host then gives the seat to the copy.
    pub fn take_over(&self, listed: &ListedTicket) -> Result<LockedTicket, FileError> {
        if let Some(held) = self.claim(listed)? {
            return Ok(held);
        }
        self.create(file::read_versioned(&listed.path, Ticket::VERSION)?)
    }

    /// On the disk by the time it returns.
    pub fn create(&self, ticket: Ticket) -> Result<LockedTicket, FileError> {
        let turn = self.take_turn()?;
        // Random, so that a ticket copied from another machine lands on no other.
        let mut builder = tempfile::Builder::new();
        let lock = builder.prefix("seat-").suffix(".lock").tempfile_in(&self.folder);
        let lock = lock.and_then(|lock| Ok(lock.keep()?)).and_then(|(lock, path)| lock.lock().map(|()| (lock, path)));
        let (lock, path) = lock.map_err(|error| FileProblem::Write(error).at(&self.folder))?;
        drop(turn);
        let path = path.with_extension("toml");
        file::write_toml(&path, &ticket, Durability::PowerCut).inspect_err(|_| remove(&path))?;
        Ok(LockedTicket::new(ticket, path, lock))
    }

    /// Looking at a lock takes it for an instant, which must not pass for use.
    fn take_turn(&self) -> Result<File, FileError> {
        file::take_turn(&self.folder.join(".lock"))
    }
}

fn inspect(path: PathBuf) -> Result<ListedTicket, FileError> {
    let ticket = file::read_versioned(&path, Ticket::VERSION)?;
    let last_used = path.metadata().and_then(|about| about.modified()).unwrap_or_else(|_| SystemTime::now());
    Ok(ListedTicket { ticket, in_use: try_lock(&path)?.is_none(), last_used, path })
}

fn try_lock(ticket: &Path) -> Result<Option<File>, FileError> {
    let lock = file::lock_file(&ticket.with_extension("lock"))?;
    Ok(lock.try_lock().is_ok().then_some(lock))
}

fn remove(ticket: &Path) {
    _ = fs::remove_file(ticket);
    _ = fs::remove_file(ticket.with_extension("lock"));
}

impl LockedTicket {
    fn new(ticket: Ticket, path: PathBuf, lock: File) -> Self {
        let (updates, waiting) = mpsc::sync_channel(MAX_WAITING);
        let (first, target) = (ticket.clone(), path.clone());
        let thread = std::thread::spawn(move || write_updates(&target, first, &waiting));
        Self { ticket, path, writer: Some((updates, thread)), _lock: lock }
    }

    pub fn ticket(&self) -> &Ticket {
        &self.ticket
    }

    /// Never waits for the disk.
    pub fn update(&mut self, ticket: Ticket) {
        if self.ticket != ticket {
            self.ticket = ticket;
            if let Some((updates, _)) = &self.writer {
                _ = updates.try_send(self.ticket.clone());
            }
        }
    }

    /// For a ticket that no longer leads anywhere.
    pub fn discard(mut self) {
        self.finish_writing();
        remove(&self.path);
    }

    fn finish_writing(&mut self) {
        if let Some((updates, thread)) = self.writer.take() {
            _ = updates.send(self.ticket.clone());
            drop(updates);
            _ = thread.join();
        }
    }
}

impl Drop for LockedTicket {
    fn drop(&mut self) {
        self.finish_writing();
    }
}

fn write_updates(path: &Path, mut written: Ticket, waiting: &mpsc::Receiver<Ticket>) {
    let token = |ticket: &Ticket| ticket.holder.seat.as_ref().map(|seat| seat.token);
    while let Ok(next) = waiting.recv() {
        let ticket = waiting.try_iter().last().unwrap_or(next);
        let survives = if token(&ticket) == token(&written) { Durability::Crash } else { Durability::PowerCut };
        match file::write_toml(path, &ticket, survives) {
            Ok(()) => written = ticket,
            Err(error) => tracing::warn!(%error, "the ticket was not updated"),
        }
    }
}
