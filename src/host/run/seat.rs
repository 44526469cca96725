//! A seat, and what its owner holds whether connected or not.

use std::collections::VecDeque;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::game::Class;
use crate::host::SlowHash;
use crate::protocol::{Absence, Millis, Name, Presence, ProcessId, Rules, Secret, Seq, Tick, Token};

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
pub struct Applicant {
    pub token: TokenHash,
    pub process: ProcessId,
    pub name: Name,
    pub class: Option<Class>,
    pub opener: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Seat {
    pub name: Name,
    pub holder: Holder,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Holder {
    Player(Box<Owner>),
    HostBot,
    /// Its player is gone, and a bot plays on.
    Inherited,
    /// Its player is gone, and the character has retired.
    Vacant,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Owner {
    pub token: TokenHash,
    /// `None` for the moment that hashing takes.
    pub recovery: Option<SlowHash>,
    /// A token is handed out only once a later tick is saved.
    pub keyed_at: Tick,
    /// Where the log begins for whoever was first given this token.
    pub log_from: Seq,
    pub process: ProcessId,
    pub ousted: VecDeque<ProcessId>,
    pub opener: bool,
    pub away: Option<Absence>,
    /// Whether the crew has been told of this absence.
    pub(super) announced: bool,
    pub(super) ready: bool,
    pub(super) hands: Hands,
    /// Absence on this map, where the rules count it.
    pub(super) spent: Millis,
}

/// Who drives a connected player's character.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Hands {
    Own,
    /// The autopilot, until a returner's first move or this tick.
    Returning(Tick),
    /// The autopilot, at the player's wish.
    Lent,
}

impl Seat {
    pub fn owner(&self) -> Option<&Owner> {
        if let Holder::Player(owner) = &self.holder { Some(owner) } else { None }
    }

    pub fn owner_mut(&mut self) -> Option<&mut Owner> {
        if let Holder::Player(owner) = &mut self.holder { Some(owner) } else { None }
    }

    pub fn presence(&self) -> Presence {
        match &self.holder {
            Holder::Player(owner) => owner.away.map_or(Presence::Connected, Presence::Away),
            Holder::HostBot | Holder::Inherited => Presence::Bot,
            Holder::Vacant => Presence::Vacant,
        }
    }
}

impl Owner {
    pub(super) fn new(applicant: &Applicant, now: Tick, log_from: Seq) -> Self {
        Self {
            token: applicant.token,
            recovery: None,
            keyed_at: now,
            log_from,
            process: applicant.process,
            ousted: VecDeque::new(),
            opener: applicant.opener,
            away: None,
            announced: false,
            ready: false,
            hands: Hands::Own,
            spent: Millis::default(),
        }
    }

    pub(super) fn allowance(&self, rules: &Rules) -> Duration {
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
