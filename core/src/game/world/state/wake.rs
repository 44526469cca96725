//! The wake meter: how long the mine has been waking.

use serde::{Deserialize, Serialize};

use crate::game::{Peril, PerilRule, Wake, WakeLevel, seconds};

const LEVEL_TICKS: u32 = seconds(150);
/// The meter stops here, which keeps every number in range.
const HIGHEST_LEVEL: u32 = 40;

/// Counts the ticks for which the mine has been waking. Noise adds to them, and a hush stone takes some away.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct WakeMeter(u32);

impl WakeMeter {
    pub fn at(level: WakeLevel) -> Self {
        Self(u32::from(level.0) * LEVEL_TICKS)
    }

    pub fn advance(&mut self, ticks: u32) {
        self.0 = self.0.saturating_add(ticks);
    }

    pub fn set_back(&mut self, ticks: u32) {
        self.0 = self.0.saturating_sub(ticks);
    }

    /// The meter as the rules read it, with any head start that the peril gives.
    pub fn under(self, peril: Peril) -> Self {
        let head_start = if peril.has(PerilRule::EarlyWaking) { LEVEL_TICKS } else { 0 };
        Self(self.0.saturating_add(head_start).min(HIGHEST_LEVEL * LEVEL_TICKS))
    }

    pub fn shown(self) -> Wake {
        Wake {
            level: WakeLevel((self.0 / LEVEL_TICKS) as u8),
            percent: (self.0 % LEVEL_TICKS * 100 / LEVEL_TICKS) as u8,
        }
    }

    /// 100, and `per_level` more for each level. It grows smoothly between levels.
    pub fn percent(self, per_level: u32) -> u32 {
        100 + self.0 * per_level / LEVEL_TICKS
    }

    pub fn ticks_past(self, level: WakeLevel) -> u32 {
        self.0.saturating_sub(Self::at(level).0)
    }
}
