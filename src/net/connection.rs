//! A connection whose handshake is done, whatever its transport.

use tokio::io::{AsyncRead, AsyncWrite};

use crate::protocol::Transport;

/// The client's first byte on the stream.
pub const FRAMING_VERSION: u8 = 1;

pub struct Connection {
    pub transport: Transport,
    pub datagrams: Option<quinn::Connection>,
    pub reader: Box<dyn AsyncRead + Send + Unpin>,
    pub writer: Box<dyn AsyncWrite + Send + Unpin>,
}

impl Connection {
    pub fn quic(connection: quinn::Connection, (writer, reader): (quinn::SendStream, quinn::RecvStream)) -> Self {
        let datagrams = Some(connection);
        Self { transport: Transport::Quic, datagrams, reader: Box::new(reader), writer: Box::new(writer) }
    }

    pub fn stream(transport: Transport, stream: impl AsyncRead + AsyncWrite + Send + 'static) -> Self {
        let (reader, writer) = tokio::io::split(stream);
        Self { transport, datagrams: None, reader: Box::new(reader), writer: Box::new(writer) }
    }
}
