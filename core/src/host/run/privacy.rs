//! Whether a room is listed, or opens only to its invite.

use serde::{Deserialize, Serialize};

/// Each has an invite of its own. Everyone who has been in a listed room was given its invite, so that cannot be the
/// one which opens it once it is private.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RoomPrivacy {
    #[default]
    Listed,
    /// Chosen in the lobby. The number differs each time.
    ByCrew(u64),
    ByHost,
}

impl RoomPrivacy {
    pub fn is_listed(&self) -> bool {
        *self == Self::Listed
    }
}
