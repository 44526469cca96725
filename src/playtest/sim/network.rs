//! The virtual network: QUIC and TCP connections, packet by packet, between any two machines.

use std::collections::BTreeMap;
use std::time::Duration;

use bytes::Bytes;

use super::handshake::{self, SimLinkEnd};
use super::routes::{SimHop, SimRoutes, key_of};
use super::stream::{SimSegmentState, SimStream, StreamBackoff};
use super::timers::SimTimerQueue;
use crate::playtest::scenario::Scenario;
use crate::protocol::{
    CLOSE_WITHIN, DIAL_LIVES, DialError, Fingerprint, IDLE_TIMEOUT, LAST_MESSAGE_EVERY, Lane, LinkId, MAX_DATAGRAM,
    MachineAddress, Transport,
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

/// Whoever has dialled a connection.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SimDialler {
    /// A player's client. That of a guest by ssh runs on the host's machine.
    Client(usize),
    /// A machine's host, calling another.
    Host(usize),
    /// A player's `ssh`.
    Ssh(usize),
}

#[derive(Clone, Copy)]
pub struct SimDial {
    pub by: SimDialler,
    /// From the machine that dials to the one that has the address, or had it.
    pub hop: SimHop,
    pub to: MachineAddress,
    pub transport: Transport,
}

/// `link` is the receiver's own name for the connection.
pub struct SimDelivery {
    pub to: SimLinkEnd,
    pub dial: SimDial,
    pub link: LinkId,
    pub packet: SimLinkEvent,
}

struct SimConnection {
    dial: SimDial,
    client_link: LinkId,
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
    pub routes: SimRoutes,
    /// A host with another key answers at any address where the real one does not.
    pub has_other_host: bool,
    /// By the host's name for them.
    connections: BTreeMap<LinkId, SimConnection>,
    dialled: u64,
    timers: SimTimerQueue<(LinkId, SimNetworkTimer)>,
}

impl SimDial {
    pub fn hop_to(self, side: SimLinkEnd) -> SimHop {
        if side == SimLinkEnd::Host { self.hop } else { self.hop.back() }
    }
}

impl SimConnection {
    fn end(&self, side: SimLinkEnd) -> SimSocketState {
        self.ends[side as usize]
    }

    fn header_bytes(&self) -> usize {
        if self.dial.transport == Transport::Tcp { TCP_HEADER_BYTES } else { QUIC_HEADER_BYTES }
    }

    fn reaches(&self, to: SimLinkEnd, routes: &SimRoutes) -> bool {
        let SimDial { hop, transport, .. } = self.dial;
        let is_blocked = to == SimLinkEnd::Host && !hop.is_local() && routes.nodes[hop.to].blocks_port;
        !self.severed && !is_blocked && routes.is_open(self.dial.hop_to(to), transport)
    }

    /// Puts one packet on its way, and says when it arrives, if it does. A cut loses it only after it has queued.
    fn carry(&self, to: SimLinkEnd, bytes: usize, routes: &mut SimRoutes, now: Duration) -> Option<Duration> {
        routes.carry(self.dial.hop_to(to), bytes, now).filter(|_| self.reaches(to, routes))
    }
}

impl SimNetwork {
    pub fn new(scenario: &Scenario) -> Self {
        let (connections, timers) = Default::default();
        Self { routes: SimRoutes::new(scenario), has_other_host: false, connections, dialled: 0, timers }
    }

    /// Those that either end still holds open.
    pub fn open_connections(&self, by: SimDialler) -> usize {
        self.connections.values().filter(|it| it.dial.by == by && it.ends.contains(&SimSocketState::Open)).count()
    }

    pub fn dial_of(&self, id: LinkId) -> Option<SimDial> {
        self.connections.get(&id).map(|connection| connection.dial)
    }

    /// The listener's name for a connection that its running dialler knows as `link`.
    pub fn listeners_link(&self, by: SimDialler, link: LinkId) -> Option<LinkId> {
        let is_it = |it: &SimConnection| {
            (it.dial.by, it.client_link) == (by, link) && it.end(SimLinkEnd::Client) != SimSocketState::Closed
        };
        self.connections.iter().rev().find(|(_, connection)| is_it(connection)).map(|(&id, _)| id)
    }

    fn connections_where(&self, is_wanted: impl Fn(SimDial) -> bool) -> Vec<LinkId> {
        self.connections.iter().filter(|(_, it)| is_wanted(it.dial)).map(|(&id, _)| id).collect()
    }

    /// Those that go through a machine's network.
    fn connections_through(&self, machine: usize) -> Vec<LinkId> {
        self.connections_where(|SimDial { hop, .. }| !hop.is_local() && [hop.from, hop.to].contains(&machine))
    }

    pub fn dial(&mut self, dial: SimDial, client_link: LinkId, now: Duration) {
        self.dialled += 1;
        let (id, dial_ends) = (LinkId(self.dialled), now + DIAL_LIVES);
        let (ends, streams) = ([SimSocketState::Handshaking; 2], Default::default());
        self.connections.insert(id, SimConnection { dial, client_link, dial_ends, ends, streams, severed: false });
        self.timers.plan(dial_ends, (id, SimNetworkTimer::DialEnds));
        self.send_handshake(id, 0, 0, now);
    }

    fn carry(&mut self, id: LinkId, to: SimLinkEnd, bytes: usize, now: Duration) -> Option<Duration> {
        self.connections.get(&id)?.carry(to, bytes, &mut self.routes, now)
    }

    fn send_handshake(&mut self, id: LinkId, step: usize, resends: u32, now: Duration) -> Option<()> {
        let packet = &handshake::packets(self.connections.get(&id)?.dial.transport)[step];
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
        let (transport, packets) = (connection.dial.transport, handshake::packets(connection.dial.transport));
        let to = packets[step].to;
        connection.reaches(to, &self.routes).then_some(())?;
        let SimDial { by, hop, to: address, .. } = connection.dial;
        let listener = self.routes.listener_at(address.socket);
        let answers = listener.is_some_and(|listener| listener.answers_ssh || !matches!(by, SimDialler::Ssh(_)));
        if !answers && !self.has_other_host {
            let is_there = self.routes.nodes[hop.to].has_power && self.routes.ip(hop.to) == address.socket.ip();
            if to == SimLinkEnd::Host && transport == Transport::Tcp && is_there {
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
        let found = if answers { key_of(hop.to) } else { Fingerprint::of(b"another host") };
        if found != address.key {
            return Some(SimLinkEvent::DialFailed(DialError::KeyChanged { found }));
        }
        self.write_stream(id, SimLinkEnd::Host, SimLinkEvent::Opened, handshake::finish_bytes(transport), now);
        Some(SimLinkEvent::Opened)
    }

    pub fn send(&mut self, id: LinkId, from: SimLinkEnd, lane: Lane, bytes: Bytes, now: Duration) {
        let Some(connection) = self.connections.get(&id).filter(|it| it.end(from) == SimSocketState::Open) else {
            return;
        };
        let (to, length, is_tcp) = (from.other(), bytes.len(), connection.dial.transport == Transport::Tcp);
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
        let (hop, at) = (connection.dial.hop_to(to), self.carry(id, to, bytes, now)?);
        for late in self.routes.copies(hop) {
            self.timers.plan(at + late, (id, SimNetworkTimer::PacketArrives(to, signal.clone())));
        }
        Some(())
    }

    fn write_stream(&mut self, id: LinkId, to: SimLinkEnd, signal: SimLinkEvent, bytes: usize, now: Duration) {
        self.connections.entry(id).and_modify(|connection| connection.streams[to as usize].push(signal, bytes));
        self.send_segments(id, to, now);
    }

    fn send_segments(&mut self, id: LinkId, to: SimLinkEnd, now: Duration) {
        let Some(connection) = self.connections.get_mut(&id) else { return };
        while let Some((number, bytes)) = connection.streams[to as usize].take_unsent(STREAM_WINDOW, now) {
            let (at, timer) = match connection.carry(to, connection.header_bytes() + bytes, &mut self.routes, now) {
                Some(at) => (at, SimNetworkTimer::SegmentArrives(to, number)),
                None => (
                    now + self.routes.retransmit_after(connection.dial.hop, now),
                    SimNetworkTimer::SegmentLost(to, number),
                ),
            };
            self.timers.plan(at, (id, timer));
        }
    }

    /// Resends what was lost if anything is getting through, and otherwise backs off.
    fn retransmit(&mut self, id: LinkId, to: SimLinkEnd, now: Duration) -> Option<()> {
        let connection = self.connections.get_mut(&id).filter(|it| !it.streams[to as usize].has_ended(now))?;
        let (gets_through, header) = (connection.reaches(to, &self.routes), connection.header_bytes());
        let stream = &mut connection.streams[to as usize];
        if gets_through {
            stream.backoff = None;
            self.send_segments(id, to, now);
            return Some(());
        }
        let (since, probes) = stream.backoff.map_or((now, 0), |backoff| (backoff.since, backoff.probes + 1));
        let next_probe = now + self.routes.retransmit_after(connection.dial.hop, now) * (1 << probes.min(10));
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

    /// The process that dialled has died. A kernel that outlives it closes its TCP connections.
    pub fn abandon_dials(&mut self, by: SimDialler, kernel_lives: bool, now: Duration) {
        for id in self.connections_where(|dial| dial.by == by) {
            self.abandon(id, SimLinkEnd::Client, kernel_lives, now);
        }
    }

    /// The same for a machine's host, which also listened.
    pub fn abandon_host(&mut self, machine: usize, kernel_lives: bool, now: Duration) {
        self.routes.nodes[machine].listener = None;
        self.abandon_dials(SimDialler::Host(machine), kernel_lives, now);
        for id in self.connections_where(|dial| dial.hop.to == machine) {
            if self.connections[&id].end(SimLinkEnd::Client) != SimSocketState::Handshaking {
                self.abandon(id, SimLinkEnd::Host, kernel_lives, now);
            }
        }
    }

    fn abandon(&mut self, id: LinkId, side: SimLinkEnd, kernel_lives: bool, now: Duration) {
        let connection = &self.connections[&id];
        let is_closed_for_it = connection.dial.transport == Transport::Tcp || connection.dial.hop.is_local();
        if kernel_lives && is_closed_for_it && connection.end(side) == SimSocketState::Open {
            self.close(id, side, now);
        }
        self.close_end(id, side, now);
    }

    /// Call it when a machine's network has got better. QUIC then retransmits at once, while TCP waits for its timer.
    pub fn resume_quic(&mut self, machine: usize, now: Duration) {
        for id in self.connections_through(machine) {
            let Some(connection) = self.connections.get_mut(&id).filter(|it| it.dial.transport == Transport::Quic)
            else {
                continue;
            };
            let at = now + self.routes.retransmit_after(connection.dial.hop, now);
            for to in SimLinkEnd::BOTH {
                if let Some(backoff) = &mut connection.streams[to as usize].backoff {
                    backoff.next_probe = at;
                    self.timers.plan(at, (id, SimNetworkTimer::Probe(to)));
                }
            }
        }
    }

    /// Nothing more passes on a machine's connections, and both ends learn of it at `noticed`.
    pub fn sever(&mut self, machine: usize, noticed: Duration) {
        for id in self.connections_through(machine) {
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
                connection.reaches(to, &self.routes).then_some(())?;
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
            SimNetworkTimer::SegmentArrives(to, number) if connection.reaches(to, &self.routes) => {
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
        let is_tcp = connection.dial.transport == Transport::Tcp;
        let node = &self.routes.nodes[connection.dial.hop_to(at).to];
        let can_answer = is_tcp && node.has_power || at == SimLinkEnd::Host && node.listener.is_some();
        if can_answer && connection.streams[at.other() as usize].has_ended(now) {
            self.send_packet(id, at.other(), SimLinkEvent::Closed, now);
        }
    }

    fn deliver(&mut self, id: LinkId, to: SimLinkEnd, packet: SimLinkEvent, now: Duration) -> Option<SimDelivery> {
        let connection = self.connections.get_mut(&id)?;
        let (dial, link) = (connection.dial, if to == SimLinkEnd::Host { id } else { connection.client_link });
        match (&packet, connection.end(to)) {
            (SimLinkEvent::Opened, SimSocketState::Handshaking) => connection.ends[to as usize] = SimSocketState::Open,
            (SimLinkEvent::Message(..), SimSocketState::Open) => {}
            (
                SimLinkEvent::Closed | SimLinkEvent::DialFailed(_),
                SimSocketState::Handshaking | SimSocketState::Open,
            ) => self.close_end(id, to, now),
            _ => return None,
        }
        Some(SimDelivery { to, dial, link, packet })
    }
}
