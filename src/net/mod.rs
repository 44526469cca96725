//! Moves opaque bytes between a host and its clients: over QUIC, TLS on TCP, or within the process.
//!
//! Whatever starts a link, a listener or a relay must be called inside a tokio runtime.

mod address;
mod connection;
mod dial_errors;
mod dialer;
pub mod discovery;
mod driver;
mod handshake;
mod host_key;
mod limits;
mod link;
mod listener;
pub mod port_mapping;
mod quic;
pub mod relay;
mod shutdown;
mod socket;
pub mod ssh;
#[cfg(target_os = "linux")]
mod tcp_backoff;
#[cfg(test)]
mod tests;
mod tls;

pub use address::{Address, AddressError};
pub use dialer::Dialer;
pub use driver::LinkOrigin;
pub use host_key::{HostKey, HostKeyParseError};
pub use link::{Link, LinkEvent, LinkEventSender};
pub use listener::Listener;
pub use socket::{BindError, accept};

/// A panic elsewhere leaves these counters and tables usable, so it need not spread.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
