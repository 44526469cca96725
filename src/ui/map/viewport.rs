//! The camera: which tiles fall on which cells.

use ratatui::layout::{Position, Rect};

use crate::game::{Pos, Terrain};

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
    /// The tile at the top left.
    corner: (i32, i32),
}

impl Viewport {
    /// Scrolls only once `focus` strays from the middle, since a scroll repaints every cell.
    pub fn following(before: Option<Self>, area: Rect, zoom: Zoom, focus: Pos, terrain: &Terrain) -> Self {
        let before = before.filter(|before| (before.area, before.zoom) == (area, zoom)).map(|before| before.corner);
        let axis = |before: Option<i32>, focus: i16, shown: u16, whole: u16| {
            let (shown, whole) = (i32::from(shown), i32::from(whole));
            // Room beyond the map's edge keeps the character clear of banners and prompts.
            let margin = 3;
            if whole + 2 * margin <= shown {
                return (whole - shown) / 2;
            }
            let (centred, slack) = (i32::from(focus) - shown / 2, shown / 12);
            let wanted = before.map_or(centred, |before| before.clamp(centred - slack, centred + slack));
            wanted.clamp(-margin, whole - shown + margin)
        };
        let (columns, rows) = zoom.tile_size();
        let x = axis(before.map(|corner| corner.0), focus.x, area.width / columns, terrain.width());
        let y = axis(before.map(|corner| corner.1), focus.y, area.height / rows, terrain.height());
        Self { area, zoom, corner: (x, y) }
    }

    pub fn tile_at(self, cell: Position) -> Option<Pos> {
        let (columns, rows) = self.zoom.tile_size();
        let along = |corner: i32, offset: u16| i16::try_from(corner + i32::from(offset)).ok();
        self.area.contains(cell).then_some(())?;
        let (x, y) = ((cell.x - self.area.x) / columns, (cell.y - self.area.y) / rows);
        Some(Pos::new(along(self.corner.0, x)?, along(self.corner.1, y)?))
    }

    /// A tile's first cell, counted from the top left of the area. It may lie outside.
    pub fn offset(self, pos: Pos) -> (i32, i32) {
        let (columns, rows) = self.zoom.tile_size();
        (i32::from(columns) * (i32::from(pos.x) - self.corner.0), i32::from(rows) * (i32::from(pos.y) - self.corner.1))
    }

    pub fn cell(self, (x, y): (i32, i32)) -> Option<Position> {
        let within = |offset: i32, size: u16| u16::try_from(offset).ok().filter(|&offset| offset < size);
        Some(Position::new(self.area.x + within(x, self.area.width)?, self.area.y + within(y, self.area.height)?))
    }

    pub fn shows(self, pos: Pos) -> bool {
        self.cell(self.offset(pos)).is_some()
    }

    pub fn tiles(self) -> impl Iterator<Item = Pos> {
        let (Rect { x, y, width, height }, (columns, rows)) = (self.area, self.zoom.tile_size());
        let line = move |y| (x..x + width).step_by(columns.into()).map(move |x| Position::new(x, y));
        (y..y + height).step_by(rows.into()).flat_map(line).filter_map(move |cell| self.tile_at(cell))
    }

    /// The column and row of each cell within a tile.
    pub fn spots(self) -> impl Iterator<Item = (i32, i32)> {
        let (columns, rows) = self.zoom.tile_size();
        (0..rows.into()).flat_map(move |row| (0..columns.into()).map(move |column| (column, row)))
    }
}
