//! The host's runs in SQLite: for each a checkpoint, and the journal of what came after it.

use std::fs::{File, TryLockError};
use std::hash::Hasher;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::{Connection, ErrorCode, OpenFlags, params};

use super::file::{self, Durability, FileError, FileProblem};
use super::unix_now;
use crate::host::{LoadError, SaveOp, StoredRun};
use crate::protocol::{RoomName, RunId, TICK, decode, encode};

const FILE_NAME: &str = "runs.sqlite";
const FORMAT: u32 = 1;
/// "Embr", in SQLite's header.
const APPLICATION_ID: u32 = 0x456d_6272;
/// A host that was just told to stop has its lock a moment longer, and [`SaveFile::are_in_use`] takes it for an instant.
const LOCK_WITHIN: Duration = Duration::from_secs(1);

/// All runs share one journal in the order of writing, so that a tick of every room touches few pages.
/// A checkpoint clears its run's part by moving `journal_from`; [`SaveFile::tidy`] removes the rows later.
const SCHEMA: &str = "
    CREATE TABLE runs (
        run INTEGER PRIMARY KEY,
        saved_unix INTEGER NOT NULL,
        journal_from INTEGER NOT NULL,
        checksum INTEGER NOT NULL,
        summary BLOB NOT NULL,
        checkpoint BLOB NOT NULL
    ) STRICT;
    CREATE TABLE journal (
        id INTEGER PRIMARY KEY,
        run INTEGER NOT NULL,
        checksum INTEGER NOT NULL,
        bytes BLOB NOT NULL
    ) STRICT;";

#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    #[error("{} is in use by another host; stop that one, or give this one its own folder with --saves", .0.display())]
    InUse(PathBuf),
    #[error("{} is in save format {found} and this release reads format {FORMAT}; update Emberline. The file was left untouched", path.display())]
    Newer { path: PathBuf, found: u32 },
    #[error("{} is damaged ({cause}) and was left untouched; restore a backup, move it away, or use another folder with --saves", path.display())]
    Damaged { path: PathBuf, cause: String },
    #[error("{} holds a run, in room {room}, that cannot be resumed: {cause}. The file was left untouched; to play without it, use another folder with --saves", path.display())]
    Run { path: PathBuf, room: RoomName, cause: LoadError },
    #[error("{}: {cause}; check the folder's permissions and free space", path.display())]
    Disk { path: PathBuf, cause: rusqlite::Error },
    #[error(transparent)]
    File(#[from] FileError),
}

/// Only one process at a time has a folder's saves.
pub struct SaveFile {
    db: Connection,
    path: PathBuf,
    next_entry: i64,
    _lock: File,
}

/// Why a file cannot be used, before it is given its name.
enum OpenFailure {
    Newer(u32),
    Damaged(&'static str),
    Run(RoomName, LoadError),
    Sqlite(rusqlite::Error),
}

impl From<rusqlite::Error> for OpenFailure {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}

impl OpenFailure {
    fn at(self, path: &Path) -> SaveError {
        let path = path.to_owned();
        match self {
            Self::Newer(found) => SaveError::Newer { path, found },
            Self::Damaged(cause) => SaveError::Damaged { path, cause: cause.to_owned() },
            Self::Run(room, cause) => SaveError::Run { path, room, cause },
            Self::Sqlite(cause) => match cause.sqlite_error_code() {
                None | Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown) => {
                    SaveError::Damaged { path, cause: cause.to_string().replace(char::is_control, " ") }
                }
                Some(_) => SaveError::Disk { path, cause },
            },
        }
    }
}

impl SaveFile {
    /// Checks every run before it writes anything, and returns them, the latest first.
    pub fn open(folder: &Path) -> Result<(Self, Vec<StoredRun>), SaveError> {
        let path = folder.join(FILE_NAME);
        let lock = file::lock_file(&path.with_extension("lock"))?;
        let began = Instant::now();
        while let Err(error) = lock.try_lock() {
            match error {
                TryLockError::WouldBlock if began.elapsed() < LOCK_WITHIN => std::thread::sleep(LOCK_WITHIN / 100),
                TryLockError::WouldBlock => return Err(SaveError::InUse(path)),
                TryLockError::Error(error) => return Err(FileProblem::Write(error).at(&path).into()),
            }
        }
        if !path.exists() {
            create(&path)?;
        }
        Self::load(path.clone(), lock).map_err(|fault| fault.at(&path))
    }

    pub fn are_in_use(folder: &Path) -> bool {
        File::open(folder.join(FILE_NAME).with_extension("lock")).is_ok_and(|lock| lock.try_lock_shared().is_err())
    }

    /// The runs in a folder, without taking it over or changing it.
    pub fn peek(folder: &Path) -> Result<Vec<StoredRun>, SaveError> {
        let path = folder.join(FILE_NAME);
        if !path.exists() {
            return Ok(Vec::new());
        }
        connect(&path).and_then(|db| read_runs(&db)).map_err(|fault| fault.at(&path))
    }

    fn load(path: PathBuf, lock: File) -> Result<(Self, Vec<StoredRun>), OpenFailure> {
        let db = connect(&path)?;
        let runs = read_runs(&db)?;
        for run in runs.iter().filter(|run| !run.summary.finished) {
            run.check().map_err(|cause| OpenFailure::Run(run.summary.room.clone(), cause))?;
        }
        db.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0")?;
        db.execute_batch("PRAGMA journal_size_limit = 4194304")?;
        // Someone else's write lock must show as a failed batch, not as a stalled game.
        db.busy_timeout(Duration::ZERO)?;
        let last = "SELECT max(ifnull((SELECT max(id) FROM journal), 0), ifnull(max(journal_from), 0)) FROM runs";
        let next_entry = db.query_one(last, [], |row| row.get::<_, i64>(0))?.saturating_add(1);
        Ok((Self { db, path, next_entry, _lock: lock }, runs))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// All of it or none. It survives the process at once, and a power cut once the log is synced.
    pub(super) fn write<'a>(&mut self, ops: impl IntoIterator<Item = &'a SaveOp>) -> rusqlite::Result<()> {
        self.db.prepare_cached("BEGIN IMMEDIATE")?.execute([])?;
        let applied = ops.into_iter().try_for_each(|op| self.apply(op));
        let committed = applied.and_then(|()| self.db.prepare_cached("COMMIT")?.execute([]));
        committed.map(drop).inspect_err(|_| _ = self.db.execute_batch("ROLLBACK"))
    }

    fn apply(&mut self, op: &SaveOp) -> rusqlite::Result<()> {
        let entry = self.next_entry;
        self.next_entry = entry.saturating_add(1);
        match op {
            SaveOp::Checkpoint { run, summary, bytes } => {
                let (run, about) = (run.0.cast_signed(), encode(summary));
                let (now, sum) = (unix_now().cast_signed(), checksum(run, entry, &[&about, bytes]));
                let values = params![run, now, entry, sum, &about[..], &bytes[..]];
                self.db.prepare_cached("REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?)")?.execute(values)
            }
            SaveOp::Journal { run, bytes } => {
                let run = run.0.cast_signed();
                let values = params![entry, run, checksum(run, entry, &[bytes]), &bytes[..]];
                self.db.prepare_cached("INSERT INTO journal VALUES (?, ?, ?, ?)")?.execute(values)
            }
            SaveOp::Delete { run } => self.db.execute("DELETE FROM runs WHERE run = ?", [run.0.cast_signed()]),
        }
        .map(drop)
    }

    /// Removes what checkpoints have replaced, and folds the write-ahead log into the file.
    pub(super) fn tidy(&self) -> rusqlite::Result<()> {
        let swept = self.db.execute_batch(
            "DELETE FROM journal WHERE NOT EXISTS (SELECT 1 FROM runs WHERE runs.run = journal.run AND journal_from < id)",
        );
        // On a full disk this is what frees the log to be written again, so it runs whatever the sweep did.
        self.db.execute_batch("PRAGMA wal_checkpoint(PASSIVE)").and(swept)
    }
}

/// Made under another name, so that a file without its tables is never mistaken for a new one.
fn create(path: &Path) -> Result<(), SaveError> {
    let draft = file::draft(path, "", Durability::Crash).map_err(|error| FileProblem::Write(error).at(path))?;
    let draft = draft.into_temp_path();
    let header = format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT};");
    let filled = Connection::open(&draft).and_then(|db| db.execute_batch(&format!("BEGIN; {header} {SCHEMA} COMMIT")));
    filled.map_err(|cause| SaveError::Disk { path: path.to_owned(), cause })?;
    Ok(draft.persist_noclobber(path).map_err(|error| FileProblem::Write(error.error).at(path))?)
}

/// A connection that leaves the file as it found it.
fn connect(path: &Path) -> Result<Connection, OpenFailure> {
    // SQLite would take an empty file for a new database, and delete the log beside it.
    if path.metadata().is_ok_and(|about| about.len() == 0) {
        return Err(OpenFailure::Damaged("it is empty"));
    }
    let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    db.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    let number = |pragma| db.pragma_query_value(None, pragma, |row| row.get::<_, u32>(0));
    match (number("application_id")?, number("user_version")?) {
        (APPLICATION_ID, 1..=FORMAT) => {}
        (APPLICATION_ID, found) if found > FORMAT => return Err(OpenFailure::Newer(found)),
        _ => return Err(OpenFailure::Damaged("it is not an Emberline save")),
    }
    // A view in the place of a table could compute for ever.
    let foreign = "SELECT count(*) FROM sqlite_schema WHERE type IN ('view', 'trigger')";
    if db.query_one(foreign, [], |row| row.get::<_, i64>(0))? > 0
        || db.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))? != "ok"
    {
        return Err(OpenFailure::Damaged("its tables fail their check"));
    }
    Ok(db)
}

fn read_runs(db: &Connection) -> Result<Vec<StoredRun>, OpenFailure> {
    let _one_moment = db.unchecked_transaction()?;
    let since_boot = sysinfo::System::uptime().unwrap_or_default();
    let mut runs = Vec::new();
    let mut places = std::collections::BTreeMap::new();
    let mut select = db.prepare(
        "SELECT run, saved_unix, journal_from, checksum, summary, checkpoint FROM runs ORDER BY journal_from DESC",
    )?;
    for row in select.query_map([], |row| <(i64, i64, i64, i64, Vec<u8>, Vec<u8>)>::try_from(row))? {
        let (run, saved, journal_from, sum, summary, checkpoint) = row?;
        if sum != checksum(run, journal_from, &[&summary, &checkpoint]) {
            return Err(OpenFailure::Damaged("a checkpoint fails its checksum"));
        }
        places.insert(run, (runs.len(), journal_from));
        let idle = unix_now().saturating_sub(saved.cast_unsigned());
        runs.push(StoredRun {
            run: RunId(run.cast_unsigned()),
            summary: decode(&summary).map_err(|_| OpenFailure::Damaged("a run's summary cannot be read"))?,
            checkpoint: checkpoint.into(),
            journal: Vec::new(),
            idle: Duration::from_secs(idle),
            tail_in_doubt: idle > since_boot,
        });
    }
    let mut select = db.prepare("SELECT id, run, checksum, bytes FROM journal ORDER BY id")?;
    for row in select.query_map([], |row| <(i64, i64, i64, Vec<u8>)>::try_from(row))? {
        let (id, run, sum, bytes) = row?;
        if sum != checksum(run, id, &[&bytes]) {
            return Err(OpenFailure::Damaged("a journal entry fails its checksum"));
        }
        if let Some(&(place, _)) = places.get(&run).filter(|&&(_, journal_from)| journal_from < id) {
            runs[place].journal.push(bytes.into());
            // Only checkpoints are dated, and each entry came at least a tick after the last.
            runs[place].idle = runs[place].idle.saturating_sub(TICK);
        }
    }
    Ok(runs)
}

/// FNV-1a over a row's blobs and what gives them their place.
fn checksum(run: i64, entry: i64, blobs: &[&[u8]]) -> i64 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(&run.to_le_bytes());
    hasher.write(&entry.to_le_bytes());
    blobs.iter().for_each(|blob| hasher.write(blob));
    hasher.finish().cast_signed()
}
