//! The network among the machines: who hears whom, and which end of which link a packet is for.

use std::net::Ipv4Addr;
use std::time::Duration;

use bytes::Bytes;

use crate::client::DialRequest;
use crate::game::SeededRng;
use crate::playtest::scenario::{PathQuality, Scenario, TransportWord};
use crate::playtest::sim::{SimDelivery, SimLinkEnd, SimLinkEvent, SimNetwork};
use crate::protocol::{DEFAULT_PORT, Fingerprint, Lane, LinkId, MachineAddress, Peer};

/// The two parts of a process. Both dial, and only the host listens.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MeshPart {
    Client,
    Host,
}

pub struct MeshArrival {
    pub machine: usize,
    pub part: MeshPart,
    pub from: usize,
    pub peer: Peer,
    pub link: LinkId,
    pub event: SimLinkEvent,
}

/// What is wrong with one machine's network.
#[derive(Clone, Default)]
pub struct MeshTroubles {
    /// By machine.
    pub is_deaf_to: Vec<bool>,
    pub quality: PathQuality,
    pub blocks_udp: bool,
    pub blocks_port: bool,
}

pub struct MeshLinks {
    /// The links dialled to each machine. Each has a path for each part of each machine.
    networks: Vec<SimNetwork>,
    troubles: Vec<MeshTroubles>,
}

pub fn address_of(machine: usize) -> MachineAddress {
    let socket = (Ipv4Addr::new(10, 0, 0, machine as u8 + 1), DEFAULT_PORT).into();
    MachineAddress { key: Fingerprint([machine as u8; 16]), socket }
}

fn path_of(machine: usize, part: MeshPart) -> usize {
    2 * machine + part as usize
}

impl MeshLinks {
    pub fn new(scenario: &Scenario) -> Self {
        let count = scenario.players.len();
        let network = |place| {
            let paths = std::iter::repeat_n(TransportWord::Quic, 2 * count);
            SimNetwork::new(paths, SeededRng::new(!scenario.seed ^ place as u64))
        };
        let troubles = scenario.players.iter().map(|player| MeshTroubles {
            is_deaf_to: vec![false; count],
            blocks_udp: player.transport == TransportWord::Tcp,
            ..MeshTroubles::default()
        });
        let mut links = Self { networks: (0..count).map(network).collect(), troubles: troubles.collect() };
        links.change(Duration::ZERO, |_| {});
        links
    }

    pub fn change(&mut self, now: Duration, change: impl FnOnce(&mut [MeshTroubles])) {
        change(&mut self.troubles);
        for (to, (network, callee)) in self.networks.iter_mut().zip(&self.troubles).enumerate() {
            for (from, caller) in self.troubles.iter().enumerate().filter(|&(from, _)| from != to) {
                for path in [MeshPart::Client, MeshPart::Host].map(|part| path_of(from, part)) {
                    let is_worse = caller.quality != PathQuality::default();
                    network.paths[path].quality = if is_worse { caller.quality } else { callee.quality };
                    network.paths[path].cut = [callee.is_deaf_to[from] || callee.blocks_port, caller.is_deaf_to[to]];
                    network.block_udp(path, caller.blocks_udp || callee.blocks_udp, now);
                }
            }
        }
    }

    pub fn set_other_host(&mut self, is_there: bool) {
        self.networks.iter_mut().for_each(|network| network.has_other_host = is_there);
    }

    pub fn listen(&mut self, machine: usize) {
        self.networks[machine].host_listens = true;
    }

    /// The machine's process has ended.
    pub fn abandon(&mut self, machine: usize, kernel_lives: bool, now: Duration) {
        self.networks[machine].host_listens = false;
        self.networks[machine].abandon(None, kernel_lives, now);
        self.abandon_dials(machine, MeshPart::Client, kernel_lives, now);
        self.abandon_dials(machine, MeshPart::Host, kernel_lives, now);
    }

    pub fn abandon_dials(&mut self, machine: usize, part: MeshPart, kernel_lives: bool, now: Duration) {
        self.networks.iter_mut().for_each(|network| network.abandon(Some(path_of(machine, part)), kernel_lives, now));
    }

    pub fn machine_at(&self, address: MachineAddress) -> Option<usize> {
        (0..self.networks.len()).find(|&machine| address_of(machine) == address)
    }

    pub fn dial(
        &mut self,
        machine: usize,
        part: MeshPart,
        link: LinkId,
        to: usize,
        request: DialRequest,
        now: Duration,
    ) {
        self.networks[to].dial(path_of(machine, part), link, request, now);
    }

    /// The machine that listens for a link, its name for it, and which end this is.
    fn find(&self, machine: usize, part: MeshPart, link: LinkId) -> Option<(usize, LinkId, SimLinkEnd)> {
        if part == MeshPart::Host && !link.is_call() {
            return Some((machine, link, SimLinkEnd::Host));
        }
        let mut networks = self.networks.iter().enumerate();
        networks
            .find_map(|(to, network)| Some((to, network.host_link(path_of(machine, part), link)?, SimLinkEnd::Client)))
    }

    /// Returns the machine that listens for the link.
    pub fn send(
        &mut self,
        machine: usize,
        part: MeshPart,
        link: LinkId,
        lane: Lane,
        bytes: Bytes,
        now: Duration,
    ) -> Option<usize> {
        let (listener, id, end) = self.find(machine, part, link)?;
        self.networks[listener].send(id, end, lane, bytes, now);
        Some(listener)
    }

    pub fn close(&mut self, machine: usize, part: MeshPart, link: LinkId, now: Duration) {
        if let Some((listener, id, end)) = self.find(machine, part, link) {
            self.networks[listener].close(id, end, now);
        }
    }

    /// All that other machines have sent toward this one, with headers.
    pub fn bytes_to(&self, machine: usize) -> u64 {
        let sent = |listener: usize, dialler, to: SimLinkEnd| -> u64 {
            let paths =
                [MeshPart::Client, MeshPart::Host].map(|part| &self.networks[listener].paths[path_of(dialler, part)]);
            paths.iter().map(|path| path.bytes_sent[to as usize]).sum()
        };
        let others = (0..self.networks.len()).filter(|&other| other != machine);
        others.map(|other| sent(machine, other, SimLinkEnd::Host) + sent(other, machine, SimLinkEnd::Client)).sum()
    }

    pub fn next_at(&self) -> Option<Duration> {
        self.networks.iter().filter_map(SimNetwork::next_at).min()
    }

    pub fn advance(&mut self, now: Duration) -> Option<MeshArrival> {
        let is_due = |(_, network): &(usize, &mut SimNetwork)| network.next_at().is_some_and(|at| at <= now);
        let (listener, network) = self.networks.iter_mut().enumerate().find(is_due)?;
        let SimDelivery { to, player: path, link, packet: event } = network.advance(now)?;
        let (dialler, dialling) = (path / 2, if path % 2 == 0 { MeshPart::Client } else { MeshPart::Host });
        let (machine, part, from) = match to {
            SimLinkEnd::Host => (listener, MeshPart::Host, dialler),
            SimLinkEnd::Client => (dialler, dialling, listener),
        };
        let peer = if from == machine { Peer::Local } else { Peer::Remote(address_of(from).socket.ip()) };
        Some(MeshArrival { machine, part, from, peer, link, event })
    }
}
