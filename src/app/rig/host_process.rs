//! A headless host in a process of its own, with a home of its own.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use crate::app::AppError;

const LOG: &str = "host.log";

/// A folder for `EMBERLINE_HOME` that is removed when it is dropped.
pub fn temporary_home() -> std::io::Result<TempDir> {
    tempfile::Builder::new().prefix("emberline-").tempdir()
}

/// Dropping it kills the host and removes its files.
pub struct HostProcess {
    child: Child,
    addr: SocketAddr,
    flags: Vec<String>,
    home: TempDir,
}

impl HostProcess {
    /// Starts this program on a free port of loopback, and returns once it is listening.
    pub fn start(flags: impl IntoIterator<Item: ToString>) -> Result<Self, AppError> {
        let flags = flags.into_iter().map(|flag| flag.to_string()).collect();
        Self::start_in(temporary_home()?, (Ipv4Addr::LOCALHOST, 0).into(), flags)
    }

    /// Starts this program with the key and the saves that `home` holds.
    pub fn start_in(home: TempDir, bind: SocketAddr, flags: Vec<String>) -> Result<Self, AppError> {
        let (child, addr) = spawn(home.path(), bind, &flags)?;
        Ok(Self { child, addr, flags, home })
    }

    pub fn addr(&self) -> SocketAddr {
        self.addr
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    /// The host gets no chance to save or to tell anyone.
    pub fn kill(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }

    /// Kills the host, and starts another on the same port and save.
    pub fn restart(&mut self) -> Result<(), AppError> {
        self.kill();
        (self.child, self.addr) = spawn(self.home.path(), self.addr, &self.flags)?;
        Ok(())
    }
}

impl Drop for HostProcess {
    fn drop(&mut self) {
        self.kill();
    }
}

fn spawn(home: &Path, bind: SocketAddr, flags: &[String]) -> Result<(Child, SocketAddr), AppError> {
    let mut child = Command::new(std::env::current_exe()?)
        .args(["host", "--headless", "--until-stdin-closes", "--bind", &bind.to_string()])
        .args(flags)
        .env("EMBERLINE_HOME", home)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(File::create(home.join(LOG))?)
        .spawn()?;
    let first_line = child.stdout.as_mut().and_then(|out| BufReader::new(out).lines().next()?.ok());
    if let Some(addr) = first_line.and_then(|line| line.strip_prefix("Listening on ")?.parse().ok()) {
        return Ok((child, addr));
    }
    _ = child.kill();
    _ = child.wait();
    let log = std::fs::read_to_string(home.join(LOG))?;
    Err(AppError::failed(format!("the local host did not start: {}", log.lines().last().unwrap_or("it said nothing"))))
}
