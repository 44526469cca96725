//! Several machines, each with a client and a host, among which a run can move.
//!
//! It is made of the one-host simulator's parts: each machine has a disk, and a network of the links dialled to it.

mod actions;
mod checker;
mod checks;
mod links;
mod machine;
mod process;

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use self::checker::MeshChecker;
use self::links::MeshLinks;
use self::machine::MeshMachine;
use super::checker::Verdict;
use super::scenario::Scenario;
use super::sim::{SimClientProcess, TIMELINE_KEPT};
use crate::game::SeededRng;
use crate::protocol::Secret;
use crate::ui::Theme;

pub struct Mesh<'a> {
    scenario: &'a Scenario,
    pub now: Duration,
    pub timeline: VecDeque<(Duration, String, String)>,
    pub reached: BTreeSet<(&'static str, &'static str)>,
    pub watched_in: Option<Theme>,
    machines: Vec<MeshMachine>,
    links: MeshLinks,
    checker: MeshChecker,
    rng: SeededRng,
    entropy_drawn: u64,
}

impl<'a> Mesh<'a> {
    pub fn new(scenario: &'a Scenario) -> Self {
        let count = scenario.players.len();
        Self {
            scenario,
            now: Duration::ZERO,
            timeline: VecDeque::new(),
            reached: BTreeSet::new(),
            watched_in: None,
            machines: (0..count).map(|_| MeshMachine::default()).collect(),
            links: MeshLinks::new(scenario),
            checker: MeshChecker::new(count),
            rng: SeededRng::new(scenario.seed.rotate_left(32)),
            entropy_drawn: 0,
        }
    }

    /// Does the next thing that is due before `limit`, or else moves the clock there.
    pub fn advance(&mut self, limit: Duration) -> Verdict {
        let machines = self.machines.iter().enumerate().filter_map(|(place, it)| Some((it.next_at()?, Some(place))));
        let next = self.links.next_at().map(|at| (at, None)).into_iter().chain(machines).min();
        let Some((at, due)) = next.filter(|(at, _)| *at < limit) else {
            self.now = limit;
            return Ok(());
        };
        self.now = self.now.max(at);
        match due {
            Some(machine) => self.wake(machine),
            None => self.links.advance(self.now).map_or(Ok(()), |arrival| self.deliver(arrival)),
        }
    }

    pub fn note(&mut self, who: &str, what: String) {
        if self.timeline.len() == TIMELINE_KEPT {
            self.timeline.pop_front();
        }
        self.timeline.push_back((self.now, who.to_owned(), what));
    }

    pub fn client_process(&mut self, machine: usize) -> Option<&mut SimClientProcess> {
        self.machines.get_mut(machine)?.process.as_mut().map(|process| &mut process.player)
    }

    fn entropy(&mut self) -> Secret<32> {
        self.entropy_drawn += 1;
        Secret::derive("playtest", &[&self.scenario.seed.to_le_bytes(), &self.entropy_drawn.to_le_bytes()])
    }
}
