//! Walking distances to the cart, in a window round it. Every enemy finds its way by this one search.

use serde::{Deserialize, Serialize};

use crate::game::{Dir, Fixture, Pos, Terrain};

pub const RADIUS: i16 = 32;
const SIDE: usize = 2 * RADIUS as usize + 1;
const UNREACHED: u8 = u8::MAX;
const BARRED: u8 = u8::MAX - 1;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Field {
    centre: Pos,
    #[serde(with = "serde_bytes")]
    steps: Vec<u8>,
}

impl Field {
    pub fn around(centre: Pos, terrain: &Terrain, fixtures: &[Fixture]) -> Self {
        let mut field = Self { centre, steps: vec![UNREACHED; SIDE * SIDE] };
        for barrier in fixtures.iter().filter(|fixture| fixture.kind.blocks()) {
            field.claim(barrier.pos, BARRED);
        }
        field.claim(centre, 0);
        let (mut ring, mut next_ring) = (vec![centre], Vec::new());
        for steps in 1..BARRED {
            for pos in ring.drain(..) {
                for next in Dir::STRAIGHT.map(|dir| pos.toward(dir)) {
                    if terrain.tile(next).is_walkable() && field.claim(next, steps) {
                        next_ring.push(next);
                    }
                }
            }
            std::mem::swap(&mut ring, &mut next_ring);
        }
        field
    }

    pub fn centre(&self) -> Pos {
        self.centre
    }

    /// Straight steps to the centre, if there is a way inside the window.
    pub fn steps(&self, pos: Pos) -> Option<u8> {
        self.steps.get(self.index(pos)?).copied().filter(|&steps| steps < BARRED)
    }

    fn claim(&mut self, pos: Pos, steps: u8) -> bool {
        let free = self.index(pos).map(|index| &mut self.steps[index]).filter(|cell| **cell == UNREACHED);
        free.map(|cell| *cell = steps).is_some()
    }

    fn index(&self, pos: Pos) -> Option<usize> {
        let along = |at: i16, centre: i16| {
            usize::try_from(i32::from(at) - i32::from(centre) + i32::from(RADIUS)).ok().filter(|&along| along < SIDE)
        };
        Some(along(pos.y, self.centre.y)? * SIDE + along(pos.x, self.centre.x)?)
    }
}
