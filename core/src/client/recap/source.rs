//! Selecting missed events, and small pieces of wording.

use crate::client::EventLine;
use crate::game::{GameEventKind, SeatId};
use crate::protocol::{CrewEventKind, EventKind, NamedSeat};

/// The events that a player missed, and that player's seat.
#[derive(Clone, Copy)]
pub(super) struct RecapEvents<'a> {
    pub events: &'a [EventLine],
    pub me: SeatId,
}

impl<'a> RecapEvents<'a> {
    pub fn game_events(self, wanted: impl Fn(&GameEventKind) -> bool) -> Vec<&'a EventLine> {
        self.events.iter().filter(|entry| game_kind(entry).is_some_and(&wanted)).collect()
    }

    pub fn crew_events(self, wanted: impl Fn(&CrewEventKind) -> bool) -> Vec<&'a EventLine> {
        self.events.iter().filter(|entry| matches!(&entry.event.what, EventKind::Crew(kind) if wanted(kind))).collect()
    }

    /// Grabs and releases. A grab that ended in the tick of its pounce, as a relic can make it, held nobody.
    pub fn pins(self) -> Vec<&'a EventLine> {
        use GameEventKind::{Downed, Freed, Pinned};
        let mut pins: Vec<&EventLine> = Vec::new();
        for told in self.game_events(|kind| matches!(kind, Pinned | Freed | Downed { .. })) {
            let mut this_tick = pins.iter().rev().take_while(|earlier| earlier.event.tick == told.event.tick);
            let grab = this_tick.position(|it| it.event.who == told.event.who && game_kind(it) == Some(&Pinned));
            match (game_kind(told), grab) {
                (Some(Freed | Downed { .. }), Some(back)) => _ = pins.remove(pins.len() - 1 - back),
                (Some(Downed { .. }), None) => {}
                _ => pins.push(told),
            }
        }
        pins
    }

    pub fn is_me(self, person: &Option<NamedSeat>) -> bool {
        person.as_ref().is_some_and(|person| person.seat == self.me)
    }

    pub fn about_me(self, mut events: Vec<&'a EventLine>) -> Vec<&'a EventLine> {
        events.retain(|entry| self.is_me(&entry.event.who));
        events
    }

    pub fn about_others(self, mut events: Vec<&'a EventLine>) -> Vec<&'a EventLine> {
        events.retain(|entry| !self.is_me(&entry.event.who));
        events
    }

    /// The events whose `other` is the player, such as a revive that they performed.
    pub fn involving_me(self, mut events: Vec<&'a EventLine>) -> Vec<&'a EventLine> {
        events.retain(|entry| self.is_me(&entry.event.other));
        events
    }
}

pub(super) fn game_kind(entry: &EventLine) -> Option<&GameEventKind> {
    if let EventKind::Game(kind) = &entry.event.what { Some(kind) } else { None }
}

pub(super) fn is_kind(entry: &EventLine, wanted: impl Fn(&GameEventKind) -> bool) -> bool {
    game_kind(entry).is_some_and(wanted)
}

/// "a", "a and b", "a, b and c".
pub(super) fn list(parts: &[String]) -> String {
    match parts {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => parts.concat(),
    }
}

/// " twice" or " 3 times", and nothing for once.
pub(super) fn times(count: usize) -> String {
    match count {
        0 | 1 => String::new(),
        2 => " twice".to_owned(),
        _ => format!(" {count} times"),
    }
}

/// Whom the events are about, each named once.
pub(super) fn names(events: &[&EventLine]) -> Vec<String> {
    let mut names = Vec::new();
    for name in events.iter().filter_map(|entry| Some(entry.event.who.as_ref()?.name.to_string())) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}
