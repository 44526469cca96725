//! What a seated player may ask of the room, apart from moving and fighting.

use serde::{Deserialize, Serialize};

use super::{ChatLine, QuickChat, RunSetting, VoteTopic};
use crate::game::{Class, Pos, Weapon};

/// A player's request to the room, such as a vote or a line of chat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlayerRequest {
    /// From a late joiner, `true` ends their briefing.
    Ready(bool),
    /// A player can change class only in the lobby or a briefing.
    Class(Class),
    /// The same for a weapon, which must be of their class.
    Weapon(Weapon),
    /// Only the lobby's [`chooser`](super::LobbyStatus::chooser) can change a setting.
    Set(RunSetting),
    /// Casts a vote, and opens it if nobody has. A kick by the player who opened the room passes at once.
    Vote {
        motion: VoteTopic,
        yes: bool,
    },
    Say(ChatLine),
    Call(QuickChat),
    Ping(Pos),
    /// Hands the character to the autopilot, or takes it back. Any move takes it back too.
    Autopilot(bool),
    /// Pauses or resumes the world. Allowed only when the run has one player.
    Pause(bool),
    /// Lets watchers in, or sends them away. Any player may.
    Watchers(bool),
}

impl PlayerRequest {
    /// Whether it counts against [`TALK_RATE`](super::TALK_RATE).
    pub fn is_talk(&self) -> bool {
        matches!(self, Self::Say(_) | Self::Call(_) | Self::Vote { .. } | Self::Watchers(_))
    }
}
