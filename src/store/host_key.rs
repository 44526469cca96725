//! The file with a host's private key. Every invite and ticket depends on it, so it is never replaced in silence.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::file::{self, Durability, FileError, FileProblem};

/// A key file, with a marker beside it which shows that the folder has had a key.
pub struct HostKeyFile {
    pub path: PathBuf,
}

pub struct StoredHostKey {
    pub pem: String,
    /// Whether it has just been made.
    pub is_new: bool,
}

impl HostKeyFile {
    pub fn in_folder(folder: &Path) -> Self {
        Self { path: folder.join("host_key.pem") }
    }

    fn marker(&self) -> PathBuf {
        self.path.with_extension("made")
    }

    /// Whether the key is there, or once was.
    pub fn was_made(&self) -> bool {
        self.path.exists() || self.marker().exists()
    }

    pub fn read(&self) -> Result<String, FileError> {
        file::read_text(&self.path).map(|pem| pem.trim_start_matches('\u{feff}').to_owned())
    }

    /// Makes a key with `generate` only if the folder has never had one.
    pub fn read_or_make(&self, generate: impl FnOnce() -> String) -> Result<StoredHostKey, FileError> {
        let is_new = !self.path.exists();
        if is_new && self.marker().exists() {
            return Err(FileProblem::KeyMissing.at(&self.path));
        } else if is_new {
            self.make(&generate())?;
        }
        let pem = self.read()?;
        // The folder may be read-only, and the key works without its marker.
        _ = file::lock_file(&self.marker());
        Ok(StoredHostKey { pem, is_new })
    }

    /// For a player's key, which no invite or ticket depends on. One that is missing is made anew.
    pub fn read_or_replace(&self, generate: impl FnOnce() -> String) -> Result<String, FileError> {
        if !self.path.exists() {
            self.make(&generate())?;
        }
        self.read()
    }

    /// Of two processes that start at once, the first one's key stands.
    fn make(&self, pem: &str) -> Result<(), FileError> {
        match file::draft(&self.path, pem.as_bytes()).and_then(|key| Ok(key.persist_noclobber(&self.path)?)) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(FileProblem::Write(error).at(&self.path)),
            _ => {
                file::sync_name(&self.path);
                Ok(())
            }
        }
    }

    /// Copies the key's bytes, if it is there, whether or not they can be read as a key.
    pub fn copy_to(&self, folder: &Path) -> Result<(), FileError> {
        match std::fs::read(&self.path) {
            Ok(bytes) => file::write_bytes(&Self::in_folder(folder).path, &bytes, Durability::PowerCut),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            Err(error) => Err(FileProblem::Read(error).at(&self.path)),
        }
    }

    pub fn replace(&self, pem: &str) -> Result<(), FileError> {
        file::write_bytes(&self.path, pem.as_bytes(), Durability::PowerCut)
    }
}
