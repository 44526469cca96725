//! The messages. Those sent every tick have one-letter names on the wire.

use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::{
    DeltaEncoding, Epoch, Event, EventSeq, Millis, Name, Password, PlayerRequest, RecapChart, RecoveryCode, Refusal,
    RoomName, RoomSecret, Secret, Tick, Token,
};
use crate::game::{Class, Input, SeatId, Terrain};

/// Names a run. It is random, and 63 bits so that TOML and SQLite can hold it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RunId(pub u64);

/// Names one start of a client, so that its own late attempts are not mistaken for a takeover.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProcessId(pub u64);

/// Counts a client's hellos and pulses together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PacketSeq(pub u32);

/// Counts a client's orders from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CommandSeq(pub u32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToHost {
    Hello(Box<Hello>),
    #[serde(rename = "p")]
    Input(InputPacket),
    /// `tick` is the view that the player was looking at.
    Ask {
        request: PlayerRequest,
        tick: Tick,
    },
    #[serde(rename = "ask_strip")]
    AskChart {
        from: Tick,
    },
    Bye(ByeReason),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ByeReason {
    Leave,
    #[serde(other)]
    StepAway,
}

/// The first message on a link. `version` and `room` keep their names and types in every version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hello {
    pub version: u16,
    pub room: RoomName,
    pub process: ProcessId,
    /// Of two hellos from one process, the later wins.
    #[serde(rename = "beat")]
    pub seq: PacketSeq,
    pub claim: SeatClaim,
    /// The latest that the client reads.
    #[serde(default, rename = "notation")]
    pub encoding: DeltaEncoding,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SeatClaim {
    /// The same `secret` always leads to the same seat, so a lost welcome leaves no ghost.
    Join {
        secret: Secret<32>,
        name: Name,
        class: Option<Class>,
        invite: Option<RoomSecret>,
        password: Option<Password>,
    },
    /// `terrain` is the map that the client already holds.
    Return {
        run: RunId,
        token: Token,
        cursor: EventCursor,
        terrain: Option<u8>,
    },
    Recover {
        secret: Secret<32>,
        code: RecoveryCode,
    },
}

/// A place in the log. The epoch keeps a number reused after a power cut from passing for the old one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct EventCursor {
    pub epoch: Epoch,
    pub seq: EventSeq,
}

/// Sent at least every tick, through an outage too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputPacket {
    #[serde(rename = "b")]
    pub seq: PacketSeq,
    /// The newest view held.
    #[serde(rename = "a")]
    pub ack: Option<Tick>,
    /// Time since the client heard the host.
    #[serde(rename = "d")]
    pub since_heard: Millis,
    #[serde(rename = "r")]
    pub round_trip: Millis,
    /// Every order that the host has not reported played.
    #[serde(rename = "o", default, skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<Command>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Command {
    #[serde(rename = "n")]
    pub number: CommandSeq,
    /// The view that the player was looking at.
    #[serde(rename = "t")]
    pub tick: Tick,
    #[serde(rename = "i")]
    pub input: Input,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToClient {
    Welcome(Welcome),
    Terrain {
        map: u8,
        terrain: Arc<Terrain>,
    },
    #[serde(rename = "f")]
    Frame(Frame),
    Events(Vec<Event>),
    #[serde(rename = "strip")]
    Chart(RecapChart),
    /// The host is going down and expects to be back.
    Restarting {},
    /// The last word. `sentence` serves a client too old to know the reason.
    Refused {
        refusal: Refusal,
        sentence: super::RefusalText,
    },
    /// Another message, deflated.
    #[serde(rename = "z")]
    Packed(Bytes),
}

impl ToClient {
    pub fn refused(refusal: Refusal) -> Self {
        Self::Refused { sentence: refusal.sentence().into(), refusal }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Welcome {
    pub run: RunId,
    pub seat: SeatId,
    pub token: Token,
    pub invite: RoomSecret,
    /// Events follow from after this place.
    pub cursor: EventCursor,
    /// Set when the hello's cursor was of another epoch or beyond the log: where that epoch's events end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kept: Option<EventCursor>,
    /// How long the seat was without its player. `None` on a first join.
    pub away: Option<Millis>,
    /// That of every frame on this link.
    #[serde(default, rename = "notation")]
    pub encoding: DeltaEncoding,
}

/// Without a `tick`, a frame only tells the client that the host is there and what it last heard.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// The latest beat heard.
    #[serde(rename = "e")]
    pub echo: PacketSeq,
    /// Time since that beat arrived.
    #[serde(rename = "h")]
    pub held: Millis,
    /// The last order that this view accounts for.
    #[serde(rename = "o")]
    pub played: CommandSeq,
    #[serde(rename = "t", default, skip_serializing_if = "Option::is_none")]
    pub tick: Option<Tick>,
    /// How many ticks older the base of `edits` is. Without it they build a snapshot from nothing.
    #[serde(rename = "b", default, skip_serializing_if = "Option::is_none")]
    pub base_age: Option<u32>,
    #[serde(rename = "d", default, skip_serializing_if = "Bytes::is_empty")]
    pub edits: Bytes,
}
