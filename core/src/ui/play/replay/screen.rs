//! The replay on screen: a timeline, the mine as it was, and the live game at its side.

use ratatui::layout::Rect;

use super::playback::ReplayPlayback;
use super::reel::{Reel, ReelSource};
use crate::client::{LineTone, MoveMode, SeatView, damage_source_name};
use crate::game::{Control, Life};
use crate::protocol::Tick;
use crate::ui::map::{MapAppearance, MapRenderer, Zoom};
use crate::ui::paint::{
    Canvas, TextRow, bold, centred, chip, cut_bottom, cut_left, cut_right, cut_top, health_colour, inset, key, meter,
    row, seconds,
};
use crate::ui::play::context::ScreenContext;
use crate::ui::play::run_screen::RunScreen;
use crate::ui::play::{crew, feed, hud, prompts, recap};
use crate::ui::theme::ColourRole;

/// `live` is the renderer of the game screen, whose zoom the replay takes.
pub fn draw(canvas: &mut Canvas, mut area: Rect, cx: &ScreenContext, at: &mut ReplayPlayback, live: &mut MapRenderer) {
    let Some(reel) = &Reel::of(at.source, cx) else { return };
    let head = inset(cut_top(&mut area, 3), 1, 0);
    canvas.rows(
        head,
        &[title(at, reel, cx, head.width), timeline(at, reel, head.width), caption(at, reel).cut(head.width)],
    );
    at.map.zoom = std::mem::replace(&mut live.zoom, Zoom::Far);
    if reel.source == ReelSource::Gap {
        recap::draw_lead(canvas, &mut area, cx);
        prompts::draw_notices(canvas, &mut area, cx);
        let side_width = (area.width / 3).min(48);
        draw_live(canvas, cut_right(&mut area, side_width), cx, live);
    }
    let Some(frame) = at.frame(reel) else {
        let words = if reel.replay.is_complete { "Nothing to show." } else { "Fetching it, behind the live game…" };
        return canvas.label(centred(area, area.width, 1), row(ColourRole::Dim, words));
    };
    let view = &frame.scene.view;
    let then = SeatView {
        scene: frame.scene.clone(),
        terrain: frame.terrain.clone(),
        sent: cx.now,
        predicted: view.hero(cx.seated.seat).map_or(view.cart.pos, |hero| hero.pos),
        course: MoveMode::Still,
        ..cx.seated.clone()
    };
    let line = inset(cut_bottom(&mut area, 1), 1, 0);
    let cart =
        row(ColourRole::Dim, "Cart ").join(health_bar(view.cart.health, view.cart.segment_health.saturating_mul(3), 8));
    let hurt = view.hero(then.seat).and_then(|hero| hud::fresh_hurt(hero, view.progress.now));
    let hurt = hurt.map(|harm| bold(ColourRole::Danger, format!("Hurt by {}", damage_source_name(harm))));
    canvas.row(line, &TextRow::fitting([own_health("You then ", &then, 10), cart].into_iter().chain(hurt), line.width));
    at.map.observe(&then, cx.now);
    at.map.draw(canvas, area, &then, MapAppearance::Live, cx.now);
}

fn title(at: &ReplayPlayback, reel: &Reel, cx: &ScreenContext, width: u16) -> TextRow {
    let state = match at.speed(reel) {
        _ if at.is_paused => bold(ColourRole::Gold, "paused"),
        Some(speed @ ..=2) => bold(ColourRole::Text, format!("▶ {speed}×")),
        Some(speed) => bold(ColourRole::Text, format!("▶▶ {speed}×")),
        None if reel.replay.is_complete => row(ColourRole::Dim, "the end"),
        None => row(ColourRole::Dim, "fetching…"),
    };
    let when = match cx.state.recap.as_ref().filter(|_| reel.source == ReelSource::Gap) {
        Some(recap) => row(ColourRole::Text, recap::ago(recap, at.tick(reel), cx.now)),
        None => row(ColourRole::Text, format!("{} before the end", seconds(reel.ticks.end().since(at.tick(reel))))),
    };
    let exit = row(ColourRole::Dim, if cx.screen() == RunScreen::Game { "Move to take over" } else { "" });
    chip(ColourRole::Cold, "REPLAY").gap(1).join(state.fitted(10)).join(when).spread(exit, width)
}

/// The gap from left to right: what has been played, what has arrived, what is missing, and the moments.
fn timeline(at: &ReplayPlayback, reel: &Reel, width: u16) -> TextRow {
    let (first, last) = (reel.ticks.start().0, reel.ticks.end().0);
    let column = |tick: Tick| {
        let along = u64::from(tick.0.min(last).saturating_sub(first)) * u64::from(width.saturating_sub(1));
        (along / u64::from(last.saturating_sub(first).max(1))) as u16
    };
    let here = column(at.tick(reel));
    let arrived = reel.replay.frames.last().map(|frame| column(frame.scene.tick));
    (0..width).fold(TextRow::default(), |line, x| {
        let is_missing =
            reel.replay.missing.iter().any(|it| (column(*it.ticks.start())..=column(*it.ticks.end())).contains(&x));
        match reel.moments.iter().find(|moment| column(moment.tick) == x) {
            _ if x == here => line.bold(ColourRole::Text, "●"),
            Some(moment) => line.bold(tone_colour(moment.tone), "◆"),
            None if is_missing => line.then(ColourRole::Faint, "×"),
            None if x < here => line.then(ColourRole::Cold, "━"),
            None if Some(x) <= arrived => line.then(ColourRole::Dim, "─"),
            None => line.then(ColourRole::Faint, "·"),
        }
    })
}

fn tone_colour(tone: LineTone) -> ColourRole {
    match tone {
        LineTone::Danger => ColourRole::Danger,
        LineTone::Good => ColourRole::Good,
        _ => ColourRole::Gold,
    }
}

/// What is happening. Between moments it names the part that is missing, or else the next moment.
fn caption(at: &ReplayPlayback, reel: &Reel) -> TextRow {
    let next = reel.moments.iter().find(|moment| moment.tick > at.tick(reel));
    match (at.moment(reel), reel.replay.missing.first(), next) {
        (Some(moment), ..) if at.frame(reel).is_some() => bold(tone_colour(moment.tone), format!("◆ {}", moment.text)),
        (_, Some(missing), _) => row(ColourRole::Gold, missing.sentence(&reel.ticks)),
        (_, None, Some(next)) => row(ColourRole::Dim, format!("Next: {}", next.text)),
        (_, None, None) => TextRow::default(),
    }
}

fn health_bar(health: u16, most: u16, width: u16) -> TextRow {
    meter(health_colour(health, most), health, most, width)
}

fn own_health(label: &str, seated: &SeatView, width: u16) -> TextRow {
    let Some(hero) = seated.scene.view.hero(seated.seat) else { return TextRow::default() };
    let state = match hero.life {
        Life::Standing => row(ColourRole::Text, format!(" {}", hero.health)),
        Life::Pinned { .. } => bold(ColourRole::Danger, " pinned"),
        Life::Down { .. } => bold(ColourRole::Danger, " down"),
        Life::Dead => bold(ColourRole::Danger, " dead"),
    };
    row(ColourRole::Dim, label).join(health_bar(hero.health, hero.max_health, width)).join(state)
}

fn draw_live(canvas: &mut Canvas, mut area: Rect, cx: &ScreenContext, map: &mut MapRenderer) {
    let edge = cut_left(&mut area, 2);
    canvas.rows(edge, &vec![row(ColourRole::Faint, "│"); edge.height.into()]);
    let is_driven = cx.hero().is_some_and(|hero| hero.control != Control::Player);
    let state = match cx.screen() {
        RunScreen::Game if is_driven => "on autopilot",
        RunScreen::Game => "",
        RunScreen::Lobby => "in the lobby",
        RunScreen::Briefing(_) => "waiting for you to go in",
        RunScreen::Camp => "at camp",
        RunScreen::End(_) => "the run is over",
    };
    canvas.row(cut_top(&mut area, 1), &chip(ColourRole::Good, "LIVE").gap(1).then(ColourRole::Dim, state));
    if cx.screen() != RunScreen::Game {
        crew::draw(canvas, &mut area, cx);
        return feed::draw(canvas, area, cx);
    }
    let line = cut_bottom(&mut area, 1);
    canvas.row(line, &own_health("Now ", cx.seated, line.width.saturating_sub(11).min(10)));
    if area.height >= 26 {
        crew::draw(canvas, &mut area, cx);
    }
    let appearance = if cx.is_stale() { MapAppearance::Stale } else { MapAppearance::Live };
    map.draw(canvas, area, cx.seated, appearance, cx.now);
}

/// For the last line of the screen.
pub fn keys(at: &ReplayPlayback, width: u16) -> TextRow {
    let close = key("Esc", "close");
    let jump = key("< >", if width < 56 { "jump" } else { "jump to a moment" });
    let keys = [key("Space", if at.is_paused { "play" } else { "pause" }), key(", .", "step"), jump];
    TextRow::fitting(keys, width.saturating_sub(close.width() + 2)).spread(close, width)
}
