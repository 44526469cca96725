//! Many generated schedules of faults. Each is the text of a scenario, so a failure is its own reproduction.

mod faults;
mod machines;
mod planner;
mod schedule;
mod twists;

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;

use self::schedule::FaultSchedule;
pub use self::schedule::SwarmKind;
use super::checker::Invariant;
use super::parallel::{OnProgress, in_parallel};
use super::runner::{ScenarioOutcome, ScenarioRunner};
use super::{Scenario, ScenarioFailure};
use crate::game::Mode;

/// Schedules whose outcomes are held in memory at once.
const ROUND: u64 = 500;
const MAX_FAILURES_EXPLAINED: usize = 5;

#[derive(Default, Serialize)]
pub struct SwarmReport {
    pub seed: u64,
    pub schedules: u64,
    pub failed: u64,
    /// Virtual time in all, without the nights.
    pub played_ms: u64,
    /// How many schedules came to each kind of situation, by heading.
    pub reached: BTreeMap<&'static str, BTreeMap<String, u64>>,
    /// The first few.
    pub failures: Vec<SwarmFailure>,
}

#[derive(Serialize)]
pub struct SwarmFailure {
    /// Its place in the swarm, from 1.
    pub schedule: u64,
    /// A scenario file that fails in the same way, without the steps that make no difference.
    pub scenario: String,
    pub failure: ScenarioFailure,
}

fn play_text(text: &str, limit: Duration) -> ScenarioOutcome {
    let scenario = Scenario::read(text, |name| Err(format!("no map {name}")));
    let scenario = scenario.unwrap_or_else(|error| panic!("the swarm wrote a bad scenario: {error}\n{text}"));
    ScenarioRunner::new(&scenario).play_for(limit)
}

/// A schedule with hand-over is also played without, for as long. Returns the outcome, and the text that fails if any does.
fn play(schedule: &FaultSchedule) -> (ScenarioOutcome, String) {
    let text = schedule.text();
    let mut on = play_text(&text, Duration::MAX);
    let Some(text_off) = schedule.text_without_hand_over().filter(|_| on.failure.is_none()) else {
        return (on, text);
    };
    let off = play_text(&text_off, on.played);
    on.played += off.played.saturating_sub(schedule.night());
    if off.failure.is_some() {
        return (ScenarioOutcome { failure: off.failure, ..on }, text_off);
    }
    // The two runs can end at different times, and a seat in a finished run has nothing left to outlast.
    let is_kept_off = |(name, lost): &(&String, &Duration)| {
        let mut ends = off.first_result.iter().chain(off.seats_given_up.get(*name));
        !off.seats_lost.contains_key(*name) && ends.all(|ended| ended > *lost)
    };
    on.failure = on.seats_lost.iter().find(is_kept_off).map(|(name, lost)| ScenarioFailure {
        at_ms: lost.as_millis() as u64,
        step: None,
        invariant: Some(Invariant::SeatKept),
        expected: "every seat that is kept with hand-over off is kept with it on".to_owned(),
        actual: format!("{name} lost their seat only with it on"),
        also: Vec::new(),
        timeline: on.timeline.clone(),
    });
    (on, text)
}

/// With a `mode`, every schedule begins in it.
pub fn swarm(kind: SwarmKind, mode: Option<Mode>, count: u64, seed: u64, on_progress: OnProgress) -> SwarmReport {
    let mut swarm = SwarmReport { seed, schedules: count, ..SwarmReport::default() };
    let mut played = Duration::ZERO;
    for before in (0..count).step_by(ROUND as usize) {
        let numbers: Vec<_> = (before + 1..=count.min(before.saturating_add(ROUND))).collect();
        let outcomes = in_parallel(&numbers, &|done, _| on_progress(before + done, count), |&number| {
            let schedule = FaultSchedule::generate(kind, mode, seed, number);
            (play(&schedule), schedule)
        });
        for (number, ((outcome, text), schedule)) in numbers.into_iter().zip(outcomes) {
            played += outcome.played.checked_sub(schedule.night()).unwrap_or(outcome.played);
            let reached = outcome.reached.into_iter().map(|(heading, kind)| (heading, kind.to_owned()));
            for (heading, kind) in reached.chain(schedule.traits.clone()) {
                *swarm.reached.entry(heading).or_default().entry(kind).or_default() += 1;
            }
            let Some(failure) = outcome.failure else { continue };
            swarm.failed += 1;
            if swarm.failures.len() < MAX_FAILURES_EXPLAINED {
                let (scenario, failure) = shrink(schedule, text, failure);
                swarm.failures.push(SwarmFailure { schedule: number, scenario, failure });
            }
        }
    }
    SwarmReport { played_ms: played.as_millis() as u64, ..swarm }
}

/// Drops each fault in turn, and leaves it out if the schedule still fails in the same way.
fn shrink(mut schedule: FaultSchedule, mut text: String, mut failure: ScenarioFailure) -> (String, ScenarioFailure) {
    for place in (0..schedule.faults.len()).rev() {
        let mut shorter = schedule.clone();
        let (_, fault) = shorter.faults.remove(place);
        // The healing steps pass over the dead, who must then be so.
        if schedule.deaths.contains(&fault) {
            continue;
        }
        // A machine that stayed on would play all night.
        if schedule.night_ms > 0
            && ["shut_down", "lose_power", "stop_host", "close_host"].iter().any(|it| fault.contains(it))
        {
            continue;
        }
        let (again, shorter_text) = play(&shorter);
        if let Some(again) = again.failure.filter(|again| again.expected == failure.expected) {
            (schedule, text, failure) = (shorter, shorter_text, again);
        }
    }
    (text, failure)
}
