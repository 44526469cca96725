//! What the end screen tells: who did what, what ended the run, and what to try next time.

use serde::{Deserialize, Serialize};

use super::{DamageSource, Relic, SeatId};

/// A run's totals, and the lessons of a loss.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunReport {
    /// The boss, or else what did the most damage in the last seconds, to the cart if it broke and otherwise to the
    /// crew. `None` unless the run was lost that way. [`DamageSource::answer`] says what to do about it.
    pub cause: Option<DamageSource>,
    /// At most two, the most useful first.
    pub advice: Vec<Advice>,
    pub heroes: Vec<HeroReport>,
}

/// One hero's part in a [`RunReport`]. Its lists hold the largest amounts first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HeroReport {
    pub seat: SeatId,
    pub dealt: Vec<(DamageOrigin, u32)>,
    pub taken: Vec<(DamageSource, u32)>,
    /// Health that this hero restored, to anyone.
    pub healed: u32,
    /// Teammates revived or freed.
    pub rescues: u16,
}

/// What a hero dealt damage with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "kind")]
pub enum DamageOrigin {
    Weapon,
    Burning,
    Relic {
        relic: Relic,
    },
    /// Abilities, turrets and items.
    Ability,
}

impl DamageOrigin {
    pub fn title(self) -> &'static str {
        match self {
            Self::Weapon => "Weapon",
            Self::Burning => "Burning",
            Self::Relic { relic } => relic.title(),
            Self::Ability => "Abilities",
        }
    }
}

/// A habit that cost the crew the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Advice {
    TakePicks,
    FeedTheFire,
    StayInTheLight,
    VisitSites,
    LeaveMarkedFloor,
    SpendOre,
    Hurry,
    GuardTheCart,
    UseAbilities,
}

impl Advice {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::TakePicks => "Picks were left waiting. Take them: they cost nothing.",
            Self::FeedTheFire => "The fire was nearly out. Fetch coal before it runs low.",
            Self::StayInTheLight => "Most of the last damage came in the dark, where it is half again as much.",
            Self::VisitSites => "Few relics were found. Detour to the sites off the rail.",
            Self::LeaveMarkedFloor => "Much of the damage was marked on the floor first. Step off the marks.",
            Self::SpendOre => "Ore was left unspent. Buy fittings at camp.",
            Self::Hurry => "The mine woke far ahead of you. Stoke the fire when coal allows.",
            Self::GuardTheCart => "Keep someone by the cart, and repair it between waves.",
            Self::UseAbilities => "Use abilities as soon as a pack forms: they come back quickly.",
        }
    }
}

impl DamageSource {
    /// What a player should do about it.
    pub fn answer(self) -> &'static str {
        match self {
            Self::Enemy { enemy } => enemy.answer(),
            Self::Fire => "Keep off embers and flames. Water puts you out.",
            Self::Rockfall => "Step out of the ring before the rock lands.",
            Self::Gas => "Bank the fire to pass gas, or light it from afar.",
            Self::Hazard => "Step out of the lane before the water comes.",
        }
    }
}
