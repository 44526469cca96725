//! Copying a save out of its folder, and putting such a copy back.

use std::path::{Path, PathBuf};

use super::error::SaveError;
use super::file::{install, snapshot};
use super::folder::{self, SaveFolder};
use super::read::SaveScan;
use super::records::HostRecords;
use super::rows;
use crate::host::{RunLoadError, SavedHostState, StoredRun};
use crate::protocol::RunId;
use crate::store::clock::unix_now;

/// A copy of a save, in which every run has been loaded to check it.
pub struct SaveBackup {
    folder: SaveFolder,
    records: HostRecords,
    pub runs: Vec<StoredRun>,
    pub state: SavedHostState,
    /// Runs that were copied whole, and that this release cannot resume.
    pub unloadable: Vec<(RunId, RunLoadError)>,
}

impl SaveBackup {
    /// Copies one moment of the save in `saves`. A host may be writing to it meanwhile.
    pub fn make(saves: &Path, target: &Path) -> Result<Self, SaveError> {
        let (source, copy) = (SaveFolder::at(saves), SaveFolder::at(target));
        copy_database(&source, &copy)?;
        copy.write_state(&source.read_state()?)?;
        HostRecords::in_saves(saves).copy_to(&HostRecords::in_saves(target))?;
        Self::verify(target)
    }

    pub fn verify(folder: &Path) -> Result<Self, SaveError> {
        let (records, folder) = (HostRecords::in_saves(folder), SaveFolder::at(folder));
        records.latest_results(1)?;
        let path = folder.database();
        if !path.exists() {
            return Err(SaveError::Missing(path));
        }
        let scan = SaveScan::of(&folder)?;
        if let Some(cause) = scan.fault {
            return Err(SaveError::BadBackup { path, cause });
        }
        let runs = scan.stored_runs();
        let unloadable = runs.iter().filter_map(|run| Some((run.run, run.check().err()?))).collect();
        Ok(Self { state: folder.read_state()?, folder, records, runs, unloadable })
    }

    /// Replaces the save in `saves`, which no host may be using. Returns the folder that the old files went to.
    /// `also` moves any other files there, while the save is locked.
    pub fn restore(
        &self,
        saves: &Path,
        also: impl FnOnce(&Path) -> Result<(), SaveError>,
    ) -> Result<PathBuf, SaveError> {
        let target = SaveFolder::at(saves);
        let _lock = target.lock()?;
        let draft = snapshot(&rows::connect(&self.folder.database())?, &target.database())?;
        // An invite that was revoked after the backup stays revoked, and a ban or a private room stays too.
        let mut state = self.state.clone();
        let lost = |_| SavedHostState { invites_reset_at: Some(unix_now()), ..SavedHostState::default() };
        let replaced = target.read_state().unwrap_or_else(lost);
        state.invites_reset_at = state.invites_reset_at.max(replaced.invites_reset_at);
        state.private_rooms.extend(replaced.private_rooms);
        state.sanctions.retain(|sanction| !replaced.sanctions.contains(sanction));
        state.sanctions.extend(replaced.sanctions);
        for (room, count) in replaced.revocations {
            state.revocations.entry(room).and_modify(|earlier| *earlier = count.max(*earlier)).or_insert(count);
        }
        let aside = target.make_aside("replaced")?;
        also(&aside)?;
        // The copies stay, so that the next host sees which runs have gone back and tells their players.
        for path in [target.database(), target.log(), target.state_path()] {
            folder::move_into(&path, &aside)?;
        }
        target.write_state(&state)?;
        install(&target, draft)?;
        if self.records.exists() {
            let records = HostRecords::in_saves(saves);
            records.move_into(&aside)?;
            self.records.copy_to(&records)?;
        }
        Ok(aside)
    }
}

fn copy_database(source: &SaveFolder, target: &SaveFolder) -> Result<(), SaveError> {
    if !source.database().exists() {
        return Err(SaveError::Missing(source.database()));
    }
    install(target, snapshot(&rows::connect(&source.database())?, &target.database())?)
}
