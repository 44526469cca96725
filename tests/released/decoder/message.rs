//! The messages that a host sends.

use serde_bytes::{ByteArray, ByteBuf};

use super::delta::Notation;
use super::event::Event;
use super::kinds::{Look, Seat};
use super::roster::ExpiryPolicy;

enums! {
    ToClient {
        Welcome(Welcome), Terrain { map: u8, terrain: Terrain }, #[serde(rename = "f")] Frame(Frame), Events(Vec<Event>),
        Strip(Strip), Restarting {}, Refused { refusal: Refusal, sentence: String },
        #[serde(rename = "z")] Packed(ByteBuf),
    }
    #[serde(tag = "kind")]
    Refusal {
        Version { host: u16 }, PasswordNeeded, WrongPassword, InviteNeeded, NoSuchRoom, TooManyRooms, Locked,
        Full { opens_in: Option<u32> }, BadToken, UnknownRun, SetAside, BadRecoveryCode, TooManyAttempts,
        Expired { character: Option<ExpiryPolicy>, ore_kept: u32 }, Kicked, Left, TakenOver, HostClosed, RoomFailed,
        Garbled, #[serde(other)] Refused,
    }
}

structs! {
    Welcome {
        run: u64, seat: Seat, token: ByteArray<32>, invite: ByteArray<10>, cursor: Cursor,
        #[serde(skip_serializing_if = "Option::is_none")] kept: Option<Cursor>,
        away: Option<u32>,
        #[serde(default)] notation: Notation,
    }
    Cursor { epoch: u32, seq: u32 }
    Terrain { name: String, look: Look, width: u16, tiles: ByteBuf }
    Frame {
        #[serde(rename = "e")] echo: u32,
        #[serde(rename = "h")] held: u32,
        #[serde(rename = "o")] played: u32,
        #[serde(rename = "t", skip_serializing_if = "Option::is_none")] tick: Option<u32>,
        #[serde(rename = "b", skip_serializing_if = "Option::is_none")] base_age: Option<u32>,
        #[serde(rename = "d", default, skip_serializing_if = "<[u8]>::is_empty")] edits: ByteBuf,
    }
    Strip { health_percent: Vec<u8>, cart_metres: Vec<u16> }
}
