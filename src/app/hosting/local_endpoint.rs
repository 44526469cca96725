//! How a client reaches a host in the same process.

use crate::net::LinkEventSender;
use crate::protocol::Fingerprint;

#[derive(Clone)]
pub struct LocalEndpoint {
    pub events: LinkEventSender,
    pub fingerprint: Fingerprint,
}
