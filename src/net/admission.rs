//! How much of a host one source, and one link, may take.

use std::collections::BTreeMap;
use std::io;
use std::net::IpAddr;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::lock;
use crate::protocol::{Lane, Moment, Rate, RateLimiter, source_of};

/// Eight players behind one address, each with every attempt pending on both transports.
pub const HANDSHAKES: Quota = Quota { per_source: 192, total: 2048 };
pub const LINKS: Quota = Quota { per_source: 128, total: 4096 };
/// TCP connections, pending or open. Each takes a file descriptor, of which a process may have only 1,024.
pub const SOCKETS: Quota = Quota { per_source: 128, total: 768 };
/// Pending handshakes from which a QUIC client must first prove its address.
pub const RETRY_FROM: usize = 64;
pub const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(3);

const DELIVERED: Rate = Rate { burst: 400, one_every: Duration::from_millis(5) };
/// Allows for the stale inputs that TCP delivers at once after an outage.
const TOLERATED: Rate = Rate { burst: 5_000, one_every: Duration::from_millis(1) };

#[derive(Clone, Copy)]
pub struct Quota {
    per_source: usize,
    total: usize,
}

/// What the gates know of one connection, from its first packet to its last.
#[derive(Debug, Default)]
pub struct Visitor {
    /// Set once the host has given it a seat, after which it is never evicted.
    pub seated: AtomicBool,
    pub evicted: CancellationToken,
}

/// Counts something by source. When there is no room, the stranger who has waited longest at the busiest
/// source makes way. A returning player needs two round trips, so holding places open cannot lock one out.
#[derive(Clone)]
pub struct Gate {
    quota: Quota,
    held: Arc<Mutex<Held>>,
}

#[derive(Default)]
struct Held {
    total: usize,
    /// Oldest first.
    by_source: BTreeMap<IpAddr, Vec<Arc<Visitor>>>,
}

/// One place at a gate, given back when dropped.
pub struct Pass {
    source: IpAddr,
    visitor: Arc<Visitor>,
    held: Arc<Mutex<Held>>,
}

impl Gate {
    pub fn new(quota: Quota) -> Self {
        Self { quota, held: Arc::default() }
    }

    pub fn held(&self) -> usize {
        lock(&self.held).total
    }

    /// `None` only when every place that it could have belongs to a seated player.
    pub fn enter(&self, ip: IpAddr, visitor: &Arc<Visitor>) -> Option<Pass> {
        let source = source_of(ip);
        let mut held = lock(&self.held);
        // Tunnels and the benchmark bring many players from loopback.
        if !source.is_loopback() && held.by_source.get(&source).map_or(0, Vec::len) >= self.quota.per_source {
            held.evict_from(source)?;
        } else if held.total >= self.quota.total {
            let strangers = |visitors: &[Arc<Visitor>]| visitors.iter().filter(|v| !v.seated.load(Relaxed)).count();
            let (&busiest, _) = held.by_source.iter().max_by_key(|(_, visitors)| strangers(visitors))?;
            held.evict_from(busiest)?;
        }
        held.total += 1;
        held.by_source.entry(source).or_default().push(visitor.clone());
        Some(Pass { source, visitor: visitor.clone(), held: self.held.clone() })
    }
}

impl Held {
    fn evict_from(&mut self, source: IpAddr) -> Option<()> {
        self.remove(source, |visitor| !visitor.seated.load(Relaxed)).map(|visitor| visitor.evicted.cancel())
    }

    fn remove(&mut self, source: IpAddr, wanted: impl Fn(&Arc<Visitor>) -> bool) -> Option<Arc<Visitor>> {
        let visitors = self.by_source.get_mut(&source)?;
        let visitor = visitors.remove(visitors.iter().position(wanted)?);
        if visitors.is_empty() {
            self.by_source.remove(&source);
        }
        self.total -= 1;
        Some(visitor)
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        lock(&self.held).remove(self.source, |visitor| Arc::ptr_eq(visitor, &self.visitor));
    }
}

/// Limits the messages that a host takes from one stream, or from one link's datagrams.
pub struct Meter {
    opened: Instant,
    delivered: RateLimiter,
    tolerated: RateLimiter,
}

impl Meter {
    pub fn new() -> Self {
        Self { opened: Instant::now(), delivered: RateLimiter::default(), tolerated: RateLimiter::default() }
    }

    /// Past the rate a reliable message waits and a lossy one is dropped. Far past it the link fails.
    pub async fn admit(&mut self, lane: Lane) -> io::Result<bool> {
        let mut now = Moment(self.opened.elapsed());
        self.tolerated.charge(TOLERATED, now).map_err(|_| io::ErrorKind::QuotaExceeded)?;
        while let Err(wait) = self.delivered.charge(DELIVERED, now) {
            if lane == Lane::Lossy {
                return Ok(false);
            }
            sleep(wait).await;
            now = Moment(self.opened.elapsed());
        }
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn enter(gate: &Gate, ip: &str, count: usize) -> Vec<Pass> {
        (0..count).filter_map(|_| gate.enter(ip.parse().unwrap(), &Arc::default())).collect()
    }

    fn still_in(passes: &[Pass]) -> usize {
        passes.iter().filter(|pass| !pass.visitor.evicted.is_cancelled()).count()
    }

    #[test]
    fn a_returning_player_gets_into_a_full_gate_and_stays() {
        let gate = Gate::new(SOCKETS);
        let flood = || (1..=30).flat_map(|n| enter(&gate, &format!("192.0.2.{n}"), 200)).collect::<Vec<_>>();
        let before = flood();
        assert_eq!(gate.held(), SOCKETS.total);
        let returner = enter(&gate, "198.51.100.1", 8);
        let after = flood();
        assert_eq!((still_in(&returner), gate.held()), (8, SOCKETS.total));
        drop((before, returner, after));
        assert_eq!((gate.held(), lock(&gate.held).by_source.len()), (0, 0));
    }

    #[test]
    fn a_seated_player_is_never_evicted() {
        let gate = Gate::new(LINKS);
        let seated = enter(&gate, "192.0.2.1", 8);
        seated.iter().for_each(|pass| pass.visitor.seated.store(true, Relaxed));
        let strangers = enter(&gate, "192.0.2.1", 1_000);
        assert_eq!((still_in(&seated), still_in(&strangers)), (8, LINKS.per_source - 8));
    }

    #[test]
    fn an_ipv6_network_is_one_source_and_loopback_is_bound_only_by_the_total() {
        let gate = Gate::new(SOCKETS);
        let first = enter(&gate, "2001:db8::1", SOCKETS.per_source);
        let _second = enter(&gate, "2001:db8::2", SOCKETS.per_source);
        assert_eq!(still_in(&first), 0);
        assert_eq!(still_in(&enter(&gate, "::ffff:127.0.0.1", 1_000)), SOCKETS.total - SOCKETS.per_source);
    }
}
