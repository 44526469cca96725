//! A seat, and what its owner holds whether connected or not.

use std::collections::VecDeque;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::arrival::Arrival;
use super::identity::PlayerIdentity;
use crate::game::Class;
use crate::host::slow_hash::SlowHash;
use crate::host::token::TokenHash;
use crate::protocol::{Absence, AbsenceRules, ClientTraits, EventSeq, Millis, Name, Presence, ProcessId, Tick};

/// A seat remembers this many ousted processes, which outlasts the redialling of any window that has lost it.
const OUSTED_KEPT: usize = 16;

/// A player who is being given a seat.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NewPlayer {
    pub token: TokenHash,
    pub process: ProcessId,
    pub name: Name,
    pub class: Option<Class>,
    pub opener: bool,
    pub client: ClientTraits,
    /// The player's token in the room's last run.
    pub last_token: Option<TokenHash>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Seat {
    pub name: Name,
    #[serde(rename = "holder")]
    pub occupant: SeatOccupant,
    /// What its last player had used of a per-map allowance. The next inherits it, so joining anew refills nothing.
    #[serde(default)]
    pub spent_by_last_owner: Millis,
}

/// Who a seat belongs to.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum SeatOccupant {
    Player(Box<SeatOwner>),
    HostBot,
    /// Its player is gone, and a bot plays on.
    Inherited,
    /// Its player is gone, and the character has retired.
    Vacant,
}

/// The player who holds a seat, whether connected or not.
#[derive(Clone, Serialize, Deserialize)]
pub struct SeatOwner {
    pub token: TokenHash,
    /// The hash of the recovery code. `None` until it has been computed.
    pub recovery: Option<SlowHash>,
    /// When the token was issued. Its welcome waits for a later snapshot, which has the seat in it.
    pub keyed_at: Tick,
    /// Where the log begins for whoever was first given this token.
    pub log_from: EventSeq,
    pub process: ProcessId,
    /// Client processes that lost this seat to another. Their hellos are refused.
    pub ousted: VecDeque<ProcessId>,
    /// This player opened the room, and so may kick without a vote.
    pub opener: bool,
    pub away: Option<Absence>,
    /// Once an absence has lost its deadline: how much of it the crew waits out, with any time that it was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) awaited_for: Option<Millis>,
    /// Whether the crew has been told of this absence.
    pub(super) announced: bool,
    pub(super) ready: bool,
    #[serde(rename = "hands")]
    pub(super) control_mode: ControlMode,
    /// Time away on this map, under rules that have one allowance for each map.
    pub(super) spent: Millis,
    /// The latest client to hold the seat.
    #[serde(default)]
    pub client: ClientTraits,
    /// Set while a late joiner reads their briefing.
    #[serde(default)]
    pub(super) arrival: Option<Arrival>,
    #[serde(default)]
    pub identity: PlayerIdentity,
    /// The run is a kept copy, which no ticket names.
    #[serde(default, rename = "is_stranded", skip_serializing_if = "std::ops::Not::not")]
    pub(super) has_no_ticket: bool,
    /// The player has not been back since the run restarted or moved, so their ticket may be gone or lead elsewhere.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_unseen: bool,
}

/// Who drives a connected player's character.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ControlMode {
    Own,
    /// The autopilot, until a returner's first move or this tick.
    Returning(Tick),
    /// The autopilot, at the player's wish.
    Lent,
}

impl Seat {
    pub fn new(name: Name, occupant: SeatOccupant) -> Self {
        Self { name, occupant, spent_by_last_owner: Millis::default() }
    }

    pub fn refill_allowance(&mut self) {
        self.spent_by_last_owner = Millis::default();
        self.owner_mut().into_iter().for_each(|owner| owner.spent = Millis::default());
    }

    pub fn owner(&self) -> Option<&SeatOwner> {
        if let SeatOccupant::Player(owner) = &self.occupant { Some(owner) } else { None }
    }

    pub fn owner_mut(&mut self) -> Option<&mut SeatOwner> {
        if let SeatOccupant::Player(owner) = &mut self.occupant { Some(owner) } else { None }
    }

    pub fn presence(&self) -> Presence {
        match &self.occupant {
            SeatOccupant::Player(owner) => owner.away.map_or(Presence::Connected, Presence::Away),
            SeatOccupant::HostBot | SeatOccupant::Inherited => Presence::Bot,
            SeatOccupant::Vacant => Presence::Vacant,
        }
    }
}

impl SeatOwner {
    pub(super) fn new(player: &NewPlayer, now: Tick, log_from: EventSeq, spent: Millis) -> Self {
        Self {
            token: player.token,
            recovery: None,
            keyed_at: now,
            log_from,
            process: player.process,
            ousted: VecDeque::new(),
            opener: player.opener,
            away: None,
            awaited_for: None,
            announced: false,
            ready: false,
            control_mode: ControlMode::Own,
            spent,
            client: player.client,
            arrival: None,
            identity: PlayerIdentity::default(),
            has_no_ticket: false,
            is_unseen: false,
        }
    }

    pub(super) fn allowance(&self, rules: &AbsenceRules) -> Duration {
        rules.grace.duration().saturating_sub(self.spent.duration())
    }

    pub(super) fn is_awaited(&self) -> bool {
        self.away.is_some_and(|absence| absence.awaited)
    }

    pub(super) fn hand_to(&mut self, process: ProcessId) {
        self.ousted.push_front(std::mem::replace(&mut self.process, process));
        self.ousted.truncate(OUSTED_KEPT);
    }
}
