//! What the host and the client need to know about a connection, whatever carries it.

use std::net::{IpAddr, Ipv6Addr};

use super::Fingerprint;

/// The most that goes in one datagram. It fits QUIC's smallest packet.
pub const MAX_DATAGRAM: usize = 1_100;
/// The largest message that a host accepts.
pub const MAX_TO_HOST: usize = 4 * 1024;
/// The largest message that a client accepts, before and after inflating.
pub const MAX_TO_CLIENT: usize = 1024 * 1024;

/// Names one connection within one process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LinkId(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// Arrives once and in order, for as long as the link lasts.
    Reliable,
    /// May be lost, repeated or reordered, and is never worth queueing.
    Lossy,
    /// The last message before a link is closed. It is reliable, and is also repeated as a lossy one until the peer
    /// closes too, so it may arrive twice or ahead of earlier messages.
    Last,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Transport {
    Quic,
    Tcp,
    /// Within one process.
    Local,
}

/// Why a dial failed. Later variants tell the player more than earlier ones.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum DialError {
    #[error("nothing answered; check the address, that the host is running, and that its firewall lets the port in")]
    NoAnswer,
    #[error("this machine has no route to that address; check its network connection")]
    Unreachable,
    #[error("the name {0} could not be found; check its spelling and this machine's network connection")]
    UnknownName(String),
    #[error("no game is being hosted on that port; check the port, and that the host is running")]
    Refused,
    #[error("something answered that is not an Emberline host; check the address and the port")]
    NotEmberline,
    #[error("the host has too many connections waiting; try again in a moment")]
    Busy,
    #[error("the host there has another key than expected ({found}); ask whoever runs it for a new invite")]
    KeyChanged { found: Fingerprint },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Peer {
    /// The hosting player, inside the host's own process.
    Local,
    Remote(IpAddr),
}

/// The address that limits are counted against. One IPv6 subscriber has a whole /64.
pub fn source_of(ip: IpAddr) -> IpAddr {
    match ip.to_canonical() {
        IpAddr::V6(ip) if !ip.is_loopback() => Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into(),
        ip => ip,
    }
}
