//! Dials other machines, for a client or for a host that calls its voters.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;

use crate::net::discovery::LanBrowser;
use crate::net::{Address, Dialer, LinkEventSender};
use crate::protocol::{Fingerprint, LinkId, MAX_VOTERS, MachineAddress, Transport};

/// Each dialer holds a socket, and the addresses come from other machines.
const MAX_VOTERS_DIALLED: usize = 4 * MAX_VOTERS;

/// Dials one machine at its address, and wherever discovery finds its key.
pub struct MachineDialer {
    dialer: Dialer,
    pin: Option<Fingerprint>,
    /// A host on this machine's loopback cannot have moved.
    may_move: bool,
    search: Option<Arc<LanBrowser>>,
}

impl MachineDialer {
    pub fn new(address: &Address, pin: Option<Fingerprint>, events: &LinkEventSender) -> Self {
        let is_here = |ip: IpAddr| ip.to_canonical().is_loopback() || ip.is_unspecified();
        let may_move = address.host != "localhost" && !address.host.parse().is_ok_and(is_here);
        Self { dialer: Dialer::new(address.clone(), pin, events.clone()), pin, may_move, search: None }
    }

    pub fn pinned_key(&self) -> Option<Fingerprint> {
        self.pin
    }

    pub fn pin(&mut self, key: Fingerprint) {
        self.pin = Some(key);
        self.dialer.pin(key);
    }

    pub fn dial(&mut self, id: LinkId, transport: Transport) {
        self.dialer.dial(id, transport);
    }

    pub fn cancel(&mut self, id: LinkId) {
        self.dialer.cancel(id);
    }

    fn browser(&mut self) -> Option<&LanBrowser> {
        if self.search.is_none() && self.may_move {
            self.search = LanBrowser::shared().ok();
        }
        self.search.as_deref()
    }

    /// Every host that the local network announces, as far as is known yet.
    pub fn games_nearby(&mut self) -> Vec<MachineAddress> {
        let games = self.browser().map(LanBrowser::games).unwrap_or_default().into_iter();
        games
            .filter_map(|game| {
                Some(MachineAddress { key: game.address.fingerprint?, socket: *game.addresses.first()? })
            })
            .collect()
    }

    pub fn search_lan(&mut self) {
        let Some(pin) = self.pin else { return };
        let found = self.browser().map(|search| search.addresses_of(pin)).unwrap_or_default();
        if !found.is_empty() {
            self.dialer.also_try(found);
        }
    }

    pub fn stop_searching(&mut self) {
        // Ending a search waits for its thread, and the player should not.
        if let Some(search) = self.search.take() {
            std::thread::spawn(move || drop(search));
        }
    }

    pub async fn close(self) {
        self.dialer.close().await;
    }
}

/// A dialer for each of a run's voters that has been dialled.
pub struct VoterDialers {
    events: LinkEventSender,
    dialers: BTreeMap<MachineAddress, MachineDialer>,
}

impl VoterDialers {
    pub fn new(events: LinkEventSender) -> Self {
        Self { events, dialers: BTreeMap::new() }
    }

    /// The dialer for `voter`. When there are too many, the others are dropped, which closes their links.
    pub fn to(&mut self, voter: MachineAddress) -> &mut MachineDialer {
        if self.dialers.len() >= MAX_VOTERS_DIALLED {
            self.dialers.retain(|known, _| *known == voter);
        }
        let dialer = || MachineDialer::new(&voter.socket.into(), Some(voter.key), &self.events);
        self.dialers.entry(voter).or_insert_with(dialer)
    }

    pub fn has_key(&self, key: Fingerprint) -> bool {
        self.dialers.keys().any(|voter| voter.key == key)
    }

    pub fn cancel(&mut self, id: LinkId) {
        self.iter_mut().for_each(|dialer| dialer.cancel(id));
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut MachineDialer> {
        self.dialers.values_mut()
    }

    pub fn into_dialers(self) -> impl Iterator<Item = MachineDialer> {
        self.dialers.into_values()
    }
}
