//! Everything that Emberline keeps on disk.

mod file;
mod home;
mod saves;
mod settings;
#[cfg(test)]
mod tests;
mod tickets;
mod writer;

pub(crate) use file::read_versioned;
pub use file::{FileError, FileProblem, create_private_dir, parse_toml, read_text, read_toml};
pub use home::{NoHome, UserFiles};
pub use saves::{SaveError, SaveFile};
pub use tickets::{ListedTicket, LockedTicket, TicketStore};
pub use writer::{SaveReport, SaveWriter};

pub fn unix_now() -> u64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}
