//! Small files: read within a limit, written whole or not at all, and private to their owner.

use std::fs::{DirBuilder, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::toml_reader::from_toml_text;

const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct FileError {
    pub path: PathBuf,
    pub problem: FileProblem,
}

#[derive(Debug, thiserror::Error)]
pub enum FileProblem {
    #[error("cannot be read: {0}; check the path and its permissions")]
    Read(io::Error),
    #[error("cannot be written: {0}; check the folder's permissions and free space")]
    Write(io::Error),
    #[error("is larger than 1 MiB; check that it is the right file")]
    TooLarge,
    #[error("is not UTF-8 text; save it as UTF-8")]
    NotText,
    #[error("is empty, or holds only zero bytes; restore it from a backup")]
    Blank,
    #[error("holds only zero bytes, as a power cut can leave it; restore it from a backup, or delete it")]
    Zeroed,
    #[error(
        "is missing, and every invite and ticket for this host needs that key; restore it from a backup. \
         To make a new key, which voids them all, delete host_key.made beside it"
    )]
    KeyMissing,
    /// Never quotes the line, which may hold a secret.
    #[error("line {line}: {message}")]
    Syntax { line: usize, message: String },
    #[error("is version {found} and this release reads version {known}; update Emberline")]
    Newer { found: u32, known: u32 },
}

impl FileProblem {
    pub fn at(self, path: &Path) -> FileError {
        FileError { path: path.to_owned(), problem: self }
    }
}

pub fn read_text(path: &Path) -> Result<String, FileError> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    match read {
        Err(error) => Err(FileProblem::Read(error).at(path)),
        Ok(length) if length as u64 > MAX_FILE_BYTES => Err(FileProblem::TooLarge.at(path)),
        Ok(_) => String::from_utf8(bytes).map_err(|_| FileProblem::NotText.at(path)),
    }
}

pub fn parse_toml<T: DeserializeOwned>(text: &str) -> Result<T, FileProblem> {
    from_toml_text(text).map_err(|error| {
        let before = text.bytes().take(error.span().map_or(0, |span| span.start));
        let mut message = error.message().replace(char::is_control, " ");
        if let Some((found, "8" | "16" | "32" | "64")) = message.rsplit_once("expected u") {
            message = format!("{found}expected a whole number in range, without quotes");
        }
        FileProblem::Syntax { line: before.filter(|&byte| byte == b'\n').count() + 1, message }
    })
}

pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T, FileError> {
    parse_toml(&read_unless_blank(path)?).map_err(|problem| problem.at(path))
}

pub(super) fn read_unless_blank(path: &Path) -> Result<String, FileError> {
    let text = read_text(path)?;
    if text.bytes().all(|byte| byte == 0) { Err(FileProblem::Blank.at(path)) } else { Ok(text) }
}

/// Looks at `version` first, since a newer file may not have today's shape.
pub(crate) fn read_versioned<T: DeserializeOwned>(path: &Path, known: u32) -> Result<T, FileError> {
    #[derive(Deserialize)]
    struct FileVersion {
        /// Whether it may be left out is for `T` to say.
        #[serde(default)]
        version: u32,
    }
    let text = read_unless_blank(path)?;
    let parsed = parse_toml(&text).and_then(|FileVersion { version: found }| {
        if found > known { Err(FileProblem::Newer { found, known }) } else { parse_toml(&text) }
    });
    parsed.map_err(|problem| problem.at(path))
}

/// A blank file counts as missing: it is what a power cut can leave of a file that another program was writing.
pub(super) fn unless_missing<T>(read: Result<T, FileError>) -> Result<Option<T>, FileError> {
    match read {
        Err(FileError { problem: FileProblem::Read(error), .. }) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(FileError { problem: FileProblem::Blank, .. }) => Ok(None),
        other => other.map(Some),
    }
}

/// For a file whose loss its owner must hear of: only one that is not there counts as missing.
pub(super) fn unless_absent<T>(read: Result<T, FileError>) -> Result<Option<T>, FileError> {
    match read {
        Err(error @ FileError { problem: FileProblem::Blank, .. }) => Err(error),
        other => unless_missing(other),
    }
}

/// The same for a file that people edit, and may empty on purpose. Zero bytes are still a loss.
pub(super) fn unless_empty<T>(read: Result<T, FileError>) -> Result<Option<T>, FileError> {
    match read {
        Err(FileError { path, problem: FileProblem::Blank }) if path.metadata().is_ok_and(|it| it.len() > 0) => {
            Err(FileProblem::Zeroed.at(&path))
        }
        other => unless_missing(other),
    }
}

/// What a power cut just after a write may leave. It is never half a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Durability {
    /// The old contents or the new.
    OldOrNew,
    /// The new contents. This costs a second sync.
    PowerCut,
}

pub(super) fn write_toml(path: &Path, value: &impl Serialize, durability: Durability) -> Result<(), FileError> {
    let text = toml::to_string(value).map_err(|error| FileProblem::Write(io::Error::other(error)).at(path))?;
    write_bytes(path, text.as_bytes(), durability)
}

pub(super) fn write_bytes(path: &Path, bytes: &[u8], durability: Durability) -> Result<(), FileError> {
    let written = draft(path, bytes).and_then(|draft| Ok(draft.persist(path)?));
    written.map_err(|error| FileProblem::Write(error).at(path))?;
    if durability == Durability::PowerCut {
        sync_name(path);
    }
    Ok(())
}

/// A synced, owner-only file beside `path`, ready to take its name.
pub(super) fn draft(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut file = NamedTempFile::new_in(folder_of(path)?)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file)
}

/// A file's new name lasts through a power cut only once its folder is synced. Not every system can do that.
pub(super) fn sync_name(path: &Path) {
    if let Some(Ok(folder)) = path.parent().map(File::open) {
        _ = folder.sync_all();
    }
}

/// A file that exists only to be locked. The system lets go of a lock however its process ends.
pub(super) fn lock_file(path: &Path) -> Result<File, FileError> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let open = folder_of(path).and_then(|_| options.create(true).truncate(false).write(true).open(path));
    open.map_err(|error| FileProblem::Write(error).at(path))
}

/// Waits for other processes to finish with what `path` guards.
pub(super) fn wait_for_lock(path: &Path) -> Result<File, FileError> {
    let file = lock_file(path)?;
    file.lock().map_err(|error| FileProblem::Write(error).at(path))?;
    Ok(file)
}

fn folder_of(path: &Path) -> io::Result<&Path> {
    let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
    create_private_dir(folder)?;
    Ok(folder)
}

/// On Windows, a folder under the user's profile is private already.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}
