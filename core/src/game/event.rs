//! The events that the rules emit. Players are shown each one as a sentence.

use serde::{Deserialize, Serialize};

use super::{
    Control, DamageSource, EnemyKind, Fitting, Gallery, GateLock, Incident, Item, Outcome, Pos, Relic, SeatId,
    SiteKind, Throttle, WakeLevel,
};

/// Something that happened in the world, and the characters involved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameEvent {
    pub deed: GameEventKind,
    /// The character it is mainly about.
    pub who: Option<SeatId>,
    /// The other character involved, where a variant says so.
    pub other: Option<SeatId>,
}

/// What happened, in a [`GameEvent`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantNames)]
#[serde(rename_all = "snake_case", tag = "kind")]
#[strum(serialize_all = "snake_case")]
pub enum GameEventKind {
    MapBegan {
        name: String,
    },
    CampReached {
        ore: u32,
    },
    /// Kills of common enemies are summed over a few seconds. A change of control ends the sum, so `by` is exact.
    Slew {
        enemy: EnemyKind,
        count: u16,
        by: Control,
    },
    Downed {
        by: DamageSource,
    },
    /// `other` revived them. Without `other`, they got up by themselves.
    Revived,
    Died,
    Respawned,
    Pinned,
    /// A pinned hero got free. `other` is the rescuer, if there was one.
    Freed,
    ItemFound {
        item: Item,
    },
    ItemUsed {
        item: Item,
    },
    KeyFound,
    /// The key was taken from `other`.
    KeyTaken,
    KeyDropped,
    GateOpened {
        lock: GateLock,
    },
    TrackChosen {
        long_way: bool,
    },
    RailCleared,
    CoalDelivered {
        lumps: u8,
    },
    CoalLow,
    /// The distance since the last report. Reported every 10 m, and when the cart stops.
    CartRolled {
        metres: u16,
    },
    CheckpointPassed {
        name: String,
    },
    SegmentBroke {
        left: u8,
    },
    WaveComing {
        from_behind: bool,
    },
    EliteAppeared {
        enemy: EnemyKind,
    },
    BossPhase {
        phase: u8,
    },
    ExtractionBegan,
    Withdrew,
    Reentered,
    Retired,
    /// The text of a map's sign, shown as the cart passes it. The training map teaches with these.
    Hint {
        text: String,
    },
    RunEnded {
        outcome: Outcome,
    },
    /// Every hero is owed one more pick, present or not.
    RelicsOffered,
    RelicPicked {
        relic: Relic,
        #[serde(default = "first_rank")]
        rank: u8,
    },
    SiteSeen {
        site: SiteKind,
    },
    SiteWorked {
        site: SiteKind,
    },
    ThrottleSet {
        throttle: Throttle,
    },
    MineWoke {
        level: WakeLevel,
    },
    /// Its row's cue is heard from `pos`, before it is seen. Elites and bosses also have an `EliteAppeared`.
    EnemyHeard {
        enemy: EnemyKind,
        pos: Pos,
    },
    GalleryChosen {
        gallery: Gallery,
    },
    /// Without `who`, it was a gallery's reward.
    Fitted {
        fitting: Fitting,
    },
    SegmentMended {
        left: u8,
    },
    CoalStolen {
        percent: u8,
    },
    /// A stoked fire turned the Rail Borer's charge, and fell back to steady.
    BossScalded,
    /// The crew used another boss's weakness.
    BossStaggered {
        enemy: EnemyKind,
    },
    Incident {
        incident: Incident,
    },
}

fn first_rank() -> u8 {
    1
}
