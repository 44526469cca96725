//! What a watcher sees that a player does not, their keys, and what the crew sees of them.

use std::time::Duration;

use crossterm::event::KeyCode;
use ratatui::layout::Rect;

use super::command::{PlayScreenOutput, exit_after};
use super::context::ScreenContext;
use super::link;
use super::run_screen::RunScreen;
use crate::client::{HallChoice, Intent, Watch};
use crate::protocol::{Audience, HelloPurpose};
use crate::ui::input::{Key, KeyAction};
use crate::ui::paint::{Canvas, TextRow, bold, chip, inset, key, row};
use crate::ui::theme::ColourRole;

/// With no new tick for this long on a link that works, the run is standing still.
const STILL_AFTER: Duration = Duration::from_secs(1);

/// For the crew's heading.
pub fn in_brief(cx: &ScreenContext) -> TextRow {
    let count = cx.roster().audience.as_ref().map(|audience| audience.count);
    count.map(|count| row(ColourRole::Cold, format!(" · {count} watching"))).unwrap_or_default()
}

pub fn who_watches(cx: &ScreenContext) -> String {
    let Some(Audience { count, names, .. }) = &cx.roster().audience else { return "Nobody is watching.".to_owned() };
    let more = usize::from(*count).saturating_sub(names.len());
    let names: Vec<_> = names.iter().map(|name| &**name).collect();
    format!("Watching: {}{}.", names.join(", "), if more > 0 { format!(" and {more} more") } else { String::new() })
}

fn has_free_seat(cx: &ScreenContext) -> bool {
    cx.is_live() && cx.roster().audience.as_ref().is_some_and(|audience| audience.has_free_seat)
}

pub fn notice(cx: &ScreenContext) -> Option<TextRow> {
    let watch = cx.state.watch.as_ref().filter(|_| cx.is_live())?;
    if cx.now.since(watch.moved_at) >= STILL_AFTER {
        return Some(
            chip(ColourRole::Gold, "Waiting")
                .then(ColourRole::Gold, " No player is connected, so the run stands still."),
        );
    }
    watch.awaits_seat.then(|| match has_free_seat(cx) {
        true => chip(ColourRole::Good, "Enter").bold(ColourRole::Good, " A seat is free. Take it."),
        false => chip(ColourRole::Cold, "Full").then(ColourRole::Text, " You can watch until a seat comes free."),
    })
}

pub fn draw_footer(canvas: &mut Canvas, area: Rect, watch: &Watch, cx: &ScreenContext) {
    if link::has_dialog(cx.state) {
        return;
    }
    let area = inset(area, 1, 0);
    let whom = bold(ColourRole::Seat(cx.seated.seat), cx.name(cx.seated.seat));
    let seat = has_free_seat(cx).then(|| key("Enter", "take a seat"));
    let keys = match cx.screen() {
        RunScreen::End(_) => vec![Some(key("Enter", "play")), Some(key("W", "watch on")), Some(key("←→", "more"))],
        RunScreen::Game => vec![Some(whom), Some(key("←→", "player")), seat],
        _ => vec![Some(row(ColourRole::Dim, &watch.room)), seat],
    };
    let leave = key("Esc", if cx.state.has_hall { "hall" } else { "quit" });
    let keys = [chip(ColourRole::Cold, "Watching")].into_iter().chain(keys.into_iter().flatten());
    canvas.row(area, &TextRow::fitting(keys, area.width.saturating_sub(leave.width() + 2)).spread(leave, area.width));
}

/// `None` if the key is for the screen beneath.
pub fn press(key: Key, watch: &Watch, cx: &ScreenContext) -> Option<Vec<PlayScreenOutput>> {
    let go = |purpose| {
        let choice = HallChoice::Enter(watch.room.clone(), purpose);
        vec![PlayScreenOutput::Intent(Intent::StepAway), PlayScreenOutput::Go(choice)]
    };
    let is_over = matches!(cx.screen(), RunScreen::End(_));
    Some(match (key.0, cx.keys.navigation(key)) {
        _ if link::has_dialog(cx.state) || cx.keys.command(key) == Some(KeyAction::Zoom) => return None,
        (KeyCode::Esc, _) => exit_after(Intent::StepAway),
        (KeyCode::Enter, _) if is_over || has_free_seat(cx) => go(HelloPurpose::Play),
        (KeyCode::Char('w'), _) if is_over => go(HelloPurpose::Watch),
        (_, Some(_)) if is_over => return None,
        (_, Some(dir)) => vec![PlayScreenOutput::Intent(Intent::WatchNext(dir))],
        _ => Vec::new(),
    })
}
