//! The host's virtual disk: writes take time, may fail, and outlive the process.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use crate::game::SeededRng;
use crate::host::{SaveBatchId, SaveOp, StoredRun};
use crate::protocol::{RunId, TICK};

/// How long a host may take to make up for writes that failed.
const RECOVERS_WITHIN: Duration = Duration::from_millis(1_200);

pub struct SimDisk {
    pub delay: Duration,
    pub full: bool,
    /// Each with when it was last written, in the order in which they began.
    runs: Vec<(StoredRun, Duration)>,
    queue: VecDeque<(Duration, SaveBatchId, Vec<SaveOp>)>,
    /// How much of each journal a power cut cannot take.
    synced: BTreeMap<RunId, usize>,
    /// When a write was last slow or failed.
    last_trouble: Option<Duration>,
}

impl Default for SimDisk {
    fn default() -> Self {
        let delay = Duration::from_millis(2);
        Self {
            delay,
            full: false,
            runs: Vec::new(),
            queue: VecDeque::new(),
            synced: BTreeMap::new(),
            last_trouble: None,
        }
    }
}

impl SimDisk {
    pub fn ask(&mut self, batch: SaveBatchId, ops: Vec<SaveOp>, now: Duration) {
        let done = self.queue.back().map_or(now, |(at, ..)| *at).max(now + self.delay);
        if done >= now + TICK {
            self.last_trouble = Some(done);
        }
        self.queue.push_back((done, batch, ops));
    }

    /// Whether players may have been shown ticks that are not written.
    pub fn is_behind(&self, now: Duration) -> bool {
        // A stalled host's slow writes stay in the queue past their time.
        let earliest = self.next_at().map_or(now, |done| done.min(now));
        self.last_trouble.is_some_and(|then| earliest < then + RECOVERS_WITHIN)
    }

    pub fn next_at(&self) -> Option<Duration> {
        self.queue.front().map(|(at, ..)| *at)
    }

    /// Finishes the oldest write, and says whether it worked.
    pub fn finish(&mut self, now: Duration) -> Option<(SaveBatchId, bool)> {
        let (_, batch, ops) = self.queue.pop_front()?;
        if self.full {
            self.last_trouble = self.last_trouble.max(Some(now));
        } else {
            ops.into_iter().for_each(|op| self.write(op, now));
        }
        Some((batch, !self.full))
    }

    fn write(&mut self, op: SaveOp, now: Duration) {
        match op {
            SaveOp::Checkpoint { run, summary, bytes: checkpoint } => {
                let (journal, idle) = Default::default();
                let stored = (StoredRun { run, summary, checkpoint, journal, idle, tail_in_doubt: false }, now);
                match self.runs.iter_mut().find(|(old, _)| old.run == run) {
                    Some(old) => *old = stored,
                    None => self.runs.push(stored),
                }
                self.synced.remove(&run);
            }
            SaveOp::Journal { run, bytes } => {
                if let Some((stored, written)) = self.runs.iter_mut().find(|(stored, _)| stored.run == run) {
                    stored.journal.push(bytes);
                    *written = now;
                }
            }
            SaveOp::Delete { run } => self.runs.retain(|(stored, _)| stored.run != run),
        }
    }

    /// The process died: the write in hand may have been made, and no later one.
    pub fn interrupt(&mut self, rng: &mut SeededRng, now: Duration) {
        if rng.chance(50) {
            self.finish(now);
        }
        self.queue.clear();
    }

    pub fn lose_power(&mut self, rng: &mut SeededRng) {
        self.queue.clear();
        for (stored, _) in &mut self.runs {
            let safe = self.synced.entry(stored.run).or_default();
            *safe = rng.between(*safe as u32, stored.journal.len() as u32) as usize;
            stored.journal.truncate(*safe);
            stored.tail_in_doubt = true;
        }
    }

    pub fn wipe(&mut self) {
        self.runs.clear();
    }

    pub fn runs(&self, now: Duration) -> impl Iterator<Item = StoredRun> {
        self.runs.iter().map(move |(stored, written)| StoredRun { idle: now - *written, ..stored.clone() })
    }

    pub fn checkpoint_bytes(&self) -> usize {
        self.runs.iter().map(|(stored, _)| stored.checkpoint.len()).sum()
    }
}
