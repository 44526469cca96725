//! Where a session's host is.

use crate::app::hosting::LocalEndpoint;
use crate::net::Address;

#[derive(Clone)]
pub enum Destination {
    Remote(Address),
    /// A host in this process.
    Local(LocalEndpoint),
}
