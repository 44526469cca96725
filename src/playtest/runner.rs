//! Playing a scenario: each step waits, then acts, then expects.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::checker::{Invariant, InvariantViolation};
use super::evaluate::{CheckBaseline, CheckEvaluator, CheckMismatch};
use super::program::{ProgramError, ProgramPlayer};
use super::report::{FailedCheck, ScenarioFailure, StepLabel, TimelineEntry};
use super::scenario::{Scenario, ScenarioStep, StepAction, StepCheck, StepWait, TimeSpan};
use super::sim::{Sim, StepActionError, TIMELINE_KEPT};
use crate::protocol::TICK;
use crate::ui::Theme;

/// The most entries of a timeline that is asked for whole.
const WHOLE_TIMELINE: usize = 100_000;

/// A scenario under way. It can be played at once, or a little at a time for someone who is watching.
pub struct ScenarioRunner<'a> {
    scenario: &'a Scenario,
    sim: Sim<'a>,
    mark: CheckBaseline,
    /// How many events had happened when the step before acted.
    events_before: usize,
    programs: Vec<ProgramPlayer<'a>>,
    /// The latest things that happened, up to `timeline_kept`.
    timeline: VecDeque<TimelineEntry>,
    timeline_kept: usize,
    /// The steps that seat the crew. The scenario's own clock starts after them.
    opening: Vec<ScenarioStep>,
    origin: Duration,
    done: usize,
    step_began: Duration,
    /// Drawing is slow, so a step that watches a screen looks once a tick.
    next_look: Duration,
}

enum StepFailure {
    /// The first check that failed, and any others.
    Mismatch(CheckMismatch, Vec<CheckMismatch>),
    Violation(InvariantViolation),
}

impl From<CheckMismatch> for StepFailure {
    fn from(mismatch: CheckMismatch) -> Self {
        Self::Mismatch(mismatch, Vec::new())
    }
}

impl From<InvariantViolation> for StepFailure {
    fn from(violation: InvariantViolation) -> Self {
        Self::Violation(violation)
    }
}

impl From<StepActionError> for StepFailure {
    fn from(error: StepActionError) -> Self {
        match error {
            StepActionError::Broke(violation) => violation.into(),
            StepActionError::Impossible(actual) => {
                CheckMismatch { expected: "an action that can be done".to_owned(), actual }.into()
            }
        }
    }
}

impl From<ProgramError> for StepFailure {
    fn from(error: ProgramError) -> Self {
        match error {
            ProgramError::Action(error) => error.into(),
            ProgramError::Fault(actual) => {
                CheckMismatch { expected: "a program that keeps to the bot's lines".to_owned(), actual }.into()
            }
        }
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
    /// The players whose seat ended, or whose ticket was turned down, without anyone's asking, and when.
    pub seats_lost: BTreeMap<String, Duration>,
    pub seats_given_up: BTreeMap<String, Duration>,
    pub first_result: Option<Duration>,
    /// Virtual time, with the opening.
    pub played: Duration,
    pub reached: BTreeSet<(&'static str, &'static str)>,
    pub timeline: Vec<TimelineEntry>,
}

impl Scenario {
    pub fn play(&self) -> ScenarioOutcome {
        ScenarioRunner::new(self).play_to_end()
    }
}

impl<'a> ScenarioRunner<'a> {
    pub fn new(scenario: &'a Scenario) -> Self {
        Self {
            scenario,
            sim: Sim::new(scenario),
            mark: CheckBaseline::default(),
            events_before: 0,
            programs: ProgramPlayer::all_of(scenario),
            timeline: VecDeque::new(),
            timeline_kept: TIMELINE_KEPT,
            opening: scenario.opening(),
            origin: Duration::ZERO,
            done: 0,
            step_began: Duration::ZERO,
            next_look: Duration::ZERO,
        }
    }

    /// Draws screens in a terminal's own colours. Keys stay as scenarios know them.
    pub fn with_theme(mut self, theme: Theme) -> Self {
        self.sim.watched_in = Some(theme);
        self
    }

    pub fn with_whole_timeline(self) -> Self {
        Self { timeline_kept: WHOLE_TIMELINE, ..self }
    }

    pub fn play_to_end(self) -> ScenarioOutcome {
        self.play_for(Duration::MAX)
    }

    /// A scenario that is still going at `limit` has not failed.
    pub fn play_for(mut self, limit: Duration) -> ScenarioOutcome {
        let failure = self.play_until(limit).and_then(Result::err).map(|failure| *failure);
        let (reached, seats_lost) = (std::mem::take(&mut self.sim.reached), std::mem::take(&mut self.sim.seats_lost));
        ScenarioOutcome {
            failure,
            seats_lost,
            seats_given_up: std::mem::take(&mut self.sim.seats_given_up),
            first_result: self.sim.first_result,
            played: self.sim.now,
            reached,
            timeline: self.timeline.into(),
        }
    }

    /// Draws a player's screen, and says whether their client is running.
    pub fn draw(&mut self, player: usize, buffer: &mut Buffer, area: Rect) -> bool {
        let now = self.sim.now;
        self.sim.client_process(player).map(|process| process.draw(buffer, area, now)).is_some()
    }

    #[cfg(test)]
    pub(super) fn sim(&mut self) -> &mut Sim<'a> {
        &mut self.sim
    }

    /// The scenario's own clock.
    pub fn elapsed(&self) -> Duration {
        if self.done < self.opening.len() { Duration::ZERO } else { self.sim.now - self.origin }
    }

    /// The step that is waiting.
    pub fn step(&self) -> Option<&ScenarioStep> {
        self.opening.get(self.done).or_else(|| self.scenario.steps.get(self.done - self.opening.len()))
    }

    /// `None` if the scenario is still going at `limit`, which counts from the host's start.
    pub fn play_until(&mut self, limit: Duration) -> Option<Result<(), Box<ScenarioFailure>>> {
        self.play(limit, usize::MAX)
    }

    /// The same, but it stops once the scenario's next step is done.
    pub fn play_one_step(&mut self, limit: Duration) -> Option<Result<(), Box<ScenarioFailure>>> {
        self.play(limit, self.done.max(self.opening.len()) + 1)
    }

    /// The clock that a `limit` is on.
    pub fn now(&self) -> Duration {
        self.sim.now
    }

    /// How many of the scenario's own steps are done.
    pub fn steps_done(&self) -> usize {
        self.done.saturating_sub(self.opening.len())
    }

    fn play(&mut self, limit: Duration, steps: usize) -> Option<Result<(), Box<ScenarioFailure>>> {
        let played = catch_unwind(AssertUnwindSafe(|| self.play_steps(limit, steps))).unwrap_or_else(|panic| {
            let words = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(Invariant::NoFault.broken(format!("a panic: {}", words.unwrap_or("no message"))).into())
        });
        self.keep_timeline();
        match played {
            Ok(()) => self.step().is_none().then_some(Ok(())),
            Err(fault) => Some(Err(Box::new(self.explain(fault)))),
        }
    }

    fn play_steps(&mut self, limit: Duration, steps: usize) -> Result<(), StepFailure> {
        while let Some(step) = self.step().filter(|_| self.done < steps).cloned() {
            let players: Vec<_> = step.who.iter().filter_map(|who| self.scenario.place_of(&who.0)).collect();
            match self.wait(&step, &players, limit)? {
                StepWaitResult::NotYet => break,
                StepWaitResult::PassOver => {}
                StepWaitResult::Go => self.act(&step, &players)?,
            }
            self.done += 1;
            (self.step_began, self.next_look) = (self.sim.now, self.sim.now);
            if self.done == self.opening.len() {
                self.origin = self.sim.now;
                self.sim.timeline.clear();
                self.timeline.clear();
                self.mark = CheckBaseline::of(&mut self.sim);
                self.follow_programs()?;
            }
        }
        if self.step().is_none() {
            self.programs.iter_mut().try_for_each(|program| program.finish(&mut self.sim))?;
        }
        Ok(())
    }

    /// Programs act only after the opening, so that none starts the run before all are seated.
    fn follow_programs(&mut self) -> Result<(), ProgramError> {
        self.keep_timeline();
        let may_act = self.done >= self.opening.len();
        self.programs.iter_mut().try_for_each(|program| program.follow(&mut self.sim, may_act))
    }

    fn keep_timeline(&mut self) {
        while let Some((at, who, what)) = self.sim.timeline.pop_front() {
            if self.timeline.len() == self.timeline_kept {
                self.timeline.pop_front();
            }
            self.timeline.push_back(TimelineEntry {
                at_ms: at.saturating_sub(self.origin).as_millis() as u64,
                who,
                what,
            });
        }
    }

    fn evaluate(&mut self, checks: &[StepCheck], players: &[usize]) -> Result<(), CheckMismatch> {
        CheckEvaluator { sim: &mut self.sim, mark: &self.mark, events_before: self.events_before }
            .evaluate(checks, players)
    }

    /// Each check that fails, for each player.
    fn expect(&mut self, checks: &[StepCheck], players: &[usize]) -> Result<(), StepFailure> {
        let Err(first) = self.evaluate(checks, players) else { return Ok(()) };
        let one_by_one = checks.iter().flat_map(|check| match check {
            StepCheck::Not(checks) => checks.iter().map(|check| StepCheck::Not(vec![check.clone()])).collect(),
            check => vec![check.clone()],
        });
        let mut others: Vec<CheckMismatch> = Vec::new();
        for check in one_by_one {
            for player in players.chunks(1).chain(players.is_empty().then_some(players)) {
                let failed = self.evaluate(std::slice::from_ref(&check), player).err();
                let is_new =
                    |it: &CheckMismatch| others.iter().chain([&first]).all(|seen| seen.expected != it.expected);
                others.extend(failed.filter(is_new));
            }
        }
        Err(StepFailure::Mismatch(first, others))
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
            let now = self.sim.now;
            if !reads_screen || now >= self.next_look.min(due) {
                self.next_look = now + TICK;
                self.expect(&step.throughout, players)?;
                match awaited.map(|checks| self.evaluate(checks, players)) {
                    Some(Ok(())) => return Ok(StepWaitResult::Go),
                    _ if now < due => {}
                    None => return Ok(StepWaitResult::Go),
                    Some(Err(_)) if step.optional => return Ok(StepWaitResult::PassOver),
                    Some(Err(_)) => {
                        let mut failed = self.expect(awaited.map_or(&[], Vec::as_slice), players);
                        if let Err(StepFailure::Mismatch(first, _)) = &mut failed {
                            first.expected += &format!(", within {:?}", TimeSpan(due - self.step_began));
                        }
                        return failed.map(|()| StepWaitResult::Go);
                    }
                }
            }
            if now >= limit {
                return Ok(StepWaitResult::NotYet);
            }
            let wakes = self.programs.iter().filter_map(|program| program.wake_at(now));
            self.sim.advance(wakes.fold(due.min(limit), Duration::min))?;
            self.follow_programs()?;
        }
    }

    fn act(&mut self, step: &ScenarioStep, players: &[usize]) -> Result<(), StepFailure> {
        let events_before = self.sim.checker.happened.len();
        if !step.actions.is_empty() {
            self.sim.note("step", step.text.clone());
        }
        for action in &step.actions {
            let actors: Vec<_> =
                if action.needs_player() { players.iter().copied().map(Some).collect() } else { vec![None] };
            for actor in actors {
                let done = match action {
                    StepAction::Mark => {
                        self.mark = CheckBaseline::of(&mut self.sim);
                        continue;
                    }
                    _ => self.sim.act(action, actor),
                };
                match done {
                    Err(StepActionError::Impossible(_)) if step.optional => {}
                    Err(error) => return Err(error.into()),
                    Ok(()) => _ = self.sim.reached.insert(("action", action.into())),
                }
                self.follow_programs()?;
            }
        }
        self.expect(&step.expect, players)?;
        self.events_before = events_before;
        Ok(())
    }

    fn explain(&mut self, fault: StepFailure) -> ScenarioFailure {
        let failed = |CheckMismatch { expected, actual }| FailedCheck {
            expected,
            actual: actual.trim_start_matches('\n').to_owned(),
        };
        let (invariant, first, others) = match fault {
            StepFailure::Mismatch(first, others) => (None, first, others),
            StepFailure::Violation(InvariantViolation { invariant, detail, .. }) => (
                Some(invariant),
                CheckMismatch { expected: invariant.sentence().to_owned(), actual: detail },
                Vec::new(),
            ),
        };
        let FailedCheck { expected, actual } = failed(first);
        ScenarioFailure {
            at_ms: self.sim.now.saturating_sub(self.origin).as_millis() as u64,
            step: self
                .step()
                .map(|step| StepLabel { line: (step.line > 0).then_some(step.line), text: step.text.clone() }),
            invariant,
            expected,
            actual,
            also: others.into_iter().map(failed).collect(),
            timeline: self.timeline.iter().cloned().collect(),
        }
    }
}
