//! What `admin status` prints.

use std::fmt::Write;
use std::time::Duration;

use unicode_width::UnicodeWidthStr;

use crate::app::words::{phase_word, presence_word};
use crate::host::{RoomStatus, SeatStatus};
use crate::protocol::{Presence, spoken};

const STATUS_VERSION: u32 = 1;

/// The seat's state in a word, and its countdown if one is running.
fn standing(room: &RoomStatus, seat: &SeatStatus) -> (&'static str, Option<Duration>) {
    let left = if let Presence::Away(absence) = seat.presence { absence.time_left(room.tick) } else { None };
    (presence_word(seat.presence), left)
}

/// Shaped here, so that a change to the host's types cannot change what scripts read.
pub(super) fn json(rooms: &[RoomStatus]) -> serde_json::Value {
    let room = |room: &RoomStatus| {
        let seats = room.seats.iter().map(|seat| {
            let (state, left) = standing(room, seat);
            let seconds_left = left.map(|left| left.as_secs());
            serde_json::json!({ "seat": seat.seat, "name": seat.name, "state": state, "seconds_left": seconds_left })
        });
        serde_json::json!({
            "room": room.room,
            "phase": phase_word(room.phase),
            "tick": room.tick,
            "rules": room.rules.set,
            "capacity": room.capacity,
            "locked": room.locked,
            "seats": seats.collect::<Vec<_>>(),
        })
    };
    serde_json::json!({ "version": STATUS_VERSION, "rooms": rooms.iter().map(room).collect::<Vec<_>>() })
}

pub(super) fn table(rooms: &[RoomStatus]) -> String {
    let mut text = String::from(if rooms.is_empty() { "The host is up, and nobody is playing.\n" } else { "" });
    for room in rooms {
        let (phase, lock) = (phase_word(room.phase), if room.locked { ", locked" } else { "" });
        _ = writeln!(text, "{}: {phase}, {} rules, {} seats{lock}", room.room, room.rules.set, room.capacity);
        for seat in &room.seats {
            let (state, left) = standing(room, seat);
            let left = left.map(|left| format!(", {} left", spoken(left))).unwrap_or_default();
            let gap = " ".repeat(16_usize.saturating_sub(seat.name.width()));
            _ = writeln!(text, "  {}  {}{gap}{state}{left}", seat.seat, seat.name);
        }
    }
    text
}
