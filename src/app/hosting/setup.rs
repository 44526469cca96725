//! What a host is started with, and which of its saved runs go on.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;

use crate::app::AppError;
use crate::app::platform::entropy;
use crate::host::{self, Host, HostConfig, RunSummary, SaveBatchId, SaveOp, SlowHash, StoredRun};
use crate::net::{Address, BindError, HostKey, LinkEventSender, Listener};
use crate::protocol::{DEFAULT_PORT, Moment, Name, Password, RoomName, RunId, Secret};
use crate::store::{SaveFile, UserFiles};

/// Everything needed to start a host, and to start it again.
#[derive(Clone)]
pub struct HostSetup {
    pub host_key: HostKey,
    pub config: HostConfig,
    pub saves: PathBuf,
    pub resume: ResumePolicy,
    pub listen: ListenOn,
    /// Where invites point, if not at this machine's own address.
    pub public_address: Option<Address>,
    /// The name to announce on the local network.
    pub announce_as: Option<Name>,
    pub metrics: Option<SocketAddr>,
}

/// Which of the unfinished saved runs go on. The others stay on disk until they are pruned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResumePolicy {
    All,
    Only(RunId),
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListenOn {
    /// Only this process can join.
    Nowhere,
    At(SocketAddr),
    /// The default port, on every address.
    Everywhere,
}

impl HostSetup {
    /// The default game, on no port.
    pub fn new(host_key: HostKey, saves: PathBuf) -> Self {
        let config = HostConfig::new(host_key.invite_key());
        let (resume, listen) = (ResumePolicy::All, ListenOn::Nowhere);
        Self { host_key, config, saves, resume, listen, public_address: None, announce_as: None, metrics: None }
    }

    /// With this user's host key, which is made the first time.
    pub fn at_home(home: &UserFiles, saves: PathBuf) -> Result<Self, AppError> {
        let pem = home.host_key(|| HostKey::generate().to_pem())?;
        let named = |error| AppError::bad_file(&home.host_key_path(), error);
        Ok(Self::new(HostKey::from_pem(pem.trim_start_matches('\u{feff}')).map_err(named)?, saves))
    }

    pub fn require_password(&mut self, password: &Password) {
        let hash = SlowHash::new(password.reveal().as_bytes(), Secret(entropy()), self.config.hash_cost);
        self.config.password = Some(hash);
    }

    /// A finished run is always taken, so that its tickets still fetch the result.
    fn takes(&self, stored: &StoredRun) -> bool {
        stored.summary.finished || [ResumePolicy::All, ResumePolicy::Only(stored.run)].contains(&self.resume)
    }

    pub(super) fn listen(&self, events: &LinkEventSender) -> Result<Option<Listener>, BindError> {
        let bind = |addr| Listener::bind(addr, &self.host_key, events.clone()).map(Some);
        match self.listen {
            ListenOn::Nowhere => Ok(None),
            ListenOn::At(addr) => bind(addr),
            // The IPv6 socket serves IPv4 too, but a machine may have IPv6 switched off.
            ListenOn::Everywhere => match bind((Ipv6Addr::UNSPECIFIED, DEFAULT_PORT).into()) {
                Err(BindError::NotLocal(_) | BindError::Other(..)) => {
                    bind((Ipv4Addr::UNSPECIFIED, DEFAULT_PORT).into())
                }
                bound => bound,
            },
        }
    }

    /// The runs come oldest first, and finished before unfinished, since newcomers join a room's last restored.
    pub(super) fn open_saves(&self) -> Result<(SaveFile, Vec<StoredRun>), AppError> {
        let (saves, mut runs) = SaveFile::open(&self.saves)?;
        runs.sort_by_key(|stored| (!stored.summary.finished, stored.summary.serial));
        Ok((saves, runs))
    }

    /// The one among [`Self::open_saves`]'s runs that goes on in the default room.
    pub(super) fn resumed(&self, runs: &[StoredRun]) -> Option<RunId> {
        let last = runs.iter().rfind(|stored| stored.summary.room == RoomName::default() && self.takes(stored))?;
        (!last.summary.finished).then_some(last.run)
    }

    /// The host with [`Self::open_saves`]'s runs, and the deletions that are due among those it does not take.
    pub(super) fn restore(
        &self,
        runs: Vec<StoredRun>,
        now: Moment,
    ) -> Result<(Host, (SaveBatchId, Vec<SaveOp>)), AppError> {
        let (taken, set_aside): (Vec<_>, Vec<_>) = runs.into_iter().partition(|stored| self.takes(stored));
        let mut host = Host::new(self.config.clone(), Secret(entropy()));
        for stored in taken {
            if let RunSummary { finished: false, room, map, crew, .. } = &stored.summary {
                tracing::info!(%room, map, players = crew.len(), "resuming a saved run, under its own rules");
            }
            host.restore(stored, now).map_err(|error| AppError::bad_file(&self.saves, error))?;
        }
        set_aside.iter().for_each(|stored| host.set_aside(stored));
        let deletions = host::due_for_pruning(set_aside).into_iter().map(|run| SaveOp::Delete { run }).collect();
        Ok((host, (SaveBatchId::default(), deletions)))
    }
}
