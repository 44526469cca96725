//! Each room's invite, and who may join without it.

use std::collections::{BTreeMap, BTreeSet};

use super::locality::LocalNetwork;
use super::run::RoomPrivacy;
use super::stored::SavedHostState;
use crate::protocol::{Peer, RoomName, RoomSecret, Secret};

pub(super) const MAX_PRIVATE_ROOMS: usize = 1_000;

pub(super) struct RoomInvites {
    key: Secret<32>,
    /// How often each room's invite has been revoked.
    revocations: BTreeMap<RoomName, u32>,
    reset_at: Option<u64>,
    /// Rooms that took over a run with a password. This host cannot check that password, so it asks for the invite.
    invite_only: BTreeSet<RoomName>,
    /// Made so by whoever runs the host.
    private: BTreeSet<RoomName>,
    local_network: LocalNetwork,
}

impl RoomInvites {
    pub fn new(key: Secret<32>) -> Self {
        Self {
            key,
            revocations: BTreeMap::new(),
            reset_at: None,
            invite_only: BTreeSet::new(),
            private: BTreeSet::new(),
            local_network: LocalNetwork::default(),
        }
    }

    pub fn secret(&self, room: &RoomName, privacy: RoomPrivacy) -> RoomSecret {
        let revocations = self.revocations.get(room).map(|count| format!("/{count}")).unwrap_or_default();
        let reset = self.reset_at.map(|time| format!("@{time}")).unwrap_or_default();
        let privacy = match privacy {
            RoomPrivacy::Listed => String::new(),
            RoomPrivacy::ByCrew(number) => format!("!{number}"),
            RoomPrivacy::ByHost => "!".to_owned(),
        };
        Secret::derive("room secret", &[&self.key.0, format!("{room}{revocations}{reset}{privacy}").as_bytes()])
    }

    pub fn revoke(&mut self, room: &RoomName) {
        let count = self.revocations.entry(room.clone()).or_default();
        *count = count.wrapping_add(1);
    }

    /// The part of a host's state that its invites follow from.
    pub fn state(&self) -> SavedHostState {
        let (revocations, private_rooms) = (self.revocations.clone(), self.private.clone());
        SavedHostState { revocations, private_rooms, invites_reset_at: self.reset_at, ..Default::default() }
    }

    pub fn restore(&mut self, state: &SavedHostState) {
        (self.revocations, self.reset_at) = (state.revocations.clone(), state.invites_reset_at);
        self.private = state.private_rooms.clone();
    }

    /// False if there are too many private rooms for another.
    pub fn set_private(&mut self, room: &RoomName, is_private: bool) -> bool {
        if !is_private {
            self.private.remove(room);
        } else if self.private.len() < MAX_PRIVATE_ROOMS {
            self.private.insert(room.clone());
        }
        self.is_private(room) == is_private
    }

    pub fn is_private(&self, room: &RoomName) -> bool {
        self.private.contains(room)
    }

    /// From now on even a newcomer from the local network needs this room's invite, for its later runs too.
    pub fn require_in(&mut self, room: &RoomName) {
        self.invite_only.insert(room.clone());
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
