//! How far the disk has got: which writes are done and synced, when to sync next, and when to warn.

use std::collections::VecDeque;
use std::time::Duration;

use super::output::{HostNotice, HostOutput, HostOutputQueue, SaveTrouble};
use super::stored::{SaveBatchId, SaveOp};
use crate::protocol::{RunId, Tick};

/// Batches that may wait for the disk. Past this, journal entries are dropped and a later checkpoint replaces them.
const MAX_UNWRITTEN: usize = 40;
const MAX_UNSYNCED_TRACKED: usize = 200;
const RETRY_EVERY: Duration = Duration::from_secs(1);
const SYNC_EVERY: Duration = Duration::from_secs(2);
/// A write that takes less is a hiccup, such as waiting behind one slow sync.
const WRITE_STALLS_AFTER: Duration = Duration::from_millis(1_500);
/// A power cut is promised to cost 5 s at most, so the warning must come before then.
const SYNC_STALLS_AFTER: Duration = Duration::from_millis(4_500);
/// The warning stays long enough to be read. That also keeps a disk that comes and goes from filling the log.
const WARNING_LINGERS: Duration = Duration::from_secs(2);

/// Time here is counted in the host's ticks, so a host that was itself suspended does not blame the disk.
#[derive(Default)]
pub(super) struct SaveProgress {
    now: Tick,
    submitted: SaveBatchId,
    /// Batches and when each was submitted, oldest first.
    unwritten: VecDeque<(SaveBatchId, Tick)>,
    unsynced: VecDeque<(SaveBatchId, Tick)>,
    is_syncing: bool,
    next_sync: Tick,
    write_failure: Option<SaveWriteFailure>,
    /// The batch that made up for a failed write. Until it is synced, a power cut may bring back a checkpoint which
    /// says that nothing followed it, so the warning stays.
    unsynced_repair: Option<SaveBatchId>,
    sync_failure: Option<String>,
    /// The batch that wrote the host's state, until it is synced.
    unsynced_state: Option<SaveBatchId>,
    /// Writes that belong to no live room, each with the batch that it went in. They are repeated until one works.
    queued: Vec<(SaveOp, Option<SaveBatchId>)>,
    /// What players and the log have been told, and the tick until which it stands.
    warning: Option<(SaveTrouble, Tick)>,
}

struct SaveWriteFailure {
    cause: String,
    retry_at: Tick,
    /// Only a batch after this one holds the checkpoints that make up for the failed write.
    last_affected: SaveBatchId,
}

impl SaveProgress {
    /// Call it as each tick begins.
    pub fn tick(&mut self, out: &mut HostOutputQueue) {
        self.now = Tick(self.now.0.wrapping_add(1));
        match (self.trouble(), &mut self.warning) {
            (Some(_), Some((_, until))) => *until = self.now + WARNING_LINGERS,
            (Some(trouble), None) => {
                out.notice(HostNotice::NotSaving(trouble.clone()));
                self.warning = Some((trouble, self.now + WARNING_LINGERS));
            }
            (None, Some((_, until))) if self.now >= *until && self.unsynced_repair.is_none() => {
                out.notice(HostNotice::SavingAgain);
                self.warning = None;
            }
            (None, _) => {}
        }
    }

    fn trouble(&self) -> Option<SaveTrouble> {
        let waited = |batches: &VecDeque<(SaveBatchId, Tick)>| batches.front().map(|&(_, at)| self.now.since(at));
        let is_stalled =
            waited(&self.unwritten) >= Some(WRITE_STALLS_AFTER) || waited(&self.unsynced) >= Some(SYNC_STALLS_AFTER);
        let failure = self.write_failure.as_ref().map(|failure| &failure.cause).or(self.sync_failure.as_ref());
        failure.cloned().map(SaveTrouble::Failed).or(is_stalled.then_some(SaveTrouble::Stalled))
    }

    pub fn is_failing(&self) -> bool {
        self.trouble().is_some()
    }

    pub fn warning(&self) -> Option<&SaveTrouble> {
        self.warning.as_ref().map(|(trouble, _)| trouble)
    }

    pub fn is_idle(&self) -> bool {
        self.unsynced.is_empty() && self.queued.is_empty() && self.warning.is_none() && !self.is_failing()
    }

    /// Whether the host's latest state would outlast a power cut.
    pub fn is_state_stored(&self) -> bool {
        self.unsynced_state.is_none() && self.queued.iter().all(|(op, _)| op.run().is_some())
    }

    /// Whether every earlier write is done, so that a tick may wait for its own before it is shown.
    pub fn is_caught_up(&self) -> bool {
        self.unwritten.is_empty() && self.write_failure.is_none()
    }

    /// The id that the next batch will have, or `None` if the disk should be given nothing now.
    pub fn next_batch(&self) -> Option<SaveBatchId> {
        let may_retry = self.write_failure.as_ref().is_none_or(|failure| self.now >= failure.retry_at);
        (self.unwritten.len() < MAX_UNWRITTEN && may_retry).then_some(SaveBatchId(self.submitted.0 + 1))
    }

    /// Adds a write to the next batch, in place of any earlier one about the same thing.
    pub fn queue(&mut self, op: SaveOp) {
        self.queued.retain(|(earlier, _)| earlier.run() != op.run());
        self.queued.push((op, None));
    }

    /// Drops the queued write of a run that is live again, and so saves itself.
    pub fn unqueue(&mut self, run: RunId) {
        self.queued.retain(|(op, _)| op.run() != Some(run));
    }

    /// Submits the queued writes and the rooms' own, if there are any.
    pub fn submit(&mut self, room_ops: Vec<SaveOp>, out: &mut HostOutputQueue) -> Option<SaveBatchId> {
        let batch = SaveBatchId(self.submitted.0 + 1);
        let mut ops = Vec::new();
        for (op, sent_in) in self.queued.iter_mut().filter(|(_, sent_in)| sent_in.is_none()) {
            *sent_in = Some(batch);
            ops.push(op.clone());
        }
        ops.extend(room_ops);
        // After a failure, even an empty batch shows whether the store works again.
        if ops.is_empty() && self.write_failure.is_none() {
            return None;
        }
        self.submitted = batch;
        self.unwritten.push_back((batch, self.now));
        if self.unsynced.len() < MAX_UNSYNCED_TRACKED {
            self.unsynced.push_back((batch, self.now));
        }
        out.push(HostOutput::Save(batch, ops));
        Some(batch)
    }

    /// Asks for a sync if one is due, or at once if a player is waiting for it.
    pub fn sync(&mut self, is_awaited: bool, out: &mut HostOutputQueue) {
        let has_work = !self.unsynced.is_empty() || self.sync_failure.is_some() || self.unsynced_repair.is_some();
        let is_awaited = is_awaited || self.unsynced_state.is_some() && self.sync_failure.is_none();
        if has_work && !self.is_syncing && (is_awaited || self.now >= self.next_sync) {
            (self.is_syncing, self.next_sync) = (true, self.now + SYNC_EVERY);
            out.push(HostOutput::Sync(self.submitted));
        }
    }

    /// The host's last writes, whatever state the disk is in.
    pub fn flush(mut self, room_ops: Vec<SaveOp>, out: &mut HostOutputQueue) {
        let ops = self.queued.drain(..).map(|(op, _)| op).chain(room_ops).collect();
        let batch = SaveBatchId(self.submitted.0 + 1);
        out.push(HostOutput::Save(batch, ops));
        out.push(HostOutput::Sync(batch));
    }

    pub fn written(&mut self, batch: SaveBatchId, result: Result<(), String>) {
        self.unwritten.retain(|&(waiting, _)| waiting > batch);
        match result {
            Ok(()) => {
                if self.write_failure.take_if(|failure| batch > failure.last_affected).is_some() {
                    (self.unsynced_repair, self.next_sync) = (Some(batch), self.now);
                }
                for (op, _) in self.queued.extract_if(.., |(_, sent_in)| *sent_in == Some(batch)) {
                    self.unsynced_state = op.run().map_or(Some(batch), |_| self.unsynced_state);
                }
            }
            Err(cause) => {
                let retry_at = self.now + RETRY_EVERY;
                self.write_failure = Some(SaveWriteFailure { cause, retry_at, last_affected: self.submitted });
                self.queued.iter_mut().for_each(|(_, sent_in)| _ = sent_in.take_if(|sent_in| *sent_in == batch));
            }
        }
    }

    pub fn synced(&mut self, batch: SaveBatchId, result: Result<(), String>) {
        self.unsynced.retain(|&(waiting, _)| waiting > batch);
        self.unsynced_state.take_if(|state| *state <= batch && result.is_ok());
        self.unsynced_repair.take_if(|repair| *repair <= batch);
        (self.is_syncing, self.sync_failure) = (false, result.err());
    }
}
