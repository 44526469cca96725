//! A run as bytes: a checkpoint, and a journal of the changes since. The store treats both as opaque.

use std::borrow::Cow;
use std::time::Duration;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::run::{Run, RunChange};
use crate::game::{Difficulty, RULES_VERSION};
use crate::protocol::{DecodeError, Name, RoomName, RunId, decode, deflate, encode, inflate};

const FORMAT: u32 = 1;
const MAX_CHECKPOINT: usize = 32 * 1024 * 1024;

#[derive(Clone, Debug)]
pub enum SaveOp {
    /// Replaces the run's checkpoint and clears its journal.
    Checkpoint {
        run: RunId,
        summary: RunSummary,
        bytes: Bytes,
    },
    Journal {
        run: RunId,
        bytes: Bytes,
    },
    /// The host prunes old runs, by the rule in `shelf.rs`.
    Delete {
        run: RunId,
    },
}

/// Orders the runs in one save by when they were opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RunSerial(pub u32);

/// Enough to offer a run in a menu without loading it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunSummary {
    pub room: RoomName,
    pub serial: RunSerial,
    /// Won, lost or abandoned by all its players.
    pub finished: bool,
    pub crew: Vec<Name>,
    pub map: String,
    pub difficulty: Difficulty,
}

#[derive(Clone, Debug)]
pub struct StoredRun {
    pub run: RunId,
    pub summary: RunSummary,
    pub checkpoint: Bytes,
    pub journal: Vec<Bytes>,
    /// Time since anything of it was written.
    pub idle: Duration,
    /// The machine has restarted since then, or part of the journal was unreadable.
    pub tail_in_doubt: bool,
}

/// How a host ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StopMode {
    /// Clients wait, and play goes on when the host is back.
    Restart,
    /// Clients stop, and the run opens in a lobby next time.
    Close,
}

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("it was saved by a newer Emberline (run format {0}); upgrade to open it")]
    Newer(u32),
    #[error("it is damaged: {0}")]
    Damaged(#[from] DecodeError),
    #[error("it is damaged: its parts contradict each other")]
    Unsound,
}

#[derive(Serialize, Deserialize)]
struct Checkpoint<'a> {
    format: u32,
    rules_version: u32,
    /// The journal goes on from the entry after this one.
    entry: u64,
    stop: Option<StopMode>,
    run: Cow<'a, Run>,
}

#[derive(Serialize, Deserialize)]
struct JournalEntry<'a> {
    #[serde(rename = "n")]
    number: u64,
    #[serde(rename = "c")]
    changes: Cow<'a, [RunChange]>,
}

pub(super) fn checkpoint(run: &Run, entry: u64, stop: Option<StopMode>) -> Bytes {
    let run = Cow::Borrowed(run);
    deflate(&encode(&Checkpoint { format: FORMAT, rules_version: RULES_VERSION, entry, stop, run })).into()
}

pub(super) fn journal_entry(number: u64, changes: &[RunChange]) -> Bytes {
    encode(&JournalEntry { number, changes: changes.into() })
}

pub(super) struct LoadedRun {
    pub run: Run,
    pub entry: u64,
    pub stop: Option<StopMode>,
    /// False if players may have seen ticks that are not in `run`.
    pub whole: bool,
}

impl StoredRun {
    /// Whether this release can resume it.
    pub fn check(&self) -> Result<(), LoadError> {
        self.load().map(drop)
    }

    pub(super) fn load(&self) -> Result<LoadedRun, LoadError> {
        #[derive(Deserialize)]
        struct CheckpointVersion {
            format: u32,
        }

        let bytes = inflate(&self.checkpoint, MAX_CHECKPOINT)?;
        if let CheckpointVersion { format: newer } = decode(&bytes)?
            && newer > FORMAT
        {
            return Err(LoadError::Newer(newer));
        }
        let Checkpoint { rules_version, mut entry, stop, run, .. } = decode(&bytes)?;
        let mut run = run.into_owned();
        if run.id != self.run || !run.is_sound() {
            return Err(LoadError::Unsound);
        }
        let mut whole = stop.is_some() || !self.tail_in_doubt;
        for bytes in &self.journal {
            // Other rules would play the same inputs to another end; a gap is a write that failed.
            let next = decode::<JournalEntry>(bytes).ok().filter(|next| Some(next.number) == entry.checked_add(1));
            let Some(next) = next.filter(|_| rules_version == RULES_VERSION) else {
                whole = false;
                break;
            };
            entry = next.number;
            next.changes.iter().for_each(|change| run.apply(change));
        }
        Ok(LoadedRun { run, entry, stop, whole })
    }
}
