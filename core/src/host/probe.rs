//! Reading a live run, so that a playtest can compare what clients are told with the truth.

use super::run::Run;
use super::state::Host;
use super::stored::StoredRun;
use super::token::TokenHash;
use crate::game::{GameTime, SeatId, World};
use crate::protocol::{BranchId, Event, EventSeq, Refusal, Roster, RunId, Tick, Token, VoterId, VoterList};

/// Read-only access to one live run.
#[derive(Clone, Copy)]
pub struct RunInspector<'a>(&'a Run);

impl Host {
    pub fn probes(&self) -> impl Iterator<Item = RunInspector<'_>> {
        self.runs.rooms().map(|room| RunInspector(room.run()))
    }

    /// This machine's copies of runs that another hosts, or may.
    pub fn standby_probes(&self) -> impl Iterator<Item = RunInspector<'_>> {
        self.runs.standbys().map(|standby| RunInspector(&standby.run))
    }
}

impl StoredRun {
    /// Its branch if it has voters, and its world's clock. `None` if it cannot be read.
    pub fn extent(&self) -> Option<(Option<BranchId>, GameTime)> {
        let run = self.load(None).ok()?.run;
        Some((run.voter.as_ref().map(|voter| voter.list().branch), run.world.now()))
    }
}

impl<'a> RunInspector<'a> {
    /// This copy's name in the run's elections.
    pub fn voter_id(self) -> Option<VoterId> {
        self.0.voter.as_ref().map(|voter| voter.id)
    }

    pub fn voters(self) -> Option<&'a VoterList> {
        self.0.voter.as_ref().map(|voter| &**voter.list())
    }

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
