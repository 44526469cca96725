//! Keeping a copy of a run in step with its host, and noticing when it is not.

use crate::host::journal::RunJournal;
use crate::host::run::{Run, RunChange};
use crate::protocol::{ReplicaPoint, decode};

/// Where a copy is in its host's stream.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum ReplicaPosition {
    /// It was read from the disk, or was hosted here.
    #[default]
    Unknown,
    /// It waits for the host to resume, or to send a checkpoint.
    Paused(ReplicaPoint),
    Following(ReplicaPoint),
    /// It is not what the host has, so it must not be hosted.
    Diverged,
}

impl ReplicaPosition {
    pub fn point(self) -> Option<ReplicaPoint> {
        match self {
            Self::Paused(point) | Self::Following(point) => Some(point),
            Self::Unknown | Self::Diverged => None,
        }
    }

    pub fn pause(&mut self) {
        *self = self.point().map_or(*self, Self::Paused);
    }

    /// Plays the next entry. False if it is not the next, or cannot be read.
    pub fn apply(&mut self, number: u8, changes: &[u8], run: &mut Run, journal: &mut RunJournal) -> bool {
        let Self::Following(ReplicaPoint(_, entry)) = self else { return false };
        let is_next = |_: &_| entry.wrapping_add(1) as u8 == number;
        let Some(changes) = decode::<Vec<RunChange>>(changes).ok().filter(is_next) else { return false };
        *entry = entry.wrapping_add(1);
        for change in changes {
            run.apply(&change);
            journal.record(change);
        }
        true
    }
}
