//! Walking distances to the cart. All enemies find their way by this one breadth-first search.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::game::{Fixture, Pos, Terrain};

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
        map.steps[SIDE * SIDE / 2] = 0;
        for barrier in fixtures.iter().filter(|fixture| fixture.kind.blocks()) {
            if let Some(index) = map.index(barrier.pos) {
                map.steps[index] = BLOCKED;
            }
        }
        let mut queue = VecDeque::from([(centre, 1)]);
        while let Some((pos, steps)) = queue.pop_front().filter(|&(_, steps)| steps < BLOCKED) {
            for (dx, dy) in [(1, 0), (-1, 0), (0, 1), (0, -1)] {
                let next = pos.shifted(dx, dy);
                if let Some(index) = map.index(next)
                    && map.steps[index] == UNREACHED
                    && terrain.tile(next).is_walkable()
                {
                    map.steps[index] = steps;
                    queue.push_back((next, steps + 1));
                }
            }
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

    #[inline]
    fn index(&self, pos: Pos) -> Option<usize> {
        let along = |at: i16, centre: i16| {
            usize::try_from(i32::from(at) - i32::from(centre) + i32::from(Self::RADIUS))
                .ok()
                .filter(|&along| along < SIDE)
        };
        Some(along(pos.y, self.centre.y)? * SIDE + along(pos.x, self.centre.x)?)
    }
}
