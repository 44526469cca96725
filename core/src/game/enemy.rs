//! An enemy as the crew sees it.

use serde::{Deserialize, Serialize};

use super::{Dir, EliteTrait, EnemyKind, EnemyStatus, EntityId, Flag, FlagSet, Pos};

/// An enemy that the crew can see.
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
    #[serde(rename = "s", default, skip_serializing_if = "EnemyStatuses::is_empty")]
    pub statuses: EnemyStatuses,
    #[serde(rename = "t", default, skip_serializing_if = "Option::is_none")]
    pub elite_trait: Option<EliteTrait>,
    /// Where its shield points, if it has one.
    #[serde(rename = "f", default, skip_serializing_if = "Option::is_none")]
    pub facing: Option<Dir>,
}

impl Enemy {
    /// An enemy with no status, trait or shield.
    pub fn new(id: EntityId, kind: EnemyKind, pos: Pos, health_percent: u8) -> Self {
        Self { id, kind, pos, health_percent, statuses: EnemyStatuses::default(), elite_trait: None, facing: None }
    }
}

pub type EnemyStatuses = FlagSet<EnemyStatus>;

impl Flag for EnemyStatus {
    fn place(self) -> u32 {
        self as u32
    }
}
