//! Input and job control on Linux and macOS.

use std::io;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{Signal, getpgrp, getsid, kill_current_process_group};
use tokio::signal::unix::{self, SignalKind, signal};

use super::window::WindowChange;
use crate::ui::{InputDecoder, InputEvent};

const BACKGROUND_NAP: Duration = Duration::from_millis(50);

pub(super) struct WindowSignals {
    resized: unix::Signal,
    stop: unix::Signal,
    continued: unix::Signal,
}

impl WindowSignals {
    pub fn listen() -> io::Result<Self> {
        let listen = |which: Signal| signal(SignalKind::from_raw(which.as_raw()));
        Ok(Self { resized: listen(Signal::WINCH)?, stop: listen(Signal::TSTP)?, continued: listen(Signal::CONT)? })
    }

    pub async fn next(&mut self) -> WindowChange {
        tokio::select! {
            _ = self.resized.recv() => WindowChange::Resized,
            _ = self.stop.recv() => WindowChange::StopRequested,
            _ = self.continued.recv() => WindowChange::Continued,
        }
    }
}

/// Also true on a terminal that is not the controlling one, which has no background.
pub(super) fn is_in_foreground() -> bool {
    rustix::termios::tcgetpgrp(io::stdin()).map_or(true, |group| group == getpgrp())
}

/// False when no shell could continue a stopped job, as under `ssh -t HOST emberline`.
pub(super) fn has_job_control() -> bool {
    getsid(None).is_ok_and(|leader| leader != getpgrp())
}

/// Stops the whole job, since the shell goes on waiting for a script that started this process.
pub(super) fn stop_job() {
    _ = kill_current_process_group(Signal::STOP);
}

/// Ends when the terminal closes, or when `deliver` returns false.
pub(super) fn read_input(mut deliver: impl FnMut(InputEvent) -> bool) {
    let (stdin, mut decoder, mut bytes) = (io::stdin(), InputDecoder::default(), [0; 4096]);
    loop {
        let timeout = decoder.timeout().and_then(|wait| Timespec::try_from(wait).ok());
        let events = match poll(&mut [PollFd::new(&stdin, PollFlags::IN)], timeout.as_ref()) {
            Ok(0) => decoder.handle_silence().into_iter().collect(),
            // What is typed then is for the shell, and reading it would stop this process.
            Ok(_) if !is_in_foreground() => {
                std::thread::sleep(BACKGROUND_NAP);
                continue;
            }
            ready => match ready.and_then(|_| rustix::io::read(&stdin, &mut bytes)) {
                Err(Errno::INTR | Errno::AGAIN) => continue,
                Ok(0) | Err(_) => return,
                Ok(length) => decoder.handle_bytes(&bytes[..length]),
            },
        };
        if !events.into_iter().all(&mut deliver) {
            return;
        }
    }
}
