//! How fast each source may open rooms.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::time::Duration;

use crate::protocol::{Moment, Rate, RateLimiter};

/// Runs that one source opens. Each is saved, and may push an old one out of the save or the results.
const OPENING_RATE: Rate = Rate { burst: 20, one_every: Duration::from_secs(15) };
/// Past this, sources that are not remembered are held only to their number of rooms.
const MAX_OPENERS: usize = 4_096;

#[derive(Default)]
pub(super) struct RoomOpeners(BTreeMap<IpAddr, RateLimiter>);

impl RoomOpeners {
    pub fn allows(&mut self, source: IpAddr, now: Moment) -> bool {
        self.0.retain(|_, limiter| !limiter.is_rested(now));
        self.0.len() >= MAX_OPENERS || self.0.entry(source).or_default().allows(OPENING_RATE, now)
    }
}
