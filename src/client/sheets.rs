//! The encoded scenes that deltas are built on.

use std::collections::BTreeMap;

use crate::protocol::{Frame, MAX_TO_CLIENT, Tick, apply_edits};

/// More than the host keeps, so that any base it picks is still here.
const KEPT: usize = 64;

#[derive(Default)]
pub(super) struct Sheets(BTreeMap<Tick, Vec<u8>>);

impl Sheets {
    pub fn newest(&self) -> Option<Tick> {
        self.0.keys().next_back().copied()
    }

    /// Stores a frame's sheet, and returns it if nothing held is newer.
    pub fn take_in(&mut self, frame: &Frame) -> Option<(Tick, &[u8])> {
        let tick = frame.tick?;
        let base = match frame.base_age {
            Some(age) => self.0.get(&Tick(tick.0.checked_sub(age)?))?.as_slice(),
            None => &[],
        };
        let bytes = apply_edits(base, &frame.edits).ok().filter(|bytes| bytes.len() <= MAX_TO_CLIENT)?;
        self.0.insert(tick, bytes);
        if self.0.len() > KEPT {
            self.0.pop_first();
        }
        self.0.last_key_value().filter(|(newest, _)| **newest == tick).map(|(_, bytes)| (tick, bytes.as_slice()))
    }
}
