//! What a relay counts.

const IPV4_AND_UDP_HEADERS: u64 = 28;

/// What was sent into the relay, whether or not it came out. TCP's acknowledgements are not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RelayPacketCount {
    pub packets: u64,
    pub bytes: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RelayTraffic {
    pub up: RelayPacketCount,
    pub down: RelayPacketCount,
}

impl RelayTraffic {
    /// Bytes down and up since an earlier reading, headers included.
    pub fn bytes_since(&self, earlier: &Self) -> [u64; 2] {
        [(self.down, earlier.down), (self.up, earlier.up)]
            .map(|(now, then)| now.bytes_with_headers() - then.bytes_with_headers())
    }
}

impl RelayPacketCount {
    /// The bytes with an IPv4 and a UDP header on each packet.
    pub fn bytes_with_headers(&self) -> u64 {
        self.bytes + self.packets * IPV4_AND_UDP_HEADERS
    }
}
