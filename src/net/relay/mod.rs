//! A relay on loopback that injects network faults, for the tour, the benchmark and tests.

mod faults;
mod path;
mod tcp;
#[cfg(test)]
mod tests;
mod traffic;
mod udp;

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use tokio_util::sync::DropGuard;

pub use self::faults::RelayFaults;
use self::path::RelayPath;
pub use self::traffic::{RelayPacketCount, RelayTraffic};
use self::udp::UdpRelay;
use super::socket;
use crate::trace::Ride;

/// Relays until dropped.
pub struct Relay {
    addr: SocketAddr,
    path: Arc<RelayPath>,
    udp: Arc<UdpRelay>,
    _running: DropGuard,
}

impl Relay {
    /// `target` must be on loopback.
    pub fn start(target: SocketAddr) -> io::Result<Self> {
        if !target.ip().is_loopback() {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "a relay's target must be on loopback"));
        }
        let (udp, tcp) = socket::bind_both((Ipv4Addr::LOCALHOST, 0).into())?;
        let addr = tcp.local_addr()?;
        // Relays with one seed would all lose the same packets, and their samples would not be independent.
        let path = Arc::new(RelayPath::new(target, addr.port().into()));
        let udp = UdpRelay::start(path.clone(), udp)?;
        path.spawn(tcp::serve(path.clone(), tcp));
        Ok(Self { addr, _running: path.stop.clone().drop_guard(), path, udp })
    }

    pub fn addr(&self) -> SocketAddr {
        self.addr
    }

    pub fn set(&self, faults: RelayFaults) {
        self.udp.discard_cut_packets();
        self.path.set_faults(faults);
    }

    /// Makes packets queue for the deliveries of a mobile link, after any delay. All clients share that link.
    pub fn set_ride(&self, ride: Option<Ride>) {
        self.path.set_ride(ride);
    }

    /// Gives every client a new source port. Their TCP connections fall silent for good, as real ones would.
    pub fn roam(&self) {
        self.udp.forget_clients();
        self.path.change_address();
    }

    pub fn traffic(&self) -> RelayTraffic {
        self.path.traffic()
    }
}
