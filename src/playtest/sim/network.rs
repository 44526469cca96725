//! The virtual network: connections with a reliable and a lossy lane, over one path for each player.

use std::collections::{BTreeMap, VecDeque};
use std::net::Ipv4Addr;
use std::time::Duration;

use bytes::Bytes;

use super::timers::TimerQueue;
use crate::game::SeededRng;
use crate::playtest::scenario::{PathQuality, TransportWord};
use crate::protocol::{DIAL_LIVES, Lane, LinkId, MAX_DATAGRAM, Peer, TICK};

/// When a handshake's first packet is sent, and sent again.
const KNOCKS: [Duration; 3] = [Duration::ZERO, Duration::from_millis(300), Duration::from_millis(900)];
/// What a retransmission waits beyond a round trip. It doubles for as long as a cut lasts.
const RETRANSMIT_SLACK: Duration = Duration::from_millis(40);
const IDLE_TIMEOUT: Duration = Duration::from_secs(200);
/// What TCP's buffers hold. Past it, lossy messages are dropped.
const STREAM_HOLDS: usize = 200;

/// Which end of a connection.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Host,
    Client,
}

impl Side {
    pub fn other(self) -> Self {
        if self == Self::Host { Self::Client } else { Self::Host }
    }
}

#[derive(Clone)]
pub enum LinkSignal {
    Opened,
    /// With when it was sent.
    Message(Bytes, Duration),
    Closed,
    DialFailed,
}

/// `link` is the receiver's own name for the connection.
pub struct Delivery {
    pub to: Side,
    pub player: usize,
    pub link: LinkId,
    pub packet: LinkSignal,
}

pub struct SimPath {
    pub quality: PathQuality,
    transport: TransportWord,
    /// By the side that cannot be reached.
    cut: [bool; 2],
    moves: u8,
}

struct SimConnection {
    player: usize,
    client_link: LinkId,
    /// By side.
    ends: [EndState; 2],
    /// By the side that they flow to.
    streams: [SimStream; 2],
    /// The client's address is no longer its own.
    severed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum EndState {
    Waiting,
    Open,
    /// It has closed, and will be told when the other has too.
    Closing,
    Gone,
}

#[derive(Default)]
struct SimStream {
    queue: VecDeque<(Duration, LinkSignal)>,
    next_try: Option<Duration>,
    failed_tries: u32,
}

enum NetworkTimer {
    Knock,
    Answer,
    GiveUp,
    Datagram(Side, LinkSignal),
    Stream(Side),
    Notice(Side),
}

pub struct SimNetwork {
    pub paths: Vec<SimPath>,
    pub host_listens: bool,
    /// By the host's name for them.
    wires: BTreeMap<LinkId, SimConnection>,
    dialled: u64,
    timers: TimerQueue<(LinkId, NetworkTimer)>,
    rng: SeededRng,
}

impl SimPath {
    pub fn is_good(&self) -> bool {
        self.cut == [false; 2] && self.quality == PathQuality::default()
    }

    fn transit(&self, rng: &mut SeededRng) -> Duration {
        self.quality.delay.0 + self.quality.jitter.0 * rng.below(1_000) / 1_000
    }

    fn retransmit_after(&self) -> Duration {
        2 * self.quality.delay.0 + self.quality.jitter.0 + RETRANSMIT_SLACK
    }
}

impl SimNetwork {
    pub fn new(transports: impl Iterator<Item = TransportWord>, rng: SeededRng) -> Self {
        let path = |transport| SimPath { quality: PathQuality::default(), transport, cut: [false; 2], moves: 0 };
        let paths = transports.map(path).collect();
        Self { paths, host_listens: false, wires: BTreeMap::new(), dialled: 0, timers: TimerQueue::default(), rng }
    }

    pub fn address(&self, player: usize) -> Peer {
        Peer::Remote(Ipv4Addr::new(10, 0, self.paths[player].moves, player as u8 + 1).into())
    }

    /// Those that either end still holds open.
    pub fn connections(&self, player: usize) -> usize {
        self.wires.values().filter(|wire| wire.player == player && wire.ends.contains(&EndState::Open)).count()
    }

    pub fn player_on(&self, link: LinkId) -> Option<usize> {
        self.wires.get(&link).map(|wire| wire.player)
    }

    /// The host's name for a connection that a running client knows as `link`.
    pub fn wire_of(&self, player: usize, link: LinkId) -> Option<LinkId> {
        let is_it = |wire: &SimConnection| {
            (wire.player, wire.client_link) == (player, link) && wire.ends[Side::Client as usize] != EndState::Gone
        };
        self.wires.iter().rev().find(|(_, wire)| is_it(wire)).map(|(&id, _)| id)
    }

    pub fn dial(&mut self, player: usize, client_link: LinkId, now: Duration) {
        self.dialled += 1;
        let id = LinkId(self.dialled);
        let wire = SimConnection {
            player,
            client_link,
            ends: [EndState::Waiting; 2],
            streams: Default::default(),
            severed: false,
        };
        self.wires.insert(id, wire);
        for retry_policy in KNOCKS {
            self.timers.plan(now + retry_policy + self.paths[player].transit(&mut self.rng), (id, NetworkTimer::Knock));
        }
        self.timers.plan(now + DIAL_LIVES, (id, NetworkTimer::GiveUp));
    }

    pub fn send(&mut self, id: LinkId, from: Side, lane: Lane, bytes: Bytes, now: Duration) {
        let Some(wire) = self.wires.get(&id).filter(|wire| wire.ends[from as usize] == EndState::Open) else { return };
        let (path, to) = (&self.paths[wire.player], from.other());
        match (lane, path.transport) {
            (Lane::Lossy, _) if bytes.len() > MAX_DATAGRAM => {}
            (Lane::Lossy, TransportWord::Tcp) if wire.streams[to as usize].queue.len() >= STREAM_HOLDS => {}
            (Lane::Lossy, TransportWord::Quic) if path.cut[to as usize] => {}
            (Lane::Lossy, TransportWord::Quic) => {
                for _ in 0..=u8::from(self.rng.chance(path.quality.duplicate.0)) {
                    let held = if self.rng.chance(path.quality.reorder.0) { self.rng.between(1, 4) } else { 0 };
                    let at = now + path.transit(&mut self.rng) + TICK * held;
                    if !self.rng.chance(path.quality.loss.0) {
                        self.timers.plan(at, (id, NetworkTimer::Datagram(to, LinkSignal::Message(bytes.clone(), now))));
                    }
                }
            }
            _ => self.stream(id, to, LinkSignal::Message(bytes, now), now),
        }
    }

    fn stream(&mut self, id: LinkId, to: Side, packet: LinkSignal, now: Duration) {
        let Some(wire) = self.wires.get_mut(&id) else { return };
        let (path, stream) = (&self.paths[wire.player], &mut wire.streams[to as usize]);
        let mut at = now + path.transit(&mut self.rng);
        while self.rng.chance(path.quality.loss.0) {
            at += path.retransmit_after();
        }
        stream.queue.push_back((at, packet));
        if stream.next_try.is_none() {
            self.timers.plan(*stream.next_try.insert(at), (id, NetworkTimer::Stream(to)));
        }
    }

    pub fn close(&mut self, id: LinkId, side: Side, now: Duration) {
        let Some(wire) = self.wires.get_mut(&id) else { return };
        match wire.ends[side as usize] {
            EndState::Waiting => _ = self.wires.remove(&id),
            EndState::Open => {
                wire.ends[side as usize] = EndState::Closing;
                self.stream(id, side.other(), LinkSignal::Closed, now);
                self.notify(id, now + IDLE_TIMEOUT);
            }
            EndState::Closing | EndState::Gone => {}
        }
    }

    fn notify(&mut self, id: LinkId, at: Duration) {
        [Side::Host, Side::Client].into_iter().for_each(|side| self.timers.plan(at, (id, NetworkTimer::Notice(side))));
    }

    fn wires_of(&self, player: Option<usize>) -> Vec<LinkId> {
        self.wires.iter().filter(|(_, wire)| player.is_none_or(|it| it == wire.player)).map(|(&id, _)| id).collect()
    }

    /// A player's process dies, or without one the host's. A kernel that outlives it closes its TCP connections.
    pub fn abandon(&mut self, player: Option<usize>, kernel_lives: bool, now: Duration) {
        let side = if player.is_some() { Side::Client } else { Side::Host };
        for id in self.wires_of(player) {
            let Some(wire) = self.wires.get(&id) else { continue };
            if side == Side::Host && wire.ends[Side::Client as usize] == EndState::Waiting {
                continue;
            }
            if kernel_lives && self.paths[wire.player].transport == TransportWord::Tcp {
                self.close(id, side, now);
            }
            self.wires.entry(id).and_modify(|wire| wire.ends[side as usize] = EndState::Gone);
            self.notify(id, now + IDLE_TIMEOUT);
        }
    }

    pub fn cut(&mut self, player: usize, unreachable: Side) {
        self.paths[player].cut[unreachable as usize] = true;
    }

    /// QUIC retransmits as soon as a datagram is acknowledged. TCP waits for its timer.
    pub fn heal(&mut self, player: usize, now: Duration) {
        let path = &mut self.paths[player];
        (path.cut, path.quality) = ([false; 2], PathQuality::default());
        let resumes = |wire: &SimConnection| wire.player == player && path.transport == TransportWord::Quic;
        for (&id, wire) in self.wires.iter_mut().filter(|(_, wire)| resumes(wire)) {
            for to in [Side::Host, Side::Client] {
                let stream = &mut wire.streams[to as usize];
                if stream.failed_tries > 0 {
                    self.timers
                        .plan(*stream.next_try.insert(now + path.retransmit_after()), (id, NetworkTimer::Stream(to)));
                }
            }
        }
    }

    pub fn change_address(&mut self, player: usize, now: Duration) {
        self.paths[player].moves = self.paths[player].moves.wrapping_add(1);
        self.sever(player, now + IDLE_TIMEOUT);
    }

    /// Nothing more passes on a player's connections, and both ends learn of it at `noticed`.
    pub fn sever(&mut self, player: usize, noticed: Duration) {
        for id in self.wires_of(Some(player)) {
            self.wires.entry(id).and_modify(|wire| wire.severed = true);
            self.notify(id, noticed);
        }
    }

    pub fn next_at(&self) -> Option<Duration> {
        self.timers.next_at()
    }

    /// Does what is due next, which may hand a packet to one side.
    pub fn advance(&mut self, now: Duration) -> Option<Delivery> {
        let (id, due) = self.timers.take_next()?;
        let wire = self.wires.get_mut(&id)?;
        let (path, is_dialling) = (&self.paths[wire.player], wire.ends[Side::Client as usize] == EndState::Waiting);
        let reaches = |to: Side| !wire.severed && !path.cut[to as usize];
        let (to, packet) = match due {
            NetworkTimer::Knock | NetworkTimer::Answer | NetworkTimer::GiveUp if !is_dialling => return None,
            NetworkTimer::Knock | NetworkTimer::Answer
                if !self.host_listens || self.rng.chance(path.quality.loss.0) =>
            {
                return None;
            }
            NetworkTimer::Knock if reaches(Side::Host) => {
                self.timers.plan(now + path.transit(&mut self.rng), (id, NetworkTimer::Answer));
                return None;
            }
            NetworkTimer::Answer if reaches(Side::Client) => {
                self.stream(id, Side::Host, LinkSignal::Opened, now);
                (Side::Client, LinkSignal::Opened)
            }
            NetworkTimer::Datagram(to, packet) if reaches(to) && wire.ends[to as usize] == EndState::Open => {
                (to, packet)
            }
            NetworkTimer::Knock | NetworkTimer::Answer | NetworkTimer::Datagram(..) => return None,
            NetworkTimer::GiveUp => (Side::Client, LinkSignal::DialFailed),
            NetworkTimer::Notice(to) => (to, LinkSignal::Closed),
            NetworkTimer::Stream(to) => (to, self.drain(id, to, now)?),
        };
        self.deliver(id, to, packet, now)
    }

    fn drain(&mut self, id: LinkId, to: Side, now: Duration) -> Option<LinkSignal> {
        let wire = self.wires.get_mut(&id).filter(|wire| !wire.severed)?;
        let (path, stream) = (&self.paths[wire.player], &mut wire.streams[to as usize]);
        stream.next_try.take_if(|at| *at == now)?;
        if path.cut[to as usize] {
            let has_timed_out = stream.queue.front().is_some_and(|(sent, _)| now > *sent + IDLE_TIMEOUT);
            let retry = now + path.retransmit_after() * (1 << stream.failed_tries.min(10));
            stream.failed_tries += 1;
            self.timers.plan(*stream.next_try.insert(retry), (id, NetworkTimer::Stream(to)));
            if has_timed_out {
                self.notify(id, now);
            }
            return None;
        }
        stream.failed_tries = 0;
        let (_, packet) = stream.queue.pop_front()?;
        if let Some(&(at, _)) = stream.queue.front() {
            self.timers.plan(*stream.next_try.insert(at.max(now)), (id, NetworkTimer::Stream(to)));
        }
        Some(packet)
    }

    fn deliver(&mut self, id: LinkId, to: Side, packet: LinkSignal, now: Duration) -> Option<Delivery> {
        let wire = self.wires.get_mut(&id)?;
        let (player, link) = (wire.player, if to == Side::Host { id } else { wire.client_link });
        let before = wire.ends[to as usize];
        let is_wanted = match (&packet, before) {
            (LinkSignal::Opened, EndState::Waiting) => {
                wire.ends[to as usize] = EndState::Open;
                true
            }
            (LinkSignal::Closed | LinkSignal::DialFailed, _) => {
                wire.ends[to as usize] = EndState::Gone;
                match wire.ends[to.other() as usize] {
                    EndState::Waiting if to == Side::Client || before == EndState::Gone => _ = self.wires.remove(&id),
                    EndState::Gone => _ = self.wires.remove(&id),
                    EndState::Closing => self.stream(id, to.other(), LinkSignal::Closed, now),
                    EndState::Waiting | EndState::Open => {}
                }
                before != EndState::Gone
            }
            _ => before == EndState::Open,
        };
        is_wanted.then_some(Delivery { to, player, link, packet })
    }
}
