//! What someone without a seat has shown the host.

use crate::protocol::RoomName;

/// What lets a newcomer into the host as a whole, without an invite.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum HostPass {
    /// The hosting player's.
    Owner,
    Password,
    /// The host has no password, and is public or on their network.
    Open,
}

/// What lets a visitor into the hall.
#[derive(Clone)]
pub(super) enum HallPass {
    Host(HostPass),
    Invite(RoomName),
}
