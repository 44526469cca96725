//! The lines beneath the mine: what to press now, a hint or a tip, and on a small screen the news and a legend.

use std::time::Duration;

use ratatui::layout::Rect;

use super::context::ScreenContext;
use super::tips::Tip;
use super::{feed, hud, prompts, relics};
use crate::client::{EventLine, LineTone};
use crate::game::{Enemy, Objective, TICKS_PER_SECOND};
use crate::protocol::HaltReason;
use crate::ui::input::KeyAction;
use crate::ui::map::{Zoom, legend, sprites};
use crate::ui::paint::{Canvas, TextRow, bold, chip, cut_bottom, cut_top, inset, row};
use crate::ui::theme::ColourRole;

/// How long a map's hint stays, unless the cart waits for its lesson.
const HINT_SHOWS: Duration = Duration::from_secs(12);

/// A boss's answer and its trait take turns on one line, for this long each.
const ANSWER_TICKS: u32 = 5 * TICKS_PER_SECOND;

/// Draws at the bottom of `area` and shrinks it, by `least_rows` even if they stay empty, so that the mine keeps still.
pub fn draw(
    canvas: &mut Canvas,
    area: &mut Rect,
    least_rows: u16,
    with_news: bool,
    cx: &ScreenContext,
    tip: Option<Tip>,
) {
    let width = area.width.saturating_sub(2);
    let is_playing = cx.is_live()
        && !cx.is_watching()
        && !matches!(cx.roster().halt, Some(HaltReason::CountIn { .. } | HaltReason::Paused));
    let prompt = cx.hero().filter(|_| is_playing).map(|hero| prompts::prompt(hero, cx)).unwrap_or_default();
    let lesson = if is_playing && least_rows > 0 { lesson(cx, tip) } else { Vec::new() };
    let rows = TextRow::wrap_all([prompt, lesson].into_iter().flat_map(|parts| TextRow::flowing(parts, width)), width);
    let mut lines = inset(cut_bottom(area, least_rows.max(rows.len() as u16)), 1, 0);
    canvas.rows(cut_top(&mut lines, rows.len() as u16), &rows);
    if with_news {
        if lines.height >= 2 {
            legend::draw(canvas, &mut cut_bottom(&mut lines, 1), &legend::nearby(cx.seated), Zoom::Far);
        }
        feed::draw_latest(canvas, lines, cx);
    }
}

fn hint<'a>(cx: &ScreenContext<'a>) -> Option<&'a EventLine> {
    let told = cx.state.feed.iter().rev().find(|told| told.tone == LineTone::Hint)?;
    let is_waited_for = matches!(cx.view().progress.objective, Objective::Learn { .. });
    (is_waited_for || cx.seated.scene.tick.since(told.event.tick) < HINT_SHOWS).then_some(told)
}

/// Whether a tip would be seen, and would be the only lesson on the screen.
pub fn has_place_for_tip(cx: &ScreenContext) -> bool {
    let is_playing = cx.is_live() && cx.roster().halt.is_none() && cx.recap.is_none() && !cx.is_picking;
    is_playing && hint(cx).is_none() && hud::guardian(cx).is_none()
}

/// In phrases that share a line if they fit.
fn lesson(cx: &ScreenContext, tip: Option<Tip>) -> Vec<TextRow> {
    match (hint(cx), hud::guardian(cx)) {
        (Some(hint), _) => vec![bold(ColourRole::Cold, &hint.text)],
        (None, Some(boss)) => vec![boss_answer(boss, cx)],
        (None, None) => tip.map(|tip| tip_phrases(tip, cx).into()).unwrap_or_default(),
    }
}

fn boss_answer(boss: &Enemy, cx: &ScreenContext) -> TextRow {
    let is_traits_turn = cx.view().progress.now.0 / ANSWER_TICKS % 2 == 1;
    match boss.elite_trait.filter(|_| is_traits_turn) {
        Some(epithet) => bold(ColourRole::Foe, format!("{} {}  ", epithet.title(), boss.kind.title()))
            .then(ColourRole::Text, epithet.blurb()),
        None => row(ColourRole::Text, boss.kind.answer()),
    }
}

fn tip_phrases(tip: Tip, cx: &ScreenContext) -> [TextRow; 2] {
    let key = |command, does: &str| chip(ColourRole::Cold, cx.keys.name(command)).gap(1).bold(ColourRole::Cold, does);
    let named = |title: &str| bold(ColourRole::Cold, title);
    let (subject, sentence) = match tip {
        Tip::Follow => (key(KeyAction::Follow, "Follow the cart"), "Blows hurt more outside its light."),
        Tip::Detour => (named("Relics lie off the rail"), "Leave the cart, and follow the arrow."),
        Tip::Dodge => (key(KeyAction::Dodge, "Dodge"), "Roll off stripes as they darken, for double damage."),
        Tip::Throttle => (
            key(KeyAction::Stoke, "Stoke the fire").gap(2).join(key(KeyAction::Bank, "Ease it")),
            "More fire is faster, but burns more coal.",
        ),
        Tip::SendBots => (key(KeyAction::Ping, "Send the bots"), "To your target, or else to where you stand."),
        Tip::Wake => (named("The mine is waking"), "Enemies grow stronger as time passes."),
        Tip::Enemy(kind) => (sprites::enemy(kind).row().gap(1).bold(ColourRole::Foe, kind.title()), kind.blurb()),
        Tip::Status(status) => (legend::status_mark(status).gap(1).join(named(status.title())), status.blurb()),
        Tip::Trait(epithet) => (bold(ColourRole::Foe, format!("{} elite", epithet.title())), epithet.blurb()),
        Tip::Twist(twist) => (bold(ColourRole::Violet, twist.title()), twist.blurb()),
        Tip::Patch(patch) => (named(patch.title()), patch.blurb()),
        Tip::Job(job) => (named(job.title()), job.blurb()),
        Tip::CloseCall(class) => return [named("Close call!"), row(ColourRole::Text, relics::close_call_line(class))],
        Tip::Relic(relic, rank) => return [relics::title(relic, rank), row(ColourRole::Text, relic.line(rank))],
    };
    [subject, row(ColourRole::Text, sentence)]
}
