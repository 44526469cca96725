//! The crew panel: each player's health, link and, while they are absent, countdown.

use std::time::Duration;

use ratatui::layout::Rect;

use super::context::ScreenContext;
use super::run_screen::RunScreen;
use super::{hand_over, watching};
use crate::client::HeroDanger;
use crate::game::{Control, Hero, Life, Whereabouts};
use crate::protocol::{COMMAND_LAPSES, INTERRUPTED_AFTER, Presence, RESERVED_AFTER, RosterEntry};
use crate::ui::map::sprites;
use crate::ui::paint::{Canvas, TextRow, bold, cut_top, health_colour, pips, row, seconds, solid};
use crate::ui::theme::ColourRole;

/// Draws at the top of `area` and shrinks it by the lines used. Short of room, the absent keep their second line.
pub fn draw(canvas: &mut Canvas, area: &mut Rect, cx: &ScreenContext) {
    let width = area.width;
    let count = cx.crew().count();
    if usize::from(area.height) > count {
        canvas.heading(
            cut_top(area, 1),
            row(ColourRole::Dim, "Crew").join(watching::in_brief(cx)).join(hand_over::in_brief(cx)).cut(width),
        );
    }
    let mut spare = usize::from(area.height).saturating_sub(count);
    let is_roomy = spare >= count;
    let mut rows = Vec::new();
    for member in cx.crew() {
        let hero = cx.view().hero(member.seat);
        let health = |width| hero.map_or_else(TextRow::default, |hero| health(hero, width));
        let danger = hero.filter(|_| cx.is_live()).and_then(|hero| HeroDanger::of_unattended(cx.view(), hero));
        if is_roomy || (spare > 0 && matches!(member.presence, Presence::Away(_))) {
            spare -= 1;
            rows.push(title(member, cx).spread(link(member, cx), width));
            let warning = danger.map(|danger| solid(ColourRole::Danger, format!("auto: {danger}")));
            let state = warning.or_else(|| hero.map(|hero| state(hero, cx))).unwrap_or_default();
            rows.push(
                TextRow::default()
                    .gap(3)
                    .join(health(width.saturating_sub(21).clamp(4, 12)))
                    .gap(1)
                    .join(state)
                    .cut(width),
            );
        } else {
            let warning = if danger.is_some() { solid(ColourRole::Danger, "!") } else { TextRow::default().gap(1) };
            let (_, words) = link_parts(member, cx);
            rows.push(
                title(member, cx).spread(TextRow::default().gap(1).join(health(5)).join(warning).join(words), width),
            );
        }
    }
    canvas.rows(cut_top(area, rows.len() as u16), &rows);
}

/// How much the strip has room to say of each player.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum StripWording {
    Full,
    /// No round trip, and nothing of what the autopilot is doing unless it is in danger.
    Brief,
    /// No bar for a link that works.
    Names,
    /// Seats' numbers for names.
    Numbers,
}

/// The crew on one line, for a screen with no side panel. A large crew on a narrow screen may need two.
pub fn strip(cx: &ScreenContext, width: u16) -> Vec<TextRow> {
    if cx.is_solo() && !cx.has_bots() {
        return Vec::new();
    }
    let lines = |wording| TextRow::flowing(cx.crew().map(|member| strip_entry(member, wording, cx)), width);
    let mut wordier = [StripWording::Full, StripWording::Brief, StripWording::Names].into_iter().map(lines);
    wordier.find(|lines| lines.len() <= 1).unwrap_or_else(|| lines(StripWording::Numbers))
}

fn strip_entry(member: &RosterEntry, wording: StripWording, cx: &ScreenContext) -> TextRow {
    let (is_mine, hero) = (member.seat == cx.seated.seat, cx.view().hero(member.seat));
    let who = match wording {
        StripWording::Numbers => sprites::hero(member.seat, is_mine).row(),
        _ => title(member, cx),
    };
    let (bar, words) = link_parts(member, cx);
    let is_away = matches!(member.presence, Presence::Away(_));
    let link = match wording {
        _ if member.presence == Presence::Bot => Vec::new(),
        StripWording::Full => vec![bar, words],
        _ if is_away || member.briefing.is_some() || is_mine && !cx.is_live() => vec![words],
        StripWording::Brief => vec![bar],
        StripWording::Names | StripWording::Numbers => Vec::new(),
    };
    let danger = hero.filter(|_| cx.is_live()).and_then(|hero| HeroDanger::of_unattended(cx.view(), hero));
    let state = match danger {
        Some(_) if wording == StripWording::Numbers => Some(solid(ColourRole::Danger, "!")),
        Some(danger) => Some(solid(ColourRole::Danger, format!("auto: {danger}"))),
        None => hero.filter(|_| is_away && wording == StripWording::Full).map(|hero| state(hero, cx)),
    };
    // The player's own health has a line of its own.
    let health = hero.filter(|_| !is_mine).map(|hero| health(hero, 4));
    let parts = health.into_iter().chain(link.into_iter().map(TextRow::trimmed)).chain(state);
    parts.filter(|part| part.width() > 0).fold(who, |line, part| line.gap(1).join(part))
}

/// One line each, for the screens between fights.
pub fn readiness(cx: &ScreenContext, width: u16) -> Vec<TextRow> {
    let line = |member: &RosterEntry| {
        let class = cx.view().hero(member.seat).map_or("", |hero| hero.class.title());
        let ready = match member.presence {
            Presence::Away(_) => bold(ColourRole::Danger, "away"),
            _ if member.ready || member.presence == Presence::Bot => bold(ColourRole::Good, "✓ ready"),
            _ => row(ColourRole::Dim, "not ready"),
        };
        let rest = row(ColourRole::Text, class).fitted(7).join(ready.fitted(10)).join(link(member, cx));
        title(member, cx).spread(rest, width)
    };
    cx.crew().map(line).collect()
}

/// The same in a few columns each, for a camp with no room for a table.
pub fn readiness_in_brief(cx: &ScreenContext) -> Vec<TextRow> {
    let entry = |member: &RosterEntry| {
        let state = match member.presence {
            Presence::Away(absence) => {
                let left = absence.time_left(cx.seated.scene.tick).map(seconds);
                bold(ColourRole::Danger, format!(" away {}", left.unwrap_or_default()))
            }
            _ if member.ready || member.presence == Presence::Bot => bold(ColourRole::Good, " ready"),
            _ => TextRow::default(),
        };
        title(member, cx).cut(11).join(state)
    };
    cx.crew().map(entry).collect()
}

/// The seat's number tells two players of one name apart.
pub fn title(member: &RosterEntry, cx: &ScreenContext) -> TextRow {
    let leads = cx.view().progress.leader == Some(member.seat);
    let badge = sprites::hero(member.seat, member.seat == cx.seated.seat).row();
    badge.gap(1).bold(ColourRole::Seat(member.seat), &member.name).then(ColourRole::Gold, if leads { " ★" } else { "" })
}

fn health(hero: &Hero, width: u16) -> TextRow {
    match hero.life {
        Life::Down { .. } => bold(ColourRole::Danger, "DOWN").fitted(width),
        Life::Dead => row(ColourRole::Dim, "dead").fitted(width),
        _ => pips(health_colour(hero.health, hero.max_health), hero.health, hero.max_health, width),
    }
}

fn state(hero: &Hero, cx: &ScreenContext) -> TextRow {
    let doing = hero.activity.filter(|_| cx.screen() == RunScreen::Game);
    let state = match (hero.whereabouts, hero.life, hero.control, doing) {
        // Not yet in the run, which the line above says.
        (Whereabouts::Retired, ..) if cx.roster().member(hero.seat).is_some_and(|it| it.briefing.is_some()) => {
            TextRow::default()
        }
        (Whereabouts::Withdrawn, ..) => row(ColourRole::Cold, "withdrawn"),
        (Whereabouts::Retired, ..) => row(ColourRole::Dim, "retired"),
        (_, Life::Down { dies_at }, ..) => bold(ColourRole::Danger, format!("{} s to live", cx.seconds_until(dies_at))),
        (_, Life::Dead, ..) => match hero.build.returns_at {
            Some(returns) => row(ColourRole::Cold, format!("wisp for {} s", cx.seconds_until(returns))),
            None => row(ColourRole::Dim, "until checkpoint"),
        },
        (_, Life::Pinned { .. }, ..) => bold(ColourRole::Violet, "PINNED"),
        (.., Control::Standing, _) => bold(ColourRole::Danger, "standing still"),
        (.., Control::Autopilot, Some(doing)) => row(ColourRole::Cold, format!("auto: {doing}")),
        (.., Control::Autopilot, None) => row(ColourRole::Cold, "autopilot"),
        (.., Control::Bot, Some(doing)) => row(ColourRole::Dim, format!("{} {doing}", hero.class.title())),
        _ => row(ColourRole::Dim, hero.class.title()),
    };
    if hero.has_key { bold(ColourRole::Gold, "key ").join(state) } else { state }
}

pub fn link(member: &RosterEntry, cx: &ScreenContext) -> TextRow {
    let (bar, words) = link_parts(member, cx);
    bar.fitted(4).join(words)
}

/// A bar for how long since the host heard this player, and seven columns for their round trip or their countdown.
fn link_parts(member: &RosterEntry, cx: &ScreenContext) -> (TextRow, TextRow) {
    let scene = &cx.seated.scene;
    let without_bar = |role, words: &str| (TextRow::default(), row(role, format!("{words:>7}")));
    let silent = |quiet: Duration, left: Option<Duration>| {
        let (role, bar) = bar(quiet);
        let words = if quiet < RESERVED_AFTER { "quiet".to_owned() } else { left.map_or("held".to_owned(), seconds) };
        (bar, bold(role, format!("{words:>7}")))
    };
    match (member.presence, cx.outage()) {
        (Presence::Bot, _) => without_bar(ColourRole::Dim, "bot"),
        (presence, _) if presence == Presence::Vacant || cx.is_solo() => without_bar(ColourRole::Dim, ""),
        (_, Some(outage)) if member.seat == cx.seated.seat => silent(
            cx.now.since(outage.since).max(INTERRUPTED_AFTER),
            cx.state.moved_run.is_none().then(|| outage.time_left(cx.now)),
        ),
        // What the host last said of the others is too old to show.
        _ if !cx.is_live() => (row(ColourRole::Faint, "····"), row(ColourRole::Faint, format!("{:>7}", "?"))),
        (Presence::Away(absence), _) => {
            let least = if absence.on_purpose { RESERVED_AFTER } else { INTERRUPTED_AFTER };
            silent(scene.tick.since(absence.since).max(least), absence.time_left(scene.tick))
        }
        (Presence::Connected, _) if member.briefing.is_some() => without_bar(ColourRole::Cold, "joining"),
        _ => match scene.links.seats.iter().find(|report| report.seat == member.seat) {
            Some(report) => (
                bar(report.quiet.duration()).1,
                row(ColourRole::Dim, format!("{:>4} ms", report.round_trip.0.min(9999))),
            ),
            None => (bar(Duration::ZERO).1, TextRow::default().gap(7)),
        },
    }
}

/// The bar's height says the same as its colour, for terminals without colour.
fn bar(quiet: Duration) -> (ColourRole, TextRow) {
    let (role, lit, unlit) = match quiet {
        _ if quiet < COMMAND_LAPSES => (ColourRole::Good, "▂▃▅▇", ""),
        _ if quiet < INTERRUPTED_AFTER => (ColourRole::Good, "▂▃▅", "·"),
        _ if quiet < RESERVED_AFTER => (ColourRole::Gold, "▂▃", "··"),
        _ => (ColourRole::Danger, "▂×××", ""),
    };
    (role, row(role, lit).then(ColourRole::Faint, unlit))
}
