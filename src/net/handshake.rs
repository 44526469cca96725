//! A client's handshake with one socket address, by one transport.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::{Arc, Mutex};

use quinn::{ConnectionError, Endpoint, TransportErrorCode};
use tokio::net::TcpStream;
use tokio::time::error::Elapsed;
use tokio::time::timeout;
use tokio_rustls::TlsConnector;

use super::connection::Connection;
use super::tls::HostKeyVerifier;
use super::{lock, quic, socket, tls};
use crate::protocol::{DIAL_LIVES, DialError, Fingerprint, Transport};

impl From<Elapsed> for DialError {
    fn from(_: Elapsed) -> Self {
        Self::NoAnswer
    }
}

impl From<io::Error> for DialError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::ConnectionRefused => Self::Refused,
            ErrorKind::InvalidData => Self::NotEmberline,
            ErrorKind::NetworkUnreachable | ErrorKind::NetworkDown | ErrorKind::AddrNotAvailable => Self::Unreachable,
            _ => Self::NoAnswer,
        }
    }
}

impl From<ConnectionError> for DialError {
    fn from(error: ConnectionError) -> Self {
        match error {
            ConnectionError::ConnectionClosed(close) if close.error_code == TransportErrorCode::CONNECTION_REFUSED => {
                Self::Busy
            }
            ConnectionError::ConnectionClosed(close) if close.error_code == TransportErrorCode::APPLICATION_ERROR => {
                Self::NoAnswer
            }
            ConnectionError::ConnectionClosed(_)
            | ConnectionError::TransportError(_)
            | ConnectionError::VersionMismatch => Self::NotEmberline,
            _ => Self::NoAnswer,
        }
    }
}

/// A client's UDP sockets, by the address each is bound to. All its attempts share them.
#[derive(Default)]
pub struct ClientUdpEndpoints(Mutex<BTreeMap<IpAddr, Endpoint>>);

impl ClientUdpEndpoints {
    fn toward(&self, target: IpAddr) -> io::Result<Endpoint> {
        let local: IpAddr = match (target, target.is_loopback()) {
            (IpAddr::V4(_), true) => Ipv4Addr::LOCALHOST.into(),
            (IpAddr::V4(_), false) => Ipv4Addr::UNSPECIFIED.into(),
            (IpAddr::V6(_), true) => Ipv6Addr::LOCALHOST.into(),
            (IpAddr::V6(_), false) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let mut endpoints = lock(&self.0);
        if let Some(endpoint) = endpoints.get(&local) {
            return Ok(endpoint.clone());
        }
        let endpoint = quic::client_endpoint(UdpSocket::bind((local, 0))?)?;
        endpoints.insert(local, endpoint.clone());
        Ok(endpoint)
    }

    pub async fn drain(&self) {
        let endpoints = std::mem::take(&mut *lock(&self.0));
        for endpoint in endpoints.values() {
            endpoint.wait_idle().await;
        }
    }
}

pub struct CompletedHandshake {
    pub connection: Connection,
    pub ip: IpAddr,
    pub fingerprint: Fingerprint,
}

pub async fn shake_hands(
    target: SocketAddr,
    transport: Transport,
    pin: Option<Fingerprint>,
    endpoints: &ClientUdpEndpoints,
) -> Result<CompletedHandshake, DialError> {
    let check = HostKeyVerifier::new(pin);
    let connection = match transport {
        Transport::Quic => by_quic(target, check.clone(), endpoints).await,
        Transport::Tcp => by_tcp(target, check.clone()).await,
        Transport::Local => Err(DialError::Unreachable),
    };
    if let Some(found) = check.mismatch() {
        return Err(DialError::KeyChanged { found });
    }
    Ok(CompletedHandshake {
        connection: connection?,
        ip: target.ip(),
        fingerprint: check.shown().ok_or(DialError::NotEmberline)?,
    })
}

async fn by_quic(
    target: SocketAddr,
    check: Arc<HostKeyVerifier>,
    endpoints: &ClientUdpEndpoints,
) -> Result<Connection, DialError> {
    timeout(DIAL_LIVES, quic::connect(&endpoints.toward(target.ip())?, target, check)).await?
}

async fn by_tcp(target: SocketAddr, check: Arc<HostKeyVerifier>) -> Result<Connection, DialError> {
    let stream = timeout(DIAL_LIVES, TcpStream::connect(target)).await??;
    socket::tune(&stream)?;
    let handshake = TlsConnector::from(tls::client(check)).connect(target.ip().into(), stream);
    Ok(Connection::stream(Transport::Tcp, timeout(DIAL_LIVES, handshake).await??))
}
