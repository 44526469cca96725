//! Everything that the latest recap covers, in a list that scrolls.

use ratatui::layout::Rect;

use super::{chart, lead, replay_on_offer};
use crate::client::{EventLine, LineTone, Recap, Situation};
use crate::game::{GameEventKind, SeatId};
use crate::protocol::{EventKind, Moment, Tick, spoken};
use crate::ui::input::KeyAction;
use crate::ui::paint::{Canvas, TextRow, bold, centred, counted, cut_bottom, key, row};
use crate::ui::play::context::ScreenContext;
use crate::ui::play::feed;
use crate::ui::theme::ColourRole;

/// "40 s ago", for a tick of the gap.
pub fn ago(recap: &Recap, tick: Tick, now: Moment) -> String {
    format!("{} ago", spoken(recap.time_since(tick, now)))
}

/// Of what is too slight for the feed, the list has only the crew's choices and the deeds of the player's character.
fn is_listed(told: &EventLine, me: SeatId) -> bool {
    match told.event.what {
        _ if told.tone != LineTone::Minor => true,
        EventKind::Game(GameEventKind::ThrottleSet { .. }) => true,
        EventKind::Game(_) => told.event.who.as_ref().is_some_and(|who| who.seat == me),
        EventKind::Crew(_) => false,
    }
}

pub fn draw_all(canvas: &mut Canvas, area: Rect, cx: &ScreenContext, scroll: &mut usize) {
    let Some(recap) = &cx.state.recap else { return };
    let [heading, _, story @ .., _] = &recap.lines[..] else { return };
    let width = area.width.min(96).saturating_sub(4);
    let situation = Situation::of(cx.seated, &cx.state.feed);
    let story = story.iter().map(|line| row(ColourRole::Text, &line.text));
    let summary = story.chain([row(ColourRole::Gold, situation.summary())]).map(|line| line.hanging(2));
    let mut rows = lead::rows(&situation.lead, width, cx);
    rows.extend(TextRow::wrap_all(summary, width));
    rows.extend(recap.strip.as_ref().map(|chart| chart::row_of(chart, width)));

    let events: Vec<_> = recap.events.iter().filter(|told| is_listed(told, cx.seated.seat)).collect();
    rows.extend([TextRow::default(), bold(ColourRole::Cold, counted(events.len() as u64, "event"))]);
    let times: Vec<_> =
        events.iter().map(|told| format!("{} ago", spoken(recap.time_since_event(&told.event, cx.now)))).collect();
    let column = times.iter().map(String::len).max().unwrap_or(0);
    let dated = events.iter().zip(&times).map(|(told, time)| {
        row(ColourRole::Dim, format!("{time:>column$} ")).join(feed::line(told)).hanging(column as u16 + 3)
    });
    rows.extend(TextRow::wrap_all(dated, width));

    let title = bold(ColourRole::Cold, &heading.text);
    let height = u16::try_from(rows.len() + 4).unwrap_or(u16::MAX);
    let mut inner = canvas.frame(centred(area, width + 4, height), ColourRole::Cold, title);
    let footer = cut_bottom(&mut inner, 1);
    let hidden = rows.len().saturating_sub(inner.height.into());
    *scroll = hidden.min(*scroll);
    let below =
        row(ColourRole::Dim, if hidden > *scroll { format!("{} more ↓", hidden - *scroll) } else { String::new() });
    let watch = replay_on_offer(cx.state).map(|_| cx.key(KeyAction::Replay, "replay"));
    let keys = [key("↑↓", "scroll"), key("Esc", "close")].into_iter().chain(watch);
    let keys = TextRow::fitting(keys, footer.width.saturating_sub(below.width() + 1));
    canvas.row(footer, &keys.spread(below, footer.width));
    canvas.rows(inner, &rows[*scroll..]);
}
