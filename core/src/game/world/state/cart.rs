//! The cart's hidden state.

use serde::{Deserialize, Serialize};

use super::{DamageLimit, Fuel};
use crate::game::{GameTime, Pos};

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
    pub fuel: Fuel,
    pub warned_of_coal: bool,
    pub moved_at: GameTime,
    #[serde(default)]
    pub damage_limit: DamageLimit,
}

impl HiddenCartState {
    pub fn new() -> Self {
        Self {
            route: Vec::new(),
            long_ways: Vec::new(),
            millimetres: 0,
            unreported_metres: 0,
            fuel: Fuel::from_percent(100),
            warned_of_coal: false,
            moved_at: GameTime::default(),
            damage_limit: DamageLimit::default(),
        }
    }
}
