//! Finds room on the map for a line of text. It never hides anything, and words keep out of a fight.

use std::ops::Range;

use ratatui::layout::Rect;

use super::{CellContent, TilePainter};
use crate::game::Pos;
use crate::ui::paint::TextRow;

/// Where a label may go, best first: to which side, and how many tiles down. It is asked for over its subject's
/// head, so one tile down is beside the subject.
const NUDGES: [(i32, i32); 11] =
    [(0, 0), (1, 1), (-1, 1), (1, 0), (-1, 0), (0, 2), (0, -1), (1, 2), (-1, 2), (0, 3), (0, -2)];
/// More labels in words than this would go unread.
const MOST_WORDS: u8 = 3;
/// The fight is everything within this many tiles of an enemy.
const FIGHT_REACH: i32 = 2;

impl TilePainter<'_, '_> {
    /// Call it for each enemy, before any label.
    pub fn keep_words_from(&mut self, enemy: Pos) {
        let ((x, y), (columns, rows)) = (self.viewport.offset(enemy), self.viewport.zoom.tile_size());
        let span = |at: i32, tile: u16| {
            [-FIGHT_REACH, FIGHT_REACH + 1].map(|tiles| (at + tiles * i32::from(tile)).clamp(0, 10_000) as u16)
        };
        let ([left, right], [top, bottom]) = (span(x, columns), span(y, rows));
        self.fights.push(Rect::new(left, top, right - left, bottom - top));
    }

    /// Words, unless there are too many already, or no room outside the fight. Says whether they show.
    pub fn tag(&mut self, pos: Pos, text: &TextRow) -> bool {
        let is_calm = |patch: &Rect| !self.fights.iter().any(|fight| fight.intersects(*patch));
        let Some(patch) = self.free_patches(pos, text).find(is_calm).filter(|_| self.words < MOST_WORDS) else {
            return false;
        };
        self.words += 1;
        self.label(patch, text);
        true
    }

    /// A number, a meter or an arrow, which is read at a glance and so may be in the fight.
    pub fn sign(&mut self, pos: Pos, text: &TextRow) {
        let patch = self.free_patches(pos, text).next();
        patch.into_iter().for_each(|patch| self.label(patch, text));
    }

    /// A sign at the map's edge, which slides along it until there is room.
    pub fn edge_sign(&mut self, pos: Pos, text: &TextRow) {
        let places = [0, -3, 3, -6, 6].into_iter().flat_map(|by| [pos.shifted(by, 0), pos.shifted(0, by)]);
        let patch = places.filter(|&at| self.viewport.shows(at)).find_map(|at| self.free_patches(at, text).next());
        patch.into_iter().for_each(|patch| self.label(patch, text));
    }

    fn free_patches(&self, pos: Pos, text: &TextRow) -> impl Iterator<Item = Rect> {
        let (width, contents) = (text.width(), |patch| self.contents.get(self.cells(patch)).into_iter().flatten());
        NUDGES.into_iter().map(move |nudge| self.patch(pos, width, nudge)).filter(move |&patch| {
            contents(patch).all(|&content| content == CellContent::Ground)
                && self.margins(patch).flat_map(contents).all(|&content| content != CellContent::Label)
        })
    }

    fn label(&mut self, patch: Rect, text: &TextRow) {
        let (area, cells) = (self.viewport.area, self.cells(patch));
        let on_screen = |patch: Rect| Rect { x: area.x + patch.x, y: area.y + patch.y, ..patch }.intersection(area);
        self.contents.get_mut(cells).unwrap_or_default().fill(CellContent::Label);
        // Water or rail that touched the words would read as part of them.
        for margin in self.margins(patch) {
            let cell = self.cells(margin).start;
            if let Some(content @ CellContent::Ground) = self.contents.get_mut(cell) {
                *content = CellContent::Mark;
                self.canvas.clear(on_screen(margin));
            }
        }
        self.canvas.clear(on_screen(patch));
        self.canvas.row(on_screen(patch), text);
    }

    /// The cell on each side of a label.
    fn margins(&self, patch: Rect) -> impl Iterator<Item = Rect> + use<> {
        let columns = [patch.x.checked_sub(1), Some(patch.right()).filter(|&x| x < self.viewport.area.width)];
        columns.into_iter().flatten().map(move |x| Rect { x, width: 1, ..patch })
    }

    /// Counted from the top left of the map's area.
    fn patch(&self, pos: Pos, width: u16, (side, down): (i32, i32)) -> Rect {
        let (area, (x, y), middle) = (self.viewport.area, self.viewport.offset(pos), self.middle());
        let (width, (columns, rows)) = (width.min(area.width), self.viewport.zoom.tile_size());
        // A figure in glyphs leaves its tile's outer columns blank, and other sprites need a gap.
        let gap = i32::from(self.has_pixels() || !self.is_near());
        let x = match side {
            ..0 => x - gap - i32::from(width),
            0 => x + middle.0 + 1 - i32::from(width) / 2,
            1.. => x + gap + i32::from(columns),
        };
        let y = (y + down * i32::from(rows)).clamp(0, area.height.saturating_sub(1).into());
        Rect::new(x.clamp(0, (area.width - width).into()) as u16, y as u16, width, 1)
    }

    fn cells(&self, patch: Rect) -> Range<usize> {
        let first = usize::from(patch.y) * usize::from(self.viewport.area.width) + usize::from(patch.x);
        first..first + usize::from(patch.width)
    }
}
