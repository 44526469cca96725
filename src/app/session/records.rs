//! Where a player's records and codex are kept: on their own machine, or for a guest by ssh on the host.

use tokio::task::block_in_place;

use crate::app::AppError;
use crate::client::{Codex, RunRecord};
use crate::protocol::PlayerKey;
use crate::store::{HostRecords, UserFiles};

/// Guests share their threads, so each makes way for the others while it waits for the disk.
pub enum PlayerRecords {
    AtHome(UserFiles),
    OnHost(HostRecords, PlayerKey),
}

impl PlayerRecords {
    pub(super) fn runs(&self) -> Result<Vec<RunRecord>, AppError> {
        Ok(match self {
            Self::AtHome(home) => home.records()?,
            Self::OnHost(host, key) => block_in_place(|| host.records_of(*key))?,
        })
    }

    pub(super) fn add_run(&self, run: RunRecord) -> Result<(), AppError> {
        match self {
            Self::AtHome(home) => Ok(home.add_record(run)?),
            Self::OnHost(host, key) => Ok(block_in_place(|| host.add_record_of(*key, &run))?),
        }
    }

    pub(super) fn codex(&self) -> Result<Codex, AppError> {
        Ok(match self {
            Self::AtHome(home) => home.codex()?,
            Self::OnHost(host, key) => block_in_place(|| host.codex_of(*key))?,
        })
    }

    pub(super) fn add_to_codex(&self, seen: &Codex) -> Result<(), AppError> {
        match self {
            Self::AtHome(home) => Ok(home.add_to_codex(seen)?),
            Self::OnHost(host, key) => Ok(block_in_place(|| host.add_to_codex_of(*key, seen))?),
        }
    }
}
