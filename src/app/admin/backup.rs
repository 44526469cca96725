//! `admin backup`, `restore` and `repair`. They work on the files, so they need no running host.

use std::path::Path;

use crate::app::AppError;
use crate::net::HostKey;
use crate::protocol::Fingerprint;
use crate::store::{HostKeyFile, SaveBackup, SaveDatabase, SaveFolder};

fn read_key(file: &HostKeyFile) -> Result<(String, Fingerprint), AppError> {
    let pem = file.read()?;
    let key = HostKey::from_pem(&pem).map_err(|error| AppError::bad_file(&file.path, error))?;
    Ok((pem, key.fingerprint()))
}

/// A save is of no use with another key, since its players' tickets go only to their own.
fn check_pair(key: &HostKeyFile, found: Fingerprint, expected: Option<Fingerprint>) -> Result<(), AppError> {
    match expected.filter(|&expected| expected != found) {
        Some(expected) => Err(AppError::bad_file(
            &key.path,
            format!(
                "is not the key that this save was played with ({expected}); set EMBERLINE_HOME as the host has it"
            ),
        )),
        None => Ok(()),
    }
}

fn describe(backup: &SaveBackup) -> String {
    let unfinished = backup.runs.iter().filter(|run| !run.summary.finished).count();
    format!("the key and the save ({unfinished} unfinished, {} finished)", backup.runs.len() - unfinished)
}

fn warnings(backup: &SaveBackup) -> String {
    backup.unloadable.iter().map(|(run, cause)| format!("Run {} cannot be resumed: {cause}.\n", run.0)).collect()
}

pub(super) fn back_up(key: &HostKeyFile, saves: &Path, folder: &Path) -> Result<String, AppError> {
    if folder.is_file() || folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(AppError::bad_file(
            folder,
            "is not an empty folder; give a new one, so that no backup is overwritten",
        ));
    }
    let (pem, fingerprint) = read_key(key)?;
    check_pair(key, fingerprint, SaveFolder::at(saves).read_state()?.fingerprint)?;
    let backup = SaveBackup::make(saves, folder)?;
    let copy = HostKeyFile::in_folder(folder);
    copy.replace(&pem)?;
    check_pair(&copy, read_key(&copy)?.1, Some(fingerprint))?;
    Ok(format!("Backed up {} to {}, and verified them.\n{}", describe(&backup), folder.display(), warnings(&backup)))
}

pub(super) fn restore(key: &HostKeyFile, saves: &Path, folder: &Path) -> Result<String, AppError> {
    let copy = HostKeyFile::in_folder(folder);
    if !copy.path.exists() {
        return Err(AppError::bad_file(folder, "has no host key; give a folder that `emberline admin backup` made"));
    }
    let backup = SaveBackup::verify(folder)?;
    let (pem, fingerprint) = read_key(&copy)?;
    check_pair(&copy, fingerprint, backup.state.fingerprint)?;
    if SaveFolder::at(saves).is_in_use() {
        return Err(AppError::failed(format!("a host is running on {}; stop it first", saves.display())));
    }
    let changed = match read_key(key) {
        Ok((_, old)) if old == fingerprint => String::new(),
        _ => format!("The host key in {} is now {fingerprint}.\n", key.path.display()),
    };
    let aside = backup.restore(saves, |aside| {
        key.copy_to(aside)?;
        Ok(key.replace(&pem)?)
    })?;
    let (what, from) = (describe(&backup), folder.display());
    Ok(format!(
        "Restored {what} from {from}. What they replaced is in {}.\n{changed}{}",
        aside.display(),
        warnings(&backup)
    ))
}

pub(super) fn repair(saves: &Path) -> Result<String, AppError> {
    let opened = SaveDatabase::repair(saves)?;
    let found: String =
        opened.damage.iter().map(|damage| format!("{}.\n", crate::client::capitalised(damage))).collect();
    Ok(format!("{found}The save is sound. Runs in it: {}.\n", opened.contents.runs.len()))
}
