//! While you were gone: the story beneath the map, and the full list behind a key.

use std::time::Duration;

use ratatui::layout::Rect;

use super::context::Context;
use super::feed;
use crate::client::{ClientState, CloseReason, LinkState, Recap, RecapLine, present};
use crate::protocol::{Moment, RecapChart};
use crate::ui::keys::KeyAction;
use crate::ui::paint::{Canvas, Row, bold, centred, clock, counted, cut_bottom, cut_top, inset, key, row, sparkline};
use crate::ui::theme::Ink;

/// Time to read seven lines while fighting.
const SHOWS_FOR: Duration = Duration::from_secs(15);
/// Rows of the screen above that the recap never takes.
const LEAVES: u16 = 7;

/// The recap, unless the player closed it, it has had its time, or the link is out again.
pub fn on_show(state: &ClientState, closed: Option<Moment>, now: Moment) -> Option<&Recap> {
    let recap = state.recap.as_ref().filter(|recap| Some(recap.made) != closed)?;
    match state.link {
        LinkState::Live => (now.since(recap.made) < SHOWS_FOR).then_some(recap),
        LinkState::Closed(CloseReason::RunEnded) => Some(recap),
        _ => None,
    }
}

/// Takes its lines off the bottom of `area`, so that it covers nothing.
pub fn draw(canvas: &mut Canvas, area: &mut Rect, cx: &Context) {
    let Some(recap) = cx.recap else { return };
    let [heading, story @ .., _] = &recap.lines[..] else { return };
    let width = area.width.saturating_sub(2);
    let now = now_row(cx).wrapped(width.saturating_sub(2));
    let mut rows = Row::wrap_all(story.iter().map(story_row), width.saturating_sub(2));
    let title = bold(Ink::Cold, format!(" {} ", heading.text)).on(Ink::Cold);
    let more = cx.key(KeyAction::Recap, "full list");
    let beside = width.saturating_sub(title.width() + more.width() + 2);
    let strip = |width| recap.strip.as_ref().map_or_else(Row::default, |strip| strip_row(strip, width));
    let top = if beside >= 32 {
        title.gap(1).join(strip(beside))
    } else {
        rows.insert(0, strip(width.saturating_sub(2)));
        title
    };
    // The story's middle matters least: it starts with you and ends with now.
    let room = usize::from(area.height.saturating_sub(LEAVES + 1)).max(3);
    rows.truncate(room.saturating_sub(now.len()));
    rows.extend(now);
    let mut panel = inset(cut_bottom(area, rows.len() as u16 + 1), 1, 0);
    canvas.row(cut_top(&mut panel, 1), &top.spread(more, width));
    canvas.rows(panel, &rows.into_iter().map(|line| row(Ink::Cold, "▌ ").join(line)).collect::<Vec<_>>());
}

fn story_row(line: &RecapLine) -> Row {
    row(Ink::Text, &line.text).hanging(2)
}

/// Play goes on while a recap is read, so its last line is written afresh.
fn now_row(cx: &Context) -> Row {
    bold(Ink::Gold, present(&cx.seated.scene, cx.seated.seat)).hanging(2)
}

fn strip_row(strip: &RecapChart, width: u16) -> Row {
    let start = strip.cart_metres.first().copied().unwrap_or(0);
    let rolled: Vec<u16> = strip.cart_metres.iter().map(|metres| metres.saturating_sub(start)).collect();
    let most = rolled.iter().copied().max().unwrap_or(0);
    let health: Vec<u16> = strip.health_percent.iter().copied().map(u16::from).collect();
    let each = (width.saturating_sub(14) / 2).min(28);
    row(Ink::Dim, "health ")
        .then(Ink::Good, sparkline(&health, 100, each))
        .then(Ink::Dim, " cart ")
        .then(Ink::Ember, sparkline(&rolled, most, each))
}

pub fn draw_all(canvas: &mut Canvas, area: Rect, cx: &Context, scroll: &mut usize) {
    let Some(recap) = &cx.state.recap else { return };
    let [heading, story @ .., _] = &recap.lines[..] else { return };
    let width = area.width.min(96).saturating_sub(4);
    let mut rows = Row::wrap_all(story.iter().map(story_row).chain([now_row(cx)]), width);
    rows.extend(recap.strip.as_ref().map(|strip| strip_row(strip, width)));
    rows.extend([Row::default(), bold(Ink::Cold, counted(recap.events.len() as u64, "event"))]);
    let start = recap.events.first().map(|told| told.event.tick).unwrap_or_default();
    let dated = recap.events.iter().map(|told| {
        row(Ink::Dim, format!("{:>5} ", clock(told.event.tick.since(start)))).join(feed::line(told)).hanging(8)
    });
    rows.extend(Row::wrap_all(dated, width));
    let title = bold(Ink::Cold, &heading.text);
    let height = u16::try_from(rows.len() + 4).unwrap_or(u16::MAX);
    let mut inner = canvas.frame(centred(area, width + 4, height), Ink::Cold, title);
    let footer = cut_bottom(&mut inner, 1);
    let hidden = rows.len().saturating_sub(inner.height.into());
    *scroll = hidden.min(*scroll);
    let below = if hidden > *scroll { format!("{} more ↓", hidden - *scroll) } else { String::new() };
    let keys = key("↑↓", "scroll").gap(2).join(key("Esc", "close"));
    canvas.row(footer, &keys.spread(row(Ink::Dim, below), footer.width));
    canvas.rows(inner, &rows[*scroll..]);
}
