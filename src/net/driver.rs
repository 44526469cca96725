//! The task behind a link: frames on a stream, datagrams beside it, and the way both end.
//!
//! A frame is a big-endian `u32`, whose top bit marks the lossy lane and whose rest is a length, then that many bytes.

use std::future::pending;
use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use bytes::{BufMut, Bytes};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};

use super::connection::Connection;
use super::limits::ConnectionEviction;
use super::link::{SendQueue, SharedLinkState, next_host_id};
use super::{Link, LinkEvent, LinkEventSender, lock};
use crate::protocol::{
    CLOSE_WITHIN, Fingerprint, IDLE_TIMEOUT, LAST_MESSAGE_EVERY, LAST_MESSAGE_WITHIN, Lane, LinkId, MAX_TO_CLIENT,
    MAX_TO_HOST, Peer, Transport,
};

const LOSSY_BIT: u32 = 1 << 31;
const READ_BUFFER: usize = 1024;
const WRITE_BATCH: usize = 16 << 10;

#[derive(Clone, Copy)]
pub enum LinkRole {
    Host,
    /// With the key that the host showed.
    Client(Option<Fingerprint>),
}

/// Moves messages between one connection and the owner of its [`Link`].
#[derive(Clone)]
pub struct LinkDriver {
    pub id: LinkId,
    pub role: LinkRole,
    pub peer: Peer,
    pub events: LinkEventSender,
}

/// Who a client inside the host's process plays for: the hosting player, or a guest at the end of an SSH connection.
#[derive(Clone)]
pub struct LinkOrigin {
    pub(super) peer: Peer,
    pub(super) eviction: Arc<ConnectionEviction>,
}

impl LinkOrigin {
    pub fn local() -> Self {
        Self { peer: Peer::Local, eviction: Arc::default() }
    }

    pub fn peer(&self) -> Peer {
        self.peer
    }

    /// Links the client to the host. Each side gets its `Opened`.
    pub fn pair(&self, host_events: LinkEventSender, client_events: LinkEventSender, client_side_id: LinkId) {
        let (near, far) = tokio::io::duplex(WRITE_BATCH);
        let host = LinkDriver { id: next_host_id(), role: LinkRole::Host, peer: self.peer, events: host_events };
        let client =
            LinkDriver { id: client_side_id, role: LinkRole::Client(None), peer: Peer::Local, events: client_events };
        let eviction = self.eviction.clone();
        tokio::spawn(async move {
            host.run(Connection::stream(Transport::Local, near), eviction.clone(), pending()).await;
            // An SSH connection can outlast its seat.
            eviction.seated.store(false, Relaxed);
        });
        tokio::spawn(client.run(Connection::stream(Transport::Local, far), Arc::default(), pending()));
    }
}

impl LinkDriver {
    /// Carries the link from `Opened` to `Closed`. When `shutdown` comes, it ends as if dropped.
    pub async fn run(
        self,
        connection: Connection,
        eviction: Arc<ConnectionEviction>,
        shutdown: impl Future<Output = ()>,
    ) {
        let Connection { transport, datagrams, reader, mut writer } = connection;
        let (link, mut outbox) = Link::new(transport, datagrams.clone(), eviction.clone());
        let state = outbox.state.clone();
        let fingerprint = match self.role {
            LinkRole::Host => None,
            LinkRole::Client(fingerprint) => fingerprint,
        };
        if self.events.send(LinkEvent::Opened { id: self.id, link, peer: self.peer, fingerprint }).await.is_err() {
            return;
        }
        let mut reader = BufReader::with_capacity(READ_BUFFER, reader);
        // The lossy lane has a task of its own, so that a datagram does not poll all else that the link waits for.
        let mut lossy = JoinSet::new();
        if let Some(connection) = &datagrams {
            lossy.spawn(self.clone().read_datagrams(connection.clone(), state.clone()));
        }
        // A peer that reads the end of our stream closes the connection, which shows that it has everything.
        let write = async {
            _ = write_frames(&mut writer, &mut outbox).await;
            state.released.cancel();
            pending().await
        };
        let close = async {
            state.released.run_until_cancelled(shutdown).await;
            state.released.cancel();
            linger(&state, datagrams.as_ref()).await;
        };
        let reason = tokio::select! {
            Err(error) = self.read_frames(&mut reader, transport, &state) => error,
            Some(Ok(Err(error))) = lossy.join_next() => error,
            () = state.overflowed.cancelled() => io::Error::other("the peer is not reading"),
            () = eviction.evicted.cancelled() => io::Error::other("its place was needed"),
            () = close => io::Error::other("closed from this side"),
            never = write => never,
        };
        tracing::debug!(link = self.id.0, %transport, kind = %reason.kind(), "link closed");
        if let Some(connection) = datagrams {
            connection.close(0u8.into(), b"");
        }
        drop((reader, writer, outbox));
        lossy.shutdown().await;
        _ = self.events.send(LinkEvent::Closed { id: self.id }).await;
    }

    async fn read_frames(
        &self,
        reader: &mut (impl AsyncRead + Unpin),
        transport: Transport,
        state: &SharedLinkState,
    ) -> io::Result<()> {
        loop {
            let frame = self.read_frame(reader);
            // QUIC times itself out, and its stream may rightly be quiet for longer.
            let bytes = if transport == Transport::Tcp { timeout(IDLE_TIMEOUT, frame).await?? } else { frame.await? };
            self.deliver(bytes, state).await;
        }
    }

    async fn read_frame(&self, reader: &mut (impl AsyncRead + Unpin)) -> io::Result<Bytes> {
        let header = reader.read_u32().await?;
        let mut bytes = vec![0; self.within_limit((header & !LOSSY_BIT) as usize)?];
        reader.read_exact(&mut bytes).await?;
        Ok(bytes.into())
    }

    /// Ends without an error when the connection does, leaving the stream to be read to its end.
    async fn read_datagrams(self, connection: quinn::Connection, state: Arc<SharedLinkState>) -> io::Result<()> {
        while let Ok(bytes) = connection.read_datagram().await {
            self.within_limit(bytes.len())?;
            self.deliver(bytes, &state).await;
        }
        Ok(())
    }

    fn within_limit(&self, length: usize) -> io::Result<usize> {
        let limit = match self.role {
            LinkRole::Host => MAX_TO_HOST,
            LinkRole::Client(_) => MAX_TO_CLIENT,
        };
        if length <= limit { Ok(length) } else { Err(io::ErrorKind::FileTooLarge.into()) }
    }

    /// An owner that has let go of the link, or is gone, gets nothing more. The link still has to deliver what it sent.
    async fn deliver(&self, bytes: Bytes, state: &SharedLinkState) {
        *lock(&state.last_heard) = Some(Instant::now());
        if !state.released.is_cancelled() && self.events.send(LinkEvent::Received { id: self.id, bytes }).await.is_err()
        {
            state.released.cancel();
        }
    }
}

/// Gives a released link time to deliver what was sent on it.
///
/// QUIC needs a probe and its acknowledgement to get through before it resends, and backs off in between. That is
/// too slow under heavy loss, so a last message is also repeated as a datagram.
async fn linger(state: &SharedLinkState, datagrams: Option<&quinn::Connection>) {
    let Some(last_message) = state.last_message.get() else { return sleep(CLOSE_WITHIN).await };
    // Under loss, TCP falls silent for seconds at a time. Closing the socket then would discard the message.
    let gone_after = if datagrams.is_some() { CLOSE_WITHIN } else { LAST_MESSAGE_WITHIN };
    let peer_is_there = || lock(&state.last_heard).is_some_and(|heard| heard.elapsed() < gone_after);
    let released = Instant::now();
    while released.elapsed() < if peer_is_there() { LAST_MESSAGE_WITHIN } else { CLOSE_WITHIN } {
        sleep(LAST_MESSAGE_EVERY).await;
        if let Some(connection) = datagrams {
            _ = connection.send_datagram(last_message.clone());
        }
    }
}

async fn write_frames(writer: &mut (impl AsyncWrite + Unpin), outbox: &mut SendQueue) -> io::Result<()> {
    while let Some(first) = outbox.next().await {
        let mut batch = Vec::new();
        for (lane, bytes) in std::iter::once(first).chain(std::iter::from_fn(|| outbox.ready())) {
            // The bound on the backlog keeps a length far below the lane's bit.
            batch.put_u32(bytes.len() as u32 | if lane == Lane::Lossy { LOSSY_BIT } else { 0 });
            batch.put(bytes);
            if batch.len() >= WRITE_BATCH {
                break;
            }
        }
        writer.write_all(&batch).await?;
        writer.flush().await?;
    }
    writer.shutdown().await
}
