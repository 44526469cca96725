//! The virtual clock: what is due, and when.

use std::collections::BTreeMap;
use std::time::Duration;

/// Things due at the same time happen in the order in which they were planned.
pub struct SimTimerQueue<T> {
    due: BTreeMap<(Duration, u64), T>,
    planned: u64,
}

impl<T> Default for SimTimerQueue<T> {
    fn default() -> Self {
        Self { due: BTreeMap::new(), planned: 0 }
    }
}

impl<T> SimTimerQueue<T> {
    pub fn plan(&mut self, at: Duration, what: T) {
        self.planned += 1;
        self.due.insert((at, self.planned), what);
    }

    pub fn next_at(&self) -> Option<Duration> {
        self.due.first_key_value().map(|((at, _), _)| *at)
    }

    pub fn take_next(&mut self) -> Option<T> {
        self.due.pop_first().map(|(_, what)| what)
    }
}
