//! An invite as a lobby shows it.

use std::net::IpAddr;

use crate::client::{InviteReach, ShownInvite};
use crate::net::Address;
use crate::protocol::is_public_ipv4;

/// Names that only a home's or an office's own resolver knows.
const LOCAL_DOMAINS: [&str; 5] = [".local", ".lan", ".home", ".home.arpa", ".internal"];

pub(super) fn of(invite: &Address) -> ShownInvite {
    let name = invite.host_without_zone();
    let reach = match name.parse().map(|ip: IpAddr| ip.to_canonical()) {
        _ if invite.inside.is_some() => InviteReach::Everywhere,
        Ok(ip) if ip.is_loopback() || ip.is_unspecified() => InviteReach::ThisComputer,
        Ok(IpAddr::V4(ip)) if !is_public_ipv4(ip) => InviteReach::ThisNetwork,
        Ok(IpAddr::V6(ip)) if ip.is_unique_local() || ip.is_unicast_link_local() => InviteReach::ThisNetwork,
        Err(_) if name == "localhost" => InviteReach::ThisComputer,
        Err(_) if !name.contains('.') || LOCAL_DOMAINS.iter().any(|it| name.ends_with(it)) => InviteReach::ThisNetwork,
        _ => InviteReach::Internet,
    };
    ShownInvite { text: invite.to_string(), reach }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_invite_says_whom_it_works_for() {
        for (reach, addresses) in [
            (InviteReach::ThisComputer, &["127.0.0.1", "[::1]", "localhost"][..]),
            (InviteReach::ThisNetwork, &["10.78.0.1", "100.64.0.1", "[fe80::1%eth0]", "box", "box.local"]),
            (InviteReach::Internet, &["203.0.113.5", "[2001:db8::1]", "mine.example.org"]),
            (InviteReach::Everywhere, &["203.0.113.5,10.0.0.5"]),
        ] {
            addresses.iter().for_each(|text| assert_eq!(of(&text.parse().unwrap()).reach, reach, "{text}"));
        }
    }
}
