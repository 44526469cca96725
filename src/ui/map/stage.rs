//! The camera, and painting by tile instead of by cell.

use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Modifier, Style};

use super::sprites::Sprite;
use crate::game::{Pos, Terrain};
use crate::ui::paint::{Canvas, Row};
use crate::ui::theme::{DARKNESS, Ink, Rgb};

/// Which tiles fall on which cells.
#[derive(Clone, Copy, Debug)]
pub struct Viewport {
    pub area: Rect,
    /// The tile at the top left.
    corner: (i32, i32),
}

impl Viewport {
    /// Scrolls only once `focus` strays from the middle, since a scroll repaints every cell.
    pub fn following(before: Option<Self>, area: Rect, focus: Pos, terrain: &Terrain) -> Self {
        let before = before.filter(|before| before.area == area).map(|before| before.corner);
        let axis = |before: Option<i32>, focus: i16, shown: u16, whole: u16| {
            let (shown, whole) = (i32::from(shown), i32::from(whole));
            // Room beyond the map's edge keeps the character clear of banners and prompts.
            let margin = 3;
            if whole + 2 * margin <= shown {
                return (whole - shown) / 2;
            }
            let (centred, slack) = (i32::from(focus) - shown / 2, shown / 10);
            let wanted = before.map_or(centred, |before| before.clamp(centred - slack, centred + slack));
            wanted.clamp(-margin, whole - shown + margin)
        };
        let x = axis(before.map(|corner| corner.0), focus.x, area.width / 2, terrain.width());
        let y = axis(before.map(|corner| corner.1), focus.y, area.height, terrain.height());
        Self { area, corner: (x, y) }
    }

    pub fn tile_at(self, cell: Position) -> Option<Pos> {
        let along = |corner: i32, offset: u16| i16::try_from(corner + i32::from(offset)).ok();
        self.area.contains(cell).then_some(())?;
        Some(Pos::new(along(self.corner.0, (cell.x - self.area.x) / 2)?, along(self.corner.1, cell.y - self.area.y)?))
    }

    /// A tile's first cell, counted from the top left of the area. It may lie outside.
    pub fn offset(self, pos: Pos) -> (i32, i32) {
        (2 * (i32::from(pos.x) - self.corner.0), i32::from(pos.y) - self.corner.1)
    }

    fn cell(self, (x, y): (i32, i32)) -> Option<Position> {
        let within = |offset: i32, size: u16| u16::try_from(offset).ok().filter(|&offset| offset < size);
        Some(Position::new(self.area.x + within(x, self.area.width)?, self.area.y + within(y, self.area.height)?))
    }

    pub fn shows(self, pos: Pos) -> bool {
        self.cell(self.offset(pos)).is_some()
    }

    pub fn tiles(self) -> impl Iterator<Item = Pos> {
        let Rect { x, y, width, height } = self.area;
        let cells = (y..y + height).flat_map(move |y| (x..x + width).step_by(2).map(move |x| Position::new(x, y)));
        cells.filter_map(move |cell| self.tile_at(cell))
    }
}

pub struct Stage<'a, 'b> {
    canvas: &'a mut Canvas<'b>,
    pub viewport: Viewport,
    stale: bool,
    /// The ground's colour at each cell, which a palette index could not be blended with.
    backdrop: Vec<Rgb>,
}

impl<'a, 'b> Stage<'a, 'b> {
    pub fn new(canvas: &'a mut Canvas<'b>, viewport: Viewport, stale: bool) -> Self {
        if !canvas.theme.glows() {
            canvas.clear(viewport.area);
        }
        Self { canvas, viewport, stale, backdrop: vec![DARKNESS; viewport.area.area() as usize] }
    }

    pub fn glows(&self) -> bool {
        self.canvas.theme.glows()
    }

    pub fn is_ascii(&self) -> bool {
        self.canvas.theme.ascii
    }

    fn colour(&self, rgb: Rgb) -> Color {
        self.canvas.theme.colour(if self.stale { rgb.faded() } else { rgb })
    }

    /// The cell `column` columns on from a tile's first, and its place in `backdrop`.
    fn place(&self, pos: Pos, column: i32) -> Option<(Position, usize)> {
        let (x, y) = self.viewport.offset(pos);
        let cell = self.viewport.cell((x + column, y))?;
        Some((cell, (y * i32::from(self.viewport.area.width) + x + column) as usize))
    }

    /// Paints one cell in exact colours. Only for themes that glow.
    pub fn pixel(&mut self, pos: Pos, column: i32, glyph: char, front: Rgb, back: Rgb) {
        let Some((cell, index)) = self.place(pos, column) else { return };
        self.backdrop[index] = back;
        // A blank's foreground never shows, and keeping it constant saves sending it.
        let front = if glyph == ' ' { Color::Reset } else { self.colour(front) };
        self.canvas.put(cell.x, cell.y, glyph, Style::new().fg(front).bg(self.colour(back)));
    }

    /// Blends a tile's background toward `tint`, where the theme can show that.
    pub fn tint(&mut self, pos: Pos, tint: Rgb, percent: u32) {
        for column in 0..2 {
            let Some((cell, index)) = self.place(pos, column).filter(|_| self.glows()) else { continue };
            self.backdrop[index] = self.backdrop[index].toward(tint, percent);
            let colour = self.colour(self.backdrop[index]);
            if let Some(cell) = self.canvas.cell(cell.x, cell.y) {
                cell.bg = colour;
            }
        }
    }

    fn style(&self, ink: Ink, solid: bool) -> Style {
        let theme = self.canvas.theme;
        match (self.glows(), solid) {
            (true, true) => Style::new().fg(self.colour(DARKNESS)).bg(self.colour(ink.rgb())),
            (true, false) => Style::new().fg(self.colour(ink.rgb())),
            (false, _) if self.stale => theme.ink(Ink::Faint).bg(theme.paper()),
            (false, true) => theme.chip(ink),
            (false, false) => theme.ink(ink).bg(theme.paper()),
        }
    }

    fn glyphs(&mut self, pos: Pos, column: i32, glyphs: impl IntoIterator<Item = char>, style: Style) {
        for (column, glyph) in (column..).zip(glyphs) {
            if let Some((cell, _)) = self.place(pos, column) {
                self.canvas.put(cell.x, cell.y, glyph, style);
            }
        }
    }

    /// Narrow glyphs over the ground, starting `column` columns on from the tile.
    pub fn write(&mut self, pos: Pos, column: i32, glyphs: &str, ink: Ink) {
        self.glyphs(pos, column, glyphs.chars(), self.style(ink, false));
    }

    /// A sprite stands on its own shadow, so that it reads on the brightest floor.
    pub fn sprite(&mut self, pos: Pos, sprite: Sprite) {
        self.tint(pos, DARKNESS, 62);
        let style = self.style(sprite.ink, sprite.solid);
        let bold = self.glows() || !(sprite.solid || self.stale || sprite.ink == Ink::Faint);
        self.glyphs(pos, 0, sprite.glyphs, if bold { style.add_modifier(Modifier::BOLD) } else { style });
    }

    /// A short ASCII word in bold, centred on a tile, on a shadow of its own.
    pub fn shout(&mut self, pos: Pos, word: &str, ink: Ink) {
        let style = self.style(ink, false).add_modifier(Modifier::BOLD);
        let style = if self.glows() { style.bg(self.colour(DARKNESS)) } else { style };
        self.glyphs(pos, 1 - word.len() as i32 / 2, word.chars(), style);
    }

    /// Any text, centred on a tile, and moved inward as far as it takes to show.
    pub fn tag(&mut self, pos: Pos, text: &Row) {
        let (area, (x, y)) = (self.viewport.area, self.viewport.offset(pos));
        let width = text.width().min(area.width);
        let x = (x + 1 - i32::from(width) / 2).clamp(0, (area.width - width).into());
        let y = y.clamp(0, area.height.saturating_sub(1).into());
        let patch = Rect::new(area.x + x as u16, area.y + y as u16, width, 1).intersection(area);
        self.canvas.clear(patch);
        self.canvas.row(patch, text);
    }
}
