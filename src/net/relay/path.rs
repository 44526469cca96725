//! The network path that a relay imitates. It decides the fate of each packet, for UDP and TCP alike.

use std::net::SocketAddr;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::faults::{RelayDirection, RelayFaults};
use super::traffic::RelayTraffic;
use crate::net::lock;
use crate::trace::{Ride, TracePlayback};

/// The most UDP clients of one relay, and the most TCP connections.
pub const MAX_FLOWS: usize = 1024;
/// What a mobile network holds for one phone.
const QUEUE_BYTES: u64 = 300_000;
/// IPv4 and UDP.
const HEADER_BYTES: u64 = 28;

pub struct RelayPath {
    pub target: SocketAddr,
    pub stop: CancellationToken,
    faults: Mutex<RelayFaults>,
    /// When the ride began, and its queue in each direction.
    ride: Mutex<Option<(Instant, [TracePlayback; 2])>>,
    address_changes: AtomicU64,
    rng: Mutex<Pcg32>,
    traffic: Mutex<RelayTraffic>,
}

impl RelayPath {
    pub fn new(target: SocketAddr, seed: u64) -> Self {
        let (stop, faults, ride, address_changes, traffic) = Default::default();
        Self { target, stop, faults, ride, address_changes, rng: Mutex::new(Pcg32::seed_from_u64(seed)), traffic }
    }

    /// Runs a task until the relay is dropped.
    pub fn spawn(&self, task: impl Future<Output: Send> + Send + 'static) {
        let stop = self.stop.clone();
        tokio::spawn(async move { _ = stop.run_until_cancelled(task).await });
    }

    pub fn faults(&self) -> RelayFaults {
        *lock(&self.faults)
    }

    pub fn set_faults(&self, faults: RelayFaults) {
        *lock(&self.faults) = faults;
    }

    pub fn set_ride(&self, ride: Option<Ride>) {
        let queues = |Ride { up, down, from }| [up, down].map(|trace| TracePlayback::new(trace, from, Duration::ZERO));
        *lock(&self.ride) = ride.map(|ride| (Instant::now(), queues(ride)));
    }

    pub fn address_changes(&self) -> u64 {
        self.address_changes.load(Relaxed)
    }

    pub fn change_address(&self) {
        self.address_changes.fetch_add(1, Relaxed);
    }

    pub fn traffic(&self) -> RelayTraffic {
        *lock(&self.traffic)
    }

    pub fn count(&self, direction: RelayDirection, bytes: usize) {
        let traffic = &mut *lock(&self.traffic);
        let count = match direction {
            RelayDirection::Up => &mut traffic.up,
            RelayDirection::Down => &mut traffic.down,
        };
        count.packets += 1;
        count.bytes += bytes as u64;
    }

    /// Counts a packet, and says how long it takes to arrive. `None` if it is lost.
    pub fn transmit(&self, direction: RelayDirection, bytes: usize) -> Option<Duration> {
        self.count(direction, bytes);
        let (faults, percent) = (self.faults(), || lock(&self.rng).next_u32() % 100);
        let is_lost = faults.cuts(direction) || percent() < faults.loss_percent.into();
        let delay = (!is_lost).then(|| faults.delay + faults.jitter * percent() / 100)?;
        let Some((began, queues)) = &mut *lock(&self.ride) else { return Some(delay) };
        let now = began.elapsed();
        let leaves = queues[direction as usize].push(bytes as u64 + HEADER_BYTES, QUEUE_BYTES, now + delay)?;
        Some(leaves.saturating_sub(now))
    }
}
