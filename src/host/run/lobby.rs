//! What a run holds for its lobby: how its world is made, and the seats kept for the last run's players.

use serde::{Deserialize, Serialize};

use crate::game::{Class, Map, SeatId, World, WorldSetup};
use crate::host::token::TokenHash;
use crate::protocol::{Name, RunSettingKind, RunSettings};

/// What it takes to make the world anew with other settings. A run has it until it starts.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Lobby {
    pub seed: u64,
    /// Without any, the mode's own.
    pub maps: Vec<Map>,
    pub settings: RunSettings,
    pub fixed: Vec<RunSettingKind>,
    /// Where the bots of the room's last run sat, and as what.
    pub bot_places: Vec<(SeatId, Class)>,
}

impl Lobby {
    pub fn make_world(&self) -> World {
        let RunSettings { mode, difficulty, peril, cart, .. } = self.settings;
        World::new(WorldSetup { seed: self.seed, difficulty, maps: self.maps.clone(), mode, peril, cart })
    }
}

/// A seat of the last run whose player has yet to join this one. A newcomer gets it only if no other is left.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct KeptSeat {
    pub seat: SeatId,
    pub name: Name,
    pub token: TokenHash,
    pub opener: bool,
    pub leads: bool,
    pub attended: bool,
}
