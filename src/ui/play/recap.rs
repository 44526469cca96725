//! While you were gone: the story beneath the map, and the full list behind a key.

use ratatui::layout::Rect;

use super::context::ScreenContext;
use super::feed;
use crate::client::{Recap, RecapLine, present};
use crate::protocol::{Moment, RecapChart, Tick, spoken};
use crate::ui::input::KeyAction;
use crate::ui::paint::{
    Canvas, TextRow, bold, centred, clock, counted, cut_bottom, cut_top, inset, key, row, sparkline,
};
use crate::ui::theme::ColourRole;

/// Rows that are always left for the screen above the recap.
const ROWS_LEFT: u16 = 7;

/// Draws at the bottom of `area` and shrinks it, so that the recap covers nothing.
pub fn draw(canvas: &mut Canvas, area: &mut Rect, cx: &ScreenContext) {
    let Some(recap) = cx.recap else { return };
    let [heading, story @ .., _] = &recap.lines[..] else { return };
    let width = area.width.saturating_sub(2);
    let now = now_row(cx).wrapped(width.saturating_sub(2));
    let mut rows = TextRow::wrap_all(story.iter().map(story_row), width.saturating_sub(2));
    let title = bold(ColourRole::Cold, format!(" {} ", heading.text)).on(ColourRole::Cold);
    let more = cx.key(KeyAction::Recap, "full list");
    let beside = width.saturating_sub(title.width() + more.width() + 2);
    let chart = |width| recap.strip.as_ref().map_or_else(TextRow::default, |chart| chart_row(chart, width));
    let top = if beside >= 32 {
        title.gap(1).join(chart(beside))
    } else {
        rows.insert(0, chart(width.saturating_sub(2)));
        title
    };
    // The middle lines go first: the first is about the player, and the last about the present.
    let room = usize::from(area.height.saturating_sub(ROWS_LEFT + 1)).max(3);
    rows.truncate(room.saturating_sub(now.len()));
    rows.extend(now);
    let mut panel = inset(cut_bottom(area, rows.len() as u16 + 1), 1, 0);
    canvas.row(cut_top(&mut panel, 1), &top.spread(more, width));
    canvas.rows(panel, &rows.into_iter().map(|line| row(ColourRole::Cold, "▌ ").join(line)).collect::<Vec<_>>());
}

/// The most urgent thing, on a line of its own at the bottom of `area`.
pub fn draw_lead(canvas: &mut Canvas, area: &mut Rect, cx: &ScreenContext, _: &mut crate::ui::map::MapRenderer) {
    let line = inset(cut_bottom(area, 1), 1, 0);
    canvas.row(line, &now_row(cx).cut(line.width));
}

/// "40 s ago", for a tick of the gap.
pub fn ago(recap: &Recap, tick: Tick, now: Moment) -> String {
    format!("{} ago", spoken(recap.time_since(tick, now)))
}

fn story_row(line: &RecapLine) -> TextRow {
    row(ColourRole::Text, &line.text).hanging(2)
}

/// Play goes on while a recap is read, so its last line is written afresh.
fn now_row(cx: &ScreenContext) -> TextRow {
    bold(ColourRole::Gold, present(&cx.seated.scene, cx.seated.seat)).hanging(2)
}

fn chart_row(chart: &RecapChart, width: u16) -> TextRow {
    let start = chart.cart_metres.first().copied().unwrap_or(0);
    let rolled: Vec<u16> = chart.cart_metres.iter().map(|metres| metres.saturating_sub(start)).collect();
    let most = rolled.iter().copied().max().unwrap_or(0);
    let health: Vec<u16> = chart.health_percent.iter().copied().map(u16::from).collect();
    let each = (width.saturating_sub(14) / 2).min(28);
    row(ColourRole::Dim, "health ")
        .then(ColourRole::Good, sparkline(&health, 100, each))
        .then(ColourRole::Dim, " cart ")
        .then(ColourRole::Ember, sparkline(&rolled, most, each))
}

pub fn draw_all(canvas: &mut Canvas, area: Rect, cx: &ScreenContext, scroll: &mut usize) {
    let Some(recap) = &cx.state.recap else { return };
    let [heading, story @ .., _] = &recap.lines[..] else { return };
    let width = area.width.min(96).saturating_sub(4);
    let mut rows = TextRow::wrap_all(story.iter().map(story_row).chain([now_row(cx)]), width);
    rows.extend(recap.strip.as_ref().map(|chart| chart_row(chart, width)));
    rows.extend([TextRow::default(), bold(ColourRole::Cold, counted(recap.events.len() as u64, "event"))]);
    let start = recap.events.first().map(|told| told.event.tick).unwrap_or_default();
    let dated = recap.events.iter().map(|told| {
        row(ColourRole::Dim, format!("{:>5} ", clock(told.event.tick.since(start)))).join(feed::line(told)).hanging(8)
    });
    rows.extend(TextRow::wrap_all(dated, width));
    let title = bold(ColourRole::Cold, &heading.text);
    let height = u16::try_from(rows.len() + 4).unwrap_or(u16::MAX);
    let mut inner = canvas.frame(centred(area, width + 4, height), ColourRole::Cold, title);
    let footer = cut_bottom(&mut inner, 1);
    let hidden = rows.len().saturating_sub(inner.height.into());
    *scroll = hidden.min(*scroll);
    let below = if hidden > *scroll { format!("{} more ↓", hidden - *scroll) } else { String::new() };
    let keys = key("↑↓", "scroll").gap(2).join(key("Esc", "close"));
    canvas.row(footer, &keys.spread(row(ColourRole::Dim, below), footer.width));
    canvas.rows(inner, &rows[*scroll..]);
}
