//! What makes one gallery, or one run, harder or richer than another.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What a [`Twist`] changes. Each number is a percent of the usual, but for `light`.
pub struct TwistRow {
    pub title: &'static str,
    pub blurb: &'static str,
    /// Tiles added to the cart's light.
    pub light: i8,
    pub enemy_count: u32,
    pub enemy_health: u32,
    pub ore: u32,
    pub elites: u32,
    /// Replaces the ground's own hazard, and comes twice as often.
    pub hazard: Option<TwistHazard>,
    /// Pockets of gas along the rail.
    pub gas: u32,
}

/// The hazard that a [`Twist`] brings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TwistHazard {
    Surge,
    Rockfall,
}

const fn twist(title: &'static str, blurb: &'static str) -> TwistRow {
    TwistRow {
        title,
        blurb,
        light: 0,
        enemy_count: 100,
        enemy_health: 100,
        ore: 100,
        elites: 100,
        hazard: None,
        gas: 2,
    }
}

table! {
    /// One gallery's special rule.
    Twist: TwistRow {
        BlackDamp => TwistRow { light: -2, gas: 9, ..twist("Black damp", "Less light, and gas that fire sets off.") },
        Flood => TwistRow { hazard: Some(TwistHazard::Surge), ..twist("Flood", "Surges chill enemies and douse coal.") },
        Swarm => TwistRow { enemy_count: 150, enemy_health: 65, ..twist("Swarm", "More enemies, and weaker.") },
        BrittleRoof => TwistRow { hazard: Some(TwistHazard::Rockfall),
            ..twist("Brittle roof", "Rocks keep falling, on enemies too.") },
        RichSeams => TwistRow { ore: 200, elites: 160, ..twist("Rich seams", "Twice the ore, and more elites.") },
        Quiet => twist("Quiet", "Nothing unusual."),
    }
}

/// A title and a line, for a table whose rows need no more.
pub struct NamedRow {
    pub title: &'static str,
    pub blurb: &'static str,
}

table! {
    /// What the crew gets at the end of a gallery, or on entering the last.
    GalleryReward: NamedRow {
        Relic => NamedRow { title: "A relic", blurb: "One more relic for everyone." },
        Fitting => NamedRow { title: "A fitting", blurb: "A free part for the cart." },
        Vigour => NamedRow { title: "Vigour", blurb: "30 more health for everyone." },
        Ore => NamedRow { title: "Ore", blurb: "90 ore to spend at camp." },
    }
}

/// A rule that makes a whole run harder. [`Peril`] `n` has the first `n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::VariantArray)]
pub enum PerilRule {
    MoreElites,
    HungryFire,
    EarlyWaking,
    ColdCheckpoints,
    BossTraits,
    LongDeath,
}

impl PerilRule {
    pub fn blurb(self) -> &'static str {
        match self {
            Self::MoreElites => "Elites come half again as often.",
            Self::HungryFire => "Coal burns a third faster.",
            Self::EarlyWaking => "The mine starts one level awake.",
            Self::ColdCheckpoints => "Checkpoints do not heal.",
            Self::BossTraits => "Bosses carry an elite's trait.",
            Self::LongDeath => "The dead return only at checkpoints.",
        }
    }
}

/// How many [`PerilRule`]s a run has. A win opens the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "u8", into = "u8")]
pub struct Peril(u8);

impl Peril {
    const RULES: &[PerilRule] = <PerilRule as strum::VariantArray>::VARIANTS;
    pub const HIGHEST: Self = Self(Self::RULES.len() as u8);

    pub fn level(self) -> u8 {
        self.0
    }

    pub fn has(self, rule: PerilRule) -> bool {
        self.rules().contains(&rule)
    }

    /// Its rules. The last is the one that it adds to the peril below.
    pub fn rules(self) -> &'static [PerilRule] {
        &Self::RULES[..self.0.into()]
    }

    pub fn next(self) -> Option<Self> {
        (self < Self::HIGHEST).then_some(Self(self.0 + 1))
    }
}

/// A level above the highest is read as the highest.
impl From<u8> for Peril {
    fn from(level: u8) -> Self {
        Self(level).min(Self::HIGHEST)
    }
}

impl From<Peril> for u8 {
    fn from(peril: Peril) -> u8 {
        peril.0
    }
}

impl fmt::Display for Peril {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
