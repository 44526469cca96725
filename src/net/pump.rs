//! The task behind a link: frames on a stream, datagrams beside it, and the way both end.
//!
//! A frame is a big-endian `u32`, whose top bit marks the lossy lane and whose rest is a length, then that many bytes.

use std::future::pending;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use bytes::{BufMut, Bytes};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::admission::{Meter, Visitor};
use super::link::{SendQueue, next_host_id};
use super::{Link, LinkEvent, LinkEventSender, Transport};
use crate::protocol::{Fingerprint, Lane, LinkId, MAX_TO_CLIENT, MAX_TO_HOST, Peer};

/// Silence after which a connection is given up. It outlasts the default grace.
pub const IDLE_TIMEOUT: Duration = Duration::from_secs(200);
/// How long a closing link may take to deliver its last messages.
pub const FLUSH_WITHIN: Duration = Duration::from_secs(1);
/// The client's first byte. Only the winner of a race sends it, so the host never hears of the others.
pub const FRAMING_VERSION: u8 = 1;
const LOSSY_BIT: u32 = 1 << 31;
const READ_BUFFER: usize = 1024;
const WRITE_BATCH: usize = 16 << 10;

/// A connection whose handshake is done.
pub struct Wire {
    transport: Transport,
    datagrams: Option<quinn::Connection>,
    pub reader: Box<dyn AsyncRead + Send + Unpin>,
    pub writer: Box<dyn AsyncWrite + Send + Unpin>,
}

impl Wire {
    pub fn quic(connection: quinn::Connection, (writer, reader): (quinn::SendStream, quinn::RecvStream)) -> Self {
        Self {
            transport: Transport::Quic,
            datagrams: Some(connection),
            reader: Box::new(reader),
            writer: Box::new(writer),
        }
    }

    pub fn stream(transport: Transport, stream: impl AsyncRead + AsyncWrite + Send + 'static) -> Self {
        let (reader, writer) = tokio::io::split(stream);
        Self { transport, datagrams: None, reader: Box::new(reader), writer: Box::new(writer) }
    }

    pub fn transport(&self) -> Transport {
        self.transport
    }
}

#[derive(Clone, Copy)]
pub enum Side {
    Host,
    Client(Option<Fingerprint>),
}

/// One end of a link, as its owner will know it.
#[derive(Clone)]
pub struct End {
    pub id: LinkId,
    pub side: Side,
    pub peer: Peer,
    pub events: LinkEventSender,
}

/// Tells a listener's or a dialer's tasks to end, and waits for them. Dropping it tells them too.
#[derive(Default)]
pub struct Closer(watch::Sender<()>);

/// Held by a task for as long as [`Closer::close`] should wait for it.
#[derive(Clone)]
pub struct Closing(watch::Receiver<()>);

impl Closer {
    pub fn watch(&self) -> Closing {
        Closing(self.0.subscribe())
    }

    pub async fn close(&self) {
        self.0.send_replace(());
        _ = timeout(FLUSH_WITHIN, self.0.closed()).await;
    }
}

impl Closing {
    pub async fn begun(&self) {
        _ = self.0.clone().changed().await;
    }
}

/// Links a client to a host in the same process. Each side gets its `Opened`.
pub fn pair(host_events: LinkEventSender, client_events: LinkEventSender, client_side_id: LinkId) {
    let (near, far) = tokio::io::duplex(WRITE_BATCH);
    let host = End { id: next_host_id(), side: Side::Host, peer: Peer::Local, events: host_events };
    let client = End { id: client_side_id, side: Side::Client(None), peer: Peer::Local, events: client_events };
    tokio::spawn(host.run(Wire::stream(Transport::Local, near), Arc::default(), pending()));
    tokio::spawn(client.run(Wire::stream(Transport::Local, far), Arc::default(), pending()));
}

impl End {
    /// Carries the link from `Opened` to `Closed`. When `closing` comes, it ends as if dropped.
    pub async fn run(self, wire: Wire, visitor: Arc<Visitor>, closing: impl Future<Output = ()>) {
        let Wire { transport, datagrams, reader, mut writer } = wire;
        let (link, mut outbox) = Link::new(transport, datagrams.clone(), visitor.clone());
        let state = outbox.state.clone();
        let fingerprint = match self.side {
            Side::Host => None,
            Side::Client(fingerprint) => fingerprint,
        };
        if self.events.send(LinkEvent::Opened { id: self.id, link, peer: self.peer, fingerprint }).await.is_err() {
            return;
        }
        let mut reader = BufReader::with_capacity(READ_BUFFER, reader);
        // In a task of its own, so that a datagram does not poll everything else that the link waits for.
        let mut lossy = JoinSet::new();
        if let Some(connection) = &datagrams {
            lossy.spawn(self.clone().read_datagrams(connection.clone()));
        }
        // A peer that reads the end of our stream closes the connection, which shows that it has everything.
        let write = async {
            _ = write_frames(&mut writer, &mut outbox).await;
            state.released.cancel();
            pending().await
        };
        let linger = async {
            state.released.run_until_cancelled(closing).await;
            state.released.cancel();
            sleep(FLUSH_WITHIN).await;
        };
        let reason = tokio::select! {
            Err(error) = self.read_frames(&mut reader, transport) => error,
            Some(Ok(Err(error))) = lossy.join_next() => error,
            () = state.overflowed.cancelled() => io::Error::other("the peer is not reading"),
            () = visitor.evicted.cancelled() => io::Error::other("its place was needed"),
            () = linger => io::Error::other("closed from this side"),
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

    async fn read_frames(&self, reader: &mut (impl AsyncRead + Unpin), transport: Transport) -> io::Result<()> {
        let mut meter = self.meter();
        loop {
            let frame = self.read_frame(reader);
            // QUIC times itself out, and its stream may rightly be quiet for longer.
            let (lane, bytes) =
                if transport == Transport::Tcp { timeout(IDLE_TIMEOUT, frame).await?? } else { frame.await? };
            self.deliver(&mut meter, lane, bytes).await?;
        }
    }

    async fn read_frame(&self, reader: &mut (impl AsyncRead + Unpin)) -> io::Result<(Lane, Bytes)> {
        let header = reader.read_u32().await?;
        let lane = if header & LOSSY_BIT == 0 { Lane::Reliable } else { Lane::Lossy };
        let mut bytes = vec![0; self.within_limit((header & !LOSSY_BIT) as usize)?];
        reader.read_exact(&mut bytes).await?;
        Ok((lane, bytes.into()))
    }

    /// Ends without an error when the connection does, leaving the stream to be read to its end.
    async fn read_datagrams(self, connection: quinn::Connection) -> io::Result<()> {
        let mut meter = self.meter();
        while let Ok(bytes) = connection.read_datagram().await {
            self.within_limit(bytes.len())?;
            self.deliver(&mut meter, Lane::Lossy, bytes).await?;
        }
        Ok(())
    }

    fn within_limit(&self, length: usize) -> io::Result<usize> {
        let limit = match self.side {
            Side::Host => MAX_TO_HOST,
            Side::Client(_) => MAX_TO_CLIENT,
        };
        if length <= limit { Ok(length) } else { Err(io::ErrorKind::FileTooLarge.into()) }
    }

    fn meter(&self) -> Option<Meter> {
        matches!(self.side, Side::Host).then(Meter::new)
    }

    async fn deliver(&self, meter: &mut Option<Meter>, lane: Lane, bytes: Bytes) -> io::Result<()> {
        if let Some(meter) = meter
            && !meter.admit(lane).await?
        {
            return Ok(());
        }
        let event = LinkEvent::Received { id: self.id, bytes };
        self.events.send(event).await.map_err(|_| io::ErrorKind::BrokenPipe.into())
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
