//! An enemy as the crew sees it.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use strum::IntoEnumIterator;

use super::{Dir, EliteTrait, EnemyKind, EnemyStatus, EntityId, Pos};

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

/// A set of [`EnemyStatus`]es: one byte on the wire, and a list of names in JSON.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EnemyStatuses(u8);

impl EnemyStatuses {
    pub fn has(self, status: EnemyStatus) -> bool {
        self.0 >> status as u8 & 1 == 1
    }

    pub fn is_empty(&self) -> bool {
        self.0 == 0
    }

    pub fn iter(self) -> impl Iterator<Item = EnemyStatus> {
        EnemyStatus::iter().filter(move |&status| self.has(status))
    }
}

impl FromIterator<EnemyStatus> for EnemyStatuses {
    fn from_iter<I: IntoIterator<Item = EnemyStatus>>(statuses: I) -> Self {
        Self(statuses.into_iter().fold(0, |bits, status| bits | 1 << status as u8))
    }
}

impl Serialize for EnemyStatuses {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() { serializer.collect_seq(self.iter()) } else { self.0.serialize(serializer) }
    }
}

impl<'de> Deserialize<'de> for EnemyStatuses {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            Vec::deserialize(deserializer).map(Self::from_iter)
        } else {
            u8::deserialize(deserializer).map(Self)
        }
    }
}
