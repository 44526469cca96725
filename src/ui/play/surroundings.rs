//! A legend of just the things nearby, so that the map explains itself.

use ratatui::layout::Rect;

use super::context::ScreenContext;
use crate::ui::map::legend;
use crate::ui::paint::{Canvas, TextRow, cut_top, row};
use crate::ui::theme::ColourRole;

pub fn draw(canvas: &mut Canvas, mut area: Rect, cx: &ScreenContext) {
    if area.height < 2 {
        return;
    }
    canvas.heading(cut_top(&mut area, 1), row(ColourRole::Dim, "Nearby"));
    canvas.rows(area, &TextRow::flowing(legend::nearby(cx.seated), area.width));
}
