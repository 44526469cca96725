//! How far the disk has got, and so whether a view may wait for its save.

use std::time::Duration;

use crate::protocol::Moment;

/// Batches that may wait for the disk. Past this, journals are dropped for a later checkpoint.
const MAX_BACKLOG: u64 = 40;
const RETRY_EVERY: Duration = Duration::from_secs(1);
/// Long enough to be read.
const WARNING_LINGERS: Duration = Duration::from_secs(2);

/// Counts the writes that a host has asked for, from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct SaveBatchId(pub u64);

#[derive(Default)]
pub(super) struct SaveProgress {
    sent: SaveBatchId,
    answered: SaveBatchId,
    failure: Option<SaveFailure>,
    warn_until: Moment,
}

struct SaveFailure {
    retry_at: Moment,
    /// Only a later batch holds the checkpoints that make up for what was lost.
    last_tainted: SaveBatchId,
}

impl SaveProgress {
    pub fn next_batch(&mut self) -> SaveBatchId {
        self.sent.0 += 1;
        self.sent
    }

    pub fn accepts(&self, now: Moment) -> bool {
        self.sent.0.saturating_sub(self.answered.0) < MAX_BACKLOG
            && self.failure.as_ref().is_none_or(|failure| now >= failure.retry_at)
    }

    pub fn is_caught_up(&self) -> bool {
        self.answered >= self.sent && self.failure.is_none()
    }

    /// Call it as a tick begins: the last tick's batch should be written by then.
    pub fn needs_warning(&mut self, now: Moment) -> bool {
        if !self.is_caught_up() {
            self.warn_until = now + WARNING_LINGERS;
        }
        now < self.warn_until
    }

    pub fn written(&mut self, batch: SaveBatchId) {
        self.answered = batch;
        self.failure.take_if(|failure| batch > failure.last_tainted);
    }

    pub fn failed(&mut self, batch: SaveBatchId, now: Moment) {
        self.answered = batch;
        self.failure = Some(SaveFailure { retry_at: now + RETRY_EVERY, last_tainted: self.sent });
    }
}
