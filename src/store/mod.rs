//! Everything that Emberline keeps on disk.

mod clock;
mod file;
mod home;
mod host_key;
mod saves;
mod settings;
#[cfg(test)]
mod tests;
mod ticket_file;
mod tickets;

pub use clock::{boot_id, unix_now};
pub(crate) use file::read_versioned;
pub use file::{FileError, FileProblem, create_private_dir, parse_toml, read_text, read_toml};
pub use home::{NoHome, UserFiles};
pub use host_key::{HostKeyFile, StoredHostKey};
pub use saves::{
    HostRecords, OpenedSave, SaveBackup, SaveDamage, SaveDatabase, SaveError, SaveFolder, SaveWriter, SaveWriterReport,
};
pub use ticket_file::LockedTicket;
pub use tickets::{ListedTicket, TicketStore};
