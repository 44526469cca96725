//! What a replay shows: a gap that the player missed, or the last seconds of a lost run.

use std::ops::RangeInclusive;

use crate::client::{RecapMoment, Replay};
use crate::protocol::{Moment, Tick};
use crate::ui::play::context::ScreenContext;
use crate::ui::play::recap::replay_on_offer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReelSource {
    Gap,
    Loss,
}

pub struct Reel<'a> {
    pub source: ReelSource,
    /// When a gap's recap was made. A newer recap ends the replay of an older one.
    pub made: Moment,
    pub ticks: RangeInclusive<Tick>,
    pub moments: &'a [RecapMoment],
    pub replay: &'a Replay,
}

impl<'a> Reel<'a> {
    pub fn of(source: ReelSource, cx: &ScreenContext<'a>) -> Option<Self> {
        Some(match source {
            ReelSource::Gap => {
                let recap = cx.state.recap.as_ref()?;
                Self {
                    source,
                    made: recap.made,
                    ticks: recap.gap.clone(),
                    moments: &recap.moments,
                    replay: &recap.replay,
                }
            }
            ReelSource::Loss => {
                let (replay, moments) = (&cx.last_seconds.replay, &cx.last_seconds.moments);
                let ticks = replay.frames.first()?.scene.tick..=replay.frames.last()?.scene.tick;
                Self { source, made: Moment::default(), ticks, moments, replay }
            }
        })
    }

    /// What the replay key opens. A recap on show names that key, and so keeps it.
    pub fn on_offer(cx: &ScreenContext<'a>) -> Option<Self> {
        let gap = || replay_on_offer(cx.state).and_then(|_| Self::of(ReelSource::Gap, cx));
        cx.recap.and_then(|_| gap()).or_else(|| Self::of(ReelSource::Loss, cx)).or_else(gap)
    }
}
