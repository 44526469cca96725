//! Works out the way that the cart has come, for a client that did not watch it roll.

use std::collections::BTreeSet;

use crate::game::{Cart, Dir, Pos, Terrain, Tile};

/// Bounds the work that a host can ask for.
const SEARCH_STEPS: usize = 50_000;

/// The rail from the cart back to its start: the path of `cart.metres` steps that stops at an end of the line.
///
/// A terrain does not say which end is the start, so there is no answer while the cart is as far from one as the other.
pub fn way_back(terrain: &Terrain, cart: &Cart) -> Option<Vec<Pos>> {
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
