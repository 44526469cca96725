//! Ports, relays, and peers that speak the transport but need not behave.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener, UdpSocket};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

use bytes::Bytes;
use emberline::net::relay::Relay;
use emberline::net::{Dialer, HostKey, Link, LinkEvent, Listener};
use emberline::protocol::{LinkId, Transport};
use tokio::runtime::Runtime;
use tokio::sync::mpsc;

use super::wait_for;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

/// A free port that stays free while its host is down.
///
/// It lies below the range that the system hands out, and other tests see its odd neighbour taken.
pub struct Port {
    pub addr: SocketAddr,
    _neighbour: TcpListener,
}

impl Port {
    pub fn claim() -> Self {
        Self::claim_on(Ipv4Addr::LOCALHOST.into())
    }

    pub fn claim_on(ip: IpAddr) -> Self {
        static CLAIMS: AtomicU32 = AtomicU32::new(0);
        wait_for("a free port", || {
            let place = std::process::id().wrapping_mul(97).wrapping_add(CLAIMS.fetch_add(1, Ordering::Relaxed));
            let addr = SocketAddr::new(ip, 20_000 + 2 * (place % 6_000) as u16);
            let neighbour = TcpListener::bind((ip, addr.port() + 1)).ok()?;
            let is_free = TcpListener::bind(addr).is_ok() && UdpSocket::bind(addr).is_ok();
            is_free.then_some(Self { addr, _neighbour: neighbour })
        })
    }
}

pub fn relay(target: SocketAddr) -> Relay {
    let _runtime = RUNTIME.enter();
    Relay::start(target).unwrap()
}

/// It reads from the network only as far as its events are taken.
pub struct RawPeer {
    events: mpsc::Receiver<LinkEvent>,
    _dialer: Option<Dialer>,
    _listener: Option<Listener>,
}

impl RawPeer {
    #[track_caller]
    pub fn dial(host: SocketAddr) -> (Self, Link) {
        Self::dial_by(Transport::Quic, host)
    }

    #[track_caller]
    pub fn dial_by(transport: Transport, host: SocketAddr) -> (Self, Link) {
        let _runtime = RUNTIME.enter();
        wait_for("a link", || {
            let (sender, events) = mpsc::channel(1);
            let mut dialer = Dialer::new(host.into(), None, sender);
            dialer.dial(LinkId(1), transport);
            let mut peer = Self { events, _dialer: Some(dialer), _listener: None };
            if let LinkEvent::Opened { link, .. } = peer.event() { Some((peer, link)) } else { None }
        })
    }

    /// A host with a key of its own.
    pub fn listen(addr: SocketAddr) -> Self {
        let _runtime = RUNTIME.enter();
        let (sender, events) = mpsc::channel(64);
        let listener = Listener::bind(addr, &HostKey::generate(), sender).unwrap();
        Self { events, _dialer: None, _listener: Some(listener) }
    }

    pub fn try_event(&mut self) -> Option<LinkEvent> {
        self.events.try_recv().ok()
    }

    #[track_caller]
    pub fn event(&mut self) -> LinkEvent {
        wait_for("a link event", || self.try_event())
    }

    /// All that arrives until the other side hangs up.
    #[track_caller]
    pub fn last_words(&mut self) -> Vec<Bytes> {
        let mut words = Vec::new();
        while let LinkEvent::Received { bytes, .. } = self.event() {
            words.push(bytes);
        }
        words
    }
}
