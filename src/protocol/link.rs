//! What the host and the client need to know about a connection, whatever carries it.

use std::net::{IpAddr, Ipv6Addr};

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
