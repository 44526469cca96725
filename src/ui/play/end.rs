//! The result: how the run ended, each player's part, and its story.

use std::time::Duration;

use ratatui::layout::Rect;

use super::context::ScreenContext;
use super::{crew, feed, lobby};
use crate::client::{LineTone, abridged, outcome_sentence};
use crate::game::{HeroStats, Map, Outcome};
use crate::protocol::{Presence, TICK};
use crate::ui::paint::{Canvas, TextRow, big, big_halved, bold, clock, cut_bottom, cut_top, outcome_title, row};
use crate::ui::theme::ColourRole;

pub fn draw(canvas: &mut Canvas, area: Rect, cx: &ScreenContext, outcome: Outcome) {
    let (role, title) = outcome_title(outcome);
    let mut area = lobby::page(canvas, area, cx, title);
    if cx.is_live() {
        canvas.row(cut_bottom(&mut area, 1), &lobby::call_to_action(cx, "play again").centred());
    }
    if outcome == Outcome::Won && is_training(cx) {
        let next = bold(ColourRole::Good, "Training done. ")
            .then(ColourRole::Text, "For a full run, quit and choose Play solo in the menu.");
        canvas.row(cut_bottom(&mut area, 1), &next.centred());
    }
    let word = if outcome == Outcome::Won { "WON" } else { "LOST" };
    let lettering = match area.height.saturating_sub(cx.crew().count() as u16) {
        20.. => big(word),
        12.. if !canvas.theme.ascii => big_halved(word),
        _ => Vec::new(),
    };
    let gap = u16::from(area.height >= 20);
    cut_top(&mut area, gap);
    canvas.flow(&mut area, lettering.into_iter().map(|line| row(role, line).centred()));
    cut_top(&mut area, gap);
    canvas.flow(&mut area, [bold(role, outcome_sentence(outcome)).centred(), summary(cx).centred()]);
    cut_top(&mut area, gap);
    let table = table(cx, area.width);
    canvas.flow(&mut area, table);
    let said = cx.state.feed.back().filter(|told| told.tone == LineTone::Chat);
    let said = said.map(|told| feed::line(told).wrapped(area.width)).unwrap_or_default();
    canvas.rows(cut_bottom(&mut area, said.len() as u16), &said);
    draw_story(canvas, area, cx);
}

fn is_training(cx: &ScreenContext) -> bool {
    Map::built_in("training").is_some_and(|training| *training.terrain() == cx.seated.terrain)
}

fn summary(cx: &ScreenContext) -> TextRow {
    let (progress, cart) = (&cx.view().progress, &cx.view().cart);
    let lasted: Duration = TICK * progress.now.0;
    let reached = format!("map {} of {}, {} m in", u16::from(progress.map) + 1, progress.maps, cart.metres);
    let line = row(ColourRole::Dim, format!("{}  ·  {reached}", clock(lasted)));
    let Some(HeroStats { share, bonus, bonus_forfeited, .. }) = cx.hero().map(|hero| &hero.tally) else { return line };
    let bonus = match (bonus, bonus_forfeited) {
        (_, true) => ", bonus forfeited".to_owned(),
        (0, _) => String::new(),
        (bonus, _) => format!(" and a bonus of {bonus}"),
    };
    line.then(ColourRole::Dim, "  ·  ").then(ColourRole::Gold, format!("you keep {share} ore{bonus}"))
}

fn table(cx: &ScreenContext, width: u16) -> Vec<TextRow> {
    let is_wide = width >= 76;
    let cells = |cells: [&dyn std::fmt::Display; 5]| {
        let shown = cells.into_iter().take(if is_wide { 5 } else { 3 });
        shown.map(|cell| format!("{cell:>8}")).collect::<String>()
    };
    let lead = if is_wide { 28 } else { 20 };
    let width = width.min(78);
    let heads =
        TextRow::default().gap(lead).then(ColourRole::Dim, cells([&"Kills", &"Revives", &"Downs", &"Coal", &"Ore"]));
    let lines = cx.crew().filter_map(|member| {
        let hero = cx.view().hero(member.seat)?;
        let HeroStats { kills, revives, downs, coal, ore, .. } = &hero.tally;
        let who =
            crew::title(member, cx).fitted(20).then(ColourRole::Dim, if is_wide { hero.class.title() } else { "" });
        let line = who.fitted(lead).then(ColourRole::Text, cells([kills, revives, downs, coal, ore]));
        Some(match member.presence {
            Presence::Away(_) => line.bold(ColourRole::Danger, "  away"),
            Presence::Connected if member.ready => line.bold(ColourRole::Good, "  ✓ again"),
            _ => line,
        })
    });
    std::iter::once(heads).chain(lines).map(|line| line.fitted(width).centred()).collect()
}

fn draw_story(canvas: &mut Canvas, mut area: Rect, cx: &ScreenContext) {
    let story = &cx.state.story;
    let Some(first) = story.first().filter(|_| area.height >= 2) else { return };
    let gap = u16::from(area.height > 8);
    cut_top(&mut area, gap);
    canvas.heading(cut_top(&mut area, 1), row(ColourRole::Dim, "The story"));
    let dated = abridged(story, area.height.into()).into_iter().map(|told| {
        let when = clock(told.event.tick.since(first.event.tick));
        row(ColourRole::Dim, format!("{when:>5} ")).join(feed::line(told)).cut(area.width)
    });
    canvas.rows(area, &dated.collect::<Vec<_>>());
}
