//! QUIC, tuned so that a connection is usable the moment a silent link returns.

use std::any::Any;
use std::io;
use std::net::UdpSocket;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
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
use tokio::task::AbortHandle;

use super::pump::{IDLE_TIMEOUT, Wire};
use super::{HostKey, lock, tls};
use crate::protocol::{DIAL_LIVES, Secret, TICK};

/// More than a full datagram every tick can put in flight before the idle timeout.
const CONGESTION_WINDOW: u64 = 6 << 20;
/// Unacknowledged stream bytes. With the congestion window out of the way, this bounds a burst.
const STREAM_WINDOW: u32 = 48 << 10;
const DATAGRAM_BUFFER: usize = 16 << 10;
/// The longest delay that quinn will ask of a peer on a fast link.
const ACK_DELAY: Duration = Duration::from_millis(25);
/// Takes the acknowledgement timer past the next tick.
const TIMER_SLACK: Duration = TICK.saturating_sub(ACK_DELAY).saturating_add(Duration::from_millis(10));

/// Whether a handshake repeats a first packet that gets no answer.
#[derive(Clone, Copy)]
pub enum RetryPolicy {
    Repeatedly,
    /// For one of a series of attempts. Eight at once, all repeating, would burden a link that may only be congested.
    Once,
}

impl RetryPolicy {
    /// quinn repeats after three of these, and forgets it at the first answer.
    fn initial_rtt(self) -> Duration {
        match self {
            Self::Repeatedly => Duration::from_millis(100),
            Self::Once => DIAL_LIVES / 3,
        }
    }
}

pub fn host_endpoint(socket: UdpSocket, host_key: &HostKey) -> io::Result<(Endpoint, QuicAcceptor)> {
    let crypto = QuicServerConfig::try_from(tls::server(host_key)).map_err(io::Error::other)?;
    let mut server = quinn::ServerConfig::with_crypto(Arc::new(crypto));
    server.transport_config(transport(1, RetryPolicy::Repeatedly)).max_incoming(1024).incoming_buffer_size(16 << 10);
    let mut config = EndpointConfig::new(Arc::new(ResetKey(host_key.reset_key())));
    // quinn's default ids are signed with a key of the process, so a restarted host would ignore them.
    config.cid_generator(|| Box::new(RandomConnectionIdGenerator::new(8)));
    config.min_reset_interval(Duration::from_millis(1));
    let runtime = Arc::new(Unhurried::default());
    Ok((Endpoint::new(config, Some(server), socket, runtime.clone())?, QuicAcceptor(runtime)))
}

/// Accepts a host's connections, and frees at once any that does not get as far as its stream.
///
/// quinn keeps one whose first packet is a close until the idle timeout, out of every limit's sight.
/// A returning client sends such a packet for each attempt that it calls off. A freed peer gets no close,
/// and learns by a stateless reset or its own timer.
pub struct QuicAcceptor(Arc<Unhurried>);

struct Unfinished(Option<AbortHandle>);

impl QuicAcceptor {
    pub fn accept(&mut self, incoming: Incoming) -> io::Result<impl Future<Output = io::Result<Wire>> + use<>> {
        *lock(&self.0.last_task) = None;
        let connecting = incoming.accept()?;
        let driver = Unfinished(lock(&self.0.last_task).take());
        Ok(async move {
            let connection = connecting.await?;
            let stream = connection.accept_bi().await?;
            driver.spare();
            Ok(Wire::quic(connection, stream))
        })
    }
}

impl Unfinished {
    fn spare(mut self) {
        self.0 = None;
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        self.0.iter().for_each(AbortHandle::abort);
    }
}

pub fn client_endpoint(socket: UdpSocket) -> io::Result<Endpoint> {
    let mut config = EndpointConfig::default();
    // Every packet from the host carries one of these.
    config.cid_generator(|| Box::new(RandomConnectionIdGenerator::new(3)));
    Endpoint::new(config, None, socket, Arc::new(Unhurried::default()))
}

pub fn client_config(check: Arc<tls::KeyCheck>, retry_policy: RetryPolicy) -> quinn::ClientConfig {
    let crypto = QuicClientConfig::try_from(tls::client(check)).expect("ring has QUIC's initial cipher");
    let mut config = quinn::ClientConfig::new(Arc::new(crypto));
    config.transport_config(transport(0, retry_policy));
    config
}

fn transport(streams_from_peer: u8, retry_policy: RetryPolicy) -> Arc<quinn::TransportConfig> {
    let mut acks = AckFrequencyConfig::default();
    acks.ack_eliciting_threshold(8u8.into()).max_ack_delay(Some(ACK_DELAY));
    let mut config = quinn::TransportConfig::default();
    config
        .initial_rtt(retry_policy.initial_rtt())
        .max_idle_timeout(IDLE_TIMEOUT.try_into().ok())
        .congestion_controller_factory(Arc::new(FixedWindow))
        .ack_frequency_config(Some(acks))
        .mtu_discovery_config(None)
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
/// The game sends a few kilobytes a second whatever the network does, so it has nothing to back off from.
#[derive(Clone)]
struct FixedWindow;

impl ControllerFactory for FixedWindow {
    fn build(self: Arc<Self>, _: Instant, _: u16) -> Box<dyn Controller> {
        Box::new(Self)
    }
}

impl Controller for FixedWindow {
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

/// tokio with late timers, so that an acknowledgement rides on the next tick's datagram and costs
/// neither a packet nor a wake-up of its own.
#[derive(Debug, Default)]
struct Unhurried {
    /// Just after an `accept`, the task that drives its connection.
    last_task: Mutex<Option<AbortHandle>>,
}

#[derive(Debug)]
struct LateTimer(Pin<Box<dyn AsyncTimer>>);

impl Runtime for Unhurried {
    fn new_timer(&self, due: Instant) -> Pin<Box<dyn AsyncTimer>> {
        Box::pin(LateTimer(TokioRuntime.new_timer(due + TIMER_SLACK)))
    }

    fn spawn(&self, future: Pin<Box<dyn Future<Output = ()> + Send>>) {
        *lock(&self.last_task) = Some(tokio::spawn(future).abort_handle());
    }

    fn wrap_udp_socket(&self, socket: UdpSocket) -> io::Result<Arc<dyn AsyncUdpSocket>> {
        TokioRuntime.wrap_udp_socket(socket)
    }
}

impl AsyncTimer for LateTimer {
    fn reset(mut self: Pin<&mut Self>, due: Instant) {
        self.0.as_mut().reset(due + TIMER_SLACK);
    }

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        self.0.as_mut().poll(context)
    }
}

/// Makes stateless reset tokens. quinn cuts them to 16 bytes, so a keyed hash cannot be extended.
struct ResetKey(Secret<32>);

impl ResetKey {
    fn token(&self, connection_id: &[u8]) -> [u8; 32] {
        Secret::derive("emberline stateless reset", &[&self.0.0, connection_id]).0
    }
}

impl HmacKey for ResetKey {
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
