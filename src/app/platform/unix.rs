//! Linux and macOS.

use std::fs::{File, Permissions};
use std::io::{self, IsTerminal};
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::process::{Resource, Rlimit, geteuid, getrlimit, setrlimit};
use rustix::time::{ClockId, clock_gettime};
use tokio::net::{UnixListener, UnixStream};
use tokio::signal::unix::{self, SignalKind, signal};

use super::signal::{ExitSignal, is_supervised};

const SOCKET_NAME: &str = "admin.sock";
/// The most that macOS grants.
const WANTED_FILES: u64 = 10_240;

/// `Instant` stops during sleep on both systems. These clocks do not.
pub fn uptime() -> Duration {
    #[cfg(target_os = "linux")]
    let clock = ClockId::Boottime;
    #[cfg(not(target_os = "linux"))]
    let clock = ClockId::Monotonic;
    clock_gettime(clock).try_into().unwrap_or_default()
}

/// Each TCP guest takes a descriptor, and a process may start with as few as 256.
pub fn raise_file_limit() {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let wanted = maximum.map_or(WANTED_FILES, |maximum| maximum.min(WANTED_FILES));
    if current.is_some_and(|current| current < wanted) {
        _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum });
    }
}

pub struct ExitSignals {
    interrupt: unix::Signal,
    terminate: unix::Signal,
    hangup: Option<unix::Signal>,
    quit: unix::Signal,
}

impl ExitSignals {
    pub fn listen() -> io::Result<Self> {
        // Once handled, a limit on file size fails the write instead of killing the process.
        drop(signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?);
        // Handling SIGHUP would undo `nohup`. Under `nohup`, no output goes to a terminal.
        let is_on_terminal = io::stdout().is_terminal() || io::stderr().is_terminal();
        Ok(Self {
            interrupt: signal(SignalKind::interrupt())?,
            terminate: signal(SignalKind::terminate())?,
            hangup: (is_on_terminal || is_supervised()).then(|| signal(SignalKind::hangup())).transpose()?,
            quit: signal(SignalKind::quit())?,
        })
    }

    pub async fn next(&mut self) -> ExitSignal {
        tokio::select! {
            _ = self.interrupt.recv() => ExitSignal::Interrupt,
            _ = self.terminate.recv() => ExitSignal::Terminate,
            Some(()) = async { self.hangup.as_mut()?.recv().await } => ExitSignal::Hangup,
            _ = self.quit.recv() => ExitSignal::Terminate,
        }
    }
}

/// A socket in the saves folder, which answers only its owner and root.
pub struct AdminListener(UnixListener);

impl AdminListener {
    /// The caller holds the lock on `saves`, so a socket found there is a dead host's.
    pub fn bind(saves: &Path) -> io::Result<Self> {
        Self::withdraw(saves);
        let listener = UnixListener::bind(socket_address(saves, &File::open(saves)?))?;
        std::fs::set_permissions(saves.join(SOCKET_NAME), Permissions::from_mode(0o600))?;
        Ok(Self(listener))
    }

    /// Call it while `saves` is still locked.
    pub fn withdraw(saves: &Path) {
        _ = std::fs::remove_file(saves.join(SOCKET_NAME));
    }

    pub async fn accept(&mut self) -> io::Result<UnixStream> {
        let (stream, _) = self.0.accept().await?;
        let caller = stream.peer_cred()?.uid();
        if caller == geteuid().as_raw() || caller == 0 {
            Ok(stream)
        } else {
            Err(io::ErrorKind::PermissionDenied.into())
        }
    }
}

pub async fn connect_admin(saves: &Path) -> io::Result<UnixStream> {
    let folder = File::open(saves)?;
    UnixStream::connect(socket_address(saves, &folder)).await
}

/// A socket's address holds about 100 bytes. On Linux the open folder has a short name, however deep it lies.
fn socket_address(saves: &Path, folder: &File) -> PathBuf {
    let short = PathBuf::from(format!("/proc/self/fd/{}", folder.as_raw_fd()));
    (if cfg!(target_os = "linux") { &short } else { saves }).join(SOCKET_NAME)
}
