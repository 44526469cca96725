//! What commands print. File names, flags and files' contents end up in it, so control characters are escaped here.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use super::AppError;
use crate::protocol::escape_controls;

/// To standard output. A reader that has seen enough, such as `head`, is no error.
pub fn print(text: impl AsRef<[u8]>) -> Result<(), AppError> {
    let text = escape_controls(&String::from_utf8_lossy(text.as_ref()));
    match io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(AppError::failed(format!("cannot print: {error}"))),
        _ => Ok(()),
    }
}

/// A line on standard error.
pub fn print_error(line: impl Display) {
    _ = writeln!(io::stderr(), "{}", escape_controls(&line.to_string()));
}
