//! Guests who play by SSH. Each gets an ordinary client and its screens, run for them inside this process.
//!
//! Handshakes have a thread, and guests share a few more, so neither can delay a tick or each other.

mod pass;
mod play;
mod terminal;
mod visit;

use std::num::NonZero;

use futures_util::FutureExt;
use tokio::task::JoinSet;

use super::hosting::SshServiceSetup;
use crate::net::ssh::SshServer;
use crate::ssh_guest::SshGuestClaims;

const MAX_GUEST_THREADS: usize = 4;

pub fn start(SshServiceSetup { mut sockets, host_key, mut host, running }: SshServiceSetup) -> std::io::Result<()> {
    let threads = std::thread::available_parallelism().map_or(1, NonZero::get).min(MAX_GUEST_THREADS);
    let mut guests = tokio::runtime::Builder::new_multi_thread();
    let guests = guests.worker_threads(threads).thread_name("ssh-guests").enable_all().build()?;
    let (handshakes, server) = (super::runtime()?, SshServer::new(&host_key, guests.handle().clone()));
    let guest_runtime = guests.handle().clone();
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
                let asked = host.clone();
                let expects_other_key = Box::new(move |user: &str, key| {
                    let claims = SshGuestClaims::new(user, Some(key), asked.guest_key, Default::default());
                    asked.clone().expects_other_key(claims.search).boxed()
                });
                let (login, origin, channel) = tokio::select! {
                    logged_in = server.log_in(socket, expects_other_key) => logged_in?,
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
    Ok(())
}
