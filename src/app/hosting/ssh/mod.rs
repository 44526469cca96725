//! Guests who play by SSH. Each gets an ordinary client and its screens, run for them inside this process.
//!
//! Handshakes have a thread, and guests share a few more, so neither can delay a tick or each other.

mod claims;
mod farewell;
mod play;
mod terminal;
mod visit;

use std::num::NonZero;

use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::JoinSet;

pub(super) use self::farewell::SshServiceEnd;
use self::visit::SshHostAccess;
use super::local_endpoint::InProcessHostEndpoint;
use super::request::HostServerRequest;
use crate::host::HostStopMode;
use crate::net::ssh::SshServer;
use crate::net::{HostKey, Listener};

const MAX_GUEST_THREADS: usize = 4;

/// Dropping it tells the guests that the host is restarting, without waiting for them.
pub(super) struct SshService {
    stopping: watch::Sender<SshServiceEnd>,
    ended: oneshot::Receiver<()>,
}

impl SshService {
    pub fn start(
        listener: &Listener,
        key: &HostKey,
        endpoint: &InProcessHostEndpoint,
        requests: mpsc::Sender<HostServerRequest>,
    ) -> std::io::Result<Self> {
        let threads = std::thread::available_parallelism().map_or(1, NonZero::get).min(MAX_GUEST_THREADS);
        let mut guests = tokio::runtime::Builder::new_multi_thread();
        let guests = guests.worker_threads(threads).thread_name("ssh-guests").enable_all().build()?;
        let (handshakes, server) = (crate::app::runtime()?, SshServer::new(key, guests.handle().clone()));
        let ((stopping, stop), (running, ended)) =
            (watch::channel(SshServiceEnd::Stopped(HostStopMode::Restart)), oneshot::channel());
        let mut host = SshHostAccess { endpoint: endpoint.clone(), requests, guest_key: key.ssh_guest_key(), stop };
        let (mut sockets, guest_runtime) = (listener.accept_ssh(), guests.handle().clone());
        let serve = async move {
            let mut connections = JoinSet::new();
            loop {
                let socket = tokio::select! {
                    Some(socket) = sockets.recv() => socket,
                    Some(_) = connections.join_next() => continue,
                    _ = host.stop.changed() => break,
                };
                let (server, mut host, guest_runtime) = (server.clone(), host.clone(), guest_runtime.clone());
                connections.spawn(async move {
                    let (login, origin, channel) = tokio::select! {
                        logged_in = server.log_in(socket) => logged_in?,
                        _ = host.stop.changed() => return None,
                    };
                    host.endpoint.origin = origin;
                    guest_runtime.spawn(visit::serve(login, channel, host)).await.ok()
                });
            }
            while connections.join_next().await.is_some() {}
        };
        std::thread::Builder::new().name("ssh".into()).spawn(move || {
            handshakes.block_on(serve);
            drop((handshakes, guests, running));
        })?;
        Ok(Self { stopping, ended })
    }

    /// Gives each guest their terminal back, with a line that says why.
    pub async fn close(self, ending: SshServiceEnd) {
        self.stopping.send_replace(ending);
        _ = self.ended.await;
    }
}
