//! The path between one player and the host: its delay and loss, its rate and queue, and what it blocks.

use std::time::Duration;

use crate::game::SeededRng;
use crate::playtest::scenario::{PathLimit, PathQuality};
use crate::protocol::Transport;

/// What a retransmission waits beyond a round trip.
const RETRANSMIT_SLACK: Duration = Duration::from_millis(40);

/// Which end of a connection.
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

/// Each array is indexed by the side that packets travel to.
#[derive(Default)]
pub struct SimPath {
    pub quality: PathQuality,
    pub limit: Option<PathLimit>,
    pub blocks_udp: bool,
    pub blocks_tcp: bool,
    pub cut: [bool; 2],
    /// All that was put on the path, with headers, whether or not it arrived.
    pub bytes_sent: [u64; 2],
    /// When the last packet in the queue will have left it.
    queue_empty_at: [Duration; 2],
    /// How often the player's address has changed.
    pub moves: u8,
    /// The player's process has searched the local network since the host last moved.
    pub has_found_host: bool,
}

impl SimPath {
    pub fn is_good(&self) -> bool {
        self.cut == [false; 2] && self.quality == PathQuality::default() && self.limit.is_none()
    }

    pub fn is_open(&self, to: SimLinkEnd, transport: Transport) -> bool {
        !self.cut[to as usize] && !if transport == Transport::Tcp { self.blocks_tcp } else { self.blocks_udp }
    }

    /// How long a packet sent now would wait in the queue.
    pub fn queue_delay(&self, to: SimLinkEnd, now: Duration) -> Duration {
        self.queue_empty_at[to as usize].saturating_sub(now)
    }

    pub fn retransmit_after(&self, now: Duration) -> Duration {
        let queued: Duration = SimLinkEnd::BOTH.map(|to| self.queue_delay(to, now)).iter().sum();
        2 * self.quality.delay.0 + self.quality.jitter.0 + queued + RETRANSMIT_SLACK
    }

    /// Sends one packet, and says when it arrives, if it does. It takes its turn in the queue even if it is lost later.
    pub fn carry(
        &mut self,
        to: SimLinkEnd,
        transport: Transport,
        bytes: usize,
        now: Duration,
        rng: &mut SeededRng,
    ) -> Option<Duration> {
        self.bytes_sent[to as usize] += bytes as u64;
        let mut wait = self.queue_delay(to, now);
        if let Some(limit) = self.limit
            && let Some(kbit) = if to == SimLinkEnd::Host { limit.up_kbit } else { limit.down_kbit }
        {
            let time_to_send = |bytes: u64| Duration::from_micros(bytes * 8_000 / u64::from(kbit.get()));
            wait += time_to_send(bytes as u64);
            if wait > time_to_send(limit.queue_bytes.into()) {
                return None;
            }
        }
        self.queue_empty_at[to as usize] = now + wait;
        let transit = self.quality.delay.0 + self.quality.jitter.0 * rng.below(1_000) / 1_000;
        (self.is_open(to, transport) && !rng.chance(self.quality.loss.0)).then_some(now + wait + transit)
    }
}
