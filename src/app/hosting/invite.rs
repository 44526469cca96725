//! Which address goes in a host's invites.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, SocketAddrV4};

use crate::host::Host;
use crate::net::Address;
use crate::net::discovery::{InterfaceAddress, best_address, interface_addresses};
use crate::protocol::{Fingerprint, MachineAddress, RoomName};

pub(super) struct InviteBuilder {
    pub bound: SocketAddr,
    pub public_address: Option<Address>,
    /// The router's address and port, while it forwards them.
    pub forwarded: Option<SocketAddrV4>,
    pub fingerprint: Fingerprint,
}

impl InviteBuilder {
    /// With the address that this machine has now.
    pub fn invite(&self, room: &RoomName, host: &Host) -> Address {
        let (fingerprint, secret) = (Some(self.fingerprint), Some(host.room_secret(room)));
        Address { room: Some(room.clone()), fingerprint, secret, ..self.address(interface_addresses) }
    }

    /// Where other voters reach this machine. They are on its network, so a public address is left out.
    pub fn machine(&self) -> MachineAddress {
        let socket = (self.own_ip(interface_addresses), self.bound.port()).into();
        MachineAddress { key: self.fingerprint, socket }
    }

    fn own_ip(&self, own_addresses: impl FnOnce() -> Vec<InterfaceAddress>) -> IpAddr {
        let bound = self.bound.ip().to_canonical();
        let own = if bound.is_unspecified() { best_address(&own_addresses(), bound) } else { Some(bound) };
        own.unwrap_or(Ipv4Addr::LOCALHOST.into())
    }

    fn address(&self, own_addresses: impl FnOnce() -> Vec<InterfaceAddress>) -> Address {
        let public = self.public_address.as_ref();
        let reached = self.forwarded.map_or(self.bound.port(), |outside| outside.port());
        let port = public.filter(|public| public.has_explicit_port).map_or(reached, |public| public.port);
        // A zone, as in `fe80::1%eth0`, names an interface of this machine. It means nothing on another.
        let named = public.map(|public| public.host_without_zone().to_owned());
        let named = named.filter(|host| !host.parse().is_ok_and(|ip: IpAddr| ip.is_unspecified()));
        let own = self.own_ip(own_addresses);
        let host = named.unwrap_or_else(|| self.forwarded.map_or(own, |outside| (*outside.ip()).into()).to_string());
        let inside = match own {
            IpAddr::V4(own) => self.forwarded.map(|_| SocketAddrV4::new(own, self.bound.port())),
            IpAddr::V6(_) => None,
        };
        Address { host, port, inside, ..self.bound.into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn endpoint(bound: &str, public: Option<&str>, own: &[&str]) -> String {
        let (bound, public_address) = (bound.parse().unwrap(), public.map(|text| text.parse().unwrap()));
        let builder = InviteBuilder { bound, public_address, forwarded: None, fingerprint: Fingerprint::of(b"key") };
        builder.address(|| own.iter().map(|text| InterfaceAddress::example("eth0", text)).collect()).endpoint()
    }

    #[test]
    fn a_public_address_has_the_listening_port_unless_it_gives_its_own() {
        for (public, expected) in [
            ("mine.example.org", "mine.example.org:40123"),
            ("mine.example.org:7717", "mine.example.org:7717"),
            ("203.0.113.5:443", "203.0.113.5:443"),
            ("2001:db8::7717", "[2001:db8::7717]:40123"),
            ("[2001:db8::1]", "[2001:db8::1]:40123"),
            ("[fe80::1%eth0]:9", "[fe80::1]:9"),
            ("0.0.0.0:9", "10.0.0.5:9"),
        ] {
            assert_eq!(endpoint("[::]:40123", Some(public), &["10.0.0.5/24"]), expected);
        }
    }

    #[test]
    fn a_forwarded_port_puts_the_routers_address_first_unless_it_has_a_name() {
        for (name, expected) in
            [(None, "203.0.113.5:10,10.0.0.5:9"), (Some("home.example.org"), "home.example.org:10,10.0.0.5:9")]
        {
            let builder = InviteBuilder {
                bound: "[::]:9".parse().unwrap(),
                public_address: name.map(|name| name.parse().unwrap()),
                forwarded: "203.0.113.5:10".parse().ok(),
                fingerprint: Fingerprint::of(b"key"),
            };
            assert_eq!(
                builder.address(|| vec![InterfaceAddress::example("eth0", "10.0.0.5/24")]).to_string(),
                expected
            );
        }
    }

    #[test]
    fn otherwise_an_invite_has_an_address_that_the_listener_answers_at() {
        for (bound, own, expected) in [
            ("10.0.0.6:9", &["10.0.0.5/24", "10.0.0.6/24"][..], "10.0.0.6:9"),
            ("[::ffff:10.0.0.6]:9", &[], "10.0.0.6:9"),
            ("[fe80::5%3]:9", &[], "[fe80::5]:9"),
            ("[::]:9", &["fe80::5/64", "2001:db8::5/64"], "[2001:db8::5]:9"),
            ("[::]:9", &["fe80::5/64"], "[fe80::5]:9"),
            ("0.0.0.0:9", &["2001:db8::5/64", "169.254.3.4/16"], "169.254.3.4:9"),
            ("[::]:9", &[], "127.0.0.1:9"),
        ] {
            assert_eq!(endpoint(bound, None, own), expected);
        }
    }
}
