//! More than a hiccup ends following the cart. This remembers that it did, so the player can be told.

use super::run_screen::RunScreen;
use crate::client::{ClientState, LinkState, MoveMode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CartFollowing {
    Off,
    On,
    /// Until the player steers again or leaves the mine.
    EndedByOutage,
}

impl CartFollowing {
    /// The player has lent their character to the autopilot, to watch a replay.
    pub fn interrupted(self) -> Self {
        if self == Self::On { Self::EndedByOutage } else { self }
    }

    pub fn after(self, state: &ClientState) -> Self {
        let Some(seated) = state.seated.as_ref().filter(|seated| RunScreen::of(seated) == RunScreen::Game) else {
            return Self::Off;
        };
        match self {
            _ if seated.course == MoveMode::FollowCart => Self::On,
            Self::On if state.link != LinkState::Live => Self::EndedByOutage,
            Self::EndedByOutage => self,
            Self::On | Self::Off => Self::Off,
        }
    }
}
