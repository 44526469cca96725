//! Carries out a host's calls to other voters.

use std::collections::BTreeMap;

use crate::net::{Dialer, LinkEventSender};
use crate::protocol::{LinkId, MAX_VOTERS, MachineAddress, Transport};

/// Each holds a socket, and the addresses come from other machines.
const MAX_DIALERS: usize = 4 * MAX_VOTERS;

pub(super) struct PeerDialers {
    events: LinkEventSender,
    dialers: BTreeMap<MachineAddress, Dialer>,
}

impl PeerDialers {
    pub fn new(events: LinkEventSender) -> Self {
        Self { events, dialers: BTreeMap::new() }
    }

    pub fn dial(&mut self, id: LinkId, to: MachineAddress, transport: Transport) {
        if self.dialers.len() >= MAX_DIALERS {
            self.dialers.clear();
        }
        let dialer = || Dialer::new(to.socket.into(), Some(to.key), self.events.clone());
        self.dialers.entry(to).or_insert_with(dialer).dial(id, transport);
    }

    pub fn cancel(&mut self, id: LinkId) {
        self.dialers.values_mut().for_each(|dialer| dialer.cancel(id));
    }
}
