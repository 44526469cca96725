//! Keeps the default room's entry in the local network's list of games up to date.

use std::net::SocketAddr;

use crate::host::Host;
use crate::net::discovery::{GameListing, LanAnnouncer};
use crate::protocol::{Fingerprint, Name, Presence, RoomName};

pub(super) struct LanAnnouncement {
    name: Name,
    bound: SocketAddr,
    fingerprint: Fingerprint,
    /// `Some(None)` if there is no network to announce on. The host works without it.
    announcer: Option<Option<LanAnnouncer>>,
}

impl LanAnnouncement {
    pub fn start(name: &Name, bound: SocketAddr, fingerprint: Fingerprint, host: &Host) -> Self {
        let mut announcement = Self { name: name.clone(), bound, fingerprint, announcer: None };
        announcement.update(host);
        announcement
    }

    pub fn update(&mut self, host: &Host) {
        match &mut self.announcer {
            announcer if !host.offers_game() || host.is_private(&RoomName::default()) && !host.config().has_hall() => {
                // Ending an announcement waits for its thread, and a tick should not.
                announcer.take().into_iter().for_each(|ended| _ = std::thread::spawn(move || drop(ended)));
            }
            None => {
                let started = LanAnnouncer::start(self.bound, self.fingerprint, listing(host, &self.name));
                self.announcer =
                    Some(started.inspect_err(|error| tracing::warn!(%error, "not announced")).ok().flatten());
            }
            Some(Some(announcer)) => {
                if let Err(error) = announcer.update(listing(host, &self.name)) {
                    tracing::debug!(%error, "the announcement was not updated");
                }
            }
            Some(None) => {}
        }
    }
}

fn listing(host: &Host, name: &Name) -> GameListing {
    let (config, room) = (host.config(), RoomName::default());
    let empty = GameListing { name: name.clone(), room, players: 0, seats: config.seats, rules: config.rules.set };
    let Some(status) = host.listed_status() else {
        return empty;
    };
    let taken = status.seats.iter().filter(|seat| matches!(seat.presence, Presence::Connected | Presence::Away(_)));
    GameListing { players: taken.map(|_| 1).sum(), seats: status.capacity, rules: status.rules.set, ..empty }
}
