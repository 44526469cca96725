//! What each save holds, so that no write destroys play that exists nowhere else.

use std::collections::BTreeMap;

use super::invariant::{Invariant, InvariantViolation, Verdict};
use super::run_history::{CheckedRunHistory, PLAYED_ALONE};
use crate::game::GameTime;
use crate::host::{SaveContents, SaveOp, StoredRun};
use crate::protocol::{BranchId, RunId, TICK};

/// The latest checkpoint of each unfinished run in one save.
#[derive(Default)]
pub(super) struct StoredCopies(BTreeMap<RunId, StoredRun>);

/// A stored run's branch if it has voters, and its world's clock. Reading one is slow.
fn extent(stored: &StoredRun) -> Result<(Option<BranchId>, GameTime), InvariantViolation> {
    stored.extent().ok_or_else(|| Invariant::NoFault.broken("a checkpoint that cannot be read"))
}

impl StoredCopies {
    pub fn of(contents: &SaveContents) -> Self {
        let unfinished = contents.runs.iter().filter(|stored| !stored.summary.finished);
        Self(unfinished.map(|stored| (stored.run, stored.clone())).collect())
    }

    /// Whatever a batch writes over must be in the run that replaces it, or in another in the same save.
    pub fn write(&mut self, ops: &[SaveOp], runs: &BTreeMap<RunId, CheckedRunHistory>) -> Verdict {
        let mut replaced = Vec::new();
        for op in ops {
            match op {
                SaveOp::Checkpoint { run, summary, bytes } => {
                    let new = StoredRun::new(*run, summary.clone(), bytes.clone());
                    let old = if summary.finished { self.0.remove(run) } else { self.0.insert(*run, new.clone()) };
                    let may_be_other_play = runs.get(run).is_some_and(CheckedRunHistory::has_branched);
                    replaced.extend(old.filter(|_| may_be_other_play).zip(Some(Some(new))));
                }
                SaveOp::Delete { run } => replaced.extend(self.0.remove(run).zip(Some(None))),
                SaveOp::Journal { .. } | SaveOp::State(_) => {}
            }
        }
        for (old, new) in replaced {
            let ((branch, clock), new) = (extent(&old)?, new.as_ref().map(extent).transpose()?);
            let shared = match (branch.unwrap_or_default(), new.map(|(branch, _)| branch.unwrap_or_default())) {
                (branch, Some(new)) if branch == new => Some(clock),
                (branch, new) => new.and_then(|new| runs.get(&old.run)?.parting(branch, new)),
            };
            let lost = TICK * clock.0.saturating_sub(shared.unwrap_or_default().0);
            let mut others = self.0.values().filter(|other| other.run != old.run).filter_map(StoredRun::extent);
            let is_safe = lost <= PLAYED_ALONE || others.any(|(branch, kept)| branch.is_none() && kept >= clock);
            Invariant::PlayedCopyKept.demand(is_safe, || format!("{lost:?} of play were written over"))?;
        }
        Ok(())
    }
}
