//! Keeps Linux from resending ever more rarely, which would prolong an outage by as much again.

use std::io;
use std::time::Duration;

use nix::sys::socket::{setsockopt, sockopt};
use nix::{libc, setsockopt_impl, sockopt_impl};
use tokio::net::TcpStream;

use crate::protocol::IDLE_TIMEOUT;

/// The least that Linux accepts.
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
/// From `linux/tcp.h` of 6.15. No crate names it yet.
const TCP_RTO_MAX_MS: libc::c_int = 44;

sockopt_impl!(TcpRtoMaxMs, SetOnly, libc::IPPROTO_TCP, TCP_RTO_MAX_MS, usize);

/// Fails on a kernel before 6.15.
pub fn limit(stream: &TcpStream) -> io::Result<()> {
    // Linux gives up after 15 tries unless it has a time limit, and they would now take 15 s.
    setsockopt(stream, sockopt::TcpUserTimeout, &(IDLE_TIMEOUT.as_millis() as u32))?;
    Ok(setsockopt(stream, TcpRtoMaxMs, &(LONGEST_PAUSE.as_millis() as usize))?)
}
