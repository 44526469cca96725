//! Checking a world that came from a file.

use super::World;
use super::cart::SEGMENTS;
use super::foes::MAX_FOES;
use crate::game::{Area, Pos};

impl World {
    /// Whether this world can be stepped. Counters saturate and lists are searched, so what is left
    /// to check is what is used as an index, and the places that lines are drawn between.
    pub fn is_sound(&self) -> bool {
        let Some(map) = self.maps.get(usize::from(self.map_index())) else { return false };
        let scene = &self.scene;
        let is_on_map = |pos: Pos| map.terrain().index(pos).is_some();
        let lane_ends = scene.warnings.iter().filter_map(|warning| match warning.area {
            Area::Lane { to, .. } => Some(to),
            Area::Disc { .. } => None,
        });
        let creatures = scene.heroes.iter().map(|hero| hero.pos).chain(self.foes.iter().map(|foe| foe.pos));
        self.maps.len() == usize::from(scene.progress.maps)
            && self.haul.route.get(usize::from(scene.cart.metres)) == Some(&scene.cart.pos)
            && scene.heroes.is_sorted_by(|a, b| a.seat < b.seat)
            && scene.cart.segments <= SEGMENTS
            && self.foes.len() <= 2 * MAX_FOES
            && creatures.chain(lane_ends).chain(self.haul.route.iter().copied()).all(is_on_map)
    }
}
