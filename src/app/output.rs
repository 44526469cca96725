//! What commands print.

use std::io::{self, ErrorKind, Write};

use super::AppError;

/// To standard output. A reader that has seen enough, such as `head`, is no error.
pub fn print(text: impl AsRef<[u8]>) -> Result<(), AppError> {
    match io::stdout().write_all(text.as_ref()).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(AppError::failed(format!("cannot print: {error}"))),
        _ => Ok(()),
    }
}
