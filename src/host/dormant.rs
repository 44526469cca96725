//! Runs that nobody is playing, kept packed until a ticket asks for one.

use std::collections::BTreeMap;
use std::time::Duration;

use super::StoredRun;
use crate::protocol::{Moment, RunId};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const FINISHED_KEPT: Duration = DAY.saturating_mul(7);
const UNFINISHED_KEPT: Duration = DAY.saturating_mul(90);
/// Past this the oldest go, finished ones first.
const MAX_RUNS: usize = 200;

#[derive(Default)]
pub(super) struct DormantRuns(BTreeMap<RunId, (StoredRun, Moment)>);

impl DormantRuns {
    pub fn put(&mut self, stored: StoredRun, now: Moment) {
        self.0.insert(stored.run, (stored, now));
    }

    /// A copy, so that a run stays on the shelf if it cannot be loaded.
    pub fn get(&self, run: RunId, now: Moment) -> Option<StoredRun> {
        self.0.get(&run).map(|(stored, put)| StoredRun { idle: stored.idle + now.since(*put), ..stored.clone() })
    }

    pub fn is_unfinished(&self, run: RunId) -> bool {
        self.0.get(&run).is_some_and(|(stored, _)| !stored.summary.finished)
    }

    pub fn remove(&mut self, run: RunId) {
        self.0.remove(&run);
    }

    /// Removes the runs that are due, and names them.
    pub fn prune(&mut self, now: Moment) -> Vec<RunId> {
        let age = |(stored, put): &(StoredRun, Moment)| (stored.summary.finished, stored.idle + now.since(*put));
        let is_due = |(finished, idle)| idle > if finished { FINISHED_KEPT } else { UNFINISHED_KEPT };
        let mut pruned: Vec<_> = self.0.extract_if(.., |_, entry| is_due(age(entry))).map(|(run, _)| run).collect();
        while self.0.len() > MAX_RUNS
            && let Some((&oldest, _)) = self.0.iter().max_by_key(|(_, entry)| age(entry))
        {
            self.0.remove(&oldest);
            pruned.push(oldest);
        }
        pruned
    }
}

/// The same rule, for saved runs that a host was not given.
pub fn due_for_pruning(runs: Vec<StoredRun>) -> Vec<RunId> {
    let now = Moment::default();
    DormantRuns(runs.into_iter().map(|stored| (stored.run, (stored, now))).collect()).prune(now)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Difficulty;
    use crate::host::RunSummary;

    fn stored(run: u64, finished: bool, idle: Duration) -> StoredRun {
        let (room, serial, map) = Default::default();
        let summary = RunSummary { room, serial, finished, crew: Vec::new(), map, difficulty: Difficulty::Normal };
        let (checkpoint, journal) = Default::default();
        StoredRun { run: RunId(run), summary, checkpoint, journal, idle, tail_in_doubt: false }
    }

    #[test]
    fn finished_runs_go_after_a_week_and_unfinished_after_ninety_days() {
        let (mut dormant, start) = (DormantRuns::default(), Moment::default());
        dormant.put(stored(1, true, DAY * 6), start);
        dormant.put(stored(2, false, DAY * 6), start);
        assert_eq!(dormant.prune(start), []);
        assert_eq!(dormant.prune(start + DAY * 2), [RunId(1)]);
        assert_eq!(dormant.prune(start + DAY * 85), [RunId(2)]);
    }

    #[test]
    fn a_full_shelf_gives_up_its_oldest_finished_run() {
        let (mut dormant, start) = (DormantRuns::default(), Moment::default());
        dormant.put(stored(0, false, DAY), start);
        for run in 1..=MAX_RUNS as u64 {
            dormant.put(stored(run, true, Duration::from_secs(run)), start);
        }
        assert_eq!(dormant.prune(start), [RunId(MAX_RUNS as u64)]);
    }
}
