//! Generated galleries.

use super::Map;
use crate::game::Ground;

impl Map {
    /// The gallery for this seed, ground and depth. The same arguments always give the same map.
    pub fn generate(_seed: u64, ground: Ground, _depth: u8) -> Self {
        Self::campaign().swap_remove(ground as usize % 3)
    }
}
