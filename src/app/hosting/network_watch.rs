//! Tells a host's loop when this machine's addresses change.

use std::net::SocketAddr;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio::task::spawn_blocking;
use tokio::time::sleep;

use crate::net::discovery::{InterfaceAddress, interface_addresses};

const CHECK_EVERY: Duration = Duration::from_secs(1);

/// Holds the present addresses at once, and then gives them after each change.
/// It gives nothing to a host that other machines cannot reach.
pub(super) fn watch(bound: Option<SocketAddr>) -> mpsc::Receiver<Vec<InterfaceAddress>> {
    let (changes, receiver) = mpsc::channel(1);
    if bound.is_some_and(|bound| !bound.ip().to_canonical().is_loopback()) {
        let mut known = interface_addresses();
        _ = changes.try_send(known.clone());
        tokio::spawn(async move {
            while !changes.is_closed() {
                sleep(CHECK_EVERY).await;
                if let Ok(present) = spawn_blocking(interface_addresses).await
                    && present != known
                {
                    known = present;
                    _ = changes.send(known.clone()).await;
                }
            }
        });
    }
    receiver
}
