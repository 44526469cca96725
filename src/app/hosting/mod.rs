//! A host on a thread of its own, so that nothing else in the process can delay its ticks.

pub(super) mod admin_message;
mod admin_orders;
mod admin_server;
mod announcement;
mod awaited_order;
mod invite;
mod local_endpoint;
mod metrics;
mod metrics_endpoint;
mod network_watch;
mod notices;
mod open_port;
mod request;
pub(super) mod result_json;
mod result_writer;
mod server;
mod setup;
mod ssh_service;

use std::net::SocketAddr;
use std::thread::JoinHandle;

use tokio::sync::mpsc;

pub use self::local_endpoint::InProcessHostEndpoint;
use self::request::HostServerRequest;
pub use self::request::HostShutdown;
pub use self::server::HostServer;
pub use self::setup::{ConfigReloader, HostSetup, ListenOn, ReloadedConfig};
pub use self::ssh_service::{SshHostAccess, SshServiceSetup, SshServiceStarter};
use super::AppError;
use crate::host::HostStopMode;
pub use crate::host::ResumePolicy;
use crate::net::Address;
use crate::protocol::{HostStopPlan, RoomName, RunId};

const MAX_COMMANDS_WAITING: usize = 16;

/// A running host. Dropping it stops the host as for a restart, and waits for the save.
pub struct HostHandle {
    endpoint: InProcessHostEndpoint,
    local_addr: Option<SocketAddr>,
    invite: Option<Address>,
    resumed: Option<RunId>,
    warnings: Vec<String>,
    commands: mpsc::Sender<HostServerRequest>,
    thread: Option<JoinHandle<Result<(), AppError>>>,
}

impl HostHandle {
    /// Returns once the host is listening.
    pub fn start(setup: HostSetup) -> Result<Self, AppError> {
        Self::start_with(setup, HostServer::run)
    }

    /// Like `start`, with the caller's own loop around [`HostServer::step`].
    pub fn start_with(
        setup: HostSetup,
        run: impl AsyncFnOnce(HostServer) -> Result<(), AppError> + Send + 'static,
    ) -> Result<Self, AppError> {
        let (ready, started) = std::sync::mpsc::channel();
        let (commands, inbox) = mpsc::channel(MAX_COMMANDS_WAITING);
        let sender = commands.clone();
        let thread = std::thread::Builder::new().name("host".into()).spawn(move || {
            super::runtime()?.block_on(async {
                let (mut server, warnings) = HostServer::open(&setup, (sender, inbox))?;
                let resumed = server.host_mut().current_run(&RoomName::default());
                _ = ready.send((
                    server.local_endpoint(),
                    server.local_addr(),
                    server.invite(&RoomName::default()),
                    resumed,
                    warnings,
                ));
                run(server).await
            })
        })?;
        match started.recv() {
            Ok((endpoint, local_addr, invite, resumed, warnings)) => {
                Ok(Self { endpoint, local_addr, invite, resumed, warnings, commands, thread: Some(thread) })
            }
            Err(_) => Err(outcome(thread).err().unwrap_or_else(crashed)),
        }
    }

    pub fn local_endpoint(&self) -> InProcessHostEndpoint {
        self.endpoint.clone()
    }

    pub fn local_addr(&self) -> Option<SocketAddr> {
        self.local_addr
    }

    /// The default room's invite as it was at the start. [`InProcessHostEndpoint::invite`] follows changes of address.
    pub fn invite(&self) -> Option<&Address> {
        self.invite.as_ref()
    }

    /// The saved run that goes on in the default room.
    pub fn resumed(&self) -> Option<RunId> {
        self.resumed
    }

    /// What was wrong with the save at the start. A host that has a screen has no log to say it in.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Ends when the host has, as after `admin stop`.
    pub async fn ended(&self) {
        self.commands.closed().await;
    }

    /// Saves, tells the clients, and waits until the port and the save are free.
    pub fn stop(mut self, plan: impl Into<HostStopPlan>) -> Result<(), AppError> {
        self.end(HostServerRequest::Shutdown(HostShutdown::Orderly(plan.into())))
    }

    /// Ends the host as a crash would: no last checkpoint, and not a word to anyone.
    pub fn kill(mut self) {
        _ = self.end(HostServerRequest::Shutdown(HostShutdown::Abrupt));
    }

    fn end(&mut self, mut command: HostServerRequest) -> Result<(), AppError> {
        let Some(thread) = self.thread.take() else { return Ok(()) };
        // `blocking_send` may not be called inside a runtime.
        while let Err(mpsc::error::TrySendError::Full(unsent)) = self.commands.try_send(command) {
            command = unsent;
            std::thread::yield_now();
        }
        outcome(thread)
    }
}

impl Drop for HostHandle {
    fn drop(&mut self) {
        _ = self.end(HostServerRequest::Shutdown(HostShutdown::Orderly(HostStopMode::Restart.into())));
    }
}

fn outcome(thread: JoinHandle<Result<(), AppError>>) -> Result<(), AppError> {
    thread.join().unwrap_or_else(|_| Err(crashed()))
}

fn crashed() -> AppError {
    AppError::failed("the host stopped on a bug; its runs are saved, so start it again")
}
