//! The local network: this machine's addresses on it, and the games announced on it by mDNS.
//!
//! Anyone can announce anything, so nothing that is found here is trusted.

mod announcer;
mod browser;
mod daemon;
mod game_list;
mod interfaces;
mod listing;

pub use announcer::LanAnnouncer;
pub use browser::LanBrowser;
pub use daemon::DiscoveryError;
pub use game_list::FoundGame;
pub use interfaces::{InterfaceAddress, InterfaceKind, best_address, interface_addresses, link_local_interfaces};
pub use listing::GameListing;
