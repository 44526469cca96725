//! The host's virtual disk. Writes and syncs take time and may fail, and a power cut loses what is not synced.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use crate::game::SeededRng;
use crate::host::{BootId, SaveBatchId, SaveContents, SaveIntegrity, SaveOp, SavedHostState, StoredRun};
use crate::protocol::{RunId, TICK};

/// How long a host may take to make up for writes that failed.
const RECOVERS_WITHIN: Duration = Duration::from_millis(1_200);
/// Syncs that take longer than this, two seconds apart, can leave more than 5 s unsynced.
const SLOW_SYNC: Duration = Duration::from_millis(2_400);

pub struct SimDisk {
    pub write_delay: Duration,
    pub sync_delay: Duration,
    pub is_full: bool,
    pub syncs_fail: bool,
    /// How far the machine's wall clock is ahead.
    pub clock_error: Duration,
    /// What a power cut cannot take.
    synced: SimDiskImage,
    /// The batches written since, each with its time by the wall clock.
    unsynced: Vec<(Duration, Vec<SaveOp>)>,
    /// Jobs that the writer has yet to finish, each with when it will.
    queue: VecDeque<(Duration, SimDiskJob)>,
    sync: Option<SimDiskSync>,
    backup: Option<SimDiskImage>,
    boots: u32,
    /// When a write was last slow or failed.
    last_write_trouble: Option<Duration>,
    last_good_write: Option<Duration>,
    /// After a failed write: how many of the unsynced batches came before the one that makes up for it.
    before_repair: Option<usize>,
    /// The latest sync was slow or failed.
    had_sync_trouble: bool,
}

enum SimDiskJob {
    Write(SaveBatchId, Vec<SaveOp>),
    Sync(SaveBatchId),
}

struct SimDiskSync {
    done: Duration,
    batch: SaveBatchId,
    /// How many of the unsynced batches had been written when it began.
    covers: usize,
}

/// What the disk tells the host.
pub enum SimDiskReport {
    Written(SaveBatchId, Result<(), String>),
    Synced(SaveBatchId, Result<(), String>),
}

/// The contents of a save. Each run has the time of its last write.
#[derive(Clone, Default)]
struct SimDiskImage {
    runs: BTreeMap<RunId, (StoredRun, Duration)>,
    state: SavedHostState,
}

impl SimDiskImage {
    fn apply(&mut self, (at, ops): &(Duration, Vec<SaveOp>)) {
        for op in ops.iter().cloned() {
            match op {
                SaveOp::Checkpoint { run, summary, bytes } => {
                    self.runs.insert(run, (StoredRun::new(run, summary, bytes), *at));
                }
                SaveOp::Journal { run, bytes } => {
                    if let Some((stored, written)) = self.runs.get_mut(&run) {
                        stored.journal.push(bytes);
                        *written = *at;
                    }
                }
                SaveOp::Delete { run } => _ = self.runs.remove(&run),
                SaveOp::State(state) => self.state = state,
            }
        }
    }

    fn each_run(&mut self, change: impl FnMut(&mut StoredRun)) {
        self.runs.values_mut().map(|(stored, _)| stored).for_each(change);
    }
}

impl Default for SimDisk {
    fn default() -> Self {
        Self {
            write_delay: Duration::from_millis(2),
            sync_delay: Duration::from_millis(5),
            is_full: false,
            syncs_fail: false,
            clock_error: Duration::ZERO,
            synced: SimDiskImage::default(),
            unsynced: Vec::new(),
            queue: VecDeque::new(),
            sync: None,
            backup: None,
            boots: 0,
            last_write_trouble: None,
            last_good_write: None,
            before_repair: None,
            had_sync_trouble: false,
        }
    }
}

impl SimDisk {
    pub fn write(&mut self, batch: SaveBatchId, ops: Vec<SaveOp>, now: Duration) {
        let done = self.free_at(now).max(now + self.write_delay);
        if done >= now + TICK {
            self.last_write_trouble = Some(done);
        }
        self.queue.push_back((done, SimDiskJob::Write(batch, ops)));
    }

    pub fn sync(&mut self, batch: SaveBatchId, now: Duration) {
        self.queue.push_back((self.free_at(now), SimDiskJob::Sync(batch)));
    }

    fn free_at(&self, now: Duration) -> Duration {
        self.queue.back().map_or(now, |(at, _)| now.max(*at))
    }

    /// Whether no write has worked since the last that was slow or failed.
    pub fn awaits_good_write(&self, now: Duration) -> bool {
        self.writes_are_behind(now) && self.last_good_write <= self.last_write_trouble
    }

    /// The host has stood still for this long, which is no part of its time to make up for its writes.
    pub fn discount_stall(&mut self, stall: Duration, now: Duration) {
        self.last_write_trouble = self.last_write_trouble.map(|then| then.max(now.min(then + stall)));
    }

    /// Whether players may have been shown ticks that are not written.
    pub fn writes_are_behind(&self, now: Duration) -> bool {
        // A stalled host's slow writes stay in the queue past their time.
        let earliest = self.queue.front().map_or(now, |(done, _)| now.min(*done));
        // No time is enough to catch up on a disk that is still full.
        self.last_write_trouble.is_some_and(|then| self.is_full || earliest < then + RECOVERS_WITHIN)
    }

    /// Whether a power cut may cost more than it is promised to.
    pub fn syncs_are_behind(&self) -> bool {
        self.had_sync_trouble
    }

    pub fn next_at(&self) -> Option<Duration> {
        self.queue.front().map(|(at, _)| *at).into_iter().chain(self.sync.as_ref().map(|sync| sync.done)).min()
    }

    /// Finishes the job that is due first. Starting a sync has nothing to report.
    pub fn advance(&mut self, now: Duration) -> Option<SimDiskReport> {
        let first = self.next_at()?;
        if let Some(SimDiskSync { batch, covers, .. }) = self.sync.take_if(|sync| sync.done == first) {
            if self.syncs_fail {
                self.had_sync_trouble = true;
                return Some(SimDiskReport::Synced(batch, Err("a sync failed".to_owned())));
            }
            self.unsynced.drain(..covers).for_each(|written| self.synced.apply(&written));
            self.before_repair = self.before_repair.and_then(|before| before.checked_sub(covers));
            self.had_sync_trouble = self.had_sync_trouble && self.before_repair.is_some()
                || self.unsynced.first().is_some_and(|(at, _)| *at + SLOW_SYNC < now + self.clock_error);
            return Some(SimDiskReport::Synced(batch, Ok(())));
        }
        match self.queue.pop_front()?.1 {
            SimDiskJob::Write(batch, _) if self.is_full => {
                self.last_write_trouble = self.last_write_trouble.max(Some(now));
                self.before_repair = Some(self.unsynced.len());
                Some(SimDiskReport::Written(batch, Err("the disk is full".to_owned())))
            }
            SimDiskJob::Write(batch, ops) => {
                self.last_good_write = Some(now);
                self.unsynced.push((now + self.clock_error, ops));
                Some(SimDiskReport::Written(batch, Ok(())))
            }
            SimDiskJob::Sync(batch) => {
                // A failed write is made up for only once that is synced, and the host warns until then.
                self.had_sync_trouble |= self.sync_delay > if self.before_repair.is_some() { TICK } else { SLOW_SYNC };
                self.sync = Some(SimDiskSync { done: now + self.sync_delay, batch, covers: self.unsynced.len() });
                None
            }
        }
    }

    /// The process died: the write in hand may have been made, and no later one. Nothing more is synced.
    pub fn interrupt(&mut self, rng: &mut SeededRng, now: Duration) {
        self.sync = None;
        if rng.chance(50) {
            self.advance(now);
        }
        (self.sync, self.queue) = Default::default();
    }

    /// A write-ahead log keeps its batches in order, so any number of the latest are lost.
    pub fn lose_power(&mut self, rng: &mut SeededRng) {
        let kept = if rng.chance(50) { 0 } else { rng.between(0, self.unsynced.len() as u32) };
        self.unsynced.truncate(kept as usize);
        self.replace_with(self.image());
        self.boots += 1;
    }

    pub fn boot(&self) -> BootId {
        BootId(self.boots.to_string())
    }

    pub fn wipe(&mut self) {
        self.replace_with(SimDiskImage::default());
    }

    pub fn back_up(&mut self) {
        self.backup = Some(self.image());
    }

    /// False if there is no backup.
    pub fn restore_backup(&mut self) -> bool {
        let Some(mut backup) = self.backup.clone() else { return false };
        backup.each_run(|stored| stored.integrity = SaveIntegrity::NoLog);
        self.replace_with(backup);
        true
    }

    /// Each run loses one journal entry, and with it those that follow.
    pub fn damage(&mut self, rng: &mut SeededRng) {
        let mut image = self.image();
        image.each_run(|stored| {
            stored.journal.truncate(rng.between(0, stored.journal.len() as u32) as usize);
            stored.integrity = stored.integrity.max(SaveIntegrity::TailDamaged);
        });
        self.replace_with(image);
    }

    fn replace_with(&mut self, image: SimDiskImage) {
        (self.synced, self.had_sync_trouble) = (image, false);
        (self.unsynced, self.queue, self.sync, self.before_repair) = Default::default();
    }

    fn image(&self) -> SimDiskImage {
        let mut image = self.synced.clone();
        self.unsynced.iter().for_each(|written| image.apply(written));
        image
    }

    pub fn read(&self, now: Duration) -> SaveContents {
        let SimDiskImage { runs, state } = self.image();
        let aged = |(stored, written)| StoredRun { age: (now + self.clock_error).saturating_sub(written), ..stored };
        SaveContents { runs: runs.into_values().map(aged).collect(), lost: Vec::new(), state }
    }

    pub fn checkpoint_bytes(&self) -> usize {
        self.image().runs.values().map(|(stored, _)| stored.checkpoint.len()).sum()
    }
}
