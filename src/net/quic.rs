//! QUIC, tuned so that a connection is usable the moment a silent link returns.

use std::any::Any;
use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use quinn::congestion::{Controller, ControllerFactory};
use quinn::crypto::rustls::{QuicClientConfig, QuicServerConfig};
use quinn::crypto::{CryptoError, HmacKey};
use quinn::{
    AckFrequencyConfig, AsyncTimer, AsyncUdpSocket, Endpoint, EndpointConfig, Incoming, Runtime, TokioRuntime,
};
use quinn_proto::RandomConnectionIdGenerator;
use subtle::ConstantTimeEq;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::connection::Connection;
use super::dial_errors::quic_failure;
use super::{HostKey, tls};
use crate::protocol::{DIAL_LIVES, DialError, HEARTBEAT_EVERY, IDLE_TIMEOUT, Secret, TICK};

/// The window is more than a full datagram every tick can put in flight before the idle timeout.
const CONGESTION_WINDOW: u64 = 6 << 20;
/// Unacknowledged stream bytes. With the congestion window out of the way, this bounds a burst.
const STREAM_WINDOW: u32 = 48 << 10;
const DATAGRAM_BUFFER: usize = 16 << 10;
/// The longest delay that quinn will ask of a peer on a fast link.
const ACK_DELAY: Duration = Duration::from_millis(25);
/// Takes a host's acknowledgement timer past the next tick.
const TIMER_SLACK: Duration = TICK.saturating_sub(ACK_DELAY).saturating_add(Duration::from_millis(10));
/// Takes a client's past its next heartbeat. Slack would not do, since each frame wakes quinn, which then reads its clock.
const CLIENT_SLOWDOWN: u32 = (HEARTBEAT_EVERY.as_millis() / ACK_DELAY.as_millis()) as u32;

/// quinn resends a handshake packet after three of these, and replaces it with the first real measurement.
const HOST_INITIAL_RTT: Duration = Duration::from_millis(100);
/// This guess is so long that a client never resends its first packet. The client's core decides when to dial again.
const CLIENT_INITIAL_RTT: Duration = DIAL_LIVES;

tokio::task_local! {
    /// Ends the tasks that quinn spawns while it is set.
    static TASK_SCOPE: CancellationToken;
}

pub fn host_endpoint(socket: UdpSocket, host_key: &HostKey) -> io::Result<Endpoint> {
    let crypto = QuicServerConfig::try_from(tls::server(host_key)).map_err(io::Error::other)?;
    let mut server = quinn::ServerConfig::with_crypto(Arc::new(crypto));
    server.transport_config(transport(1, HOST_INITIAL_RTT)).max_incoming(1024).incoming_buffer_size(16 << 10);
    let mut config = EndpointConfig::new(Arc::new(StatelessResetKey(host_key.reset_key())));
    // quinn's default ids are signed with a key of the process, so a restarted host would ignore them.
    config.cid_generator(|| Box::new(RandomConnectionIdGenerator::new(8)));
    config.min_reset_interval(Duration::from_millis(1));
    Endpoint::new(config, Some(server), socket, Arc::new(CoalescingRuntime::new(1)))
}

/// Runs `begin`, which makes one connection. Dropping the guard frees that connection at once, and sends nothing.
///
/// quinn has no call for that, and its own way of closing does not suit an unfinished handshake. A client would
/// send another 1,200 bytes into a path that may be full. A host keeps a connection whose first packet is a close
/// until the idle timeout, where no limit counts it.
fn abortable<T>(begin: impl FnOnce() -> T) -> (T, DropGuard) {
    let scope = CancellationToken::new();
    (TASK_SCOPE.sync_scope(scope.clone(), begin), scope.drop_guard())
}

/// The host's side of a handshake, up to the client's stream. If it fails or is dropped, nothing is left behind.
pub fn accept(incoming: Incoming) -> io::Result<impl Future<Output = io::Result<Connection>>> {
    let (connecting, abort) = abortable(|| incoming.accept());
    let connecting = connecting?;
    Ok(async move {
        let connection = connecting.await?;
        let stream = connection.accept_bi().await?;
        abort.disarm();
        Ok(Connection::quic(connection, stream))
    })
}

/// The client's side. If it fails or is dropped, the host finds out by its own timer.
pub async fn connect(
    endpoint: &Endpoint,
    host: SocketAddr,
    check: Arc<tls::HostKeyVerifier>,
) -> Result<Connection, DialError> {
    let (connecting, abort) = abortable(|| endpoint.connect_with(client_config(check), host, tls::PROTOCOL));
    let connection = connecting.map_err(|_| DialError::Unreachable)?.await.map_err(quic_failure)?;
    let stream = connection.open_bi().await.map_err(quic_failure)?;
    abort.disarm();
    Ok(Connection::quic(connection, stream))
}

pub fn client_endpoint(socket: UdpSocket) -> io::Result<Endpoint> {
    let mut config = EndpointConfig::default();
    // Every packet from the host carries one of these.
    config.cid_generator(|| Box::new(RandomConnectionIdGenerator::new(3)));
    Endpoint::new(config, None, socket, Arc::new(CoalescingRuntime::new(CLIENT_SLOWDOWN)))
}

pub fn client_config(check: Arc<tls::HostKeyVerifier>) -> quinn::ClientConfig {
    let crypto = QuicClientConfig::try_from(tls::client(check)).expect("ring has QUIC's initial cipher");
    let mut config = quinn::ClientConfig::new(Arc::new(crypto));
    config.transport_config(transport(0, CLIENT_INITIAL_RTT));
    config
}

fn transport(streams_from_peer: u8, initial_rtt: Duration) -> Arc<quinn::TransportConfig> {
    let mut acks = AckFrequencyConfig::default();
    acks.ack_eliciting_threshold(8u8.into()).max_ack_delay(Some(ACK_DELAY));
    let mut config = quinn::TransportConfig::default();
    config
        .initial_rtt(initial_rtt)
        .max_idle_timeout(IDLE_TIMEOUT.try_into().ok())
        .congestion_controller_factory(Arc::new(FixedCongestionWindow))
        .ack_frequency_config(Some(acks))
        .mtu_discovery_config(None)
        // It would keep a buffer of ten packets for each connection, and a tick sends one.
        .enable_segmentation_offload(false)
        .max_concurrent_bidi_streams(streams_from_peer.into())
        .max_concurrent_uni_streams(0u8.into())
        .send_window(STREAM_WINDOW.into())
        .stream_receive_window((2 * STREAM_WINDOW).into())
        .receive_window((2 * STREAM_WINDOW).into())
        .datagram_send_buffer_size(DATAGRAM_BUFFER)
        .datagram_receive_buffer_size(Some(DATAGRAM_BUFFER));
    Arc::new(config)
}

/// A window that an outage cannot fill or shrink.
///
/// An ordinary one fills with lost datagrams, after which only probes go out, at doubling intervals.
/// Congestion control is in the core instead, which can skip a stale message: see [`SendPacer`](crate::protocol::SendPacer).
#[derive(Clone)]
struct FixedCongestionWindow;

impl ControllerFactory for FixedCongestionWindow {
    fn build(self: Arc<Self>, _: Instant, _: u16) -> Box<dyn Controller> {
        Box::new(Self)
    }
}

impl Controller for FixedCongestionWindow {
    fn on_congestion_event(&mut self, _: Instant, _: Instant, _: bool, _: u64) {}

    fn on_mtu_update(&mut self, _: u16) {}

    fn window(&self) -> u64 {
        CONGESTION_WINDOW
    }

    fn initial_window(&self) -> u64 {
        CONGESTION_WINDOW
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(Self)
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}

/// tokio with late timers and a clock that may run slow, so that an acknowledgement rides on the next datagram and
/// costs neither a packet nor a wake-up of its own.
///
/// quinn measures round trips on the same clock, so what it derives from them is unchanged. Its fixed times grow.
#[derive(Clone, Copy, Debug)]
struct CoalescingRuntime {
    began: Instant,
    slowdown: u32,
}

#[derive(Debug)]
struct CoalescingTimer(Pin<Box<dyn AsyncTimer>>, CoalescingRuntime);

impl CoalescingRuntime {
    fn new(slowdown: u32) -> Self {
        Self { began: TokioRuntime.now(), slowdown }
    }

    fn wakes_at(self, due: Instant) -> Instant {
        self.began + (due - self.began) * self.slowdown + TIMER_SLACK
    }
}

impl Runtime for CoalescingRuntime {
    fn now(&self) -> Instant {
        self.began + (TokioRuntime.now() - self.began) / self.slowdown
    }

    fn new_timer(&self, due: Instant) -> Pin<Box<dyn AsyncTimer>> {
        Box::pin(CoalescingTimer(TokioRuntime.new_timer(self.wakes_at(due)), *self))
    }

    fn spawn(&self, future: Pin<Box<dyn Future<Output = ()> + Send>>) {
        let Ok(scope) = TASK_SCOPE.try_get() else { return TokioRuntime.spawn(future) };
        tokio::spawn(async move {
            tokio::select! {
                biased;
                () = scope.cancelled() => {}
                () = future => {}
            }
        });
    }

    fn wrap_udp_socket(&self, socket: UdpSocket) -> io::Result<Arc<dyn AsyncUdpSocket>> {
        TokioRuntime.wrap_udp_socket(socket)
    }
}

impl AsyncTimer for CoalescingTimer {
    fn reset(mut self: Pin<&mut Self>, due: Instant) {
        let due = self.1.wakes_at(due);
        self.0.as_mut().reset(due);
    }

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        self.0.as_mut().poll(context)
    }
}

/// Makes stateless reset tokens. quinn cuts them to 16 bytes, so a keyed hash cannot be extended.
struct StatelessResetKey(Secret<32>);

impl StatelessResetKey {
    fn token(&self, connection_id: &[u8]) -> [u8; 32] {
        Secret::derive("emberline stateless reset", &[&self.0.0, connection_id]).0
    }
}

impl HmacKey for StatelessResetKey {
    fn sign(&self, data: &[u8], signature: &mut [u8]) {
        signature.copy_from_slice(&self.token(data));
    }

    fn signature_len(&self) -> usize {
        32
    }

    fn verify(&self, data: &[u8], signature: &[u8]) -> Result<(), CryptoError> {
        bool::from(self.token(data).as_slice().ct_eq(signature)).then_some(()).ok_or(CryptoError)
    }
}
