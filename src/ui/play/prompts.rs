//! What the player should know or do right now.

use std::time::Duration;

use ratatui::layout::Rect;

use super::context::ScreenContext;
use super::{hud, votes};
use crate::client::LineTone;
use crate::game::{
    Control, DamageSource, EnemyKind, Hero, Interaction, Item, Lesson, Life, Objective, Whereabouts, interaction,
};
use crate::protocol::HaltReason;
use crate::ui::input::KeyAction;
use crate::ui::paint::{Canvas, Dialog, TextRow, big, bold, chip, cut_bottom, cut_top, inset, meter, row, seconds};
use crate::ui::theme::ColourRole;

/// How long a map's hint stays over the mine.
const HINT_SHOWS: Duration = Duration::from_secs(12);

/// How long bad news stays over a map so tall that the feed is far from the eye.
const ALARM_SHOWS: Duration = Duration::from_secs(3);

/// Votes, waits and warnings, which show on every screen. Draws at the bottom of `area`, and shrinks it by the lines used.
pub fn draw_notices(canvas: &mut Canvas, area: &mut Rect, cx: &ScreenContext) {
    let unsaved = cx.seated.scene.links.not_saving.then(|| {
        chip(ColourRole::Danger, "Not saving")
            .then(ColourRole::Danger, " The host's disk is failing. A crash now would lose progress.")
    });
    let barrier = cx.roster().barrier_ends.map(|ends| {
        let expected = cx.roster().lobby.iter().flat_map(|lobby| &lobby.expected).map(|player| &*player.name);
        let names: Vec<_> = cx.absent().map(|(member, _)| &*member.name).chain(expected).collect();
        let words = format!(" for {}: going on in {}.", names.join(", "), seconds(cx.time_until(ends)));
        chip(ColourRole::Gold, "Waiting").then(ColourRole::Gold, words)
    });
    let notices = [unsaved, barrier, votes::notice(cx)].into_iter().flatten();
    let rows = TextRow::wrap_all(notices, area.width.saturating_sub(2));
    canvas.rows(inset(cut_bottom(area, rows.len() as u16), 1, 0), &rows);
}

pub fn draw_over_map(canvas: &mut Canvas, mut area: Rect, cx: &ScreenContext) {
    match cx.roster().halt {
        Some(HaltReason::CountIn { until }) => {
            let left = cx.time_until(until).as_millis().div_ceil(1000).max(1);
            let digits = big(&left.to_string()).into_iter().map(|line| row(ColourRole::Gold, line).centred());
            let dialog = Dialog::new(ColourRole::Gold, "Get ready", 20).body(digits);
            // Above the middle, where the player's character is.
            let top = (area.height / 2).max(7);
            let corner = if area.height < 18 { 20 } else { area.width };
            return dialog.draw(canvas, Rect { width: corner.min(area.width), ..cut_top(&mut area, top) });
        }
        Some(HaltReason::Paused) => return paused(cx).draw(canvas, area),
        Some(HaltReason::Gathering | HaltReason::Resting) | None => {}
    }
    let boss = cx.view().enemies.iter().find(|enemy| enemy.kind == EnemyKind::Boss);
    if let Some(boss) = boss {
        let bar = meter(ColourRole::Danger, boss.health_percent, 100_u8, area.width / 3);
        canvas.label(cut_top(&mut area, 1), bold(ColourRole::Danger, boss.kind.title()).gap(1).join(bar));
    }
    if let Some(prompt) = cx.hero().and_then(|hero| prompt(hero, cx)) {
        for line in prompt.wrapped(area.width.saturating_sub(2)).into_iter().rev() {
            canvas.label(cut_bottom(&mut area, 1), line);
        }
    }
    let hint = cx.state.feed.iter().rev().find(|told| told.tone == LineTone::Hint);
    if let Some(hint) =
        hint.filter(|hint| cx.seated.scene.tick.since(hint.event.tick) < HINT_SHOWS && cx.recap.is_none())
    {
        let lines = bold(ColourRole::Cold, &hint.text).wrapped(area.width.saturating_sub(4).min(72));
        // It must not cover what it points at.
        let goal_is_above =
            cx.view().progress.waypoint.is_some_and(|goal| goal.y.saturating_add(2) < cx.seated.predicted.y);
        let mut banner = if goal_is_above { cut_bottom } else { cut_top }(&mut area, lines.len() as u16);
        lines.into_iter().for_each(|line| canvas.label(cut_top(&mut banner, 1), line));
    }
    let alarm = cx.state.feed.iter().rev().find(|told| told.tone == LineTone::Danger);
    if let Some(alarm) =
        alarm.filter(|told| area.height >= 24 && cx.seated.scene.tick.since(told.event.tick) < ALARM_SHOWS)
    {
        cut_top(&mut area, 1);
        canvas.label(cut_top(&mut area, 1), chip(ColourRole::Danger, "!").gap(1).bold(ColourRole::Danger, &alarm.text));
    }
}

fn paused(cx: &ScreenContext) -> Dialog {
    let awaited = cx.absent().filter(|(_, absence)| absence.awaited).map(|(member, absence)| {
        let left = absence.time_left(cx.seated.scene.tick).map(|left| format!(": {} left", seconds(left)));
        row(ColourRole::Text, "Waiting for ")
            .bold(ColourRole::Seat(member.seat), &member.name)
            .then(ColourRole::Text, left.unwrap_or_default())
    });
    Dialog::new(ColourRole::Gold, "Paused", 44)
        .body(awaited)
        .keys([cx.key(KeyAction::Votes, "vote to go on, or to wait longer")])
}

fn prompt(hero: &Hero, cx: &ScreenContext) -> Option<TextRow> {
    let now = cx.view().progress.now;
    let is_marked =
        cx.view().warnings.iter().any(|mark| mark.harm.is_some() && mark.area.contains(cx.seated.predicted));
    if is_marked && hero.can_act() && hero.control == Control::Player {
        return Some(chip(ColourRole::Danger, "Move!").then(ColourRole::Text, " This floor is about to be struck."));
    }
    if let Some(task) = hero.task {
        let bar = meter(ColourRole::Good, task.began.until(now), task.began.until(task.done_at), 10);
        return Some(
            bar.gap(1).bold(ColourRole::Good, interaction_text(task.doing, cx)).then(ColourRole::Dim, ": stay put"),
        );
    }
    let doing = interaction(cx.view(), hero.seat);
    let offer = doing.map(|doing| {
        chip(ColourRole::Ember, cx.keys.name(KeyAction::Interact))
            .gap(1)
            .bold(ColourRole::Text, interaction_text(doing, cx))
    });
    let cause = hero.last_hurt.map(|(harm, _)| format!(" by {}", hud::damage_source_name(harm))).unwrap_or_default();
    match (hero.whereabouts, hero.life) {
        (Whereabouts::Withdrawn, _) => {
            Some(bold(ColourRole::Cold, "You are off the map, and re-enter beside the leader."))
        }
        (Whereabouts::Retired, _) => Some(bold(ColourRole::Dim, "Your character has retired.")),
        (_, Life::Dead) => {
            Some(chip(ColourRole::Danger, "Dead").then(ColourRole::Text, " You return at the next checkpoint."))
        }
        (_, Life::Pinned { .. }) => {
            Some(chip(ColourRole::Violet, "Pinned").then(ColourRole::Text, " A teammate must hit the Snatcher."))
        }
        (_, Life::Down { dies_at }) => {
            let plight = chip(ColourRole::Danger, format!("Downed{cause}: {} s", cx.seconds_until(dies_at)));
            Some(plight.gap(1).join(offer.unwrap_or_else(|| row(ColourRole::Text, "Wait for a revive."))))
        }
        _ if hero.control != Control::Player => {
            Some(chip(ColourRole::Cold, "Autopilot").then(ColourRole::Text, " Move to take over."))
        }
        _ if matches!(doing, None | Some(Interaction::Repair)) => {
            advice(hero, cx).or(offer.filter(|_| is_repair_due(cx)))
        }
        _ => offer,
    }
}

/// Light damage can be repaired too, but gets no prompt, since a repair uses coal.
fn is_repair_due(cx: &ScreenContext) -> bool {
    let cart = &cx.view().cart;
    match cx.view().progress.objective {
        Objective::Learn { lesson } => lesson == Lesson::Repair,
        Objective::FetchCoal | Objective::ClearRail => false,
        _ => cart.max_health().saturating_sub(cart.health) >= cart.segment_health / 3,
    }
}

/// The remedy for the player's own trouble, if they have one.
fn advice(hero: &Hero, cx: &ScreenContext) -> Option<TextRow> {
    let bandage = KeyAction::ITEMS.into_iter().zip(hero.items).find(|&(_, item)| item == Some(Item::Bandage));
    match bandage {
        Some((command, _)) if hero.health <= hero.max_health / 3 => {
            Some(chip(ColourRole::Cold, cx.keys.name(command)).bold(ColourRole::Text, " Use your bandage"))
        }
        _ => hazard_advice(hero, cx).or_else(|| {
            (hero.coal >= hero.max_coal())
                .then(|| row(ColourRole::Text, "Your arms are full. Take the coal to the cart."))
        }),
    }
}

/// A hazard has no body to look up in the legend, so it is explained when it hurts.
fn hazard_advice(hero: &Hero, cx: &ScreenContext) -> Option<TextRow> {
    let (name, remedy) = match hud::fresh_hurt(hero, cx)? {
        DamageSource::Enemy { .. } => return None,
        DamageSource::Fire => ("Fire", "Keep off flames. Water puts you out."),
        DamageSource::Rockfall => ("Rockfall", "Step off hatched floor in time."),
        DamageSource::Gas => ("Gas", DamageSource::Gas.answer()),
        DamageSource::Hazard => ("Surge", "Step sideways out of a hatched lane."),
    };
    Some(chip(ColourRole::Danger, name).gap(1).then(ColourRole::Text, remedy))
}

fn interaction_text(doing: Interaction, cx: &ScreenContext) -> String {
    match doing {
        Interaction::Revive { seat } => format!("Revive {}", cx.name(seat)),
        Interaction::TakeKey { from } => format!("Take the key from {}", cx.name(from)),
        Interaction::SelfRevive => "Get back up".to_owned(),
        Interaction::PullLever => "Pull the lever".to_owned(),
        Interaction::SwitchTrack if cx.view().takes_long_way() => "Take the short, hard way".to_owned(),
        Interaction::SwitchTrack => "Take the long, rich way".to_owned(),
        Interaction::ClearRubble => "Clear the rubble".to_owned(),
        Interaction::TakeStash => "Take gear from the cart".to_owned(),
        Interaction::StartExtraction => "Start the extraction".to_owned(),
        Interaction::WorkSite { site } => site.row().verb.to_owned(),
        Interaction::Repair => "Repair the cart with coal".to_owned(),
    }
}
