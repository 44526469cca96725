//! What the crew can see. Everyone holds the same view, and bots decide from nothing else.
//!
//! These types are the wire format. The numerous ones have one-letter field names there.

use serde::{Deserialize, Serialize};

use super::{
    Activity, Class, Control, Difficulty, Dir, Effect, EnemyKind, EntityId, GameTime, Item, Lesson, Outcome, Pos,
    SeatId, Upgrade,
};

/// Every list is sorted by seat or id.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct View {
    pub progress: Progress,
    pub cart: Cart,
    pub heroes: Vec<Hero>,
    pub enemies: Vec<Enemy>,
    pub pickups: Vec<Pickup>,
    pub shots: Vec<Shot>,
    pub warnings: Vec<Telegraph>,
    pub fixtures: Vec<Fixture>,
}

impl View {
    /// Whether the cart stands at a fork that is set to the long way.
    pub fn takes_long_way(&self) -> bool {
        self.fixtures.iter().any(|it| it.pos == self.cart.pos && it.kind == FixtureKind::Switch { long_way: true })
    }

    pub fn hero(&self, seat: SeatId) -> Option<&Hero> {
        self.heroes.iter().find(|hero| hero.seat == seat)
    }

    pub fn leader(&self) -> Option<&Hero> {
        self.hero(self.progress.leader?)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub now: GameTime,
    pub phase: Phase,
    pub difficulty: Difficulty,
    /// Which of the run's maps this is, from 0.
    pub map: u8,
    pub maps: u8,
    pub objective: Objective,
    /// Where the objective is, once the crew knows.
    pub waypoint: Option<Pos>,
    pub leader: Option<SeatId>,
    pub ore_banked: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Phase {
    Lobby,
    Hauling,
    Camp,
    Extraction,
    Ended(Outcome),
}

impl Phase {
    /// Whether the world moves.
    pub fn is_under_way(self) -> bool {
        matches!(self, Self::Hauling | Self::Extraction)
    }
}

/// The next thing for the crew to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantNames)]
#[serde(rename_all = "snake_case", tag = "kind")]
#[strum(serialize_all = "snake_case")]
pub enum Objective {
    GetReady,
    Learn {
        lesson: Lesson,
    },
    FetchCoal,
    FindKey,
    BringKey {
        carrier: SeatId,
    },
    PullLevers {
        pulled: u8,
        of: u8,
    },
    ChooseTrack,
    ClearRail,
    Rest,
    StartExtraction,
    HoldOut {
        until: GameTime,
    },
    SlayBoss,
    Done,
    #[serde(other)]
    Haul,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cart {
    pub pos: Pos,
    pub metres: u16,
    /// The length of this map's rail, by the tracks chosen so far.
    pub route_metres: u16,
    /// Of all its segments together.
    pub health: u16,
    pub segment_health: u16,
    /// Unbroken segments, of three.
    pub segments: u8,
    pub coal_percent: u8,
    /// Radius of its light, in tiles.
    pub light: u8,
    pub rolling: bool,
    /// It has stood so long that nobody may hold it up: levers stay down, and anyone may take the key
    /// or start the extraction.
    pub stalled: bool,
    /// At a junction, when the cart takes the track that the points are set to.
    pub leaves_at: Option<GameTime>,
    /// Ore that is not banked yet.
    pub ore: u32,
    /// Gear left by retired characters, for anyone to take.
    pub stash: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hero {
    pub seat: SeatId,
    pub class: Class,
    pub control: Control,
    pub activity: Option<Activity>,
    pub whereabouts: Whereabouts,
    pub pos: Pos,
    pub facing: Dir,
    /// Steps that one straight tile takes at present.
    pub step_ticks: u8,
    pub life: Life,
    pub health: u16,
    pub max_health: u16,
    pub ammo: u16,
    /// Zero for a class that needs none.
    pub max_ammo: u16,
    pub ability_ready_at: [GameTime; 2],
    pub effects: Vec<(Effect, GameTime)>,
    pub items: [Option<Item>; 3],
    pub has_key: bool,
    pub coal: u8,
    pub light: u8,
    pub target: Option<EntityId>,
    pub task: Option<Task>,
    pub last_hurt: Option<(DamageSource, GameTime)>,
    pub self_revives: u8,
    pub upgrades: Vec<Upgrade>,
    /// Offers not yet picked from, oldest first. They wait for their owner.
    pub offers: Vec<[Upgrade; 3]>,
    pub tally: HeroStats,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Whereabouts {
    OnMap,
    Withdrawn,
    Retired,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Life {
    Standing,
    Pinned { by: EntityId },
    Down { dies_at: GameTime },
    Dead,
}

/// Work that one tap starts and that takes time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Task {
    pub doing: Interaction,
    pub began: GameTime,
    pub done_at: GameTime,
}

/// What the interact key would do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantNames)]
#[serde(rename_all = "snake_case", tag = "kind")]
#[strum(serialize_all = "snake_case")]
pub enum Interaction {
    Revive {
        seat: SeatId,
    },
    SelfRevive,
    TakeKey {
        from: SeatId,
    },
    PullLever,
    SwitchTrack,
    ClearRubble,
    TakeStash,
    StartExtraction,
    #[serde(other)]
    Repair,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "kind")]
pub enum DamageSource {
    Enemy {
        enemy: EnemyKind,
    },
    Fire,
    Rockfall,
    #[serde(other)]
    Hazard,
}

/// A character's part in the run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct HeroStats {
    pub kills: u32,
    pub revives: u16,
    pub downs: u16,
    pub coal: u16,
    pub ore: u32,
    /// This seat's share of the banked ore.
    pub share: u32,
    /// Paid on a win, unless the seat expired.
    pub bonus: u32,
    pub bonus_forfeited: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Enemy {
    #[serde(rename = "i")]
    pub id: EntityId,
    #[serde(rename = "k")]
    pub kind: EnemyKind,
    #[serde(rename = "p")]
    pub pos: Pos,
    #[serde(rename = "h")]
    pub health_percent: u8,
    #[serde(rename = "e", default, skip_serializing_if = "Option::is_none")]
    pub effect: Option<Effect>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pickup {
    #[serde(rename = "i")]
    pub id: EntityId,
    #[serde(rename = "k")]
    pub loot: Loot,
    #[serde(rename = "p")]
    pub pos: Pos,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Loot {
    Coal,
    Ore,
    Key,
    Item(Item),
}

/// Something flying in a straight line. The screen places it by the time, so it is sent once.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shot {
    #[serde(rename = "i")]
    pub id: EntityId,
    #[serde(rename = "k")]
    pub kind: ShotKind,
    #[serde(rename = "f")]
    pub from: Pos,
    #[serde(rename = "t")]
    pub to: Pos,
    #[serde(rename = "s")]
    pub fired: GameTime,
    #[serde(rename = "l")]
    pub lands: GameTime,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ShotKind {
    Swing,
    Bolt,
    Pellet,
    Spark,
    #[serde(other)]
    Spit,
}

/// Floor that is about to be struck.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Telegraph {
    #[serde(rename = "i")]
    pub id: EntityId,
    #[serde(rename = "a")]
    pub area: Area,
    /// `None` for the crew's own charges, which hurt only enemies.
    #[serde(rename = "h")]
    pub harm: Option<DamageSource>,
    #[serde(rename = "s")]
    pub marked: GameTime,
    #[serde(rename = "l")]
    pub strikes: GameTime,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Area {
    Disc { centre: Pos, radius: u8 },
    Lane { from: Pos, to: Pos, half_width: u8 },
}

/// Something that stands in one place and has a state.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fixture {
    #[serde(rename = "i")]
    pub id: EntityId,
    #[serde(rename = "k")]
    pub kind: FixtureKind,
    #[serde(rename = "p")]
    pub pos: Pos,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FixtureKind {
    /// One tile of a gate.
    Gate {
        lock: GateLock,
        open: bool,
    },
    Lever {
        pulled: bool,
    },
    /// The points at a junction.
    Switch {
        long_way: bool,
    },
    Rubble,
    Checkpoint {
        passed: bool,
    },
    Lift,
    Turret,
    Flare {
        light: u8,
    },
    Fire,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GateLock {
    Key,
    Levers,
}
