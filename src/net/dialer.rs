//! Carries out a client's dials. Each tries every address that the host may have, by one transport.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tokio::io::AsyncWriteExt;
use tokio::sync::{oneshot, watch};
use tokio::time::{Instant, sleep_until, timeout};

use super::connection::FRAMING_VERSION;
use super::dial_errors::io_failure;
use super::driver::{LinkDriver, LinkRole};
use super::handshake::{ClientUdpEndpoints, CompletedHandshake, shake_hands};
use super::shutdown::{ShutdownReceiver, ShutdownSender};
use super::{Address, LinkEvent, LinkEventSender};
use crate::protocol::{DIAL_LIVES, DialError, Fingerprint, LinkId, Peer, Transport};

/// The age at which a dial has the name resolved again.
const RESOLVE_EVERY: Duration = Duration::from_secs(2);
/// A name gives at most this many addresses, and discovery as many again.
const MAX_ADDRESSES: usize = 8;
/// How long closed QUIC connections get to say so.
const DRAIN_WITHIN: Duration = Duration::from_millis(50);

/// Dropping it ends its attempts and closes its links, without waiting for them.
pub struct Dialer {
    address: Address,
    context: Arc<DialContext>,
    /// Dropping a sender cancels its attempt.
    attempts: BTreeMap<LinkId, oneshot::Sender<()>>,
    lookup: Option<(Instant, std::thread::JoinHandle<()>)>,
    shutdown: ShutdownSender,
}

struct DialContext {
    events: LinkEventSender,
    endpoints: ClientUdpEndpoints,
    targets: watch::Sender<DialTargets>,
}

/// Where the host may be, and the key that it must show.
#[derive(Clone)]
struct DialTargets {
    /// `None` until the first look-up ends.
    resolved: Option<Result<Vec<SocketAddr>, DialError>>,
    /// Like those discovered, it may be a stranger's on this network.
    inside: Option<SocketAddr>,
    discovered: Vec<SocketAddr>,
    pin: Option<Fingerprint>,
}

impl Dialer {
    /// Without a `pin` it holds the host to the invite's fingerprint. Without either, any key will do.
    pub fn new(address: Address, pin: Option<Fingerprint>, events: LinkEventSender) -> Self {
        let pin = pin.or(address.fingerprint);
        let targets =
            DialTargets { resolved: None, inside: address.inside.map(Into::into), discovered: Vec::new(), pin };
        let context = Arc::new(DialContext {
            events,
            endpoints: ClientUdpEndpoints::default(),
            targets: watch::Sender::new(targets),
        });
        Self { address, context, attempts: BTreeMap::new(), lookup: None, shutdown: ShutdownSender::default() }
    }

    /// Starts an attempt, which ends in `Opened` or `DialFailed` unless cancelled.
    pub fn dial(&mut self, id: LinkId, transport: Transport) {
        self.refresh_addresses();
        self.attempts.retain(|_, attempt| !attempt.is_closed());
        let (keep, cancelled) = oneshot::channel();
        self.attempts.insert(id, keep);
        tokio::spawn(self.context.clone().attempt(id, transport, cancelled, self.shutdown.subscribe()));
    }

    /// Ends an attempt without an event. One that has already succeeded still sends its `Opened`.
    pub fn cancel(&mut self, id: LinkId) {
        self.attempts.remove(&id);
    }

    /// Holds the host to this key from now on, in attempts under way too.
    pub fn pin(&mut self, fingerprint: Fingerprint) {
        self.context.targets.send_modify(|targets| targets.pin = Some(fingerprint));
    }

    /// Replaces the addresses found by discovery. Anyone can announce, so they are tried only with a pin.
    pub fn also_try(&mut self, mut addresses: Vec<SocketAddr>) {
        addresses.truncate(MAX_ADDRESSES);
        self.context.targets.send_modify(|targets| targets.discovered = addresses);
    }

    /// Ends the attempts, delivers what its links have queued, and closes them.
    pub async fn close(mut self) {
        self.attempts.clear();
        self.shutdown.shut_down().await;
        _ = timeout(DRAIN_WITHIN, self.context.endpoints.drain()).await;
    }

    fn refresh_addresses(&mut self) {
        if let Some(mut found) = self.address.link_local_targets(super::discovery::link_local_interfaces) {
            found.truncate(MAX_ADDRESSES);
            return self.context.targets.send_modify(|targets| targets.resolved = Some(Ok(found)));
        }
        let Address { host, port, .. } = self.address.clone();
        if let Ok(ip) = host.parse::<IpAddr>() {
            return self
                .context
                .targets
                .send_modify(|targets| targets.resolved = Some(Ok(vec![dialable((ip, port).into())])));
        }
        if self.lookup.as_ref().is_some_and(|(began, thread)| !thread.is_finished() || began.elapsed() < RESOLVE_EVERY)
        {
            return;
        }
        let targets = self.context.targets.clone();
        // A thread of tokio's blocking pool would keep the program from ending while a resolver is silent.
        let thread = std::thread::Builder::new().name("resolve".into()).spawn(move || {
            let found = (host.as_str(), port).to_socket_addrs();
            targets.send_modify(|targets| match found {
                Ok(found) => targets.resolved = Some(Ok(found.take(MAX_ADDRESSES).map(dialable).collect())),
                // An outage takes the resolver with it: the last answer stands.
                Err(_) => _ = targets.resolved.get_or_insert(Err(DialError::UnknownName(host))),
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

impl DialContext {
    async fn attempt(
        self: Arc<Self>,
        id: LinkId,
        transport: Transport,
        cancelled: oneshot::Receiver<()>,
        shutdown: ShutdownReceiver,
    ) {
        let outcome = tokio::select! {
            biased;
            _ = cancelled => return,
            outcome = Box::pin(self.connect(transport)) => outcome,
        };
        match outcome {
            Ok(CompletedHandshake { connection, ip, fingerprint }) => {
                let role = LinkRole::Client(Some(fingerprint));
                let driver = LinkDriver { id, role, peer: Peer::Remote(ip), events: self.events.clone() };
                driver.run(connection, Arc::default(), shutdown.begun()).await;
            }
            Err(error) => _ = self.events.send(LinkEvent::DialFailed { id, error }).await,
        }
    }

    async fn connect(&self, transport: Transport) -> Result<CompletedHandshake, DialError> {
        let mut reached = self.race(transport).await?;
        if self.targets.borrow().pin.is_some_and(|pin| pin != reached.fingerprint) {
            return Err(DialError::KeyChanged { found: reached.fingerprint });
        }
        reached.connection.writer.write_u8(FRAMING_VERSION).await.map_err(io_failure)?;
        reached.connection.writer.flush().await.map_err(io_failure)?;
        Ok(reached)
    }

    /// Addresses that become known while it runs join the race.
    async fn race(&self, transport: Transport) -> Result<CompletedHandshake, DialError> {
        let deadline = Instant::now() + DIAL_LIVES;
        let mut updates = self.targets.subscribe();
        let mut tried = BTreeSet::new();
        let mut handshakes = FuturesUnordered::new();
        let mut failure = None;
        loop {
            let DialTargets { resolved, inside, discovered, pin } = updates.borrow_and_update().clone();
            let named = resolved.iter().flatten().flatten().map(|&target| (target, true));
            let discovered =
                inside.into_iter().chain(discovered).filter(|_| pin.is_some()).map(|target| (target, false));
            for (target, is_named) in named.chain(discovered).filter(|&(target, _)| tried.insert(target)) {
                let handshake = shake_hands(target, transport, pin, &self.endpoints);
                handshakes.push(handshake.map(move |outcome| (outcome, is_named)));
            }
            if handshakes.is_empty() && (resolved.is_some() || Instant::now() >= deadline) {
                return Err(failure.or(resolved.and_then(Result::err)).unwrap_or(DialError::NoAnswer));
            }
            tokio::select! {
                Some((outcome, is_named)) = handshakes.next() => match outcome {
                    Ok(reached) => return Ok(reached),
                    // What a merely announced address does says nothing about our host.
                    Err(error) => failure = failure.max(is_named.then_some(error)),
                },
                _ = updates.changed() => {}
                () = sleep_until(deadline), if handshakes.is_empty() => {}
            }
        }
    }
}
