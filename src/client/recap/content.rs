//! What a recap holds.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::fact::{RecapFact, RecapMoment};
use crate::client::{EventLine, Replay};
use crate::protocol::{EventSeq, Moment, RecapChart, Tick};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recap {
    pub made: Moment,
    pub away: Duration,
    /// The ticks that were missed. Empty if the run stood still.
    pub gap: RangeInclusive<Tick>,
    /// For scripts, at most seven: the heading, the lead, a line for each topic, and the present.
    pub lines: Vec<RecapLine>,
    /// The gravest first. A screen shows as many as it has room for.
    pub facts: Vec<RecapFact>,
    /// Those of the gravest facts, in order of time.
    pub moments: Vec<RecapMoment>,
    /// Arrives a round trip after the lines.
    pub strip: Option<RecapChart>,
    /// Everything that was missed.
    pub events: Vec<EventLine>,
    /// Whether the player left their character following the cart.
    pub was_following: bool,
    /// Empty until the player asks for it.
    pub replay: Replay,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RecapLine {
    pub text: String,
    /// The events that the line was made from. Empty for the heading, the lead and the present.
    pub sources: Vec<EventSeq>,
}
