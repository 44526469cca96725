//! What a host is started with.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;

use super::result_writer::read_board;
use super::ssh_service::SshServiceStarter;
use crate::app::AppError;
use crate::app::platform::entropy;
use crate::game::Mode;
use crate::host::{Host, HostConfig, ResumePolicy, SlowHash, SshPolicy};
use crate::net::{Address, BindError, HostKey, LinkEventSender, Listener};
use crate::protocol::{DEFAULT_PORT, Fingerprint, Moment, Name, Password, RunId, Secret};
use crate::store::{HostRecords, OpenedSave, SaveDatabase, StoredHostKey, UserFiles, boot_id, unix_now};

/// Everything needed to start a host, and to start it again.
#[derive(Clone)]
pub struct HostSetup {
    pub host_key: HostKey,
    pub key_is_new: bool,
    pub config: HostConfig,
    pub saves: PathBuf,
    pub resume: ResumePolicy,
    pub listen: ListenOn,
    /// What serves SSH guests, once `config.ssh` has the port answer SSH too.
    pub ssh: Option<SshServiceStarter>,
    /// Where invites point, if not at this machine's own address.
    pub public_address: Option<Address>,
    /// Whether to ask the router to forward the port from the start.
    pub opens_port: bool,
    /// The name to announce on the local network.
    pub announce_as: Option<Name>,
    pub metrics: Option<SocketAddr>,
    /// `None` unless the host was started from the command line.
    pub reloader: Option<ConfigReloader>,
}

/// Reads the config and the password again. It blocks.
pub type ConfigReloader = Arc<dyn Fn() -> Result<ReloadedConfig, AppError> + Send + Sync>;

pub struct ReloadedConfig {
    pub config: HostConfig,
    /// The keys that have changed, and that only a new start can take.
    pub needs_restart: Vec<&'static str>,
}

/// Where a host accepts connections.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListenOn {
    /// Only this process can join.
    Nowhere,
    At(SocketAddr),
    /// The default port, on every address.
    Everywhere,
    /// This port or else any, on this loopback address or else on every address.
    AsSuccessor {
        port: u16,
        loopback: Option<IpAddr>,
    },
}

impl HostSetup {
    /// The default game, on no port.
    pub fn new(host_key: HostKey, saves: PathBuf) -> Self {
        let config = HostConfig::new(host_key.invite_key());
        let (resume, listen) = (ResumePolicy::All, ListenOn::Nowhere);
        Self {
            host_key,
            key_is_new: false,
            config,
            saves,
            resume,
            listen,
            ssh: None,
            public_address: None,
            opens_port: false,
            announce_as: None,
            metrics: None,
            reloader: None,
        }
    }

    /// With this user's host key, which is made the first time.
    pub fn at_home(home: &UserFiles, saves: PathBuf) -> Result<Self, AppError> {
        let file = home.host_key();
        let stored = file.read_or_make(|| HostKey::generate().to_pem()).map_err(AppError::from);
        let key = stored.and_then(|StoredHostKey { pem, is_new }| {
            Ok((HostKey::from_pem(&pem).map_err(|error| AppError::bad_file(&file.path, error))?, is_new))
        });
        // Nobody dials a solo run, so any key will do for it.
        let (key, key_is_new) =
            if saves == home.solo_saves_dir() { key.unwrap_or_else(|_| (HostKey::generate(), false)) } else { key? };
        Ok(Self { key_is_new, ..Self::new(key, saves) })
    }

    /// The host of a guest who is willing to take `run` over. Its other saved runs are left alone.
    pub fn for_guest(
        home: &UserFiles,
        run: RunId,
        listen: ListenOn,
        name: Name,
        ssh: SshServiceStarter,
    ) -> Result<Self, AppError> {
        let mut setup = Self::at_home(home, home.guest_saves_dir())?;
        (setup.config.hand_over, setup.config.is_guest, setup.config.mode) = (true, true, Mode::Descent);
        setup.config.ssh = SshPolicy::AsBefore;
        Ok(Self { resume: ResumePolicy::Only(run), listen, ssh: Some(ssh), announce_as: Some(name), ..setup })
    }

    pub fn require_password(&mut self, password: &Password) {
        let hash = SlowHash::new(password.reveal().as_bytes(), Secret(entropy()), self.config.hash_cost);
        self.config.password = Some(hash);
    }

    pub(super) fn listen(&self, events: &LinkEventSender) -> Result<Option<Listener>, BindError> {
        let bind = |addr| Listener::bind(addr, &self.host_key, events.clone()).map(Some);
        // The IPv6 socket serves IPv4 too, but a machine may have IPv6 switched off.
        let everywhere = |port| match bind((Ipv6Addr::UNSPECIFIED, port).into()) {
            Err(BindError::NotLocal(_) | BindError::Other(..)) => bind((Ipv4Addr::UNSPECIFIED, port).into()),
            bound => bound,
        };
        match self.listen {
            ListenOn::Nowhere => Ok(None),
            ListenOn::At(addr) => bind(addr),
            ListenOn::Everywhere => everywhere(DEFAULT_PORT),
            ListenOn::AsSuccessor { port, loopback } => {
                let on = |port| loopback.map_or_else(|| everywhere(port), |ip| bind((ip, port).into()));
                on(port).or_else(|_| on(0))
            }
        }
    }

    /// Opens the save and gives it to a new host. What was found wrong is logged, and returned for the screen.
    pub(super) fn restore(&self, now: Moment) -> Result<(Host, SaveDatabase, Vec<String>), AppError> {
        let OpenedSave { file, mut contents, damage } = SaveDatabase::open(&self.saves)?;
        let fingerprint = (self.listen != ListenOn::Nowhere).then(|| self.host_key.fingerprint());
        if self.key_is_new {
            // A save from version 0.1 does not name its key, but it cannot be this one.
            contents.state.fingerprint.get_or_insert(Fingerprint([0; _]));
        }
        let mut host = Host::new(HostConfig { fingerprint, boot: boot_id(), ..self.config.clone() }, Secret(entropy()));
        host.set_unix_time(unix_now());
        let (board, lost_results) = read_board(&HostRecords::in_saves(&self.saves), host.config().today);
        host.restore_board(&board);
        host.restore(contents, self.resume, now);
        let warnings = damage.iter().map(ToString::to_string).chain(lost_results);
        Ok((host, file, warnings.inspect(|cause| tracing::error!(cause, "save damaged")).collect()))
    }
}
