//! Which address goes in a host's invites.

use std::net::{Ipv4Addr, SocketAddr};

use crate::host::HostConfig;
use crate::net::{Address, discovery};
use crate::protocol::{Fingerprint, RoomName};

pub(super) struct InviteBuilder {
    pub bound: SocketAddr,
    pub public_address: Option<Address>,
    pub fingerprint: Fingerprint,
}

impl InviteBuilder {
    pub fn invite(&self, room: &RoomName, config: &HostConfig) -> Address {
        let bound = self.bound;
        let reachable = self.public_address.clone().unwrap_or_else(|| {
            if !bound.ip().is_unspecified() {
                return bound.into();
            }
            let own = discovery::local_addresses().into_iter().find(|ip| ip.is_ipv4() || bound.is_ipv6());
            SocketAddr::new(own.unwrap_or(Ipv4Addr::LOCALHOST.into()), bound.port()).into()
        });
        let (fingerprint, secret) = (Some(self.fingerprint), Some(config.room_secret(room)));
        Address { room: Some(room.clone()), fingerprint, secret, ..reachable }
    }
}
