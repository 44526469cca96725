//! What a fault of a disk may cost. An excuse is for one copy of a run, reaches back only as far as its fault could,
//! and ends once that copy is played again or has caught up.

use std::time::Duration;

use crate::protocol::{TICK, Tick};

/// As the docs promise it.
const POWER_CUT_COSTS: Duration = Duration::from_secs(5);

/// One of a machine's folders of saves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SaveId {
    pub machine: usize,
    pub folder: SaveFolderKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SaveFolderKind {
    /// That of `emberline host`.
    Own,
    /// That of a guest who stands by.
    Guest,
}

/// Something that took play from a save.
#[derive(Clone, Copy, Debug)]
pub enum SaveFault {
    /// The host died while its writes were failing or late, as they had been since then.
    WritesBehind {
        since: Duration,
    },
    /// `trouble_since` is set if writes or syncs were behind.
    PowerCut {
        trouble_since: Option<Duration>,
    },
    Damage,
    /// It was replaced with a backup, or with nothing, that lacks what came since then.
    Replaced {
        since: Duration,
    },
}

impl SaveFault {
    /// From when on it may have lost what was promised to be safe, such as a new seat.
    pub(super) fn unsaved_since(self) -> Option<Duration> {
        match self {
            Self::WritesBehind { since } | Self::Replaced { since } => Some(since),
            Self::PowerCut { trouble_since } => trouble_since.map(|since| since.saturating_sub(POWER_CUT_COSTS)),
            Self::Damage => None,
        }
    }

    /// It may undo what came after this time, and this much play before that.
    fn reach(self, now: Duration) -> (Duration, Duration) {
        match self {
            Self::WritesBehind { since } | Self::Replaced { since } => (since, TICK),
            Self::PowerCut { trouble_since } => (trouble_since.unwrap_or(now), POWER_CUT_COSTS),
            Self::Damage => (now, POWER_CUT_COSTS),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct CopyExcuse {
    pub fault: SaveFault,
    /// The copy must still reach this tick.
    pub floor: Tick,
    /// The tick that it had reached.
    pub had: Tick,
    /// A copy that no host has read since cannot be what cost a run its play.
    pub is_read: bool,
}

/// How far one save's copy of a run has been, whether as its host or as a successor.
#[derive(Default)]
pub(super) struct CheckedCopy {
    progress: Vec<(Duration, Tick)>,
    pub excuse: Option<CopyExcuse>,
    /// Its owner has put a backup in its place.
    pub was_replaced: bool,
}

impl CheckedCopy {
    pub fn reach(&mut self, tick: Tick, now: Duration) {
        if self.progress.last().is_none_or(|&(_, last)| last != tick) {
            self.progress.push((now, tick));
        }
        self.excuse.take_if(|excuse| tick > excuse.had);
        self.excuse.iter_mut().for_each(|excuse| excuse.is_read = true);
    }

    pub fn suffer(&mut self, fault: SaveFault, now: Duration) {
        self.was_replaced |= matches!(fault, SaveFault::Replaced { .. });
        let (since, before_that) = fault.reach(now);
        let then = self.progress.partition_point(|&(at, _)| at < since).checked_sub(1);
        let least = then.and_then(|then| self.progress[then..].iter().map(|&(_, tick)| tick).min());
        // A backup may be further on than a copy that lost play after it was made.
        let had = self.progress[then.unwrap_or(0)..].iter().map(|&(_, tick)| tick).max().unwrap_or_default();
        let new = CopyExcuse { fault, floor: least.unwrap_or_default() - before_that, had, is_read: false };
        self.excuse = Some(self.excuse.map_or(new, |old| CopyExcuse {
            fault: if old.fault.unsaved_since().is_some() { old.fault } else { fault },
            // Damage takes its play from what the earlier fault left.
            floor: if matches!(fault, SaveFault::Damage) { old.floor - before_that } else { old.floor }.min(new.floor),
            had: old.had.max(had),
            is_read: false,
        }));
    }
}
