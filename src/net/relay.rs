//! A relay on loopback that injects network faults, for the tour, the benchmark and tests.

use std::collections::BTreeMap;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{ReadHalf, WriteHalf};
use tokio::net::{TcpListener, TcpStream, UdpSocket};
use tokio::sync::{Semaphore, mpsc, watch};
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{lock, socket};

const SEED: u64 = 7717;
/// UDP clients, and as many TCP connections.
const MAX_FLOWS: usize = 1024;
const MAX_DELAYED_PACKETS: usize = 16_384;
const MAX_DELAYED_CHUNKS: usize = 64;
const PACKET_BYTES: usize = 2048;
const IPV4_AND_UDP_HEADERS: u64 = 28;

/// Up is toward the host. Delay and jitter apply to each direction, and loss to UDP only.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RelayFaults {
    pub cut_up: bool,
    pub cut_down: bool,
    pub delay: Duration,
    /// The most that is added to the delay. It reorders UDP.
    pub jitter: Duration,
    pub loss_percent: u8,
    pub block_udp: bool,
    pub block_tcp: bool,
}

/// What was sent into the relay, whether or not it came out. On TCP a packet is one read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PacketCount {
    pub packets: u64,
    pub bytes: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RelayTraffic {
    pub up: PacketCount,
    pub down: PacketCount,
}

#[derive(Clone, Copy)]
enum Direction {
    Up,
    Down,
}

impl RelayFaults {
    /// Silence both ways.
    pub fn cut() -> Self {
        Self { cut_up: true, cut_down: true, ..Self::default() }
    }

    fn cuts(&self, way: Direction) -> bool {
        match way {
            Direction::Up => self.cut_up,
            Direction::Down => self.cut_down,
        }
    }
}

impl RelayTraffic {
    /// Bytes down and up since an earlier reading, headers included.
    pub fn bytes_since(&self, earlier: &Self) -> [u64; 2] {
        [(self.down, earlier.down), (self.up, earlier.up)]
            .map(|(now, then)| now.bytes_with_headers() - then.bytes_with_headers())
    }
}

impl PacketCount {
    /// The bytes with an IPv4 and a UDP header on each packet.
    pub fn bytes_with_headers(&self) -> u64 {
        self.bytes + self.packets * IPV4_AND_UDP_HEADERS
    }
}

/// Relays until dropped.
pub struct Relay {
    addr: SocketAddr,
    shared: Arc<RelayState>,
    _running: DropGuard,
}

struct RelayState {
    target: SocketAddr,
    faults: watch::Sender<RelayFaults>,
    roams: watch::Sender<u64>,
    dice: Mutex<Pcg32>,
    traffic: Mutex<RelayTraffic>,
    flows: Mutex<BTreeMap<SocketAddr, Flow>>,
    delayed: Arc<Semaphore>,
    stop: CancellationToken,
}

/// One UDP client's socket toward the host.
struct Flow {
    socket: Arc<UdpSocket>,
    last_used: Instant,
    _replies: DropGuard,
}

impl Relay {
    /// `target` must be on loopback.
    pub fn start(target: SocketAddr) -> io::Result<Self> {
        if !target.ip().is_loopback() {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "a relay's target must be on loopback"));
        }
        let (udp, tcp) = socket::bind_both((Ipv4Addr::LOCALHOST, 0).into())?;
        let addr = tcp.local_addr()?;
        let shared = Arc::new(RelayState {
            target,
            faults: watch::Sender::default(),
            roams: watch::Sender::default(),
            dice: Mutex::new(Pcg32::seed_from_u64(SEED)),
            traffic: Mutex::default(),
            flows: Mutex::default(),
            delayed: Arc::new(Semaphore::new(MAX_DELAYED_PACKETS)),
            stop: CancellationToken::new(),
        });
        shared.spawn(shared.clone().relay_udp(Arc::new(UdpSocket::from_std(udp)?)));
        shared.spawn(shared.clone().relay_tcp(tcp));
        Ok(Self { addr, _running: shared.stop.clone().drop_guard(), shared })
    }

    pub fn addr(&self) -> SocketAddr {
        self.addr
    }

    pub fn set(&self, faults: RelayFaults) {
        self.shared.faults.send_replace(faults);
    }

    /// Gives every client a new source port. Their TCP connections fall silent for good, as real ones would.
    pub fn roam(&self) {
        lock(&self.shared.flows).clear();
        self.shared.roams.send_modify(|roams| *roams += 1);
    }

    pub fn traffic(&self) -> RelayTraffic {
        *lock(&self.shared.traffic)
    }
}

impl RelayState {
    fn spawn(&self, task: impl Future<Output: Send> + Send + 'static) {
        let stop = self.stop.clone();
        tokio::spawn(async move { _ = stop.run_until_cancelled(task).await });
    }

    /// Counts a packet, and says how long it is to be held.
    fn take_in(&self, way: Direction, bytes: usize) -> Duration {
        let traffic = &mut *lock(&self.traffic);
        let count = match way {
            Direction::Up => &mut traffic.up,
            Direction::Down => &mut traffic.down,
        };
        count.packets += 1;
        count.bytes += bytes as u64;
        let faults = *self.faults.borrow();
        faults.delay + faults.jitter * self.percentile() / 100
    }

    fn percentile(&self) -> u32 {
        lock(&self.dice).next_u32() % 100
    }

    async fn relay_udp(self: Arc<Self>, front: Arc<UdpSocket>) {
        let mut packet = [0; PACKET_BYTES];
        loop {
            if let Ok((length, client)) = front.recv_from(&mut packet).await
                && let Ok(back) = self.socket_for(client, &front)
            {
                self.forward(Direction::Up, &packet[..length], &back, self.target).await;
            }
        }
    }

    fn socket_for(self: &Arc<Self>, client: SocketAddr, front: &Arc<UdpSocket>) -> io::Result<Arc<UdpSocket>> {
        let mut flows = lock(&self.flows);
        if let Some(flow) = flows.get_mut(&client) {
            flow.last_used = Instant::now();
            return Ok(flow.socket.clone());
        }
        if flows.len() >= MAX_FLOWS
            && let Some((&stalest, _)) = flows.iter().min_by_key(|(_, flow)| flow.last_used)
        {
            flows.remove(&stalest);
        }
        let socket = std::net::UdpSocket::bind((self.target.ip(), 0))?;
        socket.set_nonblocking(true)?;
        let socket = Arc::new(UdpSocket::from_std(socket)?);
        let open = self.stop.child_token();
        let replies = self.clone().relay_replies(socket.clone(), front.clone(), client);
        tokio::spawn(open.clone().run_until_cancelled_owned(replies));
        flows.insert(client, Flow { socket: socket.clone(), last_used: Instant::now(), _replies: open.drop_guard() });
        Ok(socket)
    }

    async fn relay_replies(self: Arc<Self>, back: Arc<UdpSocket>, front: Arc<UdpSocket>, client: SocketAddr) {
        let mut packet = [0; PACKET_BYTES];
        loop {
            if let Ok((length, _)) = back.recv_from(&mut packet).await {
                self.forward(Direction::Down, &packet[..length], &front, client).await;
            }
        }
    }

    async fn forward(&self, way: Direction, packet: &[u8], socket: &Arc<UdpSocket>, to: SocketAddr) {
        let hold = self.take_in(way, packet.len());
        let faults = *self.faults.borrow();
        if faults.block_udp || faults.cuts(way) || self.percentile() < faults.loss_percent.into() {
            return;
        }
        if hold.is_zero() {
            _ = socket.send_to(packet, to).await;
        } else if let Ok(place) = self.delayed.clone().try_acquire_owned() {
            let (packet, socket) = (packet.to_vec(), socket.clone());
            tokio::spawn(async move {
                sleep(hold).await;
                _ = socket.send_to(&packet, to).await;
                drop(place);
            });
        }
    }

    async fn relay_tcp(self: Arc<Self>, listener: TcpListener) {
        let places = Arc::new(Semaphore::new(MAX_FLOWS));
        while let Ok(place) = places.clone().acquire_owned().await {
            let (client, _) = socket::accept(&listener).await;
            let shared = self.clone();
            self.spawn(async move {
                _ = shared.splice(client).await;
                drop(place);
            });
        }
    }

    async fn splice(&self, mut client: TcpStream) -> io::Result<()> {
        let roams = *self.roams.borrow();
        tokio::select! {
            biased;
            () = self.tcp_open(Direction::Up) => {}
            // An attempt that is given up during a cut never reaches the host.
            () = sleep(crate::protocol::DIAL_LIVES) => return Ok(()),
        }
        let mut host = TcpStream::connect(self.target).await?;
        socket::tune(&client)?;
        socket::tune(&host)?;
        let ((from_client, to_client), (from_host, to_host)) = (client.split(), host.split());
        let up = self.carry(Direction::Up, roams, from_client, to_host);
        tokio::try_join!(up, self.carry(Direction::Down, roams, from_host, to_client)).map(drop)
    }

    async fn tcp_open(&self, way: Direction) {
        _ = self.faults.subscribe().wait_for(|faults| !faults.block_tcp && !faults.cuts(way)).await;
    }

    /// A cut holds bytes back, since TCP would resend them. The end of the stream travels as an empty chunk.
    async fn carry(&self, way: Direction, roams: u64, mut from: ReadHalf<'_>, mut to: WriteHalf<'_>) -> io::Result<()> {
        let (sender, mut chunks) = mpsc::channel(MAX_DELAYED_CHUNKS);
        let read = async move {
            let mut buffer = [0; PACKET_BYTES];
            loop {
                let length = from.read(&mut buffer).await.unwrap_or(0);
                let due = Instant::now() + self.take_in(way, length);
                if sender.send((due, buffer[..length].to_vec())).await.is_err() || length == 0 {
                    return Ok(());
                }
            }
        };
        let write = async {
            while let Some((due, chunk)) = chunks.recv().await {
                if due > Instant::now() {
                    sleep_until(due).await;
                }
                self.tcp_open(way).await;
                let roamed = *self.roams.borrow() != roams;
                match (roamed, chunk.is_empty()) {
                    (true, _) => {}
                    (false, true) => to.shutdown().await?,
                    (false, false) => to.write_all(&chunk).await?,
                }
            }
            Ok(())
        };
        tokio::try_join!(read, write).map(drop)
    }
}
