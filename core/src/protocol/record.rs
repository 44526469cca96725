//! What one player has achieved in a run.

use serde::{Deserialize, Serialize};

use super::roster::Roster;
use super::text::Name;
use super::time::{Millis, TICK};
use crate::game::{Class, Difficulty, GalleryVisit, HeroStats, Mode, Peril, Relic, SeatId, View, Weapon};

/// One seat's part in a run so far. The host keeps it for a player who loses their seat while away.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeatRecord {
    pub difficulty: Difficulty,
    pub class: Class,
    pub crew: Vec<Name>,
    pub duration: Millis,
    pub maps_reached: u8,
    #[serde(rename = "tally")]
    pub stats: HeroStats,
    pub mode: Mode,
    pub peril: Peril,
    pub seed: Option<u64>,
    pub relics: Vec<Relic>,
    #[serde(default)]
    pub weapon: Option<Weapon>,
    #[serde(default)]
    pub score: Option<u32>,
    #[serde(default)]
    pub route: Vec<GalleryVisit>,
}

impl SeatRecord {
    /// `None` if the run has not begun.
    pub fn of(view: &View, roster: &Roster, seat: SeatId) -> Option<Self> {
        let (progress, hero) = (&view.progress, view.hero(seat)?);
        (progress.now.0 > 0).then(|| Self {
            difficulty: progress.difficulty,
            class: hero.class,
            crew: roster.members.iter().map(|member| member.name.clone()).collect(),
            duration: (TICK * progress.now.0).into(),
            maps_reached: progress.map.saturating_add(1),
            stats: hero.tally.clone(),
            mode: view.progress.mode,
            peril: view.mine.peril,
            seed: roster.seed,
            relics: hero.build.relics.clone(),
            weapon: Some(hero.weapon()),
            score: Some(view.score()),
            route: view.mine.route.clone(),
        })
    }
}
