//! The way round the rock to the player's objective. A search is too slow for every frame.

use crate::client::SeatView;
use crate::game::{Pos, TICKS_PER_SECOND, way_toward};

#[derive(Default)]
pub struct Wayfinder(Option<(WaySearch, Pos)>);

#[derive(PartialEq)]
struct WaySearch {
    from: Pos,
    to: Pos,
    /// Gates open, so an answer lasts a second at most.
    second: u32,
}

impl Wayfinder {
    pub fn way_toward(&mut self, SeatView { terrain, scene, predicted, .. }: &SeatView, to: Pos) -> Pos {
        let search = WaySearch { from: *predicted, to, second: scene.tick.0 / TICKS_PER_SECOND };
        self.0.take_if(|(last, _)| *last != search);
        self.0.get_or_insert_with(|| (search, way_toward(terrain, &scene.view, *predicted, to))).1
    }
}
