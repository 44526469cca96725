//! What is written across the top of the mine: a boss's health, a map's hint, a tip, and bad news.

use std::time::Duration;

use super::context::ScreenContext;
use super::over_map::LinesOverMap;
use super::relics;
use super::tips::Tip;
use crate::client::{EventLine, LineTone};
use crate::game::{EliteTrait, Enemy, TICKS_PER_SECOND};
use crate::ui::input::KeyAction;
use crate::ui::map::sprites;
use crate::ui::paint::{TextRow, bold, chip, cut_top, meter, row};
use crate::ui::theme::ColourRole;

/// How long a map's hint stays over the mine.
const HINT_SHOWS: Duration = Duration::from_secs(12);

/// How long bad news stays over a map so tall that the feed is far from the eye.
const ALARM_SHOWS: Duration = Duration::from_secs(3);

/// A boss's answer and its trait take turns on one line, for this long each.
const ANSWER_TICKS: u32 = 5 * TICKS_PER_SECOND;

/// The latest line of this tone, while it is younger than `shows`.
fn latest<'a>(tone: LineTone, shows: Duration, cx: &ScreenContext<'a>) -> Option<&'a EventLine> {
    let told = cx.state.feed.iter().rev().find(|told| told.tone == tone)?;
    (cx.seated.scene.tick.since(told.event.tick) < shows).then_some(told)
}

/// Whether a tip would be seen, and would be the only lesson on the screen.
pub fn has_place_for_tip(cx: &ScreenContext) -> bool {
    let is_playing = cx.is_live() && cx.roster().halt.is_none() && cx.recap.is_none();
    is_playing && latest(LineTone::Hint, HINT_SHOWS, cx).is_none() && guardian(cx).is_none()
}

fn guardian<'a>(cx: &ScreenContext<'a>) -> Option<&'a Enemy> {
    let named = cx.view().mine.guardian.map(|(id, _)| id);
    cx.view().enemies.iter().find(|enemy| enemy.kind.is_boss() || Some(enemy.id) == named)
}

pub fn add(lines: &mut LinesOverMap, cx: &ScreenContext, tip: Option<Tip>) {
    let whole = lines.uncovered.width;
    let width = whole.saturating_sub(2);
    let boss = guardian(cx).map(|boss| boss_rows(boss, whole, cx));
    let lesson = boss.or_else(|| tip.map(|tip| tip_rows(tip, width, cx))).unwrap_or_default();
    lines.add_at_top(TextRow::wrap_all(lesson, width));
    if let Some(hint) = latest(LineTone::Hint, HINT_SHOWS, cx).filter(|_| cx.recap.is_none()) {
        let rows = bold(ColourRole::Cold, &hint.text).wrapped(whole.saturating_sub(4).min(72));
        // It must not cover what it points at.
        let goal_is_above =
            cx.view().progress.waypoint.is_some_and(|goal| goal.y.saturating_add(2) < cx.seated.predicted.y);
        if goal_is_above { lines.add_at_bottom(rows) } else { lines.add_at_top(rows) }
    }
    if let Some(alarm) = latest(LineTone::Danger, ALARM_SHOWS, cx).filter(|_| lines.uncovered.height >= 24) {
        cut_top(&mut lines.uncovered, 1);
        lines.add_at_top(vec![chip(ColourRole::Danger, "!").gap(1).bold(ColourRole::Danger, &alarm.text)]);
    }
}

fn boss_rows(boss: &Enemy, width: u16, cx: &ScreenContext) -> Vec<TextRow> {
    let epithet = boss.elite_trait.map(|epithet| format!("{} ", epithet.title())).unwrap_or_default();
    let bar = meter(ColourRole::Danger, boss.health_percent, 100_u8, width / 3);
    let health = bold(ColourRole::Danger, epithet + boss.kind.title()).gap(1).join(bar);
    let is_traits_turn = cx.view().progress.now.0 / ANSWER_TICKS % 2 == 1;
    let answer = boss.elite_trait.filter(|_| is_traits_turn).map_or(boss.kind.answer(), EliteTrait::blurb);
    vec![health, row(ColourRole::Text, answer)]
}

/// One line where it fits, and otherwise the subject above its sentence.
fn tip_rows(tip: Tip, width: u16, cx: &ScreenContext) -> Vec<TextRow> {
    let key = |command, does: &str| chip(ColourRole::Cold, cx.keys.name(command)).gap(1).bold(ColourRole::Cold, does);
    let named = |title: &str| bold(ColourRole::Cold, title);
    let (subject, sentence) = match tip {
        Tip::Follow => (key(KeyAction::Follow, "Follow the cart"), "The dark bites harder."),
        Tip::Detour => (named("Relics lie off the rail"), "Leave the cart, and follow the arrow to the goal."),
        Tip::Dodge => (key(KeyAction::Dodge, "Dodge"), "Nothing hurts you while you roll."),
        Tip::Pick => {
            (key(KeyAction::Pick, "then 1, 2 or 3 takes a relic"), "It waits for you, and you can keep moving.")
        }
        Tip::Throttle => (
            key(KeyAction::Stoke, "Stoke the fire").gap(2).join(key(KeyAction::Bank, "Bank it")),
            "Stoked is fast and bright, but loud and hungry.",
        ),
        Tip::SendBots => (key(KeyAction::Ping, "Send the bots"), "To your target, or else to where you stand."),
        Tip::Wake => (named("The mine wakes with time"), "Enemies grow with it, so make each detour count."),
        Tip::Enemy(kind) => (sprites::enemy(kind).row().gap(1).bold(ColourRole::Danger, kind.title()), kind.answer()),
        Tip::Trait(epithet) => (bold(ColourRole::Danger, format!("{} elite", epithet.title())), epithet.blurb()),
        Tip::Twist(twist) => (bold(ColourRole::Violet, twist.title()), twist.blurb()),
        Tip::Patch(patch) => (named(patch.title()), patch.blurb()),
        Tip::Relic(relic) => (relics::title(relic), relic.blurb()),
    };
    TextRow::flowing([subject, row(ColourRole::Text, sentence)], width)
}
