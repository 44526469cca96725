//! What a client keeps on disk: its claim on a seat, and its record of finished runs.

use serde::{Deserialize, Serialize};

use crate::game::{Class, Difficulty, Outcome, SeatId, Tally};
use crate::protocol::{Cursor, Fingerprint, Millis, Name, RoomName, RunId, Secret, Seq, Token};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ticket {
    pub version: u32,
    /// As it was typed, so it may be an invite. Empty for a run hosted by the same process.
    pub address: String,
    /// The only host that may be shown this ticket.
    pub fingerprint: Fingerprint,
    pub holder: Holder,
}

impl Ticket {
    pub const VERSION: u32 = 1;
}

/// The part of a ticket that the client itself maintains.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Holder {
    pub room: RoomName,
    pub name: Name,
    /// Saved before the first hello, so that the seat can be found even if the welcome is lost.
    pub secret: Secret<32>,
    pub seat: Option<HeldSeat>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldSeat {
    pub run: RunId,
    pub number: SeatId,
    pub token: Token,
    /// The last event told.
    pub told: Cursor,
    /// Set while a recap is owed: it covers what came after this event.
    pub recap_after: Option<Seq>,
    /// How long the host last said that it would hold the seat.
    pub allowance: Millis,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunRecord {
    pub ended_unix: u64,
    pub outcome: Outcome,
    pub difficulty: Difficulty,
    pub class: Class,
    pub crew: Vec<Name>,
    pub duration: Millis,
    pub maps_reached: u8,
    pub tally: Tally,
}
