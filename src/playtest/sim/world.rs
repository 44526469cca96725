//! The simulation's state.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use bytes::Bytes;

use super::client_process::SimClientProcess;
use super::handshake::SimLinkEnd;
use super::machine::{SimArrival, SimMachine};
use super::network::{SimDialler, SimNetwork};
use crate::game::SeededRng;
use crate::playtest::checker::InvariantChecker;
use crate::playtest::scenario::Scenario;
use crate::protocol::{Lane, LinkId, Secret};
use crate::ui::Theme;

pub const TIMELINE_KEPT: usize = 40;

pub struct Sim<'a> {
    pub scenario: &'a Scenario,
    pub now: Duration,
    /// The players' in the scenario's order, and then that of a headless host.
    pub machines: Vec<SimMachine>,
    pub network: SimNetwork,
    pub checker: InvariantChecker,
    /// The messages of the latest moment.
    pub traffic: Vec<SimObservedMessage>,
    /// The latest things that happened: when, to whom and what.
    pub timeline: VecDeque<(Duration, String, String)>,
    /// The kinds of situation that have come up, each under its heading.
    pub reached: BTreeSet<(&'static str, &'static str)>,
    /// By name, with when.
    pub seats_lost: BTreeMap<String, Duration>,
    /// The same for those who were kicked or left, and have not joined again.
    pub seats_given_up: BTreeMap<String, Duration>,
    /// Guests who handed the game on and quit, until they are back. With hand-over off they never make that choice.
    pub quit_as_host: BTreeSet<String>,
    /// When a run first ended.
    pub first_result: Option<Duration>,
    /// The theme of the terminal, when a person is watching.
    pub watched_in: Option<Theme>,
    /// What the client and the host of one process have yet to pass to each other.
    pub(super) within_processes: VecDeque<(usize, SimArrival)>,
    /// The machine whose host a step last took down.
    pub(super) downed_host: Option<usize>,
    pub(super) next_survey: Duration,
    pub(super) rng: SeededRng,
    entropy_drawn: u64,
}

/// A message between a player's client and a host.
pub struct SimObservedMessage {
    pub leg: SimMessageStage,
    pub player: usize,
    pub to: SimLinkEnd,
    pub bytes: Bytes,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SimMessageStage {
    Sent,
    Arrived,
}

impl<'a> Sim<'a> {
    pub fn new(scenario: &'a Scenario) -> Self {
        Self {
            scenario,
            now: Duration::ZERO,
            machines: (0..scenario.machine_count()).map(|_| SimMachine::default()).collect(),
            network: SimNetwork::new(scenario),
            checker: InvariantChecker::default(),
            traffic: Vec::new(),
            timeline: VecDeque::new(),
            reached: BTreeSet::new(),
            seats_lost: BTreeMap::new(),
            seats_given_up: BTreeMap::new(),
            quit_as_host: BTreeSet::new(),
            first_result: None,
            watched_in: None,
            within_processes: VecDeque::new(),
            downed_host: None,
            next_survey: Duration::ZERO,
            rng: SeededRng::new(scenario.seed.rotate_left(32)),
            entropy_drawn: 0,
        }
    }

    pub fn note(&mut self, who: &str, what: String) {
        if self.timeline.len() == TIMELINE_KEPT {
            self.timeline.pop_front();
        }
        self.timeline.push_back((self.now, who.to_owned(), what));
    }

    pub fn client_process(&mut self, player: usize) -> Option<&mut SimClientProcess> {
        self.machines.get_mut(player)?.process.as_mut()
    }

    /// What the player's terminal shows.
    pub fn screen_text(&mut self, player: usize) -> Option<String> {
        let SimMachine { ssh, process, .. } = &mut self.machines[player];
        ssh.as_ref().map(|ssh| ssh.screen.clone()).or_else(|| Some(process.as_mut()?.screen_text(self.now)))
    }

    /// Whether the player can give orders.
    pub fn is_awake(&self, player: usize) -> bool {
        self.machines[player].process.is_some() && self.machines[player].asleep.is_none()
    }

    /// The machine that hosts the newest run, or did last.
    pub fn hosting_machine(&self) -> usize {
        self.checker.newest().map_or(self.scenario.first_host(), |epoch| epoch.save.machine)
    }

    pub(super) fn name_of(&self, machine: usize) -> &'a str {
        self.scenario.players.get(machine).map_or("host", |player| player.name())
    }

    /// The machine on which a player's client runs.
    pub(super) fn place_of_client(&self, player: usize) -> usize {
        self.machines[player].visit.as_ref().map_or(player, |visit| visit.host)
    }

    pub(super) fn entropy(&mut self) -> Secret<32> {
        self.entropy_drawn += 1;
        Secret::derive("playtest", &[&self.scenario.seed.to_le_bytes(), &self.entropy_drawn.to_le_bytes()])
    }

    /// `link` is the listener's name for the connection.
    pub(super) fn send(&mut self, link: LinkId, from: SimLinkEnd, lane: Lane, bytes: Bytes) {
        if lane != Lane::Lossy
            && let Some(dial) = self.network.dial_of(link)
        {
            self.note_traffic(SimMessageStage::Sent, dial.by, from.other(), bytes.clone());
        }
        self.network.send(link, from, lane, bytes, self.now);
    }

    pub(super) fn note_traffic(&mut self, leg: SimMessageStage, dialler: SimDialler, to: SimLinkEnd, bytes: Bytes) {
        if let SimDialler::Client(player) = dialler {
            self.traffic.push(SimObservedMessage { leg, player, to, bytes });
        }
    }
}
