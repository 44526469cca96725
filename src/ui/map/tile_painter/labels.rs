//! Finds room on the map for a line of text.

use std::ops::Range;

use ratatui::layout::Rect;

use super::{CellContent, TilePainter};
use crate::game::Pos;
use crate::ui::paint::TextRow;

/// Where a label may go, best first: to which side, and how many tiles down. It is asked for over its subject's
/// head, so one tile down is beside the subject.
#[rustfmt::skip]
const NUDGES: [(i32, i32); 18] = [
    (0, 0), (1, 1), (-1, 1), (1, 0), (-1, 0), (0, 2), (0, -1), (1, 2), (-1, 2),
    (1, -1), (-1, -1), (0, 3), (0, -2), (1, 3), (-1, 3), (0, 1), (0, 4), (0, -3),
];

/// Where a label was last put. It stays there while it can, since text that hops about cannot be read.
#[derive(Clone, Copy, Debug, Default)]
pub struct LabelSpot((i32, i32));

impl TilePainter<'_, '_> {
    /// Text that may hide anything but another label. It moves inward, and a little aside to hide as little as it can.
    pub fn tag(&mut self, pos: Pos, text: &TextRow) {
        self.tag_from(&mut LabelSpot::default(), pos, text, CellContent::Hero);
    }

    /// Text that is left out unless its tile is on screen and has bare ground nearby.
    pub fn tag_if_room(&mut self, pos: Pos, text: &TextRow) {
        if self.viewport.shows(pos) {
            self.tag_from(&mut LabelSpot::default(), pos, text, CellContent::Ground);
        }
    }

    /// Text that is left out if every place would hide more than `may_hide`, or touch another label. Says whether it
    /// shows.
    pub fn tag_from(&mut self, spot: &mut LabelSpot, pos: Pos, text: &TextRow, may_hide: CellContent) -> bool {
        let places = std::iter::once(spot.0).chain(NUDGES).map(|nudge| (nudge, self.patch(pos, text.width(), nudge)));
        let priced = places.filter_map(|(nudge, patch)| Some((self.cost(patch, may_hide)?, nudge, patch)));
        let Some((_, nudge, patch)) = priced.min_by_key(|&(cost, ..)| cost) else { return false };
        *spot = LabelSpot(nudge);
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
        true
    }

    /// How much a label would hide or crowd there. `None` if it may not go there.
    fn cost(&self, patch: Rect, may_hide: CellContent) -> Option<u32> {
        let contents = |patch| self.contents.get(self.cells(patch)).into_iter().flatten().copied();
        let beside = || self.margins(patch).flat_map(contents);
        let is_free = contents(patch).all(|content| content <= may_hide)
            && contents(patch).chain(beside()).all(|content| content != CellContent::Label);
        let crowded = beside().filter(|&content| content > CellContent::Telegraph).count() as u32;
        is_free.then(|| contents(patch).map(|content| content as u32).sum::<u32>() + crowded)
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
        let (first, last) = self.viewport.label_lines();
        let y = (y + down * i32::from(rows)).clamp(first, last);
        Rect::new(x.clamp(0, (area.width - width).into()) as u16, y as u16, width, 1)
    }

    fn cells(&self, patch: Rect) -> Range<usize> {
        let first = usize::from(patch.y) * usize::from(self.viewport.area.width) + usize::from(patch.x);
        first..first + usize::from(patch.width)
    }
}
