//! What the fuzz targets share.

pub mod pack;
pub mod replica;
mod table;

use std::fs;
use std::path::Path;

pub use table::{Table, new_standby};

/// Fills a target's empty corpus. Seeds come from real play, so they never fall behind a format.
pub fn sow(target: &str, seeds: impl FnOnce() -> Vec<Vec<u8>>) {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    fs::create_dir_all(&corpus).unwrap();
    if fs::read_dir(&corpus).unwrap().next().is_none() {
        for (number, seed) in seeds().iter().enumerate() {
            fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
        }
    }
}

/// The text of each map that comes with the game.
pub fn map_files() -> Vec<Vec<u8>> {
    let maps = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../core/maps")).unwrap();
    maps.map(|entry| fs::read(entry.unwrap().path()).unwrap()).collect()
}
