//! What is kept of a finished run, and the daily mine's board.

use std::cmp::Reverse;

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

/// Each crew's best run in one day's mine, best first.
#[derive(Default)]
pub(super) struct DailyBoard(Vec<RunResult>);

impl DailyBoard {
    pub fn add(&mut self, result: &RunResult, today: UtcDate) {
        self.0.retain(|listed| listed.day() == Some(today));
        if result.day() != Some(today) || result.crew.is_empty() || !result.was_played() {
            return;
        }
        let crew = result.crew_identity();
        match self.0.iter_mut().find(|listed| listed.crew_identity() == crew) {
            Some(listed) if listed.score >= result.score => {}
            Some(listed) => *listed = result.clone(),
            None => self.0.push(result.clone()),
        }
        self.0.sort_by_key(|listed| (Reverse(listed.score), listed.ended_unix));
        self.0.truncate(BOARD_PLACES);
    }

    pub fn entries(&self, today: UtcDate, visitor: Option<PlayerKey>) -> Vec<BoardEntry> {
        let entry = |result: &RunResult| BoardEntry {
            crew: result.crew.iter().map(|player| player.name.clone()).collect(),
            score: result.score,
            outcome: result.outcome,
            duration: result.duration,
            is_yours: visitor.is_some() && result.crew.iter().any(|player| player.key == visitor),
        };
        self.0.iter().filter(|result| result.day() == Some(today)).map(entry).collect()
    }
}
