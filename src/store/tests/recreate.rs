//! Writing a save anew under a running host, as after a failed sync.

use std::fs;
use std::path::Path;

use super::saves::{checkpoint, contents, journal, saved};
use crate::store::SaveDatabase;

/// Opens the save, and leaves an entry in its log.
fn in_play(folder: &Path) -> SaveDatabase {
    let mut file = SaveDatabase::open(folder).unwrap().file;
    file.write(&[journal(1, "before")]).unwrap();
    file
}

fn assert_goes_on(mut file: SaveDatabase, folder: &Path) {
    file.recreate().unwrap();
    file.write(&[journal(1, "after")]).unwrap();
    assert_eq!(contents(folder), [(1, "a".into(), vec!["before".into(), "after".into()])]);
}

#[test]
fn a_save_that_is_in_use_is_written_anew() {
    let folder = saved(&[checkpoint(1, "a")]);
    assert_goes_on(in_play(folder.path()), folder.path());
}

#[test]
fn a_save_that_could_not_be_written_anew_is_closed_and_loses_nothing() {
    let folder = saved(&[checkpoint(1, "a")]);
    let mut file = in_play(folder.path());
    // No file can take the name of a folder.
    fs::create_dir(folder.path().join("state.toml")).unwrap();
    file.recreate().unwrap_err();
    file.write(&[journal(1, "between")]).unwrap_err();

    for name in ["runs.sqlite", "runs.sqlite-wal"] {
        fs::remove_file(folder.path().join(name)).unwrap();
    }
    fs::remove_dir(folder.path().join("state.toml")).unwrap();
    assert_goes_on(file, folder.path());
}
