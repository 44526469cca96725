//! The replay of a gap: scenes that the host sends on request.

use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::game::Terrain;
use crate::protocol::{ReplayLoss, Scene, Tick, spoken};

/// What has arrived of a gap's replay. Its scenes are meant to be shown one a tick, which plays calm stretches fast.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Replay {
    /// The frames are in order of time.
    pub frames: Vec<ReplayFrame>,
    pub missing: Vec<MissingPlay>,
    /// Whether every tick that was asked for is either a frame or missing.
    pub is_complete: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReplayFrame {
    pub scene: Scene,
    pub terrain: Arc<Terrain>,
}

/// A stretch of a gap that cannot be shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MissingPlay {
    pub ticks: RangeInclusive<Tick>,
    pub cause: ReplayLoss,
}

impl MissingPlay {
    /// Says which part of `gap` this is, and why it is missing.
    pub fn sentence(&self, gap: &RangeInclusive<Tick>) -> String {
        let span = spoken(self.ticks.end().since(*self.ticks.start()).max(std::time::Duration::from_secs(1)));
        let part = match (self.ticks.start() <= gap.start(), self.ticks.end() >= gap.end()) {
            (true, true) => "There is no replay".to_owned(),
            (true, false) => format!("The replay lacks its first {span}"),
            (false, true) => format!("The replay lacks its last {span}"),
            (false, false) => format!("The replay lacks {span} in the middle"),
        };
        let cause = match self.cause {
            ReplayLoss::HostRestarted => "the host restarted",
            ReplayLoss::RoomClosed => "the room was closed meanwhile",
            ReplayLoss::NotKept => "the host did not keep that play",
        };
        format!("{part}: {cause}.")
    }
}
