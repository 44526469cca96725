//! Runs that nobody is playing. They stay packed until someone is let in, and are deleted when they grow old.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use super::output::RunDeletionCause;
use super::run::{Party, RunAccess};
use super::stored::StoredRun;
use crate::protocol::{Moment, PARTY_KEPT, Refusal, RunId};

const HOUR: Duration = Duration::from_secs(60 * 60);
/// These count only hours in which a host was running, so a wrong clock cannot use them up.
const FINISHED_KEPT_HOURS: u32 = 7 * 24;
const UNFINISHED_KEPT_HOURS: u32 = 90 * 24;
const MAX_RUNS: usize = 200;

/// Past the limit, the first go first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum RunWorth {
    LeftLobby,
    Lobby,
    Finished,
    /// Its crew may only have dropped, and its name would be anyone's.
    FreshPrivateLobby,
    Unfinished,
}

pub(super) struct DormantRun {
    pub stored: StoredRun,
    /// Who may enter, or what every ticket is told if this host will not play the run.
    pub access: Result<RunAccess, Refusal>,
    /// When `stored.age` was measured.
    pub since: Moment,
    /// Whether the run was live in this process. If not, its players have yet to be told of the restart.
    pub was_live: bool,
    /// Whether its crew ever left the lobby.
    pub was_played: bool,
    pub hours: u32,
    /// The crew, if the run finished in this process. A host that is started anew goes by its own flags.
    pub party: Option<Party>,
}

impl DormantRun {
    pub fn idle(&self, now: Moment) -> Duration {
        self.stored.idle().saturating_add(now.since(self.since))
    }

    /// A run that failed to load may yet be recovered, so only the host's owner deletes it.
    fn may_be_pruned(&self) -> bool {
        !matches!(self.access, Err(Refusal::RunDamaged | Refusal::RoomFailed))
    }

    fn worth(&self, now: Moment) -> RunWorth {
        let is_private = self.access.as_ref().is_ok_and(|access| !access.privacy.is_listed());
        match (self.was_played, self.stored.summary.finished) {
            (false, true) => RunWorth::LeftLobby,
            (false, false) if is_private && self.idle(now) < PARTY_KEPT => RunWorth::FreshPrivateLobby,
            (false, false) => RunWorth::Lobby,
            (true, true) => RunWorth::Finished,
            (true, false) => RunWorth::Unfinished,
        }
    }

    fn is_too_old(&self) -> bool {
        self.hours > if self.stored.summary.finished { FINISHED_KEPT_HOURS } else { UNFINISHED_KEPT_HOURS }
    }
}

#[derive(Default)]
pub(super) struct DormantRuns {
    runs: BTreeMap<RunId, DormantRun>,
    /// The moment up to which `hours` have been counted.
    counted_to: Moment,
}

impl DormantRuns {
    pub fn insert(&mut self, run: DormantRun) {
        self.runs.insert(run.stored.run, run);
    }

    pub fn get(&self, run: RunId) -> Option<&DormantRun> {
        self.runs.get(&run)
    }

    pub fn remove(&mut self, run: RunId) -> Option<DormantRun> {
        self.runs.remove(&run)
    }

    pub fn iter(&self) -> impl Iterator<Item = &DormantRun> {
        self.runs.values()
    }

    pub fn hours(&self) -> Vec<(RunId, u32)> {
        self.runs.iter().filter(|(_, run)| run.hours > 0).map(|(&id, run)| (id, run.hours)).collect()
    }

    /// Adds the whole hours that have passed to every run. True if that changed any.
    pub fn count_hours(&mut self, now: Moment) -> bool {
        let passed = u32::try_from(now.since(self.counted_to).as_secs() / HOUR.as_secs()).unwrap_or(u32::MAX);
        self.counted_to = self.counted_to + HOUR * passed;
        self.runs.values_mut().for_each(|run| run.hours = run.hours.saturating_add(passed));
        passed > 0 && !self.runs.is_empty()
    }

    /// The next run to delete. Of equal worth, the oldest goes first.
    pub fn next_to_prune(&self, now: Moment) -> Option<(RunId, RunDeletionCause)> {
        let prunable = || self.iter().filter(|run| run.may_be_pruned());
        if let Some(old) = prunable().find(|run| run.is_too_old()) {
            return Some((old.stored.run, RunDeletionCause::TooOld));
        }
        let worth = |run: &&DormantRun| (run.worth(now), Reverse((run.hours, run.idle(now))));
        let least = prunable().min_by_key(worth).filter(|_| prunable().count() > MAX_RUNS)?;
        Some((least.stored.run, RunDeletionCause::TooMany))
    }
}
