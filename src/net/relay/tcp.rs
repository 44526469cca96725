//! Relaying TCP. The system acknowledges every segment before the relay sees it, so the relay cannot drop one.
//! It holds a "lost" segment back until the sender's retransmission timer would have got it through.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, mpsc};
use tokio::time::{Instant, sleep_until};

use super::faults::RelayDirection;
use super::path::{MAX_FLOWS, RelayPath};
use crate::net::socket;

/// The first timeout of a connection attempt (RFC 6298). The other numbers are Linux's.
const SYN_TIMEOUT: Duration = Duration::from_secs(1);
const SYN_TRIES: usize = 7;
/// The first timeout of a segment is this plus the round trip.
const MIN_TIMEOUT: Duration = Duration::from_millis(200);
const MAX_TIMEOUT: Duration = Duration::from_secs(120);
const SEGMENT_TRIES: usize = 16;
/// Segments that a sender sends without an acknowledgement.
const WINDOW_SEGMENTS: u32 = 10;
const SEGMENT_BYTES: usize = 1_448;
const MAX_SEGMENTS_HELD: usize = 64;

pub async fn serve(path: Arc<RelayPath>, listener: TcpListener) {
    let permits = Arc::new(Semaphore::new(MAX_FLOWS));
    while let Ok(permit) = permits.clone().acquire_owned().await {
        let (client, _) = socket::accept(&listener).await;
        let connection = RelayTcpFlow { address_changes: path.address_changes(), path: path.clone() };
        path.spawn(async move {
            _ = connection.relay(client).await;
            drop(permit);
        });
    }
}

struct RelayTcpFlow {
    path: Arc<RelayPath>,
    /// The path's count when the connection began. After another change, nothing arrives.
    address_changes: u64,
}

impl RelayTcpFlow {
    async fn relay(&self, mut client: TcpStream) -> io::Result<()> {
        let mut early = Vec::new();
        let is_connected = tokio::select! {
            biased;
            is_connected = self.shake_hands() => is_connected,
            // An attempt that its client gives up never reaches the host.
            _ = async { (&mut client).take((MAX_SEGMENTS_HELD * SEGMENT_BYTES) as u64).read_to_end(&mut early).await } => false,
        };
        if !is_connected {
            return Ok(());
        }
        let mut host = TcpStream::connect(self.path.target).await?;
        socket::tune(&client)?;
        socket::tune(&host)?;
        let ((from_client, to_client), (from_host, to_host)) = (client.split(), host.split());
        let up = self.carry(RelayDirection::Up, early.as_slice().chain(from_client), to_host);
        tokio::try_join!(up, self.carry(RelayDirection::Down, from_host, to_client)).map(drop)
    }

    /// Returns when a SYN has been answered, or with false when the last has not.
    async fn shake_hands(&self) -> bool {
        for sent in transmission_times(Instant::now(), SYN_TIMEOUT).take(SYN_TRIES) {
            wait_until(sent).await;
            if let Some(up) = self.transmit(RelayDirection::Up, 0)
                && let Some(down) = self.transmit(RelayDirection::Down, 0)
            {
                wait_until(sent + up + down).await;
                return true;
            }
        }
        false
    }

    fn transmit(&self, direction: RelayDirection, bytes: usize) -> Option<Duration> {
        let is_routed = !self.path.faults().block_tcp && self.path.address_changes() == self.address_changes;
        self.path.transmit(direction, bytes).filter(|_| is_routed)
    }

    /// Carries one direction, in order. The end of the stream travels as an empty segment.
    async fn carry(
        &self,
        direction: RelayDirection,
        mut from: impl AsyncRead + Unpin,
        mut to: impl AsyncWrite + Unpin,
    ) -> io::Result<()> {
        let (sender, mut segments) = mpsc::channel(MAX_SEGMENTS_HELD);
        let read = async move {
            let mut buffer = [0; SEGMENT_BYTES];
            loop {
                let length = from.read(&mut buffer).await.unwrap_or(0);
                if sender.send((Instant::now(), buffer[..length].to_vec())).await.is_err() || length == 0 {
                    return Ok(());
                }
            }
        };
        let write = async {
            let mut unacknowledged = 0;
            while let Some((first_sent, segment)) = segments.recv().await {
                self.await_arrival(direction, segment.len(), first_sent, &mut unacknowledged).await?;
                if segment.is_empty() { to.shutdown().await? } else { to.write_all(&segment).await? }
            }
            Ok(())
        };
        tokio::try_join!(read, write).map(drop)
    }

    /// A cut of the other direction loses the acknowledgements, which stops the sender once its window is full.
    async fn await_arrival(
        &self,
        direction: RelayDirection,
        bytes: usize,
        first_sent: Instant,
        unacknowledged: &mut u32,
    ) -> io::Result<()> {
        for sent in transmission_times(first_sent, MIN_TIMEOUT + 2 * self.path.faults().delay).take(SEGMENT_TRIES) {
            wait_until(sent).await;
            let Some(delay) = self.transmit(direction, bytes) else { continue };
            *unacknowledged = if self.path.faults().cuts(direction.reverse()) { *unacknowledged + 1 } else { 0 };
            if *unacknowledged <= WINDOW_SEGMENTS {
                wait_until(sent + delay).await;
                return Ok(());
            }
        }
        Err(io::ErrorKind::TimedOut.into())
    }
}

/// When a segment is sent and sent again. Each timeout is twice the last.
fn transmission_times(first: Instant, timeout: Duration) -> impl Iterator<Item = Instant> {
    let next = |&(sent, timeout): &(Instant, Duration)| Some((sent + timeout, MAX_TIMEOUT.min(2 * timeout)));
    std::iter::successors(Some((first, timeout)), next).map(|(sent, _)| sent)
}

/// Tokio's timer rounds up to a millisecond, which a clean link should not pay.
async fn wait_until(due: Instant) {
    if due > Instant::now() {
        sleep_until(due).await;
    }
}
