//! The name by which tickets, saves and voters know a run.

use serde::{Deserialize, Serialize};

/// It is random, and 63 bits so that TOML and SQLite can hold it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RunId(pub u64);
