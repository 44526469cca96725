//! Limits on how often something may be done.

use std::time::Duration;

use super::Moment;

#[derive(Clone, Copy, Debug)]
pub struct Rate {
    pub burst: u32,
    pub one_every: Duration,
}

/// Chat lines, calls and votes: whatever puts a line in everyone's feed.
pub const TALK_RATE: Rate = Rate { burst: 6, one_every: Duration::from_secs(1) };

/// A rate limit on a clock that is passed in, so that it also runs in virtual time.
#[derive(Clone, Copy, Debug, Default)]
pub struct RateLimiter {
    /// When the whole burst is available again.
    rested: Moment,
}

impl RateLimiter {
    pub fn allows(&mut self, rate: Rate, now: Moment) -> bool {
        self.charge(rate, now).is_ok()
    }

    /// Counts one more, or says how long until it could.
    pub fn charge(&mut self, rate: Rate, now: Moment) -> Result<(), Duration> {
        let rested = self.rested.max(now) + rate.one_every;
        let wait = rested.since(now).saturating_sub(rate.one_every * rate.burst);
        if !wait.is_zero() {
            return Err(wait);
        }
        self.rested = rested;
        Ok(())
    }

    pub fn refund(&mut self, rate: Rate) {
        self.rested = self.rested - rate.one_every;
    }

    pub fn is_rested(&self, now: Moment) -> bool {
        self.rested <= now
    }
}

/// A round trip this much longer than the path's own means that packets are queueing.
const QUEUE_FULL: Duration = Duration::from_millis(300);
const QUEUE_DRAINED: Duration = Duration::from_millis(100);
/// No path is taken to be longer than this. The rest of a round trip is a queue.
const LONGEST_PATH: Duration = Duration::from_secs(1);
/// Every other tick. A path that has only become longer looks full at first, and this does it no harm even under loss.
const SHORT_PAUSE: Duration = Duration::from_millis(90);
/// A third of the silence that interrupts a link. It applies from a round trip of `LONG_PAUSE_FROM`, until one is
/// under `LONG_PAUSE_UNTIL`.
const LONG_PAUSE: Duration = Duration::from_millis(250);
const LONG_PAUSE_FROM: Duration = Duration::from_millis(1_200);
const LONG_PAUSE_UNTIL: Duration = Duration::from_millis(800);
/// A large packet lengthens a long pause to a millisecond a byte, up to this.
const LONGEST_PAUSE: Duration = Duration::from_millis(600);
/// On a full path, more unacknowledged bytes than this also call for a long pause. Round trips show a queue too late.
const FULL_PATH_WINDOW: usize = 4_000;

/// Congestion control for what is sent every tick. When round trips show a queue, it spaces packets out until the
/// queue has drained. Each packet replaces those before it, so skipping some loses nothing.
#[derive(Clone, Copy, Debug)]
pub struct SendPacer {
    /// The round trip with no queue.
    path: Duration,
    last_round_trip: Duration,
    measured: Moment,
    pause: Duration,
}

impl Default for SendPacer {
    fn default() -> Self {
        Self { path: LONGEST_PATH, last_round_trip: Duration::ZERO, measured: Moment::default(), pause: Duration::ZERO }
    }
}

impl SendPacer {
    /// The least time between two packets. Zero unless the path is full.
    pub fn pause(&self) -> Duration {
        self.pause
    }

    /// The same after a packet that may be large.
    pub fn pause_after(&self, bytes: usize, bytes_in_flight: usize) -> Duration {
        let for_its_size = Duration::from_millis(bytes as u64).clamp(LONG_PAUSE, LONGEST_PAUSE);
        let is_over_window = self.path_is_full() && bytes_in_flight > FULL_PATH_WINDOW;
        if self.pause == LONG_PAUSE || is_over_window { for_its_size } else { self.pause }
    }

    pub fn path_is_full(&self) -> bool {
        !self.pause.is_zero()
    }

    /// The round trip with no queue, and the latest one.
    pub fn round_trips(&self) -> (Duration, Duration) {
        (self.path, self.last_round_trip)
    }

    pub fn measure(&mut self, round_trip: Duration, now: Moment) {
        if self.path_is_full() && round_trip >= self.last_round_trip {
            // If slowing down does not shorten the round trip, it may be the path that has become longer.
            self.path += now.since(self.measured).min(LONG_PAUSE) / 4;
        }
        self.path = self.path.min(round_trip).min(LONGEST_PATH);
        // One late packet is not a queue.
        let sustained = round_trip.min(self.last_round_trip);
        (self.last_round_trip, self.measured) = (round_trip, now);
        let full_from = if self.path_is_full() { QUEUE_DRAINED } else { QUEUE_FULL };
        let long_from = if self.pause == LONG_PAUSE { LONG_PAUSE_UNTIL } else { LONG_PAUSE_FROM };
        self.pause = match sustained {
            _ if sustained < self.path + full_from => Duration::ZERO,
            _ if sustained < long_from => SHORT_PAUSE,
            _ => LONG_PAUSE,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The pause after round trips of these many milliseconds, measured a tenth of a second apart.
    fn pause_given(round_trips: impl IntoIterator<Item = u64>) -> Duration {
        let (mut pacer, mut now) = (SendPacer::default(), Moment::default());
        for round_trip in round_trips {
            now = now + Duration::from_millis(100);
            pacer.measure(Duration::from_millis(round_trip), now);
        }
        pacer.pause()
    }

    #[test]
    fn a_queue_slows_the_sender_until_it_has_drained() {
        assert_eq!(pause_given([20, 420, 420]), SHORT_PAUSE);
        assert_eq!(pause_given([20, 420, 420, 250]), SHORT_PAUSE);
        assert_eq!(pause_given([20, 420, 420, 250, 60]), Duration::ZERO);
        assert_eq!(pause_given([20, 1_300, 1_300, 900]), LONG_PAUSE);
        assert_eq!(pause_given([20, 1_300, 1_300, 700]), SHORT_PAUSE);
        assert_eq!(pause_given([3_000; 500]), LONG_PAUSE);
    }

    #[test]
    fn a_long_path_and_one_late_packet_are_not_queues() {
        assert_eq!(pause_given([700; 3]), Duration::ZERO);
        assert_eq!(pause_given([20, 5_000]), Duration::ZERO);
        assert_eq!(pause_given([20].into_iter().chain([700; 40])), Duration::ZERO);
    }

    #[test]
    fn a_burst_is_followed_by_the_steady_rate() {
        let (mut limiter, start) = (RateLimiter::default(), Moment::default());
        assert_eq!((0..20).filter(|_| limiter.allows(TALK_RATE, start)).count(), 6);
        assert_eq!((0..20).filter(|_| limiter.allows(TALK_RATE, start + Duration::from_secs(2))).count(), 2);
        assert_eq!(limiter.charge(TALK_RATE, start + Duration::from_millis(2_400)), Err(Duration::from_millis(600)));
        assert_eq!((0..20).filter(|_| limiter.allows(TALK_RATE, start + Duration::from_secs(3_600))).count(), 6);
    }
}
