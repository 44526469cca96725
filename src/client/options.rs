//! Who a client is, and on what grounds it asks for a seat.

use super::Holder;
use crate::game::Class;
use crate::protocol::{Name, Password, RecoveryCode, RoomName, RoomSecret};

#[derive(Clone, Debug)]
pub struct Options {
    /// A ticket's own room and name take precedence.
    pub room: RoomName,
    pub name: Name,
    pub class: Option<Class>,
    pub invite: Option<RoomSecret>,
    pub password: Option<Password>,
    pub start: Start,
    pub host: Hosted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hosted {
    /// By this same process.
    Here,
    Elsewhere,
}

#[derive(Clone, Debug)]
pub enum Start {
    Fresh,
    Ticket(Holder),
    Recover(RecoveryCode),
}

impl Options {
    /// A newcomer to the default room.
    pub fn named(name: Name) -> Self {
        Self {
            room: RoomName::default(),
            name,
            class: None,
            invite: None,
            password: None,
            start: Start::Fresh,
            host: Hosted::Elsewhere,
        }
    }
}

/// Why an attempt to connect failed, in words for the player.
#[derive(Clone, Debug)]
pub enum DialFault {
    /// Ends all attempts.
    KeyChanged(String),
    Other(String),
}
