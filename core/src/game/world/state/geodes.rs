//! When the next picks come.

use serde::{Deserialize, Serialize};

use crate::game::{GameTime, seconds};

const FIRST_GEODE: u32 = seconds(55);
const BETWEEN_GEODES: u32 = seconds(66);
/// The cart must also roll this far between geodes, so that waiting earns none.
const METRES_BETWEEN: u16 = 20;

/// Times the picks that cost nothing, and the geodes.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct GeodeSchedule {
    free_picks: u8,
    next_at: GameTime,
    next_metres: u16,
}

impl GeodeSchedule {
    /// A run opens with one pick. One that had no geodes until `now` is also owed those that it would have had.
    pub fn beginning(now: GameTime) -> Self {
        Self { free_picks: 1 + (now.0 / BETWEEN_GEODES).min(20) as u8, next_at: now + FIRST_GEODE, next_metres: 0 }
    }

    pub fn take_free_picks(&mut self) -> u8 {
        std::mem::take(&mut self.free_picks)
    }

    pub fn is_due(self, now: GameTime, metres_hauled: u16) -> bool {
        now >= self.next_at && metres_hauled >= self.next_metres
    }

    pub fn note_fall(&mut self, now: GameTime, metres_hauled: u16) {
        (self.next_at, self.next_metres) = (now + BETWEEN_GEODES, metres_hauled.saturating_add(METRES_BETWEEN));
    }
}
