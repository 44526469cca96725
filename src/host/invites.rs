//! Each room's invite, and who may join without it.

use std::collections::{BTreeMap, BTreeSet};

use super::locality::LocalNetwork;
use crate::protocol::{Peer, RoomName, RoomSecret, Secret};

pub(super) struct RoomInvites {
    key: Secret<32>,
    /// How often each room's invite has been revoked.
    revocations: BTreeMap<RoomName, u32>,
    /// Rooms that took over a run with a password. This host cannot check that password, so it asks for the invite.
    invite_only: BTreeSet<RoomName>,
    local_network: LocalNetwork,
}

impl RoomInvites {
    pub fn new(key: Secret<32>) -> Self {
        Self { key, revocations: BTreeMap::new(), invite_only: BTreeSet::new(), local_network: LocalNetwork::default() }
    }

    pub fn secret(&self, room: &RoomName) -> RoomSecret {
        let revocations = self.revocations.get(room).map(|count| format!("/{count}")).unwrap_or_default();
        Secret::derive("room secret", &[&self.key.0, format!("{room}{revocations}").as_bytes()])
    }

    pub fn revoke(&mut self, room: &RoomName) {
        let count = self.revocations.entry(room.clone()).or_default();
        *count = count.wrapping_add(1);
    }

    pub fn revocations(&self) -> &BTreeMap<RoomName, u32> {
        &self.revocations
    }

    pub fn restore(&mut self, revocations: BTreeMap<RoomName, u32>) {
        self.revocations = revocations;
    }

    /// Says whether even a newcomer from the local network needs this room's invite, for its later runs too.
    pub fn set_required(&mut self, room: &RoomName, is_required: bool) {
        if is_required {
            self.invite_only.insert(room.clone());
        } else {
            self.invite_only.remove(room);
        }
    }

    pub fn is_required(&self, room: &RoomName) -> bool {
        self.invite_only.contains(room)
    }

    /// Returns whether the network differs from the last.
    pub fn set_local_network(&mut self, network: LocalNetwork) -> bool {
        std::mem::replace(&mut self.local_network, network) != self.local_network
    }

    pub fn is_local(&self, peer: Peer) -> bool {
        self.local_network.contains(peer)
    }
}
