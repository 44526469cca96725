//! The hidden state of a gallery's job.

use serde::{Deserialize, Serialize};

use crate::game::GameTime;

/// How far a job has got. What the crew sees of it is in [`MineState`](crate::game::MineState).
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct JobProgress {
    /// The metre at which the next stage begins.
    pub next_stage: u16,
    /// The metre at which the cart crashes, unless the points are thrown.
    pub points_at: u16,
    /// The sum of the fire's speed over each tick of drilling.
    pub drilled: u32,
    /// Millimetres between the collapse and the cart.
    pub lead: u32,
    pub propped_until: GameTime,
}
