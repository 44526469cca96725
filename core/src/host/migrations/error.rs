//! Why a saved run could not be migrated.

use crate::protocol::DecodeError;

/// Why an older checkpoint could not be brought to today's format.
#[derive(Debug, thiserror::Error)]
pub enum MigrationError {
    #[error("it has no proper `{0}`")]
    Field(&'static str),
    #[error("{0}")]
    Malformed(#[from] rmpv::decode::Error),
    #[error("{0}")]
    Packing(#[from] DecodeError),
}
