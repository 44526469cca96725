//! What the disk still lacks of one run.

use std::collections::BTreeMap;

use super::checkpoint::{encode_checkpoint, encode_journal_entry};
use super::run::{RestartLoss, Run, RunChange, VoterState};
use super::stored::{BootId, HostStopMode, SaveBatchId, SaveOp};
use crate::game::{SeatId, TICKS_PER_SECOND};

const CHECKPOINT_EVERY_TICKS: u64 = 5 * TICKS_PER_SECOND as u64;

/// Collects a run's changes, and turns them into a journal entry or a checkpoint at each tick.
pub(super) struct RunJournal {
    unsaved: UnsavedChanges,
    /// The number of the last entry or checkpoint.
    entry: u64,
    /// Seats whose players must not be welcomed yet, each with the batch that must be synced first.
    unsynced_seats: BTreeMap<SeatId, Option<SaveBatchId>>,
    /// The same for a change to the run's voter, of which no other machine may hear yet.
    unsynced_voter: Option<Option<SaveBatchId>>,
    /// What the last restart cost, while the run has yet to be resumed. A checkpoint would otherwise wipe the signs.
    pub untold_loss: RestartLoss,
}

enum UnsavedChanges {
    Some(Vec<RunChange>),
    /// The journal on disk cannot be continued, so the next write is a checkpoint.
    Everything,
}

impl RunJournal {
    pub fn after_entry(entry: u64) -> Self {
        let (unsaved, untold_loss) = (UnsavedChanges::Everything, RestartLoss::Nothing);
        // Otherwise a power cut could bring back a checkpoint which says that nothing came after it.
        let unsynced_seats = SeatId::all().map(|seat| (seat, None)).collect();
        Self { unsaved, entry, unsynced_seats, unsynced_voter: None, untold_loss }
    }

    pub fn is_saved(&self) -> bool {
        matches!(&self.unsaved, UnsavedChanges::Some(changes) if changes.is_empty())
    }

    pub fn record(&mut self, change: RunChange) {
        if let RunChange::Join(seat, _) | RunChange::Rekey(seat, _) = change {
            // A new token goes in a checkpoint, because a release with other rules cannot replay the journal.
            self.require_checkpoint();
            self.unsynced_seats.insert(seat, None);
        } else if let RunChange::Admission(_) = change {
            // A release with other rules would skip the journal, and open the run to all.
            self.require_checkpoint();
        } else if let UnsavedChanges::Some(changes) = &mut self.unsaved {
            changes.push(change);
        }
    }

    pub fn require_checkpoint(&mut self) {
        self.unsaved = UnsavedChanges::Everything;
    }

    pub fn entry(&self) -> u64 {
        self.entry
    }

    /// This and `set_voter` are the only ways to change a run's voter.
    pub fn update_voter<T>(&mut self, run: &mut Run, change: impl FnOnce(&mut VoterState) -> T) -> Option<T> {
        let mut voter = run.voter.clone()?;
        let result = change(&mut voter);
        self.set_voter(run, voter);
        Some(result)
    }

    pub fn set_voter(&mut self, run: &mut Run, voter: VoterState) {
        if run.voter.as_ref() != Some(&voter) {
            run.voter = Some(voter);
            self.await_voter_sync();
        }
    }

    /// Call it also for a voter that was read from a save, which a killed host may have left unsynced.
    pub fn await_voter_sync(&mut self) {
        self.require_checkpoint();
        self.unsynced_voter = Some(None);
    }

    pub fn is_voter_synced(&self) -> bool {
        self.unsynced_voter.is_none()
    }

    pub fn write_failed(&mut self) {
        self.require_checkpoint();
        self.unsynced_voter = self.unsynced_voter.map(|_| None);
    }

    /// The write, if any, that is to go in `batch`. With no batch the changes are dropped, and a checkpoint follows.
    pub fn take_write(&mut self, run: &Run, batch: Option<SaveBatchId>, boot: Option<&BootId>) -> Option<SaveOp> {
        let Some(batch) = batch else {
            self.require_checkpoint();
            return None;
        };
        let awaited = self.unsynced_seats.values_mut().chain(&mut self.unsynced_voter);
        awaited.for_each(|saved_in| _ = saved_in.get_or_insert(batch));
        // The count is offset by the run's id, so that rooms do not all checkpoint in the same tick.
        let is_due = self.entry.wrapping_add(1).wrapping_add(run.id.0).is_multiple_of(CHECKPOINT_EVERY_TICKS);
        match &mut self.unsaved {
            UnsavedChanges::Some(changes) if changes.is_empty() => None,
            UnsavedChanges::Some(changes) if !is_due => {
                self.entry = self.entry.wrapping_add(1);
                let bytes = encode_journal_entry(self.entry, changes);
                changes.clear();
                Some(SaveOp::Journal { run: run.id, bytes })
            }
            _ => {
                let bytes = self.checkpoint(run, None, boot);
                Some(SaveOp::Checkpoint { run: run.id, summary: run.summary(), bytes })
            }
        }
    }

    pub fn checkpoint(&mut self, run: &Run, stop: Option<HostStopMode>, boot: Option<&BootId>) -> bytes::Bytes {
        self.unsaved = UnsavedChanges::Some(Vec::new());
        // A checkpoint uses up a number. If its write fails, that gap stops later entries extending the old journal.
        self.entry = self.entry.wrapping_add(1);
        encode_checkpoint(run, self.entry, stop, boot, self.untold_loss)
    }

    pub fn awaits_sync(&self) -> bool {
        !self.unsynced_seats.is_empty() || !self.is_voter_synced()
    }

    pub fn is_seat_unsynced(&self, seat: SeatId) -> bool {
        self.unsynced_seats.contains_key(&seat)
    }

    /// Returns the seats whose players may now be welcomed.
    pub fn synced(&mut self, batch: SaveBatchId) -> Vec<SeatId> {
        self.unsynced_voter.take_if(|saved_in| saved_in.is_some_and(|it| it <= batch));
        let done = self.unsynced_seats.extract_if(.., |_, saved_in| saved_in.is_some_and(|it| it <= batch));
        done.map(|(seat, _)| seat).collect()
    }

    /// While the disk is failing, players get in without waiting for it, under a warning.
    pub fn stop_awaiting_sync(&mut self) {
        self.unsynced_seats.clear();
    }
}
