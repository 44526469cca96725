//! Painting by tile instead of by cell. A spot is a column and a row, counted from a tile's first cell.

use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Modifier, Style};

use super::sprites::Sprite;
use super::viewport::{Viewport, Zoom};
use crate::game::Pos;
use crate::ui::paint::{Canvas, Row};
use crate::ui::theme::{DARKNESS, Ink, Rgb};

pub type Spot = (i32, i32);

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

    pub fn is_near(&self) -> bool {
        self.viewport.zoom == Zoom::Near
    }

    fn colour(&self, rgb: Rgb) -> Color {
        self.canvas.theme.colour(if self.stale { rgb.faded() } else { rgb })
    }

    /// A spot's cell, and its place in `backdrop`.
    fn place(&self, pos: Pos, (column, row): Spot) -> Option<(Position, usize)> {
        let (x, y) = self.viewport.offset(pos);
        let cell = self.viewport.cell((x + column, y + row))?;
        Some((cell, ((y + row) * i32::from(self.viewport.area.width) + x + column) as usize))
    }

    /// Where a tile's two glyphs go.
    fn middle(&self) -> Spot {
        if self.is_near() { (1, 1) } else { (0, 0) }
    }

    /// Paints one cell in exact colours. Only for themes that glow.
    pub fn pixel(&mut self, pos: Pos, spot: Spot, glyph: char, front: Rgb, back: Rgb) {
        let Some((cell, index)) = self.place(pos, spot) else { return };
        self.backdrop[index] = back;
        // A blank's foreground never shows, and keeping it constant saves sending it.
        let front = if glyph == ' ' { Color::Reset } else { self.colour(front) };
        self.canvas.put(cell.x, cell.y, glyph, Style::new().fg(front).bg(self.colour(back)));
    }

    /// Paints the halves of one cell, leaving the ground where there is no colour.
    pub fn halves(&mut self, pos: Pos, spot: Spot, upper: Option<Rgb>, lower: Option<Rgb>) {
        if let Some((_, index)) = self.place(pos, spot).filter(|_| upper.or(lower).is_some()) {
            let ground = self.backdrop[index];
            self.pixel(pos, spot, '▄', lower.unwrap_or(ground), upper.unwrap_or(ground));
        }
    }

    /// Blends a tile's background toward `tint`, where the theme can show that.
    pub fn tint(&mut self, pos: Pos, tint: Rgb, percent: u32) {
        self.viewport.spots().for_each(|spot| self.tint_spot(pos, spot, tint, percent));
    }

    fn tint_spot(&mut self, pos: Pos, spot: Spot, tint: Rgb, percent: u32) {
        let Some((cell, index)) = self.place(pos, spot).filter(|_| self.glows()) else { return };
        self.backdrop[index] = self.backdrop[index].toward(tint, percent);
        let colour = self.colour(self.backdrop[index]);
        if let Some(cell) = self.canvas.cell(cell.x, cell.y) {
            cell.bg = colour;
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

    fn glyphs(&mut self, pos: Pos, (column, row): Spot, glyphs: impl IntoIterator<Item = char>, style: Style) {
        for (column, glyph) in (column..).zip(glyphs) {
            if let Some((cell, _)) = self.place(pos, (column, row)) {
                self.canvas.put(cell.x, cell.y, glyph, style);
            }
        }
    }

    /// Narrow glyphs over the ground, from an exact spot.
    pub fn write_at(&mut self, pos: Pos, spot: Spot, glyphs: &str, ink: Ink) {
        self.glyphs(pos, spot, glyphs.chars(), self.style(ink, false));
    }

    /// Narrow glyphs over the ground, starting `column` columns on from the tile's own two.
    pub fn write(&mut self, pos: Pos, column: i32, glyphs: &str, ink: Ink) {
        let (x, y) = self.middle();
        self.write_at(pos, (x + column, y), glyphs, ink);
    }

    /// Covers a whole tile with a pair of glyphs.
    pub fn fill(&mut self, pos: Pos, pair: &str, ink: Ink) {
        for spot in self.viewport.spots().step_by(2) {
            self.write_at(pos, spot, pair, ink);
        }
    }

    /// A glyph on each side of a tile, `gap` columns out.
    pub fn flank(&mut self, pos: Pos, gap: i32, [left, right]: [&str; 2], ink: Ink) {
        let width = i32::from(self.viewport.zoom.tile_size().0);
        self.write_at(pos, (-1 - gap, 0), left, ink);
        self.write_at(pos, (width + gap, 0), right, ink);
    }

    /// A sprite's glyphs stand on their own shadow, so that they read on the brightest floor.
    pub fn sprite(&mut self, pos: Pos, sprite: Sprite) {
        let mut face = self.middle();
        if self.is_near() {
            for (row, line) in (0..).zip(sprite.figure) {
                for (column, glyph) in (0..).zip(line.chars()) {
                    match glyph {
                        ' ' => {}
                        '1' => face = (column, row),
                        _ => self.glyphs(pos, (column, row), [glyph], self.style(sprite.ink, false)),
                    }
                }
            }
        }
        for column in 0..2 {
            self.tint_spot(pos, (face.0 + column, face.1), DARKNESS, 62);
        }
        let style = self.style(sprite.ink, sprite.solid);
        let bold = self.glows() || !(sprite.solid || self.stale || sprite.ink == Ink::Faint);
        self.glyphs(pos, face, sprite.glyphs, if bold { style.add_modifier(Modifier::BOLD) } else { style });
    }

    /// A short ASCII word in bold, centred on a tile, on a shadow of its own.
    pub fn shout(&mut self, pos: Pos, word: &str, ink: Ink) {
        let style = self.style(ink, false).add_modifier(Modifier::BOLD);
        let style = if self.glows() { style.bg(self.colour(DARKNESS)) } else { style };
        let (x, y) = self.middle();
        self.glyphs(pos, (x + 1 - word.len() as i32 / 2, y), word.chars(), style);
    }

    /// Any text, centred on a tile, and moved inward as far as it takes to show.
    pub fn tag(&mut self, pos: Pos, text: &Row) {
        let (area, (x, y), middle) = (self.viewport.area, self.viewport.offset(pos), self.middle());
        let width = text.width().min(area.width);
        let x = (x + middle.0 + 1 - i32::from(width) / 2).clamp(0, (area.width - width).into());
        let y = (y + middle.1).clamp(0, area.height.saturating_sub(1).into());
        let patch = Rect::new(area.x + x as u16, area.y + y as u16, width, 1).intersection(area);
        self.canvas.clear(patch);
        self.canvas.row(patch, text);
    }
}
