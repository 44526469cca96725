//! What becomes of a hosted game when its player's program ends.

use super::ClientState;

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
    /// Whether the program's host first tries to move its run to a successor. `is_guest` is unset for a first host.
    pub fn hands_over(self, is_guest: bool, player: Option<&ClientState>) -> bool {
        let has_no_seat = player.is_some_and(ClientState::hosts_without_seat);
        match self {
            _ if is_guest => self != Self::Quit,
            Self::Quit | Self::Interrupt => has_no_seat,
            Self::Hangup => has_no_seat || player.is_some_and(|player| player.heir().is_some()),
            Self::Terminate => false,
        }
    }

    /// Whether guests are told to wait for a host that does not hand over.
    pub fn expects_restart(self) -> bool {
        matches!(self, Self::Hangup | Self::Terminate)
    }
}
