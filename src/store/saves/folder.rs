//! The files in a saves folder, and the lock that gives them to one process.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::error::SaveError;
use crate::host::SavedHostState;
use crate::store::clock::unix_now;
use crate::store::file::{self, Durability, FileError, FileProblem, create_private_dir};

/// A host that was just told to stop has its lock a moment longer, and `is_in_use` takes it for an instant.
const LOCK_WITHIN: Duration = Duration::from_secs(1);
const STATE_VERSION: u32 = 1;

#[derive(Clone, Debug)]
pub struct SaveFolder(PathBuf);

#[derive(Default, Serialize, Deserialize)]
struct HostStateFile {
    version: u32,
    #[serde(flatten)]
    state: SavedHostState,
}

impl SaveFolder {
    pub fn at(path: &Path) -> Self {
        Self(path.to_owned())
    }

    pub(super) fn database(&self) -> PathBuf {
        self.0.join("runs.sqlite")
    }

    /// SQLite's write-ahead log, which holds the latest writes.
    pub(super) fn log(&self) -> PathBuf {
        self.0.join("runs.sqlite-wal")
    }

    pub(super) fn log_index(&self) -> PathBuf {
        self.0.join("runs.sqlite-shm")
    }

    pub(super) fn records(&self) -> PathBuf {
        self.0.join("results.sqlite")
    }

    pub(super) fn copies(&self) -> PathBuf {
        self.0.join("copies")
    }

    pub(super) fn state_path(&self) -> PathBuf {
        self.0.join("state.toml")
    }

    pub(super) fn lock_path(&self) -> PathBuf {
        self.0.join("runs.lock")
    }

    pub(super) fn lock(&self) -> Result<File, SaveError> {
        let (lock, began) = (file::lock_file(&self.lock_path())?, Instant::now());
        while let Err(error) = lock.try_lock() {
            match error {
                TryLockError::WouldBlock if began.elapsed() < LOCK_WITHIN => std::thread::sleep(LOCK_WITHIN / 100),
                TryLockError::WouldBlock => return Err(SaveError::InUse(self.database())),
                TryLockError::Error(error) => return Err(FileProblem::Write(error).at(&self.database()).into()),
            }
        }
        Ok(lock)
    }

    pub fn is_in_use(&self) -> bool {
        File::open(self.lock_path()).is_ok_and(|lock| lock.try_lock_shared().is_err())
    }

    pub fn read_state(&self) -> Result<SavedHostState, FileError> {
        let read = file::read_versioned::<HostStateFile>(&self.state_path(), STATE_VERSION);
        Ok(file::unless_absent(read)?.unwrap_or_default().state)
    }

    pub(super) fn write_state(&self, state: &SavedHostState) -> Result<(), FileError> {
        let file = HostStateFile { version: STATE_VERSION, state: state.clone() };
        file::write_toml(&self.state_path(), &file, Durability::PowerCut)
    }

    /// Gives the state a second name in `folder`. It must not go missing, which would revive revoked invites.
    pub(super) fn keep_state_in(&self, folder: &Path) -> Result<(), FileError> {
        let (from, to) = (self.state_path(), Self::at(folder).state_path());
        let kept = fs::hard_link(&from, &to).or_else(|_| fs::copy(&from, &to).map(drop));
        kept.map_err(|error| FileProblem::Write(error).at(&to))
    }

    /// Makes a new folder within this one, for files that are taken out of use.
    pub(super) fn make_aside(&self, reason: &str) -> Result<PathBuf, FileError> {
        let prefix = format!("{reason}-{}-", unix_now());
        let made = tempfile::Builder::new().prefix(&prefix).rand_bytes(3).tempdir_in(&self.0);
        made.map(tempfile::TempDir::keep).map_err(|error| FileProblem::Write(error).at(&self.0))
    }

    /// Gives the database and its log a second name in `folder`. A link needs no reading, which a bad sector would fail.
    pub(super) fn keep_database_in(&self, folder: &Path) -> Result<(), FileError> {
        let target = Self::at(folder);
        for (from, to) in [(self.database(), target.database()), (self.log(), target.log())] {
            let copy = |_| fs::copy(&from, &to).and_then(|_| File::options().write(true).open(&to)?.sync_all());
            ignore_missing(fs::hard_link(&from, &to).or_else(copy)).map_err(|it| FileProblem::Write(it).at(&to))?;
            file::sync_name(&to);
        }
        Ok(())
    }

    /// Copies the database and its log into `folder`.
    pub(super) fn copy_database_to(&self, folder: &Path) -> Result<Self, FileError> {
        let target = Self::at(folder);
        for (from, to) in [(self.database(), target.database()), (self.log(), target.log())] {
            let copied = create_private_dir(folder).and_then(|()| fs::copy(&from, &to).map(drop));
            ignore_missing(copied).map_err(|error| FileProblem::Write(error).at(&to))?;
        }
        Ok(target)
    }
}

pub(super) fn move_into(path: &Path, folder: &Path) -> Result<(), FileError> {
    let moved = fs::rename(path, folder.join(path.file_name().unwrap_or_default()));
    ignore_missing(moved).map_err(|error| FileProblem::Write(error).at(path))
}

pub(super) fn remove(path: &Path) -> Result<(), FileError> {
    ignore_missing(fs::remove_file(path)).map_err(|error| FileProblem::Write(error).at(path))
}

fn ignore_missing(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
