//! Which enemy is the greatest threat, and whether a hero whom nobody steers needs the crew's help.

use std::cmp::Reverse;
use std::fmt;

use crate::game::{Enemy, Hero, Life, Pos, View};

/// An enemy this many steps away is biting, or is about to.
const BITING_STEPS: u16 = 1;

/// The enemy of the highest rank, and of those the nearest. `None` if all are common.
pub fn greatest_threat<'a>(enemies: impl IntoIterator<Item = &'a Enemy>, here: Pos) -> Option<&'a Enemy> {
    let uncommon = enemies.into_iter().filter(|enemy| !enemy.kind.is_common());
    uncommon.min_by_key(|enemy| (Reverse(enemy.kind.rank()), enemy.pos.distance_squared(here)))
}

/// What threatens a hero. Of several, the first listed is the one told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeroDanger {
    Pinned,
    LowHealth,
    InTelegraph,
    Attacked,
}

impl HeroDanger {
    /// `None` for a hero who is safe, or whom a player or a bot controls. One who is already down is shown as that.
    pub fn of_unattended(view: &View, hero: &Hero) -> Option<Self> {
        if hero.control.is_present() || !hero.is_on_map() || !view.progress.phase.is_under_way() {
            return None;
        }
        let is_marked = || view.warnings.iter().any(|mark| mark.harm.is_some() && mark.area.contains(hero.pos));
        let is_attacked = || view.enemies.iter().any(|enemy| enemy.pos.steps_to(hero.pos) <= BITING_STEPS);
        match hero.life {
            Life::Down { .. } | Life::Dead => None,
            Life::Pinned { .. } => Some(Self::Pinned),
            Life::Standing if hero.is_low_on_health() => Some(Self::LowHealth),
            Life::Standing if is_marked() => Some(Self::InTelegraph),
            Life::Standing => is_attacked().then_some(Self::Attacked),
        }
    }
}

impl fmt::Display for HeroDanger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Pinned => "pinned",
            Self::LowHealth => "low health",
            Self::InTelegraph => "targeted",
            Self::Attacked => "attacked",
        })
    }
}
