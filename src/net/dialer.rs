//! A client's attempts to reach its host, each a race between every address that the host may have.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tokio::io::AsyncWriteExt;
use tokio::sync::{oneshot, watch};
use tokio::time::{Instant, sleep_until, timeout};

use super::pump::{Closer, Closing, End, FRAMING_VERSION, Side};
use super::quic::RetryPolicy;
use super::route::{Endpoints, Reached, Route, TcpRole};
use super::{Address, DialError, LinkEvent, LinkEventSender, Transport};
use crate::protocol::{DIAL_LIVES, Fingerprint, LinkId, Peer};

/// The age at which a dial has the name resolved again.
const RESOLVE_EVERY: Duration = Duration::from_secs(2);
/// From the name, and as many again from discovery.
const MAX_ADDRESSES: usize = 8;
/// How long closed QUIC connections get to say so.
const DRAIN_WITHIN: Duration = Duration::from_millis(50);
/// Where QUIC has worked, TCP joins only so often: every attempt pending when a link returns costs the host a handshake.
const FALLBACK_EVERY: Duration = Duration::from_millis(900);

/// Dropping it ends its attempts and closes its links, without waiting for them.
pub struct Dialer {
    address: Address,
    shared: Arc<Shared>,
    /// Dropping a sender cancels its attempt.
    attempts: BTreeMap<LinkId, oneshot::Sender<()>>,
    lookup: Option<(Instant, std::thread::JoinHandle<()>)>,
    next_fallback: Instant,
    closer: Closer,
}

struct Shared {
    events: LinkEventSender,
    endpoints: Endpoints,
    known: watch::Sender<Knowledge>,
}

#[derive(Clone)]
struct Knowledge {
    /// `None` until the first look-up ends.
    resolved: Option<Result<Vec<SocketAddr>, DialError>>,
    discovered: Vec<SocketAddr>,
    pin: Option<Fingerprint>,
    last_worked: Option<Transport>,
}

impl Dialer {
    /// Without a `pin` it holds the host to the invite's fingerprint. Without either, any key will do.
    pub fn new(address: Address, pin: Option<Fingerprint>, events: LinkEventSender) -> Self {
        let pin = pin.or(address.fingerprint);
        let known = Knowledge { resolved: None, discovered: Vec::new(), pin, last_worked: None };
        let shared = Arc::new(Shared { events, endpoints: Endpoints::default(), known: watch::Sender::new(known) });
        Self {
            address,
            shared,
            attempts: BTreeMap::new(),
            lookup: None,
            next_fallback: Instant::now(),
            closer: Closer::default(),
        }
    }

    /// Starts an attempt, which ends in `Opened` or `DialFailed` within [`DIAL_LIVES`] unless cancelled.
    pub fn dial(&mut self, id: LinkId) {
        self.refresh_addresses();
        self.attempts.retain(|_, attempt| !attempt.is_closed());
        let retry_policy = if self.attempts.is_empty() { RetryPolicy::Repeatedly } else { RetryPolicy::Once };
        let (keep, cancelled) = oneshot::channel();
        self.attempts.insert(id, keep);
        let tcp = self.tcp_role();
        tokio::spawn(self.shared.clone().attempt(id, tcp, retry_policy, cancelled, self.closer.watch()));
    }

    fn tcp_role(&mut self) -> TcpRole {
        match self.shared.known.borrow().last_worked {
            Some(Transport::Tcp) => TcpRole::Favourite,
            Some(_) if Instant::now() < self.next_fallback => TcpRole::Unused,
            Some(_) => {
                self.next_fallback = Instant::now() + FALLBACK_EVERY;
                TcpRole::Fallback
            }
            None => TcpRole::Fallback,
        }
    }

    /// Ends an attempt without an event. One that has already succeeded still sends its `Opened`.
    pub fn cancel(&mut self, id: LinkId) {
        self.attempts.remove(&id);
    }

    /// Holds the host to this key from now on, in attempts under way too.
    pub fn pin(&mut self, fingerprint: Fingerprint) {
        self.shared.known.send_modify(|known| known.pin = Some(fingerprint));
    }

    /// Replaces the addresses found by discovery. Anyone can announce, so they are tried only with a pin.
    pub fn also_try(&mut self, mut addresses: Vec<SocketAddr>) {
        addresses.truncate(MAX_ADDRESSES);
        self.shared.known.send_modify(|known| known.discovered = addresses);
    }

    /// Ends the attempts, delivers what its links have queued, and closes them.
    pub async fn close(mut self) {
        self.attempts.clear();
        self.closer.close().await;
        _ = timeout(DRAIN_WITHIN, self.shared.endpoints.drain()).await;
    }

    fn refresh_addresses(&mut self) {
        let Address { host, port, .. } = self.address.clone();
        if let Ok(ip) = host.parse::<IpAddr>() {
            return self.shared.known.send_modify(|known| known.resolved = Some(Ok(vec![dialable((ip, port).into())])));
        }
        if self.lookup.as_ref().is_some_and(|(began, thread)| !thread.is_finished() || began.elapsed() < RESOLVE_EVERY)
        {
            return;
        }
        let known = self.shared.known.clone();
        // Not tokio's blocking pool, which would keep the program from ending while a resolver is silent.
        let thread = std::thread::Builder::new().name("resolve".into()).spawn(move || {
            let found = (host.as_str(), port).to_socket_addrs();
            known.send_modify(|known| match found {
                Ok(found) => known.resolved = Some(Ok(found.take(MAX_ADDRESSES).map(dialable).collect())),
                // An outage takes the resolver with it: the last answer stands.
                Err(_) => _ = known.resolved.get_or_insert(Err(DialError::UnknownName(host))),
            });
        });
        self.lookup = thread.ok().map(|thread| (Instant::now(), thread));
    }
}

/// People dial the address that their host says it listens on, wildcard or not.
fn dialable(target: SocketAddr) -> SocketAddr {
    match target.ip().to_canonical() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => (Ipv4Addr::LOCALHOST, target.port()).into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => (Ipv6Addr::LOCALHOST, target.port()).into(),
        IpAddr::V4(ip) => (ip, target.port()).into(),
        IpAddr::V6(_) => target,
    }
}

impl Shared {
    async fn attempt(
        self: Arc<Self>,
        id: LinkId,
        tcp: TcpRole,
        retry_policy: RetryPolicy,
        cancelled: oneshot::Receiver<()>,
        closing: Closing,
    ) {
        let outcome = tokio::select! {
            biased;
            _ = cancelled => return,
            outcome = Box::pin(self.connect(tcp, retry_policy)) => outcome,
        };
        match outcome {
            Ok(Reached { wire, ip, fingerprint }) => {
                self.known.send_modify(|known| known.last_worked = Some(wire.transport()));
                let side = Side::Client(Some(fingerprint));
                let end = End { id, side, peer: Peer::Remote(ip), events: self.events.clone() };
                end.run(wire, Arc::default(), closing.begun()).await;
            }
            Err(error) => _ = self.events.send(LinkEvent::DialFailed { id, error }).await,
        }
    }

    async fn connect(&self, tcp: TcpRole, retry_policy: RetryPolicy) -> Result<Reached, DialError> {
        let mut reached = self.race(tcp, retry_policy).await?;
        if self.known.borrow().pin.is_some_and(|pin| pin != reached.fingerprint) {
            return Err(DialError::KeyChanged { found: reached.fingerprint });
        }
        reached.wire.writer.write_u8(FRAMING_VERSION).await?;
        reached.wire.writer.flush().await?;
        Ok(reached)
    }

    /// Addresses that become known while it runs join the race.
    async fn race(&self, tcp: TcpRole, retry_policy: RetryPolicy) -> Result<Reached, DialError> {
        let deadline = Instant::now() + DIAL_LIVES;
        let mut news = self.known.subscribe();
        let mut tried = BTreeSet::new();
        let mut routes = FuturesUnordered::new();
        let mut failure = None;
        loop {
            let Knowledge { resolved, discovered, pin, .. } = news.borrow_and_update().clone();
            let named = resolved.iter().flatten().flatten().map(|&target| (target, true));
            let discovered = discovered.into_iter().filter(|_| pin.is_some()).map(|target| (target, false));
            for (target, is_named) in named.chain(discovered).filter(|&(target, _)| tried.insert(target)) {
                let route = Route { target, pin, tcp, retry_policy, deadline, endpoints: &self.endpoints };
                routes.push(route.reach().map(move |outcome| (outcome, is_named)));
            }
            if routes.is_empty() && (resolved.is_some() || Instant::now() >= deadline) {
                return Err(failure.or(resolved.and_then(Result::err)).unwrap_or(DialError::NoAnswer));
            }
            tokio::select! {
                Some((outcome, is_named)) = routes.next() => match outcome {
                    Ok(reached) => return Ok(reached),
                    // What a merely announced address does says nothing about our host.
                    Err(error) => failure = failure.max(is_named.then_some(error)),
                },
                _ = news.changed() => {}
                () = sleep_until(deadline), if routes.is_empty() => {}
            }
        }
    }
}
