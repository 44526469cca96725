//! An enemy as the crew sees it, and how it is sent so that the first release can show it too.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use strum::IntoEnumIterator;

use super::{Dir, Effect, EliteTrait, EnemyKind, EnemyStatus, EntityId, Pos};

/// An enemy that the crew can see.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "EncodedEnemy", into = "EncodedEnemy")]
pub struct Enemy {
    pub id: EntityId,
    pub kind: EnemyKind,
    pub pos: Pos,
    pub health_percent: u8,
    /// The one status that the campaign shows.
    pub effect: Option<Effect>,
    /// Empty in the campaign.
    pub statuses: EnemyStatuses,
    pub elite_trait: Option<EliteTrait>,
    /// Where its shield points, if it has one.
    pub facing: Option<Dir>,
}

impl Enemy {
    /// One with no status, trait or shield.
    pub fn new(id: EntityId, kind: EnemyKind, pos: Pos, health_percent: u8) -> Self {
        let statuses = EnemyStatuses::default();
        Self { id, kind, pos, health_percent, effect: None, statuses, elite_trait: None, facing: None }
    }
}

/// An [`Enemy`] on the wire. `k` is always a kind of the first release, and `n` the true kind where that differs.
#[derive(Serialize, Deserialize)]
struct EncodedEnemy {
    i: EntityId,
    k: EnemyKind,
    p: Pos,
    h: u8,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    e: Option<Effect>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    n: Option<EnemyKind>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    t: Option<EliteTrait>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    f: Option<Dir>,
    #[serde(default, skip_serializing_if = "EnemyStatuses::is_empty")]
    s: EnemyStatuses,
}

impl From<Enemy> for EncodedEnemy {
    fn from(Enemy { id, kind, pos, health_percent, effect, statuses, elite_trait, facing }: Enemy) -> Self {
        let (k, n) = (kind.stand_in(), kind.row().stand_in.map(|_| kind));
        Self { i: id, k, p: pos, h: health_percent, e: effect, n, t: elite_trait, f: facing, s: statuses }
    }
}

impl From<EncodedEnemy> for Enemy {
    fn from(EncodedEnemy { i, k, p, h, e, n, t, f, s }: EncodedEnemy) -> Self {
        // A kind from a later release is read as a crawler, and its stand-in is the better guess.
        let kind = n.filter(|kind| kind.row().stand_in.is_some()).unwrap_or(k);
        Self { id: i, kind, pos: p, health_percent: h, effect: e, statuses: s, elite_trait: t, facing: f }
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
