//! Draws on the map by tile instead of by terminal cell.

use std::ops::Range;

use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Modifier, Style};

use super::pictures::SpritePose;
use super::sprites::Sprite;
use super::viewport::{CellOffset, Viewport, Zoom};
use crate::game::Pos;
use crate::ui::paint::{Canvas, TextRow};
use crate::ui::theme::{ColourRole, DARKNESS, Rgb};

/// What a cell shows, as the cost of covering it with a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CellContent {
    Ground = 0,
    Telegraph = 1,
    Thing = 4,
    Label = 8,
    Hero = 200,
}

/// Where a label may go, best first, in half its width and in lines from where it was asked for.
const NUDGES: [(i32, i32); 12] =
    [(0, 0), (0, -1), (1, 0), (-1, 0), (1, -1), (-1, -1), (0, -2), (0, 2), (0, 1), (1, 2), (-1, 2), (0, -3)];

pub struct TilePainter<'a, 'b> {
    canvas: &'a mut Canvas<'b>,
    pub viewport: Viewport,
    stale: bool,
    /// Added to every offset, for an actor that is between two tiles.
    lag: CellOffset,
    /// The colours of each cell's upper and lower half, which a palette index could not be blended with.
    backdrop: Vec<[Rgb; 2]>,
    contents: Vec<CellContent>,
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
        }
    }

    pub fn has_shades(&self) -> bool {
        self.canvas.theme.has_shades()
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
    fn middle(&self) -> CellOffset {
        if self.is_near() { (1, 1) } else { (0, 0) }
    }

    /// Paints one cell in exact colours. Only for themes with 256 colours or more.
    pub fn paint(&mut self, pos: Pos, offset: CellOffset, glyph: char, front: Rgb, back: Rgb) {
        let Some((cell, index)) = self.place(pos, offset) else { return };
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

    /// The same, where that hides nobody.
    pub fn flank_if_bare(&mut self, pos: Pos, gap: i32, glyphs: [&str; 2], role: ColourRole) {
        let width = i32::from(self.viewport.zoom.tile_size().0);
        for (column, glyph) in [-1 - gap, width + gap].into_iter().zip(glyphs) {
            if !self.is_taken(pos, (column, 0)) {
                self.write_at(pos, (column, 0), glyph, role);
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

    /// Draws a sprite's picture, with a dark edge that parts it from its neighbours. Returns the offset of its two glyphs.
    fn picture(&mut self, pos: Pos, Sprite { picture, role, .. }: Sprite, pose: SpritePose) -> Option<CellOffset> {
        let (face, left, top) = (picture.face()?, 2 - picture.width() / 2, 4 - picture.height());
        let pixel = |x, y| picture.pixel(x, y, role.rgb(), pose);
        for (x, y) in (-1..=picture.height()).flat_map(|y| (-1..=picture.width()).map(move |x| (x, y))) {
            let is_edge =
                || [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)].iter().any(|&(x, y)| pixel(x, y).is_some());
            match pixel(x, y) {
                Some(colour) => {
                    self.dot(pos, (left + x, top + y), colour, 100);
                    self.take(pos, (left + x, (top + y).div_euclid(2)), CellContent::Thing);
                }
                None if is_edge() && !self.is_taken(pos, (left + x, (top + y).div_euclid(2))) => {
                    self.dot(pos, (left + x, top + y), DARKNESS, 28);
                }
                None => {}
            }
        }
        Some((left + face.0, (top + face.1).div_euclid(2)))
    }

    fn is_taken(&self, pos: Pos, offset: CellOffset) -> bool {
        self.place(pos, offset).is_some_and(|(_, index)| self.contents[index] >= CellContent::Thing)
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

    /// A sprite's glyphs stand on their own shadow, so that they read on the brightest floor.
    pub fn sprite(&mut self, pos: Pos, sprite: Sprite, pose: SpritePose) {
        let face = match self.has_pixels().then(|| self.picture(pos, sprite, pose)).flatten() {
            Some(face) => face,
            None if self.is_near() => self.figure(pos, sprite),
            None => self.middle(),
        };
        for offset in [face, (face.0 + 1, face.1)] {
            self.tint_cell(pos, offset, DARKNESS, if self.has_pixels() { 76 } else { 62 });
            self.take(pos, offset, CellContent::Thing);
        }
        let style = self.style(sprite.role, sprite.solid);
        let bold = self.has_shades() || !(sprite.solid || self.stale || sprite.role == ColourRole::Faint);
        self.glyphs(pos, face, sprite.glyphs, if bold { style.add_modifier(Modifier::BOLD) } else { style });
    }

    /// Text that must show, centred on a tile. It moves inward, and a little aside to hide as little as it can.
    pub fn tag(&mut self, pos: Pos, text: &TextRow) {
        let (patch, _) = self.room_for(pos, text);
        self.put_label(patch, text);
    }

    /// Text that is left out unless its tile is on screen and has bare ground nearby.
    pub fn tag_if_room(&mut self, pos: Pos, text: &TextRow) {
        let (patch, cost) = self.room_for(pos, text);
        if cost == 0 && self.viewport.shows(pos) {
            self.put_label(patch, text);
        }
    }

    /// The best place for a label, counted from the top left of the map's area, and what it would hide there.
    fn room_for(&self, pos: Pos, text: &TextRow) -> (Rect, u32) {
        let (area, (x, y), middle) = (self.viewport.area, self.viewport.offset(pos), self.middle());
        let width = text.width().min(area.width);
        let places = NUDGES.into_iter().map(|(aside, down)| {
            let x = x + middle.0 + 1 - i32::from(width) / 2 + aside * (i32::from(width) / 2 + 1);
            let x = x.clamp(0, (area.width - width).into());
            let y = (y + middle.1 + down).clamp(0, area.height.saturating_sub(1).into());
            let patch = Rect::new(x as u16, y as u16, width, 1);
            (patch, self.contents.get(self.cells(patch)).into_iter().flatten().map(|&content| content as u32).sum())
        });
        places.min_by_key(|&(_, cost)| cost).unwrap_or_default()
    }

    fn cells(&self, patch: Rect) -> Range<usize> {
        let first = usize::from(patch.y) * usize::from(self.viewport.area.width) + usize::from(patch.x);
        first..first + usize::from(patch.width)
    }

    fn put_label(&mut self, patch: Rect, text: &TextRow) {
        let (area, cells) = (self.viewport.area, self.cells(patch));
        self.contents.get_mut(cells).unwrap_or_default().fill(CellContent::Label);
        let patch = Rect { x: area.x + patch.x, y: area.y + patch.y, ..patch }.intersection(area);
        self.canvas.clear(patch);
        self.canvas.row(patch, text);
    }
}
