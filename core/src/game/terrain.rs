//! The tiles of a map. They never change and hold no secret, so the host sends them to each guest once.

use serde::{Deserialize, Serialize};

use super::{Look, Pos};

/// The kind of ground on one tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tile {
    Wall,
    Floor,
    Rail,
    /// Slows whoever wades through it.
    Water,
    /// Sets whoever stands on it burning.
    Embers,
    /// Blocks walking, but not light or shots.
    Chasm,
}

/// A map's name, theme and grid of tiles.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Terrain {
    pub name: String,
    pub look: Look,
    width: u16,
    /// One byte a tile, row by row, as [`Terrain::tile`] reads them.
    #[serde(with = "serde_bytes")]
    tiles: Vec<u8>,
}

impl Terrain {
    pub(super) fn new(name: String, look: Look, width: u16, tiles: Vec<u8>) -> Self {
        Self { name, look, width, tiles }
    }

    pub fn width(&self) -> u16 {
        self.width
    }

    pub fn height(&self) -> u16 {
        let rows = self.tiles.len().checked_div(self.width.into()).unwrap_or(0);
        u16::try_from(rows).unwrap_or(u16::MAX)
    }

    /// Everything outside the map is wall.
    #[inline]
    pub fn tile(&self, pos: Pos) -> Tile {
        match self.index(pos).and_then(|index| self.tiles.get(index)) {
            None | Some(b'#') => Tile::Wall,
            Some(b'=') => Tile::Rail,
            Some(b'~') => Tile::Water,
            Some(b'^') => Tile::Embers,
            Some(b':') => Tile::Chasm,
            Some(_) => Tile::Floor,
        }
    }

    /// A tile's place in any row-by-row grid of this map's size.
    #[inline]
    pub fn index(&self, pos: Pos) -> Option<usize> {
        let (x, y) = (usize::try_from(pos.x).ok()?, usize::try_from(pos.y).ok()?);
        let index = y * usize::from(self.width) + x;
        (x < self.width.into() && index < self.tiles.len()).then_some(index)
    }
}
