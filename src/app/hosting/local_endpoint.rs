//! How a client reaches a host in the same process.

use std::sync::{Arc, OnceLock};

use tokio::sync::{Notify, broadcast, mpsc, watch};

use crate::net::{Address, LinkEventSender, LinkOrigin};
use crate::protocol::{Fingerprint, FromOwnHost, PortState, ToOwnHost};

#[derive(Clone)]
pub struct InProcessHostEndpoint {
    pub events: LinkEventSender,
    pub origin: LinkOrigin,
    pub fingerprint: Fingerprint,
    /// Set once the host answers SSH.
    pub ssh_fingerprint: Arc<OnceLock<String>>,
    /// The default room's invite, which changes with the machine's address. `None` if nobody else can join.
    pub invite: watch::Receiver<Option<Address>>,
    pub port: watch::Receiver<PortState>,
    /// Has the host ask its router to forward the port.
    pub opens_port: Arc<Notify>,
    /// For the machine's own player only: their copy of a run, and their decisions about where it is hosted.
    pub to_host: mpsc::Sender<ToOwnHost>,
    pub from_host: broadcast::Sender<FromOwnHost>,
}
