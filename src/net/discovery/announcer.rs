//! The host's side of discovery.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::net::{IpAddr, SocketAddr};

use fnv::FnvBuildHasher;
use mdns_sd::IfKind;

use super::daemon::{DiscoveryError, MdnsDaemon};
use super::interfaces::interface_addresses;
use super::listing::{GameListing, MdnsTxtRecord};
use crate::protocol::Fingerprint;

/// Announces a game until dropped, following the machine's addresses as they change.
pub struct LanAnnouncer {
    daemon: MdnsDaemon,
    bound: SocketAddr,
    instance: String,
    text: MdnsTxtRecord,
}

impl LanAnnouncer {
    /// Announces the addresses that a listener on `bound` answers at. On loopback there are none, so `None`.
    pub fn start(
        bound: SocketAddr,
        fingerprint: Fingerprint,
        listing: Option<GameListing>,
    ) -> Result<Option<Self>, DiscoveryError> {
        let bound = SocketAddr::new(bound.ip().to_canonical(), bound.port());
        if bound.ip().is_loopback() {
            return Ok(None);
        }
        let instance = instance_name(fingerprint, bound, interface_addresses().iter().map(|own| own.ip).collect());
        let text = MdnsTxtRecord::new(fingerprint, listing);
        let announcer = Self { daemon: MdnsDaemon::start()?, bound, instance, text };
        announcer.announce()?;
        Ok(Some(announcer))
    }

    /// Costs nothing when the listing is the same.
    pub fn update(&mut self, listing: Option<GameListing>) -> Result<(), DiscoveryError> {
        if listing == self.text.listing {
            return Ok(());
        }
        self.text.listing = listing;
        self.announce()
    }

    fn announce(&self) -> Result<(), DiscoveryError> {
        let mut service = self.text.to_service(&self.instance, self.bound.port())?.enable_addr_auto();
        // The name is unique already, and probing would delay each announcement by most of a second.
        service.set_requires_probe(false);
        service.set_interfaces(vec![match self.bound.ip() {
            ip if !ip.is_unspecified() => IfKind::Addr(ip),
            IpAddr::V4(_) => IfKind::IPv4,
            IpAddr::V6(_) => IfKind::All,
        }]);
        Ok(self.daemon.0.register(service)?)
    }
}

/// Two hosts may share a key and a port, as when a home folder is copied, so the name depends on their addresses too.
/// It is not random, so that a restarted host replaces its own entry in a list.
fn instance_name(fingerprint: Fingerprint, bound: SocketAddr, own_addresses: BTreeSet<IpAddr>) -> String {
    let place = FnvBuildHasher::default().hash_one((bound.ip(), own_addresses));
    format!("{fingerprint}-{}-{place:016x}", bound.port())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hosts_with_one_key_have_different_names_and_a_restarted_host_keeps_its_own() {
        let name = |bound: &str, own: &str| {
            instance_name(Fingerprint::of(b"key"), bound.parse().unwrap(), [own.parse().unwrap()].into())
        };
        let names = [
            name("[::]:7717", "10.0.0.1"),
            name("[::]:7717", "10.0.0.2"),
            name("[::]:65535", "10.0.0.1"),
            name("10.0.0.1:7717", "10.0.0.1"),
        ];
        assert_eq!(names.iter().collect::<BTreeSet<_>>().len(), names.len());
        assert_eq!(name("[::]:7717", "10.0.0.1"), names[0]);
        assert!(names.iter().all(|name| name.len() <= 63), "each must fit in a DNS label");
    }

    #[test]
    fn a_host_on_loopback_announces_nothing() {
        let announcer = LanAnnouncer::start(([127, 0, 0, 1], 7717).into(), Fingerprint::of(b"key"), None);
        assert!(announcer.unwrap().is_none());
    }
}
