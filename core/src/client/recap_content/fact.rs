//! One thing that a recap says, how much it matters, and the events that it stands on.

use crate::client::{EventLine, LineTone};
use crate::protocol::{EventSeq, Tick};

/// How much a fact means to the returning player, from the most to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gravity {
    YourFall,
    YourWounds,
    CrewDeath,
    PlayUndone,
    CrewFall,
    CartBroke,
    Boss,
    /// A short screen may leave out this kind and those below it.
    Said,
    YourSeat,
    Milestone,
    Fight,
    Gain,
    CrewChoice,
    SeatChange,
    HostRestart,
    YourScratches,
    YourDeeds,
    Obstacle,
    Mine,
    Cart,
    CrewPick,
}

/// Facts about one of these share a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RecapTopic {
    You,
    Crew,
    Run,
    Talk,
}

impl Gravity {
    /// Whether a screen should make room for it.
    pub fn is_grave(self) -> bool {
        self < Self::Said
    }

    pub fn topic(self) -> RecapTopic {
        use Gravity::*;
        match self {
            YourFall | YourWounds | YourSeat | YourScratches | YourDeeds => RecapTopic::You,
            CrewDeath | CrewFall | SeatChange | CrewPick => RecapTopic::Crew,
            PlayUndone | CartBroke | Boss | Milestone | Fight | Gain | CrewChoice | HostRestart | Obstacle | Mine
            | Cart => RecapTopic::Run,
            Said => RecapTopic::Talk,
        }
    }
}

/// A sentence of a recap, or two that belong together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecapFact {
    pub gravity: Gravity,
    pub text: String,
    pub sources: Vec<EventSeq>,
    /// When it happened, if a replay has something to show for it.
    pub moments: Vec<RecapMoment>,
}

/// Something that a replay slows down for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecapMoment {
    pub tick: Tick,
    pub text: String,
    pub tone: LineTone,
}

impl RecapFact {
    /// `None` with no sources: nothing is said that no event backs.
    pub(in crate::client) fn of(gravity: Gravity, sources: &[&EventLine], text: impl Into<String>) -> Option<Self> {
        let moment =
            |told: &&EventLine| RecapMoment { tick: told.event.tick, text: told.text.clone(), tone: told.tone };
        let is_worth_watching = gravity.is_grave() && gravity != Gravity::PlayUndone
            || matches!(gravity, Gravity::Milestone | Gravity::Fight | Gravity::Gain | Gravity::Obstacle);
        let watched = sources.iter().filter(|told| is_worth_watching && told.tone != LineTone::Minor);
        (!sources.is_empty()).then(|| Self {
            gravity,
            text: text.into(),
            sources: sources.iter().map(|told| told.event.seq).collect(),
            moments: watched.map(moment).collect(),
        })
    }

    /// The last of these events, worded as the event feed words it.
    pub(in crate::client) fn quoting_last(gravity: Gravity, events: &[&EventLine]) -> Option<Self> {
        events.last().and_then(|last| Self::of(gravity, &[last], &last.text))
    }
}
