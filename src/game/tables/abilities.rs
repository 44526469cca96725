//! What each ability also does, so that the classes set each other up.

use super::RuleAim::*;
use super::RuleEffect::{self, *};
use crate::game::Ability;
use crate::game::EnemyStatus::{Burning, Chilled, Marked};

impl Ability {
    /// The line for what it adds, and those effects. The target is where it lands.
    pub fn follow_up(self) -> (&'static str, &'static [RuleEffect]) {
        match self {
            Self::Shield => {
                ("Also bashes and chills enemies near.", &[Blast(AroundOwner(3), 20), Afflict(AroundOwner(3), Chilled)])
            }
            Self::Taunt => {
                ("Also marks them, and pulls in shooters.", &[Pull(AroundOwner(7)), Afflict(AroundOwner(6), Marked)])
            }
            Self::Dash => ("Also marks enemies where you land.", &[Afflict(AroundOwner(3), Marked)]),
            Self::Flare => ("Also sets its target burning.", &[Afflict(AroundTarget(2), Burning)]),
            Self::Charge => ("Also burns, and shatters the chilled.", &[Afflict(AroundTarget(2), Burning)]),
            Self::Turret => {
                ("Also marks, and gives you a barrier.", &[Afflict(AroundTarget(1), Marked), Barrier(0, 20)])
            }
            Self::Heal => (
                "Also sets enemies near burning.",
                &[Afflict(AroundOwner(5), Burning), Damage(AroundOwner(5), 20), Heal(5, 4)],
            ),
            Self::Haste => ("Also chills enemies near.", &[Afflict(AroundOwner(5), Chilled), Haste(6)]),
        }
    }
}
