//! How each boss fights. Its name, health and words are among the enemies.

use self::BossMove::*;
use super::EnemyKind;

/// One boss's moves, and its weakness.
#[derive(Debug)]
pub struct BossRow {
    pub weakness: BossWeakness,
    /// For each of its three phases, the turns that it goes round. A turn is one or more moves.
    pub phases: [&'static [&'static [BossMove]]; 3],
    /// The turn with which it enters its second and its third phase.
    pub on_new_phase: &'static [BossMove],
    /// Ticks between turns in the first phase. Each later phase is half a second quicker.
    pub rest: u32,
}

/// What the crew does with the cart, the fire or the ground to beat a boss.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BossWeakness {
    /// Draw it into the light.
    Light,
    /// Stoke the fire as it charges.
    StokedFire,
    /// Bank the fire, which it feeds on.
    BankedFire,
    /// Roll the cart into it.
    Ram,
    /// Draw it over frost.
    Frost,
    /// Smash its eggs, to bring it up.
    Eggs,
    /// Bring back the coal that it spills.
    Coal,
}

/// One thing that a boss does. A number is a radius, unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BossMove {
    /// A heavy blow at its target.
    Slam(u8),
    /// A heavy blow around itself.
    Stamp(u8),
    /// Charges down a lane, and stands dazed.
    Rush,
    /// A light blow at every hero.
    Rain(u8),
    /// Two lanes that cross at its target.
    Cross,
    /// Fire beside every hero.
    Erupt,
    /// This many rocks, near its target.
    Rocks(u8),
    /// As many as a crew of four meets.
    Summon(EnemyKind, u8),
    /// Dives, and charges the cart.
    Bore,
    /// Heals from the fire, or is dazed by its lack.
    Drink,
    /// Knocks the cart back up the rail, if it stands at the end.
    Butt,
    /// Frost falls from the roof.
    Drip,
    /// Lays eggs, and goes under the floor.
    Dig,
    /// Knocks coal out of the cart.
    Spill,
}

pub(super) static HOLLOW_KING: BossRow = BossRow {
    weakness: BossWeakness::Light,
    phases: [&[&[Slam(2)]], &[&[Slam(2)], &[Rush]], &[&[Slam(2), Erupt], &[Rush, Erupt], &[Cross]]],
    on_new_phase: &[Stamp(4), Summon(EnemyKind::Crawler, 5)],
    rest: 80,
};

pub(super) static RAIL_BORER: BossRow = BossRow {
    weakness: BossWeakness::StokedFire,
    phases: [
        &[&[Slam(2)], &[Rocks(2)], &[Bore]],
        &[&[Slam(2), Rocks(2)], &[Rain(1)], &[Bore]],
        &[&[Cross, Rocks(2)], &[Bore]],
    ],
    on_new_phase: &[Rocks(4)],
    rest: 70,
};

pub(super) static MOTH_QUEEN: BossRow = BossRow {
    weakness: BossWeakness::BankedFire,
    phases: [&[&[Drink, Rain(1)]], &[&[Drink, Rain(2)]], &[&[Drink, Rain(2)], &[Drink, Cross]]],
    on_new_phase: &[Drink, Summon(EnemyKind::Moth, 6), Summon(EnemyKind::Crawler, 4)],
    rest: 90,
};

pub(super) static IRON_OX: BossRow = BossRow {
    weakness: BossWeakness::Ram,
    phases: [
        &[&[Butt], &[Slam(1)], &[Rocks(2)]],
        &[&[Butt], &[Slam(2)], &[Rain(1)]],
        &[&[Butt, Rocks(2)], &[Cross], &[Rain(1)]],
    ],
    on_new_phase: &[Stamp(3), Summon(EnemyKind::Shieldback, 1)],
    rest: 70,
};

pub(super) static SLAG_HULK: BossRow = BossRow {
    weakness: BossWeakness::Frost,
    phases: [
        &[&[Drip, Stamp(2)], &[Erupt]],
        &[&[Drip, Stamp(3)], &[Erupt, Slam(1)]],
        &[&[Drip, Rush], &[Erupt, Stamp(3)]],
    ],
    on_new_phase: &[Erupt, Summon(EnemyKind::Bloater, 2)],
    rest: 85,
};

pub(super) static GRUB_MOTHER: BossRow = BossRow {
    weakness: BossWeakness::Eggs,
    phases: [&[&[Stamp(3)], &[Slam(2)]], &[&[Slam(2)], &[Rain(1)]], &[&[Slam(2), Rocks(2)], &[Rain(1)]]],
    on_new_phase: &[Dig],
    rest: 80,
};

pub(super) static COAL_GLUTTON: BossRow = BossRow {
    weakness: BossWeakness::Coal,
    phases: [
        &[&[Spill], &[Slam(2)], &[Rush]],
        &[&[Spill, Rain(1)], &[Cross], &[Rush]],
        &[&[Spill, Rain(1)], &[Cross, Erupt], &[Rush]],
    ],
    on_new_phase: &[Spill, Summon(EnemyKind::Pilferer, 1)],
    rest: 75,
};
