//! The encoded snapshots that deltas are built on.

use std::collections::BTreeMap;

use crate::protocol::{Frame, Tick, apply_delta};

/// The client keeps more snapshots than the host, so that any base it picks is still here.
const KEPT: usize = 64;

#[derive(Default)]
pub(super) struct SnapshotBuffer {
    held: BTreeMap<Tick, Vec<u8>>,
}

impl SnapshotBuffer {
    pub fn newest(&self) -> Option<Tick> {
        self.held.keys().next_back().copied()
    }

    /// Stores a frame's snapshot, and returns it if nothing held is newer.
    pub fn take_in(&mut self, frame: &Frame) -> Option<(Tick, &[u8])> {
        let tick = frame.tick?;
        let bytes = match frame.base_age {
            Some(age) => {
                let base = Tick(tick.0.checked_sub(age)?);
                let bytes = apply_delta(self.held.get(&base)?, &frame.edits).ok()?;
                // The host never goes back to an earlier base.
                self.held.retain(|&held, _| held >= base);
                bytes
            }
            None => apply_delta(&[], &frame.edits).ok()?,
        };
        self.held.insert(tick, bytes);
        if self.held.len() > KEPT {
            self.held.pop_first();
        }
        self.held.last_key_value().filter(|(newest, _)| **newest == tick).map(|(_, bytes)| (tick, bytes.as_slice()))
    }
}
