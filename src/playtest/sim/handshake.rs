//! The packets of a handshake, with the sizes and the retransmission timers of the real ones.

use std::time::Duration;

use crate::protocol::Transport;

/// Which end of a connection: the one that listened, or the one that dialled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SimLinkEnd {
    Host,
    Client,
}

impl SimLinkEnd {
    pub const BOTH: [Self; 2] = [Self::Host, Self::Client];

    pub fn other(self) -> Self {
        if self == Self::Host { Self::Client } else { Self::Host }
    }
}

pub struct SimHandshakePacket {
    pub to: SimLinkEnd,
    /// With IP and UDP or TCP headers.
    pub bytes: usize,
    /// How long its sender waits before it sends it again. The wait doubles each time.
    pub resend_after: Option<Duration>,
}

const fn packet(to: SimLinkEnd, bytes: usize, resend_after_ms: u64) -> SimHandshakePacket {
    SimHandshakePacket { to, bytes, resend_after: Some(Duration::from_millis(resend_after_ms)) }
}

/// QUIC pads each of its handshake's datagrams to 1,200 bytes.
const QUIC_BYTES: usize = 1_228;
const QUIC: [SimHandshakePacket; 2] = [
    SimHandshakePacket { to: SimLinkEnd::Host, bytes: QUIC_BYTES, resend_after: None },
    packet(SimLinkEnd::Client, QUIC_BYTES, 300),
];
/// The SYN and its answer, then the hellos of TLS.
const TCP: [SimHandshakePacket; 4] = [
    packet(SimLinkEnd::Host, 60, 1_000),
    packet(SimLinkEnd::Client, 60, 1_000),
    packet(SimLinkEnd::Host, 320, 200),
    packet(SimLinkEnd::Client, 450, 200),
];

/// Each packet answers the one before. The client's link is open when the last arrives.
pub fn packets(transport: Transport) -> &'static [SimHandshakePacket] {
    if transport == Transport::Tcp { &TCP } else { &QUIC }
}

/// What the client then sends on the stream, which opens the link at the host.
pub fn finish_bytes(transport: Transport) -> usize {
    if transport == Transport::Tcp { 80 } else { 1_150 }
}
