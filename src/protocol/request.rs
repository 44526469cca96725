//! What a seated player may ask of the room, apart from moving and fighting.

use serde::{Deserialize, Serialize};

use super::{ChatLine, QuickChat, VoteTopic};
use crate::game::{Class, Pos};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlayerRequest {
    Ready(bool),
    /// In the lobby only.
    Class(Class),
    /// Opens the vote if nobody has. From whoever opened the room, a kick needs no other voice.
    Vote {
        motion: VoteTopic,
        yes: bool,
    },
    Say(ChatLine),
    Call(QuickChat),
    Ping(Pos),
    /// Hands the character to the autopilot, or takes it back. Any move takes it back too.
    Autopilot(bool),
    /// Stops the world, or lets it go on. Only for a run's one player.
    Pause(bool),
}

impl PlayerRequest {
    /// Whether it counts against [`TALK_RATE`](super::TALK_RATE).
    pub fn is_talk(&self) -> bool {
        matches!(self, Self::Say(_) | Self::Call(_) | Self::Vote { .. })
    }
}
