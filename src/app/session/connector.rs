//! Carries out a client's dials: within the process, or to a host's address and wherever discovery finds its key.

use std::collections::BTreeMap;
use std::net::IpAddr;

use super::SessionDestination;
use crate::app::hosting::InProcessHostEndpoint;
use crate::client::DialRequest;
use crate::net::discovery::LanBrowser;
use crate::net::{Address, Dialer, LinkEventSender};
use crate::protocol::{Fingerprint, LinkId, MAX_VOTERS, MachineAddress};

/// Each holds a socket, and the addresses come from a host.
const MAX_VOTERS_DIALLED: usize = 4 * MAX_VOTERS;

pub(super) struct HostConnector {
    events: LinkEventSender,
    first: FirstHost,
    /// Other machines on the run's list of voters.
    voters: BTreeMap<MachineAddress, RemoteConnector>,
}

/// The host that the session was started for.
enum FirstHost {
    Local(InProcessHostEndpoint),
    Remote(RemoteConnector),
}

struct RemoteConnector {
    dialer: Dialer,
    pin: Option<Fingerprint>,
    /// A host on this machine's loopback cannot have moved.
    may_move: bool,
    search: Option<LanBrowser>,
}

impl HostConnector {
    pub fn new(destination: &SessionDestination, pin: Option<Fingerprint>, events: LinkEventSender) -> Self {
        let first = match destination {
            SessionDestination::Local(endpoint) => FirstHost::Local(endpoint.clone()),
            SessionDestination::Remote(address) => FirstHost::Remote(RemoteConnector::new(address, pin, &events)),
        };
        Self { events, first, voters: BTreeMap::new() }
    }

    /// The first host is dialled as the player named it, which may work where its listed address does not.
    pub fn dial(&mut self, id: LinkId, request: DialRequest, own_host: Option<&InProcessHostEndpoint>) {
        let pair = |local: &InProcessHostEndpoint| local.origin.pair(local.events.clone(), self.events.clone(), id);
        let is_for = |key| request.to.is_none_or(|to| Some(to.key) == key);
        match (&mut self.first, own_host, request.to) {
            (_, Some(own), Some(to)) if to.key == own.fingerprint => pair(own),
            (FirstHost::Local(endpoint), ..) if is_for(Some(endpoint.fingerprint)) => pair(endpoint),
            (FirstHost::Remote(remote), ..) if is_for(remote.pin) => remote.dial(id, request),
            (.., to) => {
                if self.voters.len() >= MAX_VOTERS_DIALLED {
                    self.voters.retain(|known, _| Some(*known) == to);
                }
                let connector =
                    |to: &MachineAddress| RemoteConnector::new(&to.socket.into(), Some(to.key), &self.events);
                to.into_iter().for_each(|to| self.voters.entry(to).or_insert_with_key(connector).dial(id, request));
            }
        }
    }

    /// Whether links with this key come from dials that demanded it, and not from the first host's address.
    pub fn is_voter(&self, key: Fingerprint) -> bool {
        self.voters.keys().any(|voter| voter.key == key)
    }

    fn remotes(&mut self) -> impl Iterator<Item = &mut RemoteConnector> {
        let first = if let FirstHost::Remote(remote) = &mut self.first { Some(remote) } else { None };
        first.into_iter().chain(self.voters.values_mut())
    }

    pub fn cancel(&mut self, id: LinkId) {
        self.remotes().for_each(|remote| remote.dialer.cancel(id));
    }

    pub fn pin(&mut self, key: Fingerprint) {
        if let FirstHost::Remote(remote) = &mut self.first {
            remote.pin = Some(key);
            remote.dialer.pin(key);
        }
    }

    pub fn stop_searching(&mut self) {
        // Ending a search waits for its thread, and the player should not.
        for search in self.remotes().filter_map(|remote| remote.search.take()) {
            std::thread::spawn(move || drop(search));
        }
    }

    pub async fn close(self) {
        let first = if let FirstHost::Remote(remote) = self.first { Some(remote) } else { None };
        let remotes = first.into_iter().chain(self.voters.into_values()).map(|remote| remote.dialer.close());
        // The two tasks of a local link need a turn each to pass a goodbye on.
        let local = tokio::time::sleep(std::time::Duration::from_millis(10));
        tokio::join!(futures_util::future::join_all(remotes), local);
    }
}

impl RemoteConnector {
    fn new(address: &Address, pin: Option<Fingerprint>, events: &LinkEventSender) -> Self {
        let is_here = |ip: IpAddr| ip.to_canonical().is_loopback() || ip.is_unspecified();
        let may_move = address.host != "localhost" && !address.host.parse().is_ok_and(is_here);
        Self { dialer: Dialer::new(address.clone(), pin, events.clone()), pin, may_move, search: None }
    }

    fn dial(&mut self, id: LinkId, request: DialRequest) {
        if request.search_lan {
            self.search_lan();
        }
        self.dialer.dial(id, request.transport);
    }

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
