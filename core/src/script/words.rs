//! The names of phases and seat states in the JSON of `bot` and `admin`.

use crate::game::Phase;
use crate::protocol::Presence;

pub fn phase_word(phase: Phase) -> &'static str {
    match phase {
        Phase::Lobby => "lobby",
        Phase::Hauling => "hauling",
        Phase::Camp => "camp",
        Phase::Extraction => "extraction",
        Phase::Ended(_) => "ended",
    }
}

pub fn presence_word(presence: Presence) -> &'static str {
    match presence {
        Presence::Connected => "connected",
        Presence::Away(_) => "reserved",
        Presence::Bot => "bot",
        Presence::Vacant => "vacant",
    }
}
