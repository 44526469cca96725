//! Rectangles and other shapes of tiles.

use crate::game::Pos;

/// A rectangle of tiles, both corners included.
#[derive(Clone, Copy, Debug)]
pub struct TileBounds {
    pub min: Pos,
    pub max: Pos,
}

impl TileBounds {
    pub fn square(centre: Pos, radius: i16) -> Self {
        Self { min: centre, max: centre }.grown(radius)
    }

    /// The smallest rectangle that holds all these tiles.
    pub fn around(tiles: impl IntoIterator<Item = Pos>) -> Self {
        let mut tiles = tiles.into_iter();
        let first = Self::square(tiles.next().unwrap_or_default(), 0);
        tiles.fold(first, |Self { min, max }, pos| Self {
            min: Pos::new(min.x.min(pos.x), min.y.min(pos.y)),
            max: Pos::new(max.x.max(pos.x), max.y.max(pos.y)),
        })
    }

    pub fn grown(self, by: i16) -> Self {
        Self { min: self.min.shifted(-by, -by), max: self.max.shifted(by, by) }
    }

    pub fn width(self) -> usize {
        usize::from(self.max.x.abs_diff(self.min.x)) + 1
    }

    pub fn height(self) -> usize {
        usize::from(self.max.y.abs_diff(self.min.y)) + 1
    }

    pub fn contains(self, pos: Pos) -> bool {
        self.min.x <= pos.x && pos.x <= self.max.x && self.min.y <= pos.y && pos.y <= self.max.y
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.min.x <= other.max.x && other.min.x <= self.max.x && self.min.y <= other.max.y && other.min.y <= self.max.y
    }

    /// Every tile, row by row.
    pub fn tiles(self) -> impl Iterator<Item = Pos> {
        (self.min.y..=self.max.y).flat_map(move |y| (self.min.x..=self.max.x).map(move |x| Pos::new(x, y)))
    }
}

/// The outline of a room or a tunnel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RoomOutline {
    Square,
    Octagon,
    Round,
}

impl RoomOutline {
    pub fn tiles(self, centre: Pos, radius: u8) -> impl Iterator<Item = Pos> {
        TileBounds::square(centre, radius.into()).tiles().filter(move |&pos| match self {
            Self::Square => true,
            Self::Octagon => 2 * (centre.x.abs_diff(pos.x) + centre.y.abs_diff(pos.y)) <= 3 * u16::from(radius) + 1,
            Self::Round => centre.is_within(radius, pos),
        })
    }
}

/// The tiles on the straight lines from each corner to the next.
pub fn polyline(corners: &[Pos]) -> Vec<Pos> {
    let lines = corners.windows(2).flat_map(|pair| pair[0].ray(pair[1], pair[0].steps_to(pair[1])));
    corners.first().copied().into_iter().chain(lines).collect()
}
