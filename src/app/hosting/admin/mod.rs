//! `emberline admin`, and the host's side of it.

mod backup;
mod command;
mod message;
mod orders;
mod server;
mod status;

pub use self::command::{AdminArgs, administer};
pub(super) use self::message::{AdminRequest, AdminResponse, HostStatus};
pub(super) use self::orders::{host_status, obey};
pub(super) use self::server::AdminServer;
