//! The virtual network: QUIC and TCP connections, packet by packet, over one path for each player.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::time::Duration;

use bytes::Bytes;

use super::handshake;
pub use super::path::SimLinkEnd;
use super::path::SimPath;
use super::stream::{SimSegmentState, SimStream, StreamBackoff};
use super::timers::SimTimerQueue;
use crate::client::DialRequest;
use crate::game::SeededRng;
use crate::playtest::scenario::TransportWord;
use crate::protocol::{
    CLOSE_WITHIN, DIAL_LIVES, DialError, Fingerprint, IDLE_TIMEOUT, LAST_MESSAGE_EVERY, Lane, LinkId, MAX_DATAGRAM,
    Peer, TICK, Transport,
};

/// IP, UDP and QUIC, with the acknowledgement that rides along.
const QUIC_HEADER_BYTES: usize = 60;
/// IP, TCP, TLS and the message's length.
const TCP_HEADER_BYTES: usize = 78;
/// Stream bytes that may be in flight.
const STREAM_WINDOW: usize = 16 << 10;
/// The segments that TCP's buffers hold. Past it, lossy messages are dropped.
const STREAM_HOLDS: usize = 200;

#[derive(Clone)]
pub enum SimLinkEvent {
    Opened,
    /// With when it was sent.
    Message(Bytes, Duration),
    Closed,
    DialFailed(DialError),
}

/// `link` is the receiver's own name for the connection.
pub struct SimDelivery {
    pub to: SimLinkEnd,
    pub player: usize,
    pub link: LinkId,
    pub packet: SimLinkEvent,
}

struct SimConnection {
    player: usize,
    client_link: LinkId,
    transport: Transport,
    /// When the client gives the handshake up.
    dial_ends: Duration,
    /// By side.
    ends: [SimSocketState; 2],
    /// By the side that they flow to.
    streams: [SimStream<SimLinkEvent>; 2],
    /// One side's address is no longer its own, so nothing arrives.
    severed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum SimSocketState {
    Handshaking,
    Open,
    Closed,
}

enum SimNetworkTimer {
    SendHandshake {
        step: usize,
        resends: u32,
    },
    HandshakeArrives {
        step: usize,
    },
    DialEnds,
    /// A packet that is never resent arrives: a datagram, or a reset.
    PacketArrives(SimLinkEnd, SimLinkEvent),
    RepeatLast(SimLinkEnd, Bytes),
    SegmentArrives(SimLinkEnd, usize),
    SegmentLost(SimLinkEnd, usize),
    Probe(SimLinkEnd),
    ReadStream(SimLinkEnd),
    TimesOut(SimLinkEnd),
}

pub struct SimNetwork {
    pub paths: Vec<SimPath>,
    pub host_listens: bool,
    /// Without power, the host's machine does not even refuse a TCP connection.
    host_has_power: bool,
    host_has_moved: bool,
    /// A host with another key answers at the original address whenever the real one does not.
    pub has_other_host: bool,
    /// By the host's name for them.
    connections: BTreeMap<LinkId, SimConnection>,
    dialled: u64,
    timers: SimTimerQueue<(LinkId, SimNetworkTimer)>,
    rng: SeededRng,
}

impl SimConnection {
    fn end(&self, side: SimLinkEnd) -> SimSocketState {
        self.ends[side as usize]
    }

    fn header_bytes(&self) -> usize {
        if self.transport == Transport::Tcp { TCP_HEADER_BYTES } else { QUIC_HEADER_BYTES }
    }

    fn reaches(&self, to: SimLinkEnd, paths: &[SimPath]) -> bool {
        !self.severed && paths[self.player].is_open(to.direction(), self.transport)
    }
}

impl SimNetwork {
    pub fn new(transports: impl Iterator<Item = TransportWord>, rng: SeededRng) -> Self {
        let path = |transport| {
            let mut path = SimPath::default();
            path.blocks_udp = transport == TransportWord::Tcp;
            path
        };
        Self {
            paths: transports.map(path).collect(),
            host_listens: false,
            host_has_power: true,
            host_has_moved: false,
            has_other_host: false,
            connections: BTreeMap::new(),
            dialled: 0,
            timers: SimTimerQueue::default(),
            rng,
        }
    }

    pub fn address(&self, player: usize) -> Peer {
        Peer::Remote(Ipv4Addr::new(10, 0, self.paths[player].moves, player as u8 + 1).into())
    }

    /// Those that either end still holds open.
    pub fn open_connections(&self, player: usize) -> usize {
        self.connections.values().filter(|it| it.player == player && it.ends.contains(&SimSocketState::Open)).count()
    }

    pub fn player_on(&self, link: LinkId) -> Option<usize> {
        self.connections.get(&link).map(|connection| connection.player)
    }

    /// The host's name for a connection that a running client knows as `link`.
    pub fn host_link(&self, player: usize, link: LinkId) -> Option<LinkId> {
        let is_it = |it: &SimConnection| {
            (it.player, it.client_link) == (player, link) && it.end(SimLinkEnd::Client) != SimSocketState::Closed
        };
        self.connections.iter().rev().find(|(_, connection)| is_it(connection)).map(|(&id, _)| id)
    }

    /// A player's connections, or without one everybody's.
    fn connections_of(&self, player: Option<usize>) -> Vec<LinkId> {
        let theirs = self.connections.iter().filter(|(_, it)| player.is_none_or(|player| player == it.player));
        theirs.map(|(&id, _)| id).collect()
    }

    pub fn dial(&mut self, player: usize, client_link: LinkId, request: DialRequest, now: Duration) {
        self.dialled += 1;
        self.paths[player].has_found_host |= request.search_lan;
        let (id, dial_ends) = (LinkId(self.dialled), now + DIAL_LIVES);
        let (transport, ends, streams) = (request.transport, [SimSocketState::Handshaking; 2], Default::default());
        let connection = SimConnection { player, client_link, transport, dial_ends, ends, streams, severed: false };
        self.connections.insert(id, connection);
        self.timers.plan(dial_ends, (id, SimNetworkTimer::DialEnds));
        self.send_handshake(id, 0, 0, now);
    }

    /// Puts one packet on a connection's path, and says when it arrives, if it does.
    fn carry(&mut self, id: LinkId, to: SimLinkEnd, bytes: usize, now: Duration) -> Option<Duration> {
        let connection = self.connections.get(&id)?;
        self.paths[connection.player].carry(to.direction(), connection.transport, bytes, now, &mut self.rng)
    }

    fn send_handshake(&mut self, id: LinkId, step: usize, resends: u32, now: Duration) -> Option<()> {
        let packet = &handshake::packets(self.connections.get(&id)?.transport)[step];
        let (at, timer) = match self.carry(id, packet.to, packet.bytes, now) {
            Some(at) => (at, SimNetworkTimer::HandshakeArrives { step }),
            None => (
                now + packet.resend_after? * (1 << resends),
                SimNetworkTimer::SendHandshake { step, resends: resends + 1 },
            ),
        };
        self.timers.plan(at, (id, timer));
        Some(())
    }

    /// Answers a handshake packet as its receiver would. `Some` is what the client learns.
    fn receive_handshake(&mut self, id: LinkId, step: usize, now: Duration) -> Option<SimLinkEvent> {
        let connection = self.connections.get_mut(&id)?;
        let (transport, packets) = (connection.transport, handshake::packets(connection.transport));
        let to = packets[step].to;
        connection.reaches(to, &self.paths).then_some(())?;
        let is_our_host = self.host_listens && (!self.host_has_moved || self.paths[connection.player].has_found_host);
        if !is_our_host && !self.has_other_host {
            if to == SimLinkEnd::Host && transport == Transport::Tcp && self.host_has_power && !self.host_has_moved {
                self.send_packet(id, SimLinkEnd::Client, SimLinkEvent::DialFailed(DialError::Refused), now);
            }
            return None;
        }
        if step + 1 < packets.len() {
            if to == SimLinkEnd::Client {
                connection.dial_ends = now + DIAL_LIVES;
                self.timers.plan(connection.dial_ends, (id, SimNetworkTimer::DialEnds));
            }
            self.send_handshake(id, step + 1, 0, now);
            return None;
        }
        if !is_our_host {
            return Some(SimLinkEvent::DialFailed(DialError::KeyChanged { found: Fingerprint::of(b"another host") }));
        }
        self.write_stream(id, SimLinkEnd::Host, SimLinkEvent::Opened, handshake::finish_bytes(transport), now);
        Some(SimLinkEvent::Opened)
    }

    pub fn send(&mut self, id: LinkId, from: SimLinkEnd, lane: Lane, bytes: Bytes, now: Duration) {
        let Some(connection) = self.connections.get(&id).filter(|it| it.end(from) == SimSocketState::Open) else {
            return;
        };
        let (to, length, is_tcp) = (from.other(), bytes.len(), connection.transport == Transport::Tcp);
        match lane {
            Lane::Lossy if length > MAX_DATAGRAM => {}
            Lane::Lossy if !is_tcp => _ = self.send_packet(id, to, SimLinkEvent::Message(bytes, now), now),
            Lane::Lossy if connection.streams[to as usize].undelivered_segments() >= STREAM_HOLDS => {}
            Lane::Lossy | Lane::Reliable | Lane::Last => {
                if lane == Lane::Last && !is_tcp {
                    self.timers.plan(now + LAST_MESSAGE_EVERY, (id, SimNetworkTimer::RepeatLast(to, bytes.clone())));
                }
                self.write_stream(id, to, SimLinkEvent::Message(bytes, now), length, now);
            }
        }
    }

    /// Sends a packet that is never resent. The path may repeat it or hold it back.
    fn send_packet(&mut self, id: LinkId, to: SimLinkEnd, signal: SimLinkEvent, now: Duration) -> Option<()> {
        let connection = self.connections.get(&id)?;
        let bytes =
            connection.header_bytes() + if let SimLinkEvent::Message(bytes, _) = &signal { bytes.len() } else { 0 };
        let quality = self.paths[connection.player].quality;
        let at = self.carry(id, to, bytes, now)?;
        for _ in 0..=u8::from(self.rng.chance(quality.duplicate.0)) {
            let held = if self.rng.chance(quality.reorder.0) { self.rng.between(1, 4) } else { 0 };
            self.timers.plan(at + TICK * held, (id, SimNetworkTimer::PacketArrives(to, signal.clone())));
        }
        Some(())
    }

    fn write_stream(&mut self, id: LinkId, to: SimLinkEnd, signal: SimLinkEvent, bytes: usize, now: Duration) {
        self.connections.entry(id).and_modify(|connection| connection.streams[to as usize].push(signal, bytes));
        self.send_segments(id, to, now);
    }

    fn send_segments(&mut self, id: LinkId, to: SimLinkEnd, now: Duration) {
        let Some(connection) = self.connections.get_mut(&id) else { return };
        let (path, header) = (&mut self.paths[connection.player], connection.header_bytes());
        while let Some((number, bytes)) = connection.streams[to as usize].take_unsent(STREAM_WINDOW, now) {
            match path.carry(to.direction(), connection.transport, header + bytes, now, &mut self.rng) {
                Some(at) => self.timers.plan(at, (id, SimNetworkTimer::SegmentArrives(to, number))),
                None => {
                    self.timers.plan(now + path.retransmit_after(now), (id, SimNetworkTimer::SegmentLost(to, number)))
                }
            }
        }
    }

    /// Resends what was lost if anything is getting through, and otherwise backs off.
    fn retransmit(&mut self, id: LinkId, to: SimLinkEnd, now: Duration) -> Option<()> {
        let connection = self.connections.get_mut(&id).filter(|it| !it.streams[to as usize].has_ended(now))?;
        let (gets_through, header) = (connection.reaches(to, &self.paths), connection.header_bytes());
        let stream = &mut connection.streams[to as usize];
        if gets_through {
            stream.backoff = None;
            self.send_segments(id, to, now);
            return Some(());
        }
        let (since, probes) = stream.backoff.map_or((now, 0), |backoff| (backoff.since, backoff.probes + 1));
        let next_probe = now + self.paths[connection.player].retransmit_after(now) * (1 << probes.min(10));
        stream.backoff = Some(StreamBackoff { since, probes, next_probe });
        self.timers.plan(next_probe, (id, SimNetworkTimer::Probe(to)));
        if now > since + IDLE_TIMEOUT {
            self.time_out(id, now);
        }
        self.carry(id, to, header, now).map(drop)
    }

    pub fn close(&mut self, id: LinkId, side: SimLinkEnd, now: Duration) {
        match self.connections.get(&id).map(|connection| connection.end(side)) {
            Some(SimSocketState::Handshaking) => _ = self.connections.remove(&id),
            Some(SimSocketState::Open) => {
                self.write_stream(id, side.other(), SimLinkEvent::Closed, 0, now);
                self.close_end(id, side, now + CLOSE_WITHIN);
            }
            Some(SimSocketState::Closed) | None => {}
        }
    }

    /// The side takes nothing more, and sends nothing from `silent_from`.
    fn close_end(&mut self, id: LinkId, side: SimLinkEnd, silent_from: Duration) {
        let Some(connection) = self.connections.get_mut(&id).filter(|it| it.end(side) != SimSocketState::Closed) else {
            return;
        };
        let never_opened = side == SimLinkEnd::Client && connection.end(side) == SimSocketState::Handshaking;
        connection.ends[side as usize] = SimSocketState::Closed;
        connection.streams[side.other() as usize].ends_at = Some(silent_from);
        if never_opened || connection.end(side.other()) == SimSocketState::Closed {
            self.connections.remove(&id);
        } else {
            self.time_out(id, silent_from + IDLE_TIMEOUT);
        }
    }

    fn time_out(&mut self, id: LinkId, at: Duration) {
        SimLinkEnd::BOTH.into_iter().for_each(|side| self.timers.plan(at, (id, SimNetworkTimer::TimesOut(side))));
    }

    /// A player's process dies, or without one the host's. A kernel that outlives it closes its TCP connections.
    pub fn abandon(&mut self, player: Option<usize>, kernel_lives: bool, now: Duration) {
        match player {
            Some(player) => self.paths[player].has_found_host = false,
            None => self.host_has_power = kernel_lives,
        }
        let side = if player.is_some() { SimLinkEnd::Client } else { SimLinkEnd::Host };
        for id in self.connections_of(player) {
            let connection = &self.connections[&id];
            if side == SimLinkEnd::Host && connection.end(SimLinkEnd::Client) == SimSocketState::Handshaking {
                continue;
            }
            if kernel_lives && connection.transport == Transport::Tcp && connection.end(side) == SimSocketState::Open {
                self.close(id, side, now);
            }
            self.close_end(id, side, now);
        }
    }

    /// Ends a cut, and makes the path's quality good.
    pub fn heal(&mut self, player: usize, now: Duration) {
        self.paths[player].cut = [false; 2];
        self.paths[player].heal(now);
        self.resume_quic(player, now);
    }

    pub fn block_udp(&mut self, player: usize, is_blocked: bool, now: Duration) {
        self.paths[player].blocks_udp = is_blocked;
        self.resume_quic(player, now);
    }

    /// QUIC retransmits as soon as a datagram is acknowledged. TCP waits for its timer.
    fn resume_quic(&mut self, player: usize, now: Duration) {
        let at = now + self.paths[player].retransmit_after(now);
        for (&id, connection) in &mut self.connections {
            for to in SimLinkEnd::BOTH
                .into_iter()
                .filter(|_| (connection.player, connection.transport) == (player, Transport::Quic))
            {
                if let Some(backoff) = &mut connection.streams[to as usize].backoff {
                    backoff.next_probe = at;
                    self.timers.plan(at, (id, SimNetworkTimer::Probe(to)));
                }
            }
        }
    }

    pub fn change_address(&mut self, player: usize, now: Duration) {
        self.paths[player].moves = self.paths[player].moves.wrapping_add(1);
        self.sever(player, now + IDLE_TIMEOUT);
    }

    /// From now on, only a client that searches the local network reaches the host.
    pub fn move_host(&mut self, now: Duration) {
        self.host_has_moved = true;
        for player in 0..self.paths.len() {
            self.paths[player].has_found_host = false;
            self.sever(player, now + IDLE_TIMEOUT);
        }
    }

    /// Nothing more passes on a player's connections, and both ends learn of it at `noticed`.
    pub fn sever(&mut self, player: usize, noticed: Duration) {
        for id in self.connections_of(Some(player)) {
            self.connections.entry(id).and_modify(|connection| connection.severed = true);
            self.time_out(id, noticed);
        }
    }

    pub fn next_at(&self) -> Option<Duration> {
        self.timers.next_at()
    }

    /// Does what is due next, which may have something to tell one side.
    pub fn advance(&mut self, now: Duration) -> Option<SimDelivery> {
        let (id, due) = self.timers.take_next()?;
        let connection = self.connections.get_mut(&id)?;
        let (to, signal) = match due {
            SimNetworkTimer::SendHandshake { step, resends } => {
                return self.send_handshake(id, step, resends, now).and(None);
            }
            SimNetworkTimer::HandshakeArrives { step } => (SimLinkEnd::Client, self.receive_handshake(id, step, now)?),
            SimNetworkTimer::DialEnds => {
                (connection.end(SimLinkEnd::Client) == SimSocketState::Handshaking && now >= connection.dial_ends)
                    .then_some(())?;
                (SimLinkEnd::Client, SimLinkEvent::DialFailed(DialError::NoAnswer))
            }
            SimNetworkTimer::PacketArrives(to, signal) => {
                connection.reaches(to, &self.paths).then_some(())?;
                if matches!(signal, SimLinkEvent::Message(..)) {
                    self.reset_if_forgotten(id, to, now);
                }
                (to, signal)
            }
            SimNetworkTimer::RepeatLast(to, bytes) => {
                (!connection.streams[to as usize].has_ended(now)).then_some(())?;
                self.timers.plan(now + LAST_MESSAGE_EVERY, (id, SimNetworkTimer::RepeatLast(to, bytes.clone())));
                return self.send_packet(id, to, SimLinkEvent::Message(bytes, now), now).and(None);
            }
            SimNetworkTimer::SegmentArrives(to, number) if connection.reaches(to, &self.paths) => {
                connection.streams[to as usize].set_state(number, SimSegmentState::Arrived);
                self.reset_if_forgotten(id, to, now);
                (to, self.read_stream(id, to, now)?)
            }
            SimNetworkTimer::SegmentArrives(to, number) | SimNetworkTimer::SegmentLost(to, number) => {
                let stream = &mut connection.streams[to as usize];
                stream.set_state(number, SimSegmentState::Unsent);
                stream.backoff.is_none().then_some(())?;
                return self.retransmit(id, to, now).and(None);
            }
            SimNetworkTimer::Probe(to) => {
                connection.streams[to as usize].backoff.filter(|backoff| backoff.next_probe == now)?;
                return self.retransmit(id, to, now).and(None);
            }
            SimNetworkTimer::ReadStream(to) => (to, self.read_stream(id, to, now)?),
            SimNetworkTimer::TimesOut(to) => (to, SimLinkEvent::Closed),
        };
        self.deliver(id, to, signal, now)
    }

    fn read_stream(&mut self, id: LinkId, to: SimLinkEnd, now: Duration) -> Option<SimLinkEvent> {
        let signal = self.connections.get_mut(&id)?.streams[to as usize].take_message();
        if signal.is_some() {
            self.timers.plan(now, (id, SimNetworkTimer::ReadStream(to)));
        }
        self.send_segments(id, to, now);
        signal
    }

    /// A running host answers a packet for a connection that it does not know with a reset. For TCP any kernel does.
    fn reset_if_forgotten(&mut self, id: LinkId, at: SimLinkEnd, now: Duration) {
        let connection = &self.connections[&id];
        let is_tcp = connection.transport == Transport::Tcp;
        let can_answer =
            if at == SimLinkEnd::Host { self.host_listens || is_tcp && self.host_has_power } else { is_tcp };
        if can_answer && connection.streams[at.other() as usize].has_ended(now) {
            self.send_packet(id, at.other(), SimLinkEvent::Closed, now);
        }
    }

    fn deliver(&mut self, id: LinkId, to: SimLinkEnd, packet: SimLinkEvent, now: Duration) -> Option<SimDelivery> {
        let connection = self.connections.get_mut(&id)?;
        let (player, link) = (connection.player, if to == SimLinkEnd::Host { id } else { connection.client_link });
        match (&packet, connection.end(to)) {
            (SimLinkEvent::Opened, SimSocketState::Handshaking) => connection.ends[to as usize] = SimSocketState::Open,
            (SimLinkEvent::Message(..), SimSocketState::Open) => {}
            (
                SimLinkEvent::Closed | SimLinkEvent::DialFailed(_),
                SimSocketState::Handshaking | SimSocketState::Open,
            ) => self.close_end(id, to, now),
            _ => return None,
        }
        Some(SimDelivery { to, player, link, packet })
    }
}
