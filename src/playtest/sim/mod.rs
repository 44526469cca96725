//! The real host and clients on a virtual clock, network and disk. Time jumps to whatever is due next.

mod agenda;
mod disk;
mod hands;
mod machine;
mod network;
mod server;

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use bytes::Bytes;

pub use self::hands::Mishap;
pub use self::machine::{Counts, Machine};
use self::network::Network;
pub use self::network::Side;
use self::server::Server;
use super::scenario::{EventKind, Scenario};
use super::witness::{Verdict, Witness};
use crate::client::{Tone, tell};
use crate::game::{Deed, Dice, EnemyKind, Outcome};
use crate::protocol::{Happening, Lane, LinkId, Secret};
use crate::ui::Theme;

const TIMELINE_KEPT: usize = 40;

pub struct Sim<'a> {
    pub scenario: &'a Scenario,
    pub now: Duration,
    pub server: Server,
    pub machines: Vec<Machine>,
    pub network: Network,
    pub witness: Witness,
    /// The messages of the latest moment.
    pub traffic: Vec<Traffic>,
    /// The latest things that happened: when, to whom and what.
    pub timeline: VecDeque<(Duration, String, String)>,
    /// The kinds of situation that have come up, each under its heading.
    pub reached: BTreeSet<(&'static str, &'static str)>,
    /// The theme of the terminal, when a person is watching.
    pub watched_in: Option<Theme>,
    dice: Dice,
    entropy_drawn: u64,
}

/// A message on a player's network.
pub struct Traffic {
    pub leg: Leg,
    pub player: usize,
    pub to: Side,
    pub bytes: Bytes,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Leg {
    Sent,
    Arrived,
}

enum Due {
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
            server: Server::new(scenario),
            machines: scenario.players.iter().map(|_| Machine::default()).collect(),
            network: Network::new(transports, Dice::new(!scenario.seed)),
            witness: Witness::default(),
            traffic: Vec::new(),
            timeline: VecDeque::new(),
            reached: BTreeSet::new(),
            watched_in: None,
            dice: Dice::new(scenario.seed.rotate_left(32)),
            entropy_drawn: 0,
        }
    }

    /// Does the next thing that is due before `limit`, or else moves the clock there.
    pub fn advance(&mut self, limit: Duration) -> Verdict {
        self.traffic.clear();
        let clients = self.machines.iter().enumerate().filter_map(|(player, machine)| {
            let process = machine.process.as_ref().filter(|process| process.asleep.is_none())?;
            Some((process.wake_at?, Due::Client(player)))
        });
        let others = [self.network.next_at().zip(Some(Due::Network)), self.server.next_at().zip(Some(Due::Host))];
        let next = others.into_iter().flatten().chain(clients).min_by_key(|(at, _)| *at);
        let Some((at, due)) = next.filter(|(at, _)| *at < limit) else {
            self.now = limit;
            return Ok(());
        };
        self.now = self.now.max(at);
        match due {
            Due::Host => self.wake_host(),
            Due::Client(player) => self.with_client(player, self.now, |client, moment| client.advance(moment)),
            Due::Network => match self.network.advance(self.now) {
                Some(delivery) if delivery.to == Side::Host => self.deliver_to_host(delivery),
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

    fn send(&mut self, wire: LinkId, from: Side, lane: Lane, bytes: Bytes) {
        if lane == Lane::Reliable
            && let Some(player) = self.network.player_on(wire)
        {
            self.traffic.push(Traffic { leg: Leg::Sent, player, to: from.other(), bytes: bytes.clone() });
        }
        self.network.send(wire, from, lane, bytes, self.now);
    }

    fn audit(&mut self) -> Verdict {
        self.server.host().map_or(Ok(()), |host| self.witness.audit(host, self.now))
    }

    fn observe(&mut self) -> Verdict {
        let known = self.witness.happened.len();
        let verdict = self.server.host().map_or(Ok(()), |host| self.witness.observe(host, self.now));
        for place in known..self.witness.happened.len() {
            let told = tell(&self.witness.happened[place], None);
            self.reached.insert(("event", EventKind::name_of(&told.event.what)));
            self.reached.extend(milestone(&told.event.what));
            if told.tone != Tone::Minor {
                self.note("game", told.text);
            }
        }
        verdict
    }
}

fn milestone(what: &Happening) -> Option<(&'static str, &'static str)> {
    let Happening::Game(deed) = what else { return None };
    Some(match deed {
        Deed::EliteAppeared { enemy: EnemyKind::Boss } => ("boss", "appeared"),
        Deed::Slew { enemy: EnemyKind::Boss, .. } => ("boss", "slain"),
        Deed::RunEnded { outcome: Outcome::Won } => ("outcome", "won"),
        Deed::RunEnded { outcome: Outcome::CrewFell } => ("outcome", "crew_fell"),
        Deed::RunEnded { outcome: Outcome::CartBroke } => ("outcome", "cart_broke"),
        Deed::RunEnded { outcome: Outcome::GaveUp } => ("outcome", "gave_up"),
        _ => return None,
    })
}
