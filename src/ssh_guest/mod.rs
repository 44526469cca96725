//! The decisions about a guest who plays by SSH: who they are, whether they are in touch, and how their visit ends.

mod claims;
mod farewell;
mod monitor;

pub use claims::{SshGuestClaims, SshPass};
pub use farewell::{SshFarewell, SshServiceEnd};
pub use monitor::SshLinkMonitor;
