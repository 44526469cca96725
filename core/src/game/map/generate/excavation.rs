//! The rock that a gallery is dug out of. It remembers what later digging must leave alone.

use super::bounds::TileBounds;
use crate::game::{Dir, Pos};

/// What may still be done to a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum TileHold {
    Free,
    /// It may be flooded, but must stay safe to walk on.
    Path,
    Fixed,
}

#[derive(Clone, Copy)]
struct DugTile {
    tile: u8,
    hold: TileHold,
    /// Whether it was dug from beyond the gate. Rock and the gate's own piece are on neither side.
    past_gate: Option<bool>,
}

const ROCK: DugTile = DugTile { tile: b'#', hold: TileHold::Free, past_gate: None };

pub struct Excavation {
    bounds: TileBounds,
    tiles: Vec<DugTile>,
    /// The side of the gate that is being dug. A wall is always left between the two.
    pub past_gate: Option<bool>,
}

impl Excavation {
    pub fn new(bounds: TileBounds) -> Self {
        Self { bounds, tiles: vec![ROCK; bounds.width() * bounds.height()], past_gate: None }
    }

    fn index(&self, pos: Pos) -> Option<usize> {
        let TileBounds { min, .. } = self.bounds;
        self.bounds.contains(pos).then(|| (pos.y - min.y) as usize * self.bounds.width() + (pos.x - min.x) as usize)
    }

    fn at(&self, pos: Pos) -> DugTile {
        self.index(pos).map_or(ROCK, |index| self.tiles[index])
    }

    fn set(&mut self, pos: Pos, tile: u8, hold: TileHold) {
        if let Some(index) = self.index(pos) {
            self.tiles[index] = DugTile { tile, hold, past_gate: self.past_gate.filter(|_| tile != b'#') };
        }
    }

    pub fn tile(&self, pos: Pos) -> u8 {
        self.at(pos).tile
    }

    pub fn is_fixed(&self, pos: Pos) -> bool {
        self.at(pos).hold == TileHold::Fixed
    }

    /// Sets a tile for good, whatever was there.
    pub fn fix(&mut self, pos: Pos, tile: u8) {
        self.set(pos, tile, TileHold::Fixed);
    }

    /// Digs floor that nothing but water may cover later.
    pub fn dig_path(&mut self, tiles: impl IntoIterator<Item = Pos>) {
        for pos in tiles {
            if self.at(pos).hold == TileHold::Free && !self.touches_other_side(pos) {
                self.set(pos, b'.', TileHold::Path);
            }
        }
    }

    /// Sets these tiles, wherever that spoils nothing.
    pub fn dig(&mut self, tiles: impl IntoIterator<Item = Pos>, tile: u8) {
        for pos in tiles {
            let old = self.at(pos);
            let may_change = old.hold == TileHold::Free || (old.hold == TileHold::Path && tile == b'~');
            if may_change && old.tile != tile && !self.touches_other_side(pos) {
                self.set(pos, tile, old.hold);
            }
        }
    }

    fn touches_other_side(&self, pos: Pos) -> bool {
        let other = self.past_gate.map(|past_gate| !past_gate);
        other.is_some() && Dir::ALL.into_iter().any(|dir| self.at(pos.toward(dir)).past_gate == other)
    }

    /// Every tile that can be reached from `starts` over tiles that are `passable`, with its steps, nearest first.
    pub fn reach(&self, starts: impl IntoIterator<Item = Pos>, passable: impl Fn(Pos, u8) -> bool) -> Vec<(Pos, u16)> {
        let mut seen = vec![false; self.tiles.len()];
        let mut is_new = |pos| self.index(pos).is_some_and(|index| !std::mem::replace(&mut seen[index], true));
        let mut reached: Vec<_> = starts.into_iter().filter(|&pos| is_new(pos)).map(|pos| (pos, 0)).collect();
        let mut done = 0;
        while let Some(&(pos, steps)) = reached.get(done) {
            let onward = Dir::STRAIGHT.map(|dir| pos.toward(dir)).into_iter();
            reached.extend(onward.filter(|&to| is_new(to) && passable(to, self.tile(to))).map(|to| (to, steps + 1)));
            done += 1;
        }
        reached
    }

    /// Fills all the floor that cannot be walked to from `start`.
    pub fn fill_pockets(&mut self, start: Pos, with: u8) {
        let mut is_pocket: Vec<_> = self.tiles.iter().map(|dug| !b"#:".contains(&dug.tile)).collect();
        for (pos, _) in self.reach([start], |_, tile| !b"#:".contains(&tile)) {
            is_pocket[self.index(pos).unwrap_or_default()] = false;
        }
        self.tiles.iter_mut().zip(is_pocket).filter(|(_, is_pocket)| *is_pocket).for_each(|(dug, _)| dug.tile = with);
    }

    /// The grid of a map file: all that was dug, inside one tile of wall.
    pub fn picture(&self) -> String {
        let dug = self.bounds.tiles().zip(&self.tiles).filter(|(_, dug)| dug.tile != b'#');
        let TileBounds { min, max } = TileBounds::around(dug.map(|(pos, _)| pos)).grown(1);
        let row = |y| (min.x..=max.x).map(move |x| char::from(self.tile(Pos::new(x, y)))).chain(['\n']);
        (min.y..=max.y).flat_map(row).collect()
    }
}
