//! The boards of the daily mine.

use ratatui::layout::Rect;

use crate::protocol::{BoardEntry, Hall};
use crate::ui::paint::{Canvas, Dialog, TextRow, bold, clock, cut_top, key, outcome_title, row};
use crate::ui::theme::ColourRole;

const DIALOG_WIDTH: u16 = 78;

fn title(Hall { day, .. }: &Hall) -> String {
    format!("Daily mine, {day}")
}

fn line((place, entry): (usize, &BoardEntry), width: u16) -> TextRow {
    let crew = entry.crew.iter().map(|name| &**name).collect::<Vec<_>>().join(", ");
    let mark = if entry.crew.len() > 1 { " (your crew)" } else { " (you)" };
    let crew = if entry.is_yours { bold(ColourRole::Gold, crew + mark) } else { row(ColourRole::Text, crew) };
    let (role, outcome) = outcome_title(entry.outcome);
    let end = row(role, outcome).then(ColourRole::Dim, format!("{:>7}", clock(entry.duration.duration())));
    let rank =
        row(ColourRole::Dim, format!("{:>3} ", place + 1)).bold(ColourRole::Gold, format!("{:>6}  ", entry.score));
    rank.join(crew).spread(TextRow::default().gap(1).join(end), width)
}

fn nobody() -> TextRow {
    row(ColourRole::Dim, "  Nobody has finished it yet. It is the same for all.")
}

/// The best that fit, and the visitor's own best in any case.
pub fn draw(canvas: &mut Canvas, mut area: Rect, hall: &Hall) {
    let place = hall.yesterday.iter().position(|entry| entry.is_yours);
    let yesterday = place.map(|place| format!("  You were number {} yesterday.", place + 1)).unwrap_or_default();
    canvas.heading(
        cut_top(&mut area, 1),
        bold(ColourRole::Gold, title(hall)).then(ColourRole::Text, yesterday).cut(area.width),
    );
    let mut shown: Vec<_> = hall.board.iter().enumerate().take(area.height.into()).collect();
    let own =
        hall.board.iter().enumerate().find(|(_, entry)| entry.is_yours).filter(|&(place, _)| place >= shown.len());
    if let Some((last, own)) = shown.last_mut().zip(own) {
        *last = own;
    }
    let lines = shown.into_iter().map(|entry| line(entry, area.width.min(DIALOG_WIDTH)));
    canvas.rows(area, &lines.chain(hall.board.is_empty().then(|| nobody().cut(area.width))).collect::<Vec<_>>());
}

pub fn dialog(hall: &Hall, scroll: usize, screen: Rect) -> Dialog {
    let (width, rows) =
        (DIALOG_WIDTH.min(screen.width).saturating_sub(4), usize::from(screen.height.saturating_sub(4)));
    let places = |board: &[BoardEntry]| board.iter().enumerate().map(|entry| line(entry, width)).collect::<Vec<_>>();
    let mut lines = places(&hall.board);
    lines.extend(hall.board.is_empty().then(nobody));
    lines.extend((!hall.yesterday.is_empty()).then(|| bold(ColourRole::Gold, "Yesterday")));
    lines.extend(places(&hall.yesterday));
    let first = scroll.min(lines.len().saturating_sub(rows));
    Dialog::new(ColourRole::Gold, title(hall), DIALOG_WIDTH)
        .body(lines.into_iter().skip(first).take(rows))
        .keys([key("↑↓", "scroll"), key("Esc", "back")])
}
