//! What is kept of a finished run, and the daily mine's board.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::run::Run;
use crate::game::{Difficulty, Mode, Outcome, Peril, Phase};
use crate::protocol::{BoardEntry, Millis, Name, PlayerKey, RoomName, RunId, TICK, UtcDate};

const BOARD_PLACES: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunResult {
    pub run: RunId,
    pub room: RoomName,
    pub ended_unix: u64,
    /// Those who held a seat at the end.
    pub crew: Vec<ResultPlayer>,
    pub outcome: Outcome,
    pub score: u32,
    pub seed: Option<u64>,
    pub is_daily: bool,
    pub mode: Mode,
    pub difficulty: Difficulty,
    pub peril: Peril,
    pub duration: Millis,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ResultPlayer {
    pub name: Name,
    pub key: Option<PlayerKey>,
}

impl RunResult {
    /// `None` until the run is over.
    pub(super) fn of(run: &Run, ended_unix: u64) -> Option<Self> {
        let (view, variant) = (run.world.as_view(), run.variant());
        let Phase::Ended(outcome) = view.progress.phase else { return None };
        let crew =
            run.owners().filter_map(|(seat, it)| Some(ResultPlayer { name: run.name_of(seat)?, key: it.identity.key }));
        Some(Self {
            run: run.id,
            room: run.room.clone(),
            ended_unix,
            crew: crew.collect(),
            outcome,
            score: view.score(),
            seed: variant.seed,
            is_daily: run.is_daily,
            mode: variant.mode,
            difficulty: view.progress.difficulty,
            peril: variant.peril,
            duration: (TICK * view.progress.now.0).into(),
        })
    }

    /// False for a lobby that everyone left.
    pub fn was_played(&self) -> bool {
        self.duration.0 > 0
    }

    /// The day whose mine it was.
    pub fn day(&self) -> Option<UtcDate> {
        self.seed.filter(|_| self.is_daily).map(UtcDate)
    }

    /// A player is their key, whatever name they give. One without a key has only the name.
    fn crew_identity(&self) -> Vec<Result<PlayerKey, &Name>> {
        let mut crew: Vec<_> = self.crew.iter().map(|player| player.key.ok_or(&player.name)).collect();
        crew.sort();
        crew
    }
}

/// Each crew's best run in the mines of today and yesterday, best first.
#[derive(Default)]
pub(super) struct DailyBoard(BTreeMap<u64, Vec<RunResult>>);

impl DailyBoard {
    pub fn add(&mut self, result: &RunResult, today: UtcDate) {
        let is_kept = |day: u64| [today, today.day_before()].contains(&UtcDate(day));
        self.0.retain(|&day, _| is_kept(day));
        let counts = !result.crew.is_empty() && result.was_played();
        let Some(UtcDate(day)) = result.day().filter(|day| counts && is_kept(day.0)) else { return };
        let (board, crew) = (self.0.entry(day).or_default(), result.crew_identity());
        match board.iter_mut().find(|listed| listed.crew_identity() == crew) {
            Some(listed) if listed.score >= result.score => {}
            Some(listed) => *listed = result.clone(),
            None => board.push(result.clone()),
        }
        board.sort_by_key(|listed| (Reverse(listed.score), listed.ended_unix));
        board.truncate(BOARD_PLACES);
    }

    pub fn entries(&self, day: UtcDate, visitor: Option<PlayerKey>) -> Vec<BoardEntry> {
        let entry = |result: &RunResult| BoardEntry {
            crew: result.crew.iter().map(|player| player.name.clone()).collect(),
            score: result.score,
            outcome: result.outcome,
            duration: result.duration,
            is_yours: visitor.is_some() && result.crew.iter().any(|player| player.key == visitor),
        };
        self.0.get(&day.0).into_iter().flatten().map(entry).collect()
    }
}
