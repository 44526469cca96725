//! What whoever runs the host decides.

use super::{HashCost, SlowHash};
use crate::game::{Difficulty, MAX_SEATS, Map};
use crate::protocol::{AbsenceRules, RoomName, RoomSecret, Secret};

/// A saved run keeps the rules, seats and maps that it began with.
#[derive(Clone)]
pub struct HostConfig {
    pub rules: AbsenceRules,
    pub seats: u8,
    /// The host's own bots. They give way to players once no seat is empty.
    pub bots: u8,
    pub difficulty: Difficulty,
    pub maps: Vec<Map>,
    /// Without one, each run draws its own.
    pub seed: Option<u64>,
    pub autostart: Option<u8>,
    /// The most unfinished runs at once. At 1, only the default room exists.
    pub rooms: usize,
    pub password: Option<SlowHash>,
    /// Invites follow from it, so it must be secret and the same at every start.
    pub invite_key: Secret<32>,
    pub hash_cost: HashCost,
}

impl HostConfig {
    pub fn new(invite_key: Secret<32>) -> Self {
        Self {
            rules: AbsenceRules::default(),
            seats: MAX_SEATS,
            bots: 0,
            difficulty: Difficulty::Normal,
            maps: Map::campaign(),
            seed: None,
            autostart: None,
            rooms: 1,
            password: None,
            invite_key,
            hash_cost: HashCost::STANDARD,
        }
    }

    /// What an invite to this room carries.
    pub fn room_secret(&self, room: &RoomName) -> RoomSecret {
        Secret::derive("room secret", &[&self.invite_key.0, room.to_string().as_bytes()])
    }
}
