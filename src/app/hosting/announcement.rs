//! Keeps the default room's entry in the local network's list of games up to date.

use std::net::SocketAddr;

use crate::host::Host;
use crate::net::discovery::{GameListing, LanAnnouncer};
use crate::protocol::{Fingerprint, Name, Presence, RoomName};

pub(super) struct LanAnnouncement {
    name: Name,
    announcer: LanAnnouncer,
}

impl LanAnnouncement {
    /// `None` if there is no network to announce on. The host works without it.
    pub fn start(name: &Name, bound: SocketAddr, fingerprint: Fingerprint, host: &Host) -> Option<Self> {
        let started = LanAnnouncer::start(bound, fingerprint, listing(host, name));
        let announcer = started.inspect_err(|error| tracing::warn!(%error, "not announced")).ok()??;
        Some(Self { name: name.clone(), announcer })
    }

    pub fn update(&mut self, host: &Host) {
        if let Err(error) = self.announcer.update(listing(host, &self.name)) {
            tracing::debug!(%error, "the announcement was not updated");
        }
    }
}

fn listing(host: &Host, name: &Name) -> GameListing {
    let (config, room) = (host.config(), RoomName::default());
    let empty = GameListing { name: name.clone(), room, players: 0, seats: config.seats, rules: config.rules.set };
    let Some(status) = host.status().into_iter().find(|status| status.room == empty.room) else { return empty };
    let taken = status.seats.iter().filter(|seat| matches!(seat.presence, Presence::Connected | Presence::Away(_)));
    GameListing { players: taken.map(|_| 1).sum(), seats: status.capacity, rules: status.rules.set, ..empty }
}
