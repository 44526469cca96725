//! What a client holds in order to make scenes of frames: the snapshots that deltas build on, and the map.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::game::Terrain;
use crate::protocol::{Frame, TerrainId, Tick, apply_delta};

/// The client keeps more snapshots than the host, so that any base it picks is still here.
const KEPT: usize = 64;

#[derive(Default)]
pub(super) struct SceneSources {
    held: BTreeMap<Tick, Vec<u8>>,
    /// The latest map that the host sent, and its place in the run.
    terrain: Option<(u8, Arc<Terrain>)>,
}

impl SceneSources {
    /// A new link begins with a whole snapshot. The map is kept.
    pub fn forget_link(&mut self) {
        self.held.clear();
    }

    pub fn take_terrain(&mut self, map: u8, terrain: Arc<Terrain>) {
        self.terrain = Some((map, terrain));
    }

    pub fn terrain(&self) -> Option<&(u8, Arc<Terrain>)> {
        self.terrain.as_ref()
    }

    pub fn terrain_id(&self) -> Option<TerrainId> {
        self.terrain().map(|(map, terrain)| TerrainId::of(*map, terrain))
    }

    pub fn newest(&self) -> Option<Tick> {
        self.held.keys().next_back().copied()
    }

    /// Stores a frame's snapshot, and returns it if nothing held is newer.
    pub fn take_in(&mut self, frame: &Frame) -> Option<(Tick, &[u8])> {
        let tick = frame.tick?;
        let bytes = match frame.base_age {
            Some(age) => {
                let base = Tick(tick.0.checked_sub(age)?);
                let bytes = apply_delta(self.held.get(&base)?, &frame.edits).ok()?;
                // The host never goes back to an earlier base.
                self.held.retain(|&held, _| held >= base);
                bytes
            }
            None => apply_delta(&[], &frame.edits).ok()?,
        };
        self.held.insert(tick, bytes);
        if self.held.len() > KEPT {
            self.held.pop_first();
        }
        self.held.last_key_value().filter(|(newest, _)| **newest == tick).map(|(_, bytes)| (tick, bytes.as_slice()))
    }
}
