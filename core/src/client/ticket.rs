//! The ticket: what a client keeps on disk so that it can return to its seat, and when it writes it.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::game::SeatId;
use crate::protocol::{
    DEFAULT_PORT, Event, EventCursor, EventSeq, Fingerprint, MachineAddress, Millis, Name, ProofSecret, RecoveryCode,
    RoomName, RunId, Secret, Tick, Token, VoterList, Welcome,
};

/// The last tick shown changes 20 times a second, and alone causes a write only this often.
const STORE_TICK_EVERY: Duration = Duration::from_secs(1);

/// A ticket file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ticket {
    pub version: u32,
    /// The address is as it was typed, so it may be an invite. It is empty for a run hosted by the same process.
    pub address: String,
    /// The host that issued it. No other may be shown it, unless the seat has a list that names that other.
    pub fingerprint: Fingerprint,
    /// The host last said that it has no such run. It may yet turn up, but the menu does not offer it.
    #[serde(default)]
    pub stray: bool,
    pub holder: TicketBody,
}

impl Ticket {
    pub const VERSION: u32 = 1;

    pub fn new(address: String, fingerprint: Fingerprint, holder: TicketBody) -> Self {
        Self { version: Self::VERSION, address, fingerprint, stray: false, holder }
    }

    /// Whether its list of voters has this key at this `name:port`'s port.
    /// On the usual port, a key hosts its own games.
    pub fn lists(&self, key: Fingerprint, endpoint: &str) -> bool {
        let port = endpoint.rsplit(':').next().and_then(|port| port.parse().ok()).filter(|&port| port != DEFAULT_PORT);
        let list = self.holder.seat.as_ref().and_then(|seat| seat.voters.as_ref());
        list.is_some_and(|list| {
            list.electorate().any(|voter| (voter.at.key, Some(voter.at.socket.port())) == (key, port))
        })
    }

    /// Whether the menu offers a run of the player's own `saves` in its place. This ticket would not open that copy.
    pub fn yields_to_save(&self, name: &Name, saves: &[RunId]) -> bool {
        self.is_of_owner(name) && self.run().is_some_and(|run| saves.contains(&run))
    }

    /// Whether it is that of the machine's owner, now called `name`, and not a second window's. That is never a voter.
    pub(super) fn is_of_owner(&self, name: &Name) -> bool {
        let is_voter = |seat: &TicketSeat| {
            seat.voters.iter().flat_map(|list| list.electorate()).any(|voter| voter.seat == Some(seat.number))
        };
        self.holder.name == *name || self.holder.seat.as_ref().is_some_and(is_voter)
    }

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

/// The seat that a ticket is for, and how far its player has followed the run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TicketSeat {
    pub run: RunId,
    pub number: SeatId,
    pub token: Token,
    /// The last event told.
    pub told: EventCursor,
    /// Set while a recap is owed: it covers what came after this event.
    pub recap_after: Option<EventSeq>,
    /// With `recap_after`, the last tick that was seen before the gap.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gap_after: Option<Tick>,
    /// Whether the player's last order to their character was to follow the cart.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub following: bool,
    /// How long the host last said that it would hold the seat.
    pub allowance: Millis,
    /// The last tick shown. If the host resumes from an earlier one, that much play was undone.
    #[serde(default, rename = "unsaved", skip_serializing_if = "Option::is_none")]
    pub shown: Option<Tick>,
    /// Set by the first welcome from a host that has restarted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub restart: Option<SeenBeforeHostRestart>,
    /// The last event of each of the latest epochs before `told`'s, oldest first, as the last host has them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub epoch_ends: Vec<EventCursor>,
    /// The latest list of machines that may host the run. Its host takes the place of the ticket's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub voters: Option<Arc<VoterList>>,
    /// The last host that seated the player, while the list names another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_host: Option<MachineAddress>,
    /// What a host that no list names must show that it knows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proof_secret: Option<ProofSecret>,
    /// The code that the token was given for. It still opens the seat in a copy of the run that is older than the token.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recovered_by: Option<RecoveryCode>,
}

impl TicketSeat {
    pub fn new(run: RunId, number: SeatId, token: Token, told: EventCursor) -> Self {
        let (recap_after, gap_after, following, allowance, shown, restart, epoch_ends, voters) = Default::default();
        Self {
            run,
            number,
            token,
            told,
            recap_after,
            gap_after,
            following,
            allowance,
            shown,
            restart,
            epoch_ends,
            voters,
            last_host: None,
            proof_secret: None,
            recovered_by: None,
        }
    }

    /// False if the welcome answers a hello from before this seat was in its present run and epoch. The run may have
    /// ended or its host restarted between two hellos, and the second welcome then cannot say what was lost.
    pub(super) fn can_go_on_from(&self, welcome: &Welcome) -> bool {
        let names_epoch = |cursor: EventCursor| cursor.epoch == self.told.epoch;
        self.run == welcome.run && (names_epoch(welcome.cursor) || welcome.kept.is_some_and(names_epoch))
    }
}

/// What a client had seen when its host went down. A host whose save lost something cannot know that itself.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeenBeforeHostRestart {
    /// The event that announces the restart.
    pub event: EventSeq,
    pub tick: Option<Tick>,
    /// Whether the client had been told events that the host no longer has.
    pub lost_events: bool,
}

impl SeenBeforeHostRestart {
    /// How much of the play that the client saw is missing after this restart or move.
    pub fn undone_by(self, restart: &Event) -> Duration {
        self.tick.map(|shown| shown.since(restart.tick)).unwrap_or_default()
    }
}

/// How surely and how soon a ticket must reach the disk, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TicketWriteUrgency {
    /// The ticket is written in the background.
    /// A power cut may leave an earlier version, which only repeats some events.
    Lazy,
    /// The ticket is written in the background, and synced.
    Durable,
    /// The ticket is synced before anything else is sent.
    Blocking,
}

impl TicketBody {
    /// How this must be written, if at all, over the version that was stored last.
    /// `is_last` says that the client is stopping.
    pub(super) fn write_over(&self, stored: Option<&Self>, is_last: bool) -> Option<TicketWriteUrgency> {
        // The hello that follows can win a seat, which only this secret would find again.
        let Some(stored) = stored else { return Some(TicketWriteUrgency::Blocking) };
        let (Some(seat), Some(before)) = (&self.seat, &stored.seat) else {
            return (self != stored).then_some(TicketWriteUrgency::Durable);
        };
        if seat.voters != before.voters {
            return Some(TicketWriteUrgency::Durable);
        }
        let moved = |(now, then): (Tick, Tick)| now < then || now.since(then) >= STORE_TICK_EVERY;
        let tick_is_due = is_last || seat.shown.zip(before.shown).is_none_or(moved);
        let shown = if tick_is_due { seat.shown } else { before.shown };
        (TicketSeat { shown, ..seat.clone() } != *before).then_some(TicketWriteUrgency::Lazy)
    }
}
