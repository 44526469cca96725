//! Reading a save without changing it. Damage costs only the rows that it touches, and copies stand in for those.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;
use std::time::Duration;

use rusqlite::Connection;

use super::copies;
use super::error::{FORMAT, SaveError};
use super::folder::SaveFolder;
use super::rows::{self, APPLICATION_ID, JournalRow, RunRow};
use crate::host::{SaveIntegrity, StoredRun};
use crate::protocol::{RunId, TICK};
use crate::store::clock::{booted_unix, unix_now};
use crate::store::file::FileProblem;

/// These places in SQLite's header are from its file format.
const PAGE_BYTES: usize = 4096;
const MAGIC: &[u8] = b"SQLite format 3\0";
const WRITE_VERSION: usize = 18;
const PAGE_COUNT: std::ops::Range<usize> = 28..32;
const APPLICATION: std::ops::Range<usize> = 68..72;

/// Everything that could be read from a saves folder.
#[derive(Default)]
pub(super) struct SaveScan {
    pub runs: BTreeMap<RunId, RunRow>,
    pub journal: BTreeMap<i64, JournalRow>,
    /// The first damage found in the database.
    pub fault: Option<String>,
    /// Runs whose row was damaged or missing, and came from its copy.
    pub recovered: BTreeSet<RunId>,
    /// Runs whose row was damaged, and which have no copy.
    pub lost: BTreeSet<RunId>,
    /// Runs that a sound database has in an older state than their copy, or not at all.
    pub rolled_back: BTreeSet<RunId>,
    /// Runs whose copy is the same as their row.
    pub copied: BTreeSet<RunId>,
    /// Whether journal rows may be missing.
    journal_is_damaged: bool,
    had_log: bool,
}

impl SaveScan {
    pub fn of(folder: &SaveFolder) -> Result<Self, SaveError> {
        let had_log = folder.log().metadata().is_ok_and(|about| about.len() > 0);
        let mut scan = Self { had_log, ..Self::default() };
        if folder.database().exists() && scan.read_database(folder)?.is_incomplete() {
            // The header and the schema are the same in every save, so a sound pair can stand in for a damaged one.
            if let Ok(scratch) = tempfile::tempdir()
                && let Ok(patched) = with_new_first_page(folder, scratch.path())
            {
                _ = scan.read_database(&patched);
            }
        }
        scan.compare_with_copies(folder);
        scan.lost.retain(|run| !scan.runs.contains_key(run));
        Ok(scan)
    }

    fn read_database(&mut self, folder: &SaveFolder) -> Result<ScanCompleteness, SaveError> {
        let path = folder.database();
        let read = rows::connect(&path).and_then(|db| {
            // Several statements must see one moment, since a host may be writing.
            let db = db.unchecked_transaction().map_err(|cause| SaveError::sqlite(&path, cause))?;
            check_header(&db, &path)?;
            self.read_tables(&db, &path).map_err(|cause| SaveError::sqlite(&path, cause))
        });
        match read {
            Err(SaveError::Damaged { cause, .. }) => {
                self.fault.get_or_insert(cause);
                self.journal_is_damaged = true;
                Ok(ScanCompleteness::Partial)
            }
            other => other,
        }
    }

    fn read_tables(&mut self, db: &Connection, path: &Path) -> rusqlite::Result<ScanCompleteness> {
        let (runs, all_runs) = read_rows(db, RunRow::SELECT, RunRow::read)?;
        for row in runs {
            if row.summary().is_some() {
                self.runs.insert(row.id(), row);
            } else {
                self.fault.get_or_insert("a checkpoint fails its checksum".into());
                self.lost.insert(row.id());
            }
        }
        let (journal, whole_journal) = read_rows(db, JournalRow::SELECT, JournalRow::read)?;
        for row in journal {
            if row.is_intact() {
                self.journal.insert(row.id, row);
            } else {
                self.fault.get_or_insert("a journal entry fails its checksum".into());
                self.journal_is_damaged = true;
            }
        }
        let is_sound = db.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))? == "ok";
        // SQLite takes a file with an unknown write version for read-only, as it does one that is merely protected.
        let refuses_writes = db.is_readonly("main")? && read_header(path).is_ok_and(|header| header[WRITE_VERSION] > 2);
        if is_sound && !all_runs.is_incomplete() && !whole_journal.is_incomplete() && !refuses_writes {
            return Ok(ScanCompleteness::Complete);
        }
        self.fault.get_or_insert("its tables fail their check".into());
        self.journal_is_damaged = true;
        Ok(ScanCompleteness::Partial)
    }

    /// With no fault and no log, the database is what someone put there, such as a backup, and it stands.
    fn compare_with_copies(&mut self, folder: &SaveFolder) {
        let (is_damaged, last_write) = (self.fault.is_some(), self.last_write());
        let trusts_copies = folder.database().exists() && (is_damaged || self.had_log);
        for (run, copy) in copies::read_all(&folder.copies()) {
            match self.runs.get(&run).map(|row| row.journal_from.cmp(&copy.journal_from)) {
                Some(std::cmp::Ordering::Greater) => {}
                Some(std::cmp::Ordering::Equal) => _ = self.copied.insert(run),
                // SQLite drops the rest of its log, and says nothing, from the first page that is damaged.
                _ if trusts_copies && (is_damaged || copy.journal_from > last_write) => {
                    self.fault.get_or_insert("its write-ahead log is cut short".into());
                    self.recovered.insert(run);
                    self.runs.insert(run, copy);
                }
                // Deleted just before a crash.
                None if trusts_copies => _ = self.copied.insert(run),
                _ => _ = self.rolled_back.insert(run),
            }
        }
    }

    /// The place of the latest write, in the order that checkpoints and journal entries share.
    pub fn last_write(&self) -> i64 {
        self.runs.values().map(|row| row.journal_from).chain(self.journal.keys().copied()).max().unwrap_or(0)
    }

    /// The latest written first.
    pub fn stored_runs(&self) -> Vec<StoredRun> {
        let mut rows: Vec<_> = self.runs.values().collect();
        rows.sort_by_key(|row| std::cmp::Reverse(row.journal_from));
        rows.into_iter().filter_map(|row| self.stored_run(row)).collect()
    }

    fn stored_run(&self, row: &RunRow) -> Option<StoredRun> {
        let entries = self.journal.range(row.journal_from..).map(|(_, entry)| entry).filter(|it| it.run == row.run);
        let journal: Vec<_> = entries.map(|entry| entry.bytes.clone()).collect();
        // Only checkpoints are dated, and each journal entry came at least a tick after the last.
        let played = TICK.saturating_mul(journal.len().try_into().unwrap_or(u32::MAX));
        let saved = row.saved_unix.cast_unsigned();
        let doubts = [
            (self.rolled_back.contains(&row.id()), SaveIntegrity::RolledBack),
            (!self.had_log, SaveIntegrity::NoLog),
            (self.journal_is_damaged || self.recovered.contains(&row.id()), SaveIntegrity::TailDamaged),
            (saved < booted_unix(), SaveIntegrity::PredatesBoot),
        ];
        let integrity = doubts.into_iter().find(|(holds, _)| *holds).map_or(SaveIntegrity::Intact, |(_, doubt)| doubt);
        let age = Duration::from_secs(unix_now().saturating_sub(saved)).saturating_sub(played);
        Some(StoredRun { journal, age, integrity, ..StoredRun::new(row.id(), row.summary()?, row.checkpoint.clone()) })
    }
}

/// Whether a read reached every row.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ScanCompleteness {
    Complete,
    Partial,
}

impl ScanCompleteness {
    fn is_incomplete(self) -> bool {
        self == Self::Partial
    }
}

fn check_header(db: &Connection, path: &Path) -> Result<(), SaveError> {
    let number = |query| db.query_one(query, [], |row| row.get::<_, u32>(0)).map_err(|it| SaveError::sqlite(path, it));
    // A view in the place of a table could compute for ever.
    let views = "SELECT count(*) FROM sqlite_schema WHERE type IN ('view', 'trigger')";
    match (number("PRAGMA application_id")?, number("PRAGMA user_version")?) {
        (APPLICATION_ID, found) if found > FORMAT => Err(SaveError::Newer { path: path.to_owned(), found }),
        (APPLICATION_ID, 1..) if number(views)? == 0 => Ok(()),
        _ => Err(SaveError::damaged(path, "it is not an Emberline save")),
    }
}

/// A damaged page ends a scan, so the rest of the table is then read from its other end.
fn read_rows<T>(
    db: &Connection,
    select: &str,
    read: fn(&rusqlite::Row) -> rusqlite::Result<T>,
) -> rusqlite::Result<(Vec<T>, ScanCompleteness)> {
    let mut found = Vec::new();
    let mut scan = |order| -> rusqlite::Result<ScanCompleteness> {
        let mut statement = db.prepare(&format!("{select} ORDER BY rowid {order}"))?;
        let mut coverage = ScanCompleteness::Complete;
        for row in statement.query_map([], |row| Ok(read(row)))? {
            match row.flatten() {
                Ok(row) => found.push(row),
                Err(_) => coverage = ScanCompleteness::Partial,
            }
        }
        Ok(coverage)
    };
    let coverage = scan("ASC")?;
    if coverage.is_incomplete() {
        scan("DESC")?;
    }
    Ok((found, coverage))
}

fn with_new_first_page(folder: &SaveFolder, scratch: &Path) -> Result<SaveFolder, SaveError> {
    let patched = folder.copy_database_to(scratch)?;
    let empty = rows::draft_database(&patched.database(), [], [])?;
    let patch = || {
        let mut page = fs::read(&empty)?;
        page.truncate(PAGE_BYTES);
        // With no count, SQLite goes by the file's length.
        page[PAGE_COUNT].fill(0);
        File::options().write(true).open(patched.database())?.write_all(&page)
    };
    patch().map_err(|error| FileProblem::Write(error).at(scratch))?;
    Ok(patched)
}

fn read_header(path: &Path) -> std::io::Result<[u8; 100]> {
    let mut header = [0; 100];
    File::open(path)?.read_exact(&mut header).map(|()| header)
}

/// False for a file that is cut short or is no save at all. That is more likely a slip by its owner than a bad disk.
pub(super) fn looks_whole(folder: &SaveFolder) -> bool {
    let Ok(header) = read_header(&folder.database()) else { return false };
    let number = |place: std::ops::Range<usize>| header[place].iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte));
    let is_ours = header.starts_with(MAGIC) || number(APPLICATION) == u64::from(APPLICATION_ID);
    is_ours && folder.database().metadata().is_ok_and(|about| about.len() >= number(PAGE_COUNT) * PAGE_BYTES as u64)
}
