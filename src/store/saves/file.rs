//! A save that this process has locked, and writes to.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::{Connection, ffi};
use tempfile::TempPath;

use super::copies::{self, CopyUpdates};
use super::error::{FORMAT, SaveDamage, SaveError};
use super::folder::{self, SaveFolder};
use super::read::{SaveScan, looks_whole};
use super::rows::{self, JournalRow, RunRow};
use crate::host::{SaveContents, SaveOp, SavedHostState, StoredRun};
use crate::store::clock::unix_now;
use crate::store::file::{self, FileError, FileProblem};

pub struct SaveDatabase {
    db: SaveConnection,
    pub(super) folder: SaveFolder,
    /// The place of the next write, in the order that checkpoints and journal entries share.
    next_write: i64,
    /// The format that the file declares. The first write raises an older one.
    format: u32,
    state: SavedHostState,
    /// Copies to write once the database has been synced.
    pub(super) due_copies: CopyUpdates,
    /// Of the database and its log, when they were last opened or closed.
    identities: [Option<FileIdentity>; 2],
    lock: File,
}

enum SaveConnection {
    Open(Connection),
    /// Closed so that the file can be replaced. These are the new file's bytes, kept until it is open.
    Closed(Vec<u8>),
}

impl SaveConnection {
    fn get(&self) -> rusqlite::Result<&Connection> {
        match self {
            Self::Open(db) => Ok(db),
            Self::Closed(_) => Err(rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_CANTOPEN), None)),
        }
    }
}

/// A save that has just been opened, and what was found in it.
pub struct OpenedSave {
    pub file: SaveDatabase,
    pub contents: SaveContents,
    pub damage: Vec<SaveDamage>,
}

/// Tells a file from another that has taken its name.
#[derive(Clone, Copy, PartialEq, Eq)]
struct FileIdentity(u64);

impl FileIdentity {
    fn of(path: &Path) -> Option<Self> {
        // Windows does not let an open database be deleted or replaced.
        #[cfg(windows)]
        return path.exists().then_some(Self(0));
        #[cfg(unix)]
        path.metadata().ok().map(|about| Self(std::os::unix::fs::MetadataExt::ino(&about)))
    }
}

impl SaveDatabase {
    /// Locks the save and mends what damage it can. A save that it refuses is left untouched.
    pub fn open(folder: &Path) -> Result<OpenedSave, SaveError> {
        Self::open_unless(folder, |folder, scan| !looks_whole(folder) || scan.runs.is_empty() && scan.lost.is_empty())
    }

    /// Like `open`, but it keeps what it can of even a file that is cut short, unreadable or gone.
    pub fn repair(folder: &Path) -> Result<OpenedSave, SaveError> {
        let saves = SaveFolder::at(folder);
        if !saves.database().exists() {
            rebuild_from_copies(&saves)?;
        }
        Self::open_unless(folder, |_, _| false)
    }

    /// The runs in a folder, without taking it over or changing it.
    pub fn peek(folder: &Path) -> Result<Vec<StoredRun>, SaveError> {
        let folder = SaveFolder::at(folder);
        match SaveScan::of(&folder)? {
            SaveScan { fault: Some(cause), runs, .. } if runs.is_empty() => {
                Err(SaveError::damaged(&folder.database(), cause))
            }
            scan => Ok(scan.stored_runs()),
        }
    }

    fn open_unless(folder: &Path, is_hopeless: fn(&SaveFolder, &SaveScan) -> bool) -> Result<OpenedSave, SaveError> {
        let folder = SaveFolder::at(folder);
        let (lock, path) = (folder.lock()?, folder.database());
        let scan = SaveScan::of(&folder)?;
        if let Some(cause) = scan.fault.as_ref().filter(|_| is_hopeless(&folder, &scan)) {
            return Err(SaveError::damaged(&path, cause));
        }
        let runs = scan.stored_runs();
        for run in &runs {
            let room = run.summary.room.clone();
            run.check_version().map_err(|cause| SaveError::Run { path: path.clone(), room, cause })?;
        }
        let mut damage = Vec::new();
        let state = match folder.read_state() {
            Err(error @ FileError { problem: FileProblem::Newer { .. }, .. }) => return Err(error.into()),
            Err(error) => {
                let kept_in = folder.make_aside("damaged")?;
                folder.keep_state_in(&kept_in)?;
                damage.push(SaveDamage::State { error, kept_in });
                let state = SavedHostState { invites_reset_at: Some(unix_now()), ..SavedHostState::default() };
                folder.write_state(&state)?;
                state
            }
            Ok(state) => state,
        };
        damage.extend(mend(&folder, &scan)?);
        let (db, identities) = (connect_to_write(&folder)?, identities(&folder));
        let is_copied = |run| scan.copied.contains(run) && scan.rolled_back.is_empty();
        let uncopied = scan.runs.iter().filter(|(run, _)| !is_copied(run)).map(|(&run, row)| (run, Some(row.clone())));
        let deleted = scan.copied.iter().filter(|run| !scan.runs.contains_key(run)).map(|&run| (run, None));
        let (due_copies, next_write) = (uncopied.chain(deleted).collect(), scan.last_write().saturating_add(1));
        let format = db.pragma_query_value(None, "user_version", |row| row.get(0));
        let format = format.map_err(|cause| SaveError::sqlite(&path, cause))?;
        let db = SaveConnection::Open(db);
        let file = Self { db, folder, next_write, format, state: state.clone(), due_copies, identities, lock };
        Ok(OpenedSave { file, contents: SaveContents { runs, lost: scan.lost.into_iter().collect(), state }, damage })
    }

    /// All of it or none. It survives the process at once, and a power cut once the log is synced.
    pub(in crate::store) fn write(&mut self, ops: &[SaveOp]) -> Result<(), String> {
        let mut copies = CopyUpdates::new();
        let db = self.db.get().map_err(|error| error.to_string())?;
        let mut write = || {
            db.prepare_cached("BEGIN IMMEDIATE")?.execute([])?;
            // In the same transaction, so that no older release ever finds a newer row under its own format.
            if self.format < FORMAT {
                db.pragma_update(None, "user_version", FORMAT)?;
            }
            for op in ops {
                let place = self.next_write;
                self.next_write = place.saturating_add(1);
                apply(db, op, place, &mut copies)?;
            }
            db.prepare_cached("COMMIT")?.execute([])
        };
        if let Err(error) = write() {
            _ = db.execute_batch("ROLLBACK");
            return Err(error.to_string());
        }
        self.format = FORMAT;
        self.due_copies.append(&mut copies);
        let Some(SaveOp::State(state)) = ops.iter().rfind(|op| matches!(op, SaveOp::State(_))) else { return Ok(()) };
        self.state = state.clone();
        self.folder.write_state(state).map_err(|error| error.to_string())
    }

    /// Removes the journal rows that checkpoints have superseded, and folds the write-ahead log into the file.
    pub(in crate::store) fn compact(&self) -> rusqlite::Result<()> {
        let db = self.db.get()?;
        let swept = db.execute_batch(
            "DELETE FROM journal WHERE NOT EXISTS (SELECT 1 FROM runs WHERE runs.run = journal.run AND journal_from < id)",
        );
        // On a full disk this is what frees the log to be written again, so it runs whatever the sweep did.
        db.execute_batch("PRAGMA wal_checkpoint(PASSIVE)").and(swept)
    }

    /// Whether the database or its log has been deleted, so that writes go to a file with no name, or is half replaced.
    /// Another database in its place is an error: it is someone's, and must not be overwritten.
    /// Our log is then moved out of its way, since SQLite would replay it into that one.
    pub(super) fn was_deleted(&self) -> Result<bool, String> {
        match identities(&self.folder) {
            now if now == self.identities => Ok(matches!(self.db, SaveConnection::Closed(_))),
            [database, _] if database.is_none() || database == self.identities[0] => Ok(true),
            [_, log] => {
                if log.is_some() && log == self.identities[1] {
                    set_log_aside(&self.folder).map_err(|error| error.to_string())?;
                }
                let path = self.folder.database();
                Err(format!("{} was replaced by another file; restart the host to use that one", path.display()))
            }
        }
    }

    /// Writes everything that the connection could see to a new file, and goes on in that. After a failure, call it again.
    pub(in crate::store) fn recreate(&mut self) -> Result<(), SaveError> {
        if !self.folder.lock_path().exists() {
            self.lock = self.folder.lock()?;
        }
        let path = self.folder.database();
        let draft = match &self.db {
            SaveConnection::Open(db) => {
                let draft = snapshot(db, &path)?;
                let bytes = fs::read(&draft).map_err(|error| FileProblem::Read(error).at(&draft))?;
                // Closing must not sync or tidy up files that are no longer trusted.
                db.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)
                    .map_err(|cause| SaveError::sqlite(&path, cause))?;
                // Windows cannot replace a database that is open.
                (self.db, self.identities) = (SaveConnection::Closed(bytes), identities(&self.folder));
                draft
            }
            SaveConnection::Closed(bytes) => {
                file::draft(&path, bytes).map_err(|error| FileProblem::Write(error).at(&path))?.into_temp_path()
            }
        };
        self.folder.write_state(&self.state)?;
        install(&self.folder, draft)?;
        self.identities[0] = FileIdentity::of(&path);
        (self.db, self.identities) = (SaveConnection::Open(connect_to_write(&self.folder)?), identities(&self.folder));
        let scan = SaveScan::of(&self.folder)?;
        self.due_copies.extend(scan.runs.into_iter().map(|(run, row)| (run, Some(row))));
        Ok(())
    }
}

fn apply(db: &Connection, op: &SaveOp, place: i64, copies: &mut CopyUpdates) -> rusqlite::Result<()> {
    match op {
        SaveOp::Checkpoint { run, summary, bytes } => {
            let row = RunRow::new(*run, place, summary, bytes.clone());
            row.write(db).map(|()| _ = copies.insert(*run, Some(row)))
        }
        SaveOp::Journal { run, bytes } => JournalRow::new(place, *run, bytes.clone()).write(db),
        SaveOp::Delete { run } => {
            copies.insert(*run, None);
            db.execute("DELETE FROM runs WHERE run = ?", [run.0.cast_signed()]).map(drop)
        }
        SaveOp::State(_) => Ok(()),
    }
}

fn identities(folder: &SaveFolder) -> [Option<FileIdentity>; 2] {
    [folder.database(), folder.log()].map(|path| FileIdentity::of(&path))
}

/// Leaves a sound database in the folder. Whatever it takes out of use is kept in a folder within.
fn mend(folder: &SaveFolder, scan: &SaveScan) -> Result<Vec<SaveDamage>, SaveError> {
    let mut damage = Vec::new();
    if !scan.rolled_back.is_empty() {
        let aside = folder.make_aside("newer")?;
        folder::move_into(&folder.copies(), &aside)?;
        damage.push(SaveDamage::OlderThanCopies(aside));
    }
    if let Some(cause) = scan.fault.clone() {
        let kept_in = folder.make_aside("damaged")?;
        folder.keep_database_in(&kept_in)?;
        damage.push(SaveDamage::Rebuilt { cause, kept_in });
        damage.extend(scan.recovered.iter().copied().map(SaveDamage::RunRecovered));
        damage.extend(scan.lost.iter().copied().map(SaveDamage::RunLost));
    }
    if !folder.database().exists() && folder.log().exists() {
        set_log_aside(folder)?;
    }
    if scan.fault.is_some() || !folder.database().exists() {
        install(folder, rows::draft_database(&folder.database(), scan.runs.values(), scan.journal.values())?)?;
    }
    Ok(damage)
}

/// For a log whose database has gone.
fn set_log_aside(folder: &SaveFolder) -> Result<(), FileError> {
    folder::move_into(&folder.log(), &folder.make_aside("replaced")?)?;
    folder::remove(&folder.log_index())
}

fn rebuild_from_copies(folder: &SaveFolder) -> Result<(), SaveError> {
    let runs = copies::read_all(&folder.copies());
    if runs.is_empty() {
        return Err(SaveError::Missing(folder.database()));
    }
    let _lock = folder.lock()?;
    if folder.log().exists() {
        set_log_aside(folder)?;
    }
    install(folder, rows::draft_database(&folder.database(), runs.values(), [])?)
}

/// A synced copy of what `db` holds at one moment, under a temporary name beside `path`.
pub(super) fn snapshot(db: &Connection, path: &Path) -> Result<TempPath, SaveError> {
    let unwritable = |error| FileProblem::Write(error).at(path);
    let draft = file::draft(path, b"").map_err(unwritable)?;
    let name: PathBuf = draft.path().into();
    db.execute("VACUUM INTO CAST(? AS TEXT)", [name.as_os_str().as_encoded_bytes()])
        .map_err(|cause| SaveError::sqlite(path, cause))?;
    draft.as_file().sync_all().map_err(unwritable)?;
    Ok(draft.into_temp_path())
}

/// A log that was left beside a new database would be replayed into it.
pub(super) fn install(folder: &SaveFolder, draft: TempPath) -> Result<(), SaveError> {
    let path = folder.database();
    folder::remove(&folder.log())?;
    folder::remove(&folder.log_index())?;
    draft.persist(&path).map_err(|error| FileProblem::Write(error.error).at(&path))?;
    file::sync_name(&path);
    Ok(())
}

fn connect_to_write(folder: &SaveFolder) -> Result<Connection, SaveError> {
    let path = folder.database();
    let db = rows::connect(&path)?;
    let configure = || {
        db.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        // On macOS a plain sync leaves the pages in the drive's cache.
        db.execute_batch("PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON")?;
        db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0")?;
        // In KiB. Play only writes, so the default of 2 MiB would be full of pages that are never read.
        db.execute_batch("PRAGMA cache_size = -256")?;
        // The query makes SQLite create the log now.
        db.execute_batch("PRAGMA journal_size_limit = 4194304; SELECT count(*) FROM runs")?;
        // Someone else's write lock must show as a failed batch, not as a stalled game.
        db.busy_timeout(Duration::ZERO)
    };
    configure().map_err(|cause| SaveError::sqlite(&path, cause))?;
    file::sync_name(&folder.log());
    Ok(db)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_save_asks_for_its_syncs_to_reach_the_drive() {
        let folder = tempfile::tempdir().unwrap();
        let file = SaveDatabase::open(folder.path()).unwrap().file;
        for pragma in ["fullfsync", "checkpoint_fullfsync"] {
            assert!(file.db.get().unwrap().pragma_query_value(None, pragma, |row| row.get::<_, bool>(0)).unwrap());
        }
    }
}
