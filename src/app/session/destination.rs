//! Where a session's host is.

use crate::app::hosting::InProcessHostEndpoint;
use crate::net::Address;

#[derive(Clone)]
pub enum SessionDestination {
    Remote(Address),
    /// A host in this process.
    Local(InProcessHostEndpoint),
}
