//! Which games are on the local network, judged by when each last answered.

use std::collections::BTreeMap;
use std::net::{SocketAddr, SocketAddrV6};
use std::time::{Duration, Instant};

use mdns_sd::{ResolvedService, ScopedIp};

use super::interfaces::{AddressPreference, InterfaceAddress};
use super::listing::{GameListing, MdnsTxtRecord};
use crate::net::Address;
use crate::protocol::Fingerprint;

/// How often every host is asked to answer.
pub(super) const ROUND: Duration = Duration::from_secs(2);
/// A game is kept through both queries of two more rounds, so that a few lost packets do not take it off the list.
const FORGET_AFTER: Duration = Duration::from_millis(5_500);
/// An address that the host's latest answer left out is kept this long, since another interface may yet give it.
const FORGET_REPLACED_AFTER: Duration = Duration::from_millis(500);
const MAX_GAMES: usize = 64;
const MAX_ADDRESSES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FoundGame {
    /// The best of `addresses`, with the room and the announced fingerprint.
    pub address: Address,
    pub addresses: Vec<SocketAddr>,
    /// The host's protocol version.
    pub version: u16,
    pub listing: GameListing,
}

#[derive(Default)]
pub(super) struct GameList {
    /// This machine's. A game's addresses on the same subnets come first, since they need no router.
    pub own_addresses: Vec<InterfaceAddress>,
    /// Games are keyed by the name of their mDNS service instance.
    games: BTreeMap<String, DiscoveredService>,
}

struct DiscoveredService {
    text: MdnsTxtRecord,
    /// When each expires.
    addresses: BTreeMap<SocketAddr, Instant>,
}

impl GameList {
    pub fn heard(&mut self, service: &ResolvedService, now: Instant) {
        self.games.retain(|_, game| {
            game.addresses.retain(|_, expires| now < *expires);
            !game.addresses.is_empty()
        });
        let Some(text) = MdnsTxtRecord::read(service) else { return };
        let mut addresses = self.games.remove(&service.fullname).map(|game| game.addresses).unwrap_or_default();
        let dialable = service.addresses.iter().filter(|ip| !ip.is_loopback() && !ip.to_ip_addr().is_unspecified());
        let announced: Vec<_> = dialable.map(|ip| socket_address(ip, service.port)).collect();
        // IPv4 and IPv6 addresses come in separate answers, so an answer replaces only its own family's.
        for (known, expires) in &mut addresses {
            if announced.iter().any(|addr| addr.is_ipv4() == known.is_ipv4()) {
                *expires = (*expires).min(now + FORGET_REPLACED_AFTER);
            }
        }
        addresses.extend(announced.into_iter().map(|addr| (addr, now + FORGET_AFTER)));
        let kept = self.best_first(addresses.keys().copied());
        addresses.retain(|addr, _| kept.contains(addr));
        if self.games.len() < MAX_GAMES {
            self.games.insert(service.fullname.clone(), DiscoveredService { text, addresses });
        }
    }

    pub fn remove(&mut self, instance: &str) {
        self.games.remove(instance);
    }

    pub fn games(&self, now: Instant) -> Vec<FoundGame> {
        let found = self.games.values().filter_map(|game| {
            let MdnsTxtRecord { version, fingerprint, listing } = game.text.clone();
            let (listing, addresses) = (listing?, self.fresh_addresses(game, now));
            let (room, fingerprint) = (Some(listing.room.clone()), Some(fingerprint));
            let address = Address { room, fingerprint, ..Address::from(*addresses.first()?) };
            Some(FoundGame { address, addresses, version, listing })
        });
        found.collect()
    }

    /// Whether or not that key's machine lists a game.
    pub fn addresses_of(&self, key: Fingerprint, now: Instant) -> Vec<SocketAddr> {
        let own = self.games.values().filter(|game| game.text.fingerprint == key);
        own.flat_map(|game| self.fresh_addresses(game, now)).collect()
    }

    fn fresh_addresses(&self, game: &DiscoveredService, now: Instant) -> Vec<SocketAddr> {
        self.best_first(game.addresses.iter().filter(|(_, expires)| now < **expires).map(|(addr, _)| *addr))
    }

    fn best_first(&self, addresses: impl Iterator<Item = SocketAddr>) -> Vec<SocketAddr> {
        let mut addresses: Vec<_> = addresses.collect();
        addresses.sort_by_key(|addr| {
            let is_on_link = self.own_addresses.iter().any(|own| own.subnet().contains(&addr.ip()));
            (!is_on_link, AddressPreference::of(addr.ip()))
        });
        addresses.truncate(MAX_ADDRESSES);
        addresses
    }
}

/// A link-local address works only with the interface that it was heard on.
fn socket_address(ip: &ScopedIp, port: u16) -> SocketAddr {
    match ip {
        ScopedIp::V6(v6) if v6.addr().is_unicast_link_local() => {
            SocketAddrV6::new(*v6.addr(), port, 0, v6.scope_id().index).into()
        }
        ip => SocketAddr::new(ip.to_ip_addr(), port),
    }
}

#[cfg(test)]
mod tests {
    use std::net::IpAddr;

    use super::*;
    use crate::protocol::{Name, RoomName, RulesPreset};

    fn listing() -> GameListing {
        GameListing {
            name: Name::new("Ana"),
            room: RoomName::default(),
            players: 2,
            seats: 4,
            rules: RulesPreset::Raid,
        }
    }

    fn answer(instance: &str, addresses: &[&str]) -> ResolvedService {
        answer_with(Some(listing()), instance, addresses)
    }

    fn answer_with(listing: Option<GameListing>, instance: &str, addresses: &[&str]) -> ResolvedService {
        let text = MdnsTxtRecord::new(Fingerprint::of(b"key"), listing);
        let mut service = text.to_service(instance, 7717).unwrap().as_resolved_service();
        service.addresses = addresses.iter().map(|ip| ip.parse::<IpAddr>().unwrap().into()).collect();
        service
    }

    fn shown(list: &GameList, now: Instant) -> Vec<String> {
        list.games(now).into_iter().map(|game| game.address.host).collect()
    }

    #[test]
    fn an_announcement_reads_back_with_its_best_address_first() {
        let (mut list, now) = (GameList::default(), Instant::now());
        list.heard(&answer("ana", &["fd00::1", "127.0.0.1", "10.0.0.2"]), now);
        let [game] = &list.games(now)[..] else { panic!("expected one game") };
        assert_eq!(game.listing, listing());
        assert_eq!(game.address.to_string(), format!("emberline://10.0.0.2:7717/main#{}", Fingerprint::of(b"key")));
        assert_eq!(game.addresses.len(), 2);
    }

    #[test]
    fn a_machine_that_stops_listing_a_game_is_still_found_by_its_key() {
        let (mut list, now) = (GameList::default(), Instant::now());
        list.heard(&answer("ana", &["10.0.0.2"]), now);
        list.heard(&answer_with(None, "ana", &["10.0.0.2"]), now);
        assert!(shown(&list, now).is_empty());
        assert_eq!(list.addresses_of(Fingerprint::of(b"key"), now), [([10, 0, 0, 2], 7717).into()]);
        assert!(list.addresses_of(Fingerprint::of(b"other"), now).is_empty());
    }

    #[test]
    fn an_address_on_this_machines_subnet_is_preferred() {
        let (mut list, now) = (GameList::default(), Instant::now());
        list.heard(&answer("ana", &["10.0.0.2", "192.168.1.2", "fd00::1"]), now);
        for (own, best) in [("192.168.1.9/24", "192.168.1.2"), ("fd00::9/64", "fd00::1")] {
            list.own_addresses = vec![InterfaceAddress::example("eth0", own)];
            assert_eq!(shown(&list, now), [best]);
        }
    }

    #[test]
    fn a_game_outlasts_three_lost_answers_and_a_killed_one_goes_within_six_seconds() {
        let (mut list, start) = (GameList::default(), Instant::now());
        list.heard(&answer("ana", &["10.0.0.2"]), start);
        let fourth_answer = ROUND * 2 + Duration::from_millis(1_100);
        assert_eq!(shown(&list, start + fourth_answer), ["10.0.0.2"]);
        assert!(shown(&list, start + Duration::from_secs(6)).is_empty());
    }

    #[test]
    fn a_new_address_replaces_those_of_its_own_family_only() {
        let (mut list, start) = (GameList::default(), Instant::now());
        list.heard(&answer("ana", &["10.0.0.2"]), start);
        list.heard(&answer("ana", &["fd00::1"]), start + ROUND);
        assert_eq!(shown(&list, start + ROUND + FORGET_REPLACED_AFTER), ["10.0.0.2"]);
        list.heard(&answer("ana", &["10.0.0.9"]), start + ROUND * 2);
        assert_eq!(shown(&list, start + ROUND * 2 + FORGET_REPLACED_AFTER), ["10.0.0.9"]);
    }

    #[test]
    fn the_list_is_bounded_and_games_that_have_gone_make_way() {
        let (mut list, start) = (GameList::default(), Instant::now());
        (0..200).for_each(|n| list.heard(&answer(&format!("game{n}"), &["10.0.0.2"]), start));
        assert_eq!(list.games(start).len(), MAX_GAMES);
        list.remove(&answer("game0", &[]).fullname);
        assert_eq!(list.games(start).len(), MAX_GAMES - 1);
        (0..2).for_each(|n| list.heard(&answer(&format!("late{n}"), &["10.0.0.3"]), start + FORGET_AFTER));
        assert_eq!(shown(&list, start + FORGET_AFTER), ["10.0.0.3"; 2]);
    }
}
