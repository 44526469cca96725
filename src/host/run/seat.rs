//! A seat, and what its owner holds whether connected or not.

use std::collections::VecDeque;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::game::Class;
use crate::host::SlowHash;
use crate::protocol::{Absence, AbsenceRules, EventSeq, Millis, Name, Presence, ProcessId, Secret, Tick, Token};

/// Enough to outlast the redialling of any window that has lost this seat.
const OUSTED_KEPT: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TokenHash(Secret<32>);

impl TokenHash {
    pub fn of(token: &Token) -> Self {
        Self(Secret::derive("token hash", &[&token.0]))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NewPlayer {
    pub token: TokenHash,
    pub process: ProcessId,
    pub name: Name,
    pub class: Option<Class>,
    pub opener: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Seat {
    pub name: Name,
    pub holder: Occupant,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Occupant {
    Player(Box<SeatOwner>),
    HostBot,
    /// Its player is gone, and a bot plays on.
    Inherited,
    /// Its player is gone, and the character has retired.
    Vacant,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SeatOwner {
    pub token: TokenHash,
    /// `None` for the moment that hashing takes.
    pub recovery: Option<SlowHash>,
    /// A token is handed out only once a later tick is saved.
    pub keyed_at: Tick,
    /// Where the log begins for whoever was first given this token.
    pub log_from: EventSeq,
    pub process: ProcessId,
    pub ousted: VecDeque<ProcessId>,
    pub opener: bool,
    pub away: Option<Absence>,
    /// Whether the crew has been told of this absence.
    pub(super) announced: bool,
    pub(super) ready: bool,
    #[serde(rename = "hands")]
    pub(super) control_mode: ControlMode,
    /// Absence on this map, where the rules count it.
    pub(super) spent: Millis,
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
    pub fn owner(&self) -> Option<&SeatOwner> {
        if let Occupant::Player(owner) = &self.holder { Some(owner) } else { None }
    }

    pub fn owner_mut(&mut self) -> Option<&mut SeatOwner> {
        if let Occupant::Player(owner) = &mut self.holder { Some(owner) } else { None }
    }

    pub fn presence(&self) -> Presence {
        match &self.holder {
            Occupant::Player(owner) => owner.away.map_or(Presence::Connected, Presence::Away),
            Occupant::HostBot | Occupant::Inherited => Presence::Bot,
            Occupant::Vacant => Presence::Vacant,
        }
    }
}

impl SeatOwner {
    pub(super) fn new(player: &NewPlayer, now: Tick, log_from: EventSeq) -> Self {
        Self {
            token: player.token,
            recovery: None,
            keyed_at: now,
            log_from,
            process: player.process,
            ousted: VecDeque::new(),
            opener: player.opener,
            away: None,
            announced: false,
            ready: false,
            control_mode: ControlMode::Own,
            spent: Millis::default(),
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
