//! Where a replay has got to. It shows one frame a tick, and waits for those that have not arrived.

use std::time::Duration;

use super::reel::{Reel, ReelSource};
use crate::client::{RecapMoment, ReplayFrame};
use crate::protocol::{Moment, TICK, Tick};
use crate::ui::map::MapRenderer;

/// A jump lands this long before its moment, where the replay slows down.
const LEAD_IN: Duration = Duration::from_secs(1);
/// Just after a moment, a jump back goes to the one before it, as it does between tracks of music.
const JUMP_BACK_SKIPS: Duration = Duration::from_millis(700);
/// How long the last frame stays before the live game is back. Word of a missing part needs longer to be read.
const LINGERS: Duration = Duration::from_millis(1_500);
const LINGERS_TO_EXPLAIN: Duration = Duration::from_secs(4);

pub struct ReplayPlayback {
    pub source: ReelSource,
    made: Moment,
    place: usize,
    /// When the frame at `place` came up.
    since: Moment,
    pub(super) is_paused: bool,
    /// Where a jump is going, until that part has arrived.
    heading_for: Option<Tick>,
    /// Whether closing it takes the character back from the autopilot.
    pub(super) gives_back: bool,
    pub(super) map: MapRenderer,
}

impl ReplayPlayback {
    pub(super) fn new(reel: &Reel, gives_back: bool, now: Moment) -> Self {
        let map = MapRenderer::default();
        Self {
            source: reel.source,
            made: reel.made,
            place: 0,
            since: now,
            is_paused: false,
            heading_for: None,
            gives_back,
            map,
        }
    }

    /// Moves on to the frame that is due. False once the replay is over, or a newer recap has taken its place.
    pub fn advance(&mut self, reel: &Reel, now: Moment) -> bool {
        let (frames, is_complete) = (&reel.replay.frames, reel.replay.is_complete);
        let last = frames.len().saturating_sub(1);
        if let Some(goal) = self.heading_for {
            let place = frames.partition_point(|frame| frame.scene.tick < goal);
            (self.place, self.since) = (place.min(last), now);
            self.heading_for.take_if(|_| place < frames.len() || is_complete);
        }
        while !self.is_paused && self.place < last && now.since(self.since) >= TICK {
            (self.place, self.since) = (self.place + 1, self.since + TICK);
        }
        if self.is_paused || self.place == last && !is_complete {
            self.since = now;
        }
        let lingers = if frames.is_empty() { LINGERS_TO_EXPLAIN } else { LINGERS };
        reel.made == self.made && now.since(self.since) < lingers
    }

    pub(super) fn frame<'a>(&self, reel: &Reel<'a>) -> Option<&'a ReplayFrame> {
        reel.replay.frames.get(self.place)
    }

    pub(super) fn tick(&self, reel: &Reel) -> Tick {
        self.frame(reel).map_or(*reel.ticks.start(), |frame| frame.scene.tick)
    }

    /// How many times faster than life it is running. `None` if the next frame has not arrived, or there is none.
    pub(super) fn speed(&self, reel: &Reel) -> Option<u32> {
        let next = reel.replay.frames.get(self.place + 1).filter(|_| self.heading_for.is_none())?;
        Some(next.scene.tick.0.saturating_sub(self.tick(reel).0))
    }

    /// The moment that is being played, if any: of those close by, the latest to have happened or else the next.
    pub(super) fn moment<'a>(&self, reel: &Reel<'a>) -> Option<&'a RecapMoment> {
        let tick = self.tick(reel);
        let just_now = reel.moments.iter().rfind(|it| it.tick <= tick && tick.since(it.tick) <= LEAD_IN / 2);
        just_now.or_else(|| reel.moments.iter().find(|it| it.tick > tick && it.tick.since(tick) <= LEAD_IN))
    }

    pub(super) fn toggle_pause(&mut self, now: Moment) {
        (self.is_paused, self.since) = (!self.is_paused, now);
    }

    pub(super) fn step(&mut self, frames: isize, reel: &Reel) {
        (self.is_paused, self.heading_for) = (true, None);
        self.place = self.place.saturating_add_signed(frames).min(reel.replay.frames.len().saturating_sub(1));
    }

    pub(super) fn jump_on(&mut self, reel: &Reel, now: Moment) {
        let here = self.heading_for.unwrap_or(self.tick(reel));
        let next = landings(reel).find(|&landing| landing > here);
        self.jump_to(next.unwrap_or(*reel.ticks.end()), reel, now);
    }

    pub(super) fn jump_back(&mut self, reel: &Reel, now: Moment) {
        let here = self.heading_for.unwrap_or(self.tick(reel));
        let earlier = landings(reel).rfind(|&landing| landing + JUMP_BACK_SKIPS < here);
        self.jump_to(earlier.unwrap_or(*reel.ticks.start()), reel, now);
    }

    fn jump_to(&mut self, tick: Tick, reel: &Reel, now: Moment) {
        self.heading_for = Some(tick);
        self.advance(reel, now);
    }
}

fn landings(reel: &Reel) -> impl DoubleEndedIterator<Item = Tick> {
    reel.moments.iter().map(|moment| moment.tick - LEAD_IN)
}
