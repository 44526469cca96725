//! Carries out a client's dials: within the process, or to a host's address and wherever discovery finds its key.

use super::SessionDestination;
use crate::app::dialers::{MachineDialer, VoterDialers};
use crate::app::hosting::InProcessHostEndpoint;
use crate::client::DialRequest;
use crate::net::LinkEventSender;
use crate::protocol::{Fingerprint, LinkId, MachineAddress};

pub(super) struct HostConnector {
    events: LinkEventSender,
    first: FirstHost,
    /// Other machines on the run's list of voters.
    voters: VoterDialers,
}

/// The host that the session was started for.
enum FirstHost {
    Local(InProcessHostEndpoint),
    Remote(MachineDialer),
}

impl HostConnector {
    pub fn new(destination: &SessionDestination, pin: Option<Fingerprint>, events: LinkEventSender) -> Self {
        let first = match destination {
            SessionDestination::Local(endpoint) => FirstHost::Local(endpoint.clone()),
            SessionDestination::Remote(address) => FirstHost::Remote(MachineDialer::new(address, pin, &events)),
        };
        Self { voters: VoterDialers::new(events.clone()), events, first }
    }

    /// The first host is dialled as the player named it, which may work where its listed address does not.
    pub fn dial(&mut self, id: LinkId, request: DialRequest, own_host: Option<&InProcessHostEndpoint>) {
        let pair = |local: &InProcessHostEndpoint| local.origin.pair(local.events.clone(), self.events.clone(), id);
        let is_for = |key| request.to.is_none_or(|to| Some(to.key) == key);
        let remote = match (&mut self.first, own_host, request.to) {
            (_, Some(own), Some(to)) if to.key == own.fingerprint => return pair(own),
            (FirstHost::Local(endpoint), ..) if is_for(Some(endpoint.fingerprint)) => return pair(endpoint),
            (FirstHost::Remote(remote), ..) if is_for(remote.pinned_key()) => remote,
            (.., Some(voter)) => self.voters.to(voter),
            (.., None) => return,
        };
        if request.search_lan {
            remote.search_lan();
        }
        remote.dial(id, request.transport);
    }

    /// Whether links with this key come from dials that demanded it, and not from the first host's address.
    pub fn is_voter(&self, key: Fingerprint) -> bool {
        self.voters.has_key(key)
    }

    fn remotes(&mut self) -> impl Iterator<Item = &mut MachineDialer> {
        let first = if let FirstHost::Remote(remote) = &mut self.first { Some(remote) } else { None };
        first.into_iter().chain(self.voters.iter_mut())
    }

    pub fn cancel(&mut self, id: LinkId) {
        self.remotes().for_each(|remote| remote.cancel(id));
    }

    pub fn pin(&mut self, key: Fingerprint) {
        if let FirstHost::Remote(remote) = &mut self.first {
            remote.pin(key);
        }
    }

    /// Empty if the client has only ever dialled this machine.
    pub fn games_nearby(&mut self) -> Vec<MachineAddress> {
        self.remotes().next().map(MachineDialer::games_nearby).unwrap_or_default()
    }

    pub fn stop_searching(&mut self) {
        self.remotes().for_each(MachineDialer::stop_searching);
    }

    pub async fn close(self) {
        let first = if let FirstHost::Remote(remote) = self.first { Some(remote) } else { None };
        let remotes = first.into_iter().chain(self.voters.into_dialers()).map(MachineDialer::close);
        // The two tasks of a local link need a turn each to pass a goodbye on.
        let local = tokio::time::sleep(std::time::Duration::from_millis(10));
        tokio::join!(futures_util::future::join_all(remotes), local);
    }
}
