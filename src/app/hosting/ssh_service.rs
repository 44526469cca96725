//! The host's side of SSH: it hands its SSH sockets to a service, answers its searches for seats, and stops it.

use std::io;

use tokio::sync::{mpsc, oneshot, watch};

use super::local_endpoint::InProcessHostEndpoint;
use super::request::HostServerRequest;
use crate::host::{HostStopMode, SeatSearch, SeatSearchResult};
use crate::net::ssh::{SshSocket, ssh_fingerprint};
use crate::net::{HostKey, Listener};
use crate::protocol::Secret;
use crate::ssh_guest::SshServiceEnd;
use crate::store::HostRecords;

/// Starts serving guests on other threads. A guest is a client, so a host is given this and knows no more of them.
pub type SshServiceStarter = fn(SshServiceSetup) -> io::Result<()>;

pub struct SshServiceSetup {
    pub sockets: mpsc::UnboundedReceiver<SshSocket>,
    pub host_key: HostKey,
    pub host: SshHostAccess,
    /// The service drops this once its last guest has gone.
    pub running: oneshot::Sender<()>,
}

/// All that a guest's task can reach of the host.
#[derive(Clone)]
pub struct SshHostAccess {
    pub endpoint: InProcessHostEndpoint,
    pub guest_key: Secret<32>,
    pub records: HostRecords,
    /// This changes, or closes, when the host stops.
    pub stop: watch::Receiver<SshServiceEnd>,
    requests: mpsc::Sender<HostServerRequest>,
}

impl SshHostAccess {
    /// Returns `None` if the host is stopping.
    pub async fn search_seat(&mut self, search: SeatSearch) -> Option<SeatSearchResult> {
        let (answer, found) = oneshot::channel();
        let request = HostServerRequest::SearchSeat(search, answer);
        tokio::select! {
            found = async { self.requests.send(request).await.ok()?; found.await.ok() } => found,
            _ = self.stop.changed() => None,
        }
    }

    pub async fn expects_other_key(self, search: SeatSearch) -> bool {
        let (answer, expected) = oneshot::channel();
        _ = self.requests.send(HostServerRequest::ExpectsOtherKey(search, answer)).await;
        expected.await.unwrap_or(false)
    }
}

/// What it takes to start the service, which may be when a run moves here.
pub(super) struct PendingSshService {
    pub starter: SshServiceStarter,
    pub key: HostKey,
    pub records: HostRecords,
    pub requests: mpsc::Sender<HostServerRequest>,
}

/// Dropping it tells the guests that the host is restarting, without waiting for them.
pub(super) struct SshService {
    stopping: watch::Sender<SshServiceEnd>,
    ended: oneshot::Receiver<()>,
}

impl SshService {
    pub fn start(
        PendingSshService { starter, key, records, requests }: PendingSshService,
        listener: &Listener,
        endpoint: &InProcessHostEndpoint,
    ) -> io::Result<Self> {
        let (stopping, stop) = watch::channel(SshServiceEnd::of(HostStopMode::Restart, None));
        let (running, ended) = oneshot::channel();
        let host =
            SshHostAccess { endpoint: endpoint.clone(), guest_key: key.ssh_guest_key(), records, stop, requests };
        starter(SshServiceSetup { sockets: listener.accept_ssh(), host_key: key.clone(), host, running })?;
        _ = endpoint.ssh_fingerprint.set(ssh_fingerprint(&key));
        Ok(Self { stopping, ended })
    }

    /// Gives each guest their terminal back, with a line that says why.
    pub async fn close(self, ending: SshServiceEnd) {
        self.stopping.send_replace(ending);
        _ = self.ended.await;
    }
}
