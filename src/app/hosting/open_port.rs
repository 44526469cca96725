//! The port that a host asks its router for, at the start or when its player says so.

use std::net::{IpAddr, SocketAddr};
use std::num::NonZeroU16;
use std::sync::Arc;

use tokio::sync::{Notify, watch};

use crate::net::HostKey;
use crate::net::port_mapping::{DefaultRoute, PortMapper};
use crate::protocol::PortState;

pub(super) struct OpenPort {
    /// `None` for a host that other machines cannot reach.
    port: Option<NonZeroU16>,
    key: HostKey,
    mapper: Option<PortMapper>,
    route: Option<DefaultRoute>,
    reports: watch::Sender<PortState>,
    state: watch::Receiver<PortState>,
    /// The state that the invites have caught up with.
    pub shown: watch::Sender<PortState>,
    pub request: Arc<Notify>,
}

impl OpenPort {
    pub fn new(bound: Option<SocketAddr>, key: HostKey) -> Self {
        let reachable = bound.filter(|bound| !bound.ip().to_canonical().is_loopback());
        let port = reachable.and_then(|bound| NonZeroU16::new(bound.port()));
        let at_first = if port.is_some() { PortState::NotAsked } else { PortState::Unavailable };
        let ((reports, state), shown) = (watch::channel(at_first), watch::Sender::new(at_first));
        Self { port, key, mapper: None, route: None, reports, state, shown, request: Arc::default() }
    }

    pub fn open(&mut self) {
        if let Some(port) = self.port.filter(|_| self.mapper.is_none()) {
            self.mapper = Some(PortMapper::start(port, &self.key, self.reports.clone()));
            self.shown.send_replace(PortState::Asking);
        }
    }

    /// Cancel-safe.
    pub async fn changed(&mut self) -> PortState {
        let request = self.request.clone();
        tokio::select! {
            _ = self.state.changed() => {}
            () = request.notified() => self.open(),
        }
        *self.state.borrow_and_update()
    }

    /// The router that may pass outsiders on, if it has been asked to.
    pub fn forwarder(&mut self) -> Option<IpAddr> {
        // Its mapping may outlast a moment in which there is no route.
        self.route = self.mapper.as_ref().and_then(|_| DefaultRoute::find()).or(self.route);
        self.route.map(|route| route.router.into())
    }

    pub fn hurry(&self) {
        self.mapper.iter().for_each(PortMapper::hurry);
    }

    pub async fn close(self) {
        if let Some(mapper) = self.mapper {
            mapper.close().await;
        }
    }
}
