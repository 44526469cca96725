//! Checking a world that came from a file.

use super::World;
use super::enemies::MAX_ENEMIES;
use crate::game::cart::SEGMENTS;
use crate::game::{AttackArea, Pos};

impl World {
    /// Whether a loaded world can be stepped without a panic. Counters saturate and ids are looked up, so any value
    /// is safe there. This checks the rest: values used as indexes, and positions that lines are drawn between.
    pub fn is_sound(&self) -> bool {
        let Some(map) = self.maps.get(usize::from(self.map_index())) else { return false };
        let view = &self.view;
        let is_on_map = |pos: Pos| map.terrain().index(pos).is_some();
        let lane_ends = view.warnings.iter().filter_map(|warning| match warning.area {
            AttackArea::Lane { to, .. } => Some(to),
            AttackArea::Disc { .. } => None,
        });
        let creatures = view.heroes.iter().map(|hero| hero.pos).chain(self.enemies.iter().map(|enemy| enemy.pos));
        let choices = view.mine.camp.as_ref().map(|camp| camp.galleries.len());
        self.maps.len() <= usize::from(view.progress.maps)
            && choices != Some(0)
            && view.cart.metres <= view.cart.route_metres
            && self.cart_state.route.get(usize::from(view.cart.metres)) == Some(&view.cart.pos)
            && view.heroes.is_sorted_by(|a, b| a.seat < b.seat)
            && view.cart.segments <= SEGMENTS
            && self.enemies.len() <= 2 * MAX_ENEMIES
            && creatures.chain(lane_ends).chain(self.cart_state.route.iter().copied()).all(is_on_map)
    }
}
