//! Carries out a client's dials: within the process, or to the host's address and wherever discovery finds its key.

use std::net::IpAddr;

use super::SessionDestination;
use crate::client::DialRequest;
use crate::net::discovery::LanBrowser;
use crate::net::{Dialer, LinkEventSender, LinkOrigin};
use crate::protocol::{Fingerprint, LinkId};

pub(super) enum HostConnector {
    Local { origin: LinkOrigin, host: LinkEventSender, client: LinkEventSender },
    Remote(Box<RemoteConnector>),
}

pub(super) struct RemoteConnector {
    dialer: Dialer,
    pin: Option<Fingerprint>,
    /// A host on this machine's loopback cannot have moved.
    may_move: bool,
    search: Option<LanBrowser>,
}

impl HostConnector {
    pub fn new(destination: &SessionDestination, pin: Option<Fingerprint>, events: LinkEventSender) -> Self {
        match destination {
            SessionDestination::Local(endpoint) => {
                Self::Local { origin: endpoint.origin.clone(), host: endpoint.events.clone(), client: events }
            }
            SessionDestination::Remote(address) => {
                let is_here = |ip: IpAddr| ip.to_canonical().is_loopback() || ip.is_unspecified();
                let may_move = address.host != "localhost" && !address.host.parse().is_ok_and(is_here);
                let dialer = Dialer::new(address.clone(), pin, events);
                Self::Remote(Box::new(RemoteConnector { dialer, pin, may_move, search: None }))
            }
        }
    }

    pub fn dial(&mut self, id: LinkId, request: DialRequest) {
        match self {
            Self::Local { origin, host, client } => origin.pair(host.clone(), client.clone(), id),
            Self::Remote(remote) => {
                if request.search_lan {
                    remote.search_lan();
                }
                remote.dialer.dial(id, request.transport);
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

    pub fn stop_searching(&mut self) {
        let Self::Remote(remote) = self else { return };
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
    fn search_lan(&mut self) {
        let Some(pin) = self.pin.filter(|_| self.may_move) else { return };
        if self.search.is_none() {
            self.search = LanBrowser::start().ok();
        }
        let found = self.search.as_ref().map(|search| search.addresses_of(pin)).unwrap_or_default();
        if !found.is_empty() {
            self.dialer.also_try(found);
        }
    }
}
