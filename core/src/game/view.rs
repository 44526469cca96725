//! What the crew can see. Everyone holds the same view, and bots decide from nothing else.
//!
//! These types are the wire format. Those that a view holds many of have one-letter field names there.

use serde::{Deserialize, Serialize};

use super::{
    Activity, Build, Class, Control, Difficulty, Dir, Effect, Enemy, EnemyKind, EntityId, Flash, GameTime, Item,
    Lesson, Loot, MineState, Mode, Outcome, Patch, Pos, SeatId, ShotKind, Site, SiteKind,
};

/// The visible part of the world at one tick. Every list is sorted by seat or id.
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
    pub mine: MineState,
    /// This gallery's sites that have been glimpsed.
    pub sites: Vec<Site>,
    pub patches: Vec<Patch>,
    pub flashes: Vec<Flash>,
}

impl View {
    /// Whether the cart stands at a fork that is set to the long way.
    pub fn takes_long_way(&self) -> bool {
        self.fixtures
            .iter()
            .any(|fixture| fixture.pos == self.cart.pos && fixture.kind == FixtureKind::Switch { long_way: true })
    }

    pub fn hero(&self, seat: SeatId) -> Option<&Hero> {
        self.heroes.iter().find(|hero| hero.seat == seat)
    }

    pub fn leader(&self) -> Option<&Hero> {
        self.hero(self.progress.leader?)
    }
}

/// How far the run has got, and what the crew should do next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub now: GameTime,
    pub phase: Phase,
    /// The mode chose the run's maps. It is here for screens and records, and no rule reads it.
    pub mode: Mode,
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

/// The stage that a run is in.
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
    /// The crew must kill [`MineState::guardian`], or any other boss that is at the lift.
    SlayBoss,
    /// A detour that is on offer. The cart can roll on without it.
    Visit {
        site: SiteKind,
    },
    /// Sites that the job or the boss waits for, and how many are left.
    Work {
        site: SiteKind,
        left: u8,
    },
    Done,
    Haul,
}

/// The visible state of the cart that the crew escorts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cart {
    pub pos: Pos,
    /// How far it has rolled on this map.
    pub metres: u16,
    /// The length of this map's rail, by the tracks chosen so far.
    pub route_metres: u16,
    /// The health of all its segments together.
    pub health: u16,
    pub segment_health: u16,
    /// Unbroken segments, of three.
    pub segments: u8,
    pub coal_percent: u8,
    /// Radius of its light, in tiles.
    pub light: u8,
    pub rolling: bool,
    /// It has stood so long that the rules stop waiting for any one player: levers stay down, and anyone may
    /// take the key from its carrier or start the extraction.
    pub stalled: bool,
    /// Set while it waits at a junction: when it will leave, by the track that the switch is set to.
    pub leaves_at: Option<GameTime>,
    /// Ore that is not banked yet.
    pub ore: u32,
    /// Gear left by retired characters, for anyone to take.
    pub stash: Vec<Item>,
}

/// The visible state of one seat's character.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hero {
    pub seat: SeatId,
    pub class: Class,
    pub control: Control,
    pub activity: Option<Activity>,
    pub whereabouts: Whereabouts,
    pub pos: Pos,
    pub facing: Dir,
    /// Ticks that one straight step takes at present.
    pub step_ticks: u8,
    pub life: Life,
    pub health: u16,
    pub max_health: u16,
    pub ammo: u16,
    /// Zero for a class that needs none.
    pub max_ammo: u16,
    pub ability_ready_at: [GameTime; 2],
    /// Each effect, and when it ends.
    pub effects: Vec<(Effect, GameTime)>,
    pub items: [Option<Item>; 3],
    pub has_key: bool,
    pub coal: u8,
    pub light: u8,
    pub target: Option<EntityId>,
    pub task: Option<InteractionProgress>,
    pub last_hurt: Option<(DamageSource, GameTime)>,
    pub self_revives: u8,
    pub tally: HeroStats,
    #[serde(default, skip_serializing_if = "Build::is_empty")]
    pub build: Build,
}

/// Whether a hero is on the map, off it while their player is away, or out of the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Whereabouts {
    OnMap,
    Withdrawn,
    Retired,
}

/// Whether a hero is standing, held by an enemy, waiting to be revived, or dead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Life {
    Standing,
    Pinned { by: EntityId },
    Down { dies_at: GameTime },
    Dead,
}

/// An interaction in progress, such as a revive or a repair. One key press starts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InteractionProgress {
    pub doing: Interaction,
    pub began: GameTime,
    pub done_at: GameTime,
}

/// What the interact key would do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantNames)]
#[serde(rename_all = "snake_case", tag = "kind")]
#[strum(serialize_all = "snake_case")]
pub enum Interaction {
    Revive { seat: SeatId },
    SelfRevive,
    TakeKey { from: SeatId },
    PullLever,
    SwitchTrack,
    ClearRubble,
    TakeStash,
    StartExtraction,
    WorkSite { site: SiteKind },
    Repair,
}

/// What hurt a hero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "kind")]
pub enum DamageSource {
    Enemy {
        enemy: EnemyKind,
    },
    Fire,
    Rockfall,
    Gas,
    /// A surge of water.
    Hazard,
    /// Points that were not thrown. It hurts only the cart.
    Crash,
}

/// One character's totals for the run.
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
    /// Dodges at the last moment.
    pub close_calls: u16,
    /// This and the next count what anyone in the crew did, so that an absence costs none.
    pub sites: u16,
    pub bosses: u8,
}

/// Loot that lies on the floor.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pickup {
    #[serde(rename = "i")]
    pub id: EntityId,
    #[serde(rename = "k")]
    pub loot: Loot,
    #[serde(rename = "p")]
    pub pos: Pos,
}

/// A projectile, for display only. Clients work out its position from the time, so it is sent once.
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

/// A warning on the floor: the area that an attack will hit, and when.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Telegraph {
    #[serde(rename = "i")]
    pub id: EntityId,
    #[serde(rename = "a")]
    pub area: AttackArea,
    /// `None` for the crew's own charges, which hurt only enemies.
    #[serde(rename = "h")]
    pub harm: Option<DamageSource>,
    #[serde(rename = "s")]
    pub marked: GameTime,
    #[serde(rename = "l")]
    pub strikes: GameTime,
}

/// The tiles that an attack covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AttackArea {
    Disc { centre: Pos, radius: u8 },
    Lane { from: Pos, to: Pos, half_width: u8 },
}

/// An object that stays on one tile, such as a gate, a lever or a turret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fixture {
    #[serde(rename = "i")]
    pub id: EntityId,
    #[serde(rename = "k")]
    pub kind: FixtureKind,
    #[serde(rename = "p")]
    pub pos: Pos,
}

/// What a [`Fixture`] is, with its state.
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
    /// Chooses the track at a junction.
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

/// What opens a gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GateLock {
    Key,
    Levers,
}
