//! What one hero has gained in a run.

use serde::{Deserialize, Serialize};

use super::{GameTime, MAX_RANK, Relic, Weapon};

/// One hero's weapon, relics and picks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Build {
    /// `None` for the first of the class.
    pub weapon: Option<Weapon>,
    /// In the order of their picks. A relic is here once for each of its ranks.
    pub relics: Vec<Relic>,
    /// The pick that is waiting. It waits for its owner as long as they like.
    pub offer: Option<[Relic; 3]>,
    /// Picks that are waiting, `offer` included.
    pub owed: u8,
    pub dodge_ready_at: GameTime,
    /// Nothing can hurt the hero before this.
    pub dodges_until: GameTime,
    /// Damage is taken from this before health.
    pub barrier: u16,
    /// Maximum health won as galleries' rewards.
    pub vigour: u16,
    /// When a dead hero returns. Until then they ride the cart as a wisp: either ability key chills and marks an
    /// enemy, and they can work the throttle.
    pub returns_at: Option<GameTime>,
    /// How often the hero has been downed in this gallery, with their player in control.
    pub falls: u8,
    /// Bots will not revive the hero from the present fall. It is settled at the fall, so a drop changes nothing.
    pub is_left_down: bool,
}

impl Build {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Zero for a relic that the hero lacks.
    pub fn rank(&self, relic: Relic) -> u8 {
        rank_among(&self.relics, relic)
    }

    /// The rank that one more pick of it would give.
    pub fn next_rank(&self, relic: Relic) -> u8 {
        (self.rank(relic) + 1).min(MAX_RANK)
    }

    pub fn ranked(&self) -> impl Iterator<Item = (Relic, u8)> + Clone {
        ranked(&self.relics)
    }

    /// A hero has one at most, since it is their attack.
    pub fn fusion(&self) -> Option<Relic> {
        self.relics.iter().copied().find(|relic| relic.parts().is_some())
    }

    /// Whether the hero has no fusion yet, and both parts of this one above their first rank.
    pub fn can_fuse(&self, fusion: Relic) -> bool {
        let ranks = fusion.parts().map(|parts| parts.map(|part| self.rank(part)));
        self.fusion().is_none() && ranks.is_some_and(|[one, other]| one.min(other) >= 2)
    }
}

fn rank_among(picks: &[Relic], relic: Relic) -> u8 {
    picks.iter().filter(|&&pick| pick == relic).take(MAX_RANK.into()).count() as u8
}

/// Each relic of these picks once, with its rank.
pub fn ranked(picks: &[Relic]) -> impl Iterator<Item = (Relic, u8)> + Clone {
    let firsts = picks.iter().enumerate().filter(|&(place, relic)| !picks[..place].contains(relic));
    firsts.map(|(_, &relic)| (relic, rank_among(picks, relic)))
}
