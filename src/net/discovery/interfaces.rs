//! This machine's addresses, and which of them another machine is likeliest to reach.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, UdpSocket};

use ipnet::IpNet;

/// How the names of interfaces begin, in lower case.
const CONTAINER_NAMES: &[&str] = &[
    "docker", "br-", "podman", "cni", "flannel", "cali", "lxc", "lxd", "incus", "virbr", "veth", "vboxnet", "vmnet",
    "vmware", "bridge1",
];
const TUNNEL_NAMES: &[&str] = &["tun", "tap", "utun", "wg", "tailscale", "zt", "zerotier"];

/// One address of an interface that is up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InterfaceAddress {
    pub ip: IpAddr,
    pub prefix_len: u8,
    /// The interface's number, which is the zone of a link-local address.
    pub index: u32,
    pub kind: InterfaceKind,
    /// Traffic to the internet would be sent from this address.
    pub is_default_source: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum InterfaceKind {
    /// Ethernet, Wi-Fi, or anything not known to be one of the others.
    Lan,
    /// A VPN, or another point-to-point link.
    Tunnel,
    /// Leads to containers or virtual machines on this machine.
    Container,
}

impl InterfaceKind {
    fn of(name: &str, is_point_to_point: bool) -> Self {
        let name = name.to_ascii_lowercase();
        let is_among = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        if is_point_to_point || is_among(TUNNEL_NAMES) {
            Self::Tunnel
        } else if is_among(CONTAINER_NAMES) {
            Self::Container
        } else {
            Self::Lan
        }
    }
}

/// Best first: IPv4 is the shorter to read out, and a public address reaches the most people.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum AddressPreference {
    PublicV4,
    PrivateV4,
    PublicV6,
    PrivateV6,
    LinkLocalV4,
    LinkLocalV6,
    /// Stands in for IPv4 on an IPv6-only network (RFC 7335), and works only within this machine.
    Translated,
}

impl AddressPreference {
    pub fn of(ip: IpAddr) -> Self {
        match ip {
            IpAddr::V4(ip) if ip.is_link_local() => Self::LinkLocalV4,
            IpAddr::V4(ip) if matches!(ip.octets(), [192, 0, 0, 0..8]) => Self::Translated,
            // 100.64.0.0/10 is behind a carrier's NAT.
            IpAddr::V4(ip) if ip.is_private() || matches!(ip.octets(), [100, 64..128, ..]) => Self::PrivateV4,
            IpAddr::V4(_) => Self::PublicV4,
            IpAddr::V6(ip) if ip.is_unicast_link_local() => Self::LinkLocalV6,
            IpAddr::V6(ip) if ip.is_unique_local() => Self::PrivateV6,
            IpAddr::V6(_) => Self::PublicV6,
        }
    }
}

impl InterfaceAddress {
    pub fn subnet(&self) -> IpNet {
        IpNet::new(self.ip, self.prefix_len).unwrap_or(self.ip.into())
    }

    /// Reads text such as `10.0.0.2/24`, with ` default` after it for the default route's source.
    #[cfg(test)]
    pub fn example(interface: &str, text: &str) -> Self {
        let (ip, prefix_len) = text.trim_end_matches(" default").split_once('/').unwrap();
        Self {
            ip: ip.parse().unwrap(),
            prefix_len: prefix_len.parse().unwrap(),
            index: interface.bytes().map(u32::from).sum(),
            kind: InterfaceKind::of(interface, false),
            is_default_source: text.ends_with(" default"),
        }
    }
}

/// All but loopback, as they are now.
pub fn interface_addresses() -> Vec<InterfaceAddress> {
    let default_sources = [
        source_toward(Ipv4Addr::UNSPECIFIED.into(), Ipv4Addr::new(198, 51, 100, 1).into()),
        source_toward(Ipv6Addr::UNSPECIFIED.into(), Ipv6Addr::new(0x2001, 0xdb8, 0xffff, 0, 0, 0, 0, 1).into()),
    ];
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default().into_iter();
    let usable = interfaces.filter(|interface| interface.is_oper_up() && !interface.is_loopback());
    let addresses = usable.map(|interface| InterfaceAddress {
        ip: interface.ip(),
        prefix_len: match &interface.addr {
            if_addrs::IfAddr::V4(v4) => v4.prefixlen,
            if_addrs::IfAddr::V6(v6) => v6.prefixlen,
        },
        index: interface.index.unwrap_or(0),
        kind: InterfaceKind::of(&interface.name, interface.is_p2p()),
        is_default_source: default_sources.contains(&Some(interface.ip())),
    });
    addresses.collect()
}

/// The numbers of the interfaces on which a link-local IPv6 address can be dialled, the likeliest first.
pub fn link_local_interfaces() -> Vec<u32> {
    let mut addresses = interface_addresses();
    addresses.retain(|own| AddressPreference::of(own.ip) == AddressPreference::LinkLocalV6);
    addresses.sort_by_key(|own| (own.kind, own.index));
    addresses.dedup_by_key(|own| own.index);
    addresses.iter().map(|own| own.index).collect()
}

/// Connecting a UDP socket sends nothing; it only looks up the route. An address that is reserved for documentation
/// is on no real network, so its route is the default one.
fn source_toward(unspecified: IpAddr, target: IpAddr) -> Option<IpAddr> {
    let socket = UdpSocket::bind((unspecified, 0)).ok()?;
    socket.connect((target, 9)).ok()?;
    Some(socket.local_addr().ok()?.ip())
}

/// The address to give another machine, for a listener on `wildcard`. A listener on `::` serves IPv4 too.
pub fn best_address(addresses: &[InterfaceAddress], wildcard: IpAddr) -> Option<IpAddr> {
    let served = addresses.iter().filter(|own| own.ip.is_ipv4() || wildcard.is_ipv6());
    let best = served.filter(|own| AddressPreference::of(own.ip) != AddressPreference::Translated).min_by_key(|own| {
        let reach = AddressPreference::of(own.ip);
        let has_default_route = addresses.iter().any(|other| other.index == own.index && other.is_default_source);
        let is_link_local = reach >= AddressPreference::LinkLocalV4;
        let interface_rank = match (own.kind, is_link_local, has_default_route) {
            // A bridge with the default route leads out of this machine, whatever its name.
            (InterfaceKind::Lan, false, _) | (InterfaceKind::Container, false, true) => 0,
            (InterfaceKind::Tunnel, false, true) => 1,
            (InterfaceKind::Lan, true, _) => 2,
            (InterfaceKind::Tunnel, false, false) => 3,
            _ => 4,
        };
        (interface_rank, reach != AddressPreference::PublicV4, !has_default_route, reach, !own.is_default_source)
    });
    best.map(|own| own.ip)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn best(wildcard: &str, machine: &[(&str, &str)]) -> Option<String> {
        let addresses: Vec<_> = machine.iter().map(|(name, text)| InterfaceAddress::example(name, text)).collect();
        best_address(&addresses, wildcard.parse().unwrap()).map(|ip| ip.to_string())
    }

    #[test]
    fn the_address_that_other_machines_can_reach_wins_in_either_order() {
        for (loser, winner) in [
            (("docker0", "172.17.0.1/16"), ("eth0", "192.168.1.5/24")),
            (("lxdbr0", "10.9.0.1/24"), ("eth0", "2001:db8::5/64")),
            (("podman0", "10.88.0.1/16"), ("eth0", "fe80::5/64")),
            (("vEthernet (WSL)", "172.20.0.1/20"), ("Wi-Fi", "169.254.3.4/16")),
            (("wg0", "10.8.0.2/24 default"), ("wlan0", "192.168.1.5/24")),
            (("zt7nnig26", "10.147.0.2/24"), ("eth0", "fe80::5/64")),
            (("eth0", "fe80::5/64"), ("tun0", "10.8.0.2/24 default")),
            (("docker0", "172.17.0.1/16"), ("tailscale0", "100.70.0.2/32")),
            (("eth0", "10.0.0.5/24"), ("eth1", "192.168.1.5/24 default")),
            (("eth0", "10.0.0.5/24"), ("eth1", "2001:db8::5/64 default")),
            (("eth0", "10.0.0.5/24"), ("br-lan", "192.168.1.5/24 default")),
            (("eth0", "10.0.0.5/24 default"), ("eth1", "203.0.113.5/24")),
            (("eth0", "100.70.0.2/10"), ("eth1", "192.168.1.5/24 default")),
            (("eth0", "2001:db8::5/64 default"), ("eth0", "192.168.1.5/24")),
            (("eth0", "fd00::5/64"), ("eth0", "2001:db8::5/64")),
            (("eth0", "2001:db8::6/64"), ("eth0", "2001:db8::5/64 default")),
            (("en0", "192.0.0.2/32 default"), ("en0", "2001:db8::5/64")),
            (("eth0", "fe80::5/64"), ("eth0", "169.254.3.4/16")),
        ] {
            let expected = winner.1.split('/').next();
            assert_eq!(best("::", &[loser, winner]).as_deref(), expected, "over {loser:?}");
            assert_eq!(best("::", &[winner, loser]).as_deref(), expected, "over {loser:?}");
        }
    }

    #[test]
    fn an_ipv4_listener_gets_no_ipv6_address() {
        assert_eq!(best("0.0.0.0", &[("eth0", "2001:db8::5/64 default")]), None);
    }
}
