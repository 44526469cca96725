//! A player's record of one run.

use serde::{Deserialize, Serialize};

use super::feats::Feats;
use super::state::{CloseReason, SeatView};
use crate::game::{Class, Difficulty, GalleryVisit, HeroStats, Map, Mode, Outcome, Peril, Phase, Relic, Weapon};
use crate::protocol::{Millis, Name, Refusal, ReleaseCause, SeatRecord};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunRecord {
    pub ended_unix: u64,
    /// `GaveUp` if the seat was released.
    pub outcome: Outcome,
    /// Set if the player lost the seat before the run ended. They keep the ore that they had banked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub released: Option<ReleaseCause>,
    pub difficulty: Difficulty,
    pub class: Class,
    pub crew: Vec<Name>,
    pub duration: Millis,
    pub maps_reached: u8,
    pub tally: HeroStats,
    /// Releases 0.1 and 0.2 recorded no details of a campaign.
    #[serde(default, rename = "descent")]
    pub details: RunDetails,
}

/// Which mine a run was, and what the player built in it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunDetails {
    /// Release 0.2 named no mode, since it kept details only of a Descent.
    #[serde(default = "descent")]
    pub mode: Mode,
    pub peril: Peril,
    /// The seed is text, since TOML's integers stop short of the largest seeds.
    pub seed: Option<String>,
    pub relics: Vec<Relic>,
    pub is_training: bool,
    /// Releases before 0.3 kept none of these three.
    pub weapon: Option<Weapon>,
    pub score: Option<u32>,
    pub route: Vec<GalleryVisit>,
}

fn descent() -> Mode {
    Mode::Descent
}

impl Default for RunDetails {
    fn default() -> Self {
        let (peril, seed, relics, is_training, weapon, score, route) = Default::default();
        Self { mode: Mode::Campaign, peril, seed, relics, is_training, weapon, score, route }
    }
}

impl RunRecord {
    /// `None` unless the player's part in a run that had begun is over. The host's word is newer than the last view.
    pub fn of(
        reason: &CloseReason,
        last_view: Option<&SeatView>,
        from_host: Option<SeatRecord>,
        ended_unix: u64,
    ) -> Option<Self> {
        let (outcome, released) = match (reason, last_view.map(|seated| seated.scene.view.progress.phase)) {
            (CloseReason::RunEnded, Some(Phase::Ended(outcome))) => (outcome, None),
            (CloseReason::Left | CloseReason::Refused(Refusal::Left), _) => (Outcome::GaveUp, Some(ReleaseCause::Left)),
            (CloseReason::Refused(Refusal::Kicked), _) => (Outcome::GaveUp, Some(ReleaseCause::Kicked)),
            (CloseReason::Refused(Refusal::Expired { .. }), _) => (Outcome::GaveUp, Some(ReleaseCause::Expired)),
            _ => return None,
        };
        let seen =
            || last_view.and_then(|SeatView { scene, seat, .. }| SeatRecord::of(&scene.view, &scene.roster, *seat));
        let SeatRecord {
            difficulty,
            class,
            crew,
            duration,
            maps_reached,
            stats: mut tally,
            mode,
            peril,
            seed,
            relics,
            weapon,
            score,
            route,
        } = from_host.or_else(seen)?;
        if let CloseReason::Refused(Refusal::Expired { ore_kept, .. }) = reason {
            tally.share = *ore_kept;
        }
        let is_training = last_view.is_some_and(|seated| Map::is_training(&seated.terrain.name));
        let seed = seed.map(|seed| seed.to_string());
        let details = RunDetails { mode, peril, seed, relics, is_training, weapon, score, route };
        Some(Self { ended_unix, outcome, released, difficulty, class, crew, duration, maps_reached, tally, details })
    }
}

impl Feats {
    /// Training counts for nothing. A record from before bosses were counted has one for each gallery that it cleared.
    pub fn of(records: &[RunRecord]) -> Self {
        records.iter().filter(|run| !run.details.is_training).fold(Self::default(), |feats, run| {
            let cleared = run.maps_reached.saturating_sub((run.outcome != Outcome::Won).into());
            let bosses = if run.details.score.is_some() { run.tally.bosses } else { cleared };
            feats.with_run(&HeroStats { bosses, ..run.tally.clone() }, &run.details.relics)
        })
    }
}
