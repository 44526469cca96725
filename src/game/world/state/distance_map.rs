//! Walking distances to the cart. All enemies find their way by this one breadth-first search.

use serde::{Deserialize, Serialize};

use crate::game::{Dir, Fixture, Pos, Terrain};

const SIDE: usize = 2 * DistanceMap::RADIUS as usize + 1;
const UNREACHED: u8 = u8::MAX;
const BLOCKED: u8 = u8::MAX - 1;

/// The number of steps to a centre from each tile within [`Self::RADIUS`] of it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DistanceMap {
    centre: Pos,
    #[serde(with = "serde_bytes")]
    steps: Vec<u8>,
}

impl DistanceMap {
    pub const RADIUS: i16 = 32;

    pub fn around(centre: Pos, terrain: &Terrain, fixtures: &[Fixture]) -> Self {
        let mut map = Self { centre, steps: vec![UNREACHED; SIDE * SIDE] };
        for barrier in fixtures.iter().filter(|fixture| fixture.kind.blocks()) {
            map.set_if_unreached(barrier.pos, BLOCKED);
        }
        map.set_if_unreached(centre, 0);
        let (mut ring, mut next_ring) = (vec![centre], Vec::new());
        for steps in 1..BLOCKED {
            for pos in ring.drain(..) {
                for next in Dir::STRAIGHT.map(|dir| pos.toward(dir)) {
                    if terrain.tile(next).is_walkable() && map.set_if_unreached(next, steps) {
                        next_ring.push(next);
                    }
                }
            }
            std::mem::swap(&mut ring, &mut next_ring);
        }
        map
    }

    pub fn centre(&self) -> Pos {
        self.centre
    }

    /// Steps to the centre, without diagonals. `None` if no path lies within the radius.
    pub fn steps(&self, pos: Pos) -> Option<u8> {
        self.steps.get(self.index(pos)?).copied().filter(|&steps| steps < BLOCKED)
    }

    /// Records a tile's distance unless it has one. Returns whether it was recorded.
    fn set_if_unreached(&mut self, pos: Pos, steps: u8) -> bool {
        let free = self.index(pos).map(|index| &mut self.steps[index]).filter(|cell| **cell == UNREACHED);
        free.map(|cell| *cell = steps).is_some()
    }

    fn index(&self, pos: Pos) -> Option<usize> {
        let along = |at: i16, centre: i16| {
            usize::try_from(i32::from(at) - i32::from(centre) + i32::from(Self::RADIUS))
                .ok()
                .filter(|&along| along < SIDE)
        };
        Some(along(pos.y, self.centre.y)? * SIDE + along(pos.x, self.centre.x)?)
    }
}
