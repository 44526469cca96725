//! The queue in front of a link that follows a trace.

use std::collections::VecDeque;
use std::time::Duration;

use super::NetworkTrace;

/// What each line of a trace lets through.
const DELIVERY_BYTES: u64 = 1_500;

/// As in Mahimahi, packets share a delivery or span several, and a delivery that finds the queue empty is wasted.
pub struct TracePlayback {
    trace: NetworkTrace,
    /// The trace's time `from` is the caller's time `began`.
    began: Duration,
    from: Duration,
    /// How many bytes of the trace's deliveries have been used or wasted.
    spent: u64,
    /// When each packet in the queue leaves it, and its size.
    queued: VecDeque<(Duration, u64)>,
    queued_bytes: u64,
}

impl TracePlayback {
    pub fn new(trace: NetworkTrace, from: Duration, now: Duration) -> Self {
        Self { trace, began: now, from, spent: 0, queued: VecDeque::new(), queued_bytes: 0 }
    }

    /// Later packets no longer wait behind those that are queued.
    pub fn clear(&mut self) {
        (self.spent, self.queued_bytes) = (0, 0);
        self.queued.clear();
    }

    /// When the packet leaves the queue, or `None` if it would take the queue past `capacity` bytes.
    pub fn push(&mut self, bytes: u64, capacity: u64, now: Duration) -> Option<Duration> {
        while let Some((_, left)) = self.queued.pop_front_if(|(leaves, _)| *leaves <= now) {
            self.queued_bytes -= left;
        }
        if self.queued_bytes + bytes > capacity {
            return None;
        }
        let passed = self.trace.first_after(now - self.began + self.from);
        self.spent = self.spent.max(passed.saturating_mul(DELIVERY_BYTES)).saturating_add(bytes.max(1));
        let leaves = (self.began + self.trace.time_of((self.spent - 1) / DELIVERY_BYTES)).saturating_sub(self.from);
        self.queued.push_back((leaves, bytes));
        self.queued_bytes += bytes;
        Some(leaves)
    }
}
