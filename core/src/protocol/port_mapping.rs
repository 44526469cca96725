//! Whether the home router forwards the host's port, and when to ask it again.

use std::net::{Ipv4Addr, SocketAddrV4};
use std::time::Duration;

use super::Moment;

/// A host that crashes leaves its port open for this long.
pub const MAPPING_LASTS: Duration = Duration::from_secs(120);
const RENEW_EVERY: Duration = Duration::from_secs(15);
/// A router says nothing when it restarts and forgets, so it is asked this often while that may have happened.
const HURRIED_RENEW_EVERY: Duration = Duration::from_secs(1);
/// Longer than a router takes to restart.
const HURRIES_FOR: Duration = Duration::from_secs(300);

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum MappingProtocol {
    #[strum(serialize = "PCP")]
    Pcp,
    #[strum(serialize = "NAT-PMP")]
    NatPmp,
    #[strum(serialize = "UPnP")]
    Upnp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PortMapping {
    pub outside: SocketAddrV4,
    pub by: MappingProtocol,
}

/// The later ones say more, so of several answers the last is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MappingError {
    NoRouter,
    NoAnswer,
    Refused,
    PortTaken,
    /// The router has no public address. It may have this private one.
    NotPublic(Option<Ipv4Addr>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PortState {
    /// The host listens on no address that a router could forward to.
    #[default]
    Unavailable,
    NotAsked,
    Asking,
    /// `has_moved` says that earlier invites have another address.
    Open {
        mapping: PortMapping,
        has_moved: bool,
    },
    /// The router has stopped answering, and is probably restarting.
    Interrupted(PortMapping),
    Closed {
        port: u16,
        why: MappingError,
    },
}

impl PortState {
    /// Where invites point.
    pub fn outside(self) -> Option<SocketAddrV4> {
        match self {
            Self::Open { mapping, .. } | Self::Interrupted(mapping) => Some(mapping.outside),
            _ => None,
        }
    }

    pub fn is_asked_for(self) -> bool {
        !matches!(self, Self::Unavailable | Self::NotAsked)
    }

    /// For whoever runs the host. `None` if the router has not been asked.
    pub fn sentence(self) -> Option<String> {
        Some(match self {
            Self::Unavailable | Self::NotAsked => return None,
            Self::Asking => "Asking the router to open the port.".to_owned(),
            Self::Open { mapping, has_moved: false } => format!("It forwards {}, by {}.", mapping.outside, mapping.by),
            Self::Open { mapping, has_moved: true } => {
                format!(
                    "Its address is now {}. Send friends outside the new invite: it finds their seats.",
                    mapping.outside
                )
            }
            Self::Interrupted(_) => "It has stopped answering. The port opens again when it is back.".to_owned(),
            Self::Closed { port, why } => match why {
                MappingError::NoRouter => {
                    "None was found. This computer has no private IPv4 network that leads out.".into()
                }
                MappingError::NoAnswer => {
                    format!(
                        "It does not answer. In its settings, turn on UPnP. Or forward UDP and TCP {port} there, and host with --public-address."
                    )
                }
                MappingError::Refused => {
                    format!(
                        "It refused. In its settings, allow UPnP for this computer. Or forward UDP and TCP {port} there, and host with --public-address."
                    )
                }
                MappingError::PortTaken => {
                    format!("Its port {port} and the next few are taken. Host on another port, with --bind.")
                }
                MappingError::NotPublic(address) => format!(
                    "It is {}, so friends outside cannot reach it. Let one of them host, or share a VPN.",
                    address.map_or("offline or behind another router".to_owned(), |ip| format!(
                        "behind another router, at {ip}"
                    ))
                ),
            },
        })
    }
}

/// Takes the router's answers, and decides what holds and when to ask again.
#[derive(Debug)]
pub struct MappingKeeper {
    port: u16,
    state: PortState,
    last: Option<PortMapping>,
    has_moved: bool,
    answered: Option<Moment>,
    hurries_until: Moment,
}

impl MappingKeeper {
    pub fn new(port: u16) -> Self {
        let hurries_until = Moment::default();
        Self { port, state: PortState::Asking, last: None, has_moved: false, answered: None, hurries_until }
    }

    pub fn state(&self) -> PortState {
        self.state
    }

    /// The port to ask for, so that invites go on working.
    pub fn wanted_port(&self) -> u16 {
        self.last.map_or(self.port, |mapping| mapping.outside.port())
    }

    /// While the router restarts, waiting on protocols that it does not speak would keep guests out.
    pub fn only_protocol(&self) -> Option<MappingProtocol> {
        if let PortState::Interrupted(mapping) = self.state { Some(mapping.by) } else { None }
    }

    pub fn due(&self) -> Moment {
        let wait = |at| if at < self.hurries_until { HURRIED_RENEW_EVERY } else { RENEW_EVERY };
        self.answered.map_or(Moment::default(), |at| at + wait(at))
    }

    /// A player has dropped, or this machine's network has changed.
    pub fn hurry(&mut self, now: Moment) {
        if self.last.is_some() {
            self.hurries_until = now + HURRIES_FOR;
        }
    }

    pub fn take(&mut self, answer: Result<PortMapping, MappingError>, now: Moment) {
        self.answered = Some(now);
        // A router that has just started may refuse, or have no address, until its line is up.
        self.state = match (answer, self.state) {
            (Ok(mapping), _) => {
                self.has_moved |= self.last.replace(mapping).is_some_and(|last| last.outside != mapping.outside);
                PortState::Open { mapping, has_moved: self.has_moved }
            }
            (Err(MappingError::NotPublic(Some(ip))), _) => {
                PortState::Closed { port: self.port, why: MappingError::NotPublic(Some(ip)) }
            }
            (Err(_), PortState::Open { mapping, .. }) => {
                self.hurry(now);
                PortState::Interrupted(mapping)
            }
            (
                Err(MappingError::NoAnswer | MappingError::NoRouter | MappingError::NotPublic(_)),
                PortState::Interrupted(_),
            ) if now < self.hurries_until => self.state,
            (Err(why), _) => PortState::Closed { port: self.port, why },
        };
    }
}

/// Whether the internet routes to this address.
pub fn is_public_ipv4(ip: Ipv4Addr) -> bool {
    let is_behind_carrier = ip.octets()[0] == 100 && ip.octets()[1] & 0xc0 == 64;
    !(ip.is_private() || ip.is_loopback() || ip.is_link_local() || ip.is_unspecified() || is_behind_carrier)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(seconds: u64) -> Moment {
        Moment(Duration::from_secs(seconds))
    }

    fn mapping(outside: &str) -> PortMapping {
        PortMapping { outside: outside.parse().unwrap(), by: MappingProtocol::Upnp }
    }

    #[test]
    fn a_mapping_is_renewed_long_before_it_lapses_and_each_second_after_a_drop() {
        let mut keeper = MappingKeeper::new(7717);
        assert_eq!(keeper.due(), at(0));
        keeper.take(Ok(mapping("203.0.113.5:7718")), at(1));
        assert_eq!((keeper.due(), keeper.wanted_port()), (at(16), 7718));
        keeper.hurry(at(9));
        assert_eq!(keeper.due(), at(2));
        keeper.take(Ok(mapping("203.0.113.5:7718")), at(400));
        assert_eq!(keeper.due(), at(415));
    }

    #[test]
    fn the_invite_stands_through_a_restart_and_a_new_address_is_told() {
        let (mut keeper, first) = (MappingKeeper::new(7717), mapping("203.0.113.5:7717"));
        keeper.take(Ok(first), at(0));
        for (second, error) in [(15, MappingError::NoAnswer), (90, MappingError::NotPublic(None))] {
            keeper.take(Err(error), at(second));
            assert_eq!((keeper.state().outside(), keeper.due()), (Some(first.outside), at(second + 1)));
            assert_eq!(keeper.only_protocol(), Some(MappingProtocol::Upnp));
        }
        keeper.take(Ok(first), at(91));
        assert_eq!(keeper.state(), PortState::Open { mapping: first, has_moved: false });
        keeper.take(Ok(mapping("203.0.113.6:7717")), at(92));
        assert!(keeper.state().sentence().unwrap().contains("now 203.0.113.6:7717"));
    }

    #[test]
    fn a_router_that_stays_silent_or_refuses_leaves_the_invite_with_no_outside_address() {
        for (second, error) in [(400, MappingError::NoAnswer), (17, MappingError::Refused)] {
            let mut keeper = MappingKeeper::new(7717);
            keeper.take(Ok(mapping("203.0.113.5:7717")), at(0));
            keeper.take(Err(error), at(15));
            keeper.take(Err(error), at(second));
            assert_eq!((keeper.state(), keeper.only_protocol()), (PortState::Closed { port: 7717, why: error }, None));
        }
    }

    #[test]
    fn a_carriers_shared_addresses_are_not_public() {
        let ips = ["100.63.255.255", "100.64.0.1", "100.127.0.1", "100.128.0.1", "192.168.0.1", "0.0.0.0"];
        assert_eq!(ips.map(|ip| is_public_ipv4(ip.parse().unwrap())), [true, false, false, true, false, false]);
    }
}
