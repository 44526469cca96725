//! A logged-in client's terminal: bytes both ways, and pings in line with them.

use bytes::Bytes;
use futures_util::StreamExt;
use futures_util::stream::FuturesOrdered;
use russh::ChannelId;
use russh::server::Handle;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::SshWindowSize;
use crate::protocol::CLOSE_WITHIN;

/// `SSH_EXTENDED_DATA_STDERR` in RFC 4254.
const STANDARD_ERROR: u32 = 1;

/// Events come in the order in which the client sent them, except that a pong may come after later input.
pub enum SshEvent {
    Input(Bytes),
    Resized(SshWindowSize),
    /// The client has received the oldest unanswered ping, and everything before it.
    Pong,
}

enum SshOutput {
    Data(Bytes),
    Error(Bytes),
    Ping,
    Exit(u8),
}

/// Dropping it closes the connection at once. Sending never waits, so the sender must limit what is unanswered.
pub struct SshChannel {
    outputs: mpsc::UnboundedSender<SshOutput>,
    events: mpsc::Receiver<SshEvent>,
    _task: JoinSet<()>,
}

impl SshChannel {
    /// Runs `connection`, which `handle` writes to, on `runtime`.
    pub(super) fn start(
        connection: impl Future<Output = ()> + Send + 'static,
        (handle, id): (Handle, ChannelId),
        (pongs, events): (mpsc::Sender<SshEvent>, mpsc::Receiver<SshEvent>),
        runtime: &tokio::runtime::Handle,
    ) -> Self {
        let (outputs, queue) = mpsc::unbounded_channel();
        let carry = async move {
            tokio::select! {
                () = connection => {}
                _ = write(&handle, id, queue, pongs) => {}
            }
        };
        let mut task = JoinSet::new();
        task.spawn_on(carry, runtime);
        Self { outputs, events, _task: task }
    }

    /// `None` once the connection has ended. Cancel-safe.
    pub async fn next(&mut self) -> Option<SshEvent> {
        self.events.recv().await
    }

    pub fn send(&self, bytes: Bytes) {
        _ = self.outputs.send(SshOutput::Data(bytes));
    }

    pub fn send_error(&self, bytes: Bytes) {
        _ = self.outputs.send(SshOutput::Error(bytes));
    }

    pub fn ping(&self) {
        _ = self.outputs.send(SshOutput::Ping);
    }

    /// Gives the client its exit status, and a moment to hang up.
    pub async fn exit(mut self, status: u8) {
        _ = self.outputs.send(SshOutput::Exit(status));
        _ = timeout(CLOSE_WITHIN, async { while self.next().await.is_some() {} }).await;
    }
}

async fn write(
    handle: &Handle,
    id: ChannelId,
    mut queue: mpsc::UnboundedReceiver<SshOutput>,
    pongs: mpsc::Sender<SshEvent>,
) -> Option<()> {
    let mut pings = FuturesOrdered::new();
    loop {
        tokio::select! {
            // A new ping is polled, and so sent, before the data that follows it.
            biased;
            Some(_) = pings.next() => pongs.send(SshEvent::Pong).await.ok()?,
            output = queue.recv() => match output? {
                SshOutput::Data(bytes) => handle.data(id, bytes).await.ok()?,
                SshOutput::Error(bytes) => handle.extended_data(id, STANDARD_ERROR, bytes).await.ok()?,
                // A handle has no ping of its own. A client must answer any global request, if only to refuse it.
                SshOutput::Ping => pings.push_back(handle.cancel_forward_tcpip(String::new(), 0)),
                SshOutput::Exit(status) => {
                    handle.exit_status_request(id, status.into()).await.ok()?;
                    handle.eof(id).await.ok()?;
                    handle.close(id).await.ok()?;
                }
            },
        }
    }
}
