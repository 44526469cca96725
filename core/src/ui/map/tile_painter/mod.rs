//! Draws on the map by tile instead of by terminal cell.

mod labels;

use ratatui::buffer::Cell;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Modifier, Style};

use super::pictures::SpritePose;
use super::sprites::{Pip, Sprite};
use super::viewport::{CellOffset, Viewport, Zoom};
use crate::game::Pos;
use crate::ui::paint::Canvas;
use crate::ui::theme::{ColourRole, DARKNESS, Rgb, Theme};

/// What a cell shows. Marks, sparks and labels go only on bare ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CellContent {
    Ground,
    /// A status, a health bar, or the gap beside a label.
    Mark,
    Telegraph,
    Thing,
    Label,
}

/// A cell in exact colours, ready to be copied to the screen.
#[derive(Clone)]
pub struct ShadedCell {
    cell: Cell,
    halves: [Rgb; 2],
}

/// All that a [`ShadedCell`] depends on, apart from its glyph and colours.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ShadingMode {
    theme: Theme,
    zoom: Zoom,
    stale: bool,
}

pub struct TilePainter<'a, 'b> {
    canvas: &'a mut Canvas<'b>,
    pub viewport: Viewport,
    stale: bool,
    /// Added to every offset, for an actor that is between two tiles.
    lag: CellOffset,
    /// The colours of each cell's upper and lower half, which a palette index could not be blended with.
    backdrop: Vec<[Rgb; 2]>,
    contents: Vec<CellContent>,
    /// Where words may not go, counted from the top left of the map's area.
    fights: Vec<Rect>,
    words: u8,
}

impl<'a, 'b> TilePainter<'a, 'b> {
    pub fn new(canvas: &'a mut Canvas<'b>, viewport: Viewport, stale: bool) -> Self {
        if !canvas.theme.has_shades() {
            canvas.clear(viewport.area);
        }
        let cells = viewport.area.area() as usize;
        Self {
            canvas,
            viewport,
            stale,
            lag: (0, 0),
            backdrop: vec![[DARKNESS; 2]; cells],
            contents: vec![CellContent::Ground; cells],
            fights: Vec::new(),
            words: 0,
        }
    }

    pub fn has_shades(&self) -> bool {
        self.canvas.theme.has_shades()
    }

    pub fn is_indexed(&self) -> bool {
        self.canvas.theme.is_indexed()
    }

    pub fn is_ascii(&self) -> bool {
        self.canvas.theme.ascii
    }

    pub fn is_near(&self) -> bool {
        self.viewport.zoom == Zoom::Near
    }

    /// Whether things are painted in pixels, two to a cell.
    pub fn has_pixels(&self) -> bool {
        self.is_near() && self.has_shades()
    }

    pub fn lagging(&mut self, lag: CellOffset, draw: impl FnOnce(&mut Self)) {
        self.lag = lag;
        draw(self);
        self.lag = (0, 0);
    }

    fn colour(&self, rgb: Rgb) -> Color {
        self.canvas.theme.colour(if self.stale { rgb.faded() } else { rgb })
    }

    /// The terminal cell at this offset, and its index in `backdrop`.
    fn place(&self, pos: Pos, (column, row): CellOffset) -> Option<(Position, usize)> {
        let (x, y) = self.viewport.offset(pos);
        let (x, y) = (x + column + self.lag.0, y + row + self.lag.1);
        Some((self.viewport.cell((x, y))?, (y * i32::from(self.viewport.area.width) + x) as usize))
    }

    /// Where a tile's two glyphs go.
    pub fn middle(&self) -> CellOffset {
        if self.is_near() { (1, 1) } else { (0, 0) }
    }

    pub fn shading_mode(&self) -> ShadingMode {
        ShadingMode { theme: self.canvas.theme, zoom: self.viewport.zoom, stale: self.stale }
    }

    /// Only for themes with 256 colours or more.
    pub fn shade(&self, glyph: char, front: Rgb, back: Rgb) -> ShadedCell {
        let (halves, mut cell) = ([back, if glyph == '▄' { front } else { back }], Cell::new(" "));
        cell.bg = self.colour(back);
        // A blank's foreground never shows, and keeping it constant saves sending it.
        if let Some(front) = (glyph != ' ').then(|| self.colour(front)).filter(|&front| front != cell.bg) {
            cell.set_char(glyph).fg = front;
        }
        ShadedCell { cell, halves }
    }

    fn copy(&mut self, pos: Pos, offset: CellOffset, shaded: &ShadedCell) {
        let Some((at, index)) = self.place(pos, offset) else { return };
        self.backdrop[index] = shaded.halves;
        if let Some(cell) = self.canvas.cell(at.x, at.y) {
            cell.clone_from(&shaded.cell);
        }
    }

    /// Covers a tile with its cells, given row by row.
    pub fn copy_tile(&mut self, pos: Pos, cells: &[ShadedCell]) {
        let columns = self.viewport.zoom.tile_size().0;
        for (row, line) in (0..).zip(cells.chunks(columns.into())) {
            let whole = self.place(pos, (0, row)).filter(|(at, _)| columns <= self.viewport.area.right() - at.x);
            match whole.and_then(|(at, index)| Some((self.canvas.cells(at, columns)?, index))) {
                Some((shown, index)) => {
                    for ((cell, halves), shaded) in shown.iter_mut().zip(&mut self.backdrop[index..]).zip(line) {
                        cell.clone_from(&shaded.cell);
                        *halves = shaded.halves;
                    }
                }
                None => (0..).zip(line).for_each(|(column, shaded)| self.copy(pos, (column, row), shaded)),
            }
        }
    }

    /// Paints one cell in exact colours.
    pub fn paint(&mut self, pos: Pos, offset: CellOffset, glyph: char, front: Rgb, back: Rgb) {
        self.copy(pos, offset, &self.shade(glyph, front, back));
    }

    /// Blends one pixel toward `colour`. Pixels count from the tile's top left, two to a row.
    pub fn dot(&mut self, pos: Pos, (x, y): (i32, i32), colour: Rgb, percent: u32) {
        let offset = (x, y.div_euclid(2));
        let Some((_, index)) = self.place(pos, offset) else { return };
        let mut halves = self.backdrop[index];
        let half = &mut halves[y.rem_euclid(2) as usize];
        *half = half.toward(colour, percent);
        self.paint(pos, offset, '▄', halves[1], halves[0]);
    }

    /// Blends a tile's background toward `tint`, where the theme can show that.
    pub fn tint(&mut self, pos: Pos, tint: Rgb, percent: u32) {
        self.viewport.cell_offsets().for_each(|offset| self.tint_cell(pos, offset, tint, percent));
    }

    fn tint_cell(&mut self, pos: Pos, offset: CellOffset, tint: Rgb, percent: u32) {
        let Some((cell, index)) = self.place(pos, offset).filter(|_| self.has_shades()) else { return };
        self.backdrop[index] = self.backdrop[index].map(|half| half.toward(tint, percent));
        let [upper, lower] = self.backdrop[index].map(|half| self.colour(half));
        if let Some(cell) = self.canvas.cell(cell.x, cell.y) {
            cell.bg = upper;
            if upper != lower {
                cell.fg = lower;
            }
        }
    }

    fn style(&self, role: ColourRole, solid: bool) -> Style {
        let theme = self.canvas.theme;
        match (self.has_shades(), solid) {
            (true, true) => Style::new().fg(self.colour(DARKNESS)).bg(self.colour(role.rgb())),
            (true, false) => Style::new().fg(self.colour(role.rgb())),
            (false, _) if self.stale => theme.style(ColourRole::Faint).bg(theme.background()),
            (false, true) => theme.chip(role),
            (false, false) => theme.style(role).bg(theme.background()),
        }
    }

    fn glyphs(&mut self, pos: Pos, (column, row): CellOffset, glyphs: impl IntoIterator<Item = char>, style: Style) {
        for (column, glyph) in (column..).zip(glyphs) {
            if let Some((cell, index)) = self.place(pos, (column, row)) {
                self.backdrop[index][1] = self.backdrop[index][0];
                self.canvas.put(cell.x, cell.y, glyph, style);
            }
        }
    }

    /// Narrow glyphs over the ground, from an exact offset.
    pub fn write_at(&mut self, pos: Pos, offset: CellOffset, glyphs: &str, role: ColourRole) {
        self.glyphs(pos, offset, glyphs.chars(), self.style(role, false));
    }

    /// Narrow glyphs over the ground, starting `column` columns on from the tile's own two.
    pub fn write(&mut self, pos: Pos, column: i32, glyphs: &str, role: ColourRole) {
        let (x, y) = self.middle();
        self.write_at(pos, (x + column, y), glyphs, role);
    }

    /// Covers a whole tile with a pair of glyphs.
    pub fn fill(&mut self, pos: Pos, pair: &str, role: ColourRole) {
        for offset in self.viewport.cell_offsets().step_by(2) {
            self.write_at(pos, offset, pair, role);
        }
    }

    /// A glyph on each side of a tile, `gap` columns out.
    pub fn flank(&mut self, pos: Pos, gap: i32, [left, right]: [&str; 2], role: ColourRole) {
        let width = i32::from(self.viewport.zoom.tile_size().0);
        self.write_at(pos, (-1 - gap, 0), left, role);
        self.write_at(pos, (width + gap, 0), right, role);
    }

    /// The same, where that hides nothing.
    pub fn flank_if_bare(&mut self, pos: Pos, gap: i32, [left, right]: [char; 2], role: ColourRole) {
        let width = i32::from(self.viewport.zoom.tile_size().0);
        self.pip(pos, (-1 - gap, 0), Pip(left, role));
        self.pip(pos, (width + gap, 0), Pip(right, role));
    }

    /// The same, for brackets that a label must leave whole.
    pub fn bracket(&mut self, pos: Pos, gap: i32, pair: [char; 2], role: ColourRole) {
        self.flank_if_bare(pos, gap, pair, role);
        for column in [-1 - gap, i32::from(self.viewport.zoom.tile_size().0) + gap] {
            if let Some((_, index)) = self.place(pos, (column, 0)) {
                self.contents[index] = self.contents[index].max(CellContent::Mark);
            }
        }
    }

    fn is_bare(&self, pos: Pos, offset: CellOffset) -> bool {
        self.place(pos, offset).is_some_and(|(_, index)| self.contents[index] == CellContent::Ground)
    }

    /// One glyph, unless it would hide a thing or a telegraph.
    pub fn pip(&mut self, pos: Pos, offset: CellOffset, Pip(glyph, role): Pip) {
        if self.is_bare(pos, offset) {
            self.glyphs(pos, offset, [glyph], self.style(role, false).add_modifier(Modifier::BOLD));
        }
    }

    /// A glyph that must show. It may go on marked floor, on a dark cell of its own, and keeps labels off.
    pub fn badge(&mut self, pos: Pos, offset: CellOffset, Pip(glyph, role): Pip) -> bool {
        let is_free = |index: usize| matches!(self.contents[index], CellContent::Ground | CellContent::Telegraph);
        let Some((_, index)) = self.place(pos, offset).filter(|&(_, index)| is_free(index)) else { return false };
        if std::mem::replace(&mut self.contents[index], CellContent::Mark) == CellContent::Telegraph {
            self.tint_cell(pos, offset, DARKNESS, 100);
        }
        self.glyphs(pos, offset, [glyph], self.style(role, false).add_modifier(Modifier::BOLD));
        true
    }

    /// A tile's own glyphs, on the same terms as a pip.
    pub fn pips(&mut self, pos: Pos, glyphs: &str, role: ColourRole) {
        let (first, row) = self.middle();
        (first..).zip(glyphs.chars()).for_each(|(column, glyph)| self.pip(pos, (column, row), Pip(glyph, role)));
    }

    /// One pixel, on the same terms.
    pub fn spark(&mut self, pos: Pos, (x, y): (i32, i32), colour: Rgb, percent: u32) {
        if self.is_bare(pos, (x, y.div_euclid(2))) {
            self.dot(pos, (x, y), colour, percent);
        }
    }

    /// A tint, on the same terms.
    pub fn glow(&mut self, pos: Pos, colour: Rgb, percent: u32) {
        for offset in self.viewport.cell_offsets() {
            if self.is_bare(pos, offset) {
                self.tint_cell(pos, offset, colour, percent);
            }
        }
    }

    /// Keeps labels off a cell.
    pub fn take(&mut self, pos: Pos, offset: CellOffset, content: CellContent) {
        if let Some((_, index)) = self.place(pos, offset) {
            self.contents[index] = self.contents[index].max(content);
        }
    }

    pub fn take_tile(&mut self, pos: Pos, content: CellContent) {
        self.viewport.cell_offsets().for_each(|offset| self.take(pos, offset, content));
    }

    /// Draws a sprite's picture, with a dark edge that parts it from its neighbours.
    fn picture(&mut self, pos: Pos, Sprite { picture, role, .. }: Sprite, pose: SpritePose) {
        let (left, top) = (2 - picture.width() / 2, 4 - picture.height());
        // Each pixel is looked at up to five times, so they are worked out once, with a margin of two.
        let (width, height) = (picture.width() + 4, picture.height() + 4);
        let pixels: Vec<_> =
            (0..width * height).map(|at| picture.pixel(at % width - 2, at / width - 2, role.rgb(), pose)).collect();
        let pixel = |x: i32, y: i32| pixels[((y + 2) * width + x + 2) as usize];
        for row in (top - 1).div_euclid(2)..=(top + picture.height()).div_euclid(2) {
            let lines = [0, 1].map(|half| Some(2 * row + half - top).filter(|y| (-1..=picture.height()).contains(y)));
            for x in -1..=picture.width() {
                self.picture_cell(pos, (left + x, row), lines, |across, y| pixel(x + across, y));
            }
        }
    }

    /// Paints one cell of a picture, and darkens the ground beside its pixels. `lines` are the picture's lines that
    /// fall in the cell's two halves, and `pixel` looks up a line some columns to the side.
    fn picture_cell(
        &mut self,
        pos: Pos,
        offset: CellOffset,
        lines: [Option<i32>; 2],
        pixel: impl Fn(i32, i32) -> Option<Rgb>,
    ) {
        let Some((_, index)) = self.place(pos, offset) else { return };
        let mut painted = None;
        for (half, line) in lines.into_iter().enumerate() {
            let Some(y) = line else { continue };
            let is_edge = || [(-1, y), (1, y), (0, y - 1), (0, y + 1)].iter().any(|&(x, y)| pixel(x, y).is_some());
            let colour = match pixel(0, y) {
                Some(colour) => {
                    self.contents[index] = self.contents[index].max(CellContent::Thing);
                    colour
                }
                None if self.contents[index] < CellContent::Telegraph && is_edge() => {
                    self.backdrop[index][half].toward(DARKNESS, 60)
                }
                None => continue,
            };
            painted.get_or_insert(self.backdrop[index])[half] = colour;
        }
        if let Some([upper, lower]) = painted {
            self.paint(pos, offset, '▄', lower, upper);
        }
    }

    /// Draws a sprite's figure in glyphs, and returns the offset of the two that identify it.
    fn figure(&mut self, pos: Pos, sprite: Sprite) -> CellOffset {
        let mut face = self.middle();
        for (row, line) in (0..).zip(sprite.figure) {
            for (column, glyph) in (0..).zip(line.chars()) {
                match glyph {
                    ' ' => continue,
                    '1' => face = (column, row),
                    _ => self.glyphs(pos, (column, row), [glyph], self.style(sprite.role, false)),
                }
                self.take(pos, (column, row), CellContent::Thing);
            }
        }
        face
    }

    /// Draws what surrounds a boss's glyphs where there are no pixels: from near, that is its picture's outline.
    fn body(&mut self, pos: Pos, sprite: Sprite, lines: [&str; 3]) -> CellOffset {
        let is_near = self.is_near();
        let mut put = |offset, glyph| {
            if glyph != ' ' {
                self.tint_cell(pos, offset, DARKNESS, 70);
                // The stand-in for a block would read as rock.
                let is_block = self.is_ascii() && "█▓".contains(glyph);
                self.glyphs(pos, offset, [if is_block { ' ' } else { glyph }], self.style(sprite.role, is_block));
                self.take(pos, offset, CellContent::Thing);
            }
        };
        if !is_near {
            for (row, line) in (-1..).zip(lines) {
                (-3..).zip(line.chars()).for_each(|(column, glyph)| put((column, row), glyph));
            }
            return (0, 0);
        }
        let picture = sprite.picture;
        let (left, top) = (2 - picture.width() / 2, 4 - picture.height());
        for (x, row) in (top.div_euclid(2)..2).flat_map(|row| (0..picture.width()).map(move |x| (x, row))) {
            let [upper, lower] = [0, 1].map(|half| usize::from(picture.is_solid(x, 2 * row + half - top)));
            put((left + x, row), [[' ', '▄'], ['▀', '█']][upper][lower]);
        }
        picture.face().map_or((1, 1), |(x, y)| (left + x, (top + y).div_euclid(2)))
    }

    /// A picture where there are pixels, and otherwise glyphs, on their own shadow so that they read on any floor.
    pub fn sprite(&mut self, pos: Pos, sprite: Sprite, pose: SpritePose) {
        let face = match sprite.body {
            _ if self.has_pixels() && sprite.picture.width() > 0 => {
                self.picture(pos, sprite, pose);
                return self.number(pos, sprite, pose);
            }
            Some(lines) => self.body(pos, sprite, lines),
            None if self.is_near() => self.figure(pos, sprite),
            None => self.middle(),
        };
        self.face(pos, face, sprite, pose);
    }

    /// The seat's number on a hero's picture.
    pub fn number(&mut self, pos: Pos, sprite: Sprite, pose: SpritePose) {
        let picture = sprite.picture;
        if let Some((x, y)) = picture.face().filter(|_| sprite.is_numbered && self.has_pixels()) {
            self.face(pos, (2 - picture.width() / 2 + x, (4 - picture.height() + y).div_euclid(2)), sprite, pose);
        }
    }

    fn face(&mut self, pos: Pos, face: (i32, i32), sprite: Sprite, pose: SpritePose) {
        for offset in [face, (face.0 + 1, face.1)] {
            self.tint_cell(pos, offset, DARKNESS, 85);
            self.take(pos, offset, CellContent::Thing);
        }
        let (colour, style) = (self.colour(pose.shade(sprite.role.rgb())), self.style(sprite.role, sprite.solid));
        let style = match (self.has_shades(), sprite.solid) {
            (true, true) => style.bg(colour).add_modifier(Modifier::BOLD),
            (true, false) => style.fg(colour).add_modifier(Modifier::BOLD),
            (false, false) if !(self.stale || pose.is_unlit || pose.is_hit) => style.add_modifier(Modifier::BOLD),
            (false, _) => style,
        };
        self.glyphs(pos, face, sprite.glyphs, style);
    }
}
