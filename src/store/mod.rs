//! Everything that Emberline keeps on disk.

mod file;
mod home;
mod saves;
#[cfg(test)]
mod tests;
mod tickets;
mod writer;

pub(crate) use file::read_versioned;
pub use file::{FileError, Problem, create_private_dir, parse_toml, read_text, read_toml};
pub use home::{Home, NoHome};
pub use saves::{SaveError, Saves};
pub use tickets::{HeldTicket, ListedTicket, Tickets};
pub use writer::{Report, SaveWriter};

pub fn unix_now() -> u64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}
