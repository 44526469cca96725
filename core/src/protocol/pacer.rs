//! Congestion control for what is sent again and again: frames and input packets.
//!
//! Each packet replaces those before it, so skipping some loses nothing. A mobile network keeps what it cannot deliver,
//! and whatever it keeps must arrive before the present can. So the later the answers are, the less is sent.

use std::time::Duration;

use super::{HEARTBEAT_EVERY, Moment, TICK};

/// A round trip this much longer than the path's own means that packets are queueing.
const QUEUE_FULL: Duration = Duration::from_millis(300);
const QUEUE_DRAINED: Duration = Duration::from_millis(100);
/// No path is taken to be longer than this. The rest of a round trip is a queue.
const LONGEST_PATH: Duration = Duration::from_secs(1);
/// Every other tick. A path that has only become longer looks full at first, and this does it no harm even under loss.
const SHORT_PAUSE: Duration = Duration::from_millis(90);
/// A silent path gets 500 bytes a second. The pause stays under the silence that interrupts a link.
const SILENT_PAUSE_A_BYTE: Duration = Duration::from_millis(2);
const SILENT_PAUSES: [Duration; 2] = [Duration::from_millis(240), Duration::from_millis(590)];

#[derive(Clone, Copy, Debug)]
pub struct SendPacer {
    /// The round trip with no queue.
    path: Duration,
    last_round_trip: Duration,
    /// When the newest packet that is known to have arrived was sent.
    answered: Moment,
    is_full: bool,
}

impl SendPacer {
    pub fn new(now: Moment) -> Self {
        Self { path: LONGEST_PATH, last_round_trip: Duration::ZERO, answered: now, is_full: false }
    }

    /// The least time from a packet of this size to the next: a quarter of the time by which an answer is overdue.
    ///
    /// While answers keep coming, the smallest packets are not held back for long. They fill no queue, and a few losses
    /// between long pauses would interrupt the link.
    pub fn pause_after(&self, bytes: usize, now: Moment) -> Duration {
        let overdue = now.since(self.answered + self.path + HEARTBEAT_EVERY + TICK);
        let is_answering = now.since(self.answered) < self.last_round_trip + 2 * QUEUE_FULL;
        let least = if is_answering && self.last_round_trip < LONGEST_PATH { SHORT_PAUSE } else { SILENT_PAUSES[0] };
        let longest = (SILENT_PAUSE_A_BYTE * bytes as u32).clamp(least, SILENT_PAUSES[1]);
        (overdue / 4).clamp(if self.is_full { SHORT_PAUSE } else { Duration::ZERO }, longest)
    }

    pub fn path_is_full(&self) -> bool {
        self.is_full
    }

    /// Whether answers come within a tick. On a slower path, a frame that is missed is more often just late.
    pub fn is_quick(&self) -> bool {
        self.last_round_trip < TICK
    }

    /// Whether something that took this long on its way must have waited in a queue.
    pub fn is_late(&self, took: Duration) -> bool {
        took >= self.path + QUEUE_FULL
    }

    /// The round trip with no queue, and the latest one.
    pub fn round_trips(&self) -> (Duration, Duration) {
        (self.path, self.last_round_trip)
    }

    /// The peer answered the packet that left at `sent`, after holding it for `held`. Returns the round trip, unless a
    /// later packet has been answered.
    pub fn measure(&mut self, sent: Moment, held: Duration, now: Moment) -> Option<Duration> {
        if sent < self.answered || sent == self.answered && !self.last_round_trip.is_zero() {
            return None;
        }
        let round_trip = now.since(sent).saturating_sub(held).max(Duration::from_micros(1));
        if self.is_full && round_trip >= self.last_round_trip {
            // If slowing down does not shorten the round trip, it may be the path that has become longer.
            self.path += sent.since(self.answered).min(SILENT_PAUSES[0]) / 4;
        }
        self.path = self.path.min(round_trip).min(LONGEST_PATH);
        // One late packet is not a queue.
        let sustained = round_trip.min(self.last_round_trip);
        self.is_full = sustained >= self.path + if self.is_full { QUEUE_DRAINED } else { QUEUE_FULL };
        (self.last_round_trip, self.answered) = (round_trip, sent);
        Some(round_trip)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ms(millis: u64) -> Duration {
        Duration::from_millis(millis)
    }

    /// Whether the path is full after round trips of these many milliseconds, of packets a tenth of a second apart.
    fn is_full_after(round_trips: impl IntoIterator<Item = u64>) -> bool {
        let (mut pacer, mut sent) = (SendPacer::new(Moment::default()), Moment::default());
        for round_trip in round_trips {
            sent = sent + ms(100);
            pacer.measure(sent, Duration::ZERO, sent + ms(round_trip));
        }
        pacer.path_is_full()
    }

    #[test]
    fn a_path_is_full_until_its_queue_has_drained() {
        assert!(is_full_after([20, 420, 420]));
        assert!(is_full_after([20, 420, 420, 250]));
        assert!(!is_full_after([20, 420, 420, 250, 60]));
        assert!(is_full_after([3_000; 500]));
    }

    #[test]
    fn a_long_path_and_one_late_packet_are_not_queues() {
        assert!(!is_full_after([700; 3]));
        assert!(!is_full_after([20, 5_000]));
        assert!(!is_full_after([20].into_iter().chain([700; 40])));
    }

    #[test]
    fn ten_seconds_of_silence_leave_little_in_the_path() {
        let (start, bytes) = (Moment::default(), 250);
        let mut pacer = SendPacer::new(start);
        pacer.measure(start, Duration::ZERO, start + ms(40));
        let mut sent = vec![start];
        for now in (1..=200).map(|tick| start + TICK * tick) {
            if now.since(sent[sent.len() - 1]) >= pacer.pause_after(bytes, now) {
                sent.push(now);
            }
        }
        assert_eq!(sent[8], start + 8 * TICK, "a short delay costs no frame");
        assert!((20..=35).contains(&sent.len()), "{} of 200 were sent", sent.len());
    }
}
