//! What becomes of a hosted game when its player's program ends.

use super::ClientState;
use crate::protocol::HostStopPlan;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProgramExit {
    /// From the game's own screens. The quit dialog has offered to hand the game on, if the player has a seat.
    Quit,
    /// Ctrl-C from outside the game.
    Interrupt,
    /// The terminal was closed.
    Hangup,
    /// SIGTERM or a shutdown.
    Terminate,
}

impl ProgramExit {
    /// `is_guest` is unset for a first host.
    pub fn stop_plan(self, is_guest: bool, player: Option<&ClientState>) -> HostStopPlan {
        let has_no_seat = player.is_some_and(ClientState::hosts_without_seat);
        let hands_over = match self {
            _ if is_guest => self != Self::Quit,
            Self::Quit | Self::Interrupt => has_no_seat,
            Self::Hangup => has_no_seat || player.is_some_and(|player| player.heir().is_some()),
            Self::Terminate => false,
        };
        HostStopPlan { hands_over, expects_restart: matches!(self, Self::Hangup | Self::Terminate) }
    }
}
