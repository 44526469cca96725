//! The client's side of discovery.
//!
//! A standard mDNS search (RFC 6762 §5.2) doubles the time between its queries, and believes an answer for two
//! minutes. It would keep a killed host, and after an outage be slow to find one that moved. So the search here
//! starts afresh every [`ROUND`]. A round sends two queries, a second apart, and each host answers one of them.

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, Weak};
use std::time::Instant;

use mdns_sd::{ServiceDaemon, ServiceEvent};

use super::daemon::{DiscoveryError, MdnsDaemon};
use super::game_list::{FoundGame, GameList, ROUND};
use super::interfaces::interface_addresses;
use super::listing::SERVICE;
use crate::net::lock;
use crate::protocol::Fingerprint;

/// Keeps a list of the games that answer, until dropped. It sends a query a second, so keep it only while it is needed.
pub struct LanBrowser {
    _daemon: MdnsDaemon,
    list: Arc<Mutex<GameList>>,
}

impl LanBrowser {
    fn start() -> Result<Self, DiscoveryError> {
        let (daemon, list) = (MdnsDaemon::start()?, Arc::<Mutex<GameList>>::default());
        let (handle, shared) = (daemon.0.clone(), list.clone());
        // A round fails once the daemon has been shut down.
        let search = move || while search_round(&handle, &shared).is_ok() {};
        std::thread::Builder::new().name("browse".into()).spawn(search).map_err(|e| DiscoveryError(e.to_string()))?;
        Ok(Self { _daemon: daemon, list })
    }

    /// The process's one search, which runs for as long as anyone holds it.
    pub fn shared() -> Result<Arc<Self>, DiscoveryError> {
        static RUNNING: Mutex<Weak<LanBrowser>> = Mutex::new(Weak::new());
        let mut running = lock(&RUNNING);
        let browser = running.upgrade().map_or_else(|| Self::start().map(Arc::new), Ok)?;
        *running = Arc::downgrade(&browser);
        Ok(browser)
    }

    pub fn games(&self) -> Vec<FoundGame> {
        lock(&self.list).games(Instant::now())
    }

    pub fn addresses_of(&self, fingerprint: Fingerprint) -> Vec<SocketAddr> {
        lock(&self.list).addresses_of(fingerprint, Instant::now())
    }
}

fn search_round(daemon: &ServiceDaemon, list: &Mutex<GameList>) -> mdns_sd::Result<()> {
    let (events, end) = (daemon.browse(SERVICE)?, Instant::now() + ROUND);
    let own_addresses = interface_addresses();
    lock(list).own_addresses = own_addresses;
    let mut answered = BTreeSet::new();
    while Instant::now() < end
        && let Ok(event) = events.recv_deadline(end)
    {
        match event {
            ServiceEvent::ServiceResolved(service) => {
                lock(list).heard(&service, Instant::now());
                answered.insert(service.fullname);
            }
            ServiceEvent::ServiceRemoved(_, instance) => lock(list).remove(&instance),
            _ => {}
        }
    }
    // The library reports a host's goodbye a second late, which may be after this round. Its cache knows at once.
    let cached = daemon.browse_cache(SERVICE)?;
    loop {
        match cached.recv_timeout(ROUND) {
            Ok(ServiceEvent::ServiceFound(_, instance)) => _ = answered.remove(&instance),
            Ok(ServiceEvent::SearchStopped(_)) => break answered.iter().for_each(|gone| lock(list).remove(gone)),
            Ok(_) => {}
            Err(_) => break,
        }
    }
    // This empties the cache. A query lists the answers that are cached, and those hosts would stay silent.
    daemon.stop_browse(SERVICE)
}
