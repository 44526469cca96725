//! The next gate's hidden state.

use serde::{Deserialize, Serialize};

use crate::game::{EntityId, GameTime};

/// Progress on the next shut gate.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GateState {
    /// That gate's index in the map's list.
    pub next: usize,
    /// Levers that are down, and when each springs back.
    pub held: Vec<(EntityId, GameTime)>,
}
