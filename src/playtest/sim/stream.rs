//! One direction of a reliable stream: messages cut into packets, each resent until it arrives, and delivered in order.

use std::collections::VecDeque;
use std::time::Duration;

/// The most of a message that goes in one packet.
const SEGMENT_BYTES: usize = 1_150;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SimSegmentState {
    Unsent,
    InFlight,
    Arrived,
}

struct SimStreamSegment<T> {
    bytes: usize,
    state: SimSegmentState,
    /// Set on a message's last segment.
    completes: Option<T>,
}

/// The sender has had no acknowledgement, and only probes, at doubling intervals.
#[derive(Clone, Copy)]
pub struct StreamBackoff {
    pub since: Duration,
    pub probes: u32,
    pub next_probe: Duration,
}

pub struct SimStream<T> {
    segments: VecDeque<SimStreamSegment<T>>,
    /// The number of the first in `segments`.
    first: usize,
    pub backoff: Option<StreamBackoff>,
    /// When the sender, which has closed or died, stops sending.
    pub ends_at: Option<Duration>,
}

impl<T> Default for SimStream<T> {
    fn default() -> Self {
        Self { segments: VecDeque::new(), first: 0, backoff: None, ends_at: None }
    }
}

impl<T> SimStream<T> {
    pub fn undelivered_segments(&self) -> usize {
        self.segments.len()
    }

    pub fn has_ended(&self, now: Duration) -> bool {
        self.ends_at.is_some_and(|end| now >= end)
    }

    pub fn push(&mut self, message: T, mut bytes: usize) {
        while bytes > SEGMENT_BYTES {
            bytes -= SEGMENT_BYTES;
            self.segments.push_back(SimStreamSegment {
                bytes: SEGMENT_BYTES,
                state: SimSegmentState::Unsent,
                completes: None,
            });
        }
        self.segments.push_back(SimStreamSegment { bytes, state: SimSegmentState::Unsent, completes: Some(message) });
    }

    /// The number and size of a segment to send now. At most `window` bytes past the first undelivered one are sent.
    pub fn take_unsent(&mut self, window: usize, now: Duration) -> Option<(usize, usize)> {
        if self.backoff.is_some() || self.has_ended(now) {
            return None;
        }
        let mut ahead = 0;
        let in_window = self.segments.iter_mut().take_while(|segment| {
            ahead += segment.bytes;
            ahead <= window
        });
        let (place, segment) = in_window.enumerate().find(|(_, segment)| segment.state == SimSegmentState::Unsent)?;
        segment.state = SimSegmentState::InFlight;
        Some((self.first + place, segment.bytes))
    }

    pub fn set_state(&mut self, number: usize, state: SimSegmentState) {
        self.segments[number - self.first].state = state;
    }

    /// The next message, if it and all before it have arrived.
    pub fn take_message(&mut self) -> Option<T> {
        loop {
            let segment = self.segments.pop_front_if(|segment| segment.state == SimSegmentState::Arrived)?;
            self.first += 1;
            if segment.completes.is_some() {
                return segment.completes;
            }
        }
    }
}
