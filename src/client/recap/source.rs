//! Selecting missed events, and building a line that records which events it reports.

use crate::client::{EventLine, RecapLine};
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

impl RecapLine {
    /// Adds a sentence that reports `sources`. With no sources it adds nothing.
    pub(super) fn add_sentence(&mut self, sources: &[&EventLine], sentence: impl AsRef<str>) {
        if sources.is_empty() {
            return;
        }
        if !self.text.is_empty() {
            self.text.push(' ');
        }
        self.text.push_str(sentence.as_ref());
        self.sources.extend(sources.iter().map(|entry| entry.event.seq));
    }

    /// Adds the last of these events, worded as the event feed words it.
    pub(super) fn quote_last(&mut self, events: &[&EventLine]) {
        if let Some(last) = events.last() {
            self.add_sentence(&[last], &last.text);
        }
    }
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
