//! A player's program as a child process. Nothing that it does or fails to do can block the playtest for long.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, TrySendError, sync_channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use crate::playtest::scenario::ProgramSpec;
use crate::script::{OrderLine, OrderReader};

/// How often a silent program is checked for having ended, or for flooding its standard error.
const POLL_EVERY: Duration = Duration::from_millis(5);
/// Writes that may wait for the program to read them.
const MAX_WRITES_WAITING: usize = 1_024;
const MAX_LOG_BYTES: u64 = 16 << 20;
pub const MAX_ORDERS_AT_ONCE: usize = 1_000;

/// The ids of the programs that are running, each of which leads a process group.
static RUNNING: Mutex<BTreeSet<u32>> = Mutex::new(BTreeSet::new());

/// Each message follows the words "Ana's program".
#[derive(Debug, thiserror::Error)]
pub enum ProgramFault {
    #[error("was not started, since commands are not allowed")]
    NotAllowed,
    #[error("could not be started as {0:?}: {1}")]
    NotStarted(String, io::Error),
    #[error(
        "gave no `wait` order for {0:?} of real time. The clock moves only during a `wait`, \
         and orders count only once they are flushed"
    )]
    Hung(Duration),
    #[error("left its input unread for {0:?} of real time")]
    NotReading(Duration),
    #[error("was still running {0:?} after its input ended")]
    Lingered(Duration),
    #[error("closed its output before its player had stopped")]
    ClosedOutput,
    #[error("ended before its player had stopped; to stop early, order `step_away` or `leave`")]
    EndedEarly,
    #[error("died ({0})")]
    Died(ExitStatus),
    #[error("printed {text:?} on line {line}: {cause}")]
    Garbage { line: u64, text: String, cause: String },
    #[error("gave more than {MAX_ORDERS_AT_ONCE} orders with no `wait` among them")]
    Flooded,
    #[error("wrote more than {} MiB to its standard error", MAX_LOG_BYTES >> 20)]
    FloodedLog,
    #[error("could not be followed: {0}")]
    Io(#[from] io::Error),
}

/// Dropping it kills the program, and on Unix everything that the program started.
pub struct ProgramChild {
    child: Child,
    /// `None` once the input has ended.
    input: Option<SyncSender<Vec<u8>>>,
    orders: Receiver<OrderLine>,
    /// Standard error goes to a file, so that what was written before an order can be read when that order is.
    log: File,
    timeout: Duration,
}

impl ProgramChild {
    pub fn start(spec: &ProgramSpec, folder: &Path) -> Result<Self, ProgramFault> {
        let (program, arguments) = (&spec.command.program, &spec.command.arguments);
        // Systems disagree on whether a relative path starts from the child's folder or the parent's.
        let is_path = Path::new(program).components().count() > 1;
        let mut command =
            Command::new(if is_path { std::path::absolute(folder.join(program))? } else { PathBuf::from(program) });
        let log_file = NamedTempFile::new()?;
        let log = log_file.reopen()?;
        command.args(arguments).current_dir(folder);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log_file.into_file());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);

        let mut running = running();
        let mut child = command.spawn().map_err(|error| ProgramFault::NotStarted(program.clone(), error))?;
        running.insert(child.id());
        drop(running);

        let (mut stdin, stdout) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let (input, writes) = sync_channel::<Vec<u8>>(MAX_WRITES_WAITING);
        let (sender, orders) = sync_channel(MAX_ORDERS_AT_ONCE);
        std::thread::spawn(move || writes.iter().try_for_each(|bytes| stdin.write_all(&bytes)));
        std::thread::spawn(move || OrderReader::new(BufReader::new(stdout)).try_for_each(|line| sender.send(line)));
        Ok(Self { child, input: Some(input), orders, log, timeout: spec.timeout.0 })
    }

    /// A program that has closed its input is sent nothing. `since` is when it began to keep the playtest waiting.
    pub fn write(&mut self, mut bytes: Vec<u8>, since: Instant) -> Result<(), ProgramFault> {
        let Some(input) = self.input.as_ref().filter(|_| !bytes.is_empty()) else { return Ok(()) };
        while let Err(TrySendError::Full(unsent)) = input.try_send(bytes) {
            if since.elapsed() > self.timeout {
                return Err(ProgramFault::NotReading(self.timeout));
            }
            self.check_log()?;
            std::thread::sleep(POLL_EVERY);
            bytes = unsent;
        }
        Ok(())
    }

    pub fn next_order(&mut self, since: Instant) -> Result<OrderLine, ProgramFault> {
        loop {
            let is_output_closed = match self.orders.recv_timeout(POLL_EVERY) {
                Ok(line) => return Ok(line),
                Err(error) => error == RecvTimeoutError::Disconnected,
            };
            self.check_log()?;
            match self.child.try_wait()? {
                Some(status) if is_output_closed && status.success() => return Err(ProgramFault::EndedEarly),
                Some(status) if is_output_closed => return Err(ProgramFault::Died(status)),
                // Its last orders may be unread, and a child of its own may be holding the pipe open.
                Some(_) => kill_group(self.child.id()),
                None if is_output_closed => std::thread::sleep(POLL_EVERY),
                None => {}
            }
            if since.elapsed() > self.timeout {
                return Err(if is_output_closed {
                    ProgramFault::ClosedOutput
                } else {
                    ProgramFault::Hung(self.timeout)
                });
            }
        }
    }

    /// Ends the program's input, and waits for it to exit with 0. Orders that it still gives are dropped.
    pub fn finish(&mut self) -> Result<(), ProgramFault> {
        self.input = None;
        let since = Instant::now();
        loop {
            self.orders.try_iter().take(MAX_ORDERS_AT_ONCE).for_each(drop);
            self.check_log()?;
            match self.child.try_wait()? {
                Some(status) if status.success() => return Ok(()),
                Some(status) => return Err(ProgramFault::Died(status)),
                None if since.elapsed() > self.timeout => return Err(ProgramFault::Lingered(self.timeout)),
                None => std::thread::sleep(POLL_EVERY),
            }
        }
    }

    /// What the program has written to its standard error since the last call.
    pub fn take_log(&mut self) -> Result<String, ProgramFault> {
        self.check_log()?;
        let mut bytes = Vec::new();
        (&self.log).take(MAX_LOG_BYTES).read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn check_log(&self) -> Result<(), ProgramFault> {
        if self.log.metadata()?.len() > MAX_LOG_BYTES { Err(ProgramFault::FloodedLog) } else { Ok(()) }
    }
}

impl Drop for ProgramChild {
    fn drop(&mut self) {
        kill_group(self.child.id());
        running().remove(&self.child.id());
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Kills every running program, and then calls `exit` with no other able to start. A program has a process group of
/// its own, so Ctrl-C does not reach it.
pub fn kill_programs_then<T>(exit: impl FnOnce() -> T) -> T {
    let running = running();
    running.iter().copied().for_each(kill_group);
    exit()
}

fn running() -> MutexGuard<'static, BTreeSet<u32>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(unix)]
fn kill_group(leader: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    if let Some(leader) = i32::try_from(leader).ok().and_then(Pid::from_raw) {
        _ = kill_process_group(leader, Signal::KILL);
    }
}

/// On Windows a program shares the console, which passes Ctrl-C on to it.
#[cfg(not(unix))]
fn kill_group(_: u32) {}
