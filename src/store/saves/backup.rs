//! Copying a save out of its folder, and putting such a copy back.

use std::path::{Path, PathBuf};

use super::error::SaveError;
use super::file::{install, snapshot};
use super::folder::{self, SaveFolder};
use super::read::SaveScan;
use super::rows;
use crate::host::{RunLoadError, SavedHostState, StoredRun};
use crate::protocol::RunId;
use crate::store::clock::unix_now;

/// A copy of a save, in which every run has been loaded to check it.
pub struct SaveBackup {
    folder: SaveFolder,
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
        Self::verify(target)
    }

    pub fn verify(folder: &Path) -> Result<Self, SaveError> {
        let folder = SaveFolder::at(folder);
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
        Ok(Self { state: folder.read_state()?, folder, runs, unloadable })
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
        // An invite that was revoked after the backup stays revoked.
        let mut state = self.state.clone();
        let lost = |_| SavedHostState { invites_reset_at: Some(unix_now()), ..SavedHostState::default() };
        let replaced = target.read_state().unwrap_or_else(lost);
        state.invites_reset_at = state.invites_reset_at.max(replaced.invites_reset_at);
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
        Ok(aside)
    }
}

fn copy_database(source: &SaveFolder, target: &SaveFolder) -> Result<(), SaveError> {
    if !source.database().exists() {
        return Err(SaveError::Missing(source.database()));
    }
    install(target, snapshot(&rows::connect(&source.database())?, &target.database())?)
}
