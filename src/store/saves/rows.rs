//! The database's two tables, and their rows.

use std::hash::Hasher;
use std::path::Path;

use bytes::Bytes;
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::{Connection, OpenFlags, params};
use serde::{Deserialize, Serialize};
use tempfile::TempPath;

use super::error::{FORMAT, SaveError};
use crate::host::RunSummary;
use crate::protocol::{RunId, decode, encode};
use crate::store::clock::unix_now;
use crate::store::file::{self, FileProblem};

/// "Embr", in SQLite's header.
pub(super) const APPLICATION_ID: u32 = 0x456d_6272;

/// All runs share one journal in the order of writing, so that a tick of every room touches few pages.
/// A checkpoint supersedes its run's earlier entries by moving `journal_from`. Their rows are removed later.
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

/// A run's checkpoint.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct RunRow {
    pub run: i64,
    pub saved_unix: i64,
    /// Its place in the order of all writes. The run's journal is its rows with a greater id.
    pub journal_from: i64,
    checksum: i64,
    summary: Bytes,
    pub checkpoint: Bytes,
}

pub(super) struct JournalRow {
    pub id: i64,
    pub run: i64,
    checksum: i64,
    pub bytes: Bytes,
}

impl RunRow {
    pub const SELECT: &str = "SELECT run, saved_unix, journal_from, checksum, summary, checkpoint FROM runs";

    pub fn new(run: RunId, journal_from: i64, summary: &RunSummary, checkpoint: Bytes) -> Self {
        let (run, summary) = (run.0.cast_signed(), encode(summary));
        let checksum = checksum(run, journal_from, &[&summary, &checkpoint]);
        Self { run, saved_unix: unix_now().cast_signed(), journal_from, checksum, summary, checkpoint }
    }

    pub fn read(row: &rusqlite::Row) -> rusqlite::Result<Self> {
        let (run, saved_unix, journal_from, checksum, summary, checkpoint): (_, _, _, _, Vec<u8>, Vec<u8>) =
            row.try_into()?;
        Ok(Self { run, saved_unix, journal_from, checksum, summary: summary.into(), checkpoint: checkpoint.into() })
    }

    pub fn id(&self) -> RunId {
        RunId(self.run.cast_unsigned())
    }

    /// `None` if the row is damaged.
    pub fn summary(&self) -> Option<RunSummary> {
        let is_intact = self.checksum == checksum(self.run, self.journal_from, &[&self.summary, &self.checkpoint]);
        is_intact.then(|| decode(&self.summary).ok())?
    }

    pub fn write(&self, db: &Connection) -> rusqlite::Result<()> {
        let Self { run, saved_unix, journal_from, checksum, summary, checkpoint } = self;
        let values = params![run, saved_unix, journal_from, checksum, &summary[..], &checkpoint[..]];
        db.prepare_cached("REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?)")?.execute(values).map(drop)
    }
}

impl JournalRow {
    pub const SELECT: &str = "SELECT id, run, checksum, bytes FROM journal";

    pub fn new(id: i64, run: RunId, bytes: Bytes) -> Self {
        let run = run.0.cast_signed();
        Self { id, run, checksum: checksum(run, id, &[&bytes]), bytes }
    }

    pub fn read(row: &rusqlite::Row) -> rusqlite::Result<Self> {
        let (id, run, checksum, bytes): (_, _, _, Vec<u8>) = row.try_into()?;
        Ok(Self { id, run, checksum, bytes: bytes.into() })
    }

    pub fn is_intact(&self) -> bool {
        self.checksum == checksum(self.run, self.id, &[&self.bytes])
    }

    pub fn write(&self, db: &Connection) -> rusqlite::Result<()> {
        let values = params![self.id, self.run, self.checksum, &self.bytes[..]];
        db.prepare_cached("INSERT INTO journal VALUES (?, ?, ?, ?)")?.execute(values).map(drop)
    }
}

/// FNV-1a over a row's run, its place in the order of writes, and its blobs.
fn checksum(run: i64, place: i64, blobs: &[&[u8]]) -> i64 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(&run.to_le_bytes());
    hasher.write(&place.to_le_bytes());
    blobs.iter().for_each(|blob| hasher.write(blob));
    hasher.finish().cast_signed()
}

/// A connection that leaves the file as it found it.
pub(super) fn connect(path: &Path) -> Result<Connection, SaveError> {
    // SQLite would take an empty file for a new database, and delete the log beside it.
    if path.metadata().is_ok_and(|about| about.len() == 0) {
        return Err(SaveError::damaged(path, "it is empty"));
    }
    let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX);
    let db = db.and_then(|db| db.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).map(|_| db));
    db.map_err(|cause| SaveError::sqlite(path, cause))
}

/// A whole database with these rows, synced, under a temporary name beside `path`.
pub(super) fn draft_database<'a>(
    path: &Path,
    runs: impl IntoIterator<Item = &'a RunRow>,
    journal: impl IntoIterator<Item = &'a JournalRow>,
) -> Result<TempPath, SaveError> {
    let draft = file::draft(path, b"").map_err(|error| FileProblem::Write(error).at(path))?.into_temp_path();
    let fill = || {
        let db = Connection::open(&draft)?;
        // On macOS a plain sync leaves the pages in the drive's cache.
        db.execute_batch("PRAGMA fullfsync = ON")?;
        db.execute_batch(&format!(
            "BEGIN; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT}; {SCHEMA}"
        ))?;
        runs.into_iter().try_for_each(|row| row.write(&db))?;
        journal.into_iter().try_for_each(|row| row.write(&db))?;
        db.execute_batch("COMMIT")
    };
    fill().map_err(|cause| SaveError::Disk { path: path.to_owned(), cause })?;
    Ok(draft)
}
