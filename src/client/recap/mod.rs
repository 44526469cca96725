//! "While you were gone": the missed events as a story of at most seven lines.

mod crew;
mod objective;
mod passage;
mod you;

use std::time::Duration;

use self::passage::RecapSource;
use super::{EventLine, Recap, RecapLine, objective_sentence};
use crate::game::{Life, Phase, SeatId};
use crate::protocol::{Moment, Scene, spoken};

/// Seven, less the heading and the present.
const BODY_LINES: usize = 5;

/// What earns a passage its line when there are too many, the weightiest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum LinePriority {
    YourFate,
    HostRestart,
    Journey,
    YourStandIn,
    Cart,
    YourStanding,
    CrewFate,
    Obstacles,
    Seats,
    Talk,
}

pub(super) fn compose(events: Vec<EventLine>, away: Duration, scene: &Scene, me: SeatId, now: Moment) -> Recap {
    let gap = RecapSource { events: &events, me };
    let mut passages = vec![
        (LinePriority::YourFate, you::fate(gap)),
        (LinePriority::YourStandIn, you::stand_in(gap)),
        (LinePriority::YourStanding, you::standing(gap)),
        (LinePriority::Journey, objective::journey(gap)),
        (LinePriority::Cart, objective::cart(gap)),
        (LinePriority::Obstacles, objective::obstacles(gap)),
        (LinePriority::CrewFate, crew::fate(gap)),
        (LinePriority::Seats, crew::seats(gap)),
        (LinePriority::Talk, crew::talk(gap)),
        (LinePriority::HostRestart, crew::host_restart(gap)),
    ];
    passages.retain(|(_, passage)| !passage.sources.is_empty());
    while passages.len() > BODY_LINES {
        let lightest = passages.iter().map(|(weight, _)| *weight).max();
        passages.retain(|(weight, _)| Some(*weight) != lightest);
    }
    let frame = |text| RecapLine { text, sources: Vec::new() };
    let mut lines = vec![frame(format!("While you were gone ({})", spoken(away)))];
    lines.extend(passages.into_iter().map(|(_, passage)| passage));
    lines.push(frame(present(scene, me)));
    Recap { made: now, away, lines, strip: None, events }
}

/// A recap's last line.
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
