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
pub struct Limiter {
    /// When the whole burst is available again.
    rested: Moment,
}

impl Limiter {
    pub fn allows(&mut self, rate: Rate, now: Moment) -> bool {
        let rested = self.rested.max(now) + rate.one_every;
        let allowed = rested.since(now) <= rate.one_every * rate.burst;
        if allowed {
            self.rested = rested;
        }
        allowed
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
        let (mut limiter, start) = (Limiter::default(), Moment::default());
        assert_eq!((0..20).filter(|_| limiter.allows(TALK_RATE, start)).count(), 6);
        assert_eq!((0..20).filter(|_| limiter.allows(TALK_RATE, start + Duration::from_secs(2))).count(), 2);
    }
}
