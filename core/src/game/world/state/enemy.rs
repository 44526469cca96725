//! An enemy's hidden state.

use serde::{Deserialize, Serialize};

use crate::game::{
    Dir, EliteTrait, EnemyKind, EnemyStatus, EnemyStatuses, EntityId, GameTime, Pos, Prey, SeatId, View, seconds,
};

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
    pub health: u32,
    pub max_health: u32,
    /// Until when it burns, and who set it alight.
    pub burning: Option<(GameTime, Option<SeatId>)>,
    #[serde(default)]
    pub marked_until: GameTime,
    #[serde(default)]
    pub elite_trait: Option<EliteTrait>,
    /// Where its shield points.
    #[serde(default)]
    pub facing: Option<Dir>,
    #[serde(default)]
    pub is_burrowed: bool,
    /// The percent of coal that it has stolen.
    #[serde(default)]
    pub stolen: u8,
    /// Where a boss is in its round of attacks.
    #[serde(default)]
    pub turn: u8,
    /// When a boss that has laid eggs comes up by itself.
    #[serde(default)]
    pub surfaces_at: Option<GameTime>,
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
    /// Whether it stays in sight and in play however far away it is.
    pub fn is_landmark(&self, view: &View) -> bool {
        self.kind.is_boss() || view.is_guardian(self.id)
    }

    /// Whether it can be shoved or pulled.
    pub fn is_movable(&self) -> bool {
        !self.kind.is_boss() && self.victim().is_none()
    }

    pub fn is_alive(&self) -> bool {
        self.health > 0
    }

    pub fn health_percent(&self) -> u8 {
        (u64::from(self.health) * 100).div_ceil(self.max_health.max(1).into()).min(100) as u8
    }

    /// Whether it dims the fire while it is at the cart.
    pub fn smothers(&self) -> bool {
        !self.kind.is_common() && matches!(self.kind.row().prey, Prey::Fire(_))
    }

    /// Whether its shield is between it and `from`.
    pub fn shields_against(&self, from: Pos) -> bool {
        self.facing.is_some_and(|facing| {
            let front = self.pos.toward(facing);
            front.distance_squared(from) < self.pos.distance_squared(from)
        })
    }

    pub fn scale_health(&mut self, percent: u32) {
        self.max_health = self.max_health.saturating_mul(percent) / 100;
        self.health = self.max_health;
    }

    pub fn victim(&self) -> Option<SeatId> {
        if let EnemyMode::Dragging { victim, .. } = self.mode { Some(victim) } else { None }
    }

    pub fn is_dazed(&self, now: GameTime) -> bool {
        matches!(self.mode, EnemyMode::Dazed { until } if now < until)
    }

    /// It cannot be dazed again for a while, so that no weapon or relic keeps it helpless.
    pub fn was_lately_dazed(&self, now: GameTime) -> bool {
        matches!(self.mode, EnemyMode::Dazed { until } if now < until + seconds(3))
    }

    /// Returns whether the damage made it let go of a pinned hero.
    pub fn take_damage(&mut self, damage: u32, now: GameTime) -> bool {
        let damage = if self.is_dazed(now) { damage.saturating_mul(2) } else { damage };
        self.health = self.health.saturating_sub(damage);
        let EnemyMode::Dragging { grip, .. } = &mut self.mode else { return false };
        *grip = grip.saturating_sub(damage);
        *grip == 0
    }

    pub fn ignite(&mut self, until: GameTime, by: Option<SeatId>) {
        if self.elite_trait != Some(EliteTrait::Molten) {
            self.burning = Some((until, by));
        }
    }

    pub fn let_go(&mut self, now: GameTime) {
        self.daze(now + seconds(1));
        self.special_at = now + seconds(6);
    }

    pub fn crash_at(&mut self, pos: Pos, now: GameTime) {
        (self.pos, self.is_burrowed) = (pos, false);
        self.daze(now + seconds(2));
    }

    pub fn daze(&mut self, until: GameTime) {
        (self.mode, self.acts_at) = (EnemyMode::Dazed { until }, until);
    }

    pub fn statuses(&self, now: GameTime) -> EnemyStatuses {
        let all = [
            (EnemyStatus::Burning, self.burning.is_some()),
            (EnemyStatus::Marked, now < self.marked_until),
            (EnemyStatus::Chilled, now < self.slowed_until),
            (EnemyStatus::Dazed, self.is_dazed(now)),
            (EnemyStatus::Burrowed, self.is_burrowed),
            (EnemyStatus::Laden, self.stolen > 0),
        ];
        all.into_iter().filter_map(|(status, holds)| holds.then_some(status)).collect()
    }
}
