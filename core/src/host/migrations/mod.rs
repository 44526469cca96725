//! Opens the runs that earlier releases saved.
//!
//! A checkpoint names its fields, so small changes need no code here: a field that was added has
//! `#[serde(default)]`, and one that was renamed keeps its stored name. Any other change raises the run format, and
//! gets a step here that edits the checkpoint as a tree of values, before it is decoded.
//!
//! | Run format | Release | Step to the next |
//! |---|---|---|
//! | 1 | 0.1 | None, since format 2 only added fields |
//! | 2 | 0.2 | [`one_game`] |
//!
//! A journal is never migrated. Its inputs would give another world under today's rules, so it is left unplayed.
//! `tests/released/` opens samples from each release.

mod error;
mod one_game;
#[cfg(test)]
mod tests;
mod tree;

pub use self::error::MigrationError;
use self::tree::{read_tree, write_tree};

/// The run format that this release writes.
pub const FORMAT: u32 = 3;

/// A checkpoint of an older format, in today's.
pub fn migrate(checkpoint: &[u8]) -> Result<Vec<u8>, MigrationError> {
    let mut tree = read_tree(checkpoint)?;
    one_game::migrate(&mut tree)?;
    Ok(write_tree(&tree))
}
