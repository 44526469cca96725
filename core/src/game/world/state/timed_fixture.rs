//! The hidden state of turrets, flares and fires.

use serde::{Deserialize, Serialize};

use crate::game::{EntityId, GameTime, SeatId};

/// When a turret, flare or fire expires, and who placed it. The fixture with the same id is in the view.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TimedFixture {
    pub id: EntityId,
    pub until: GameTime,
    pub owner: Option<SeatId>,
}
