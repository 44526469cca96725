//! The triggers, conditions and effects that relics, fittings and abilities are made of.

use crate::game::{EnemyStatus, PatchKind, Throttle};

/// "On this trigger, if these conditions hold, do these things." Its owner is a hero or the cart.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    pub on: Trigger,
    pub when: &'static [RuleCondition],
    /// The first effect decides how the rule is drawn.
    pub does: &'static [RuleEffect],
    /// Seconds before it can fire again.
    pub rest: u8,
}

impl Rule {
    pub(super) const fn on(on: Trigger, does: &'static [RuleEffect]) -> Self {
        Self { on, when: &[], does, rest: 0 }
    }

    pub(super) const fn when(self, when: &'static [RuleCondition]) -> Self {
        Self { when, ..self }
    }

    pub(super) const fn rest(self, rest: u8) -> Self {
        Self { rest, ..self }
    }
}

/// What sets a [`Rule`] off. Damage that a rule deals is not a hit, but its kills count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Trigger {
    /// The owner's automatic attack lands.
    Hit,
    /// The owner kills an enemy.
    Kill,
    /// An enemy dies near the owner, whoever killed it.
    Death,
    Dodge,
    /// The owner uses either ability.
    Cast,
    /// The owner takes damage. The target is the nearest enemy.
    Hurt,
    /// Anyone near the owner is revived.
    Revive,
    /// Twice a second. Give the rule a rest.
    Timer,
}

/// What must be true for a [`Rule`] to fire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleCondition {
    /// It is the owner's third, sixth, ninth... hit, for 3.
    Nth(u32),
    /// The target has this status.
    Is(EnemyStatus),
    /// The target has less than this percent of its health, and is not a boss.
    Below(u8),
    Dark,
    Lit,
    Fire(Throttle),
    /// The owner has less than this percent of their health.
    Wounded(u8),
    /// The owner has not moved for a second.
    Still,
    /// The cart is moving.
    Rolling,
    /// This many enemies are within 6 tiles of the owner.
    Facing(u8),
}

/// Which enemies a [`RuleEffect`] reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleAim {
    Target,
    AroundTarget(u8),
    AroundOwner(u8),
    /// This many, nearest to the target, other than it.
    Others(u8),
    /// Those on the line from the owner through the target.
    Line,
    /// The one near the owner with the most health.
    Toughest,
}

/// One thing that a [`Rule`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleEffect {
    Damage(RuleAim, u16),
    /// Damage that is doubled against the chilled, and sets off oil and gas.
    Blast(RuleAim, u16),
    Afflict(RuleAim, EnemyStatus),
    /// Pushes enemies away from the owner.
    Shove(RuleAim),
    /// Pulls the enemies that hang back up to the owner.
    Pull(RuleAim),
    /// Heals those within a radius of the owner, by an amount. At radius 0, only the owner.
    Heal(u8, u16),
    /// The same for a barrier.
    Barrier(u8, u16),
    /// Hastes the owner for this many seconds.
    Haste(u8),
    /// Takes this many ticks off the owner's cooldowns, the dodge's too.
    Recharge(u8),
    /// Leaves a patch where the trigger happened.
    Leave(PatchKind),
    /// Sets down a turret for this many seconds.
    Turret(u8),
    /// Adds this percent of coal to the fire, or takes it.
    Coal(i8),
    Ore(u8),
    Repair(u8),
    /// Costs the owner health, but never their last point.
    Bleed(u8),
    /// Wakes the mine by this many seconds.
    Noise(u8),
}

impl RuleEffect {
    /// The number that a relic's rank multiplies, if it has one.
    pub fn amount(self) -> Option<u16> {
        match self {
            Self::Damage(_, amount) | Self::Blast(_, amount) | Self::Heal(_, amount) | Self::Barrier(_, amount) => {
                Some(amount)
            }
            Self::Haste(amount) | Self::Turret(amount) | Self::Ore(amount) | Self::Repair(amount) => {
                Some(amount.into())
            }
            _ => None,
        }
    }

    pub fn at_rank(self, rank: u8) -> Self {
        let times = |amount: u16| amount.saturating_mul(rank.into());
        match self {
            Self::Damage(aim, amount) => Self::Damage(aim, times(amount)),
            Self::Blast(aim, amount) => Self::Blast(aim, times(amount)),
            Self::Heal(radius, amount) => Self::Heal(radius, times(amount)),
            Self::Barrier(radius, amount) => Self::Barrier(radius, times(amount)),
            Self::Haste(lasts) => Self::Haste(lasts.saturating_mul(rank)),
            Self::Turret(lasts) => Self::Turret(lasts.saturating_mul(rank)),
            Self::Ore(ore) => Self::Ore(ore.saturating_mul(rank)),
            Self::Repair(amount) => Self::Repair(amount.saturating_mul(rank)),
            _ => self,
        }
    }
}

/// A number that relics, fittings and kinds of cart add to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stat {
    MaxHealth,
    DamagePercent,
    DamageTakenPercent,
    /// Above zero a step is a tick quicker, and below zero a tick slower.
    Speed,
    CoalCarried,
    /// Each point adds half the class's ammunition.
    Ammo,
    RechargePercent,
    /// Any also raises the health that a revive gives.
    RevivePercent,
    Light,
    /// The dark hurts no extra.
    NightSight,
    /// Counts as in the dark everywhere.
    Shadow,
    /// Each point pushes and repairs the cart for one more.
    Strength,
    /// For each gallery.
    SelfRevives,
    /// Healing past full becomes a barrier.
    Overheal,
    /// Shields and hides stop nothing.
    Piercing,
    CoalBurnPercent,
    CartSpeedPercent,
    /// The cart clears rubble by itself.
    Plough,
}

/// The sum that some rows' bonuses give to one [`Stat`].
pub(in crate::game) fn total_bonus<'a>(rows: impl Iterator<Item = &'a [(Stat, i16)]>, wanted: Stat) -> i32 {
    rows.flatten().filter(|(stat, _)| *stat == wanted).map(|&(_, amount)| i32::from(amount)).sum()
}
