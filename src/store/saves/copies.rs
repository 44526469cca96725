//! A second copy of each run's latest checkpoint, in a file of its own, so that damage to the database loses no run.
//!
//! A copy is written only after the database has synced that checkpoint. So a copy that is newer than the database
//! shows that the database has gone back.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::folder;
use super::rows::RunRow;
use crate::protocol::{RunId, decode, encode};
use crate::store::file::{FileError, FileProblem, create_private_dir};

/// What each run's copy is to become. `None` removes it.
pub(super) type CopyUpdates = BTreeMap<RunId, Option<RunRow>>;

fn path_of(folder: &Path, run: RunId) -> PathBuf {
    folder.join(format!("{}.run", run.0))
}

/// The copies that pass their checksums.
pub(super) fn read_all(folder: &Path) -> BTreeMap<RunId, RunRow> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let rows = paths.filter(|path| path.extension().is_some_and(|extension| extension == "run"));
    let rows = rows.filter_map(|path| decode::<RunRow>(&fs::read(path).ok()?).ok());
    rows.filter(|row| row.summary().is_some()).map(|row| (row.id(), row)).collect()
}

/// Copies are not synced: one is needed only when the database, which is, has been damaged.
pub(super) fn update(folder: &Path, updates: &CopyUpdates) -> Result<(), FileError> {
    updates.iter().try_for_each(|(&run, row)| {
        let path = path_of(folder, run);
        let Some(row) = row else { return folder::remove(&path) };
        let write = || {
            create_private_dir(folder)?;
            let mut draft = NamedTempFile::new_in(folder)?;
            draft.write_all(&encode(row))?;
            Ok(draft.persist(&path).map(drop)?)
        };
        write().map_err(|error| FileProblem::Write(error).at(&path))
    })
}
