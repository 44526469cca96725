//! A run as bytes: a checkpoint, and journal entries with the changes since.

use std::borrow::Cow;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::migrations::{FORMAT, MigrationError, migrate};
use super::run::{RestartLoss, Run, RunChange};
use super::stored::{BootId, HostStopMode, SaveIntegrity, StoredRun};
use crate::game::RULES_VERSION;
use crate::protocol::{DecodeError, decode, deflate, deflate_quickly, encode, inflate};

/// Two hosts that agree on these make the same run of the same changes.
pub(super) const REPLICA_RULES: (u32, u32) = (FORMAT, RULES_VERSION);
const MAX_CHECKPOINT: usize = 32 * 1024 * 1024;

/// Why a stored run cannot be resumed.
#[derive(Debug, thiserror::Error)]
pub enum RunLoadError {
    #[error("it was saved by a newer Emberline (run format {0}); upgrade to open it")]
    NewerFormat(u32),
    #[error("it was saved by a newer Emberline (rules version {0}); upgrade to open it")]
    NewerRules(u32),
    #[error("it is damaged: {0}")]
    Damaged(#[from] DecodeError),
    #[error("it is damaged: {0}")]
    Unmigratable(#[from] MigrationError),
    #[error("it is damaged: its parts contradict each other")]
    Inconsistent,
}

#[derive(Serialize, Deserialize)]
struct Checkpoint<'a> {
    format: u32,
    rules_version: u32,
    /// The journal goes on from the entry after this one.
    entry: u64,
    /// Set if nothing was going to follow this checkpoint.
    stop: Option<HostStopMode>,
    #[serde(default)]
    boot: Option<BootId>,
    /// Set for a run whose players have yet to be told of a restart: what that restart cost.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    untold_loss: Option<RestartLoss>,
    run: Cow<'a, Run>,
}

#[derive(Serialize, Deserialize)]
struct JournalEntry<'a> {
    #[serde(rename = "n")]
    number: u64,
    #[serde(rename = "c")]
    changes: Cow<'a, [RunChange]>,
}

pub(super) fn encode_checkpoint(
    run: &Run,
    entry: u64,
    stop: Option<HostStopMode>,
    boot: Option<&BootId>,
    untold_loss: RestartLoss,
) -> Bytes {
    let (format, rules_version, run, boot) = (FORMAT, RULES_VERSION, Cow::Borrowed(run), boot.cloned());
    let untold_loss = Some(untold_loss).filter(|&loss| loss != RestartLoss::Nothing);
    // The last one may be kept for weeks, and the others for seconds.
    let pack = if stop.is_some() { deflate } else { deflate_quickly };
    pack(&encode(&Checkpoint { format, rules_version, entry, stop, boot, untold_loss, run })).into()
}

pub(super) fn encode_journal_entry(number: u64, changes: &[RunChange]) -> Bytes {
    encode(&JournalEntry { number, changes: changes.into() })
}

/// A stored run with its journal replayed.
pub(super) struct LoadedRun {
    pub run: Run,
    /// The number of the last journal entry.
    pub entry: u64,
    pub stop: Option<HostStopMode>,
    pub loss: RestartLoss,
    /// Whether the checkpoint alone gives that `loss`, whatever state a later host finds the save in.
    pub is_settled: bool,
}

impl LoadedRun {
    /// A checkpoint that is settled.
    pub fn settled_checkpoint(&self) -> Bytes {
        let Self { ref run, entry, stop, loss, .. } = *self;
        let (entry, untold_loss, run) = (entry.wrapping_add(1), Some(loss), Cow::Borrowed(run));
        let (format, rules_version) = (FORMAT, RULES_VERSION);
        deflate(&encode(&Checkpoint { format, rules_version, entry, stop, boot: None, untold_loss, run })).into()
    }
}

impl StoredRun {
    /// Whether this release can resume it.
    pub fn check(&self) -> Result<(), RunLoadError> {
        self.load(None).map(drop)
    }

    /// Fails only for a run from a newer release, which this one must not write over.
    pub fn check_version(&self) -> Result<(), RunLoadError> {
        match inflate(&self.checkpoint, MAX_CHECKPOINT).map(|bytes| check_versions(&bytes)) {
            Ok(Err(newer @ (RunLoadError::NewerFormat(_) | RunLoadError::NewerRules(_)))) => Err(newer),
            _ => Ok(()),
        }
    }

    /// `this_boot` names the machine's present boot.
    pub(super) fn load(&self, this_boot: Option<&BootId>) -> Result<LoadedRun, RunLoadError> {
        let bytes = inflate(&self.checkpoint, MAX_CHECKPOINT)?;
        let is_older = check_versions(&bytes)? < FORMAT;
        let bytes = if is_older { migrate(&bytes)? } else { bytes };
        let Checkpoint { rules_version, mut entry, stop, boot, untold_loss, run, .. } = decode(&bytes)?;
        let mut run = run.into_owned();
        if run.id != self.run || !run.is_consistent() {
            return Err(RunLoadError::Inconsistent);
        }
        if rules_version < RULES_VERSION {
            run.world.adopt_present_rules();
        }
        let has_rebooted = boot.as_ref().zip(this_boot).map(|(then, now)| then != now);
        let settled_loss = untold_loss.or(stop.map(|_| RestartLoss::Nothing));
        let mut loss = match self.integrity {
            SaveIntegrity::RolledBack => RestartLoss::OlderSave,
            _ if let Some(loss) = settled_loss => loss,
            SaveIntegrity::NoLog => RestartLoss::OlderSave,
            SaveIntegrity::TailDamaged => RestartLoss::LastSeconds,
            integrity if has_rebooted.unwrap_or(integrity == SaveIntegrity::PredatesBoot) => RestartLoss::LastSeconds,
            _ => RestartLoss::Nothing,
        };
        for bytes in &self.journal {
            // A skipped number is a write that failed. Older rules gave these inputs another result.
            let next = decode::<JournalEntry>(bytes).ok().filter(|next| Some(next.number) == entry.checked_add(1));
            let Some(next) = next.filter(|_| rules_version == RULES_VERSION) else {
                loss = loss.max(RestartLoss::LastSeconds);
                break;
            };
            entry = next.number;
            next.changes.iter().for_each(|change| run.apply(change));
        }
        Ok(LoadedRun { run, entry, stop, loss, is_settled: settled_loss == Some(loss) })
    }
}

/// Reads the versions alone, since a newer checkpoint may not have today's shape. Returns the format.
fn check_versions(checkpoint: &[u8]) -> Result<u32, RunLoadError> {
    #[derive(Deserialize)]
    struct Versions {
        format: u32,
        #[serde(default)]
        rules_version: u32,
    }
    match decode(checkpoint)? {
        Versions { format, .. } if format > FORMAT => Err(RunLoadError::NewerFormat(format)),
        Versions { rules_version, .. } if rules_version > RULES_VERSION => Err(RunLoadError::NewerRules(rules_version)),
        Versions { format, .. } => Ok(format),
    }
}
