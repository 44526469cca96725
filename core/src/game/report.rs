//! What the end screen tells: who did what, what ended the run, and what to try next time.

use serde::{Deserialize, Serialize};

use super::{DamageSource, Map, Outcome, Peril, Phase, Relic, ScorePart, SeatId, Terrain, View};

impl View {
    /// The peril of a whole run that has been won. Neither training nor a single map counts.
    pub fn peril_won(&self, terrain: &Terrain) -> Option<Peril> {
        let is_won = self.progress.phase == Phase::Ended(Outcome::Won);
        (is_won && self.progress.maps > 1 && !Map::is_training(&terrain.name)).then_some(self.mine.peril)
    }
}

/// A run's totals, and the lessons of a loss.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunReport {
    /// The boss, or else what did the most damage in the last seconds, to the cart if it broke and otherwise to the
    /// crew. `None` unless the run was lost that way. [`DamageSource::answer`] says what to do about it.
    pub cause: Option<DamageSource>,
    /// At most two, the most useful first. Each is of something that the crew did or left undone at the end.
    pub advice: Vec<Advice>,
    /// What did the last damage, each with its percent, the largest first.
    pub last_damage: Vec<(DamageSource, u8)>,
    /// The percents of the crew's last damage that came from marked floor, and in the dark.
    pub marked_percent: u8,
    pub dark_percent: u8,
    pub heroes: Vec<HeroReport>,
    /// What made the score, which is their sum.
    pub score: Vec<(ScorePart, u32)>,
}

/// One hero's part in a [`RunReport`]. Its lists hold the largest amounts first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HeroReport {
    pub seat: SeatId,
    /// Every source, so that their sum is all that the hero dealt.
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
    UseBandage,
    StayTogether,
    RepairTheCart,
}

impl RunReport {
    pub fn sentence(&self, advice: Advice) -> String {
        let Self { marked_percent: marked, dark_percent: dark, .. } = self;
        match advice {
            Advice::StayInTheLight => format!("{dark}% of the last damage came in the dark, where blows hurt more."),
            Advice::LeaveMarkedFloor => format!("{marked}% of the last damage came from striped floor. Step off it."),
            Advice::TakePicks => "A relic was still waiting to be picked. It costs nothing.".to_owned(),
            Advice::FeedTheFire => {
                "The fire was nearly out. Fetch coal early, and stoke only with coal to spare.".to_owned()
            }
            Advice::VisitSites => "The crew found few relics. Leave the cart to crack the geodes.".to_owned(),
            Advice::SpendOre => "Ore was left unspent. Buy fittings for the cart at camp.".to_owned(),
            Advice::Hurry => "The crew was slow, and enemies grow with time. Keep the cart rolling.".to_owned(),
            Advice::GuardTheCart => "No player was near the cart when it broke.".to_owned(),
            Advice::RepairTheCart => "The cart had coal to spare. Repair it between waves.".to_owned(),
            Advice::UseAbilities => "A player fell with both abilities ready. Use them on any pack.".to_owned(),
            Advice::UseBandage => "A player fell with a bandage unused.".to_owned(),
            Advice::StayTogether => "The crew fell far apart, where nobody could revive them.".to_owned(),
        }
    }
}

impl DamageSource {
    /// What a player should do about it.
    pub fn answer(self) -> &'static str {
        match self {
            Self::Enemy { enemy } => enemy.answer(),
            Self::Fire => "Keep off embers and the mine's tall flames. Water puts you out.",
            Self::Rockfall => "Step out of the ring before the rock lands.",
            Self::Gas => "Bank the fire to pass gas, or light it from afar.",
            Self::Hazard => "Step out of the lane before the water comes.",
            Self::Crash => "Run ahead to throw the points. A banked fire slows the cart.",
        }
    }
}
