//! The mDNS library's thread.

use std::time::Duration;

use mdns_sd::{IfKind, ServiceDaemon};

const ADDRESS_CHECK_SECONDS: u32 = 1;
const GOODBYE_WITHIN: Duration = Duration::from_millis(200);

#[derive(Debug, thiserror::Error)]
#[error("games on the local network cannot be announced or found ({0}); use an address or an invite")]
pub struct DiscoveryError(pub(super) String);

impl From<mdns_sd::Error> for DiscoveryError {
    fn from(error: mdns_sd::Error) -> Self {
        Self(error.to_string())
    }
}

/// Dropping it withdraws what it announced, and ends the thread.
pub(super) struct MdnsDaemon(pub ServiceDaemon);

impl MdnsDaemon {
    pub fn start() -> Result<Self, DiscoveryError> {
        let daemon = Self(ServiceDaemon::new()?);
        daemon.0.set_ip_check_interval(ADDRESS_CHECK_SECONDS)?;
        daemon.0.disable_interface(vec![IfKind::LoopbackV4, IfKind::LoopbackV6])?;
        Ok(daemon)
    }
}

impl Drop for MdnsDaemon {
    fn drop(&mut self) {
        if let Ok(done) = self.0.shutdown() {
            _ = done.recv_timeout(GOODBYE_WITHIN);
        }
    }
}
