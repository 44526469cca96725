//! Carving a rectangle into smaller ones, none of which can leave it.

use ratatui::layout::{Margin, Rect};

pub fn inset(area: Rect, columns: u16, rows: u16) -> Rect {
    area.inner(Margin::new(columns, rows))
}

pub fn centred(area: Rect, width: u16, height: u16) -> Rect {
    let (width, height) = (width.min(area.width), height.min(area.height));
    Rect::new(area.x + (area.width - width) / 2, area.y + (area.height - height) / 2, width, height)
}

/// Takes up to `rows` off the top of `area` and returns them.
pub fn cut_top(area: &mut Rect, rows: u16) -> Rect {
    let piece = Rect { height: rows.min(area.height), ..*area };
    area.y += piece.height;
    area.height -= piece.height;
    piece
}

pub fn cut_bottom(area: &mut Rect, rows: u16) -> Rect {
    let height = rows.min(area.height);
    area.height -= height;
    Rect { y: area.bottom(), height, ..*area }
}

pub fn cut_left(area: &mut Rect, columns: u16) -> Rect {
    let piece = Rect { width: columns.min(area.width), ..*area };
    area.x += piece.width;
    area.width -= piece.width;
    piece
}

pub fn cut_right(area: &mut Rect, columns: u16) -> Rect {
    let width = columns.min(area.width);
    area.width -= width;
    Rect { x: area.right(), width, ..*area }
}

/// `count` columns of one width, a space apart.
pub fn columns(area: Rect, count: u16) -> impl Iterator<Item = Rect> {
    let pitch = area.width.saturating_add(1) / count.max(1);
    (0..count).map(move |place| Rect { x: area.x + place * pitch, width: pitch.saturating_sub(1), ..area })
}
