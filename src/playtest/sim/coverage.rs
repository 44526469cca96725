//! Naming the situations that a playtest comes to, so that a swarm can say what it has covered.

use crate::game::{EnemyKind, GameEventKind, Outcome};
use crate::playtest::checker::CheckedRunSample;
use crate::playtest::scenario::Scenario;
use crate::protocol::EventKind;

/// Situations that no event tells of.
pub fn states(
    sample: &CheckedRunSample,
    scenario: &Scenario,
) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
    let CheckedRunSample { view, roster, .. } = sample;
    let (lobby, camp) = (roster.lobby.as_ref(), view.mine.camp.as_ref());
    let states = [
        ("dodging", view.heroes.iter().any(|hero| hero.build.dodges_until > view.progress.now)),
        ("wisp", view.heroes.iter().any(|hero| view.is_wisp(hero))),
        ("gallery_vote", camp.is_some_and(|camp| !camp.votes.is_empty())),
        ("briefing", roster.members.iter().any(|member| member.briefing.is_some())),
        ("party_expected", lobby.is_some_and(|lobby| !lobby.expected.is_empty())),
        ("settings_changed", (view.progress.mode, view.progress.difficulty) != (scenario.mode, scenario.difficulty)),
    ];
    states.into_iter().filter_map(|(state, holds)| holds.then_some(("state", state)))
}

pub fn milestone(what: &EventKind) -> Option<(&'static str, &'static str)> {
    let EventKind::Game(event) = what else { return None };
    Some(match event {
        GameEventKind::EliteAppeared { enemy: EnemyKind::Boss } => ("boss", "appeared"),
        GameEventKind::EliteAppeared { enemy } if enemy.is_boss() => ("boss", enemy.title()),
        GameEventKind::Slew { enemy, .. } if enemy.is_boss() => ("boss", "slain"),
        GameEventKind::RunEnded { outcome: Outcome::Won } => ("outcome", "won"),
        GameEventKind::RunEnded { outcome: Outcome::CrewFell } => ("outcome", "crew_fell"),
        GameEventKind::RunEnded { outcome: Outcome::CartBroke } => ("outcome", "cart_broke"),
        GameEventKind::RunEnded { outcome: Outcome::GaveUp } => ("outcome", "gave_up"),
        _ => return None,
    })
}
