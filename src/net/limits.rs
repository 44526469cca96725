//! How many handshakes, links and sockets one source, and all sources together, may hold at a host.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::lock;
use crate::protocol::source_of;

/// Eight players behind one address, each with every attempt pending on both transports.
pub const HANDSHAKES: ConnectionQuota = ConnectionQuota { per_source: 192, total: 2048 };
pub const LINKS: ConnectionQuota = ConnectionQuota { per_source: 128, total: 4096 };
/// TCP connections, pending or open. Each takes a file descriptor, of which a process may have only 1,024.
pub const SOCKETS: ConnectionQuota = ConnectionQuota { per_source: 128, total: 768 };
/// Pending handshakes from which a QUIC client must first prove its address.
pub const RETRY_FROM: usize = 64;
pub const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone, Copy)]
pub struct ConnectionQuota {
    per_source: usize,
    total: usize,
}

/// Whether one connection may be evicted to make room, and whether it has been.
#[derive(Debug, Default)]
pub struct ConnectionEviction {
    /// Set once the host has given it a seat, after which it is never evicted.
    pub seated: AtomicBool,
    pub evicted: CancellationToken,
}

/// Enforces a quota. When it is used up, the oldest connection without a seat at the busiest source is evicted.
/// A returning player needs only two round trips to get a seat, so holding connections open cannot lock one out.
#[derive(Clone)]
pub struct QuotaLimiter {
    quota: ConnectionQuota,
    held: Arc<Mutex<QuotaUsage>>,
}

#[derive(Default)]
struct QuotaUsage {
    total: usize,
    /// Oldest first.
    by_source: BTreeMap<IpAddr, Vec<Arc<ConnectionEviction>>>,
}

/// One unit of a quota, given back when dropped.
pub struct QuotaPermit {
    source: IpAddr,
    eviction: Arc<ConnectionEviction>,
    held: Arc<Mutex<QuotaUsage>>,
}

impl QuotaLimiter {
    pub fn new(quota: ConnectionQuota) -> Self {
        Self { quota, held: Arc::default() }
    }

    pub fn held(&self) -> usize {
        lock(&self.held).total
    }

    /// `None` only when every place that it could have belongs to a seated player.
    pub fn acquire(&self, ip: IpAddr, eviction: &Arc<ConnectionEviction>) -> Option<QuotaPermit> {
        let source = source_of(ip);
        let mut held = lock(&self.held);
        // Tunnels and the benchmark bring many players from loopback.
        if !source.is_loopback() && held.by_source.get(&source).map_or(0, Vec::len) >= self.quota.per_source {
            held.evict_from(source)?;
        } else if held.total >= self.quota.total {
            let strangers = |connections: &[Arc<ConnectionEviction>]| {
                connections.iter().filter(|v| !v.seated.load(Relaxed)).count()
            };
            let (&busiest, _) = held.by_source.iter().max_by_key(|(_, connections)| strangers(connections))?;
            held.evict_from(busiest)?;
        }
        held.total += 1;
        held.by_source.entry(source).or_default().push(eviction.clone());
        Some(QuotaPermit { source, eviction: eviction.clone(), held: self.held.clone() })
    }
}

impl QuotaUsage {
    fn evict_from(&mut self, source: IpAddr) -> Option<()> {
        self.remove(source, |eviction| !eviction.seated.load(Relaxed)).map(|eviction| eviction.evicted.cancel())
    }

    fn remove(
        &mut self,
        source: IpAddr,
        wanted: impl Fn(&Arc<ConnectionEviction>) -> bool,
    ) -> Option<Arc<ConnectionEviction>> {
        let connections = self.by_source.get_mut(&source)?;
        let eviction = connections.remove(connections.iter().position(wanted)?);
        if connections.is_empty() {
            self.by_source.remove(&source);
        }
        self.total -= 1;
        Some(eviction)
    }
}

impl Drop for QuotaPermit {
    fn drop(&mut self) {
        lock(&self.held).remove(self.source, |eviction| Arc::ptr_eq(eviction, &self.eviction));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn acquire(limiter: &QuotaLimiter, ip: &str, count: usize) -> Vec<QuotaPermit> {
        (0..count).filter_map(|_| limiter.acquire(ip.parse().unwrap(), &Arc::default())).collect()
    }

    fn still_in(permits: &[QuotaPermit]) -> usize {
        permits.iter().filter(|permit| !permit.eviction.evicted.is_cancelled()).count()
    }

    #[test]
    fn a_returning_player_gets_into_a_full_quota_and_stays() {
        let limiter = QuotaLimiter::new(SOCKETS);
        let flood = || (1..=30).flat_map(|n| acquire(&limiter, &format!("192.0.2.{n}"), 200)).collect::<Vec<_>>();
        let before = flood();
        assert_eq!(limiter.held(), SOCKETS.total);
        let returner = acquire(&limiter, "198.51.100.1", 8);
        let after = flood();
        assert_eq!((still_in(&returner), limiter.held()), (8, SOCKETS.total));
        drop((before, returner, after));
        assert_eq!((limiter.held(), lock(&limiter.held).by_source.len()), (0, 0));
    }

    #[test]
    fn a_seated_player_is_never_evicted() {
        let limiter = QuotaLimiter::new(LINKS);
        let seated = acquire(&limiter, "192.0.2.1", 8);
        seated.iter().for_each(|permit| permit.eviction.seated.store(true, Relaxed));
        let strangers = acquire(&limiter, "192.0.2.1", 1_000);
        assert_eq!((still_in(&seated), still_in(&strangers)), (8, LINKS.per_source - 8));
    }

    #[test]
    fn an_ipv6_network_is_one_source_and_loopback_is_bound_only_by_the_total() {
        let limiter = QuotaLimiter::new(SOCKETS);
        let first = acquire(&limiter, "2001:db8::1", SOCKETS.per_source);
        let _second = acquire(&limiter, "2001:db8::2", SOCKETS.per_source);
        assert_eq!(still_in(&first), 0);
        assert_eq!(still_in(&acquire(&limiter, "::ffff:127.0.0.1", 1_000)), SOCKETS.total - SOCKETS.per_source);
    }
}
