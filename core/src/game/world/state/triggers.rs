//! Triggers that wait for the rules of relics and fittings to answer them.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::game::{EnemyStatuses, EntityId, Fitting, GameTime, Pos, Relic, SeatId, Trigger};

/// A longer chain goes on in the next tick, and triggers past twice as many are dropped.
pub const FIRINGS_PER_TICK: usize = 96;

/// A trigger, as things stood when it happened.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Firing {
    pub trigger: Trigger,
    /// Whose rules answer it. `None` for the cart's.
    pub owner: Option<SeatId>,
    pub pos: Pos,
    pub target: Option<EntityId>,
    pub statuses: EnemyStatuses,
}

/// The row that a rule comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RuleSource {
    Relic(Relic),
    Fitting(Fitting),
    Ability,
}

/// The triggers that have yet to be answered, and the rules that must rest before they answer another.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TriggerQueue {
    firings: VecDeque<Firing>,
    resting: Vec<(Option<SeatId>, RuleSource, GameTime)>,
}

impl TriggerQueue {
    pub fn push(&mut self, firing: Firing) {
        if self.firings.len() < 2 * FIRINGS_PER_TICK {
            self.firings.push_back(firing);
        }
    }

    pub fn pop(&mut self) -> Option<Firing> {
        self.firings.pop_front()
    }

    pub fn drop_firings(&mut self) {
        self.firings.clear();
    }

    pub fn rest(&mut self, owner: Option<SeatId>, source: RuleSource, until: GameTime) {
        self.resting.push((owner, source, until));
    }

    pub fn is_resting(&self, owner: Option<SeatId>, source: RuleSource, now: GameTime) -> bool {
        self.resting.iter().any(|&(whose, which, until)| (whose, which) == (owner, source) && now < until)
    }

    pub fn forget_rested(&mut self, now: GameTime) {
        self.resting.retain(|&(.., until)| now < until);
    }
}
