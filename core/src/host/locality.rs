//! Which peers are on the host's local network. A host without a password lets them in without an invite.

use std::net::{IpAddr, Ipv4Addr};

use ipnet::{IpNet, Ipv4Net};

use crate::protocol::Peer;

/// No link is wider than this. A system that reports no netmask must not make the whole internet local.
const SHORTEST_V6_PREFIX: u8 = 32;

/// Addresses behind a carrier's or a campus's NAT (RFC 6598). They are not public, but only a neighbour's is local.
const SHARED_SPACE: IpNet = IpNet::V4(Ipv4Net::new_assert(Ipv4Addr::new(100, 64, 0, 0), 10));

/// Loopback, the private and link-local ranges, and those subnets of the host's own that hold no strangers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LocalNetwork {
    public_subnets: Vec<IpNet>,
    /// A router that forwards the host's port, and the host's own subnets.
    forwarder: Option<(IpAddr, Vec<IpNet>)>,
}

impl LocalNetwork {
    /// Takes each of the host's addresses with its prefix length, such as `2001:db8::5/64`.
    pub fn new(interfaces: impl IntoIterator<Item = IpNet>) -> Self {
        let (private, others): (Vec<_>, Vec<_>) = interfaces.into_iter().partition(|it| is_private(it.addr()));
        // A home has public addresses only in IPv6. A rented server has one in IPv4, or no private one.
        let is_home = private.iter().any(|it| matches!(it.addr(), IpAddr::V4(ip) if ip.is_private()))
            && others.iter().all(|it| it.addr().is_ipv6() || SHARED_SPACE.contains(&it.addr()));
        let is_local = |subnet: &&IpNet| match subnet {
            IpNet::V4(_) => SHARED_SPACE.contains(*subnet),
            IpNet::V6(_) => is_home && subnet.prefix_len() >= SHORTEST_V6_PREFIX,
        };
        let mut public_subnets: Vec<_> = others.iter().filter(is_local).map(IpNet::trunc).collect();
        public_subnets.sort();
        public_subnets.dedup();
        Self { public_subnets, forwarder: None }
    }

    /// A router may pass outsiders on under its own address, or from its provider's private network.
    pub fn behind(self, router: Option<IpAddr>, interfaces: impl IntoIterator<Item = IpNet>) -> Self {
        Self { forwarder: router.map(|router| (router, interfaces.into_iter().collect())), ..self }
    }

    /// The subnets that are local only because the host is on them.
    pub fn public_subnets(&self) -> &[IpNet] {
        &self.public_subnets
    }

    pub fn contains(&self, peer: Peer) -> bool {
        let Peer::Remote(ip) = peer else { return true };
        let ip = ip.to_canonical();
        let may_be_forwarded = self.forwarder.as_ref().is_some_and(|(router, own)| {
            ip == *router || ip.is_ipv4() && !ip.is_loopback() && !own.iter().any(|subnet| subnet.contains(&ip))
        });
        !may_be_forwarded && (is_private(ip) || self.public_subnets.iter().any(|subnet| subnet.contains(&ip)))
    }
}

fn is_private(ip: IpAddr) -> bool {
    match ip {
        IpAddr::V4(ip) => ip.is_loopback() || ip.is_private() || ip.is_link_local(),
        IpAddr::V6(ip) => ip.is_loopback() || ip.is_unique_local() || ip.is_unicast_link_local(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::{HashCost, Host, HostConfig, HostNotice, HostOutput, SlowHash};
    use crate::protocol::{
        Hello, LinkId, Moment, Name, ProcessId, Refusal, SeatClaim, Secret, ToHost, VERSION, encode,
    };

    fn network(interfaces: &[&str]) -> LocalNetwork {
        LocalNetwork::new(interfaces.iter().map(|text| text.parse().unwrap()))
    }

    fn peer(ip: &str) -> Peer {
        Peer::Remote(ip.parse().unwrap())
    }

    #[test]
    fn a_public_address_is_local_only_on_a_homes_ipv6_link() {
        let home = network(&["2001:db8:1:2::5/64", "192.168.1.5/24", "100.64.1.5/24"]);
        for ip in ["2001:db8:1:2:ffff::9", "100.64.1.9", "::ffff:100.64.1.9"] {
            assert!(home.contains(peer(ip)), "{ip}");
        }
        for ip in ["2001:db8:1:3::5", "100.64.2.9"] {
            assert!(!home.contains(peer(ip)), "{ip}");
        }
        for server in [&["203.0.113.70/26", "172.17.0.1/16"][..], &["127.0.0.1/8"]] {
            let server = network(&[server, &["2001:db8:1:2::5/64"]].concat());
            assert!(!server.contains(peer("203.0.113.71")) && !server.contains(peer("2001:db8:1:2::6")), "{server:?}");
        }
    }

    #[test]
    fn private_addresses_are_local_whatever_the_hosts_own() {
        for ip in
            ["127.0.0.1", "::1", "10.1.2.3", "::ffff:192.168.0.9", "172.31.0.1", "169.254.1.1", "fd00::9", "fe80::9"]
        {
            assert!(network(&["203.0.113.70/26"]).contains(peer(ip)), "{ip}");
        }
    }

    #[test]
    fn nobody_whom_a_router_may_have_forwarded_is_local() {
        let home = network(&[]).behind("192.168.1.1".parse().ok(), "192.168.1.5/24".parse());
        let peers = ["192.168.1.9", "127.0.0.1", "fe80::9", "::ffff:192.168.1.1", "10.9.9.9"];
        assert_eq!(peers.map(|ip| home.contains(peer(ip))), [true, true, true, false, false]);
    }

    #[test]
    fn a_missing_netmask_makes_nobody_local() {
        let network = network(&["192.168.1.5/0", "100.64.1.5/0", "2001:db8::5/0"]);
        assert!(!network.contains(peer("198.51.100.1")) && !network.contains(peer("2001:db8:9::1")));
    }

    /// Says hello from `ip`, with neither an invite nor a password.
    fn join(host: &mut Host, number: u8, ip: &str) -> Result<(), Refusal> {
        let (secret, name) = (Secret([number; 32]), Name::new("Ana"));
        let claim = SeatClaim::Join { secret, name, class: None, invite: None, password: None, last_token: None };
        let (room, seq, client) = Default::default();
        let hello = Hello {
            purpose: Default::default(),
            prefers_hall: false,
            version: VERSION,
            room,
            process: ProcessId(number.into()),
            seq,
            claim,
            client,
            player: None,
            is_new_player: false,
            ousts: None,
            is_redial: false,
        };
        let (link, now) = (LinkId(number.into()), Moment::default());
        host.opened(link, peer(ip), now);
        host.received(link, &encode(&ToHost::Hello(hello.into())), now);
        let answer = host.outputs().into_iter().find_map(|output| match output {
            HostOutput::Notice(HostNotice::Joined { .. }) => Some(Ok(())),
            HostOutput::Notice(HostNotice::Refused { refusal, .. }) => Some(Err(refusal)),
            _ => None,
        });
        answer.expect("the hello is answered")
    }

    #[test]
    fn admission_follows_the_hosts_network_and_a_password_binds_neighbours_too() {
        let config = HostConfig::new(Secret([1; 32]));
        let mut host = Host::new(config.clone(), Secret([2; 32]));
        host.set_local_network(network(&["2001:db8:1::5/64", "10.0.0.5/24"]));
        assert_eq!(join(&mut host, 1, "2001:db8:1::9"), Ok(()));
        assert_eq!(join(&mut host, 2, "2001:db8:2::9"), Err(Refusal::InviteNeeded));
        host.set_local_network(network(&["2001:db8:2::5/64", "10.0.0.5/24"]));
        assert_eq!(join(&mut host, 3, "2001:db8:1::9"), Err(Refusal::InviteNeeded));
        assert_eq!(join(&mut host, 4, "2001:db8:2::9"), Ok(()));

        let password = Some(SlowHash::new(b"open sesame", Secret(Default::default()), HashCost::TRIVIAL));
        let mut host = Host::new(HostConfig { password, ..config }, Secret([2; 32]));
        host.set_local_network(network(&["2001:db8:1::5/64", "10.0.0.5/24"]));
        assert_eq!(join(&mut host, 1, "2001:db8:1::9"), Err(Refusal::PasswordNeeded));
    }
}
