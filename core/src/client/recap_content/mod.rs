//! What a recap holds. `recap` composes one, and `replay` fetches its replay.

mod fact;
mod replay;

use std::ops::RangeInclusive;
use std::time::Duration;

pub use self::fact::{Gravity, RecapFact, RecapMoment, RecapTopic};
pub use self::replay::{MissingPlay, Replay, ReplayFrame};
use super::EventLine;
use crate::protocol::{EventSeq, Moment, RecapChart, Tick};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recap {
    pub made: Moment,
    pub away: Duration,
    /// The ticks that were missed. Empty if the run stood still.
    pub gap: RangeInclusive<Tick>,
    /// Scripts get at most seven lines: the heading, the lead, a line for each topic, and the present.
    pub lines: Vec<RecapLine>,
    /// The gravest fact comes first. A screen shows as many as it has room for.
    pub facts: Vec<RecapFact>,
    /// The moments of the gravest facts, in order of time.
    pub moments: Vec<RecapMoment>,
    /// The chart arrives a round trip after the lines.
    pub strip: Option<RecapChart>,
    /// Everything that was missed.
    pub events: Vec<EventLine>,
    /// Whether the player left their character following the cart.
    pub was_following: bool,
    /// The replay is empty until the player asks for it.
    pub replay: Replay,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RecapLine {
    pub text: String,
    /// The events that the line was made from. Empty for the heading, the lead and the present.
    pub sources: Vec<EventSeq>,
}
