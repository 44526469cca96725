//! What is measured, and for how long.

use std::time::Duration;

use crate::trace::Ride;

#[derive(Clone)]
pub struct BenchSettings {
    pub is_quick: bool,
    pub ride: Ride,
}

impl BenchSettings {
    pub fn pick<T>(&self, full: T, quick: T) -> T {
        if self.is_quick { quick } else { full }
    }

    pub fn seconds(&self, full: u64, quick: u64) -> Duration {
        Duration::from_secs(self.pick(full, quick))
    }
}
