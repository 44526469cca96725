//! What a client holds in order to make scenes of frames: the snapshots that deltas build on, and the map.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::game::Terrain;
use crate::protocol::{Frame, TerrainId, Tick, apply_delta};

/// The client keeps more snapshots than the host, so that any base it picks is still here.
const KEPT: usize = 64;

/// A frame builds on one that has not come.
pub(super) struct MissingBase;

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

    /// Stores a frame's snapshot, and returns it if nothing held is newer. What is older than `oldest_base` goes.
    pub fn take_in(&mut self, frame: &Frame, oldest_base: Option<Tick>) -> Result<Option<(Tick, &[u8])>, MissingBase> {
        let Some(tick) = frame.tick else { return Ok(None) };
        let base = match frame.base_age {
            Some(age) => tick.0.checked_sub(age).and_then(|base| self.held.get(&Tick(base))).ok_or(MissingBase)?,
            None => &Vec::new(),
        };
        let bytes = apply_delta(base, &frame.edits).map_err(|_| MissingBase)?;
        self.held.retain(|&held, _| Some(held) >= oldest_base);
        self.held.insert(tick, bytes);
        if self.held.len() > KEPT {
            self.held.pop_first();
        }
        let newest = self.held.last_key_value().filter(|(newest, _)| **newest == tick);
        Ok(newest.map(|(_, bytes)| (tick, bytes.as_slice())))
    }
}
