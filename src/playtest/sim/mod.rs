//! The real host and clients on a virtual clock, network and disk. Time jumps to whatever is due next.

mod actions;
mod disk;
mod handshake;
mod host_machine;
mod machine;
mod network;
mod path;
mod queue;
mod server;
mod stream;
mod tickets;
mod timers;

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use bytes::Bytes;

pub use self::actions::{StepActionError, impossible, require};
pub use self::disk::{SimDisk, SimDiskReport};
pub use self::host_machine::SimHostMachine;
pub use self::machine::{SimClientCounts, SimClientMachine, SimClientProcess};
pub use self::network::{SimDelivery, SimLinkEnd, SimLinkEvent, SimNetwork};
use super::checker::{CheckedRunSample, InvariantChecker, Verdict};
use super::scenario::{EventName, Scenario};
use crate::client::{LineTone, tell};
use crate::game::{EnemyKind, GameEventKind, Outcome, SeededRng};
use crate::protocol::{EventKind, Lane, LinkId, Secret};
use crate::ui::Theme;

pub const TIMELINE_KEPT: usize = 40;

pub struct Sim<'a> {
    pub scenario: &'a Scenario,
    pub now: Duration,
    pub server: SimHostMachine,
    pub machines: Vec<SimClientMachine>,
    pub network: SimNetwork,
    pub checker: InvariantChecker,
    /// The messages of the latest moment.
    pub traffic: Vec<SimObservedMessage>,
    /// The latest things that happened: when, to whom and what.
    pub timeline: VecDeque<(Duration, String, String)>,
    /// The kinds of situation that have come up, each under its heading.
    pub reached: BTreeSet<(&'static str, &'static str)>,
    /// The theme of the terminal, when a person is watching.
    pub watched_in: Option<Theme>,
    rng: SeededRng,
    entropy_drawn: u64,
}

/// A message on a player's network.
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

enum SimNextActor {
    Network,
    Host,
    Client(usize),
}

impl<'a> Sim<'a> {
    pub fn new(scenario: &'a Scenario) -> Self {
        let transports = scenario.players.iter().map(|part| part.transport);
        Self {
            scenario,
            now: Duration::ZERO,
            server: SimHostMachine::new(scenario),
            machines: scenario.players.iter().map(|_| SimClientMachine::default()).collect(),
            network: SimNetwork::new(transports, SeededRng::new(!scenario.seed)),
            checker: InvariantChecker::default(),
            traffic: Vec::new(),
            timeline: VecDeque::new(),
            reached: BTreeSet::new(),
            watched_in: None,
            rng: SeededRng::new(scenario.seed.rotate_left(32)),
            entropy_drawn: 0,
        }
    }

    /// Does the next thing that is due before `limit`, or else moves the clock there.
    pub fn advance(&mut self, limit: Duration) -> Verdict {
        self.traffic.clear();
        let clients = self.machines.iter().enumerate().filter_map(|(player, machine)| {
            let process = machine.process.as_ref().filter(|process| process.asleep.is_none())?;
            Some((process.wake_at?, SimNextActor::Client(player)))
        });
        let others = [
            self.network.next_at().zip(Some(SimNextActor::Network)),
            self.server.next_at().zip(Some(SimNextActor::Host)),
        ];
        let next = others.into_iter().flatten().chain(clients).min_by_key(|(at, _)| *at);
        let Some((at, due)) = next.filter(|(at, _)| *at < limit) else {
            self.now = limit;
            return Ok(());
        };
        self.now = self.now.max(at);
        match due {
            SimNextActor::Host => self.wake_host(),
            SimNextActor::Client(player) => self.with_client(player, self.now, |client, moment| client.advance(moment)),
            SimNextActor::Network => match self.network.advance(self.now) {
                Some(delivery) if delivery.to == SimLinkEnd::Host => self.deliver_to_host(delivery),
                Some(delivery) => self.deliver_to_client(delivery),
                None => Ok(()),
            },
        }
    }

    pub fn note(&mut self, who: &str, what: String) {
        if self.timeline.len() == TIMELINE_KEPT {
            self.timeline.pop_front();
        }
        self.timeline.push_back((self.now, who.to_owned(), what));
    }

    fn entropy(&mut self) -> Secret<32> {
        self.entropy_drawn += 1;
        Secret::derive("playtest", &[&self.scenario.seed.to_le_bytes(), &self.entropy_drawn.to_le_bytes()])
    }

    fn send(&mut self, link: LinkId, from: SimLinkEnd, lane: Lane, bytes: Bytes) {
        if lane != Lane::Lossy
            && let Some(player) = self.network.player_on(link)
        {
            self.traffic.push(SimObservedMessage {
                leg: SimMessageStage::Sent,
                player,
                to: from.other(),
                bytes: bytes.clone(),
            });
        }
        self.network.send(link, from, lane, bytes, self.now);
    }

    fn audit(&mut self) -> Verdict {
        self.server.host().map_or(Ok(()), |host| self.checker.audit(host, self.now))
    }

    fn observe(&mut self) -> Verdict {
        let known = self.checker.happened.len();
        let verdict = self.server.host().map_or(Ok(()), |host| self.checker.observe(host, self.now));
        for place in known..self.checker.happened.len() {
            let told = tell(&self.checker.happened[place], None);
            self.reached.insert(("event", EventName::name_of(&told.event.what)));
            self.reached.extend(milestone(&told.event.what));
            if told.tone != LineTone::Minor {
                self.note("game", told.text);
            }
        }
        self.reached.extend(self.checker.newest().into_iter().flat_map(|run| states(&run.present, self.scenario)));
        verdict
    }
}

/// Situations that no event tells of.
fn states(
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

fn milestone(what: &EventKind) -> Option<(&'static str, &'static str)> {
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
