//! What passes between the host and its store. The store treats checkpoints and journal entries as opaque bytes.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::sanctions::Sanction;
use crate::game::{Difficulty, Mode, Peril};
use crate::protocol::{Fingerprint, HostStopPlan, Millis, Name, RoomName, RunId};

/// Numbers the batches of writes that a host asks for, from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct SaveBatchId(pub u64);

/// One write to the save.
#[derive(Clone, Debug)]
pub enum SaveOp {
    /// Replaces the run's checkpoint and clears its journal.
    Checkpoint {
        run: RunId,
        summary: RunSummary,
        bytes: Bytes,
    },
    /// Appends one tick's changes to the run's journal.
    Journal {
        run: RunId,
        bytes: Bytes,
    },
    Delete {
        run: RunId,
    },
    State(SavedHostState),
}

impl SaveOp {
    pub(super) fn run(&self) -> Option<RunId> {
        match self {
            Self::Checkpoint { run, .. } | Self::Journal { run, .. } | Self::Delete { run } => Some(*run),
            Self::State(_) => None,
        }
    }
}

/// Everything in a save, as the store read it.
#[derive(Clone, Debug, Default)]
pub struct SaveContents {
    pub runs: Vec<StoredRun>,
    /// Runs that were damaged beyond repair.
    pub lost: Vec<RunId>,
    pub state: SavedHostState,
}

/// What a host remembers apart from its runs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedHostState {
    /// The key of the last host, which the runs' tickets expect.
    pub fingerprint: Option<Fingerprint>,
    /// Unfinished runs whose tickets expect an earlier key.
    pub other_keys: Vec<(RunId, Fingerprint)>,
    /// How often each room's invite has been revoked.
    pub revocations: BTreeMap<RoomName, u32>,
    /// When the revocations were lost, in Unix time. That voided every invite, so that none which was revoked came back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub invites_reset_at: Option<u64>,
    /// For each dormant run, the hours that a host has been running since anyone played it.
    pub dormant_hours: Vec<(RunId, u32)>,
    /// The rooms that whoever runs the host has made private.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub private_rooms: BTreeSet<RoomName>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sanctions: Vec<Sanction>,
}

/// Orders the runs in one save by when they were opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RunSerial(pub u32);

/// Enough to list a run without loading it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunSummary {
    pub room: RoomName,
    pub serial: RunSerial,
    /// Won, lost or abandoned by all its players.
    pub finished: bool,
    pub crew: Vec<Name>,
    pub map: String,
    pub difficulty: Difficulty,
    /// How long nobody had played when the checkpoint was made.
    #[serde(default)]
    pub idle: Millis,
    #[serde(default)]
    pub variant: RunVariant,
    /// Another machine was the run's host when this was saved.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_replica: bool,
}

/// Which mine a run is played in. The defaults are those of a run that version 0.1 began.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunVariant {
    pub mode: Mode,
    pub peril: Peril,
    pub seed: Option<u64>,
}

impl Default for RunVariant {
    fn default() -> Self {
        Self { mode: Mode::Campaign, peril: Peril::default(), seed: None }
    }
}

/// One run in a save: its latest checkpoint, and the journal of what came after.
#[derive(Clone, Debug)]
pub struct StoredRun {
    pub run: RunId,
    pub summary: RunSummary,
    pub checkpoint: Bytes,
    pub journal: Vec<Bytes>,
    /// Time since the run's last write, by the wall clock. That clock may be wrong, so nothing is deleted by it.
    pub age: Duration,
    pub integrity: SaveIntegrity,
}

impl StoredRun {
    /// A run that was checkpointed just now.
    pub fn new(run: RunId, summary: RunSummary, checkpoint: Bytes) -> Self {
        Self { run, summary, checkpoint, journal: Vec::new(), age: Duration::ZERO, integrity: SaveIntegrity::Intact }
    }

    /// Time since anyone played it.
    pub fn idle(&self) -> Duration {
        self.age.saturating_add(self.summary.idle.duration())
    }
}

/// What the store knows of whether a run is all there, from the best case to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SaveIntegrity {
    Intact,
    /// By the wall clock, it was last written before the machine started. This counts only where no boot id does.
    PredatesBoot,
    /// Journal entries or the latest checkpoint were damaged.
    TailDamaged,
    /// The save has no write-ahead log. That is normal only if the run's host stopped in good order.
    NoLog,
    /// A later checkpoint of this run is known to have existed.
    RolledBack,
}

/// Names one start of the host's machine. A different one means that unsynced writes may be gone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BootId(pub String);

/// What a host that stops on purpose tells its clients.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HostStopMode {
    /// Clients wait, and play goes on when the host is back.
    Restart,
    /// Clients stop, and the run opens in a lobby next time.
    Close,
}

impl From<HostStopMode> for HostStopPlan {
    fn from(mode: HostStopMode) -> Self {
        Self { hands_over: false, expects_restart: mode == HostStopMode::Restart }
    }
}
