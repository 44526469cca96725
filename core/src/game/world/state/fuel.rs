//! The coal in the cart's fire.

use serde::{Deserialize, Serialize};

const TICKS_PER_PERCENT: u32 = 38;
const FULL: u32 = 100 * TICKS_PER_PERCENT;
const LUMP: u32 = 16 * TICKS_PER_PERCENT;

/// The coal that is left, measured in ticks of burning at the usual rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fuel(u32);

impl Fuel {
    pub fn from_percent(percent: u8) -> Self {
        Self((u32::from(percent) * TICKS_PER_PERCENT).min(FULL))
    }

    pub fn percent(self) -> u8 {
        self.0.min(FULL).div_ceil(TICKS_PER_PERCENT) as u8
    }

    pub fn is_out(self) -> bool {
        self.0 == 0
    }

    pub fn burn(&mut self, ticks: u32) {
        self.0 = self.0.saturating_sub(ticks);
    }

    pub fn add_percent(&mut self, percent: u32) {
        self.0 = self.0.saturating_add(percent * TICKS_PER_PERCENT).min(FULL);
    }

    pub fn take_percent(&mut self, percent: u32) {
        self.burn(percent * TICKS_PER_PERCENT);
    }

    /// Adds as many of these lumps as there is room for, and returns how many. A quarter of a lump's room is enough.
    pub fn add_lumps(&mut self, lumps: u8) -> u8 {
        let lumps = lumps.min(((FULL.saturating_sub(self.0) + LUMP * 3 / 4) / LUMP) as u8);
        self.0 = self.0.saturating_add(u32::from(lumps) * LUMP).min(FULL);
        lumps
    }
}
