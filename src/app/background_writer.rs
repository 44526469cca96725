//! Text output through a thread of its own, so that a reader who stalls does not hold up the game.

use std::io::{self, Write};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use tokio::sync::mpsc::error::TrySendError;

use crate::protocol::escape_controls;

const MAX_WAITING: usize = 8_192;
const DRAIN_WITHIN: Duration = Duration::from_secs(2);

/// The queue is tokio's, which takes memory only as it fills.
#[derive(Clone)]
pub struct BackgroundWriter(tokio::sync::mpsc::Sender<BackgroundWriterJob>);

enum BackgroundWriterJob {
    Write(Vec<u8>),
    Confirm(mpsc::Sender<()>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BackgroundWriterError {
    Stalled,
    Closed,
}

impl BackgroundWriter {
    pub fn start(mut sink: impl Write + Send + 'static) -> Self {
        let (jobs, mut waiting) = tokio::sync::mpsc::channel(MAX_WAITING);
        std::thread::spawn(move || {
            std::iter::from_fn(|| waiting.blocking_recv()).try_for_each(|job| match job {
                BackgroundWriterJob::Write(bytes) => {
                    let text = escape_controls(&String::from_utf8_lossy(&bytes));
                    sink.write_all(text.as_bytes()).and_then(|()| sink.flush())
                }
                BackgroundWriterJob::Confirm(done) => {
                    _ = done.send(());
                    Ok(())
                }
            })
        });
        Self(jobs)
    }

    /// Control characters in the text are escaped.
    pub fn send(&self, bytes: Vec<u8>) -> Result<(), BackgroundWriterError> {
        self.0.try_send(BackgroundWriterJob::Write(bytes)).map_err(|error| match error {
            TrySendError::Full(_) => BackgroundWriterError::Stalled,
            TrySendError::Closed(_) => BackgroundWriterError::Closed,
        })
    }

    /// Waits a little for what was sent to be written.
    pub fn drain(&self) -> Result<(), BackgroundWriterError> {
        let deadline = Instant::now() + DRAIN_WITHIN;
        let (done, confirmed) = mpsc::channel();
        while let Err(TrySendError::Full(_)) = self.0.try_send(BackgroundWriterJob::Confirm(done.clone()))
            && Instant::now() < deadline
        {
            std::thread::sleep(DRAIN_WITHIN / 100);
        }
        drop(done);
        match confirmed.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(()) => Ok(()),
            Err(_) if Instant::now() >= deadline => Err(BackgroundWriterError::Stalled),
            Err(_) => Err(BackgroundWriterError::Closed),
        }
    }
}

/// For logs. Each write is one entry, which stays on one line. What cannot be queued is dropped.
impl Write for BackgroundWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let entry = String::from_utf8_lossy(bytes).trim_end().replace('\n', "\\n");
        _ = self.send(format!("{entry}\n").into_bytes());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
