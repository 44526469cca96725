//! This program, started again as a headless host with a home of its own.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use crate::app::AppError;

const LOG: &str = "host.log";

/// Dropping it kills the host and removes its files.
pub struct HostProcess {
    child: Child,
    addr: SocketAddr,
    flags: Vec<String>,
    home: TempDir,
}

impl HostProcess {
    /// Returns once the host is listening, on a free port of loopback.
    pub fn start(flags: impl IntoIterator<Item: ToString>) -> Result<Self, AppError> {
        let home = tempfile::Builder::new().prefix("emberline-").tempdir()?;
        let flags: Vec<_> = flags.into_iter().map(|flag| flag.to_string()).collect();
        let (child, addr) = spawn(home.path(), (Ipv4Addr::LOCALHOST, 0).into(), &flags)?;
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

    /// With no chance to save or to tell anyone.
    pub fn kill(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }

    /// On the same port, from the same save.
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
