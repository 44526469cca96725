//! An enemy's hidden state.

use serde::{Deserialize, Serialize};

use crate::game::{Effect, EnemyKind, EntityId, GameTime, Pos, SeatId, seconds};

/// An enemy's full state. Clients get only the [`Enemy`](crate::game::Enemy) that is derived from it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EnemyState {
    pub id: EntityId,
    pub kind: EnemyKind,
    pub pos: Pos,
    pub is_seen: bool,
    #[serde(rename = "stance")]
    pub mode: EnemyMode,
    /// When it may next move or attack.
    pub acts_at: GameTime,
    pub bites_at: GameTime,
    /// When its telegraphed attack is next ready.
    pub special_at: GameTime,
    pub slowed_until: GameTime,
    /// Where it last saw a hero.
    #[serde(rename = "trail")]
    pub last_seen_hero: Option<Pos>,
    /// How many of its phases the boss has entered.
    pub phase: u8,
    pub health: u16,
    pub max_health: u16,
    /// Until when it burns, and who set it alight.
    pub burning: Option<(GameTime, SeatId)>,
}

/// What an enemy is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EnemyMode {
    Hunting,
    /// Takes double damage.
    Dazed {
        until: GameTime,
    },
    Dragging {
        victim: SeatId,
        /// The damage still needed to make it let go.
        grip: u32,
        since: GameTime,
    },
}

impl EnemyState {
    pub fn is_alive(&self) -> bool {
        self.health > 0
    }

    pub fn health_percent(&self) -> u8 {
        (u32::from(self.health) * 100).div_ceil(self.max_health.max(1).into()).min(100) as u8
    }

    pub fn victim(&self) -> Option<SeatId> {
        if let EnemyMode::Dragging { victim, .. } = self.mode { Some(victim) } else { None }
    }

    fn is_dazed(&self, now: GameTime) -> bool {
        matches!(self.mode, EnemyMode::Dazed { until } if now < until)
    }

    /// Returns whether the damage made it let go of a pinned hero.
    pub fn take_damage(&mut self, damage: u32, now: GameTime) -> bool {
        let damage = if self.is_dazed(now) { 2 * damage } else { damage };
        self.health = self.health.saturating_sub(u16::try_from(damage).unwrap_or(u16::MAX));
        let EnemyMode::Dragging { grip, .. } = &mut self.mode else { return false };
        *grip = grip.saturating_sub(damage);
        *grip == 0
    }

    pub fn ignite(&mut self, until: GameTime, by: SeatId) {
        self.burning = Some((until, by));
    }

    pub fn let_go(&mut self, now: GameTime) {
        self.daze(now + seconds(1));
        self.special_at = now + seconds(6);
    }

    pub fn crash_at(&mut self, pos: Pos, now: GameTime) {
        self.pos = pos;
        self.daze(now + seconds(2));
    }

    fn daze(&mut self, until: GameTime) {
        (self.mode, self.acts_at) = (EnemyMode::Dazed { until }, until);
    }

    pub fn effect(&self, now: GameTime) -> Option<Effect> {
        let is_slowed = now < self.slowed_until || self.is_dazed(now);
        self.burning.map(|_| Effect::Burning).or(is_slowed.then_some(Effect::Slowed))
    }
}
