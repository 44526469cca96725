//! Where a user's files live, and the small ones among them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use directories::ProjectDirs;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::file::{self, Durability, FileError, unless_empty, unless_missing};
use super::host_key::HostKeyFile;
use super::tickets::TicketStore;
use crate::client::{Codex, CodexEntry, RunRecord};
use crate::game::Peril;
use crate::protocol::Fingerprint;

const VERSION: u32 = 1;
pub(super) const MAX_RECORDS: usize = 500;

/// The folders that hold one user's settings, tickets, key and saves.
#[derive(Clone, Debug)]
pub struct UserFiles {
    config: PathBuf,
    data: PathBuf,
}

#[derive(Debug, thiserror::Error)]
#[error("this user has no home folder; set EMBERLINE_HOME to a folder that Emberline may write to")]
pub struct NoHome;

#[derive(Default, Serialize, Deserialize)]
struct KnownHostsFile {
    version: u32,
    /// By `name:port`.
    #[serde(default)]
    hosts: BTreeMap<String, Fingerprint>,
}

#[derive(Default, Serialize, Deserialize)]
struct RecordsFile {
    version: u32,
    #[serde(default)]
    runs: Vec<RunRecord>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct CodexFile {
    version: u32,
    peril_won: Option<u8>,
    /// Kept as text, so that the entries of a newer version survive.
    #[serde(default)]
    met: BTreeSet<String>,
}

impl UserFiles {
    /// `EMBERLINE_HOME`, or else the platform's folders.
    pub fn find() -> Result<Self, NoHome> {
        if let Some(folder) = std::env::var_os("EMBERLINE_HOME").filter(|folder| !folder.is_empty()) {
            // No shell expands `~` in a unit file or in quotes.
            let folder = PathBuf::from(folder);
            let Ok(rest) = folder.strip_prefix("~") else { return Ok(Self::at(&folder)) };
            return std::env::home_dir().map(|home| Self::at(&home.join(rest))).ok_or(NoHome);
        }
        let dirs = ProjectDirs::from("", "", "emberline").ok_or(NoHome)?;
        Ok(Self { config: dirs.config_dir().to_owned(), data: dirs.data_local_dir().to_owned() })
    }

    pub fn at(folder: &Path) -> Self {
        Self { config: folder.to_owned(), data: folder.to_owned() }
    }

    pub fn settings_path(&self) -> PathBuf {
        self.config.join("settings.toml")
    }

    pub fn known_hosts_path(&self) -> PathBuf {
        self.data.join("known_hosts.toml")
    }

    pub fn host_key(&self) -> HostKeyFile {
        HostKeyFile::in_folder(&self.data)
    }

    /// What tells this install's player from others, whatever name they give.
    pub fn player_key(&self) -> HostKeyFile {
        HostKeyFile { path: self.data.join("player_key.pem") }
    }

    pub fn saves_dir(&self) -> PathBuf {
        self.data.join("saves")
    }

    /// Apart from the others, so that a solo run can be played beside a running host.
    pub fn solo_saves_dir(&self) -> PathBuf {
        self.saves_dir().join("solo")
    }

    /// Copies of the runs that this user has been a guest in, and those that moved here.
    pub fn guest_saves_dir(&self) -> PathBuf {
        self.saves_dir().join("guest")
    }

    pub fn tickets(&self) -> TicketStore {
        TicketStore::new(self.data.join("tickets"))
    }

    pub fn known_host(&self, endpoint: &str) -> Result<Option<Fingerprint>, FileError> {
        let known: KnownHostsFile =
            unless_empty(file::read_versioned(&self.known_hosts_path(), VERSION))?.unwrap_or_default();
        Ok(known.hosts.iter().find(|(name, _)| name.trim().eq_ignore_ascii_case(endpoint)).map(|(_, &key)| key))
    }

    pub fn remember_host(&self, endpoint: &str, fingerprint: Fingerprint) -> Result<(), FileError> {
        if self.known_host(endpoint)? == Some(fingerprint) {
            return Ok(());
        }
        self.update(&self.known_hosts_path(), |known: &mut KnownHostsFile| {
            known.version = VERSION;
            known.hosts.retain(|name, _| !name.trim().eq_ignore_ascii_case(endpoint));
            known.hosts.insert(endpoint.to_owned(), fingerprint);
        })
    }

    /// Oldest first.
    pub fn records(&self) -> Result<Vec<RunRecord>, FileError> {
        read(&self.records_path()).map(|records: RecordsFile| records.runs)
    }

    pub fn add_record(&self, record: RunRecord) -> Result<(), FileError> {
        self.update(&self.records_path(), |records: &mut RecordsFile| {
            records.version = VERSION;
            records.runs.push(record);
            records.runs.drain(..records.runs.len().saturating_sub(MAX_RECORDS));
        })
    }

    fn records_path(&self) -> PathBuf {
        self.data.join("records.toml")
    }

    pub fn codex(&self) -> Result<Codex, FileError> {
        let CodexFile { peril_won, met, .. } = read(&self.codex_path())?;
        let met = met.iter().filter_map(|id| CodexEntry::with_id(id)).collect();
        Ok(Codex { met, peril_won: peril_won.map(Peril::from) })
    }

    /// Writes only if the file lacks something.
    pub fn add_to_codex(&self, seen: &Codex) -> Result<(), FileError> {
        let add = |file: &mut CodexFile| {
            file.peril_won = file.peril_won.max(seen.peril_won.map(Peril::level));
            file.met.extend(CodexEntry::all().filter(|entry| seen.met.contains(entry)).map(CodexEntry::id));
        };
        let before: CodexFile = read(&self.codex_path())?;
        let mut after = before.clone();
        add(&mut after);
        if after == before {
            return Ok(());
        }
        self.update(&self.codex_path(), |file: &mut CodexFile| {
            file.version = VERSION;
            add(file);
        })
    }

    fn codex_path(&self) -> PathBuf {
        self.data.join("codex.toml")
    }

    /// A file that cannot be read is left as it is.
    fn update<T>(&self, path: &Path, change: impl FnOnce(&mut T)) -> Result<(), FileError>
    where
        T: Default + Serialize + DeserializeOwned,
    {
        let _guard = file::wait_for_lock(&self.data.join(".lock"))?;
        let mut value = read(path)?;
        change(&mut value);
        file::write_toml(path, &value, Durability::PowerCut)
    }
}

fn read<T: DeserializeOwned + Default>(path: &Path) -> Result<T, FileError> {
    Ok(unless_missing(file::read_versioned(path, VERSION))?.unwrap_or_default())
}
