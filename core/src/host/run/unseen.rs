//! What is kept for players who have yet to be caught up.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::wounds::WoundLog;
use crate::game::SeatId;
use crate::protocol::Tick;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct UnseenPlay {
    pub gaps: BTreeMap<SeatId, OpenGap>,
    #[serde(default)]
    pub wounds: BTreeMap<SeatId, WoundLog>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct OpenGap {
    pub from: Tick,
    pub last_away: Tick,
}
