//! The host's port: QUIC, and TLS or SSH on TCP, behind the limits on who may wait and stay.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::TryFutureExt;
use quinn::{Endpoint, Incoming};
use tokio::io::AsyncReadExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;

use super::connection::{Connection, FRAMING_VERSION};
use super::driver::{LinkDriver, LinkOrigin, LinkRole};
use super::limits::{
    ConnectionEviction, HANDSHAKE_TIMEOUT, HANDSHAKES, LINKS, QuotaLimiter, QuotaPermit, RETRY_FROM, SOCKETS,
};
use super::link::next_host_id;
use super::shutdown::{ShutdownReceiver, ShutdownSender};
use super::ssh::SshSocket;
use super::{BindError, HostKey, LinkEventSender, quic, socket, tls};
use crate::protocol::{Peer, Transport};

/// How long closed QUIC connections get to say so.
const DRAIN_WITHIN: Duration = Duration::from_millis(500);
/// An SSH client begins with "SSH-", and a TLS client with the byte 22.
const FIRST_BYTE_OF_SSH: u8 = b'S';
/// Some SSH clients, such as `ssh-keyscan`, wait for the server to speak. The game's own has given up by then.
const SSH_IF_SILENT_FOR: Duration = Duration::from_millis(2_500);

/// Where SSH connections go, if they are served.
type SshSocketSink = Arc<OnceLock<mpsc::UnboundedSender<SshSocket>>>;

/// Dropping it closes its links too, without waiting for them.
pub struct Listener {
    addr: SocketAddr,
    endpoint: Endpoint,
    ssh: SshSocketSink,
    shutdown: ShutdownSender,
}

impl Listener {
    pub fn bind(addr: SocketAddr, host_key: &HostKey, events: LinkEventSender) -> Result<Self, BindError> {
        Self::open(addr, host_key, events).map_err(|error| BindError::new(addr, error))
    }

    fn open(addr: SocketAddr, host_key: &HostKey, events: LinkEventSender) -> io::Result<Self> {
        let (udp, tcp) = socket::bind_both(addr)?;
        let addr = tcp.local_addr()?;
        let endpoint = quic::host_endpoint(udp, host_key)?;
        let (shutdown, ssh) = (ShutdownSender::default(), SshSocketSink::default());
        let acceptor = Acceptor {
            events,
            tls: tls::server(host_key).into(),
            ssh: ssh.clone(),
            handshakes: QuotaLimiter::new(HANDSHAKES),
            links: QuotaLimiter::new(LINKS),
            sockets: QuotaLimiter::new(SOCKETS),
            shutdown: shutdown.subscribe(),
        };
        tokio::spawn(Arc::new(acceptor).serve(endpoint.clone(), tcp));
        Ok(Self { addr, endpoint, ssh, shutdown })
    }

    pub fn local_addr(&self) -> SocketAddr {
        self.addr
    }

    /// From now on, SSH connections come out here. The quota on sockets bounds the queue.
    pub fn accept_ssh(&self) -> mpsc::UnboundedReceiver<SshSocket> {
        let (sender, sockets) = mpsc::unbounded_channel();
        _ = self.ssh.set(sender);
        sockets
    }

    /// Stops listening, delivers what its links have queued, and closes them.
    pub async fn close(self) {
        self.shutdown.shut_down().await;
        self.endpoint.close(0u8.into(), b"");
        _ = timeout(DRAIN_WITHIN, self.endpoint.wait_idle()).await;
    }
}

struct Acceptor {
    events: LinkEventSender,
    tls: TlsAcceptor,
    ssh: SshSocketSink,
    handshakes: QuotaLimiter,
    links: QuotaLimiter,
    sockets: QuotaLimiter,
    shutdown: ShutdownReceiver,
}

impl Acceptor {
    async fn serve(self: Arc<Self>, endpoint: Endpoint, tcp: TcpListener) {
        loop {
            tokio::select! {
                Some(incoming) = endpoint.accept() => self.answer_quic(incoming),
                (stream, from) = socket::accept(&tcp) => self.answer_tcp(stream, from.ip()),
                () = self.shutdown.begun() => break,
            }
            // A handshake is a signature and a key exchange: a rush of them must not hold up a tick.
            tokio::task::yield_now().await;
        }
        endpoint.set_server_config(None);
    }

    fn answer_quic(self: &Arc<Self>, incoming: Incoming) {
        if !incoming.remote_address_validated() && self.handshakes.held() >= RETRY_FROM {
            _ = incoming.retry();
            return;
        }
        let ip = incoming.remote_address().ip();
        let eviction = Arc::default();
        let Some(pending) = self.handshakes.acquire(ip, &eviction) else { return incoming.refuse() };
        let Ok(handshake) = quic::accept(incoming) else { return };
        tokio::spawn(self.clone().admit(ip, eviction, pending, Box::pin(handshake)));
    }

    fn answer_tcp(self: &Arc<Self>, stream: TcpStream, ip: IpAddr) {
        let eviction = Arc::default();
        let Some(pending) = self.handshakes.acquire(ip, &eviction) else { return };
        let Some(socket) = self.sockets.acquire(ip, &eviction) else { return };
        let acceptor = self.clone();
        tokio::spawn(async move {
            if socket::tune(&stream).is_err() {
                return;
            }
            match acceptor.is_ssh(&stream, &eviction).await {
                Some(true) => _ = acceptor.pass_to_ssh(stream, ip, eviction, socket),
                Some(false) => {
                    let handshake = acceptor.tls.accept(stream).map_ok(|tls| Connection::stream(Transport::Tcp, tls));
                    acceptor.admit(ip, eviction, pending, Box::pin(handshake)).await;
                }
                None => {}
            }
        });
    }

    /// `None` if the connection ends first.
    async fn is_ssh(&self, stream: &TcpStream, eviction: &ConnectionEviction) -> Option<bool> {
        if self.ssh.get().is_none() {
            return Some(false);
        }
        let mut first = [0];
        let peeked =
            self.within_limits(eviction, async { Some(timeout(SSH_IF_SILENT_FOR, stream.peek(&mut first)).await) });
        match peeked.await? {
            Ok(peeked) => peeked.ok().map(|_| first == [FIRST_BYTE_OF_SSH]),
            Err(_) => Some(true),
        }
    }

    /// Its login waits for a person, so it counts as a link from the start. As a handshake it would slow QUIC's.
    fn pass_to_ssh(
        &self,
        stream: TcpStream,
        ip: IpAddr,
        eviction: Arc<ConnectionEviction>,
        socket: QuotaPermit,
    ) -> Option<()> {
        let permits = [socket, self.links.acquire(ip, &eviction)?];
        let origin = LinkOrigin { peer: Peer::Remote(ip.to_canonical()), eviction };
        self.ssh.get()?.send(SshSocket { stream: stream.into_std().ok()?, origin, permits }).ok()
    }

    /// Gives up on a stranger who takes too long, or whose place is needed.
    async fn within_limits<T>(
        &self,
        eviction: &ConnectionEviction,
        step: impl Future<Output = Option<T>>,
    ) -> Option<T> {
        tokio::select! {
            outcome = timeout(HANDSHAKE_TIMEOUT, step) => outcome.ok().flatten(),
            () = self.shutdown.begun() => None,
            () = eviction.evicted.cancelled() => None,
        }
    }

    async fn admit(
        self: Arc<Self>,
        ip: IpAddr,
        eviction: Arc<ConnectionEviction>,
        pending: QuotaPermit,
        handshake: impl Future<Output = io::Result<Connection>>,
    ) {
        let established = async {
            let mut connection = handshake.await.ok()?;
            (connection.reader.read_u8().await.ok()? == FRAMING_VERSION).then_some(connection)
        };
        let connection = self.within_limits(&eviction, established).await;
        drop(pending);
        if let Some(connection) = connection
            && let Some(_permit) = self.links.acquire(ip, &eviction)
        {
            let peer = Peer::Remote(ip.to_canonical());
            let driver = LinkDriver { id: next_host_id(), role: LinkRole::Host, peer, events: self.events.clone() };
            driver.run(connection, eviction, self.shutdown.begun()).await;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::net::{Ipv4Addr, UdpSocket};

    use super::*;

    #[tokio::test]
    async fn an_attempt_that_arrives_already_called_off_leaves_nothing_behind() {
        let (events, _inbox) = tokio::sync::mpsc::channel(1);
        let listener = Listener::bind((Ipv4Addr::LOCALHOST, 0).into(), &HostKey::generate(), events).unwrap();
        let client = quic::client_endpoint(UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap()).unwrap();
        for _ in 0..8 {
            // Dropped before it has sent anything, so its first packet is its close.
            let config = quic::client_config(tls::HostKeyVerifier::new(None));
            drop(client.connect_with(config, listener.addr, tls::PROTOCOL).unwrap());
        }
        let freed = async {
            while listener.endpoint.stats().accepted_handshakes < 8 || listener.endpoint.open_connections() > 0 {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        };
        assert!(timeout(Duration::from_secs(30), freed).await.is_ok(), "{:?}", listener.endpoint.stats());
    }
}
