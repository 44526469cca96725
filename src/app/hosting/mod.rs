//! A host on a thread of its own, so that nothing else in the process can delay its ticks.

mod admin;
mod metrics;
mod notices;
mod options;
mod plan;
mod server;

use std::net::SocketAddr;
use std::thread::JoinHandle;

use tokio::sync::mpsc;

pub use self::admin::{AdminArgs, administer};
pub use self::options::{GameOptions, HostOptions};
pub use self::plan::{HostPlan, Listen, Resume};
use self::server::{Command, Server};
use super::Failure;
use crate::host::Stop;
use crate::net::{Address, Events};
use crate::protocol::{Fingerprint, RoomName, RunId};

const MAX_COMMANDS_WAITING: usize = 16;

/// A running host. Dropping it stops the host as for a restart, and waits for the save.
pub struct Hosting {
    door: LocalDoor,
    local_addr: Option<SocketAddr>,
    invite: Option<Address>,
    resumed: Option<RunId>,
    commands: mpsc::Sender<Command>,
    thread: Option<JoinHandle<Result<(), Failure>>>,
}

/// How a client in the same process reaches a host.
#[derive(Clone)]
pub struct LocalDoor {
    pub events: Events,
    pub fingerprint: Fingerprint,
}

impl Hosting {
    /// Returns once the host is listening.
    pub fn start(plan: HostPlan) -> Result<Self, Failure> {
        let (saves, runs) = plan.open_saves()?;
        let resumed = plan.resumed(&runs);
        let (ready, started) = std::sync::mpsc::channel();
        let (commands, inbox) = mpsc::channel(MAX_COMMANDS_WAITING);
        let sender = commands.clone();
        let thread = std::thread::Builder::new().name("host".into()).spawn(move || {
            super::runtime()?.block_on(async {
                let server = Server::open(&plan, saves, runs, (sender, inbox))?;
                _ = ready.send((server.local_door(), server.local_addr(), server.invite(&RoomName::default())));
                server.run().await
            })
        })?;
        match started.recv() {
            Ok((door, local_addr, invite)) => {
                Ok(Self { door, local_addr, invite, resumed, commands, thread: Some(thread) })
            }
            Err(_) => Err(outcome(thread).err().unwrap_or_else(crashed)),
        }
    }

    pub fn local_door(&self) -> LocalDoor {
        self.door.clone()
    }

    pub fn local_addr(&self) -> Option<SocketAddr> {
        self.local_addr
    }

    /// To the default room. It holds the room's secret.
    pub fn invite(&self) -> Option<&Address> {
        self.invite.as_ref()
    }

    /// The saved run that goes on in the default room.
    pub fn resumed(&self) -> Option<RunId> {
        self.resumed
    }

    /// Ends when the host has, as after `admin stop`.
    pub async fn ended(&self) {
        self.commands.closed().await;
    }

    /// Saves, tells the clients, and waits until the port and the save are free.
    pub fn stop(mut self, stop: Stop) -> Result<(), Failure> {
        self.end(Command::Stop(stop))
    }

    /// Ends the host as a crash would: no last checkpoint, and not a word to anyone.
    pub fn kill(mut self) {
        _ = self.end(Command::Vanish);
    }

    fn end(&mut self, mut command: Command) -> Result<(), Failure> {
        let Some(thread) = self.thread.take() else { return Ok(()) };
        // `blocking_send` may not be called inside a runtime.
        while let Err(mpsc::error::TrySendError::Full(unsent)) = self.commands.try_send(command) {
            command = unsent;
            std::thread::yield_now();
        }
        outcome(thread)
    }
}

impl Drop for Hosting {
    fn drop(&mut self) {
        _ = self.end(Command::Stop(Stop::Restart));
    }
}

fn outcome(thread: JoinHandle<Result<(), Failure>>) -> Result<(), Failure> {
    thread.join().unwrap_or_else(|_| Err(crashed()))
}

fn crashed() -> Failure {
    Failure::failed("the host stopped on a bug; its runs are saved, so start it again")
}
