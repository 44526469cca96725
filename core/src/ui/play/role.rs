//! The player's relation to the host.

use crate::protocol::OwnHostStatus;

/// Whose process the run lives in, which decides what quitting means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlayerRole {
    Guest,
    Host,
    Solo,
    Tour,
}

impl PlayerRole {
    /// What a player who began in this role is now that the run may have moved.
    pub fn given(self, own_host: OwnHostStatus) -> Self {
        match (self, own_host) {
            (Self::Guest, own_host) if own_host.is_hosting() => Self::Host,
            (Self::Host, OwnHostStatus::Standby { .. }) => Self::Guest,
            (role, _) => role,
        }
    }
}
