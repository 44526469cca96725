//! The loop that drives a [`Host`] from sockets, the disk and the clock.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::ops::ControlFlow;
use std::pin::Pin;
use std::time::Duration;

use tokio::sync::{broadcast, mpsc, oneshot, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, Sleep, sleep_until, timeout};

use super::admin_message::{AdminRequest, AdminResponse};
use super::admin_orders;
use super::admin_server::AdminServer;
use super::announcement::LanAnnouncement;
use super::awaited_order::{AwaitedOrder, OrderEffect};
use super::invite::InviteBuilder;
use super::local_endpoint::InProcessHostEndpoint;
use super::metrics::Metrics;
use super::metrics_endpoint::{self, MetricsEndpoint};
use super::network_watch;
use super::notices::{self, HostNoticeLogger};
use super::open_port::OpenPort;
use super::request::{HostServerRequest, HostShutdown};
use super::result_writer::ResultWriter;
use super::setup::{ConfigReloader, HostSetup, ReloadedConfig};
use super::ssh_service::{PendingSshService, SshService};
use crate::app::AppError;
use crate::app::dialers::{MachineDialer, VoterDialers};
use crate::app::platform::Clock;
use crate::host::{HashDone, Host, HostNotice, HostOutput, HostStopMode, LocalNetwork, SaveBatchId};
use crate::net::discovery::{InterfaceAddress, interface_addresses};
use crate::net::{Address, Link, LinkEvent, LinkOrigin, Listener};
use crate::protocol::{CLOSE_PREPARED_WITHIN, Lane, LinkId, PortState, RoomName, TICK, ToOwnHost};
use crate::ssh_guest::SshServiceEnd;
use crate::store::{HostRecords, SaveWriter, SaveWriterReport, unix_now};

const MAX_EVENTS_WAITING: usize = 2_048;
const MAX_REPORTS_WAITING: usize = 64;
/// After this the players are told of the stop whatever has become of the save.
const LAST_SAVE_WITHIN: Duration = Duration::from_secs(5);
/// An idle host still ages its dormant runs.
const IDLE_TICK: Duration = Duration::from_secs(60 * 60);
/// A search of the local network outlasts the pause between two calls.
const SEARCH_LASTS: Duration = Duration::from_secs(5);

/// Connects a [`Host`] to the real world.
pub struct HostServer {
    host: Host,
    clock: Clock,
    endpoint: InProcessHostEndpoint,
    listener: Option<Listener>,
    ssh: Option<SshService>,
    pending_ssh: Option<PendingSshService>,
    /// `None` when the host listens on no port.
    invites: Option<InviteBuilder>,
    default_invite: watch::Sender<Option<Address>>,
    network_changes: mpsc::Receiver<Vec<InterfaceAddress>>,
    port: OpenPort,
    links: BTreeMap<LinkId, Link>,
    events: mpsc::Receiver<LinkEvent>,
    commands: mpsc::Receiver<HostServerRequest>,
    /// Before `writer`, whose lock guards the admin socket's name.
    admin: Option<AdminServer>,
    writer: SaveWriter,
    reports: mpsc::UnboundedReceiver<SaveWriterReport>,
    /// `None` for a solo run, whose player has their own records.
    results: Option<ResultWriter>,
    hashing: JoinSet<HashDone>,
    reloader: Option<ConfigReloader>,
    reloading: JoinSet<(Result<ReloadedConfig, AppError>, oneshot::Sender<AdminResponse>)>,
    peers: VoterDialers,
    /// When to stop looking for voters on the local network.
    search_ends: Option<Instant>,
    own_client: mpsc::Receiver<ToOwnHost>,
    awaited_orders: Vec<AwaitedOrder>,
    announcement: Option<LanAnnouncement>,
    log: HostNoticeLogger,
    metrics: Metrics,
    metrics_endpoint: Option<MetricsEndpoint>,
    round_trips_due: Instant,
    next_tick: Pin<Box<Sleep>>,
    /// The host had nothing to do at its last tick, so the next is far off.
    is_asleep: bool,
    /// Reused for each batch of link events.
    arrived: Vec<LinkEvent>,
}

impl HostServer {
    pub(super) fn open(
        setup: &HostSetup,
        (sender, commands): (mpsc::Sender<HostServerRequest>, mpsc::Receiver<HostServerRequest>),
    ) -> Result<(Self, Vec<String>), AppError> {
        let clock = Clock::start();
        let (mut host, saves, mut warnings) = setup.restore(clock.now())?;
        warnings.extend(host.notices().filter_map(notices::warning));
        let (endpoint, events) = mpsc::channel(MAX_EVENTS_WAITING);
        let listener = setup.listen(&endpoint)?;
        let metrics_endpoint = setup.metrics.map(|addr| metrics_endpoint::serve(addr, sender.clone())).transpose()?;
        let records = HostRecords::in_saves(&setup.saves);
        let results = listener.as_ref().map(|_| ResultWriter::start(records.clone()));
        let admin = AdminServer::open(&setup.saves, sender.clone())
            .inspect_err(|error| tracing::warn!(%error, "`emberline admin` cannot reach this host"));
        // One report a batch, and the host bounds the batches.
        let (report, reports) = mpsc::unbounded_channel();
        let writer = SaveWriter::start(saves, move |done| _ = report.send(done));
        let (bound, fingerprint) = (listener.as_ref().map(Listener::local_addr), setup.host_key.fingerprint());
        let invites = bound.map(|bound| InviteBuilder {
            bound,
            public_address: setup.public_address.clone(),
            forwarded: None,
            fingerprint,
        });
        invites.iter().for_each(|invites| host.set_address(invites.machine()));
        let announcement = setup
            .announce_as
            .as_ref()
            .zip(bound)
            .map(|(name, at)| LanAnnouncement::start(name, at, fingerprint, &host));
        let (to_host, own_client) = mpsc::channel(MAX_EVENTS_WAITING);
        let peers = VoterDialers::new(endpoint.clone());
        let (default_invite, invite) =
            watch::channel(invites.as_ref().map(|invites| invites.invite(&RoomName::default(), &host)));
        let mut port = OpenPort::new(bound, setup.host_key.clone());
        if setup.opens_port {
            port.open();
        }
        let endpoint = InProcessHostEndpoint {
            events: endpoint,
            origin: LinkOrigin::local(),
            fingerprint,
            ssh_fingerprint: Default::default(),
            invite,
            port: port.shown.subscribe(),
            opens_port: port.request.clone(),
            to_host,
            from_host: broadcast::Sender::new(MAX_REPORTS_WAITING),
        };
        let pending_ssh = setup.ssh.map(|starter| PendingSshService {
            starter,
            key: setup.host_key.clone(),
            records,
            requests: sender,
        });
        let mut server = Self {
            host,
            clock,
            endpoint,
            listener,
            ssh: None,
            pending_ssh,
            invites,
            default_invite,
            network_changes: network_watch::watch(bound),
            port,
            links: BTreeMap::new(),
            events,
            commands,
            admin: admin.ok(),
            writer,
            reports,
            results,
            hashing: JoinSet::new(),
            reloader: setup.reloader.clone(),
            reloading: JoinSet::new(),
            peers,
            search_ends: None,
            own_client,
            awaited_orders: Vec::new(),
            announcement,
            log: HostNoticeLogger::default(),
            metrics: Metrics::default(),
            metrics_endpoint,
            round_trips_due: Instant::now(),
            next_tick: Box::pin(sleep_until(Instant::now())),
            is_asleep: false,
            arrived: Vec::new(),
        };
        server.start_ssh_if_due()?;
        server.carry_out();
        Ok((server, warnings))
    }

    fn start_ssh_if_due(&mut self) -> std::io::Result<()> {
        let due = self.pending_ssh.take_if(|_| self.host.answers_ssh());
        if let Some((pending, listener)) = due.zip(self.listener.as_ref()) {
            self.ssh = Some(SshService::start(pending, listener, &self.endpoint)?);
        }
        Ok(())
    }

    pub fn local_endpoint(&self) -> InProcessHostEndpoint {
        self.endpoint.clone()
    }

    pub fn local_addr(&self) -> Option<SocketAddr> {
        self.listener.as_ref().map(Listener::local_addr)
    }

    pub fn invite(&self, room: &RoomName) -> Option<Address> {
        Some(self.invites.as_ref()?.invite(room, &self.host))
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
    pub async fn step(&mut self) -> ControlFlow<HostShutdown> {
        tokio::select! {
            biased;
            () = &mut self.next_tick => self.tick(),
            Some(report) = self.reports.recv() => self.handle_save_report(report),
            Some(Ok(done)) = self.hashing.join_next() => self.host.hashed(done, self.clock.now()),
            Some(Ok((reloaded, reply))) = self.reloading.join_next() => drop(reply.send(self.take_config(reloaded))),
            Some(addresses) = self.network_changes.recv() => {
                self.port.hurry();
                self.network_changed(&addresses);
            }
            state = self.port.changed() => self.port_changed(state),
            Some(message) = self.own_client.recv() => self.host.from_own_client(message, self.clock.now()),
            Some(request) = self.commands.recv() => match request {
                HostServerRequest::Shutdown(shutdown) => return ControlFlow::Break(shutdown),
                HostServerRequest::Admin(order, reply) => self.obey(order, reply),
                HostServerRequest::SearchSeat(search, answer) => _ = answer.send(self.host.search_seat(&search, self.clock.now())),
                HostServerRequest::ExpectsOtherKey(search, answer) => _ = answer.send(self.host.expects_other_key(&search)),
                HostServerRequest::IsSaving(answer) => _ = answer.send(self.host.save_trouble().is_none()),
                HostServerRequest::Scrape(page) => _ = page.send(self.metrics.page(&admin_orders::host_status(&self.host, self.clock.now()))),
            },
            _ = self.events.recv_many(&mut self.arrived, MAX_EVENTS_WAITING / 8) => {
                self.host.set_unix_time(unix_now());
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
        self.host.set_unix_time(unix_now());
        self.host.tick(self.clock.now());
        self.carry_out();
        if let Some(announcement) = self.announcement.as_mut().filter(|it| it.is_outdated(&self.host)) {
            announcement.update(&self.host);
        }
        let awaited = std::mem::take(&mut self.awaited_orders).into_iter();
        self.awaited_orders = awaited.filter_map(|awaited| awaited.answer(&self.host, self.clock.now())).collect();
        if began >= self.round_trips_due && self.metrics_endpoint.is_some() {
            self.round_trips_due = began + Duration::from_secs(1);
            self.host.round_trips(self.clock.now()).for_each(|round_trip| self.metrics.note_round_trip(round_trip));
        }
        if self.search_ends.take_if(|ends| began >= *ends || self.host.is_idle()).is_some() {
            self.peers.iter_mut().for_each(MachineDialer::stop_searching);
        }
        self.metrics.ticked(began - due, began.elapsed());
        self.is_asleep = self.host.is_idle();
        let next = if self.is_asleep { began + IDLE_TICK } else { next_tick(due, Instant::now()) };
        self.next_tick.as_mut().reset(next);
    }

    pub async fn shut_down(mut self, shutdown: HostShutdown) -> Result<(), AppError> {
        let HostShutdown::Orderly(plan) = shutdown else { return Ok(()) };
        self.host.prepare_to_stop(plan, self.clock.now());
        _ = timeout(CLOSE_PREPARED_WITHIN, async {
            while !self.host.is_ready_to_stop(plan) && self.step().await.is_continue() {}
        })
        .await;
        let mode = self.host.stop_mode(plan);
        self.stop(mode).await
    }

    fn port_changed(&mut self, state: PortState) {
        self.invites.iter_mut().for_each(|invites| invites.forwarded = state.outside());
        self.network_changed(&interface_addresses());
        self.port.shown.send_replace(state);
        match state {
            PortState::Open { mapping, .. } => {
                tracing::info!(outside = %mapping.outside, by = %mapping.by, "port open")
            }
            PortState::Interrupted(_) | PortState::Closed { .. } => {
                tracing::warn!(cause = state.sentence(), "port not open")
            }
            _ => {}
        }
    }

    fn network_changed(&mut self, addresses: &[InterfaceAddress]) {
        let subnets = addresses.iter().map(InterfaceAddress::subnet);
        let network = LocalNetwork::new(subnets.clone()).behind(self.port.forwarder(), subnets);
        if self.host.set_local_network(network.clone()) && self.host.config().password.is_none() {
            // On a campus these neighbours may be strangers, so the operator should know.
            for subnet in network.public_subnets().iter().filter(|subnet| subnet.prefix_len() < subnet.max_prefix_len())
            {
                tracing::info!(%subnet, "neighbours need no invite");
            }
        }
        self.invites.iter().for_each(|invites| self.host.set_address(invites.machine()));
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
            LinkEvent::DialFailed { id, error } => self.host.dial_failed(id, &error),
            LinkEvent::Closed { id } => {
                self.links.remove(&id);
                self.host.closed(id);
            }
        }
    }

    fn take_config(&mut self, reloaded: Result<ReloadedConfig, AppError>) -> AdminResponse {
        match reloaded {
            Ok(ReloadedConfig { config, needs_restart }) => {
                self.host.reconfigure(config);
                AdminResponse::Reloaded { needs_restart: needs_restart.into_iter().map(str::to_owned).collect() }
            }
            Err(error) => AdminResponse::Refused(format!("{error}. The host goes on as it was")),
        }
    }

    fn obey(&mut self, order: AdminRequest, reply: oneshot::Sender<AdminResponse>) {
        if let (AdminRequest::Reload, Some(reloader)) = (&order, self.reloader.clone()) {
            return drop(self.reloading.spawn_blocking(move || (reloader(), reply)));
        }
        self.host.set_unix_time(unix_now());
        let invite = |host: &Host, room: &RoomName| Some(self.invites.as_ref()?.invite(room, host));
        let response = admin_orders::obey(&mut self.host, order.clone(), invite, self.clock.now());
        self.publish_invite();
        self.announcement.iter_mut().for_each(|announcement| announcement.update(&self.host));
        let effect = match (order, &response) {
            (AdminRequest::HandOver { room, .. }, AdminResponse::Done) => OrderEffect::RunMoved(room),
            (AdminRequest::Bans { .. } | AdminRequest::Invite { private: false, listed: false, .. }, _) => {
                return drop(reply.send(response));
            }
            (_, AdminResponse::Invite(_) | AdminResponse::Sanctions(_)) => OrderEffect::StateStored,
            _ => return drop(reply.send(response)),
        };
        self.awaited_orders.push(AwaitedOrder { effect, began: self.clock.now(), response, reply });
    }

    fn handle_save_report(&mut self, report: SaveWriterReport) {
        self.metrics.saved(&report);
        match report {
            SaveWriterReport::Written(batch, result) => self.host.saved(batch, result, self.clock.now()),
            SaveWriterReport::Synced(batch, result) => self.host.synced(batch, result, self.clock.now()),
            SaveWriterReport::Recreated(cause) => {
                tracing::warn!(cause, "the save was written anew");
                // The socket was in the same folder.
                self.admin = self.admin.take().and_then(|admin| admin.reopen().ok());
            }
        }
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
                HostOutput::Close(id) => {
                    self.links.remove(&id);
                    self.peers.cancel(id);
                }
                HostOutput::Dial { link, to, transport, search_lan } => {
                    let dialer = self.peers.to(to);
                    if search_lan && self.announcement.is_some() {
                        self.search_ends = Some(Instant::now() + SEARCH_LASTS);
                        dialer.search_lan();
                    }
                    dialer.dial(link, transport);
                }
                HostOutput::ToOwnClient(message) => _ = self.endpoint.from_host.send(message),
                HostOutput::Save(batch, ops) => self.writer.write(batch, ops),
                HostOutput::Sync(batch) => self.writer.sync(batch),
                HostOutput::Hash(job) => _ = self.hashing.spawn_blocking(|| job.run()),
                HostOutput::Notice(notice) => {
                    news = true;
                    if let (HostNotice::RunEnded(result) | HostNotice::ResultFound(result), Some(results)) =
                        (&notice, &self.results)
                    {
                        results.add(result);
                    }
                    if matches!(notice, HostNotice::Dropped { on_purpose: false, .. }) {
                        self.port.hurry();
                    }
                    self.metrics.count(&notice);
                    self.log.write(&notice, self.clock.now());
                }
            }
        }
        if news && let Err(error) = self.start_ssh_if_due() {
            tracing::warn!(%error, "guests by ssh cannot be served");
        }
        if news && let Some(announcement) = &mut self.announcement {
            announcement.update(&self.host);
        }
    }

    async fn stop(mut self, stop: HostStopMode) -> Result<(), AppError> {
        let (mut failure, next_host) = (None, self.host.host_of(&RoomName::default()));
        for output in self.host.stop(stop, self.clock.now()) {
            match output {
                HostOutput::Save(batch, ops) => self.writer.write(batch, ops),
                HostOutput::Sync(batch) => {
                    self.writer.sync(batch);
                    let saved = timeout(LAST_SAVE_WITHIN, outcome_of(batch, &mut self.reports)).await;
                    failure = saved.unwrap_or_else(|_| Err("the disk has stalled".to_owned())).err();
                }
                HostOutput::Send(id, lane, bytes) => {
                    self.links.get(&id).into_iter().for_each(|link| link.send(lane, bytes.clone()))
                }
                HostOutput::Close(_) | HostOutput::Hash(_) | HostOutput::Notice(_) => {}
                HostOutput::Dial { .. } | HostOutput::ToOwnClient(_) => {}
            }
        }
        self.links.clear();
        drop((self.results, self.metrics_endpoint));
        drop(self.events);
        if let Some(ssh) = self.ssh {
            ssh.close(SshServiceEnd::of(stop, next_host)).await;
        }
        if let Some(listener) = self.listener {
            listener.close().await;
        }
        self.port.close().await;
        drop(self.admin);
        tracing::info!(restart = stop == HostStopMode::Restart, saved = failure.is_none(), "stopped");
        failure.map_or(Ok(()), |cause| {
            Err(AppError::failed(format!("the last save failed ({cause}); runs will resume from the save before it")))
        })
    }
}

/// Waits until a batch is both written and synced.
async fn outcome_of(batch: SaveBatchId, reports: &mut mpsc::UnboundedReceiver<SaveWriterReport>) -> Result<(), String> {
    while let Some(report) = reports.recv().await {
        match report {
            SaveWriterReport::Written(written, result) if written == batch => result?,
            SaveWriterReport::Synced(synced, result) if synced == batch => return result,
            _ => {}
        }
    }
    Err("the writer stopped".to_owned())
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
