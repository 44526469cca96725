//! The two simulators behind one face: one host with its guests, or machines among which a run can move.

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use super::checker::Verdict;
use super::evaluate::{CheckBaseline, CheckEvaluator, CheckMismatch};
use super::mesh::Mesh;
use super::scenario::{Scenario, ScenarioStep, StepAction, StepCheck};
use super::sim::{Sim, SimClientProcess, StepActionError};
use crate::client::Intent;
use crate::ui::Theme;

pub enum Simulation<'a> {
    OneHost { sim: Box<Sim<'a>>, mark: CheckBaseline, events_before: usize },
    Mesh(Box<Mesh<'a>>),
}

/// The same expression for either, since their fields and methods have the same names.
macro_rules! either {
    ($simulation:expr, $it:ident => $then:expr) => {
        match $simulation {
            Simulation::OneHost { sim: $it, .. } => $then,
            Simulation::Mesh($it) => $then,
        }
    };
}

impl<'a> Simulation<'a> {
    pub fn new(scenario: &'a Scenario) -> Self {
        match scenario.hand_over {
            true => Self::Mesh(Mesh::new(scenario).into()),
            false => Self::OneHost { sim: Sim::new(scenario).into(), mark: CheckBaseline::default(), events_before: 0 },
        }
    }

    pub fn now(&self) -> Duration {
        either!(self, it => it.now)
    }

    pub fn advance(&mut self, limit: Duration) -> Verdict {
        either!(self, it => it.advance(limit))
    }

    pub fn act(&mut self, action: &StepAction, player: Option<usize>) -> Result<(), StepActionError> {
        either!(self, it => match player {
            Some(player) => it.act_as(player, action),
            None => it.act(action),
        })
    }

    pub fn intend(&mut self, player: usize, intent: Intent) -> Result<(), StepActionError> {
        match self {
            Self::OneHost { sim, .. } => Ok(sim.intend(player, intent)?),
            Self::Mesh(mesh) => mesh.intend(player, intent),
        }
    }

    pub fn note(&mut self, who: &str, what: String) {
        either!(self, it => it.note(who, what));
    }

    pub fn timeline(&mut self) -> &mut VecDeque<(Duration, String, String)> {
        either!(self, it => &mut it.timeline)
    }

    pub fn reached(&mut self) -> &mut BTreeSet<(&'static str, &'static str)> {
        either!(self, it => &mut it.reached)
    }

    pub fn watch_in(&mut self, theme: Theme) {
        either!(self, it => it.watched_in = Some(theme));
    }

    pub fn client_process(&mut self, player: usize) -> Option<&mut SimClientProcess> {
        match self {
            Self::OneHost { sim, .. } => sim.machines.get_mut(player)?.process.as_mut(),
            Self::Mesh(mesh) => mesh.client_process(player),
        }
    }

    pub fn set_mark(&mut self) {
        match self {
            Self::OneHost { sim, mark, .. } => {
                let with_screens =
                    sim.scenario.steps.iter().flat_map(ScenarioStep::checks).any(StepCheck::reads_screen);
                *mark = CheckBaseline::of(sim, with_screens);
            }
            Self::Mesh(mesh) => mesh.set_mark(),
        }
    }

    pub fn events_so_far(&self) -> usize {
        if let Self::OneHost { sim, .. } = self { sim.checker.happened.len() } else { 0 }
    }

    /// The `event` check looks only at what came after so many.
    pub fn pass_events(&mut self, count: usize) {
        if let Self::OneHost { events_before, .. } = self {
            *events_before = count;
        }
    }

    pub fn evaluate(&mut self, checks: &[StepCheck], players: &[usize]) -> Result<(), CheckMismatch> {
        match self {
            &mut Self::OneHost { ref mut sim, ref mark, events_before } => {
                CheckEvaluator { sim, mark, events_before }.evaluate(checks, players)
            }
            Self::Mesh(mesh) => mesh.evaluate(checks, players),
        }
    }
}
