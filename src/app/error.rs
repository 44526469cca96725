//! Why a command stopped, and the exit status that goes with it.

use std::fmt::Display;
use std::path::Path;

use crate::net::{BindError, discovery::DiscoveryError};
use crate::store::{FileError, FileProblem, NoHome, SaveError};

/// Each holds the cause and the next step.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum AppError {
    /// Failed, or was refused.
    #[error("{0}")]
    Failed(String),
    /// Wrong usage, or a bad file.
    #[error("{0}")]
    BadInput(String),
}

impl AppError {
    pub fn failed(cause: impl Display) -> Self {
        Self::Failed(cause.to_string())
    }

    pub fn bad_input(cause: impl Display) -> Self {
        Self::BadInput(cause.to_string())
    }

    pub(super) fn bad_file(path: &Path, cause: impl Display) -> Self {
        Self::BadInput(format!("{}: {cause}", path.display()))
    }

    /// Fails with all of the faults, if there are any, so that one run reports every bad file.
    pub(super) fn if_any(faults: &[Self]) -> Result<(), Self> {
        let causes: Vec<_> = faults.iter().map(Self::to_string).collect();
        if causes.is_empty() { Ok(()) } else { Err(Self::BadInput(causes.join("\nerror: "))) }
    }

    pub fn status(&self) -> u8 {
        match self {
            Self::Failed(_) => 1,
            Self::BadInput(_) => 2,
        }
    }
}

impl From<FileError> for AppError {
    fn from(error: FileError) -> Self {
        if matches!(error.problem, FileProblem::Write(_)) { Self::failed(error) } else { Self::bad_input(error) }
    }
}

impl From<SaveError> for AppError {
    fn from(error: SaveError) -> Self {
        match error {
            SaveError::Newer { .. }
            | SaveError::Damaged { .. }
            | SaveError::DamagedRecords { .. }
            | SaveError::Run { .. }
            | SaveError::BadBackup { .. }
            | SaveError::Missing(_) => Self::bad_input(error),
            SaveError::InUse(_) | SaveError::Disk { .. } => Self::failed(error),
            SaveError::File(error) => error.into(),
        }
    }
}

macro_rules! failed_from {
    ($($error:ty),*) => {$(
        impl From<$error> for AppError {
            fn from(error: $error) -> Self {
                Self::failed(error)
            }
        }
    )*};
}

failed_from!(BindError, DiscoveryError, NoHome, std::io::Error);
