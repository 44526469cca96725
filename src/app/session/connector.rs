//! How a session's attempts reach its host, wherever that has moved to.

use std::net::IpAddr;

use super::Destination;
use crate::net::discovery::LanBrowser;
use crate::net::{self, Dialer, LinkEventSender};
use crate::protocol::{Fingerprint, LinkId};

/// Attempts without an answer after which the host is looked for on the local network: about a second.
const SEARCH_AFTER_DIALS: u32 = 4;

pub(super) enum Connector {
    Local { host: LinkEventSender, client: LinkEventSender },
    Remote(Box<RemoteConnector>),
}

pub(super) struct RemoteConnector {
    dialer: Dialer,
    pin: Option<Fingerprint>,
    /// A host on this machine's loopback cannot have moved.
    may_move: bool,
    unanswered: u32,
    search: Option<LanBrowser>,
}

impl Connector {
    pub fn new(destination: &Destination, pin: Option<Fingerprint>, events: LinkEventSender) -> Self {
        match destination {
            Destination::Local(endpoint, _) => Self::Local { host: endpoint.events.clone(), client: events },
            Destination::Remote(address) => {
                let is_here = |ip: IpAddr| ip.to_canonical().is_loopback() || ip.is_unspecified();
                let may_move = address.host != "localhost" && !address.host.parse().is_ok_and(is_here);
                let dialer = Dialer::new(address.clone(), pin, events);
                Self::Remote(Box::new(RemoteConnector { dialer, pin, may_move, unanswered: 0, search: None }))
            }
        }
    }

    pub fn dial(&mut self, id: LinkId) {
        match self {
            Self::Local { host, client } => net::pair(host.clone(), client.clone(), id),
            Self::Remote(remote) => {
                remote.look_around();
                remote.dialer.dial(id);
            }
        }
    }

    pub fn cancel(&mut self, id: LinkId) {
        if let Self::Remote(remote) = self {
            remote.dialer.cancel(id);
        }
    }

    pub fn pin(&mut self, key: Fingerprint) {
        if let Self::Remote(remote) = self {
            remote.pin = Some(key);
            remote.dialer.pin(key);
        }
    }

    /// The host is answering again.
    pub fn found(&mut self) {
        let Self::Remote(remote) = self else { return };
        remote.unanswered = 0;
        // Ending a search waits for its thread, and the player should not.
        if let Some(search) = remote.search.take() {
            std::thread::spawn(move || drop(search));
        }
    }

    pub async fn close(self) {
        match self {
            // The two tasks of a local link need a turn each to pass a goodbye on.
            Self::Local { .. } => tokio::time::sleep(std::time::Duration::from_millis(10)).await,
            Self::Remote(remote) => remote.dialer.close().await,
        }
    }
}

impl RemoteConnector {
    fn look_around(&mut self) {
        let Some(pin) = self.pin.filter(|_| self.may_move) else { return };
        self.unanswered = self.unanswered.saturating_add(1);
        if self.unanswered == SEARCH_AFTER_DIALS {
            self.search = LanBrowser::start().ok();
        }
        let found = self.search.as_ref().map(|search| search.addresses_of(pin)).unwrap_or_default();
        if !found.is_empty() {
            self.dialer.also_try(found);
        }
    }
}
