//! The folder of tickets: listing them, and claiming one for this process.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::path::PathBuf;
use std::time::SystemTime;

use super::file::{self, FileError, FileProblem};
use super::ticket_file::{self, LockedTicket};
use crate::client::{Ticket, TicketWriteUrgency};

/// Past this many, the least recently used are deleted. Age alone deletes none, since the clock may be wrong.
const MAX_TICKETS: usize = 1000;
/// Past this many, so are those that have no seat as far as their host last said.
const MAX_IF_SEATLESS: usize = 100;

#[derive(Clone, Debug)]
pub struct TicketStore {
    folder: PathBuf,
}

/// A ticket as it was when the folder was listed.
#[derive(Clone, Debug)]
pub struct ListedTicket {
    pub ticket: Ticket,
    /// Another window on this machine sits in the seat.
    pub in_use: bool,
    pub last_used: SystemTime,
    path: PathBuf,
}

impl TicketStore {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// The tickets, most recently used first, and the files that could not be read.
    /// Where a takeover has left two tickets for one seat, it deletes the one that lost.
    pub fn list(&self) -> Result<(Vec<ListedTicket>, Vec<FileError>), FileError> {
        let _guard = self.lock_folder()?;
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
            let is_duplicate = kept.iter().any(|other| other.ticket.holder.secret == listed.ticket.holder.secret);
            let is_seatless = listed.ticket.stray || listed.ticket.run().is_none();
            let limit = if is_seatless { MAX_IF_SEATLESS } else { MAX_TICKETS };
            if !listed.in_use && (is_duplicate || kept.len() >= limit) {
                ticket_file::remove(&listed.path);
            } else if !is_duplicate {
                kept.push(listed);
            }
        }
        kept.sort_by_key(|listed| Reverse(listed.last_used));
        Ok((kept, unreadable))
    }

    /// `None` if another process is using the ticket, or has deleted it.
    pub fn claim(&self, listed: &ListedTicket) -> Result<Option<LockedTicket>, FileError> {
        let _guard = self.lock_folder()?;
        let Some(ticket) = file::unless_missing(ticket_file::read(&listed.path))? else { return Ok(None) };
        Ok(ticket_file::try_lock(&listed.path)?.map(|lock| LockedTicket::new(ticket, listed.path.clone(), lock)))
    }

    /// Claims the ticket, or makes a copy if it is in use. The host then gives the seat to whoever shows the copy.
    pub fn take_over(&self, listed: &ListedTicket) -> Result<LockedTicket, FileError> {
        match self.claim(listed)? {
            Some(locked) => Ok(locked),
            None => self.create(ticket_file::read(&listed.path)?, TicketWriteUrgency::Blocking),
        }
    }

    /// The ticket is on the disk by the time this returns.
    pub fn create(&self, ticket: Ticket, kind: TicketWriteUrgency) -> Result<LockedTicket, FileError> {
        let guard = self.lock_folder()?;
        // The name is random, so that a ticket copied here from another machine overwrites none.
        let mut builder = tempfile::Builder::new();
        let lock = builder.prefix("seat-").suffix(".lock").tempfile_in(&self.folder);
        let lock = lock.and_then(|lock| Ok(lock.keep()?)).and_then(|(lock, path)| lock.lock().map(|()| (lock, path)));
        let (lock, path) = lock.map_err(|error| FileProblem::Write(error).at(&self.folder))?;
        drop(guard);
        let path = path.with_extension("toml");
        ticket_file::write(&path, &ticket, kind).inspect_err(|_| ticket_file::remove(&path))?;
        Ok(LockedTicket::new(ticket, path, lock))
    }

    /// Testing a ticket's lock takes it for an instant. This stops another process from mistaking that for use.
    fn lock_folder(&self) -> Result<File, FileError> {
        file::wait_for_lock(&self.folder.join(".lock"))
    }
}

fn inspect(path: PathBuf) -> Result<ListedTicket, FileError> {
    let ticket = ticket_file::read(&path)?;
    let last_used = path.metadata().and_then(|about| about.modified()).unwrap_or_else(|_| SystemTime::now());
    Ok(ListedTicket { ticket, in_use: ticket_file::try_lock(&path)?.is_none(), last_used, path })
}
