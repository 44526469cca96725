//! What each ability also does, so that the classes set each other up, and what a last-moment dodge does.

use super::RuleAim::*;
use super::RuleEffect::{self, *};
use crate::game::EnemyStatus::{Burning, Chilled, Dazed, Marked};
use crate::game::{Ability, Class};

impl Ability {
    /// The line for what it adds, and those effects. The target is where it lands.
    pub fn follow_up(self) -> (&'static str, &'static [RuleEffect]) {
        match self {
            Self::Shield => {
                ("Also bashes and chills enemies near.", &[Blast(AroundOwner(3), 20), Afflict(AroundOwner(3), Chilled)])
            }
            Self::Taunt => {
                ("Also marks them, and pulls in shooters.", &[Pull(AroundOwner(7)), Afflict(AroundOwner(4), Marked)])
            }
            Self::Dash => ("Also marks enemies where you land.", &[Afflict(AroundOwner(3), Marked)]),
            Self::Flare => (
                "Also scorches the pack that it lands on.",
                &[Afflict(AroundTarget(3), Burning), Damage(AroundTarget(3), 70)],
            ),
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

impl Class {
    /// The line for what a close call does, beside doubling the damage of those near, and those effects.
    pub fn close_call(self) -> (&'static str, &'static [RuleEffect]) {
        match self {
            Self::Warden => ("dazes all near, and shields the crew", &[Afflict(AroundOwner(5), Dazed), Barrier(5, 20)]),
            Self::Scout => {
                ("marks all near, and readies your abilities", &[Afflict(AroundOwner(8), Marked), Recharge(250)])
            }
            Self::Sapper => ("leaves an explosion", &[Blast(AroundTarget(4), 110)]),
            Self::Tender => ("heals the crew, and chills all near", &[Heal(8, 20), Afflict(AroundOwner(6), Chilled)]),
        }
    }
}
