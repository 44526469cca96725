//! An outage ends following the cart, as it does every key. This remembers that it did, so the player can be told.

use super::context::Screen;
use crate::client::{Course, LinkState, Situation};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Following {
    Off,
    On,
    /// Until the player steers again or leaves the mine.
    EndedByOutage,
}

impl Following {
    pub fn after(self, situation: &Situation) -> Self {
        let Some(seated) = situation.seated.as_ref().filter(|seated| Screen::of(seated) == Screen::Game) else {
            return Self::Off;
        };
        match self {
            Self::On if situation.link != LinkState::Live => Self::EndedByOutage,
            _ if situation.link == LinkState::Live && seated.course == Course::FollowCart => Self::On,
            Self::EndedByOutage => self,
            Self::On | Self::Off => Self::Off,
        }
    }
}
