//! What the failures of sockets, QUIC and timers mean for a dial.

use std::io::{self, ErrorKind};

use quinn::{ConnectionError, TransportErrorCode};

use crate::protocol::{DIAL_LIVES, DialError};

/// Waits for one step of a handshake, for as long as a dial lives.
pub async fn in_time<T>(step: impl Future<Output = T>) -> Result<T, DialError> {
    tokio::time::timeout(DIAL_LIVES, step).await.or(Err(DialError::NoAnswer))
}

pub fn io_failure(error: io::Error) -> DialError {
    match error.kind() {
        ErrorKind::ConnectionRefused => DialError::Refused,
        ErrorKind::InvalidData => DialError::NotEmberline,
        ErrorKind::NetworkUnreachable | ErrorKind::NetworkDown | ErrorKind::AddrNotAvailable => DialError::Unreachable,
        _ => DialError::NoAnswer,
    }
}

pub fn quic_failure(error: ConnectionError) -> DialError {
    match error {
        ConnectionError::ConnectionClosed(close) if close.error_code == TransportErrorCode::CONNECTION_REFUSED => {
            DialError::Busy
        }
        ConnectionError::ConnectionClosed(close) if close.error_code == TransportErrorCode::APPLICATION_ERROR => {
            DialError::NoAnswer
        }
        ConnectionError::ConnectionClosed(_)
        | ConnectionError::TransportError(_)
        | ConnectionError::VersionMismatch => DialError::NotEmberline,
        _ => DialError::NoAnswer,
    }
}
