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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_is_followed_by_the_steady_rate() {
        let (mut limiter, start) = (RateLimiter::default(), Moment::default());
        assert_eq!((0..20).filter(|_| limiter.allows(TALK_RATE, start)).count(), 6);
        assert_eq!((0..20).filter(|_| limiter.allows(TALK_RATE, start + Duration::from_secs(2))).count(), 2);
        assert_eq!(limiter.charge(TALK_RATE, start + Duration::from_millis(2_400)), Err(Duration::from_millis(600)));
        assert_eq!((0..20).filter(|_| limiter.allows(TALK_RATE, start + Duration::from_secs(3_600))).count(), 6);
    }
}
