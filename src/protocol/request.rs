//! What a seated player may ask of the room, apart from moving and fighting.

use serde::{Deserialize, Serialize};

use super::{Call, ChatLine, Motion};
use crate::game::{Class, Pos};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Ready(bool),
    /// In the lobby only.
    Class(Class),
    /// Opens the vote if nobody has. From whoever opened the room, a kick needs no other voice.
    Vote {
        motion: Motion,
        yes: bool,
    },
    Say(ChatLine),
    Call(Call),
    Ping(Pos),
    /// Hands the character to the autopilot, or takes it back. Any move takes it back too.
    Autopilot(bool),
    /// Stops the world, or lets it go on. Only for a run's one player.
    Pause(bool),
}

impl Request {
    /// Whether it counts against [`TALK_RATE`](super::TALK_RATE).
    pub fn is_talk(&self) -> bool {
        matches!(self, Self::Say(_) | Self::Call(_) | Self::Vote { .. })
    }
}
