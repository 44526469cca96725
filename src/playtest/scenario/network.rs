//! What a step can make of a player's network. Up is toward the host.

use std::num::NonZeroU32;
use std::time::Duration;

use serde::Deserialize;

use super::TimeSpan;

const LONGEST_BURST: Duration = Duration::from_secs(60);

/// The quality of a player's network, each way. What is left out is as on a good one.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PathQuality {
    pub delay: TimeSpan,
    /// These two take the place of `delay` in their direction.
    pub delay_up: Option<TimeSpan>,
    pub delay_down: Option<TimeSpan>,
    /// Each packet is up to this much later.
    pub jitter: TimeSpan,
    pub loss: Percent,
    /// Without it, each packet is lost or not by itself.
    pub burst: Option<BurstLength>,
    pub duplicate: Percent,
    /// These datagrams are held back by a few ticks.
    pub reorder: Percent,
}

impl Default for PathQuality {
    fn default() -> Self {
        let (delay, never) = (TimeSpan(Duration::from_millis(10)), Percent(0));
        Self {
            delay,
            delay_up: None,
            delay_down: None,
            jitter: TimeSpan::default(),
            loss: never,
            burst: None,
            duplicate: never,
            reorder: never,
        }
    }
}

/// The narrowest point of a player's path. A packet that does not fit in its queue is dropped.
#[derive(Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PathLimit {
    /// Toward the host. Without it that direction has no limit.
    pub up_kbit: Option<NonZeroU32>,
    pub down_kbit: Option<NonZeroU32>,
    pub queue_bytes: u32,
}

impl Default for PathLimit {
    fn default() -> Self {
        Self { up_kbit: None, down_kbit: None, queue_bytes: 30_000 }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "u32")]
pub struct Percent(pub u32);

impl TryFrom<u32> for Percent {
    type Error = &'static str;

    fn try_from(percent: u32) -> Result<Self, &'static str> {
        (percent <= 90).then_some(Self(percent)).ok_or("expected 0 to 90 percent; to lose everything, use \"cut\"")
    }
}

/// A recorded network. A direction without a file has no limit.
#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TraceSpec {
    pub up: Option<String>,
    pub down: Option<String>,
    /// Where in the recording to start.
    pub from: TimeSpan,
    pub queue_bytes: u32,
}

/// A mobile network queues for many seconds before it drops a packet.
impl Default for TraceSpec {
    fn default() -> Self {
        Self { up: None, down: None, from: TimeSpan::default(), queue_bytes: 300_000 }
    }
}

/// How long a burst of losses lasts on average.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "TimeSpan")]
pub struct BurstLength(pub Duration);

impl TryFrom<TimeSpan> for BurstLength {
    type Error = &'static str;

    fn try_from(TimeSpan(length): TimeSpan) -> Result<Self, &'static str> {
        let is_in_range = (Duration::from_millis(10)..=LONGEST_BURST).contains(&length);
        is_in_range.then_some(Self(length)).ok_or("a burst lasts from 10 ms to 1 min")
    }
}
