//! While you were gone: the most urgent thing, the story beneath it, and the full list behind a key.

mod chart;
mod full_list;
mod lead;
mod offer;
mod story;

use ratatui::layout::Rect;

pub use self::full_list::{ago, draw_all};
pub use self::lead::{draw_lead, pointer};
pub use self::offer::replay_on_offer;
use super::context::ScreenContext;
use super::run_screen::RunScreen;
use crate::client::Situation;
use crate::ui::input::KeyAction;
use crate::ui::paint::{Canvas, TextRow, bold, cut_bottom, cut_top, inset, row};
use crate::ui::theme::ColourRole;

/// Rows that are always left for the screen above the recap.
const ROWS_LEFT: u16 = 7;

/// Draws at the bottom of `area` and shrinks it, so that the recap covers nothing.
pub fn draw(canvas: &mut Canvas, area: &mut Rect, cx: &ScreenContext) {
    let Some(recap) = cx.recap else { return };
    let width = area.width.saturating_sub(2);
    let text_width = width.saturating_sub(2);
    // The result says itself how things stand.
    let situation = (!matches!(cx.screen(), RunScreen::End(_))).then(|| Situation::of(cx.seated, &cx.state.feed));
    let lead = situation.as_ref().map(|it| lead::rows(&it.lead, width, cx)).unwrap_or_default();
    let now = situation.as_ref().map(|it| now_rows(it, text_width)).unwrap_or_default();
    let room = usize::from(area.height.saturating_sub(ROWS_LEFT)).saturating_sub(lead.len() + 1 + now.len());
    let usual = if area.height >= 28 { 6 } else { 4 };
    let mut rows = story::rows(&recap.facts, text_width, usual, room.max(2));
    rows.extend(now);

    let title = bold(ColourRole::Cold, recap.lines.first().map_or("", |heading| &heading.text)).gap(2);
    let watch = replay_on_offer(cx.state).map(|_| cx.key(KeyAction::Replay, "replay")).unwrap_or_default();
    let beside = width.saturating_sub(title.width() + watch.width() + 2);
    let chart = recap.strip.as_ref().map(|chart| chart::row_of(chart, beside)).unwrap_or_default();
    let mut panel = inset(cut_bottom(area, (lead.len() + 1 + rows.len()) as u16), 1, 0);
    canvas.rows(cut_top(&mut panel, lead.len() as u16), &lead);
    canvas.row(cut_top(&mut panel, 1), &title.join(chart).spread(watch, width));
    canvas.rows(panel, &rows.into_iter().map(|line| row(ColourRole::Cold, "▌ ").join(line)).collect::<Vec<_>>());
}

/// Play goes on while a recap is read, so this is written afresh. The objective is at the top of the screen too, so
/// it gets no row of its own.
fn now_rows(situation: &Situation, width: u16) -> Vec<TextRow> {
    let dangers = situation.also.iter().map(|danger| row(ColourRole::Danger, danger));
    let mut rows = TextRow::flowing(std::iter::once(row(ColourRole::Gold, &situation.status)).chain(dangers), width);
    rows.truncate(2);
    if let (Some(last), Some(objective)) = (rows.last_mut(), &situation.objective) {
        *last = TextRow::fitting([last.clone(), row(ColourRole::Dim, objective)], width.max(last.width()));
    }
    TextRow::wrap_all(rows, width)
}
