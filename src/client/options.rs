//! Who a client is, and on what grounds it asks for a seat.

use super::TicketBody;
use crate::game::Class;
use crate::protocol::{DialError, Fingerprint, Name, Password, RecoveryCode, RoomName, RoomSecret, Secret, Token};

#[derive(Clone, Debug)]
pub struct JoinOptions {
    /// A ticket's own room and name take precedence.
    pub room: RoomName,
    pub name: Name,
    pub class: Option<Class>,
    pub invite: Option<RoomSecret>,
    pub password: Option<Password>,
    pub start: JoinMode,
    pub host: HostLocation,
    /// Whether a person is at a screen, who can read a briefing.
    pub attended: bool,
    /// The player's token in the run that has just ended in this room.
    pub last_token: Option<Token>,
    /// What to claim a seat with. Without one, the client draws its own.
    pub secret: Option<Secret<32>>,
    /// False for a client that cannot dial other machines.
    pub follows_moves: bool,
    /// The key at the address that the player gave, if a game there would do in place of their ticket's.
    pub named_host: Option<Fingerprint>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostLocation {
    /// This same process hosts the run.
    Here,
    Elsewhere,
}

#[derive(Clone, Debug)]
pub enum JoinMode {
    Fresh,
    Ticket(TicketBody),
    Recover(RecoveryCode),
}

impl JoinOptions {
    /// A newcomer to the default room.
    pub fn named(name: Name) -> Self {
        Self {
            room: RoomName::default(),
            name,
            class: None,
            invite: None,
            password: None,
            start: JoinMode::Fresh,
            host: HostLocation::Elsewhere,
            attended: false,
            last_token: None,
            secret: None,
            follows_moves: true,
            named_host: None,
        }
    }
}

/// A dial that failed.
#[derive(Clone, Debug)]
pub struct DialFailure {
    pub error: DialError,
    /// The error for the player, with the address and what to do.
    pub sentence: String,
}
