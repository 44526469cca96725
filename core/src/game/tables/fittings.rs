//! What ore buys for the cart at camp.

use super::RuleAim::*;
use super::RuleCondition::*;
use super::RuleEffect::*;
use super::Trigger::*;
use super::{Rule, Stat};
use crate::game::{EnemyStatus, Throttle};

/// What a [`Fitting`] is called, costs and does. The cart owns its rules.
pub struct FittingRow {
    pub title: &'static str,
    pub blurb: &'static str,
    /// In ore.
    pub price: u32,
    pub rules: &'static [Rule],
    pub bonuses: &'static [(Stat, i16)],
}

const fn row(title: &'static str, blurb: &'static str, price: u32, rules: &'static [Rule]) -> FittingRow {
    FittingRow { title, blurb, price, rules, bonuses: &[] }
}

impl FittingRow {
    const fn with(self, bonuses: &'static [(Stat, i16)]) -> Self {
        Self { bonuses, ..self }
    }
}

table! {
    /// A part of the cart, for the rest of a run.
    Fitting: FittingRow {
        Plough => row("Plough", "Clears rubble, and rams enemies as it rolls.", 50,
            &[Rule::on(Timer, &[Shove(AroundOwner(2)), Damage(AroundOwner(3), 25)]).when(&[Rolling, Facing(1)]).rest(2)])
            .with(&[(Stat::Plough, 1)]),
        Bell => row("Bell", "Rings when a crowd closes in, and dazes it.", 60,
            &[Rule::on(Timer, &[Afflict(AroundOwner(6), EnemyStatus::Dazed)]).when(&[Facing(4)]).rest(12)]),
        BoilerGun => row("Boiler Gun", "Shells the toughest foe, unless banked.", 80,
            &[Rule::on(Timer, &[Blast(Toughest, 40)]).when(&[Fire(Throttle::Steady), Facing(1)]).rest(2),
              Rule::on(Timer, &[Blast(Toughest, 40)]).when(&[Fire(Throttle::Stoked), Facing(1)]).rest(1)]),
        Plating => row("Plating", "The cart takes half the damage.", 60, &[]).with(&[(Stat::DamageTakenPercent, -50)]),
        Mirror => row("Mirror", "More light, and its glare marks enemies.", 60,
            &[Rule::on(Timer, &[Afflict(Others(3), EnemyStatus::Marked)]).when(&[Facing(1)]).rest(4)])
            .with(&[(Stat::Light, 2)]),
        Kettle => row("Kettle", "Heals those beside the cart.", 80, &[Rule::on(Timer, &[Heal(3, 3)]).rest(4)]),
        Hopper => row("Hopper", "Coal lasts half again as long.", 40, &[]).with(&[(Stat::CoalBurnPercent, -33)]),
        Brazier => row("Brazier", "Enemies that reach the cart catch fire.", 50,
            &[Rule::on(Timer, &[Afflict(AroundOwner(2), EnemyStatus::Burning)]).when(&[Facing(1)]).rest(2)]),
    }
}
