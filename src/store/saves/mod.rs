//! A host's save: one SQLite file with every run, a copy of each run's checkpoint, and the host's own state.

mod backup;
mod copies;
mod error;
mod file;
mod folder;
mod read;
mod records;
mod rows;
mod writer;

pub use self::backup::SaveBackup;
pub use self::error::{SaveDamage, SaveError};
pub use self::file::{OpenedSave, SaveDatabase};
pub use self::folder::SaveFolder;
pub use self::records::HostRecords;
pub use self::writer::{SaveWriter, SaveWriterReport};
