//! Reaching one socket address: by QUIC if it can be done, else by TLS on TCP.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::Mutex;
use std::time::Duration;

use quinn::{ConnectionError, Endpoint, TransportErrorCode};
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_rustls::TlsConnector;

use super::pump::Wire;
use super::quic::RetryPolicy;
use super::tls::KeyCheck;
use super::{Transport, lock, quic, socket, tls};
use crate::protocol::Fingerprint;

/// How long QUIC is tried alone.
const TCP_AFTER: Duration = Duration::from_millis(500);
/// How long a finished TCP handshake waits for QUIC, where QUIC is expected to work.
const QUIC_LAST_CHANCE: Duration = Duration::from_millis(300);
/// The same where only TCP worked last time.
const QUIC_BRIEF_CHANCE: Duration = Duration::from_millis(25);

/// Ordered from the least telling to the most.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum DialError {
    #[error("this machine has no route to that address; check its network connection")]
    Unreachable,
    #[error("nothing answered; check the address, that the host is running, and that its firewall lets the port in")]
    NoAnswer,
    #[error("the name {0} could not be found; check its spelling and this machine's network connection")]
    UnknownName(String),
    #[error("no game is being hosted on that port; check the port, and that the host is running")]
    Refused,
    #[error("something answered that is not an Emberline host; check the address and the port")]
    NotEmberline,
    #[error("the host has too many connections waiting; try again in a moment")]
    Busy,
    #[error("the host there has another key than expected ({found}); ask whoever runs it for a new invite")]
    KeyChanged { found: Fingerprint },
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
pub struct Endpoints(Mutex<BTreeMap<IpAddr, Endpoint>>);

impl Endpoints {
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

pub struct Reached {
    pub wire: Wire,
    pub ip: IpAddr,
    pub fingerprint: Fingerprint,
}

/// The part that TCP plays in one attempt.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TcpRole {
    Favourite,
    Fallback,
    Unused,
}

pub struct Route<'a> {
    pub target: SocketAddr,
    pub pin: Option<Fingerprint>,
    pub tcp: TcpRole,
    pub retry_policy: RetryPolicy,
    pub deadline: Instant,
    pub endpoints: &'a Endpoints,
}

impl Route<'_> {
    pub async fn reach(self) -> Result<Reached, DialError> {
        let (mut quic, mut tcp) = (Box::pin(self.by_quic()), Box::pin(self.fall_back()));
        let (mut quic_error, mut tcp_error) = (None, (self.tcp == TcpRole::Unused).then_some(DialError::NoAnswer));
        loop {
            let (outcome, failure) = tokio::select! {
                biased;
                outcome = timeout_at(self.deadline, &mut quic), if quic_error.is_none() => (outcome, &mut quic_error),
                outcome = timeout_at(self.deadline, &mut tcp), if tcp_error.is_none() => (outcome, &mut tcp_error),
                else => return Err(most_telling(quic_error, tcp_error)),
            };
            match outcome.unwrap_or(Err(DialError::NoAnswer)) {
                settled @ (Ok(_) | Err(DialError::KeyChanged { .. })) => return settled,
                Err(error) => *failure = Some(error),
            }
        }
    }

    async fn fall_back(&self) -> Result<Reached, DialError> {
        if self.tcp == TcpRole::Favourite {
            let reached = self.by_tcp().await?;
            sleep(QUIC_BRIEF_CHANCE).await;
            return Ok(reached);
        }
        sleep(TCP_AFTER).await;
        let reached = self.by_tcp().await?;
        // The link may have only just come back, after our first QUIC packet was lost.
        Ok(timeout(QUIC_LAST_CHANCE, self.by_quic()).await.ok().and_then(Result::ok).unwrap_or(reached))
    }

    async fn by_quic(&self) -> Result<Reached, DialError> {
        let check = KeyCheck::new(self.pin);
        let handshake = async {
            let endpoint = self.endpoints.toward(self.target.ip())?;
            let config = quic::client_config(check.clone(), self.retry_policy);
            let connecting = endpoint.connect_with(config, self.target, tls::PROTOCOL);
            let connection = connecting.map_err(|_| DialError::Unreachable)?.await?;
            let stream = connection.open_bi().await?;
            Ok(Wire::quic(connection, stream))
        };
        self.judge(handshake.await, &check)
    }

    async fn by_tcp(&self) -> Result<Reached, DialError> {
        let check = KeyCheck::new(self.pin);
        let handshake = async {
            let stream = TcpStream::connect(self.target).await?;
            socket::tune(&stream)?;
            let stream =
                TlsConnector::from(tls::client(check.clone())).connect(self.target.ip().into(), stream).await?;
            Ok(Wire::stream(Transport::Tcp, stream))
        };
        self.judge(handshake.await, &check)
    }

    fn judge(&self, handshake: Result<Wire, DialError>, check: &KeyCheck) -> Result<Reached, DialError> {
        if let Some(found) = check.mismatch() {
            return Err(DialError::KeyChanged { found });
        }
        let wire = handshake?;
        Ok(Reached { wire, ip: self.target.ip(), fingerprint: check.shown().ok_or(DialError::NotEmberline)? })
    }
}

fn most_telling(quic: Option<DialError>, tcp: Option<DialError>) -> DialError {
    match tcp {
        // UDP does not report a missing route, so QUIC's silence adds nothing.
        Some(DialError::Unreachable) if quic == Some(DialError::NoAnswer) => DialError::Unreachable,
        _ => quic.max(tcp).unwrap_or(DialError::NoAnswer),
    }
}
