//! The virtual network: connections with a reliable and a lossy lane, over one path for each player.

use std::collections::{BTreeMap, VecDeque};
use std::net::Ipv4Addr;
use std::time::Duration;

use bytes::Bytes;

use super::agenda::Agenda;
use crate::game::Dice;
use crate::playtest::scenario::{Link, Transport};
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
pub enum Packet {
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
    pub packet: Packet,
}

pub struct Path {
    pub quality: Link,
    transport: Transport,
    /// By the side that cannot be reached.
    cut: [bool; 2],
    moves: u8,
}

struct Wire {
    player: usize,
    client_link: LinkId,
    /// By side.
    ends: [End; 2],
    /// By the side that they flow to.
    streams: [Stream; 2],
    /// The client's address is no longer its own.
    severed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    Waiting,
    Open,
    /// It has closed, and will be told when the other has too.
    Closing,
    Gone,
}

#[derive(Default)]
struct Stream {
    queue: VecDeque<(Duration, Packet)>,
    next_try: Option<Duration>,
    failed_tries: u32,
}

enum Due {
    Knock,
    Answer,
    GiveUp,
    Datagram(Side, Packet),
    Stream(Side),
    Notice(Side),
}

pub struct Network {
    pub paths: Vec<Path>,
    pub host_listens: bool,
    /// By the host's name for them.
    wires: BTreeMap<LinkId, Wire>,
    dialled: u64,
    agenda: Agenda<(LinkId, Due)>,
    dice: Dice,
}

impl Path {
    pub fn is_good(&self) -> bool {
        self.cut == [false; 2] && self.quality == Link::default()
    }

    fn transit(&self, dice: &mut Dice) -> Duration {
        self.quality.delay.0 + self.quality.jitter.0 * dice.below(1_000) / 1_000
    }

    fn retransmit_after(&self) -> Duration {
        2 * self.quality.delay.0 + self.quality.jitter.0 + RETRANSMIT_SLACK
    }
}

impl Network {
    pub fn new(transports: impl Iterator<Item = Transport>, dice: Dice) -> Self {
        let path = |transport| Path { quality: Link::default(), transport, cut: [false; 2], moves: 0 };
        let paths = transports.map(path).collect();
        Self { paths, host_listens: false, wires: BTreeMap::new(), dialled: 0, agenda: Agenda::default(), dice }
    }

    pub fn address(&self, player: usize) -> Peer {
        Peer::Remote(Ipv4Addr::new(10, 0, self.paths[player].moves, player as u8 + 1).into())
    }

    /// Those that either end still holds open.
    pub fn connections(&self, player: usize) -> usize {
        self.wires.values().filter(|wire| wire.player == player && wire.ends.contains(&End::Open)).count()
    }

    pub fn player_on(&self, link: LinkId) -> Option<usize> {
        self.wires.get(&link).map(|wire| wire.player)
    }

    /// The host's name for a connection that a running client knows as `link`.
    pub fn wire_of(&self, player: usize, link: LinkId) -> Option<LinkId> {
        let is_it = |wire: &Wire| {
            (wire.player, wire.client_link) == (player, link) && wire.ends[Side::Client as usize] != End::Gone
        };
        self.wires.iter().rev().find(|(_, wire)| is_it(wire)).map(|(&id, _)| id)
    }

    pub fn dial(&mut self, player: usize, client_link: LinkId, now: Duration) {
        self.dialled += 1;
        let id = LinkId(self.dialled);
        let wire = Wire { player, client_link, ends: [End::Waiting; 2], streams: Default::default(), severed: false };
        self.wires.insert(id, wire);
        for knock in KNOCKS {
            self.agenda.plan(now + knock + self.paths[player].transit(&mut self.dice), (id, Due::Knock));
        }
        self.agenda.plan(now + DIAL_LIVES, (id, Due::GiveUp));
    }

    pub fn send(&mut self, id: LinkId, from: Side, lane: Lane, bytes: Bytes, now: Duration) {
        let Some(wire) = self.wires.get(&id).filter(|wire| wire.ends[from as usize] == End::Open) else { return };
        let (path, to) = (&self.paths[wire.player], from.other());
        match (lane, path.transport) {
            (Lane::Lossy, _) if bytes.len() > MAX_DATAGRAM => {}
            (Lane::Lossy, Transport::Tcp) if wire.streams[to as usize].queue.len() >= STREAM_HOLDS => {}
            (Lane::Lossy, Transport::Quic) if path.cut[to as usize] => {}
            (Lane::Lossy, Transport::Quic) => {
                for _ in 0..=u8::from(self.dice.chance(path.quality.duplicate.0)) {
                    let held = if self.dice.chance(path.quality.reorder.0) { self.dice.between(1, 4) } else { 0 };
                    let at = now + path.transit(&mut self.dice) + TICK * held;
                    if !self.dice.chance(path.quality.loss.0) {
                        self.agenda.plan(at, (id, Due::Datagram(to, Packet::Message(bytes.clone(), now))));
                    }
                }
            }
            _ => self.stream(id, to, Packet::Message(bytes, now), now),
        }
    }

    fn stream(&mut self, id: LinkId, to: Side, packet: Packet, now: Duration) {
        let Some(wire) = self.wires.get_mut(&id) else { return };
        let (path, stream) = (&self.paths[wire.player], &mut wire.streams[to as usize]);
        let mut at = now + path.transit(&mut self.dice);
        while self.dice.chance(path.quality.loss.0) {
            at += path.retransmit_after();
        }
        stream.queue.push_back((at, packet));
        if stream.next_try.is_none() {
            self.agenda.plan(*stream.next_try.insert(at), (id, Due::Stream(to)));
        }
    }

    pub fn close(&mut self, id: LinkId, side: Side, now: Duration) {
        let Some(wire) = self.wires.get_mut(&id) else { return };
        match wire.ends[side as usize] {
            End::Waiting => _ = self.wires.remove(&id),
            End::Open => {
                wire.ends[side as usize] = End::Closing;
                self.stream(id, side.other(), Packet::Closed, now);
                self.notify(id, now + IDLE_TIMEOUT);
            }
            End::Closing | End::Gone => {}
        }
    }

    fn notify(&mut self, id: LinkId, at: Duration) {
        [Side::Host, Side::Client].into_iter().for_each(|side| self.agenda.plan(at, (id, Due::Notice(side))));
    }

    fn wires_of(&self, player: Option<usize>) -> Vec<LinkId> {
        self.wires.iter().filter(|(_, wire)| player.is_none_or(|it| it == wire.player)).map(|(&id, _)| id).collect()
    }

    /// A player's process dies, or without one the host's. A kernel that outlives it closes its TCP connections.
    pub fn abandon(&mut self, player: Option<usize>, kernel_lives: bool, now: Duration) {
        let side = if player.is_some() { Side::Client } else { Side::Host };
        for id in self.wires_of(player) {
            let Some(wire) = self.wires.get(&id) else { continue };
            if side == Side::Host && wire.ends[Side::Client as usize] == End::Waiting {
                continue;
            }
            if kernel_lives && self.paths[wire.player].transport == Transport::Tcp {
                self.close(id, side, now);
            }
            self.wires.entry(id).and_modify(|wire| wire.ends[side as usize] = End::Gone);
            self.notify(id, now + IDLE_TIMEOUT);
        }
    }

    pub fn cut(&mut self, player: usize, unreachable: Side) {
        self.paths[player].cut[unreachable as usize] = true;
    }

    /// QUIC retransmits as soon as a datagram is acknowledged. TCP waits for its timer.
    pub fn heal(&mut self, player: usize, now: Duration) {
        let path = &mut self.paths[player];
        (path.cut, path.quality) = ([false; 2], Link::default());
        let resumes = |wire: &Wire| wire.player == player && path.transport == Transport::Quic;
        for (&id, wire) in self.wires.iter_mut().filter(|(_, wire)| resumes(wire)) {
            for to in [Side::Host, Side::Client] {
                let stream = &mut wire.streams[to as usize];
                if stream.failed_tries > 0 {
                    self.agenda.plan(*stream.next_try.insert(now + path.retransmit_after()), (id, Due::Stream(to)));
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
        self.agenda.next_at()
    }

    /// Does what is due next, which may hand a packet to one side.
    pub fn advance(&mut self, now: Duration) -> Option<Delivery> {
        let (id, due) = self.agenda.take_next()?;
        let wire = self.wires.get_mut(&id)?;
        let (path, is_dialling) = (&self.paths[wire.player], wire.ends[Side::Client as usize] == End::Waiting);
        let reaches = |to: Side| !wire.severed && !path.cut[to as usize];
        let (to, packet) = match due {
            Due::Knock | Due::Answer | Due::GiveUp if !is_dialling => return None,
            Due::Knock | Due::Answer if !self.host_listens || self.dice.chance(path.quality.loss.0) => return None,
            Due::Knock if reaches(Side::Host) => {
                self.agenda.plan(now + path.transit(&mut self.dice), (id, Due::Answer));
                return None;
            }
            Due::Answer if reaches(Side::Client) => {
                self.stream(id, Side::Host, Packet::Opened, now);
                (Side::Client, Packet::Opened)
            }
            Due::Datagram(to, packet) if reaches(to) && wire.ends[to as usize] == End::Open => (to, packet),
            Due::Knock | Due::Answer | Due::Datagram(..) => return None,
            Due::GiveUp => (Side::Client, Packet::DialFailed),
            Due::Notice(to) => (to, Packet::Closed),
            Due::Stream(to) => (to, self.drain(id, to, now)?),
        };
        self.deliver(id, to, packet, now)
    }

    fn drain(&mut self, id: LinkId, to: Side, now: Duration) -> Option<Packet> {
        let wire = self.wires.get_mut(&id).filter(|wire| !wire.severed)?;
        let (path, stream) = (&self.paths[wire.player], &mut wire.streams[to as usize]);
        stream.next_try.take_if(|at| *at == now)?;
        if path.cut[to as usize] {
            let has_timed_out = stream.queue.front().is_some_and(|(sent, _)| now > *sent + IDLE_TIMEOUT);
            let retry = now + path.retransmit_after() * (1 << stream.failed_tries.min(10));
            stream.failed_tries += 1;
            self.agenda.plan(*stream.next_try.insert(retry), (id, Due::Stream(to)));
            if has_timed_out {
                self.notify(id, now);
            }
            return None;
        }
        stream.failed_tries = 0;
        let (_, packet) = stream.queue.pop_front()?;
        if let Some(&(at, _)) = stream.queue.front() {
            self.agenda.plan(*stream.next_try.insert(at.max(now)), (id, Due::Stream(to)));
        }
        Some(packet)
    }

    fn deliver(&mut self, id: LinkId, to: Side, packet: Packet, now: Duration) -> Option<Delivery> {
        let wire = self.wires.get_mut(&id)?;
        let (player, link) = (wire.player, if to == Side::Host { id } else { wire.client_link });
        let before = wire.ends[to as usize];
        let is_wanted = match (&packet, before) {
            (Packet::Opened, End::Waiting) => {
                wire.ends[to as usize] = End::Open;
                true
            }
            (Packet::Closed | Packet::DialFailed, _) => {
                wire.ends[to as usize] = End::Gone;
                match wire.ends[to.other() as usize] {
                    End::Waiting if to == Side::Client || before == End::Gone => _ = self.wires.remove(&id),
                    End::Gone => _ = self.wires.remove(&id),
                    End::Closing => self.stream(id, to.other(), Packet::Closed, now),
                    End::Waiting | End::Open => {}
                }
                before != End::Gone
            }
            _ => before == End::Open,
        };
        is_wanted.then_some(Delivery { to, player, link, packet })
    }
}
