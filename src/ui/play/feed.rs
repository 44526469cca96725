//! The latest events, newest last.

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

pub fn draw(canvas: &mut Canvas, area: Rect, cx: &ScreenContext) {
    let mut rows: Vec<TextRow> = Vec::new();
    let news: Vec<_> = cx.state.feed.iter().filter(|told| told.tone != LineTone::Minor).collect();
    for repeats in news.chunk_by(|a, b| a.text == b.text).rev() {
        let told = repeats[repeats.len() - 1];
        let line = line(told)
            .then(ColourRole::Dim, if repeats.len() > 1 { format!(" ×{}", repeats.len()) } else { String::new() });
        let is_old = cx.seated.scene.tick.since(told.event.tick) > FRESH;
        let wrapped = if is_old { line.recoloured(ColourRole::Dim) } else { line }.wrapped(area.width);
        if !rows.is_empty() && rows.len() + wrapped.len() > area.height.into() {
            break;
        }
        rows.splice(..0, wrapped);
    }
    canvas.rows(area, &rows);
}
