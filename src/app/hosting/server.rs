//! The loop that drives a [`Host`] from sockets, the disk and the clock.

use std::collections::{BTreeMap, VecDeque};
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use super::admin::{self, Answer, Order};
use super::metrics::{self, Metrics};
use super::notices::NoticeLog;
use super::{HostPlan, LocalDoor};
use crate::app::Failure;
use crate::app::platform::Clock;
use crate::game::World;
use crate::host::{HashDone, HashJob, Host, Output, Stop, StoredRun};
use crate::net::discovery::{self, Announcer, Listing};
use crate::net::{Address, Link, LinkEvent, Listener};
use crate::protocol::{Lane, LinkId, Name, Presence, RoomName, TICK};
use crate::store::{Report, SaveWriter, Saves};

const MAX_EVENTS_WAITING: usize = 2_048;
/// Each takes a core and 7 MiB.
const HASHES_AT_ONCE: usize = 1;
/// An idle host still has old runs to prune.
const IDLE_TICK: Duration = Duration::from_secs(60 * 60);

pub(super) enum Command {
    Stop(Stop),
    Vanish,
    Admin(Order, oneshot::Sender<Answer>),
    Scrape(oneshot::Sender<String>),
}

pub(super) struct Server {
    host: Host,
    clock: Clock,
    door: LocalDoor,
    listener: Option<Listener>,
    public_address: Option<Address>,
    links: BTreeMap<LinkId, Link>,
    events: mpsc::Receiver<LinkEvent>,
    commands: mpsc::Receiver<Command>,
    /// Before `writer`, whose lock guards the admin socket's name.
    admin: Option<admin::Desk>,
    writer: SaveWriter,
    reports: mpsc::UnboundedReceiver<Report>,
    hashes_waiting: VecDeque<HashJob>,
    hashing: JoinSet<HashDone>,
    announcer: Option<(Name, Announcer)>,
    log: NoticeLog,
    metrics: Metrics,
    arrange: Option<fn(&mut World)>,
}

impl Server {
    pub fn open(
        plan: &HostPlan,
        saves: Saves,
        runs: Vec<StoredRun>,
        (sender, commands): (mpsc::Sender<Command>, mpsc::Receiver<Command>),
    ) -> Result<Self, Failure> {
        let clock = Clock::start();
        let (host, (batch, deletions)) = plan.restore(runs, clock.now())?;
        let (door, events) = mpsc::channel(MAX_EVENTS_WAITING);
        let listener = plan.listen(&door)?;
        if let Some(addr) = plan.metrics {
            metrics::serve(addr, sender.clone())?;
        }
        let admin = admin::Desk::open(&plan.saves, sender)
            .inspect_err(|error| tracing::warn!(%error, "`emberline admin` cannot reach this host"));
        // One report a batch, and the host bounds the batches.
        let (report, reports) = mpsc::unbounded_channel();
        let writer = SaveWriter::start(saves, move |done| _ = report.send(done));
        if !deletions.is_empty() {
            writer.submit(batch, deletions);
        }
        let mut server = Self {
            host,
            clock,
            door: LocalDoor { events: door, fingerprint: plan.identity.fingerprint() },
            listener,
            public_address: plan.public_address.clone(),
            links: BTreeMap::new(),
            events,
            commands,
            admin: admin.ok(),
            writer,
            reports,
            hashes_waiting: VecDeque::new(),
            hashing: JoinSet::new(),
            announcer: None,
            log: NoticeLog::default(),
            metrics: Metrics::default(),
            arrange: plan.arrange,
        };
        if let (Some(name), Some(bound)) = (&plan.announce_as, server.local_addr()) {
            match Announcer::start(bound, server.door.fingerprint, listing(&server.host, name)) {
                Ok(announcer) => server.announcer = announcer.map(|announcer| (name.clone(), announcer)),
                Err(error) => tracing::warn!(%error, "not announced"),
            }
        }
        Ok(server)
    }

    pub fn local_door(&self) -> LocalDoor {
        self.door.clone()
    }

    pub fn local_addr(&self) -> Option<SocketAddr> {
        self.listener.as_ref().map(Listener::local_addr)
    }

    pub fn invite(&self, room: &RoomName) -> Option<Address> {
        let bound = self.local_addr()?;
        let reachable = self.public_address.clone().unwrap_or_else(|| {
            if !bound.ip().is_unspecified() {
                return bound.into();
            }
            let own = discovery::local_addresses().into_iter().find(|ip| ip.is_ipv4() || bound.is_ipv6());
            SocketAddr::new(own.unwrap_or(Ipv4Addr::LOCALHOST.into()), bound.port()).into()
        });
        let (fingerprint, secret) = (Some(self.door.fingerprint), Some(self.host.config().room_secret(room)));
        Some(Address { room: Some(room.clone()), fingerprint, secret, ..reachable })
    }

    pub async fn run(mut self) -> Result<(), Failure> {
        let mut alarm = std::pin::pin!(sleep_until(Instant::now()));
        let mut asleep = false;
        let mut arrived = Vec::new();
        loop {
            tokio::select! {
                biased;
                () = &mut alarm => {
                    let (due, began) = (alarm.deadline(), Instant::now());
                    if let Some(arrange) = self.arrange {
                        self.host.stage(&RoomName::default(), arrange);
                    }
                    self.host.tick(self.clock.now());
                    self.carry_out();
                    self.metrics.ticked(began - due, began.elapsed());
                    asleep = self.host.is_idle();
                    alarm.as_mut().reset(if asleep { began + IDLE_TICK } else { next_tick(due, Instant::now()) });
                }
                Some(report) = self.reports.recv() => {
                    self.log.saved(&report);
                    self.metrics.saved(&report);
                    self.host.saved(report.batch, report.failure.is_none(), self.clock.now());
                }
                Some(Ok(done)) = self.hashing.join_next() => self.host.hashed(done, self.clock.now()),
                Some(command) = self.commands.recv() => match command {
                    Command::Stop(stop) => return self.stop(stop).await,
                    Command::Vanish => return Ok(()),
                    Command::Admin(order, answer) => _ = answer.send(self.obey(order)),
                    Command::Scrape(page) => _ = page.send(self.metrics.page(&self.host.status())),
                },
                _ = self.events.recv_many(&mut arrived, MAX_EVENTS_WAITING / 8) => {
                    arrived.drain(..).for_each(|event| self.hear(event));
                }
            }
            self.carry_out();
            if asleep && !self.host.is_idle() {
                asleep = false;
                alarm.as_mut().reset(Instant::now());
            }
        }
    }

    fn hear(&mut self, event: LinkEvent) {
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

    fn obey(&mut self, order: Order) -> Answer {
        let now = self.clock.now();
        let done = match order {
            Order::Status { .. } => return Answer::Status(self.host.status()),
            Order::Invite { room } if self.host.config().rooms <= 1 && room != RoomName::default() => {
                return Answer::Refused("this host has only the room main; start it with --rooms for more".into());
            }
            Order::Invite { room } => {
                let no_port = || Answer::Refused("this is a solo run, which nobody can join".into());
                return self.invite(&room).map_or_else(no_port, Answer::Invite);
            }
            Order::Kick { seat, room } => self.host.kick(&room, seat, now),
            Order::Extend { seat, seconds, room } => {
                self.host.extend(&room, seat, Duration::from_secs(seconds.into()), now)
            }
            Order::Lock { room } => self.host.lock(&room, true, now),
            Order::Unlock { room } => self.host.lock(&room, false, now),
            // The desk sends the stop itself, once its caller has the answer.
            Order::Stop { .. } => Ok(()),
        };
        done.map_or_else(|error| Answer::Refused(format!("{error}; see `emberline admin status`")), |()| Answer::Done)
    }

    fn carry_out(&mut self) {
        let mut news = false;
        for output in self.host.outputs() {
            match output {
                Output::Send(id, lane, bytes) => {
                    let Some(link) = self.links.get(&id) else { continue };
                    if lane == Lane::Reliable && self.host.is_seated(id) {
                        link.mark_seated();
                    }
                    link.send(lane, bytes);
                }
                Output::Close(id) => _ = self.links.remove(&id),
                Output::Save(batch, ops) => self.writer.submit(batch, ops),
                Output::Hash(job) if job.is_urgent() => {
                    let after_the_urgent = self.hashes_waiting.partition_point(HashJob::is_urgent);
                    self.hashes_waiting.insert(after_the_urgent, job);
                }
                Output::Hash(job) => {
                    self.hashes_waiting.retain(|earlier| !job.replaces(earlier));
                    self.hashes_waiting.push_back(job);
                }
                Output::Notice(notice) => {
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
        if let Some((name, announcer)) = self.announcer.as_mut().filter(|_| news)
            && let Err(error) = announcer.update(listing(&self.host, name))
        {
            tracing::debug!(%error, "the announcement was not updated");
        }
    }

    async fn stop(mut self, stop: Stop) -> Result<(), Failure> {
        let (saves, farewells): (Vec<_>, Vec<_>) =
            self.host.stop(stop).into_iter().partition(|output| matches!(output, Output::Save(..)));
        let mut failure = None;
        for save in saves {
            let Output::Save(batch, ops) = save else { continue };
            self.writer.submit(batch, ops);
            while let Some(report) = self.reports.recv().await {
                if report.batch == batch {
                    failure = report.failure;
                    break;
                }
            }
        }
        for farewell in farewells {
            if let Output::Send(id, lane, bytes) = farewell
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
        tracing::info!(restart = stop == Stop::Restart, saved = failure.is_none(), "stopped");
        failure.map_or(Ok(()), |cause| {
            Err(Failure::failed(format!("the last save failed ({cause}); runs will resume from the save before it")))
        })
    }
}

/// Keeps to the beat through small delays. Time lost to a long one is skipped, never made up.
fn next_tick(due: Instant, now: Instant) -> Instant {
    (due + TICK).max(now + TICK / 2)
}

fn listing(host: &Host, name: &Name) -> Listing {
    let (config, room) = (host.config(), RoomName::default());
    let empty = Listing { name: name.clone(), room, players: 0, seats: config.seats, rules: config.rules.set };
    let Some(status) = host.status().into_iter().find(|status| status.room == empty.room) else { return empty };
    let taken = status.seats.iter().filter(|seat| matches!(seat.presence, Presence::Connected | Presence::Away(_)));
    Listing { players: taken.map(|_| 1).sum(), seats: status.capacity, rules: status.rules.set, ..empty }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_tick_keeps_the_beat_and_a_stall_is_not_made_up() {
        let due = Instant::now();
        assert_eq!(next_tick(due, due + TICK / 5), due + TICK);
        assert_eq!(next_tick(due, due + TICK * 100), due + TICK * 100 + TICK / 2);
    }
}
