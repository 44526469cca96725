//! What can be wrong with a save.

use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

use crate::host::RunLoadError;
use crate::protocol::{RoomName, RunId};
use crate::store::file::FileError;

/// The version of the save. It is SQLite's `user_version`.
///
/// Format 2 has the tables of format 1. Its runs may be Descents, which a release that reads format 1 would misread.
pub(super) const FORMAT: u32 = 2;

/// A fault that stops a host from using its save at all.
#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    #[error("{} is in use by another host; stop that one, or give this one its own folder with --saves", .0.display())]
    InUse(PathBuf),
    #[error("{} is in save format {found} and this release reads format {FORMAT}; update Emberline. The file was left untouched", path.display())]
    Newer { path: PathBuf, found: u32 },
    #[error(
        "{} is damaged ({cause}) and was left untouched; run `emberline admin repair` to keep what can be recovered, \
         or `emberline admin restore FOLDER` to go back to a backup. To start afresh, move runs.sqlite, runs.sqlite-wal and \
         runs.sqlite-shm away together",
        path.display()
    )]
    Damaged { path: PathBuf, cause: String },
    #[error("{} is damaged ({cause})", path.display())]
    DamagedRecords { path: PathBuf, cause: String },
    #[error("{} holds a run, in room {room}, that cannot be resumed: {cause}. The file was left untouched; to play without it, use another folder with --saves", path.display())]
    Run { path: PathBuf, room: RoomName, cause: RunLoadError },
    #[error("{} is not a sound backup: {cause}; `emberline admin repair --saves` with its folder keeps what it can", path.display())]
    BadBackup { path: PathBuf, cause: String },
    #[error("{} does not exist; check the folder, or give the host's --saves or --config", .0.display())]
    Missing(PathBuf),
    #[error("{}: {cause}; check the folder's permissions and free space", path.display())]
    Disk { path: PathBuf, cause: rusqlite::Error },
    #[error(transparent)]
    File(#[from] FileError),
}

impl SaveError {
    pub(super) fn damaged(path: &Path, cause: impl ToString) -> Self {
        Self::Damaged { path: path.to_owned(), cause: cause.to_string().replace(char::is_control, " ") }
    }

    pub(super) fn sqlite(path: &Path, cause: rusqlite::Error) -> Self {
        match cause.sqlite_error_code() {
            None
            | Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown | ErrorCode::TooBig) => {
                Self::damaged(path, cause)
            }
            Some(_) => Self::Disk { path: path.to_owned(), cause },
        }
    }
}

/// Harm that was found in a save and did not stop it from opening.
#[derive(Debug, thiserror::Error)]
pub enum SaveDamage {
    #[error("the save was damaged ({cause}) and has been rebuilt; the damaged files are in {}", kept_in.display())]
    Rebuilt { cause: String, kept_in: PathBuf },
    #[error("run {} was recovered from its copy", .0.0)]
    RunRecovered(RunId),
    #[error("run {} is damaged and has no copy, so it was set aside", .0.0)]
    RunLost(RunId),
    #[error("the save is older than the copies of its runs, which have been moved to {}; `emberline admin repair --saves` with that folder makes a save of them", .0.display())]
    OlderThanCopies(PathBuf),
    #[error("{error}; it is kept in {}, and every room has a new invite, since the old ones may have been revoked; give any bans, mutes and private rooms again", kept_in.display())]
    State { error: FileError, kept_in: PathBuf },
}
