//! Keeps the default room's entry in the local network's list of games up to date.

use std::net::SocketAddr;

use crate::host::{Host, LanPresence};
use crate::net::discovery::{GameListing, LanAnnouncer};
use crate::protocol::{Fingerprint, Name, Presence, RoomName};

pub(super) struct LanAnnouncement {
    name: Name,
    bound: SocketAddr,
    fingerprint: Fingerprint,
    presence: Option<LanPresence>,
    /// `Some(None)` if there is no network to announce on. The host works without it.
    announcer: Option<Option<LanAnnouncer>>,
}

impl LanAnnouncement {
    pub fn start(name: &Name, bound: SocketAddr, fingerprint: Fingerprint, host: &Host) -> Self {
        let mut announcement = Self { name: name.clone(), bound, fingerprint, presence: None, announcer: None };
        announcement.update(host);
        announcement
    }

    /// A copy of a run comes and goes with no notice.
    pub fn is_outdated(&self, host: &Host) -> bool {
        self.presence != host.lan_presence()
    }

    pub fn update(&mut self, host: &Host) {
        self.presence = host.lan_presence();
        let listing = (self.presence == Some(LanPresence::Game)).then(|| listing(host, &self.name));
        match &mut self.announcer {
            announcer if self.presence.is_none() => {
                // Ending an announcement waits for its thread, and a tick should not.
                announcer.take().into_iter().for_each(|ended| _ = std::thread::spawn(move || drop(ended)));
            }
            None => {
                let started = LanAnnouncer::start(self.bound, self.fingerprint, listing);
                self.announcer =
                    Some(started.inspect_err(|error| tracing::warn!(%error, "not announced")).ok().flatten());
            }
            Some(Some(announcer)) => {
                if let Err(error) = announcer.update(listing) {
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
