//! What a host tells those who have no seat: its hall, and the start of a watch.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{EventSeq, Millis, Name, RoomName, UtcDate};
use crate::game::{Outcome, Phase};

/// A client in the hall asks for it again this often.
pub const HALL_ASKED_EVERY: Duration = Duration::from_secs(2);
/// A watcher or a hall's visitor who is silent for this long is given up, by both sides.
pub const VISIT_LAPSES: Duration = Duration::from_secs(60);

/// What a hello without a token is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HelloPurpose {
    #[default]
    Play,
    /// The seat that the hall showed as held for this key and name.
    Reclaim,
    Watch,
    /// The hall, even on a host with one room.
    Browse,
}

impl HelloPurpose {
    pub fn wants_seat(self) -> bool {
        matches!(self, Self::Play | Self::Reclaim)
    }
}

/// The rooms that one visitor could enter, and the daily mine.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hall {
    /// The rooms that hold a seat for the visitor.
    pub held: Vec<RoomName>,
    pub rooms: Vec<ListedRoom>,
    /// False on a host that has only the room `main`.
    pub takes_new_rooms: bool,
    /// Its number is the daily mine's seed.
    pub day: UtcDate,
    /// Each crew's best run in the daily mine, best first.
    pub board: Vec<BoardEntry>,
    /// A run that ends after midnight is here.
    pub yesterday: Vec<BoardEntry>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ListedRoom {
    pub room: RoomName,
    pub phase: Phase,
    /// From 1.
    pub gallery: u8,
    pub galleries: u8,
    /// The players who hold seats, connected or not.
    pub crew: Vec<Name>,
    pub capacity: u8,
    pub is_locked: bool,
    /// Nobody is connected.
    pub is_waiting: bool,
    pub is_daily: bool,
    /// `None` if the crew has turned watchers off.
    pub watchers: Option<u16>,
}

impl ListedRoom {
    /// A bot's seat counts, since the bot gives way.
    pub fn free_seats(&self) -> usize {
        if self.is_locked { 0 } else { usize::from(self.capacity).saturating_sub(self.crew.len()) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BoardEntry {
    pub crew: Vec<Name>,
    pub score: u32,
    pub outcome: Outcome,
    pub duration: Millis,
    /// The visitor's key was among the crew.
    pub is_yours: bool,
}

/// The host's answer to a hello that it lets watch. It holds no secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WatchWelcome {
    pub room: RoomName,
    /// The host will send the events after this one.
    pub after: EventSeq,
    pub has_hall: bool,
}
