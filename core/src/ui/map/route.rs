//! The way that the cart has come. A client that did not watch it roll works it out from the rail.

use std::collections::{BTreeSet, VecDeque};

use crate::game::{Cart, Dir, Pos, Terrain, Tile};

/// Bounds the work that a host can ask for.
const SEARCH_STEPS: usize = 50_000;

/// The tiles that the cart has stood on, from its present one back.
#[derive(Default)]
pub struct CartRoute {
    tiles: VecDeque<Pos>,
}

impl CartRoute {
    /// Returns how many tiles were added that this client did not see the cart on.
    pub fn follow(&mut self, terrain: &Terrain, cart: &Cart) -> usize {
        if self.tiles.front() == Some(&cart.pos) {
            return 0;
        }
        let known = self.tiles.len();
        if known == usize::from(cart.metres) && self.tiles.front().is_none_or(|last| last.steps_to(cart.pos) == 1) {
            self.tiles.push_front(cart.pos);
            return 0;
        }
        self.tiles = way_back(terrain, cart).unwrap_or_else(|| vec![cart.pos]).into();
        self.tiles.len().saturating_sub(known)
    }

    pub fn tiles(&self) -> impl Iterator<Item = Pos> {
        self.tiles.iter().copied()
    }
}

/// The rail from the cart back to its start: the path of `cart.metres` steps that stops at an end of the line.
///
/// A terrain does not say which end is the start, so there is no answer while the cart is as far from one as the other.
fn way_back(terrain: &Terrain, cart: &Cart) -> Option<Vec<Pos>> {
    let rails = |pos: Pos| {
        Dir::STRAIGHT.into_iter().map(move |dir| pos.toward(dir)).filter(|&next| terrain.tile(next) == Tile::Rail)
    };
    let (mut path, mut on_path, mut found) = (Vec::new(), BTreeSet::new(), None::<Vec<Pos>>);
    let mut untried = vec![(0, cart.pos)];
    for _ in 0..SEARCH_STEPS {
        let Some((metres, pos)) = untried.pop() else { break };
        for left in path.drain(usize::from(metres)..) {
            on_path.remove(&left);
        }
        path.push(pos);
        on_path.insert(pos);
        if metres < cart.metres {
            untried.extend(rails(pos).filter(|next| !on_path.contains(next)).map(|next| (metres + 1, next)));
        } else if rails(pos).count() == 1 && found.get_or_insert_with(|| path.clone()).last() != Some(&pos) {
            return None;
        }
    }
    found
}
