//! The ground as it was last shaded. Most of the mine looks the same from one frame to the next.

use super::light::{Lighting, Visibility};
use super::tile_painter::{ShadedCell, ShadingMode, TilePainter};
use crate::game::Pos;
use crate::ui::theme::DARKNESS;

/// A slot for each tile in view. Places wrap round, so a scroll replaces only the tiles that it brings.
/// It holds one terrain's tiles, so begin a new one with each map.
#[derive(Default)]
pub struct GroundCache {
    mode: Option<ShadingMode>,
    /// Slots across and down.
    size: (i32, i32),
    keys: Vec<Option<TileLight>>,
    cells: Vec<ShadedCell>,
    cells_a_tile: usize,
}

/// A tile, and the light on it and on its neighbours, which is blended into its corners.
type TileLight = (Pos, [[Visibility; 3]; 3]);

impl GroundCache {
    /// Call it before each frame.
    pub fn prepare(&mut self, painter: &TilePainter) {
        let (area, (columns, rows)) = (painter.viewport.area, painter.viewport.zoom.tile_size());
        let (mode, across, down) = (Some(painter.shading_mode()), area.width / columns + 2, area.height / rows + 2);
        let size = (across.into(), down.into());
        if (mode, size) != (self.mode, self.size) {
            let (slots, cells_a_tile) = (usize::from(across) * usize::from(down), usize::from(columns * rows));
            let cells = vec![painter.shade(' ', DARKNESS, DARKNESS); slots * cells_a_tile];
            *self = Self { mode, size, keys: vec![None; slots], cells, cells_a_tile };
        }
    }

    /// A tile's cells, row by row. `shade` makes them anew if its light has changed, or if it `shimmers`.
    pub fn tile(
        &mut self,
        pos: Pos,
        lighting: &Lighting,
        shimmers: bool,
        shade: impl FnOnce(&mut [ShadedCell]),
    ) -> &[ShadedCell] {
        let (across, down) = self.size;
        let slot = (i32::from(pos.y).rem_euclid(down) * across + i32::from(pos.x).rem_euclid(across)) as usize;
        let near = |x: i16, y: i16| lighting.at(Pos::new(pos.x.saturating_add(x), pos.y.saturating_add(y)));
        let line = |y| [near(-1, y), near(0, y), near(1, y)];
        let (key, cells) = (Some((pos, [line(-1), line(0), line(1)])), &mut self.cells[slot * self.cells_a_tile..]);
        let cells = &mut cells[..self.cells_a_tile];
        if shimmers || self.keys[slot] != key {
            self.keys[slot] = key;
            shade(cells);
        }
        cells
    }
}
