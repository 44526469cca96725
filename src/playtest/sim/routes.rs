//! Where each machine is, who can reach whom, and what a packet between two of them goes through.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

use super::path::{PathDirection, SimPath};
use crate::game::SeededRng;
use crate::playtest::scenario::{Scenario, TransportWord};
use crate::protocol::{DEFAULT_PORT, Fingerprint, MachineAddress, TICK, Transport};

/// From one part of a process to another.
const LOCAL_DELAY: Duration = Duration::from_micros(100);

/// One machine, as the network sees it.
pub struct SimNode {
    /// `None` for a headless host, which has no network of its own to go wrong.
    pub path: Option<SimPath>,
    /// By machine. `heal` clears it.
    pub is_deaf_to: Vec<bool>,
    /// By machine. No route between the two exists, as between two homes of which neither has forwarded a port.
    pub is_apart_from: Vec<bool>,
    /// Its own dials work, and nothing gets through to its port.
    pub blocks_port: bool,
    pub listener: Option<SimListener>,
    /// Without power, a machine does not even refuse a TCP connection.
    pub has_power: bool,
    /// How often its address has changed.
    pub moves: u8,
}

#[derive(Clone, Copy)]
pub struct SimListener {
    pub port: u16,
    pub answers_ssh: bool,
}

/// A packet's sender and receiver.
#[derive(Clone, Copy)]
pub struct SimHop {
    pub from: usize,
    pub to: usize,
}

pub struct SimRoutes {
    pub nodes: Vec<SimNode>,
    rng: SeededRng,
}

pub fn key_of(machine: usize) -> Fingerprint {
    Fingerprint([machine as u8; _])
}

fn ip_after(machine: usize, moves: u8) -> IpAddr {
    Ipv4Addr::new(10, 0, moves, machine as u8 + 1).into()
}

impl SimHop {
    pub fn back(self) -> Self {
        Self { from: self.to, to: self.from }
    }

    pub fn is_local(self) -> bool {
        self.from == self.to
    }

    /// Up the sender's path, and down the receiver's.
    fn legs(self) -> impl Iterator<Item = (usize, PathDirection)> {
        [(self.from, PathDirection::Up), (self.to, PathDirection::Down)].into_iter().filter(move |_| !self.is_local())
    }
}

impl SimRoutes {
    pub fn new(scenario: &Scenario) -> Self {
        let count = scenario.machine_count();
        let node = |machine: usize| SimNode {
            path: scenario.players.get(machine).map(|player| {
                let mut path = SimPath::default();
                path.blocks_udp = player.transport == TransportWord::Tcp;
                path
            }),
            is_deaf_to: vec![false; count],
            is_apart_from: (0..count).map(|other| !scenario.has_route(machine, other)).collect(),
            blocks_port: false,
            listener: None,
            has_power: true,
            moves: 0,
        };
        Self { nodes: (0..count).map(node).collect(), rng: SeededRng::new(!scenario.seed) }
    }

    pub fn path(&self, player: usize) -> &SimPath {
        self.nodes[player].path.as_ref().expect("every player has a path")
    }

    pub fn path_mut(&mut self, player: usize) -> &mut SimPath {
        self.nodes[player].path.as_mut().expect("every player has a path")
    }

    pub fn ip(&self, machine: usize) -> IpAddr {
        ip_after(machine, self.nodes[machine].moves)
    }

    pub fn address(&self, machine: usize, port: u16) -> MachineAddress {
        MachineAddress { key: key_of(machine), socket: SocketAddr::new(self.ip(machine), port) }
    }

    /// Where players were told that a machine's game is, before its address ever changed.
    pub fn first_address(&self, machine: usize) -> MachineAddress {
        MachineAddress { key: key_of(machine), socket: SocketAddr::new(ip_after(machine, 0), DEFAULT_PORT) }
    }

    /// The machine that has this address, or had it.
    pub fn machine_at(&self, socket: SocketAddr) -> Option<usize> {
        let IpAddr::V4(ip) = socket.ip() else { return None };
        usize::from(ip.octets()[3]).checked_sub(1).filter(|&machine| machine < self.nodes.len())
    }

    pub fn listener_at(&self, socket: SocketAddr) -> Option<SimListener> {
        let machine = self.machine_at(socket).filter(|&machine| self.ip(machine) == socket.ip())?;
        self.nodes[machine].listener.filter(|listener| listener.port == socket.port())
    }

    /// Where the machine with this key listens now.
    pub fn find(&self, key: Fingerprint) -> Option<MachineAddress> {
        let machine = (0..self.nodes.len()).find(|&machine| key_of(machine) == key)?;
        Some(self.address(machine, self.nodes[machine].listener?.port))
    }

    fn paths(&self, hop: SimHop) -> impl Iterator<Item = (&SimPath, PathDirection)> {
        hop.legs().filter_map(|(machine, way)| Some((self.nodes[machine].path.as_ref()?, way)))
    }

    pub fn is_open(&self, hop: SimHop, transport: Transport) -> bool {
        let receiver = &self.nodes[hop.to];
        hop.is_local()
            || !receiver.is_deaf_to[hop.from]
                && !receiver.is_apart_from[hop.from]
                && self.paths(hop).all(|(path, _)| path.is_open(transport))
    }

    /// Whether a dial by this transport would get through, and nothing at all is wrong on the way there and back.
    pub fn is_clear(&self, hop: SimHop, transport: Transport, now: Duration) -> bool {
        self.is_open(hop, transport)
            && self.is_open(hop.back(), transport)
            && (hop.is_local() || !self.nodes[hop.to].blocks_port)
            && self.is_good(hop, now)
    }

    pub fn is_good(&self, hop: SimHop, now: Duration) -> bool {
        let is_cut = |hop: SimHop| !hop.is_local() && self.nodes[hop.to].is_deaf_to[hop.from];
        !is_cut(hop) && !is_cut(hop.back()) && self.paths(hop).all(|(path, _)| path.is_good(now))
    }

    /// Sends one packet, and says when it arrives if neither path loses it. It takes as long as the slower path.
    pub fn carry(&mut self, hop: SimHop, bytes: usize, now: Duration) -> Option<Duration> {
        hop.legs().try_fold(now + LOCAL_DELAY, |arrives, (machine, way)| match &mut self.nodes[machine].path {
            Some(path) => Some(arrives.max(path.carry(way, bytes, now, &mut self.rng)?)),
            None => Some(arrives),
        })
    }

    /// For a datagram, which a path may repeat or hold back: by how much each of its copies is late.
    pub fn copies(&mut self, hop: SimHop) -> impl Iterator<Item = Duration> {
        let qualities = self.paths(hop).map(|(path, _)| (path.quality.duplicate.0, path.quality.reorder.0));
        let (duplicate, reorder) = qualities.fold((0, 0), |worst, it| (worst.0.max(it.0), worst.1.max(it.1)));
        let rng = &mut self.rng;
        (0..=u8::from(rng.chance(duplicate)))
            .map(move |_| TICK * if rng.chance(reorder) { rng.between(1, 4) } else { 0 })
    }

    pub fn retransmit_after(&self, hop: SimHop, now: Duration) -> Duration {
        self.paths(hop).map(|(path, _)| path.retransmit_after(now)).max().unwrap_or(TICK)
    }
}
