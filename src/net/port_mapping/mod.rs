//! Keeps the host's port forwarded by the home router. [`MappingKeeper`] decides when to ask.

mod pair;
mod router;

use std::num::NonZeroU16;
use std::time::Duration;

use crab_nat::pcp::Nonce;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep_until, timeout};

pub use self::router::DefaultRoute;
use self::router::{HomeRouter, on_thread};
use super::HostKey;
use crate::protocol::{MappingError, MappingKeeper, MappingProtocol, Moment, PortMapping, PortState, is_public_ipv4};

/// The quickest to fail come first.
const PROTOCOLS: [MappingProtocol; 3] = [MappingProtocol::Pcp, MappingProtocol::NatPmp, MappingProtocol::Upnp];
const CLOSES_WITHIN: Duration = Duration::from_secs(3);

pub struct PortMapper {
    /// The task removes the mapping when this closes.
    hurries: mpsc::Sender<()>,
    task: JoinHandle<()>,
}

impl PortMapper {
    /// `state` is told of each change.
    pub fn start(port: NonZeroU16, key: &HostKey, state: watch::Sender<PortState>) -> Self {
        let (hurries, hurried) = mpsc::channel(1);
        let seed = key.port_mapping_seed().0;
        let nonce = std::array::from_fn(|word| u32::from_le_bytes(seed.as_chunks().0[word]));
        state.send_replace(PortState::Asking);
        let task = MappingTask { port, nonce, keeper: MappingKeeper::new(port.get()), router: None };
        Self { hurries, task: tokio::spawn(task.run(hurried, state)) }
    }

    /// Call it on any sign that the router has restarted.
    pub fn hurry(&self) {
        _ = self.hurries.try_send(());
    }

    /// Removes the mapping.
    pub async fn close(self) {
        drop(self.hurries);
        _ = timeout(CLOSES_WITHIN, self.task).await;
    }
}

struct MappingTask {
    port: NonZeroU16,
    nonce: Nonce,
    keeper: MappingKeeper,
    /// The one that made the last mapping.
    router: Option<HomeRouter>,
}

impl MappingTask {
    async fn run(mut self, mut hurried: mpsc::Receiver<()>, state: watch::Sender<PortState>) {
        let began = Instant::now();
        loop {
            tokio::select! {
                biased;
                hurry = hurried.recv() => match hurry {
                    Some(()) => self.keeper.hurry(Moment(began.elapsed())),
                    None => break,
                },
                () = sleep_until(began + self.keeper.due().0) => {
                    let answer = self.ask().await;
                    self.keeper.take(answer, Moment(began.elapsed()));
                    state.send_if_modified(|told| std::mem::replace(told, self.keeper.state()) != *told);
                }
            }
        }
        if let Some(router) = &self.router {
            pair::unmap(router, self.port, self.keeper.wanted_port()).await;
        }
    }

    async fn ask(&mut self) -> Result<PortMapping, MappingError> {
        let wanted = self.keeper.wanted_port();
        if let (Some(router), PortState::Open { .. }) = (&self.router, self.keeper.state()) {
            return pair::map(router, self.port, wanted).await;
        }
        let route = on_thread(DefaultRoute::find).await?.filter(|route| !is_public_ipv4(route.own));
        let (route, only) = (route.ok_or(MappingError::NoRouter)?, self.keeper.only_protocol());
        let mut most_telling = MappingError::NoAnswer;
        for protocol in PROTOCOLS.into_iter().filter(|&protocol| only.is_none_or(|only| only == protocol)) {
            let Ok(router) = HomeRouter::find(protocol, route, self.nonce).await else { continue };
            match pair::map(&router, self.port, wanted).await {
                Ok(mapping) => {
                    self.router = Some(router);
                    return Ok(mapping);
                }
                Err(error) => most_telling = most_telling.max(error),
            }
        }
        Err(most_telling)
    }
}
