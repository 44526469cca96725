//! Reading a live run, so that a playtest can compare what clients are told with the truth.

use super::run::Run;
use super::state::Host;
use super::token::TokenHash;
use crate::game::{SeatId, World};
use crate::protocol::{Event, EventSeq, Refusal, Roster, RunId, Tick, Token};

/// Read-only access to one live run.
#[derive(Clone, Copy)]
pub struct RunInspector<'a>(&'a Run);

impl Host {
    pub fn probes(&self) -> impl Iterator<Item = RunInspector<'_>> {
        self.rooms.values().map(|room| RunInspector(room.run()))
    }
}

impl<'a> RunInspector<'a> {
    pub fn id(self) -> RunId {
        self.0.id
    }

    pub fn tick(self) -> Tick {
        self.0.tick
    }

    pub fn world(self) -> &'a World {
        &self.0.world
    }

    pub fn roster(self) -> Roster {
        self.0.roster()
    }

    pub fn last_event(self) -> EventSeq {
        self.0.log.last()
    }

    pub fn events_after(self, seq: EventSeq) -> impl Iterator<Item = Event> {
        self.0.log.after(seq)
    }

    pub fn seat_of(self, token: &Token) -> Result<SeatId, Refusal> {
        self.0.seat_of(TokenHash::of(token))
    }
}
