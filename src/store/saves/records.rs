//! What a host keeps beyond its runs: their results, and the records and codex of each guest by ssh.
//!
//! It is a database of its own, so that its size and its syncs never hold up a tick's write.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, params};
use serde::de::DeserializeOwned;

use super::error::SaveError;
use super::file::snapshot;
use super::folder::{self, SaveFolder};
use crate::client::{Codex, CodexEntry, RunRecord};
use crate::game::Peril;
use crate::host::RunResult;
use crate::protocol::{PlayerKey, UtcDate, decode, encode};
use crate::store::file::{self, FileProblem};
use crate::store::home::MAX_RECORDS;

const FORMAT: u32 = 1;
/// Of results, of guests' records and of guests' codexes, each. The oldest go first.
const MAX_ROWS: u32 = 100_000;
/// A board has far fewer places, but one crew may hold many of the best results.
const MAX_READ_FOR_BOARD: u32 = 10_000;
const LOCK_WITHIN: Duration = Duration::from_secs(5);

const SCHEMA: &str = "
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS results (
        id INTEGER PRIMARY KEY,
        run INTEGER NOT NULL UNIQUE,
        day INTEGER,
        score INTEGER NOT NULL,
        result BLOB NOT NULL
    ) STRICT;
    CREATE INDEX IF NOT EXISTS boards ON results (day, score) WHERE day IS NOT NULL;
    CREATE TABLE IF NOT EXISTS guest_runs (id INTEGER PRIMARY KEY, player TEXT NOT NULL, record BLOB NOT NULL) STRICT;
    CREATE INDEX IF NOT EXISTS runs_of_guests ON guest_runs (player);
    CREATE TABLE IF NOT EXISTS codexes (id INTEGER PRIMARY KEY, player TEXT NOT NULL UNIQUE, codex BLOB NOT NULL) STRICT;
    PRAGMA user_version = 1;
    COMMIT;";

/// The highest peril won, and what was met. Entries are kept as text, so that those of a newer version survive.
type StoredCodex = (Option<u8>, Vec<String>);

/// Each call opens the file, and returns once what it wrote is synced. The first write makes the file.
#[derive(Clone, Debug)]
pub struct HostRecords(SaveFolder);

impl HostRecords {
    pub fn in_saves(folder: &Path) -> Self {
        Self(SaveFolder::at(folder))
    }

    fn path(&self) -> PathBuf {
        self.0.records()
    }

    /// A run that has a result already keeps it.
    pub fn add_results(&self, results: &[RunResult]) -> Result<(), SaveError> {
        self.write("results", |db| {
            let mut insert =
                db.prepare("INSERT OR IGNORE INTO results (run, day, score, result) VALUES (?, ?, ?, ?)")?;
            results.iter().try_for_each(|result| {
                let day = result.day().map(|day| day.0.cast_signed());
                insert.execute(params![result.run.0.cast_signed(), day, result.score, &encode(result)[..]]).map(drop)
            })
        })
    }

    /// Latest first.
    pub fn latest_results(&self, most: u32) -> Result<Vec<RunResult>, SaveError> {
        self.read("SELECT result FROM results ORDER BY id DESC LIMIT ?", params![most])
    }

    /// Best first.
    pub fn daily_results(&self, day: UtcDate) -> Result<Vec<RunResult>, SaveError> {
        let query = "SELECT result FROM results WHERE day = ? ORDER BY score DESC LIMIT ?";
        self.read(query, params![day.0.cast_signed(), MAX_READ_FOR_BOARD])
    }

    /// Oldest first.
    pub fn records_of(&self, player: PlayerKey) -> Result<Vec<RunRecord>, SaveError> {
        self.read("SELECT record FROM guest_runs WHERE player = ? ORDER BY id", params![player.to_string()])
    }

    pub fn add_record_of(&self, player: PlayerKey, record: &RunRecord) -> Result<(), SaveError> {
        self.write("guest_runs", |db| {
            let player = player.to_string();
            db.execute("INSERT INTO guest_runs (player, record) VALUES (?, ?)", params![player, &encode(record)[..]])?;
            let oldest = "SELECT id FROM guest_runs WHERE player = ? ORDER BY id DESC LIMIT -1 OFFSET ?";
            db.execute(&format!("DELETE FROM guest_runs WHERE id IN ({oldest})"), params![player, MAX_RECORDS as u32])
                .map(drop)
        })
    }

    fn stored_codex(&self, player: PlayerKey) -> Result<StoredCodex, SaveError> {
        let mut found = self.read("SELECT codex FROM codexes WHERE player = ?", params![player.to_string()])?;
        Ok(found.pop().unwrap_or_default())
    }

    pub fn codex_of(&self, player: PlayerKey) -> Result<Codex, SaveError> {
        let (peril_won, met) = self.stored_codex(player)?;
        let met = met.iter().filter_map(|id| CodexEntry::with_id(id)).collect();
        Ok(Codex { met, peril_won: peril_won.map(Peril::from) })
    }

    pub fn add_to_codex_of(&self, player: PlayerKey, seen: &Codex) -> Result<(), SaveError> {
        let (peril_won, mut met) = self.stored_codex(player)?;
        met.extend(seen.met.iter().map(|entry| entry.id()));
        met.sort();
        met.dedup();
        let codex: StoredCodex = (peril_won.max(seen.peril_won.map(Peril::level)), met);
        let replace = "INSERT OR REPLACE INTO codexes (player, codex) VALUES (?, ?)";
        self.write("codexes", |db| db.execute(replace, params![player.to_string(), &encode(&codex)[..]]).map(drop))
    }

    /// Moves a damaged file out of use, so that the next write makes a new one. Returns the folder that it is in.
    pub fn set_aside(&self) -> Result<PathBuf, SaveError> {
        let aside = self.0.make_aside("damaged")?;
        self.move_into(&aside)?;
        Ok(aside)
    }

    pub(super) fn exists(&self) -> bool {
        self.path().exists()
    }

    /// A rollback journal that was left beside another file would be played into it.
    pub(super) fn move_into(&self, aside: &Path) -> Result<(), SaveError> {
        let journal = self.path().with_extension("sqlite-journal");
        Ok([self.path(), journal].iter().try_for_each(|path| folder::move_into(path, aside))?)
    }

    /// Copies one moment of the file, which reads all of it.
    pub(super) fn copy_to(&self, target: &Self) -> Result<(), SaveError> {
        let Some(db) = self.connect(OpenFlags::empty())? else { return Ok(()) };
        let path = target.path();
        snapshot(&db, &path)?.persist(&path).map_err(|error| FileProblem::Write(error.error).at(&path))?;
        file::sync_name(&path);
        Ok(())
    }

    /// `None` if nothing has been written yet.
    fn connect(&self, flags: OpenFlags) -> Result<Option<Connection>, SaveError> {
        let (path, creates) = (self.path(), flags.contains(OpenFlags::SQLITE_OPEN_CREATE));
        if !creates && !self.exists() {
            return Ok(None);
        }
        let open = || {
            let db = Connection::open_with_flags(&path, flags | OpenFlags::SQLITE_OPEN_READ_WRITE)?;
            db.busy_timeout(LOCK_WITHIN)?;
            let format: u32 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
            if format == 0 && creates {
                db.execute_batch(SCHEMA)?;
            }
            Ok((db, format))
        };
        match open().map_err(|cause| self.fault(cause))? {
            (_, found) if found > FORMAT => Err(FileProblem::Newer { found, known: FORMAT }.at(&path).into()),
            (db, format) => Ok((format > 0 || creates).then_some(db)),
        }
    }

    fn fault(&self, cause: rusqlite::Error) -> SaveError {
        match SaveError::sqlite(&self.path(), cause) {
            SaveError::Damaged { path, cause } => SaveError::DamagedRecords { path, cause },
            other => other,
        }
    }

    /// A row that cannot be read costs only itself.
    fn read<T: DeserializeOwned>(&self, query: &str, values: &[&dyn rusqlite::ToSql]) -> Result<Vec<T>, SaveError> {
        Ok(self.read_blobs(query, values)?.iter().filter_map(|bytes| decode(bytes).ok()).collect())
    }

    fn read_blobs(&self, query: &str, values: &[&dyn rusqlite::ToSql]) -> Result<Vec<Vec<u8>>, SaveError> {
        let Some(db) = self.connect(OpenFlags::empty())? else { return Ok(Vec::new()) };
        let rows = db.prepare(query).and_then(|mut query| query.query_map(values, |row| row.get(0))?.collect());
        rows.map_err(|cause| self.fault(cause))
    }

    /// All of it or none. `table` is then cut to its bound.
    fn write(
        &self,
        table: &'static str,
        change: impl FnOnce(&Connection) -> rusqlite::Result<()>,
    ) -> Result<(), SaveError> {
        let Some(db) = self.connect(OpenFlags::SQLITE_OPEN_CREATE)? else { return Ok(()) };
        let prune = format!(
            "DELETE FROM {table} WHERE id <= (SELECT id FROM {table} ORDER BY id DESC LIMIT 1 OFFSET {MAX_ROWS}); COMMIT"
        );
        let written =
            db.execute_batch("BEGIN IMMEDIATE").and_then(|()| change(&db)).and_then(|()| db.execute_batch(&prune));
        written.map_err(|cause| self.fault(cause))
    }
}
