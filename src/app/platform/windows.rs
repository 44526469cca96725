//! Windows.

use std::io;
use std::path::Path;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use tokio::net::windows::named_pipe::{ClientOptions, NamedPipeClient, NamedPipeServer, ServerOptions};
use tokio::signal::windows::{self, CtrlBreak, CtrlC, CtrlClose, CtrlShutdown};

use super::entropy;
use super::signal::ExitSignal;

/// Holds the pipe's name, which is random so that no other user can take it first.
const POINTER_NAME: &str = "admin.pipe";

/// The performance counter behind `Instant` runs on during sleep.
pub fn uptime() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

/// Windows has no such limit on sockets.
pub fn raise_file_limit() {}

pub struct ExitSignals {
    interrupt: CtrlC,
    quit: CtrlBreak,
    close: CtrlClose,
    shutdown: CtrlShutdown,
}

impl ExitSignals {
    pub fn listen() -> io::Result<Self> {
        Ok(Self {
            interrupt: windows::ctrl_c()?,
            quit: windows::ctrl_break()?,
            close: windows::ctrl_close()?,
            shutdown: windows::ctrl_shutdown()?,
        })
    }

    pub async fn next(&mut self) -> ExitSignal {
        tokio::select! {
            _ = self.interrupt.recv() => ExitSignal::Interrupt,
            _ = self.quit.recv() => ExitSignal::Terminate,
            _ = self.close.recv() => ExitSignal::Hangup,
            _ = self.shutdown.recv() => ExitSignal::Terminate,
        }
    }
}

/// A named pipe. By default only its owner and administrators may write to one, and remote clients are refused.
pub struct AdminListener {
    name: String,
    next: NamedPipeServer,
}

impl AdminListener {
    pub fn bind(saves: &Path) -> io::Result<Self> {
        let name = format!(r"\\.\pipe\emberline-{:032x}", u128::from_le_bytes(entropy()));
        let next = ServerOptions::new().first_pipe_instance(true).create(&name)?;
        std::fs::write(saves.join(POINTER_NAME), &name)?;
        Ok(Self { name, next })
    }

    /// Call it while `saves` is still locked.
    pub fn withdraw(saves: &Path) {
        _ = std::fs::remove_file(saves.join(POINTER_NAME));
    }

    pub async fn accept(&mut self) -> io::Result<NamedPipeServer> {
        let connected = self.next.connect().await;
        let pipe = std::mem::replace(&mut self.next, ServerOptions::new().create(&self.name)?);
        connected.map(|()| pipe)
    }
}

pub async fn connect_admin(saves: &Path) -> io::Result<NamedPipeClient> {
    ClientOptions::new().open(std::fs::read_to_string(saves.join(POINTER_NAME))?)
}
