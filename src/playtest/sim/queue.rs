//! The queue at the narrowest point of a path, in one direction.

use std::num::NonZeroU32;
use std::time::Duration;

use crate::playtest::scenario::PathLimit;
use crate::trace::{NetworkTrace, TracePlayback};

pub struct PathQueue {
    service: QueueService,
    /// In bytes. A queue with no limit on its rate fills only in a stall.
    capacity: u64,
    /// When the last packet in the queue will have left it.
    empty_at: Duration,
    /// Nothing that is sent before then leaves before then.
    stalled_until: Duration,
    stalled_bytes: u64,
}

/// How fast packets leave the queue.
enum QueueService {
    Unlimited,
    Rate { kbit: NonZeroU32 },
    Trace(TracePlayback),
}

impl Default for PathQueue {
    fn default() -> Self {
        let (capacity, never) = (PathLimit::default().queue_bytes.into(), Duration::ZERO);
        Self { service: QueueService::Unlimited, capacity, empty_at: never, stalled_until: never, stalled_bytes: 0 }
    }
}

impl PathQueue {
    pub fn set_rate(&mut self, kbit: Option<NonZeroU32>, capacity: u32) {
        self.service = kbit.map_or(QueueService::Unlimited, |kbit| QueueService::Rate { kbit });
        self.capacity = capacity.into();
    }

    pub fn play_trace(&mut self, trace: Option<&NetworkTrace>, from: Duration, capacity: u32, now: Duration) {
        let playback = trace.map(|trace| TracePlayback::new(trace.clone(), from, now));
        self.service = playback.map_or(QueueService::Unlimited, QueueService::Trace);
        self.capacity = capacity.into();
    }

    pub fn stall(&mut self, span: Duration, now: Duration) {
        if now >= self.stalled_until {
            self.stalled_bytes = 0;
        }
        self.stalled_until = self.stalled_until.max(now + span);
    }

    /// New packets pass again. Those that the stall has caught keep their times, and so arrive out of order.
    pub fn end_stall(&mut self, now: Duration) {
        if now < self.stalled_until {
            (self.stalled_until, self.empty_at) = (now, now);
            if let QueueService::Trace(playback) = &mut self.service {
                playback.clear();
            }
        }
    }

    /// Whether a packet sent now would leave at once.
    pub fn is_clear(&self, now: Duration) -> bool {
        matches!(self.service, QueueService::Unlimited) && self.delay(now).is_zero()
    }

    /// How long a packet sent now would wait for its turn.
    pub fn delay(&self, now: Duration) -> Duration {
        self.empty_at.max(self.stalled_until).saturating_sub(now)
    }

    /// When the packet leaves the queue, or `None` if the queue is full.
    pub fn push(&mut self, bytes: u64, now: Duration) -> Option<Duration> {
        if now < self.stalled_until {
            self.stalled_bytes = Some(self.stalled_bytes + bytes).filter(|&held| held <= self.capacity)?;
        }
        let (flows_from, turn) = (self.stalled_until.max(now), now + self.delay(now));
        self.empty_at = match &mut self.service {
            QueueService::Unlimited => turn,
            &mut QueueService::Rate { kbit } => {
                let time_to_send = |bytes: u64| Duration::from_micros(bytes * 8_000 / u64::from(kbit.get()));
                Some(turn + time_to_send(bytes)).filter(|&leaves| leaves <= flows_from + time_to_send(self.capacity))?
            }
            QueueService::Trace(playback) => playback.push(bytes, self.capacity, flows_from)?.max(turn),
        };
        Some(self.empty_at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The trace starts at 1,000 ms. Each packet is its size and when it is sent, and the result is when each leaves.
    fn departures(trace: &str, from_ms: u64, capacity: u32, packets: &[(u64, u64)]) -> Vec<Option<u128>> {
        let (trace, mut queue) = (NetworkTrace::read(&mut trace.as_bytes()).unwrap(), PathQueue::default());
        queue.play_trace(Some(&trace), Duration::from_millis(from_ms), capacity, Duration::from_secs(1));
        let leave = |&(bytes, at)| queue.push(bytes, Duration::from_millis(at)).map(|leaves| leaves.as_millis());
        packets.iter().map(leave).collect()
    }

    #[test]
    fn packets_share_a_delivery_or_span_two() {
        let left = departures("10\n20\n100", 0, 9_000, &[(700, 1_000), (800, 1_001), (1_000, 1_002), (1_000, 1_003)]);
        assert_eq!(left, [1_010, 1_010, 1_020, 1_100].map(Some));
    }

    #[test]
    fn a_delivery_is_not_saved_for_later() {
        let left = departures("10\n20\n100", 0, 9_000, &[(100, 1_000), (100, 1_010), (100, 1_050), (100, 1_305)]);
        assert_eq!(left, [1_010, 1_020, 1_100, 1_310].map(Some));
    }

    #[test]
    fn from_skips_the_start_of_the_trace() {
        assert_eq!(departures("10\n20\n100", 230, 9_000, &[(100, 1_000)]), [Some(1_070)]);
    }

    #[test]
    fn a_stall_holds_what_fits_and_then_sends_it_at_the_rate() {
        let mut queue = PathQueue::default();
        queue.set_rate(NonZeroU32::new(80), 2_000);
        queue.stall(Duration::from_secs(3), Duration::ZERO);
        let mut leaves = |at| queue.push(1_000, Duration::from_millis(at)).map(|leaves| leaves.as_millis());
        assert_eq!([0, 1_000, 2_000, 3_150].map(&mut leaves), [Some(3_100), Some(3_200), None, Some(3_300)]);
    }

    #[test]
    fn a_full_queue_drops_until_it_drains() {
        let left = departures("500", 0, 1_000, &[(600, 1_000), (600, 1_100), (400, 1_200), (600, 1_500)]);
        assert_eq!(left, [Some(1_500), None, Some(1_500), Some(2_000)]);
    }
}
