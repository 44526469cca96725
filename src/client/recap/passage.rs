//! Picking events out of a gap, and building a line that remembers which ones it stands on.

use crate::client::{EventLine, RecapLine};
use crate::game::{GameEventKind, SeatId};
use crate::protocol::{CrewEventKind, EventKind, NamedSeat};

#[derive(Clone, Copy)]
pub(super) struct RecapSource<'a> {
    pub events: &'a [EventLine],
    pub me: SeatId,
}

impl<'a> RecapSource<'a> {
    pub fn deeds(self, wanted: impl Fn(&GameEventKind) -> bool) -> Vec<&'a EventLine> {
        self.events.iter().filter(|told| deed(told).is_some_and(&wanted)).collect()
    }

    pub fn news(self, wanted: impl Fn(&CrewEventKind) -> bool) -> Vec<&'a EventLine> {
        self.events.iter().filter(|told| matches!(&told.event.what, EventKind::Crew(news) if wanted(news))).collect()
    }

    pub fn is_me(self, person: &Option<NamedSeat>) -> bool {
        person.as_ref().is_some_and(|person| person.seat == self.me)
    }

    pub fn about_me(self, mut events: Vec<&'a EventLine>) -> Vec<&'a EventLine> {
        events.retain(|told| self.is_me(&told.event.who));
        events
    }

    pub fn about_others(self, mut events: Vec<&'a EventLine>) -> Vec<&'a EventLine> {
        events.retain(|told| !self.is_me(&told.event.who));
        events
    }

    /// Those in which the player is the second party.
    pub fn involving_me(self, mut events: Vec<&'a EventLine>) -> Vec<&'a EventLine> {
        events.retain(|told| self.is_me(&told.event.other));
        events
    }
}

pub(super) fn deed(told: &EventLine) -> Option<&GameEventKind> {
    if let EventKind::Game(deed) = &told.event.what { Some(deed) } else { None }
}

impl RecapLine {
    /// Adds a sentence, unless there is no event to back it.
    pub(super) fn say(&mut self, sources: &[&EventLine], sentence: impl AsRef<str>) {
        if sources.is_empty() {
            return;
        }
        if !self.text.is_empty() {
            self.text.push(' ');
        }
        self.text.push_str(sentence.as_ref());
        self.sources.extend(sources.iter().map(|told| told.event.seq));
    }

    /// Adds the last of these events in its own words.
    pub(super) fn quote_last(&mut self, events: &[&EventLine]) {
        if let Some(last) = events.last() {
            self.say(&[last], &last.text);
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

/// Nothing for once.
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
    for name in events.iter().filter_map(|told| Some(told.event.who.as_ref()?.name.to_string())) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}
