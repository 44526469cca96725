//! "While you were gone": a summary of the missed events in at most seven lines.

mod crew;
mod progress;
mod source;
mod you;

use std::time::Duration;

use self::source::RecapEvents;
use super::{EventLine, Recap, RecapLine, objective_sentence};
use crate::game::{Life, Phase, SeatId};
use crate::protocol::{Moment, Scene, spoken};

/// Seven lines, less the heading and the closing "Now:" line.
const BODY_LINES: usize = 5;

/// Which lines are kept when there are too many. The most important comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum LinePriority {
    YourDowns,
    HostRestart,
    Milestones,
    CharacterActions,
    Cart,
    CrewActions,
    CrewDowns,
    Obstacles,
    SeatChanges,
    Chat,
}

pub(super) fn compose(
    events: Vec<EventLine>,
    away: Duration,
    gap: std::ops::RangeInclusive<crate::protocol::Tick>,
    scene: &Scene,
    me: SeatId,
    now: Moment,
) -> Recap {
    let missed = RecapEvents { events: &events, me };
    let mut body = vec![
        (LinePriority::YourDowns, you::downs(missed)),
        (LinePriority::CharacterActions, you::character_actions(missed)),
        (LinePriority::CrewActions, you::crew_actions(missed)),
        (LinePriority::Milestones, progress::milestones(missed)),
        (LinePriority::Cart, progress::cart(missed)),
        (LinePriority::Obstacles, progress::obstacles(missed)),
        (LinePriority::CrewDowns, crew::downs(missed)),
        (LinePriority::SeatChanges, crew::seat_changes(missed)),
        (LinePriority::Chat, crew::chat(missed)),
        (LinePriority::HostRestart, crew::host_restart(missed)),
    ];
    body.retain(|(_, line)| !line.sources.is_empty());
    while body.len() > BODY_LINES {
        let lowest = body.iter().map(|(priority, _)| *priority).max();
        body.retain(|(priority, _)| Some(*priority) != lowest);
    }
    let unsourced = |text| RecapLine { text, sources: Vec::new() };
    let mut lines = vec![unsourced(format!("While you were gone ({})", spoken(away)))];
    lines.extend(body.into_iter().map(|(_, line)| line));
    lines.push(unsourced(present(scene, me)));
    let named = events.iter().filter(|told| lines.iter().any(|line| line.sources.contains(&told.event.seq)));
    let grave = named.filter(|told| matches!(told.tone, super::LineTone::Danger | super::LineTone::Good)).take(12);
    let moment =
        |told: &EventLine| super::RecapMoment { tick: told.event.tick, text: told.text.clone(), tone: told.tone };
    let moments = grave.map(moment).collect();
    Recap { made: now, away, lines, strip: None, events, gap, moments, replay: Default::default() }
}

/// A recap's last line: the player's present state and the objective.
pub fn present(scene: &Scene, me: SeatId) -> String {
    let (progress, next) = (&scene.view.progress, objective_sentence(scene, me));
    let Some(hero) = scene.view.hero(me) else { return format!("Now: {next}") };
    let you = match (progress.phase, hero.life) {
        (Phase::Ended(_), _) => {
            return format!(
                "Now: the run is over. Your share is {} ore.",
                hero.tally.share.saturating_add(hero.tally.bonus)
            );
        }
        (Phase::Lobby, _) => "you are in the lobby".to_owned(),
        (Phase::Camp, _) => "you are at camp".to_owned(),
        (_, Life::Standing) => format!("you have {} of {} health", hero.health, hero.max_health),
        (_, Life::Pinned { .. }) => "a Snatcher has you".to_owned(),
        (_, Life::Down { dies_at }) => {
            format!("you are down, with {} s to be revived", progress.now.seconds_until(dies_at))
        }
        (_, Life::Dead) => "you are dead until the next checkpoint".to_owned(),
    };
    let offer = if hero.offers.is_empty() || progress.phase == Phase::Camp { "" } else { ", and an upgrade to pick" };
    format!("Now: {you}{offer}. {next}")
}

#[cfg(test)]
mod tests;
