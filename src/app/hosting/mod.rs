//! A host on a thread of its own, so that nothing else in the process can delay its ticks.

mod admin;
mod metrics;
mod notices;
mod options;
mod server;

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;
use std::thread::JoinHandle;

use tokio::sync::mpsc;

pub use self::admin::{AdminArgs, administer};
pub use self::options::{GameOptions, HostOptions};
use self::server::{Command, Server};
use super::Failure;
use super::platform::entropy;
use crate::game::World;
use crate::host::{self, Batch, Config, Host, RunSummary, SaveOp, SlowHash, Stop, StoredRun};
use crate::net::{Address, BindError, Events, Identity, Listener};
use crate::protocol::{DEFAULT_PORT, Fingerprint, Moment, Name, Password, RoomName, RunId, Secret};
use crate::store::{Home, Saves};

const MAX_COMMANDS_WAITING: usize = 16;

/// Everything needed to start a host, and to start it again.
#[derive(Clone)]
pub struct HostPlan {
    pub identity: Identity,
    pub config: Config,
    pub saves: PathBuf,
    pub resume: Resume,
    pub listen: Listen,
    /// Where invites point, if not at this machine's own address.
    pub public_address: Option<Address>,
    /// The name to announce on the local network.
    pub announce_as: Option<Name>,
    pub metrics: Option<SocketAddr>,
    /// Has the default room's world before every tick. Only the benchmark sets it.
    pub arrange: Option<fn(&mut World)>,
}

/// Which of the unfinished saved runs go on. The others stay on disk until they are pruned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resume {
    All,
    Only(RunId),
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listen {
    /// Only this process can join.
    Nowhere,
    At(SocketAddr),
    /// The default port, on every address.
    Everywhere,
}

impl HostPlan {
    /// The default game, on no port.
    pub fn new(identity: Identity, saves: PathBuf) -> Self {
        let config = Config::new(identity.invite_key());
        let (resume, listen) = (Resume::All, Listen::Nowhere);
        Self {
            identity,
            config,
            saves,
            resume,
            listen,
            public_address: None,
            announce_as: None,
            metrics: None,
            arrange: None,
        }
    }

    /// With this user's host key, which is made the first time.
    pub fn at_home(home: &Home, saves: PathBuf) -> Result<Self, Failure> {
        let pem = home.host_key(|| Identity::generate().to_pem())?;
        let named = |error| Failure::bad_file(&home.host_key_path(), error);
        Ok(Self::new(Identity::from_pem(pem.trim_start_matches('\u{feff}')).map_err(named)?, saves))
    }

    pub fn require_password(&mut self, password: &Password) {
        let hash = SlowHash::new(password.reveal().as_bytes(), Secret(entropy()), self.config.hash_cost);
        self.config.password = Some(hash);
    }

    /// A finished run is always taken, so that its tickets still fetch the result.
    fn takes(&self, stored: &StoredRun) -> bool {
        stored.summary.finished || [Resume::All, Resume::Only(stored.run)].contains(&self.resume)
    }

    fn listen(&self, events: &Events) -> Result<Option<Listener>, BindError> {
        let bind = |addr| Listener::bind(addr, &self.identity, events.clone()).map(Some);
        match self.listen {
            Listen::Nowhere => Ok(None),
            Listen::At(addr) => bind(addr),
            // The IPv6 socket serves IPv4 too, but a machine may have IPv6 switched off.
            Listen::Everywhere => match bind((Ipv6Addr::UNSPECIFIED, DEFAULT_PORT).into()) {
                Err(BindError::NotLocal(_) | BindError::Other(..)) => {
                    bind((Ipv4Addr::UNSPECIFIED, DEFAULT_PORT).into())
                }
                bound => bound,
            },
        }
    }

    /// The host with its saved runs, and the deletions that are due among those it does not take.
    fn restore(&self, runs: Vec<StoredRun>, now: Moment) -> Result<(Host, (Batch, Vec<SaveOp>)), Failure> {
        let (mut taken, set_aside): (Vec<_>, Vec<_>) = runs.into_iter().partition(|stored| self.takes(stored));
        let mut host = Host::new(self.config.clone(), Secret(entropy()));
        // Oldest first, and finished before unfinished, since newcomers join the last restored.
        taken.sort_by_key(|stored| (!stored.summary.finished, stored.summary.serial));
        for stored in taken {
            if let RunSummary { finished: false, room, map, crew, .. } = &stored.summary {
                tracing::info!(%room, map, players = crew.len(), "resuming a saved run, under its own rules");
            }
            host.restore(stored, now).map_err(|error| Failure::bad_file(&self.saves, error))?;
        }
        set_aside.iter().for_each(|stored| host.set_aside(stored));
        let deletions = host::due_for_pruning(set_aside).into_iter().map(|run| SaveOp::Delete { run }).collect();
        Ok((host, (Batch::default(), deletions)))
    }
}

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
        let (saves, runs) = Saves::open(&plan.saves)?;
        let is_resumed = |stored: &&StoredRun| {
            !stored.summary.finished && stored.summary.room == RoomName::default() && plan.takes(stored)
        };
        let resumed =
            runs.iter().filter(is_resumed).max_by_key(|stored| stored.summary.serial).map(|stored| stored.run);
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
