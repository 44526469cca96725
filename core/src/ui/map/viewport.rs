//! The camera: which tiles fall on which cells.

use ratatui::layout::{Position, Rect};

use crate::game::{Pos, Terrain};

/// Columns and rows from a tile's top left cell.
pub type CellOffset = (i32, i32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Zoom {
    /// Two columns and one row to a tile.
    #[default]
    Far,
    /// Four columns and two rows, for a terminal in which the cart's light would be a small patch.
    Near,
}

impl Zoom {
    /// Columns and rows to a tile.
    pub fn tile_size(self) -> (u16, u16) {
        match self {
            Self::Far => (2, 1),
            Self::Near => (4, 2),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Viewport {
    pub area: Rect,
    pub zoom: Zoom,
    /// The cell at the top left, counted from the map's first.
    corner: (i32, i32),
}

impl Viewport {
    /// Scrolls only once `focus` strays from the middle, since a scroll repaints every cell.
    pub fn following(
        before: Option<Self>,
        area: Rect,
        zoom: Zoom,
        focus: (Pos, CellOffset),
        terrain: &Terrain,
    ) -> Self {
        // A message beneath the mine may take a line of it, and that must not move the rest.
        let is_same = |before: &Self| (before.area.as_position(), before.zoom) == (area.as_position(), zoom);
        let before = before.filter(is_same).map(|before| before.corner);
        let axis = |before: Option<i32>, (focus, lag): (i16, i32), cells: u16, tile: u16, whole: u16| {
            let (shown, tile, whole) = (i32::from(cells / tile), i32::from(tile), i32::from(whole));
            // Room beyond the map's edge keeps the character off the edge of the screen.
            let margin = 3;
            if whole + 2 * margin <= shown {
                return (whole - shown) / 2 * tile;
            }
            let (centred, slack) = ((i32::from(focus) - shown / 2) * tile + lag, shown / 10 * tile);
            let wanted = before.map_or(centred, |before| before.clamp(centred - slack, centred + slack));
            wanted.clamp(-margin * tile, (whole - shown + margin) * tile)
        };
        let ((columns, rows), (pos, lag)) = (zoom.tile_size(), focus);
        let x = axis(before.map(|corner| corner.0), (pos.x, lag.0), area.width, columns, terrain.width());
        let y = axis(before.map(|corner| corner.1), (pos.y, lag.1), area.height, rows, terrain.height());
        Self { area, zoom, corner: (x, y) }
    }

    pub fn tile_at(self, cell: Position) -> Option<Pos> {
        let (columns, rows) = self.zoom.tile_size();
        let along = |corner: i32, offset: u16, tile: u16| {
            i16::try_from((corner + i32::from(offset)).div_euclid(tile.into())).ok()
        };
        if !self.area.contains(cell) {
            return None;
        }
        let (x, y) = (cell.x - self.area.x, cell.y - self.area.y);
        Some(Pos::new(along(self.corner.0, x, columns)?, along(self.corner.1, y, rows)?))
    }

    /// A tile's first cell, counted from the top left of the area. It may lie outside.
    pub fn offset(self, pos: Pos) -> (i32, i32) {
        let (columns, rows) = self.zoom.tile_size();
        (i32::from(columns) * i32::from(pos.x) - self.corner.0, i32::from(rows) * i32::from(pos.y) - self.corner.1)
    }

    pub fn cell(self, (x, y): (i32, i32)) -> Option<Position> {
        let within = |offset: i32, size: u16| u16::try_from(offset).ok().filter(|&offset| offset < size);
        Some(Position::new(self.area.x + within(x, self.area.width)?, self.area.y + within(y, self.area.height)?))
    }

    pub fn shows(self, pos: Pos) -> bool {
        self.cell(self.offset(pos)).is_some()
    }

    /// Every tile of which any part shows.
    pub fn tiles(self) -> impl Iterator<Item = Pos> {
        let span = |corner: i32, cells: u16, tile: u16| {
            let at = |cell: i32| cell.div_euclid(tile.into()).clamp(i16::MIN.into(), i16::MAX.into()) as i16;
            at(corner)..=at(corner + i32::from(cells) - 1)
        };
        let (columns, rows) = self.zoom.tile_size();
        let across = span(self.corner.0, self.area.width, columns);
        span(self.corner.1, self.area.height, rows).flat_map(move |y| across.clone().map(move |x| Pos::new(x, y)))
    }

    /// The tiles of a disc that show.
    pub fn disc(self, centre: Pos, radius: u8) -> impl Iterator<Item = Pos> {
        let span = move |middle: i16| middle.saturating_sub(radius.into())..=middle.saturating_add(radius.into());
        let square = span(centre.y).flat_map(move |y| span(centre.x).map(move |x| Pos::new(x, y)));
        square.filter(move |&pos| centre.is_within(radius, pos) && self.overlaps(pos))
    }

    fn overlaps(self, pos: Pos) -> bool {
        let ((x, y), (columns, rows)) = (self.offset(pos), self.zoom.tile_size());
        let reaches = |at: i32, tile: u16, cells: u16| (1 - i32::from(tile)..cells.into()).contains(&at);
        reaches(x, columns, self.area.width) && reaches(y, rows, self.area.height)
    }

    /// The column and row of each cell within a tile.
    pub fn cell_offsets(self) -> impl Iterator<Item = (i32, i32)> {
        let (columns, rows) = self.zoom.tile_size();
        (0..rows.into()).flat_map(move |row| (0..columns.into()).map(move |column| (column, row)))
    }
}
