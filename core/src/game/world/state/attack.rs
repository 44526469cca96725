//! The hidden state of telegraphed attacks.

use serde::{Deserialize, Serialize};

use crate::game::{DamageSource, EnemyKind, EntityId, SeatId, SpecialMove};

/// An attack that has been marked and has not landed. The [`Telegraph`](crate::game::Telegraph) with the same id
/// holds its area and time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PendingAttack {
    pub id: EntityId,
    #[serde(rename = "blow")]
    pub attack: AttackKind,
}

/// The kinds of telegraphed attack, hazards included.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum AttackKind {
    /// A Sapper's explosive, which hurts only enemies.
    Charge {
        by: SeatId,
        damage: u16,
    },
    Spit,
    /// The attacker ends up at the far end of the lane.
    Rush {
        by: EntityId,
        kind: EnemyKind,
    },
    Pounce {
        by: EntityId,
    },
    /// A boss's heavy blow.
    Slam,
    /// The Iron Ox's run at the cart.
    Butt {
        by: EntityId,
    },
    Rockfall,
    Surge,
    Eruption,
    /// The blow that this kind's row describes.
    Strike {
        by: EntityId,
        kind: EnemyKind,
    },
    /// The Rail Borer's run at the cart.
    Bore {
        by: EntityId,
    },
    /// A boss's lesser blow, or a dead elite's explosion.
    Burst {
        kind: EnemyKind,
    },
    Gas,
    /// For playtests only. It downs its victim wherever they stand.
    Fatal {
        victim: SeatId,
    },
}

impl AttackKind {
    /// What a hero's damage is blamed on, given the boss that is about. `None` if the attack cannot hurt heroes.
    pub fn harm(self, boss: EnemyKind) -> Option<DamageSource> {
        let enemy = match self {
            Self::Charge { .. } => return None,
            Self::Rockfall => return Some(DamageSource::Rockfall),
            Self::Surge => return Some(DamageSource::Hazard),
            Self::Eruption => return Some(DamageSource::Fire),
            Self::Gas => return Some(DamageSource::Gas),
            Self::Spit => EnemyKind::Spitter,
            Self::Rush { kind, .. } | Self::Strike { kind, .. } | Self::Burst { kind } => kind,
            Self::Bore { .. } => EnemyKind::RailBorer,
            Self::Pounce { .. } => EnemyKind::Snatcher,
            Self::Slam | Self::Butt { .. } => boss,
            Self::Fatal { .. } => EnemyKind::Brute,
        };
        Some(DamageSource::Enemy { enemy })
    }

    /// The damage to a hero, and to the cart. A blow that is aimed at a hero spares the cart, since they are told to stand by it.
    pub fn damage(self) -> (u32, u32) {
        match self {
            Self::Charge { .. } | Self::Fatal { .. } => (0, 0),
            Self::Spit => (15, 0),
            Self::Rush { .. } => (50, 0),
            Self::Pounce { .. } => (8, 0),
            Self::Slam => (38, 0),
            Self::Butt { .. } => (30, 12),
            Self::Rockfall => (24, 10),
            Self::Surge => (14, 0),
            Self::Eruption => (14, 0),
            Self::Strike { kind, .. } => match kind.row().special {
                SpecialMove::Strike(strike) => (strike.to_hero, strike.to_cart),
                _ => (0, 0),
            },
            Self::Bore { .. } => (30, 50),
            Self::Burst { .. } => (20, 0),
            Self::Gas => (26, 25),
        }
    }

    /// The enemy whose death cancels the attack.
    pub fn attacker(self) -> Option<EntityId> {
        match self {
            Self::Rush { by, .. }
            | Self::Pounce { by }
            | Self::Strike { by, .. }
            | Self::Bore { by }
            | Self::Butt { by } => Some(by),
            _ => None,
        }
    }
}
