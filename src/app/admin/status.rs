//! What `admin status` prints.

use std::fmt::Write;
use std::net::IpAddr;
use std::time::Duration;

use unicode_width::UnicodeWidthStr;

use crate::app::hosting::admin_message::HostStatus;
use crate::host::{ClosedRunStatus, KnownPlayer, RoomStatus, RunVariant, SeatStatus};
use crate::protocol::{PlayerKey, Presence, spoken};
use crate::script::{phase_word, presence_word};

const STATUS_VERSION: u32 = 1;

/// The seat's state in a word, and its countdown if one is running.
fn seat_state(room: &RoomStatus, seat: &SeatStatus) -> (&'static str, Option<Duration>) {
    let left = if let Presence::Away(absence) = seat.presence { absence.time_left(room.tick) } else { None };
    (presence_word(seat.presence), left)
}

/// Shaped here, so that a change to the host's types cannot change what scripts read.
pub(super) fn json(HostStatus { release, not_saving, rooms, closed_runs, .. }: &HostStatus) -> serde_json::Value {
    let room = |room: &RoomStatus| {
        let seats = room.seats.iter().map(|seat| {
            let (state, left) = seat_state(room, seat);
            let seconds_left = left.map(|left| left.as_secs());
            serde_json::json!({ "seat": seat.seat, "name": seat.name, "state": state, "seconds_left": seconds_left, "relics": seat.relics, "key": seat.key, "address": seat.address })
        });
        serde_json::json!({
            "mode": room.variant.mode,
            "peril": room.variant.peril,
            "seed": room.variant.seed.map(|seed| seed.to_string()),
            "room": room.room,
            "run": room.run.0.to_string(),
            "phase": phase_word(room.phase),
            "tick": room.tick,
            "rules": room.rules.set,
            "capacity": room.capacity,
            "locked": room.locked,
            "private": room.is_private,
            "daily": room.is_daily,
            "watchers": room.watchers.iter().map(|it| serde_json::json!({ "name": it.name, "key": it.key, "address": it.address })).collect::<Vec<_>>(),
            "hand_over": room.succession.as_ref().map(|it| serde_json::json!({ "successors": it.successors, "armed": it.armed })),
            "seats": seats.collect::<Vec<_>>(),
        })
    };
    // A run's number and its seed are text, because many readers of JSON round a number of 63 bits.
    let closed = |ClosedRunStatus { run, room, state, crew, map, idle, variant }: &ClosedRunStatus| {
        let (run, idle) = (run.0.to_string(), idle.duration().as_secs());
        serde_json::json!({
            "run": run, "room": room, "state": state, "crew": crew, "map": map, "idle_seconds": idle,
            "mode": variant.mode, "peril": variant.peril, "seed": variant.seed.map(|seed| seed.to_string()),
        })
    };
    serde_json::json!({
        "version": STATUS_VERSION,
        "release": release,
        "saving": not_saving.is_none(),
        "save_error": not_saving,
        "rooms": rooms.iter().map(room).collect::<Vec<_>>(),
        "closed_runs": closed_runs.iter().map(closed).collect::<Vec<_>>(),
    })
}

fn origin(key: Option<PlayerKey>, address: Option<IpAddr>) -> String {
    let key = key.map_or("no key".to_owned(), |key| format!("key {key}"));
    address.map(|ip| format!("{key}, from {ip}")).unwrap_or(key)
}

fn variant(RunVariant { mode, peril, seed }: RunVariant) -> String {
    format!("; {mode}, peril {peril}{}", seed.map(|seed| format!(", seed {seed}")).unwrap_or_default())
}

pub(super) fn table(HostStatus { release, not_saving, rooms, closed_runs, .. }: &HostStatus) -> String {
    let mut text = String::from(if rooms.is_empty() { "The host is up, and nobody is playing.\n" } else { "" });
    for room in rooms {
        let marks = [(room.locked, ", locked"), (room.is_private, ", private"), (room.is_daily, ", daily")];
        let lock: String = marks.into_iter().filter_map(|(holds, mark)| holds.then_some(mark)).collect();
        let phase = phase_word(room.phase);
        _ = writeln!(
            text,
            "{}: {phase}, {} rules, {} seats{lock}{}",
            room.room,
            room.rules.set,
            room.capacity,
            variant(room.variant)
        );
        for seat in &room.seats {
            let (state, left) = seat_state(room, seat);
            let left = left.map(|left| format!(", {} left", spoken(left))).unwrap_or_default();
            let gap = " ".repeat(16_usize.saturating_sub(seat.name.width()));
            let relics: String = seat.relics.iter().map(|relic| format!(", {}", relic.title())).collect();
            let is_successor = room.succession.as_ref().is_some_and(|it| it.successors.contains(&seat.seat));
            let role = if is_successor { ", successor" } else { "" };
            _ = writeln!(text, "  {}  {}{gap}{state}{left}{role}{relics}", seat.seat, seat.name);
            if seat.key.is_some() || seat.address.is_some() {
                _ = writeln!(text, "     {}", origin(seat.key, seat.address));
            }
        }
        for KnownPlayer { name, key, address } in &room.watchers {
            _ = writeln!(text, "  watching: {name}, {}", origin(*key, *address));
        }
    }
    if !closed_runs.is_empty() {
        text += "Runs in the save that nobody is playing:\n";
    }
    for ClosedRunStatus { run, room, state, crew, idle, .. } in closed_runs {
        let crew = crew.iter().map(|name| &**name).collect::<Vec<_>>().join(", ");
        let line = format!("  {:<19}  {room}: {state}, last played {} ago  {crew}", run.0, spoken(idle.duration()));
        _ = writeln!(text, "{}", line.trim_end());
    }
    match not_saving {
        Some(cause) => text + &format!("Emberline {release}. NOT SAVING: {cause}.\n"),
        None => text + &format!("Emberline {release}, saving.\n"),
    }
}
