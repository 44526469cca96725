//! A limit on how fast health is lost, so that a bad moment leaves time to act.

use serde::{Deserialize, Serialize};

use crate::game::{GameTime, TICKS_PER_SECOND};

/// How fast a full bar of health may empty.
#[derive(Clone, Copy)]
pub struct DamagePace {
    /// The percent that may go at once.
    pub burst: u32,
    pub percent_a_second: u32,
}

impl DamagePace {
    /// For bites and burns. They leave room for a marked attack, which would otherwise do nothing to their victim.
    pub fn unmarked(self) -> Self {
        Self { burst: self.burst * 2 / 3, ..self }
    }
}

/// A token bucket over the damage to one hero, or to the cart.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct DamageLimit {
    /// Recent damage, in health times [`SCALE`].
    taken: u32,
    at: GameTime,
}

/// At this scale, one percent a second of one health is one a tick.
const SCALE: u32 = 100 * TICKS_PER_SECOND;

impl DamageLimit {
    /// The part of `damage` that may land now, on a bar of `max_health`.
    pub fn allow(&mut self, damage: u32, max_health: u16, pace: DamagePace, now: GameTime) -> u32 {
        let max_health = u32::from(max_health);
        let drained = self.at.until(now).saturating_mul(max_health).saturating_mul(pace.percent_a_second);
        let taken = self.taken.saturating_sub(drained);
        let room = (max_health * TICKS_PER_SECOND).saturating_mul(pace.burst).saturating_sub(taken);
        let allowed = damage.min(room / SCALE);
        *self = Self { taken: taken + allowed * SCALE, at: now };
        allowed
    }
}
