//! The loop that drives a [`Host`] from sockets, the disk and the clock.

use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;
use std::ops::ControlFlow;
use std::pin::Pin;
use std::time::Duration;

use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, Sleep, sleep_until};

use super::admin::{self, AdminRequest, AdminResponse};
use super::announcement::Announcement;
use super::invite::InviteBuilder;
use super::local_endpoint::LocalEndpoint;
use super::metrics::Metrics;
use super::metrics_endpoint;
use super::network_watch;
use super::notices::NoticeLog;
use super::request::{ServerRequest, Shutdown};
use super::setup::HostSetup;
use crate::app::AppError;
use crate::app::platform::Clock;
use crate::host::{HashDone, HashJob, Host, HostOutput, LocalNetwork, StopMode, StoredRun};
use crate::net::discovery::InterfaceAddress;
use crate::net::{Address, Link, LinkEvent, Listener};
use crate::protocol::{Lane, LinkId, RoomName, TICK};
use crate::store::{SaveFile, SaveReport, SaveWriter};

const MAX_EVENTS_WAITING: usize = 2_048;
/// Each takes a core and 7 MiB.
const HASHES_AT_ONCE: usize = 1;
/// An idle host still has old runs to prune.
const IDLE_TICK: Duration = Duration::from_secs(60 * 60);

pub struct HostServer {
    host: Host,
    clock: Clock,
    endpoint: LocalEndpoint,
    listener: Option<Listener>,
    /// `None` when the host listens on no port.
    invites: Option<InviteBuilder>,
    default_invite: watch::Sender<Option<Address>>,
    network_changes: mpsc::Receiver<Vec<InterfaceAddress>>,
    links: BTreeMap<LinkId, Link>,
    events: mpsc::Receiver<LinkEvent>,
    commands: mpsc::Receiver<ServerRequest>,
    /// Before `writer`, whose lock guards the admin socket's name.
    admin: Option<admin::AdminServer>,
    writer: SaveWriter,
    reports: mpsc::UnboundedReceiver<SaveReport>,
    hashes_waiting: VecDeque<HashJob>,
    hashing: JoinSet<HashDone>,
    announcement: Option<Announcement>,
    log: NoticeLog,
    metrics: Metrics,
    next_tick: Pin<Box<Sleep>>,
    /// The host had nothing to do at its last tick, so the next is far off.
    is_asleep: bool,
    /// Reused for each batch of link events.
    arrived: Vec<LinkEvent>,
}

impl HostServer {
    pub(super) fn open(
        setup: &HostSetup,
        saves: SaveFile,
        runs: Vec<StoredRun>,
        (sender, commands): (mpsc::Sender<ServerRequest>, mpsc::Receiver<ServerRequest>),
    ) -> Result<Self, AppError> {
        let clock = Clock::start();
        let (host, (batch, deletions)) = setup.restore(runs, clock.now())?;
        let (endpoint, events) = mpsc::channel(MAX_EVENTS_WAITING);
        let listener = setup.listen(&endpoint)?;
        if let Some(addr) = setup.metrics {
            metrics_endpoint::serve(addr, sender.clone())?;
        }
        let admin = admin::AdminServer::open(&setup.saves, sender)
            .inspect_err(|error| tracing::warn!(%error, "`emberline admin` cannot reach this host"));
        // One report a batch, and the host bounds the batches.
        let (report, reports) = mpsc::unbounded_channel();
        let writer = SaveWriter::start(saves, move |done| _ = report.send(done));
        if !deletions.is_empty() {
            writer.submit(batch, deletions);
        }
        let (bound, fingerprint) = (listener.as_ref().map(Listener::local_addr), setup.host_key.fingerprint());
        let invites =
            bound.map(|bound| InviteBuilder { bound, public_address: setup.public_address.clone(), fingerprint });
        let announcement =
            setup.announce_as.as_ref().and_then(|name| Announcement::start(name, bound?, fingerprint, &host));
        let (default_invite, invite) =
            watch::channel(invites.as_ref().map(|invites| invites.invite(&RoomName::default(), host.config())));
        Ok(Self {
            host,
            clock,
            endpoint: LocalEndpoint { events: endpoint, fingerprint, invite },
            listener,
            invites,
            default_invite,
            network_changes: network_watch::watch(bound),
            links: BTreeMap::new(),
            events,
            commands,
            admin: admin.ok(),
            writer,
            reports,
            hashes_waiting: VecDeque::new(),
            hashing: JoinSet::new(),
            announcement,
            log: NoticeLog::default(),
            metrics: Metrics::default(),
            next_tick: Box::pin(sleep_until(Instant::now())),
            is_asleep: false,
            arrived: Vec::new(),
        })
    }

    pub fn local_endpoint(&self) -> LocalEndpoint {
        self.endpoint.clone()
    }

    pub fn local_addr(&self) -> Option<SocketAddr> {
        self.listener.as_ref().map(Listener::local_addr)
    }

    pub fn invite(&self, room: &RoomName) -> Option<Address> {
        Some(self.invites.as_ref()?.invite(room, self.host.config()))
    }

    pub fn host_mut(&mut self) -> &mut Host {
        &mut self.host
    }

    pub async fn run(mut self) -> Result<(), AppError> {
        loop {
            if let ControlFlow::Break(shutdown) = self.step().await {
                return self.shut_down(shutdown).await;
            }
        }
    }

    /// Waits for one timer, disk report, request or batch of link events, and handles it. Cancel-safe.
    pub async fn step(&mut self) -> ControlFlow<Shutdown> {
        tokio::select! {
            biased;
            () = &mut self.next_tick => self.tick(),
            Some(report) = self.reports.recv() => {
                self.log.saved(&report);
                self.metrics.saved(&report);
                self.host.saved(report.batch, report.failure.is_none(), self.clock.now());
            }
            Some(Ok(done)) = self.hashing.join_next() => self.host.hashed(done, self.clock.now()),
            Some(addresses) = self.network_changes.recv() => self.network_changed(&addresses),
            Some(request) = self.commands.recv() => match request {
                ServerRequest::Shutdown(shutdown) => return ControlFlow::Break(shutdown),
                ServerRequest::Admin(order, answer) => _ = answer.send(self.obey(order)),
                ServerRequest::Scrape(page) => _ = page.send(self.metrics.page(&self.host.status())),
            },
            _ = self.events.recv_many(&mut self.arrived, MAX_EVENTS_WAITING / 8) => {
                let mut arrived = std::mem::take(&mut self.arrived);
                arrived.drain(..).for_each(|event| self.handle_link_event(event));
                self.arrived = arrived;
            }
        }
        self.carry_out();
        if self.is_asleep && !self.host.is_idle() {
            self.is_asleep = false;
            self.next_tick.as_mut().reset(Instant::now());
        }
        ControlFlow::Continue(())
    }

    fn tick(&mut self) {
        let (due, began) = (self.next_tick.deadline(), Instant::now());
        self.host.tick(self.clock.now());
        self.carry_out();
        self.metrics.ticked(began - due, began.elapsed());
        self.is_asleep = self.host.is_idle();
        let next = if self.is_asleep { began + IDLE_TICK } else { next_tick(due, Instant::now()) };
        self.next_tick.as_mut().reset(next);
    }

    pub async fn shut_down(self, shutdown: Shutdown) -> Result<(), AppError> {
        match shutdown {
            Shutdown::Orderly(mode) => self.stop(mode).await,
            Shutdown::Abrupt => Ok(()),
        }
    }

    fn network_changed(&mut self, addresses: &[InterfaceAddress]) {
        let network = LocalNetwork::new(addresses.iter().map(InterfaceAddress::subnet));
        if self.host.set_local_network(network.clone()) && self.host.config().password.is_none() {
            // On a rented server these neighbours are strangers, so the operator should know.
            for subnet in network.public_subnets().iter().filter(|subnet| subnet.prefix_len() < subnet.max_prefix_len())
            {
                tracing::info!(%subnet, "neighbours need no invite");
            }
        }
        self.publish_invite();
    }

    /// Call it whenever the default room's invite may have changed.
    fn publish_invite(&self) {
        let invite = self.invite(&RoomName::default());
        self.default_invite.send_if_modified(|known| std::mem::replace(known, invite) != *known);
    }

    fn handle_link_event(&mut self, event: LinkEvent) {
        match event {
            LinkEvent::Opened { id, link, peer, .. } => {
                tracing::debug!(link = id.0, ?peer, transport = %link.transport(), "link opened");
                self.links.insert(id, link);
                self.host.opened(id, peer, self.clock.now());
            }
            LinkEvent::Received { id, bytes } => self.host.received(id, &bytes, self.clock.now()),
            LinkEvent::Closed { id } | LinkEvent::DialFailed { id, .. } => {
                self.links.remove(&id);
                self.host.closed(id);
            }
        }
    }

    fn obey(&mut self, order: AdminRequest) -> AdminResponse {
        let now = self.clock.now();
        let done = match order {
            AdminRequest::Status { .. } => return AdminResponse::Status(self.host.status()),
            AdminRequest::Invite { room } if self.host.config().rooms <= 1 && room != RoomName::default() => {
                return AdminResponse::Refused(
                    "this host has only the room main; start it with --rooms for more".into(),
                );
            }
            AdminRequest::Invite { room } => {
                let no_port = || AdminResponse::Refused("this is a solo run, which nobody can join".into());
                return self.invite(&room).map_or_else(no_port, AdminResponse::Invite);
            }
            AdminRequest::Kick { seat, room } => self.host.kick(&room, seat, now),
            AdminRequest::Extend { seat, seconds, room } => {
                self.host.extend(&room, seat, Duration::from_secs(seconds.into()), now)
            }
            AdminRequest::Lock { room } => self.host.lock(&room, true, now),
            AdminRequest::Unlock { room } => self.host.lock(&room, false, now),
            // The desk sends the stop itself, once its caller has the answer.
            AdminRequest::Stop { .. } => Ok(()),
        };
        done.map_or_else(
            |error| AdminResponse::Refused(format!("{error}; see `emberline admin status`")),
            |()| AdminResponse::Done,
        )
    }

    fn carry_out(&mut self) {
        let mut news = false;
        for output in self.host.outputs() {
            match output {
                HostOutput::Send(id, lane, bytes) => {
                    let Some(link) = self.links.get(&id) else { continue };
                    if lane == Lane::Reliable && self.host.is_seated(id) {
                        link.mark_seated();
                    }
                    link.send(lane, bytes);
                }
                HostOutput::Close(id) => _ = self.links.remove(&id),
                HostOutput::Save(batch, ops) => self.writer.submit(batch, ops),
                HostOutput::Hash(job) if job.is_urgent() => {
                    let after_the_urgent = self.hashes_waiting.partition_point(HashJob::is_urgent);
                    self.hashes_waiting.insert(after_the_urgent, job);
                }
                HostOutput::Hash(job) => {
                    self.hashes_waiting.retain(|earlier| !job.replaces(earlier));
                    self.hashes_waiting.push_back(job);
                }
                HostOutput::Notice(notice) => {
                    news = true;
                    self.metrics.count(&notice);
                    self.log.write(&notice, self.clock.now());
                }
            }
        }
        while self.hashing.len() < HASHES_AT_ONCE
            && let Some(job) = self.hashes_waiting.pop_front()
        {
            self.hashing.spawn_blocking(|| job.run());
        }
        if news && let Some(announcement) = &mut self.announcement {
            announcement.update(&self.host);
        }
    }

    async fn stop(mut self, stop: StopMode) -> Result<(), AppError> {
        let (saves, farewells): (Vec<_>, Vec<_>) =
            self.host.stop(stop).into_iter().partition(|output| matches!(output, HostOutput::Save(..)));
        let mut failure = None;
        for save in saves {
            let HostOutput::Save(batch, ops) = save else { continue };
            self.writer.submit(batch, ops);
            while let Some(report) = self.reports.recv().await {
                if report.batch == batch {
                    failure = report.failure;
                    break;
                }
            }
        }
        for bye_reason in farewells {
            if let HostOutput::Send(id, lane, bytes) = bye_reason
                && let Some(link) = self.links.get(&id)
            {
                link.send(lane, bytes);
            }
        }
        self.links.clear();
        drop(self.events);
        if let Some(listener) = self.listener {
            listener.close().await;
        }
        drop(self.admin);
        tracing::info!(restart = stop == StopMode::Restart, saved = failure.is_none(), "stopped");
        failure.map_or(Ok(()), |cause| {
            Err(AppError::failed(format!("the last save failed ({cause}); runs will resume from the save before it")))
        })
    }
}

/// Keeps to the schedule through small delays. Time lost to a long one is skipped, never made up.
fn next_tick(due: Instant, now: Instant) -> Instant {
    (due + TICK).max(now + TICK / 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_tick_keeps_the_schedule_and_a_stall_is_not_made_up() {
        let due = Instant::now();
        assert_eq!(next_tick(due, due + TICK / 5), due + TICK);
        assert_eq!(next_tick(due, due + TICK * 100), due + TICK * 100 + TICK / 2);
    }
}
