//! A player or a watcher, as whoever runs the host can tell them from others.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};

use crate::protocol::{Name, Peer, PlayerKey, source_of};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KnownPlayer {
    pub name: Name,
    pub key: Option<PlayerKey>,
    /// `None` for the hosting player, and for one who has not connected since the host started.
    pub address: Option<IpAddr>,
}

impl KnownPlayer {
    pub(super) fn new(name: Name, key: Option<PlayerKey>, peer: Option<Peer>) -> Self {
        Self { name, key, address: if let Some(Peer::Remote(ip)) = peer { Some(ip.to_canonical()) } else { None } }
    }

    /// What limits and bans go by. Loopback is none, since a tunnel brings everyone from there.
    pub(super) fn source(&self) -> Option<IpAddr> {
        self.address.map(source_of).filter(|source| !source.is_loopback())
    }

    pub(super) fn is_called(&self, name: &str) -> bool {
        self.name.to_lowercase() == Name::new(name).to_lowercase()
    }
}
