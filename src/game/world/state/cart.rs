//! The cart's hidden state.

use serde::{Deserialize, Serialize};

use crate::game::{GameTime, Pos};

/// Fuel is measured in ticks of burning at the usual rate.
pub const FUEL_PER_PERCENT: u32 = 38;
pub const FULL_FUEL: u32 = 100 * FUEL_PER_PERCENT;

/// The part of the cart's state that clients are not sent: its route, exact position and fuel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HiddenCartState {
    /// From the start of this map to its end, by the tracks chosen so far.
    pub route: Vec<Pos>,
    /// The junctions that are set to their long track.
    pub long_ways: Vec<Pos>,
    pub millimetres: u16,
    pub unreported_metres: u16,
    #[serde(rename = "fire")]
    pub fuel: u32,
    pub warned_of_coal: bool,
    pub moved_at: GameTime,
}

impl HiddenCartState {
    pub fn new() -> Self {
        Self {
            route: Vec::new(),
            long_ways: Vec::new(),
            millimetres: 0,
            unreported_metres: 0,
            fuel: FULL_FUEL,
            warned_of_coal: false,
            moved_at: GameTime::default(),
        }
    }

    pub fn burn(&mut self, ticks: u32) {
        self.fuel = self.fuel.saturating_sub(ticks);
    }

    pub fn set_coal(&mut self, percent: u8) {
        self.fuel = (u32::from(percent) * FUEL_PER_PERCENT).min(FULL_FUEL);
    }
}
