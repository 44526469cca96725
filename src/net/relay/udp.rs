//! Relaying UDP. Each client gets a socket of its own toward the host, as it would behind a NAT.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use socket2::SockRef;
use tokio::net::UdpSocket;
use tokio::sync::{Semaphore, mpsc};
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::DropGuard;

use super::faults::RelayDirection;
use super::path::{MAX_FLOWS, RelayPath};
use crate::net::lock;

const MAX_DELAYED_PACKETS: usize = 16_384;
/// What fits an Ethernet frame. Loopback would carry far more.
const MAX_PAYLOAD: usize = 1_472;
const BUFFER_BYTES: usize = 2_048;

pub struct UdpRelay {
    path: Arc<RelayPath>,
    toward_clients: Arc<UdpSocket>,
    flows: Mutex<BTreeMap<SocketAddr, RelayUdpFlow>>,
    delayed: Arc<Semaphore>,
    /// By direction. Without jitter, packets keep their order.
    queues: [mpsc::Sender<DelayedPacket>; 2],
}

struct DelayedPacket {
    due: Instant,
    bytes: Vec<u8>,
    socket: Arc<UdpSocket>,
    to: SocketAddr,
}

impl DelayedPacket {
    async fn send(self) {
        sleep_until(self.due).await;
        _ = self.socket.send_to(&self.bytes, self.to).await;
    }
}

struct RelayUdpFlow {
    toward_host: Arc<UdpSocket>,
    last_used: Instant,
    _replies: DropGuard,
}

impl UdpRelay {
    pub fn start(path: Arc<RelayPath>, socket: std::net::UdpSocket) -> io::Result<Arc<Self>> {
        let (toward_clients, delayed) =
            (UdpSocket::from_std(socket)?.into(), Semaphore::new(MAX_DELAYED_PACKETS).into());
        let queues = [(); 2].map(|()| {
            let (queue, mut packets) = mpsc::channel::<DelayedPacket>(MAX_DELAYED_PACKETS);
            path.spawn(async move {
                while let Some(packet) = packets.recv().await {
                    packet.send().await;
                }
            });
            queue
        });
        let relay = Arc::new(Self { path, toward_clients, flows: Mutex::default(), delayed, queues });
        relay.path.spawn(relay.clone().relay_requests());
        Ok(relay)
    }

    pub fn forget_clients(&self) {
        lock(&self.flows).clear();
    }

    /// Drops what was sent during a cut and has not been read yet. A busy relay would read it after the cut's end.
    pub fn discard_cut_packets(&self) {
        self.discard_if_cut(RelayDirection::Up, &self.toward_clients);
        lock(&self.flows).values().for_each(|flow| self.discard_if_cut(RelayDirection::Down, &flow.toward_host));
    }

    fn discard_if_cut(&self, direction: RelayDirection, socket: &UdpSocket) {
        if self.path.faults().cuts(direction) {
            // Asks the system, since tokio's `try_recv` only knows of packets that the runtime has noticed.
            let (socket, mut packet) = (SockRef::from(socket), [0; BUFFER_BYTES]);
            let waiting = std::iter::from_fn(|| (&*socket).read(&mut packet).ok());
            waiting.take(MAX_DELAYED_PACKETS).for_each(|length| self.path.count(direction, length));
        }
    }

    async fn relay_requests(self: Arc<Self>) {
        let mut packet = [0; BUFFER_BYTES];
        loop {
            if let Ok((length, client)) = self.toward_clients.recv_from(&mut packet).await
                && let Ok(toward_host) = self.socket_for(client)
            {
                self.forward(RelayDirection::Up, &packet[..length], &toward_host, self.path.target).await;
            }
        }
    }

    fn socket_for(self: &Arc<Self>, client: SocketAddr) -> io::Result<Arc<UdpSocket>> {
        let mut flows = lock(&self.flows);
        if let Some(flow) = flows.get_mut(&client) {
            flow.last_used = Instant::now();
            return Ok(flow.toward_host.clone());
        }
        if flows.len() >= MAX_FLOWS
            && let Some((&stalest, _)) = flows.iter().min_by_key(|(_, flow)| flow.last_used)
        {
            flows.remove(&stalest);
        }
        let socket = std::net::UdpSocket::bind((self.path.target.ip(), 0))?;
        socket.set_nonblocking(true)?;
        let (socket, stop) = (Arc::new(UdpSocket::from_std(socket)?), self.path.stop.child_token());
        tokio::spawn(stop.clone().run_until_cancelled_owned(self.clone().relay_replies(socket.clone(), client)));
        let flow = RelayUdpFlow { toward_host: socket.clone(), last_used: Instant::now(), _replies: stop.drop_guard() };
        flows.insert(client, flow);
        Ok(socket)
    }

    async fn relay_replies(self: Arc<Self>, toward_host: Arc<UdpSocket>, client: SocketAddr) {
        let mut packet = [0; BUFFER_BYTES];
        loop {
            if let Ok((length, _)) = toward_host.recv_from(&mut packet).await {
                self.forward(RelayDirection::Down, &packet[..length], &self.toward_clients, client).await;
            }
        }
    }

    async fn forward(&self, direction: RelayDirection, packet: &[u8], socket: &Arc<UdpSocket>, to: SocketAddr) {
        let is_allowed = !self.path.faults().block_udp && packet.len() <= MAX_PAYLOAD;
        let Some(delay) = self.path.transmit(direction, packet.len()).filter(|_| is_allowed) else { return };
        let delayed =
            || DelayedPacket { due: Instant::now() + delay, bytes: packet.into(), socket: socket.clone(), to };
        if delay.is_zero() {
            _ = socket.send_to(packet, to).await;
        } else if self.path.faults().jitter.is_zero() {
            _ = self.queues[direction as usize].try_send(delayed());
        } else if let Ok(permit) = self.delayed.clone().try_acquire_owned() {
            let packet = delayed();
            tokio::spawn(async move {
                packet.send().await;
                drop(permit);
            });
        }
    }
}
