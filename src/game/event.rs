//! What a step reports. These are told to players, so each is worth a sentence.

use serde::{Deserialize, Serialize};

use super::{Control, DamageSource, EnemyKind, GateLock, Item, Outcome, SeatId, Upgrade};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameEvent {
    pub deed: GameEventKind,
    /// The character it is mainly about.
    pub who: Option<SeatId>,
    /// The other character involved, where a variant says so.
    pub other: Option<SeatId>,
}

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
    /// Common enemies are counted up for a few seconds; the count is reported before `by` changes.
    Slew {
        enemy: EnemyKind,
        count: u16,
        by: Control,
    },
    Downed {
        by: DamageSource,
    },
    /// By `other`, or by themselves without one.
    Revived,
    Died,
    Respawned,
    Pinned,
    /// By `other`, when someone did it.
    Freed,
    ItemFound {
        item: Item,
    },
    ItemUsed {
        item: Item,
    },
    UpgradePicked {
        upgrade: Upgrade,
    },
    KeyFound,
    /// From `other`.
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
    /// A map's own words, shown as the cart passes. The training map teaches with these.
    Hint {
        text: String,
    },
    RunEnded {
        outcome: Outcome,
    },
    #[serde(other)]
    Unknown,
}
