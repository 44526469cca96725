//! Real sockets on loopback, with faults from the relay.

mod addresses;
mod dialling;
mod links;
mod outages;

use std::net::SocketAddr;
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::mpsc;

use super::relay::{Relay, RelayFaults};
use super::*;
use crate::protocol::{DialError, Fingerprint, Lane, LinkId, Transport};

/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(30);

struct Inbox(mpsc::Receiver<LinkEvent>);

fn inbox() -> (LinkEventSender, Inbox) {
    let (events, inbox) = mpsc::channel(64);
    (events, Inbox(inbox))
}

impl Inbox {
    async fn next(&mut self) -> LinkEvent {
        tokio::time::timeout(PATIENCE, self.0.recv()).await.expect("no event came").unwrap()
    }

    async fn opened(&mut self) -> Link {
        match self.next().await {
            LinkEvent::Opened { link, .. } => link,
            other => panic!("expected a link, got {other:?}"),
        }
    }

    async fn failed(&mut self) -> DialError {
        match self.next().await {
            LinkEvent::DialFailed { error, .. } => error,
            other => panic!("expected a failure, got {other:?}"),
        }
    }

    /// `None` when the link closes.
    async fn received(&mut self) -> Option<Bytes> {
        match self.next().await {
            LinkEvent::Received { bytes, .. } => Some(bytes),
            LinkEvent::Closed { .. } => None,
            other => panic!("expected a message, got {other:?}"),
        }
    }
}

fn loopback() -> SocketAddr {
    ([127, 0, 0, 1], 0).into()
}

fn listen(host_key: &HostKey) -> (Listener, Inbox) {
    let (events, inbox) = inbox();
    (Listener::bind(loopback(), host_key, events).unwrap(), inbox)
}

fn dial(address: impl Into<Address>, transport: Transport, pin: Option<Fingerprint>) -> (Dialer, Inbox) {
    let (events, inbox) = inbox();
    let mut dialer = Dialer::new(address.into(), pin, events);
    dialer.dial(LinkId(1), transport);
    (dialer, inbox)
}

/// A host and a client with a link open between them.
struct Rig {
    host: Inbox,
    client: Inbox,
    to_host: Link,
    to_client: Link,
    relay: Relay,
    listener: Listener,
    dialer: Dialer,
}

impl Rig {
    async fn new(transport: Transport) -> Self {
        let (listener, mut host) = listen(&HostKey::generate());
        let relay = Relay::start(listener.local_addr()).unwrap();
        let (mut dialer, mut client) = dial(relay.addr(), transport, None);
        if transport == Transport::Local {
            dialer.cancel(LinkId(1));
            let (host_events, client_events);
            ((host_events, host), (client_events, client)) = (inbox(), inbox());
            LinkOrigin::local().pair(host_events, client_events, LinkId(1));
        }
        let (to_host, to_client) = (client.opened().await, host.opened().await);
        assert_eq!((to_host.transport(), to_client.transport()), (transport, transport));
        Self { host, client, to_host, to_client, relay, listener, dialer }
    }
}
