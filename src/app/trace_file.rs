//! Reading a recorded network from a file.

use std::fs::File;
use std::path::Path;

use super::AppError;
use crate::store::FileProblem;
use crate::trace::NetworkTrace;

pub(super) fn read_trace(path: &Path) -> Result<NetworkTrace, AppError> {
    let mut file = File::open(path).map_err(|error| FileProblem::Read(error).at(path))?;
    NetworkTrace::read(&mut file).map_err(|error| AppError::bad_file(path, error))
}
