//! Finding games on the local network by mDNS. Anyone can announce anything, so nothing here is trusted.

use std::collections::BTreeMap;
use std::net::{IpAddr, SocketAddr, SocketAddrV6};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use mdns_sd::{IfKind, ResolvedService, ScopedIp, ServiceDaemon, ServiceEvent, ServiceInfo};

use super::{Address, lock};
use crate::protocol::{Fingerprint, Name, RoomName, RulesPreset, VERSION};

const SERVICE: &str = "_emberline._udp.local.";
const MAX_GAMES: usize = 64;
const MAX_ADDRESSES: usize = 8;
const ADDRESS_CHECK_SECONDS: u32 = 2;
const GOODBYE_WITHIN: Duration = Duration::from_millis(200);

#[derive(Debug, thiserror::Error)]
#[error("games on the local network cannot be announced or found ({0}); use an address or an invite")]
pub struct DiscoveryError(String);

impl From<mdns_sd::Error> for DiscoveryError {
    fn from(error: mdns_sd::Error) -> Self {
        Self(error.to_string())
    }
}

/// What a host tells the whole network about its game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GameListing {
    /// Whose game it is.
    pub name: Name,
    pub room: RoomName,
    pub players: u8,
    pub seats: u8,
    pub rules: RulesPreset,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FoundGame {
    /// The best of `addresses`, with the room and the announced fingerprint.
    pub address: Address,
    pub addresses: Vec<SocketAddr>,
    /// The host's protocol version.
    pub version: u16,
    pub listing: GameListing,
}

/// The mDNS thread, which says goodbye for its services and ends when this is dropped.
struct Daemon(ServiceDaemon);

impl Daemon {
    fn start() -> Result<Self, DiscoveryError> {
        let daemon = Self(ServiceDaemon::new()?);
        daemon.0.set_ip_check_interval(ADDRESS_CHECK_SECONDS)?;
        daemon.0.disable_interface(vec![IfKind::LoopbackV4, IfKind::LoopbackV6])?;
        Ok(daemon)
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        if let Ok(done) = self.0.shutdown() {
            _ = done.recv_timeout(GOODBYE_WITHIN);
        }
    }
}

/// Announces a game until dropped, following the machine's addresses as they change.
pub struct LanAnnouncer {
    daemon: Daemon,
    bound: SocketAddr,
    fingerprint: Fingerprint,
    listing: GameListing,
}

impl LanAnnouncer {
    /// Announces the addresses that a listener on `bound` answers at. On loopback there are none, so `None`.
    pub fn start(
        bound: SocketAddr,
        fingerprint: Fingerprint,
        listing: GameListing,
    ) -> Result<Option<Self>, DiscoveryError> {
        if bound.ip().to_canonical().is_loopback() {
            return Ok(None);
        }
        let announcer = Self { daemon: Daemon::start()?, bound, fingerprint, listing };
        announcer.announce()?;
        Ok(Some(announcer))
    }

    /// Costs nothing when the listing is the same.
    pub fn update(&mut self, listing: GameListing) -> Result<(), DiscoveryError> {
        if listing == self.listing {
            return Ok(());
        }
        self.listing = listing;
        self.announce()
    }

    fn announce(&self) -> Result<(), DiscoveryError> {
        let mut service = describe(self.bound.port(), self.fingerprint, &self.listing)?.enable_addr_auto();
        service.set_interfaces(vec![match self.bound.ip() {
            ip if !ip.is_unspecified() => IfKind::Addr(ip),
            IpAddr::V4(_) => IfKind::IPv4,
            IpAddr::V6(_) => IfKind::All,
        }]);
        Ok(self.daemon.0.register(service)?)
    }
}

fn describe(port: u16, fingerprint: Fingerprint, listing: &GameListing) -> Result<ServiceInfo, DiscoveryError> {
    let instance = format!("{fingerprint}-{port}");
    let text = [
        ("version", VERSION.to_string()),
        ("fingerprint", fingerprint.to_string()),
        ("name", listing.name.to_string()),
        ("room", listing.room.to_string()),
        ("players", listing.players.to_string()),
        ("seats", listing.seats.to_string()),
        ("rules", listing.rules.to_string()),
    ];
    let mut service = ServiceInfo::new(SERVICE, &instance, &format!("{instance}.local."), (), port, &text[..])?;
    // The fingerprint makes the name unique, and probing would delay each announcement by most of a second.
    service.set_requires_probe(false);
    Ok(service)
}

/// Keeps a list of the games announced, until dropped.
pub struct LanBrowser {
    _daemon: Daemon,
    games: Arc<Mutex<BTreeMap<String, FoundGame>>>,
}

impl LanBrowser {
    pub fn start() -> Result<Self, DiscoveryError> {
        let daemon = Daemon::start()?;
        let events = daemon.0.browse(SERVICE)?;
        let games = Arc::<Mutex<BTreeMap<_, _>>>::default();
        let list = games.clone();
        let follow = move || events.iter().for_each(|event| note(&mut lock(&list), event));
        std::thread::Builder::new().name("browse".into()).spawn(follow).map_err(|e| DiscoveryError(e.to_string()))?;
        Ok(Self { _daemon: daemon, games })
    }

    pub fn games(&self) -> Vec<FoundGame> {
        lock(&self.games).values().cloned().collect()
    }

    pub fn addresses_of(&self, fingerprint: Fingerprint) -> Vec<SocketAddr> {
        let games = self.games().into_iter().filter(|game| game.address.fingerprint == Some(fingerprint));
        games.flat_map(|game| game.addresses).collect()
    }
}

fn note(games: &mut BTreeMap<String, FoundGame>, event: ServiceEvent) {
    match event {
        ServiceEvent::ServiceResolved(service) if games.len() < MAX_GAMES || games.contains_key(&service.fullname) => {
            games.extend(read(&service).map(|game| (service.fullname, game)));
        }
        ServiceEvent::ServiceRemoved(_, name) => _ = games.remove(&name),
        _ => {}
    }
}

fn read(service: &ResolvedService) -> Option<FoundGame> {
    let text = |key| service.get_property_val_str(key);
    let reachable = service.addresses.iter().filter(|ip| !ip.is_loopback() && !ip.to_ip_addr().is_unspecified());
    let mut addresses: Vec<SocketAddr> = reachable
        .map(|ip| match ip {
            ScopedIp::V6(v6) if v6.addr().is_unicast_link_local() => {
                SocketAddrV6::new(*v6.addr(), service.port, 0, v6.scope_id().index).into()
            }
            ip => SocketAddr::new(ip.to_ip_addr(), service.port),
        })
        .collect();
    addresses.sort_by_key(|addr| (rank(addr.ip()), *addr));
    addresses.dedup();
    addresses.truncate(MAX_ADDRESSES);
    let listing = GameListing {
        name: Name::new(text("name").unwrap_or_default()),
        room: text("room")?.parse().ok()?,
        players: text("players")?.parse().ok()?,
        seats: text("seats")?.parse().ok()?,
        rules: text("rules")?.parse().unwrap_or_default(),
    };
    let fingerprint = Some(text("fingerprint")?.parse().ok()?);
    let address = Address { room: Some(listing.room.clone()), fingerprint, ..Address::from(*addresses.first()?) };
    Some(FoundGame { address, addresses, version: text("version")?.parse().ok()?, listing })
}

/// This machine's addresses that others could dial, the likeliest first.
pub fn local_addresses() -> Vec<IpAddr> {
    let mut interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    interfaces.retain(|interface| !interface.is_loopback() && !interface.is_link_local());
    interfaces.sort_by_key(|interface| {
        let for_containers =
            ["docker", "br-", "virbr", "vEthernet"].iter().any(|name| interface.name.starts_with(name));
        (!interface.is_oper_up(), for_containers, interface.is_p2p(), rank(interface.ip()))
    });
    interfaces.iter().map(if_addrs::Interface::ip).collect()
}

/// IPv4 is the shorter to read out, and a public address reaches the most people.
fn rank(ip: IpAddr) -> (bool, bool, bool) {
    match ip {
        IpAddr::V4(ip) => (ip.is_link_local(), false, ip.is_private()),
        IpAddr::V6(ip) => (ip.is_unicast_link_local(), true, ip.is_unique_local()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listing() -> GameListing {
        GameListing {
            name: Name::new("Ana"),
            room: RoomName::default(),
            players: 2,
            seats: 4,
            rules: RulesPreset::Raid,
        }
    }

    fn announced(port: u16) -> ResolvedService {
        let mut service = describe(port, Fingerprint::of(b"key"), &listing()).unwrap().as_resolved_service();
        service.addresses = ["fd00::1", "127.0.0.1", "10.0.0.2"].map(|ip| ip.parse::<IpAddr>().unwrap().into()).into();
        service
    }

    #[test]
    fn an_announcement_reads_back_with_its_best_address_first() {
        let game = read(&announced(7717)).unwrap();
        assert_eq!(game.listing, listing());
        assert_eq!(game.address.to_string(), format!("emberline://10.0.0.2:7717/main#{}", Fingerprint::of(b"key")));
        assert_eq!(game.addresses.len(), 2);
    }

    #[test]
    fn the_list_is_bounded_and_forgets_a_game_that_leaves() {
        let mut games = BTreeMap::new();
        (1..200).for_each(|port| note(&mut games, ServiceEvent::ServiceResolved(announced(port).into())));
        assert_eq!(games.len(), MAX_GAMES);
        note(&mut games, ServiceEvent::ServiceRemoved(SERVICE.into(), announced(1).fullname));
        assert_eq!(games.len(), MAX_GAMES - 1);
    }

    #[test]
    fn a_host_on_loopback_announces_nothing() {
        let announcer = LanAnnouncer::start(([127, 0, 0, 1], 7717).into(), Fingerprint::of(b"key"), listing());
        assert!(announcer.unwrap().is_none());
    }
}
