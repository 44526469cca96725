//! A client's handshake with one socket address, by one transport.

use std::collections::BTreeMap;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::{Arc, Mutex};

use quinn::Endpoint;
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

use super::connection::Connection;
use super::dial_errors::{in_time, io_failure};
use super::tls::HostKeyVerifier;
use super::{lock, quic, socket, tls};
use crate::protocol::{DialError, Fingerprint, Transport};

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
    let endpoint = endpoints.toward(target.ip()).map_err(io_failure)?;
    in_time(quic::connect(&endpoint, target, check)).await?
}

async fn by_tcp(target: SocketAddr, check: Arc<HostKeyVerifier>) -> Result<Connection, DialError> {
    let stream = in_time(TcpStream::connect(target)).await?.map_err(io_failure)?;
    socket::tune(&stream).map_err(io_failure)?;
    let handshake = TlsConnector::from(tls::client(check)).connect(target.ip().into(), stream);
    Ok(Connection::stream(Transport::Tcp, in_time(handshake).await?.map_err(io_failure)?))
}
