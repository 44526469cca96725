//! The latest events, newest last.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use ratatui::layout::Rect;

use super::context::ScreenContext;
use crate::client::{EventLine, LineTone};
use crate::ui::paint::{Canvas, TextRow, row};
use crate::ui::theme::ColourRole;

/// After this a line is dimmed, so that the eye goes to what is new.
const FRESH: Duration = Duration::from_secs(12);

/// An event's words, after a symbol that says the same as their colour.
pub fn line(told: &EventLine) -> TextRow {
    let (mark, role) = match told.tone {
        LineTone::Minor | LineTone::Plain => ("· ", ColourRole::Text),
        LineTone::Good => ("+ ", ColourRole::Good),
        LineTone::Danger => ("! ", ColourRole::Danger),
        LineTone::Link => ("~ ", ColourRole::Gold),
        LineTone::Chat => ("> ", told.event.who.as_ref().map_or(ColourRole::Cold, |who| ColourRole::Seat(who.seat))),
        LineTone::Hint => ("? ", ColourRole::Cold),
    };
    row(role, mark).then(role, &told.text).hanging(2)
}

/// Short of room, fresh lines stay by importance and old ones by age, so trivia never pushes out a loss.
pub fn draw(canvas: &mut Canvas, area: Rect, cx: &ScreenContext) {
    draw_within(canvas, area, Duration::MAX, cx);
}

/// For the lines under the mine, where old news would pass for a warning. Chat and news of links stay longer.
pub fn draw_latest(canvas: &mut Canvas, area: Rect, cx: &ScreenContext) {
    draw_within(canvas, area, FRESH / 2, cx);
}

fn draw_within(canvas: &mut Canvas, area: Rect, age: Duration, cx: &ScreenContext) {
    let lasts =
        |told: &EventLine| if matches!(told.tone, LineTone::Chat | LineTone::Link) { age.max(FRESH) } else { age };
    let is_shown = |told: &&EventLine| cx.is_news(told) && cx.seated.scene.tick.since(told.event.tick) <= lasts(told);
    let news: Vec<_> = cx.state.feed.iter().filter(is_shown).collect();
    let mut entries: Vec<_> = news.chunk_by(|a, b| a.text == b.text).enumerate().collect();
    let fresh_importance = |repeats: &[&EventLine]| {
        let told = repeats.last().filter(|told| cx.seated.scene.tick.since(told.event.tick) <= FRESH)?;
        Some(told.importance())
    };
    entries.sort_by_key(|&(place, repeats)| Reverse((fresh_importance(repeats), place)));
    let mut shown = BTreeMap::new();
    let mut room = usize::from(area.height);
    for (place, repeats) in entries {
        let count = if repeats.len() > 1 { format!(" ×{}", repeats.len()) } else { String::new() };
        let line = line(repeats[0]).then(ColourRole::Dim, count);
        let is_old = fresh_importance(repeats).is_none();
        let rows = if is_old { line.recoloured(ColourRole::Dim) } else { line }.wrapped(area.width);
        if !shown.is_empty() && rows.len() > room {
            break;
        }
        room = room.saturating_sub(rows.len());
        shown.insert(place, rows);
    }
    canvas.rows(area, &shown.into_values().flatten().collect::<Vec<_>>());
}
