//! Keeps the results of finished runs, on a thread of its own.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::host::RunResult;
use crate::protocol::UtcDate;
use crate::store::{HostRecords, SaveError};

const RETRY_EVERY: Duration = Duration::from_secs(30);
/// Past this, while the disk fails, the oldest are dropped. The log has them.
const MAX_WAITING: usize = 10_000;

/// Dropping it waits for the last write.
pub(super) struct ResultWriter(Option<(Sender<RunResult>, JoinHandle<()>)>);

impl ResultWriter {
    pub fn start(records: HostRecords) -> Self {
        let (sender, results) = mpsc::channel();
        Self(Some((sender, std::thread::spawn(move || write_until_closed(&records, &results)))))
    }

    pub fn add(&self, result: &RunResult) {
        if let Some((sender, _)) = self.0.as_ref().filter(|_| result.was_played()) {
            _ = sender.send(result.clone());
        }
    }
}

impl Drop for ResultWriter {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            _ = thread.join();
        }
    }
}

/// For the start. A file that cannot be read costs the board, and not the host.
pub(super) fn read_board(records: &HostRecords, today: UtcDate) -> (Vec<RunResult>, Option<String>) {
    let told =
        match records.daily_results(today).and_then(|it| Ok([it, records.daily_results(today.day_before())?].concat()))
        {
            Ok(results) => return (results, None),
            Err(error @ SaveError::DamagedRecords { .. }) => begin_anew(records, &error),
            Err(error) => Err(error),
        };
    (Vec::new(), Some(told.unwrap_or_else(|error| format!("{error}; the daily board starts empty"))))
}

fn begin_anew(records: &HostRecords, damage: &SaveError) -> Result<String, SaveError> {
    Ok(format!("{damage}; it is kept in {}, and results begin anew", records.set_aside()?.display()))
}

fn write_until_closed(records: &HostRecords, results: &Receiver<RunResult>) {
    let (mut waiting, mut is_open) = (Vec::new(), true);
    while is_open {
        let next = results.recv_timeout(RETRY_EVERY);
        is_open = next != Err(RecvTimeoutError::Disconnected);
        waiting.extend(next.into_iter().chain(results.try_iter()));
        waiting.drain(..waiting.len().saturating_sub(MAX_WAITING));
        if waiting.is_empty() {
            continue;
        }
        let written = records.add_results(&waiting).or_else(|error| {
            let SaveError::DamagedRecords { .. } = error else { return Err(error) };
            tracing::error!(cause = begin_anew(records, &error)?, "save damaged");
            records.add_results(&waiting)
        });
        match written {
            Ok(()) => waiting.clear(),
            Err(error) => tracing::warn!(cause = error.to_string(), results = waiting.len(), "results not kept yet"),
        }
    }
}
