//! What can be wrong with a map, in words that say how to mend it.

use super::limits::{FORMAT_VERSION, MAX_GATES, MAX_LEVERS, MAX_MAP_BYTES, MAX_MARKS, MAX_SIDE, MAX_TILES};

/// Why a map file was refused, and at which line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct MapError {
    /// In the file, from 1.
    pub line: usize,
    pub problem: MapProblem,
}

/// What is wrong, in a [`MapError`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MapProblem {
    #[error("{0}")]
    Toml(String),
    #[error("a map file may be {} KiB at most", MAX_MAP_BYTES / 1024)]
    FileTooLarge,
    #[error("this map is format version {0}, and this Emberline reads version {FORMAT_VERSION}")]
    Version(i64),
    #[error("the grid may be {MAX_SIDE} tiles a side and {MAX_TILES} in all")]
    GridTooLarge,
    #[error("the grid may hold {MAX_MARKS} marks other than ground, and {MAX_GATES} gates")]
    TooManyMarks,
    #[error("unknown tile {tile:?} in column {column}")]
    UnknownTile { tile: char, column: usize },
    #[error("the grid needs exactly one {0:?}")]
    NeedsOne(char),
    #[error("the rail breaks off in column {column}; it must run from S to E, and does not join diagonally")]
    BrokenRail { column: usize },
    #[error("the rail splits in column {column}; only a J splits it, into two tracks")]
    StraySplit { column: usize },
    #[error("the two tracks of the junction in column {column} must meet again at a plain =, with no junction between")]
    OpenJunction { column: usize },
    #[error("the rail in column {column} is not joined to the line from S to E")]
    LooseRail { column: usize },
    #[error("{tile:?} in column {column} must be on the main line, not between a junction and its end")]
    OnSideTrack { tile: char, column: usize },
    #[error("the gate in column {column} has no key; put a k nearer to it than to any other K")]
    NoKey { column: usize },
    #[error("the gate in column {column} needs 1 to {MAX_LEVERS} levers nearer to it than to any other L")]
    LeverCount { column: usize },
    #[error("{tile:?} in column {column} has no gate to open")]
    NoGate { tile: char, column: usize },
    #[error("the {what} in column {column} is unreachable while its gate is shut")]
    Unreachable { what: &'static str, column: usize },
    #[error("this sign is past the end of the rail, which is {metres} m at its longest")]
    SignPastTheEnd { metres: usize },
}

impl MapError {
    pub(super) fn at_byte(text: &str, byte: usize, problem: MapProblem) -> Self {
        Self { line: 1 + text.bytes().take(byte).filter(|&byte| byte == b'\n').count(), problem }
    }
}
