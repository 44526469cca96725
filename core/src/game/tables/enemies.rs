//! Every enemy, and the traits that an elite may carry.

use super::NamedRow;
use super::bosses::*;
use crate::game::{EnemyStatus, Item, Loot, seconds};

/// What an [`EnemyKind`] is called, and how it fights.
pub struct EnemyRow {
    pub title: &'static str,
    pub blurb: &'static str,
    /// What a player should do about it.
    pub answer: &'static str,
    /// What is heard before it is seen. Empty for an enemy that comes unannounced.
    pub cue: &'static str,
    pub rank: EnemyRank,
    /// The first gallery, from 0, whose waves may bring it, or that a boss may guard. `None` if waves never bring it,
    /// and for a boss that guards only the lift.
    pub from_gallery: Option<u8>,
    pub health: u32,
    /// Ticks that one straight step takes.
    pub step_ticks: u8,
    /// Damage of its melee attack.
    pub bite: u32,
    pub prey: Prey,
    pub special: SpecialMove,
    pub guard: Guard,
    pub remains: Remains,
}

/// How an enemy is sent, scaled and announced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EnemyRank {
    /// Makes up the waves.
    Common,
    /// Joins a wave in ones and twos, and punishes one habit.
    Special,
    /// Comes alone, with health that grows with the crew.
    Elite,
    Boss,
}

/// Whom an enemy goes for. A taunt overrules it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prey {
    Nearest,
    /// One in three goes for the cart.
    Mixed,
    /// The hero farthest from the cart.
    Straggler,
    Cart,
    /// The cart, whose coal it eats: this percent with each bite.
    Fire(u32),
}

/// What an enemy does besides biting.
#[derive(Clone, Copy, Debug)]
pub enum SpecialMove {
    None,
    Spit,
    Rush,
    /// Pins a hero and drags them away.
    Pounce,
    Strike(StrikeRow),
    /// Keeps its distance, and heals the enemies around it.
    Mend,
    /// Keeps its distance, and calls a pack unless it is killed or dazed first.
    Howl,
    /// Takes coal from the cart and runs.
    Steal,
    Boss(&'static BossRow),
}

/// A telegraphed attack, in numbers.
#[derive(Clone, Copy, Debug)]
pub struct StrikeRow {
    pub range: u8,
    pub shape: StrikeShape,
    /// Ticks between the mark and the blow.
    pub notice: u32,
    /// Ticks between two blows.
    pub rest: u32,
    pub to_hero: u32,
    pub to_cart: u32,
    pub then: AfterStrike,
}

impl StrikeRow {
    /// Whether its owner waits at a distance between strikes.
    pub fn keeps_its_distance(&self) -> bool {
        matches!(self.then, AfterStrike::Nothing | AfterStrike::Slows)
            && !matches!(self.shape, StrikeShape::AroundSelf(_))
    }
}

/// The floor that a strike marks.
#[derive(Clone, Copy, Debug)]
pub enum StrikeShape {
    AtTarget(u8),
    AroundSelf(u8),
    /// One tile wide, and this long.
    Lane(u16),
}

/// What follows a strike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AfterStrike {
    Nothing,
    /// Those hit are slowed.
    Slows,
    /// The attacker lands there, dazed.
    Lands,
    /// The attacker dies, and the blast hurts enemies too.
    Bursts,
}

/// What protects an enemy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guard {
    None,
    /// Automatic attacks do half, unless it is marked or dazed.
    Hide,
    /// Nothing gets through from the front but fire and blasts.
    Shield,
    /// It cannot be hit until it comes up.
    Burrows,
    /// It cannot be hit in the dark, and light burns it.
    Shade,
    /// It takes a quarter of the damage in the dark.
    Gloom,
    /// It takes a third of the damage unless it has this status.
    ArmourUnless(EnemyStatus),
}

/// What an enemy leaves when it dies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remains {
    Nothing,
    Loot(Loot),
    /// A random item, half the time.
    MaybeItem,
    /// Now and then, if someone is badly hurt.
    Mercy(Item),
    Brood(EnemyKind, u8),
}

const fn row(title: &'static str, blurb: &'static str, answer: &'static str, cue: &'static str) -> EnemyRow {
    EnemyRow {
        title,
        blurb,
        answer,
        cue,
        rank: EnemyRank::Special,
        from_gallery: None,
        health: 100,
        step_ticks: 5,
        bite: 5,
        prey: Prey::Nearest,
        special: SpecialMove::None,
        guard: Guard::None,
        remains: Remains::Nothing,
    }
}

const fn strike(range: u8, shape: StrikeShape, notice: u32, damage: (u32, u32), then: AfterStrike) -> SpecialMove {
    SpecialMove::Strike(StrikeRow {
        range,
        shape,
        notice,
        rest: seconds(4),
        to_hero: damage.0,
        to_cart: damage.1,
        then,
    })
}

table! {
    /// A kind of enemy.
    EnemyKind: EnemyRow {
        Spitter => EnemyRow { rank: EnemyRank::Common, health: 80, step_ticks: 6, bite: 3, special: SpecialMove::Spit,
            remains: Remains::Mercy(Item::Bandage),
            ..row("Spitter", "Spits from afar. Step aside.", "Step off the mark, then close in.", "") },
        Brute => EnemyRow { rank: EnemyRank::Elite, from_gallery: Some(0), health: 800, step_ticks: 6, bite: 10,
            special: SpecialMove::Rush, guard: Guard::Hide, remains: Remains::MaybeItem,
            ..row("Brute", "Charges down a marked lane, then stands dazed.",
                "Leave the lane, and strike while it is dazed.", "Heavy feet") },
        Snatcher => EnemyRow { rank: EnemyRank::Elite, from_gallery: Some(1), health: 380, step_ticks: 3, bite: 4,
            prey: Prey::Straggler, special: SpecialMove::Pounce, remains: Remains::MaybeItem,
            ..row("Snatcher", "Drags off a straggler until someone hurts it.",
                "Stay together, and hurt it to free a friend.", "A dry giggle") },
        Snuffer => EnemyRow { rank: EnemyRank::Elite, from_gallery: Some(1), health: 600, step_ticks: 4, bite: 0,
            prey: Prey::Fire(2), guard: Guard::Hide, remains: Remains::Loot(Loot::Coal),
            ..row("Snuffer", "Ignores you and eats the cart's fire.", "Kill it first.", "A cold draught") },
        Boss => EnemyRow { rank: EnemyRank::Boss, health: 5800, step_ticks: 7, bite: 14,
            special: SpecialMove::Boss(&HOLLOW_KING), guard: Guard::Gloom,
            ..row("Hollow King", "Guards the lift, and grows fiercer as it weakens.",
                "Keep moving, and fight it in the light.", "A crown scrapes the roof") },

        Shieldback => EnemyRow { from_gallery: Some(0), health: 150, step_ticks: 7,
            bite: 14, guard: Guard::Shield,
            ..row("Shieldback", "Nothing gets through its front.", "Dodge past it, or use fire or a blast.",
                "Scraping plates") },
        Bloater => EnemyRow { from_gallery: Some(0), health: 190, step_ticks: 5,
            special: strike(1, StrikeShape::AroundSelf(2), 24, (45, 35), AfterStrike::Bursts),
            ..row("Bloater", "Waddles up and explodes.", "Kill it from afar, or leave the ring.", "A wet wheeze") },
        Leaper => EnemyRow { from_gallery: Some(0), health: 170, step_ticks: 4,
            special: strike(7, StrikeShape::AtTarget(2), 22, (26, 0), AfterStrike::Lands), guard: Guard::Hide,
            ..row("Leaper", "Lands on whoever stands in a huddle.", "Spread out, and dodge as it jumps.",
                "Claws on the roof") },
        Pilferer => EnemyRow { from_gallery: Some(0), health: 200, step_ticks: 3,
            prey: Prey::Cart, special: SpecialMove::Steal,
            ..row("Pilferer", "Steals coal and runs.", "Chase it: it drops more than it took.", "Quick bare feet") },
        Burrower => EnemyRow { from_gallery: Some(1), health: 220, step_ticks: 4,
            prey: Prey::Cart, special: strike(3, StrikeShape::AtTarget(1), 30, (28, 40), AfterStrike::Lands),
            guard: Guard::Burrows,
            ..row("Burrower", "Tunnels under the rail and bursts up.", "Roll the cart off the mark, then strike.",
                "The rail hums") },
        Mender => EnemyRow { from_gallery: Some(1), health: 170, step_ticks: 6,
            special: SpecialMove::Mend, remains: Remains::Mercy(Item::Bandage),
            ..row("Mender", "Hangs back and heals the others.", "Target it first.", "Low chanting") },
        Shade => EnemyRow { from_gallery: Some(1), health: 120, step_ticks: 4,
            bite: 12, prey: Prey::Straggler, guard: Guard::Shade,
            ..row("Shade", "Lives in the dark, where nothing can hit it.", "Get into the light, which burns it.",
                "Whispering") },
        Lancer => EnemyRow { from_gallery: Some(1), health: 150, step_ticks: 6,
            special: strike(9, StrikeShape::Lane(12), 22, (34, 0), AfterStrike::Nothing),
            ..row("Lancer", "Spears a long line from far off.", "Never stand still: one step aside will do.",
                "A blade on a whetstone") },
        Howler => EnemyRow { from_gallery: Some(2), health: 170, step_ticks: 5,
            special: SpecialMove::Howl, guard: Guard::Hide,
            ..row("Howler", "Keeps calling more of them.", "Leave the cart and silence it.", "A rising howl") },
        Weaver => EnemyRow { from_gallery: Some(2), health: 170, step_ticks: 6,
            special: strike(7, StrikeShape::AtTarget(2), 20, (12, 0), AfterStrike::Slows),
            ..row("Weaver", "Throws wide webs that slow you.", "Dodge: it tears you free.", "Silk creaking") },
        Slinger => EnemyRow { from_gallery: Some(2), health: 140, step_ticks: 6,
            prey: Prey::Cart, special: strike(6, StrikeShape::AtTarget(1), 30, (14, 14), AfterStrike::Nothing),
            ..row("Slinger", "Lobs rocks at the cart from afar.", "Keep the cart rolling, or go out and kill it.",
                "A whirling sling") },
        Moth => EnemyRow { rank: EnemyRank::Common, health: 25, step_ticks: 3,
            bite: 3, prey: Prey::Fire(1),
            ..row("Moth", "Comes to a stoked fire, and eats coal.", "Swat it, or stop stoking.", "") },
        Broodmother => EnemyRow { rank: EnemyRank::Elite, from_gallery: Some(0),
            health: 620, step_ticks: 7, bite: 12, guard: Guard::Hide, remains: Remains::Brood(EnemyKind::Crawler, 4),
            special: strike(2, StrikeShape::AroundSelf(3), 26, (34, 0), AfterStrike::Nothing),
            ..row("Broodmother", "Stamps a wide ring, and bursts into crawlers.",
                "Leave the ring, and save a blast for the brood.", "Many small mouths") },
        RailBorer => EnemyRow { rank: EnemyRank::Boss, from_gallery: Some(0), health: 6200, step_ticks: 6,
            bite: 12, special: SpecialMove::Boss(&RAIL_BORER), guard: Guard::Hide,
            ..row("Rail Borer", "Dives, then charges the cart.", "When it charges, stoke the fire: it scalds.",
                "The whole rail shakes") },
        MothQueen => EnemyRow { rank: EnemyRank::Boss, from_gallery: Some(0), health: 6600, step_ticks: 6,
            bite: 10, special: SpecialMove::Boss(&MOTH_QUEEN),
            ..row("Moth Queen", "Drinks the cart's light to heal.", "Bank the fire to starve and blind her.",
                "Vast soft wings") },
        IronOx => EnemyRow { rank: EnemyRank::Boss, from_gallery: Some(0), health: 6000, step_ticks: 5, bite: 12,
            special: SpecialMove::Boss(&IRON_OX), guard: Guard::ArmourUnless(EnemyStatus::Dazed),
            ..row("Iron Ox", "Butts the cart away, and blocks the rail.", "Push the cart into it, then strike.",
                "Hooves ring on iron") },
        SlagHulk => EnemyRow { rank: EnemyRank::Boss, from_gallery: Some(0), health: 5600, step_ticks: 7, bite: 12,
            special: SpecialMove::Boss(&SLAG_HULK), guard: Guard::ArmourUnless(EnemyStatus::Chilled),
            ..row("Slag Hulk", "Its crust cracks only while it is chilled.", "Stand on the frost, to draw it there.",
                "The rock drips and hisses") },
        GrubMother => EnemyRow { rank: EnemyRank::Boss, from_gallery: Some(0), health: 6200, step_ticks: 7, bite: 12,
            special: SpecialMove::Boss(&GRUB_MOTHER),
            ..row("Grub Mother", "Lays eggs, and hides under the floor.", "When she digs, smash her eggs.",
                "The floor heaves") },
        CoalGlutton => EnemyRow { rank: EnemyRank::Boss, from_gallery: Some(0), health: 8400, step_ticks: 6, bite: 12,
            special: SpecialMove::Boss(&COAL_GLUTTON), guard: Guard::Hide,
            ..row("Coal Glutton", "Knocks the coal out of the cart.", "Carry the coal back: the flare burns it.",
                "Something crunches stone") },

        Crawler => EnemyRow { rank: EnemyRank::Common, health: 80, step_ticks: 4, bite: 11, prey: Prey::Mixed,
            ..row("Crawler", "Weak alone, and never alone.", "Stay together, and use abilities on packs.", "") },
    }
}

impl EnemyKind {
    /// Whether it does its harm from beyond a Warden's reach.
    pub fn hangs_back(self) -> bool {
        match self.row().special {
            SpecialMove::Strike(strike) => strike.keeps_its_distance(),
            special => matches!(special, SpecialMove::Spit | SpecialMove::Mend | SpecialMove::Howl),
        }
    }

    /// The elites that a map file may name.
    pub const ELITES: [Self; 3] = [Self::Brute, Self::Snatcher, Self::Snuffer];

    pub fn rank(self) -> EnemyRank {
        self.row().rank
    }

    pub fn is_common(self) -> bool {
        self.rank() == EnemyRank::Common
    }

    pub fn is_boss(self) -> bool {
        self.rank() == EnemyRank::Boss
    }

    pub fn weakness(self) -> Option<BossWeakness> {
        if let SpecialMove::Boss(boss) = self.row().special { Some(boss.weakness) } else { None }
    }

    pub fn answer(self) -> &'static str {
        self.row().answer
    }
}

table! {
    /// What sets one elite apart.
    EliteTrait: NamedRow {
        Swift => NamedRow { title: "Swift", blurb: "Moves half again as fast. Chill it." },
        Molten => NamedRow { title: "Molten", blurb: "Leaves fire behind it, and cannot burn." },
        Mending => NamedRow { title: "Mending", blurb: "Heals, unless it is burning or marked." },
        Volatile => NamedRow { title: "Volatile", blurb: "Explodes soon after it dies." },
        Stony => NamedRow { title: "Stony", blurb: "Has half again the health." },
    }
}
