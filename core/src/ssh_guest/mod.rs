//! The decisions about a guest who plays by SSH: who they are, whether they are in touch, and how their visit ends.

mod claims;
mod command;
mod farewell;
mod monitor;

pub use claims::{SshGuestClaims, SshPass};
pub use command::{GuestShell, SshCommand};
pub use farewell::{SshFarewell, SshServiceEnd, SshWayBack};
pub use monitor::SshLinkMonitor;
