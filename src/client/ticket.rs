//! What a client keeps on disk: its claim on a seat, and its record of finished runs.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::SeatView;
use crate::game::{Class, Difficulty, HeroStats, Outcome, Phase, SeatId};
use crate::protocol::{
    EventCursor, EventSeq, Fingerprint, Millis, Name, RoomName, RunId, Scene, Secret, TICK, Tick, Token,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ticket {
    pub version: u32,
    /// As it was typed, so it may be an invite. Empty for a run hosted by the same process.
    pub address: String,
    /// The only host that may be shown this ticket.
    pub fingerprint: Fingerprint,
    /// The host last said that it has no such run. It may yet turn up, but the menu does not offer it.
    #[serde(default)]
    pub stray: bool,
    pub holder: TicketBody,
}

impl Ticket {
    pub const VERSION: u32 = 1;

    /// `None` if the welcome never came.
    pub fn run(&self) -> Option<RunId> {
        self.holder.seat.as_ref().map(|seat| seat.run)
    }
}

/// The part of a ticket that the client itself maintains.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TicketBody {
    pub room: RoomName,
    pub name: Name,
    /// Saved before the first hello, so that the seat can be found even if the welcome is lost.
    pub secret: Secret<32>,
    pub seat: Option<TicketSeat>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TicketSeat {
    pub run: RunId,
    pub number: SeatId,
    pub token: Token,
    /// The last event told.
    pub told: EventCursor,
    /// Set while a recap is owed: it covers what came after this event.
    pub recap_after: Option<EventSeq>,
    /// How long the host last said that it would hold the seat.
    pub allowance: Millis,
    /// Set while the host is not saving: the last tick shown, to the second. A crash would undo play up to there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unsaved: Option<Tick>,
}

impl TicketSeat {
    pub(super) fn note_saving(&mut self, scene: &Scene) {
        let recent = self.unsaved.filter(|&noted| scene.tick.since(noted) < Duration::from_secs(1));
        self.unsaved = scene.links.not_saving.then(|| recent.unwrap_or(scene.tick));
    }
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
    pub tally: HeroStats,
}

impl RunRecord {
    /// `None` unless the scene is the end of a run that had begun.
    pub fn of(seated: &SeatView, ended_unix: u64) -> Option<Self> {
        let (progress, hero) = (&seated.scene.view.progress, seated.scene.view.hero(seated.seat)?);
        let Phase::Ended(outcome) = progress.phase else { return None };
        (progress.now.0 > 0).then(|| Self {
            ended_unix,
            outcome,
            difficulty: progress.difficulty,
            class: hero.class,
            crew: seated.scene.roster.members.iter().map(|member| member.name.clone()).collect(),
            duration: (TICK * progress.now.0).into(),
            maps_reached: progress.map.saturating_add(1),
            tally: hero.tally.clone(),
        })
    }
}
