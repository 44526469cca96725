//! A player, as events and lobbies refer to one.

use serde::{Deserialize, Serialize};

use super::Name;
use crate::game::SeatId;

/// A seat and its name at the time, since seats change hands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NamedSeat {
    pub seat: SeatId,
    pub name: Name,
}
