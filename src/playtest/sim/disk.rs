//! A folder of saves on a virtual disk. Writes and syncs take time and may fail, and a power cut loses what is not synced.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use crate::game::SeededRng;
use crate::host::{BootId, SaveBatchId, SaveContents, SaveIntegrity, SaveOp, SavedHostState, StoredRun};
use crate::playtest::checker::SaveFault;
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
    /// With the time from which on it may lack something.
    backup: Option<(SimDiskImage, Duration)>,
    boots: u32,
    /// From when the first of the latest slow or failed writes was asked for, until the last of them.
    write_trouble: Option<(Duration, Duration)>,
    last_good_write: Option<Duration>,
    /// After a failed write: how many of the unsynced batches came before the one that makes up for it.
    before_repair: Option<usize>,
    /// Since when syncs have been slow or have failed.
    sync_trouble: Option<Duration>,
}

enum SimDiskJob {
    /// With when it was asked for.
    Write(SaveBatchId, Vec<SaveOp>, Duration),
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
            write_trouble: None,
            last_good_write: None,
            before_repair: None,
            sync_trouble: None,
        }
    }
}

impl SimDisk {
    pub fn write(&mut self, batch: SaveBatchId, ops: Vec<SaveOp>, now: Duration) {
        let done = self.free_at(now).max(now + self.write_delay);
        if done >= now + TICK {
            self.note_write_trouble(now, done);
        }
        self.queue.push_back((done, SimDiskJob::Write(batch, ops, now)));
    }

    fn note_write_trouble(&mut self, asked: Duration, until: Duration) {
        let (since, last) = self.write_trouble.unwrap_or((asked, until));
        self.write_trouble = Some((since.min(asked), last.max(until)));
    }

    pub fn sync(&mut self, batch: SaveBatchId, now: Duration) {
        self.queue.push_back((self.free_at(now), SimDiskJob::Sync(batch)));
    }

    fn free_at(&self, now: Duration) -> Duration {
        self.queue.back().map_or(now, |(at, _)| now.max(*at))
    }

    /// Whether no write has worked since the last that was slow or failed.
    pub fn awaits_good_write(&self, now: Duration) -> bool {
        self.writes_behind_since(now).is_some() && self.last_good_write <= self.write_trouble.map(|(_, last)| last)
    }

    /// The host has stood still for this long, which is no part of its time to make up for its writes.
    pub fn discount_stall(&mut self, stall: Duration, now: Duration) {
        self.write_trouble.iter_mut().for_each(|(_, last)| *last = now.min(*last + stall).max(*last));
    }

    /// Since when players may have been shown ticks that are not written.
    fn writes_behind_since(&self, now: Duration) -> Option<Duration> {
        // A stalled host's slow writes stay in the queue past their time.
        let earliest = self.queue.front().map_or(now, |(done, _)| now.min(*done));
        // No time is enough to catch up on a disk that is still full.
        self.write_trouble
            .filter(|&(_, last)| self.is_full || earliest < last + RECOVERS_WITHIN)
            .map(|(since, _)| since)
    }

    pub fn next_at(&self) -> Option<Duration> {
        self.queue.front().map(|(at, _)| *at).into_iter().chain(self.sync.as_ref().map(|sync| sync.done)).min()
    }

    /// Finishes the job that is due first. Starting a sync has nothing to report.
    pub fn advance(&mut self, now: Duration) -> Option<SimDiskReport> {
        let first = self.next_at()?;
        if let Some(SimDiskSync { batch, covers, .. }) = self.sync.take_if(|sync| sync.done == first) {
            if self.syncs_fail {
                self.note_sync_trouble(now);
                return Some(SimDiskReport::Synced(batch, Err("a sync failed".to_owned())));
            }
            self.unsynced.drain(..covers).for_each(|written| self.synced.apply(&written));
            self.before_repair = self.before_repair.and_then(|before| before.checked_sub(covers));
            if self.unsynced.first().is_some_and(|(at, _)| *at + SLOW_SYNC < now + self.clock_error) {
                self.sync_trouble =
                    Some(self.unsynced[0].0.saturating_sub(self.clock_error)).min(self.sync_trouble.or(Some(now)));
            } else if self.before_repair.is_none() {
                self.sync_trouble = None;
            }
            return Some(SimDiskReport::Synced(batch, Ok(())));
        }
        match self.queue.pop_front()?.1 {
            SimDiskJob::Write(batch, _, asked) if self.is_full => {
                self.note_write_trouble(asked, now);
                self.before_repair = Some(self.unsynced.len());
                Some(SimDiskReport::Written(batch, Err("the disk is full".to_owned())))
            }
            SimDiskJob::Write(batch, ops, asked) => {
                let is_repaired = self.before_repair.is_none();
                self.write_trouble.take_if(|(_, last)| is_repaired && asked >= *last + RECOVERS_WITHIN);
                self.last_good_write = Some(now);
                self.unsynced.push((now + self.clock_error, ops));
                Some(SimDiskReport::Written(batch, Ok(())))
            }
            SimDiskJob::Sync(batch) => {
                // A failed write is made up for only once that is synced, and the host warns until then.
                if self.sync_delay > if self.before_repair.is_some() { TICK } else { SLOW_SYNC } {
                    self.note_sync_trouble(now);
                }
                self.sync = Some(SimDiskSync { done: now + self.sync_delay, batch, covers: self.unsynced.len() });
                None
            }
        }
    }

    /// What a failed write lost is at risk until its repair is synced.
    fn note_sync_trouble(&mut self, now: Duration) {
        let since = self.write_trouble.filter(|_| self.before_repair.is_some()).map_or(now, |(since, _)| since);
        self.sync_trouble = Some(self.sync_trouble.map_or(since, |earlier| earlier.min(since)));
    }

    /// The process has ended: the write in hand may have been made, and no later one. Nothing more is synced.
    pub fn interrupt(&mut self, rng: &mut SeededRng, now: Duration) -> Option<SaveFault> {
        let fault = self.writes_behind_since(now).map(|since| SaveFault::WritesBehind { since });
        self.sync = None;
        if rng.chance(50) {
            self.advance(now);
        }
        (self.sync, self.queue, self.write_trouble) = Default::default();
        fault
    }

    /// A write-ahead log keeps its batches in order, so any number of the latest are lost.
    pub fn lose_power(&mut self, rng: &mut SeededRng, now: Duration) -> SaveFault {
        let trouble_since = self.writes_behind_since(now).into_iter().chain(self.sync_trouble).min();
        let kept = if rng.chance(50) { 0 } else { rng.between(0, self.unsynced.len() as u32) };
        self.unsynced.truncate(kept as usize);
        self.shut_down();
        SaveFault::PowerCut { trouble_since }
    }

    /// The system syncs whatever was written.
    pub fn shut_down(&mut self) {
        self.replace_with(self.image());
        self.boots += 1;
    }

    pub fn boot(&self) -> BootId {
        BootId(self.boots.to_string())
    }

    pub fn wipe(&mut self) -> SaveFault {
        self.replace_with(SimDiskImage::default());
        SaveFault::Replaced { since: Duration::ZERO }
    }

    pub fn back_up(&mut self, now: Duration) {
        // A host that sleeps has had no chance to make up for its last write.
        let unrepaired = self.write_trouble.filter(|&(_, last)| self.last_good_write < Some(last));
        let behind_since = self.writes_behind_since(now).or(unrepaired.map(|(since, _)| since));
        self.backup = Some((self.image(), behind_since.unwrap_or(now).saturating_sub(TICK)));
    }

    /// `None` if there is no backup.
    pub fn restore_backup(&mut self) -> Option<SaveFault> {
        let (mut backup, since) = self.backup.clone()?;
        backup.each_run(|stored| stored.integrity = SaveIntegrity::NoLog);
        self.replace_with(backup);
        Some(SaveFault::Replaced { since })
    }

    /// Each run loses one journal entry, and with it those that follow.
    pub fn damage(&mut self, rng: &mut SeededRng) -> SaveFault {
        let mut image = self.image();
        image.each_run(|stored| {
            stored.journal.truncate(rng.between(0, stored.journal.len() as u32) as usize);
            stored.integrity = stored.integrity.max(SaveIntegrity::TailDamaged);
        });
        self.replace_with(image);
        SaveFault::Damage
    }

    fn replace_with(&mut self, image: SimDiskImage) {
        (self.synced, self.sync_trouble, self.write_trouble) = (image, None, None);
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
