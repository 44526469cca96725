//! One stretch in which one host had a run live: every tick that it made, and every event that it logged.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use super::excuse::{CopyExcuse, SaveId};
use super::sample::CheckedRunSample;
use crate::game::SeatId;
use crate::protocol::{BranchId, Event, EventSeq, INTERRUPTED_AFTER, Presence, RosterEntry, Tick, view_hash};

/// Older views are kept only as hashes, which is enough to check a replay.
const KEPT_WHOLE: usize = 2_048;

/// An epoch's place among those of its run, in the order in which they began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct EpochIndex(pub(super) usize);

pub struct CheckedEpoch {
    pub save: SaveId,
    pub present: Rc<CheckedRunSample>,
    pub is_live: bool,
    pub(super) began: Duration,
    pub branch: BranchId,
    /// The first of the epochs that have followed one another up to this one with nothing at risk.
    pub(super) lineage: EpochIndex,
    /// What had struck the copy that it began from.
    pub(super) excuse: Option<CopyExcuse>,
    /// Where it took over from another machine, until it has played and what that undid has been judged.
    pub(super) took_over_at: Option<Tick>,
    pub(super) log: Vec<Event>,
    /// How many of those events earlier epochs logged.
    pub(super) inherited: usize,
    pub(super) promises: EpochPromises,
    first_tick: Tick,
    ticks: Vec<PastTick>,
}

/// What clients have been given, and a restart must therefore keep.
#[derive(Clone, Default)]
pub(super) struct EpochPromises {
    pub shown: Tick,
    pub told: EventSeq,
    /// By what each player was last shown, their seat lasts at least until then.
    pub held_until: BTreeMap<SeatId, Tick>,
}

struct PastTick {
    made: Duration,
    is_play: bool,
    states: PastStates,
}

enum PastStates {
    /// The state that the tick made, then any that staging made of it. A save may hold any of them.
    Whole(Vec<Rc<CheckedRunSample>>),
    Hashed(u64),
}

impl PastStates {
    fn hash(&self) -> u64 {
        match self {
            Self::Whole(states) => view_hash(&states[0].view),
            Self::Hashed(hash) => *hash,
        }
    }
}

impl EpochPromises {
    pub fn note_view(&mut self, tick: Tick, viewer: Option<&RosterEntry>) {
        self.shown = self.shown.max(tick);
        if let Some(viewer) = viewer.filter(|viewer| viewer.presence == Presence::Connected) {
            self.held_until.insert(viewer.seat, tick + viewer.allowance.duration() - INTERRUPTED_AFTER);
        }
    }
}

impl CheckedEpoch {
    pub(super) fn new(
        index: EpochIndex,
        save: SaveId,
        start: Rc<CheckedRunSample>,
        log: Vec<Event>,
        now: Duration,
    ) -> Self {
        Self {
            save,
            is_live: true,
            began: now,
            branch: BranchId::default(),
            lineage: index,
            excuse: None,
            took_over_at: Some(start.tick),
            inherited: log.len(),
            log,
            promises: EpochPromises::default(),
            first_tick: start.tick,
            ticks: vec![PastTick { made: now, is_play: false, states: PastStates::Whole(vec![start.clone()]) }],
            present: start,
        }
    }

    /// Returns the sample that it replaces. The tick must be the same as that one's, or the next.
    pub(super) fn record(&mut self, sample: Rc<CheckedRunSample>, now: Duration) -> Rc<CheckedRunSample> {
        if sample.tick != self.present.tick {
            let is_play = !sample.is_cut_off() && !sample.is_over();
            self.ticks.push(PastTick { made: now, is_play, states: PastStates::Whole(vec![sample.clone()]) });
            if let Some(old) = self.ticks.iter_mut().nth_back(KEPT_WHOLE) {
                old.states = PastStates::Hashed(old.states.hash());
            }
        } else if let Some(PastTick { states: PastStates::Whole(states), .. }) = self.ticks.last_mut() {
            states.extend((sample.view != self.present.view).then(|| sample.clone()));
        }
        std::mem::replace(&mut self.present, sample)
    }

    fn tick(&self, tick: Tick) -> Option<&PastTick> {
        self.ticks.get(tick.0.checked_sub(self.first_tick.0)? as usize)
    }

    /// `None` if it never had that tick, and empty if that was long ago.
    pub(super) fn states_at(&self, tick: Tick) -> Option<&[Rc<CheckedRunSample>]> {
        self.tick(tick).map(|past| if let PastStates::Whole(states) = &past.states { &states[..] } else { &[] })
    }

    pub(super) fn made_at(&self, tick: Tick) -> Option<Duration> {
        self.tick(tick).map(|past| past.made)
    }

    pub(super) fn hash_at(&self, tick: Tick) -> Option<u64> {
        self.tick(tick).map(|past| past.states.hash())
    }

    pub(super) fn is_play(&self, tick: Tick) -> bool {
        self.tick(tick).is_some_and(|past| past.is_play)
    }

    pub(super) fn event(&self, seq: EventSeq) -> Option<&Event> {
        self.log.get((seq.0 as usize).checked_sub(1)?)
    }

    /// How many events this log and `other` begin with alike.
    pub(super) fn events_shared_with(&self, other: &[Event]) -> usize {
        self.log.iter().zip(other).take_while(|(own, other)| own == other).count()
    }
}
