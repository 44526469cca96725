//! What is measured, and for how long.

use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone)]
pub struct BenchSettings {
    /// The binary that is started as a host, or as the client in a terminal.
    pub program: PathBuf,
    pub is_quick: bool,
}

impl BenchSettings {
    pub fn pick<T>(&self, full: T, quick: T) -> T {
        if self.is_quick { quick } else { full }
    }

    pub fn program_has_modes(&self) -> std::io::Result<bool> {
        let help = std::process::Command::new(&self.program).args(["host", "--help"]).output()?;
        Ok(String::from_utf8_lossy(&help.stdout).contains("--mode"))
    }

    pub fn seconds(&self, full: u64, quick: u64) -> Duration {
        Duration::from_secs(self.pick(full, quick))
    }
}
