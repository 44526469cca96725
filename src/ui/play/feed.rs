//! The latest events, newest last.

use std::time::Duration;

use ratatui::layout::Rect;

use super::context::Context;
use crate::client::{EventLine, LineTone};
use crate::ui::paint::{Canvas, Row, row};
use crate::ui::theme::Ink;

/// After this a line is dimmed, so that the eye goes to what is new.
const FRESH: Duration = Duration::from_secs(12);

/// A mark that says the same as the colour, and the words.
pub fn line(told: &EventLine) -> Row {
    let (mark, ink) = match told.tone {
        LineTone::Minor | LineTone::Plain => ("· ", Ink::Text),
        LineTone::Good => ("+ ", Ink::Good),
        LineTone::Danger => ("! ", Ink::Danger),
        LineTone::Link => ("~ ", Ink::Gold),
        LineTone::Chat => ("> ", told.event.who.as_ref().map_or(Ink::Cold, |who| Ink::Seat(who.seat))),
        LineTone::Hint => ("? ", Ink::Cold),
    };
    row(ink, mark).then(ink, &told.text).hanging(2)
}

pub fn draw(canvas: &mut Canvas, area: Rect, cx: &Context) {
    let mut rows: Vec<Row> = Vec::new();
    let news: Vec<_> = cx.state.feed.iter().filter(|told| told.tone != LineTone::Minor).collect();
    for repeats in news.chunk_by(|a, b| a.text == b.text).rev() {
        let told = repeats[repeats.len() - 1];
        let line =
            line(told).then(Ink::Dim, if repeats.len() > 1 { format!(" ×{}", repeats.len()) } else { String::new() });
        let is_old = cx.seated.scene.tick.since(told.event.tick) > FRESH;
        let wrapped = if is_old { line.inked(Ink::Dim) } else { line }.wrapped(area.width);
        if !rows.is_empty() && rows.len() + wrapped.len() > area.height.into() {
            break;
        }
        rows.splice(..0, wrapped);
    }
    canvas.rows(area, &rows);
}
