//! The handle that sends on a connection, and the events that come from one.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock};

use bytes::Bytes;
use tokio::sync::mpsc;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::limits::ConnectionEviction;
use crate::protocol::{DialError, Fingerprint, Lane, LinkId, MAX_DATAGRAM, MAX_TO_CLIENT, Peer, Transport};

/// Bytes waiting on the reliable lane past which the peer is taken not to be reading.
const MAX_BACKLOG: usize = 2 * MAX_TO_CLIENT;
/// What a queued message costs beyond its bytes.
const QUEUE_OVERHEAD: usize = 64;
/// Lossy messages that may wait for a stream: enough for one tick's worth.
const MAX_LOSSY_WAITING: usize = 8;

pub type LinkEventSender = mpsc::Sender<LinkEvent>;

/// `Opened` comes first for a link, and one `Closed` last, whichever side ended it.
#[derive(Debug)]
pub enum LinkEvent {
    /// `fingerprint` is the host's, on the dialling side.
    Opened {
        id: LinkId,
        link: Link,
        peer: Peer,
        fingerprint: Option<Fingerprint>,
    },
    Received {
        id: LinkId,
        bytes: Bytes,
    },
    Closed {
        id: LinkId,
    },
    DialFailed {
        id: LinkId,
        error: DialError,
    },
}

/// Dropping it closes the connection, after a moment to deliver what is on the reliable lane.
#[derive(Debug)]
pub struct Link {
    transport: Transport,
    datagrams: Option<quinn::Connection>,
    queue: mpsc::UnboundedSender<(Lane, Bytes)>,
    state: Arc<SharedLinkState>,
    eviction: Arc<ConnectionEviction>,
}

/// What the handle and the task behind it share. The two counts bound the queue between them.
#[derive(Debug, Default)]
pub(super) struct SharedLinkState {
    backlog: AtomicUsize,
    lossy_waiting: AtomicUsize,
    /// The handle was dropped, or its listener or dialer is closing.
    pub released: CancellationToken,
    pub overflowed: CancellationToken,
    pub last_message: OnceLock<Bytes>,
    pub last_heard: Mutex<Option<Instant>>,
}

pub(super) struct SendQueue {
    queue: mpsc::UnboundedReceiver<(Lane, Bytes)>,
    pub state: Arc<SharedLinkState>,
}

impl Link {
    pub(super) fn new(
        transport: Transport,
        datagrams: Option<quinn::Connection>,
        eviction: Arc<ConnectionEviction>,
    ) -> (Self, SendQueue) {
        let (sender, queue) = mpsc::unbounded_channel();
        let state = Arc::<SharedLinkState>::default();
        (Self { transport, datagrams, queue: sender, state: state.clone(), eviction }, SendQueue { queue, state })
    }

    pub fn transport(&self) -> Transport {
        self.transport
    }

    /// Spares the link when a crowded host evicts strangers.
    pub fn mark_seated(&self) {
        self.eviction.seated.store(true, Relaxed);
    }

    /// Never blocks. A failure shows up as [`LinkEvent::Closed`].
    pub fn send(&self, lane: Lane, bytes: Bytes) {
        let state = &self.state;
        match (lane, &self.datagrams) {
            (Lane::Lossy, _) if bytes.len() > MAX_DATAGRAM => {
                tracing::warn!(bytes = bytes.len(), "dropped a lossy message too large for a datagram");
            }
            (Lane::Lossy, Some(connection)) => _ = connection.send_datagram(bytes),
            (Lane::Lossy, None) => {
                if state.lossy_waiting.load(Relaxed) < MAX_LOSSY_WAITING {
                    state.lossy_waiting.fetch_add(1, Relaxed);
                    _ = self.queue.send((lane, bytes));
                }
            }
            (Lane::Reliable | Lane::Last, _) if state.overflowed.is_cancelled() => {}
            (Lane::Reliable | Lane::Last, _) => {
                if lane == Lane::Last {
                    _ = state.last_message.set(bytes.clone());
                }
                let cost = bytes.len() + QUEUE_OVERHEAD;
                if state.backlog.fetch_add(cost, Relaxed) + cost > MAX_BACKLOG {
                    state.overflowed.cancel();
                } else {
                    _ = self.queue.send((lane, bytes));
                }
            }
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.state.released.cancel();
    }
}

impl SendQueue {
    /// The next message, or `None` when the link is released and all are taken.
    pub async fn next(&mut self) -> Option<(Lane, Bytes)> {
        let message = tokio::select! {
            biased;
            message = self.queue.recv() => message,
            () = self.state.released.cancelled() => self.queue.try_recv().ok(),
        };
        message.inspect(|message| self.taken(message))
    }

    pub fn ready(&mut self) -> Option<(Lane, Bytes)> {
        self.queue.try_recv().ok().inspect(|message| self.taken(message))
    }

    fn taken(&self, (lane, bytes): &(Lane, Bytes)) {
        match lane {
            Lane::Reliable | Lane::Last => self.state.backlog.fetch_sub(bytes.len() + QUEUE_OVERHEAD, Relaxed),
            Lane::Lossy => self.state.lossy_waiting.fetch_sub(1, Relaxed),
        };
    }
}

/// Unique in the process, and far above the ids that a client gives its own attempts.
pub(super) fn next_host_id() -> LinkId {
    static NEXT: AtomicU64 = AtomicU64::new(1 << 32);
    LinkId(NEXT.fetch_add(1, Relaxed))
}
