//! Playing a scenario: each step waits, then acts, then expects.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::checker::{Invariant, InvariantViolation};
use super::evaluate::CheckMismatch;
use super::report::{ScenarioFailure, StepLabel, TimelineEntry};
use super::scenario::{Scenario, ScenarioStep, StepAction, StepCheck, StepWait, TimeSpan};
use super::sim::StepActionError;
use super::simulation::Simulation;
use crate::protocol::TICK;
use crate::ui::Theme;

/// A scenario under way. It can be played at once, or a little at a time for someone who is watching.
pub struct ScenarioRunner<'a> {
    scenario: &'a Scenario,
    sim: Simulation<'a>,
    /// The steps that seat the crew. The scenario's own clock starts after them.
    opening: Vec<ScenarioStep>,
    origin: Duration,
    done: usize,
    step_began: Duration,
    /// Drawing is slow, so a step that watches a screen looks once a tick.
    next_look: Duration,
}

enum StepFailure {
    Mismatch(CheckMismatch),
    Violation(InvariantViolation),
}

impl From<CheckMismatch> for StepFailure {
    fn from(mismatch: CheckMismatch) -> Self {
        Self::Mismatch(mismatch)
    }
}

impl From<InvariantViolation> for StepFailure {
    fn from(violation: InvariantViolation) -> Self {
        Self::Violation(violation)
    }
}

enum StepWaitResult {
    NotYet,
    Go,
    PassOver,
}

/// The result of playing a scenario to its end.
pub struct ScenarioOutcome {
    pub failure: Option<ScenarioFailure>,
    /// Virtual time, with the opening.
    pub played: Duration,
    pub reached: BTreeSet<(&'static str, &'static str)>,
}

impl Scenario {
    pub fn play(&self) -> ScenarioOutcome {
        let mut runner = ScenarioRunner::new(self);
        let failure = runner.play_until(Duration::MAX).and_then(Result::err).map(|failure| *failure);
        ScenarioOutcome { failure, played: runner.sim.now(), reached: std::mem::take(runner.sim.reached()) }
    }
}

impl<'a> ScenarioRunner<'a> {
    pub fn new(scenario: &'a Scenario) -> Self {
        Self {
            scenario,
            sim: Simulation::new(scenario),
            opening: scenario.opening(),
            origin: Duration::ZERO,
            done: 0,
            step_began: Duration::ZERO,
            next_look: Duration::ZERO,
        }
    }

    /// Draws screens in a terminal's own colours. Keys stay as scenarios know them.
    pub fn with_theme(mut self, theme: Theme) -> Self {
        self.sim.watch_in(theme);
        self
    }

    /// Draws a player's screen, and says whether their client is running.
    pub fn draw(&mut self, player: usize, buffer: &mut Buffer, area: Rect) -> bool {
        let now = self.sim.now();
        self.sim.client_process(player).map(|process| process.draw(buffer, area, now)).is_some()
    }

    #[cfg(test)]
    pub(super) fn sim(&mut self) -> &mut super::sim::Sim<'a> {
        let Simulation::OneHost { sim, .. } = &mut self.sim else { panic!("the scenario has several hosts") };
        sim
    }

    /// The scenario's own clock.
    pub fn elapsed(&self) -> Duration {
        if self.done < self.opening.len() { Duration::ZERO } else { self.sim.now() - self.origin }
    }

    /// The step that is waiting.
    pub fn step(&self) -> Option<&ScenarioStep> {
        self.opening.get(self.done).or_else(|| self.scenario.steps.get(self.done - self.opening.len()))
    }

    /// `None` if the scenario is still going at `limit`, which counts from the host's start.
    pub fn play_until(&mut self, limit: Duration) -> Option<Result<(), Box<ScenarioFailure>>> {
        let played = catch_unwind(AssertUnwindSafe(|| self.play_steps(limit))).unwrap_or_else(|panic| {
            let words = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(Invariant::NoFault.broken(format!("a panic: {}", words.unwrap_or("no message"))).into())
        });
        match played {
            Ok(()) => self.step().is_none().then_some(Ok(())),
            Err(fault) => Some(Err(Box::new(self.explain(fault)))),
        }
    }

    fn play_steps(&mut self, limit: Duration) -> Result<(), StepFailure> {
        while let Some(step) = self.step().cloned() {
            let players: Vec<_> = step.who.iter().filter_map(|who| self.scenario.place_of(&who.0)).collect();
            match self.wait(&step, &players, limit)? {
                StepWaitResult::NotYet => break,
                StepWaitResult::PassOver => {}
                StepWaitResult::Go => self.act(&step, &players)?,
            }
            self.done += 1;
            (self.step_began, self.next_look) = (self.sim.now(), self.sim.now());
            if self.done == self.opening.len() {
                self.origin = self.sim.now();
                self.sim.timeline().clear();
                self.sim.set_mark();
            }
        }
        Ok(())
    }

    fn wait(&mut self, step: &ScenarioStep, players: &[usize], limit: Duration) -> Result<StepWaitResult, StepFailure> {
        let (due, awaited) = match &step.wait {
            StepWait::At(time) => (self.origin + time.0, None),
            StepWait::After(pause) => (self.step_began + pause.0, None),
            StepWait::When { checks, within } => (self.step_began + within.0, Some(checks)),
        };
        if due < self.step_began {
            let actual = format!("the step before ended at {:?}", TimeSpan(self.step_began - self.origin));
            return Err(CheckMismatch { expected: "a time that has not passed".to_owned(), actual }.into());
        }
        let reads_screen = step.throughout.iter().chain(awaited.into_iter().flatten()).any(StepCheck::reads_screen);
        loop {
            let now = self.sim.now();
            if !reads_screen || now >= self.next_look.min(due) {
                self.next_look = now + TICK;
                self.sim.evaluate(&step.throughout, players)?;
                match awaited.map(|checks| self.sim.evaluate(checks, players)) {
                    Some(Ok(())) => return Ok(StepWaitResult::Go),
                    _ if now < due => {}
                    None => return Ok(StepWaitResult::Go),
                    Some(Err(_)) if step.optional => return Ok(StepWaitResult::PassOver),
                    Some(Err(CheckMismatch { expected, actual })) => {
                        let expected = format!("{expected}, within {:?}", TimeSpan(due - self.step_began));
                        return Err(CheckMismatch { expected, actual }.into());
                    }
                }
            }
            if now >= limit {
                return Ok(StepWaitResult::NotYet);
            }
            self.sim.advance(due.min(limit))?;
        }
    }

    fn act(&mut self, step: &ScenarioStep, players: &[usize]) -> Result<(), StepFailure> {
        let events_before = self.sim.events_so_far();
        if !step.actions.is_empty() {
            self.sim.note("step", step.text.clone());
        }
        for action in &step.actions {
            let actors: Vec<_> =
                if action.needs_player() { players.iter().copied().map(Some).collect() } else { vec![None] };
            for actor in actors {
                let done = match action {
                    StepAction::Mark => {
                        self.sim.set_mark();
                        continue;
                    }
                    _ => self.sim.act(action, actor),
                };
                match done {
                    Err(StepActionError::Broke(violation)) => return Err(violation.into()),
                    Err(StepActionError::Impossible(actual)) if !step.optional => {
                        return Err(CheckMismatch { expected: "an action that can be done".to_owned(), actual }.into());
                    }
                    Err(StepActionError::Impossible(_)) => {}
                    Ok(()) => _ = self.sim.reached().insert(("action", action.into())),
                }
            }
        }
        self.sim.evaluate(&step.expect, players)?;
        self.sim.pass_events(events_before);
        Ok(())
    }

    fn explain(&mut self, fault: StepFailure) -> ScenarioFailure {
        let (invariant, expected, actual) = match fault {
            StepFailure::Mismatch(CheckMismatch { expected, actual }) => (None, expected, actual),
            StepFailure::Violation(InvariantViolation { invariant, detail }) => {
                (Some(invariant), invariant.sentence().to_owned(), detail)
            }
        };
        let origin = self.origin;
        let millis = |time: Duration| time.saturating_sub(origin).as_millis() as u64;
        let entry = |(at, who, what): &(Duration, String, String)| TimelineEntry {
            at_ms: millis(*at),
            who: who.clone(),
            what: what.clone(),
        };
        ScenarioFailure {
            at_ms: millis(self.sim.now()),
            step: self
                .step()
                .map(|step| StepLabel { line: (step.line > 0).then_some(step.line), text: step.text.clone() }),
            invariant,
            expected,
            actual: actual.trim_start_matches('\n').to_owned(),
            timeline: self.sim.timeline().iter().map(entry).collect(),
        }
    }
}
