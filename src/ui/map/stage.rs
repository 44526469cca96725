//! Painting by tile instead of by cell. A spot is a column and a row, counted from a tile's first cell.

use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Modifier, Style};

use super::pictures::Pose;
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
    /// Added to every spot, for an actor in mid-step.
    lag: Spot,
    /// The colours of each cell's upper and lower half, which a palette index could not be blended with.
    backdrop: Vec<[Rgb; 2]>,
    /// The cells that a label should keep off.
    taken: Vec<bool>,
}

impl<'a, 'b> Stage<'a, 'b> {
    pub fn new(canvas: &'a mut Canvas<'b>, viewport: Viewport, stale: bool) -> Self {
        if !canvas.theme.glows() {
            canvas.clear(viewport.area);
        }
        let cells = viewport.area.area() as usize;
        Self { canvas, viewport, stale, lag: (0, 0), backdrop: vec![[DARKNESS; 2]; cells], taken: vec![false; cells] }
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

    /// Whether things are painted in pixels, two to a cell.
    pub fn has_pixels(&self) -> bool {
        self.is_near() && self.glows()
    }

    pub fn lagging(&mut self, lag: Spot, draw: impl FnOnce(&mut Self)) {
        self.lag = lag;
        draw(self);
        self.lag = (0, 0);
    }

    fn colour(&self, rgb: Rgb) -> Color {
        self.canvas.theme.colour(if self.stale { rgb.faded() } else { rgb })
    }

    /// A spot's cell, and its place in `backdrop`.
    fn place(&self, pos: Pos, (column, row): Spot) -> Option<(Position, usize)> {
        let (x, y) = self.viewport.offset(pos);
        let (x, y) = (x + column + self.lag.0, y + row + self.lag.1);
        Some((self.viewport.cell((x, y))?, (y * i32::from(self.viewport.area.width) + x) as usize))
    }

    /// Where a tile's two glyphs go.
    fn middle(&self) -> Spot {
        if self.is_near() { (1, 1) } else { (0, 0) }
    }

    /// Paints one cell in exact colours. Only for themes that glow.
    pub fn paint(&mut self, pos: Pos, spot: Spot, glyph: char, front: Rgb, back: Rgb) {
        let Some((cell, index)) = self.place(pos, spot) else { return };
        self.backdrop[index] = [back, if glyph == '▄' { front } else { back }];
        let (front, back) = (if glyph == ' ' { None } else { Some(self.colour(front)) }, self.colour(back));
        let Some(cell) = self.canvas.cell(cell.x, cell.y) else { return };
        // A blank's foreground never shows, and keeping it constant saves sending it.
        let front = front.filter(|&front| front != back);
        (cell.fg, cell.bg, cell.modifier) = (front.unwrap_or(Color::Reset), back, Modifier::empty());
        cell.set_char(if front.is_some() { glyph } else { ' ' });
    }

    /// Blends one pixel toward `colour`. Pixels count from the tile's top left, two to a row.
    pub fn dot(&mut self, pos: Pos, (x, y): (i32, i32), colour: Rgb, percent: u32) {
        let spot = (x, y.div_euclid(2));
        let Some((_, index)) = self.place(pos, spot) else { return };
        let mut halves = self.backdrop[index];
        let half = &mut halves[y.rem_euclid(2) as usize];
        *half = half.toward(colour, percent);
        self.paint(pos, spot, '▄', halves[1], halves[0]);
    }

    /// Blends a tile's background toward `tint`, where the theme can show that.
    pub fn tint(&mut self, pos: Pos, tint: Rgb, percent: u32) {
        self.viewport.spots().for_each(|spot| self.tint_spot(pos, spot, tint, percent));
    }

    fn tint_spot(&mut self, pos: Pos, spot: Spot, tint: Rgb, percent: u32) {
        let Some((cell, index)) = self.place(pos, spot).filter(|_| self.glows()) else { return };
        self.backdrop[index] = self.backdrop[index].map(|half| half.toward(tint, percent));
        let [upper, lower] = self.backdrop[index].map(|half| self.colour(half));
        if let Some(cell) = self.canvas.cell(cell.x, cell.y) {
            cell.bg = upper;
            if upper != lower {
                cell.fg = lower;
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

    fn glyphs(&mut self, pos: Pos, (column, row): Spot, glyphs: impl IntoIterator<Item = char>, style: Style) {
        for (column, glyph) in (column..).zip(glyphs) {
            if let Some((cell, index)) = self.place(pos, (column, row)) {
                self.backdrop[index][1] = self.backdrop[index][0];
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

    /// Keeps labels off a cell.
    pub fn take(&mut self, pos: Pos, spot: Spot) {
        if let Some((_, index)) = self.place(pos, spot) {
            self.taken[index] = true;
        }
    }

    /// Draws a sprite's picture, with a dark edge that parts it from its neighbours. Returns its glyphs' spot.
    fn picture(&mut self, pos: Pos, Sprite { picture, ink, .. }: Sprite, pose: Pose) -> Option<Spot> {
        let (face, left, top) = (picture.face()?, 2 - picture.width() / 2, 4 - picture.height());
        let pixel = |x, y| picture.pixel(x, y, ink.rgb(), pose);
        for (x, y) in (-1..=picture.height()).flat_map(|y| (-1..=picture.width()).map(move |x| (x, y))) {
            let is_edge =
                || [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)].iter().any(|&(x, y)| pixel(x, y).is_some());
            match pixel(x, y) {
                Some(colour) => {
                    self.dot(pos, (left + x, top + y), colour, 100);
                    self.take(pos, (left + x, (top + y).div_euclid(2)));
                }
                None if is_edge() && !self.is_taken(pos, (left + x, (top + y).div_euclid(2))) => {
                    self.dot(pos, (left + x, top + y), DARKNESS, 28);
                }
                None => {}
            }
        }
        Some((left + face.0, (top + face.1).div_euclid(2)))
    }

    fn is_taken(&self, pos: Pos, spot: Spot) -> bool {
        self.place(pos, spot).is_some_and(|(_, index)| self.taken[index])
    }

    /// Draws a sprite's figure in glyphs, and returns the spot of its own two.
    fn figure(&mut self, pos: Pos, sprite: Sprite) -> Spot {
        let mut face = self.middle();
        for (row, line) in (0..).zip(sprite.figure) {
            for (column, glyph) in (0..).zip(line.chars()) {
                match glyph {
                    ' ' => continue,
                    '1' => face = (column, row),
                    _ => self.glyphs(pos, (column, row), [glyph], self.style(sprite.ink, false)),
                }
                self.take(pos, (column, row));
            }
        }
        face
    }

    /// A sprite's glyphs stand on their own shadow, so that they read on the brightest floor.
    pub fn sprite(&mut self, pos: Pos, sprite: Sprite, pose: Pose) {
        let face = match self.has_pixels().then(|| self.picture(pos, sprite, pose)).flatten() {
            Some(face) => face,
            None if self.is_near() => self.figure(pos, sprite),
            None => self.middle(),
        };
        for spot in [face, (face.0 + 1, face.1)] {
            self.tint_spot(pos, spot, DARKNESS, if self.has_pixels() { 76 } else { 62 });
            self.take(pos, spot);
        }
        let style = self.style(sprite.ink, sprite.solid);
        let bold = self.glows() || !(sprite.solid || self.stale || sprite.ink == Ink::Faint);
        self.glyphs(pos, face, sprite.glyphs, if bold { style.add_modifier(Modifier::BOLD) } else { style });
    }

    /// Any text, centred on a tile. It moves inward to show, and up or down a little to hide nobody.
    pub fn tag(&mut self, pos: Pos, text: &Row) {
        let (area, (x, y), middle) = (self.viewport.area, self.viewport.offset(pos), self.middle());
        let width = text.width().min(area.width);
        let x = (x + middle.0 + 1 - i32::from(width) / 2).clamp(0, (area.width - width).into());
        let line = |nudge: i32| (y + middle.1 + nudge).clamp(0, area.height.saturating_sub(1).into());
        let cells = |y: i32| {
            let first = (y * i32::from(area.width) + x) as usize;
            first..first + usize::from(width)
        };
        let is_free = |&y: &i32| self.taken.get(cells(y)).is_some_and(|taken| !taken.contains(&true));
        let y = [0, -1, -2, 1, -3, 2].into_iter().map(line).find(is_free).unwrap_or(line(0));
        self.taken.get_mut(cells(y)).unwrap_or_default().fill(true);
        let patch = Rect::new(area.x + x as u16, area.y + y as u16, width, 1).intersection(area);
        self.canvas.clear(patch);
        self.canvas.row(patch, text);
    }
}
