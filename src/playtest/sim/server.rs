//! The host's machine: its process, which can die or stall, and its disk, which outlives it.

use std::collections::VecDeque;
use std::time::Duration;

use super::disk::Disk;
use super::network::{Delivery, Packet, Side};
use super::{Leg, Sim, Traffic};
use crate::host::{Config, HashCost, HashJob, Host, Notice, Output, SlowHash, Stop};
use crate::playtest::scenario::Scenario;
use crate::playtest::witness::{Invariant, Loss, Verdict};
use crate::protocol::{Moment, Password, Peer, Secret, TICK};

const HASH_TAKES: Duration = Duration::from_millis(30);

pub struct Server {
    config: Config,
    pub disk: Disk,
    pub(super) process: Option<Process>,
}

pub(super) struct Process {
    pub host: Host,
    pub born: Duration,
    next_tick: Duration,
    hashing: VecDeque<(Duration, HashJob)>,
    pub stall: Option<Stall>,
}

#[derive(Default)]
pub(super) struct Stall {
    pub until: Duration,
    arrived: Vec<Delivery>,
}

impl Server {
    pub fn new(scenario: &Scenario) -> Self {
        let hash =
            |text: &String| SlowHash::new(Password::new(text).reveal().as_bytes(), Secret([1; 16]), HashCost::TRIVIAL);
        let config = Config {
            rules: scenario.rules,
            seats: scenario.seats,
            bots: scenario.bots,
            difficulty: scenario.difficulty,
            maps: scenario.maps.clone(),
            seed: Some(scenario.seed),
            password: scenario.password.as_ref().map(hash),
            hash_cost: HashCost::TRIVIAL,
            ..Config::new(Secret([2; 32]))
        };
        Self { config, disk: Disk::default(), process: None }
    }

    pub fn host(&self) -> Option<&Host> {
        self.process.as_ref().map(|process| &process.host)
    }

    pub(super) fn next_at(&self) -> Option<Duration> {
        let process = self.process.as_ref()?;
        if let Some(Stall { until, .. }) = process.stall {
            return Some(until);
        }
        let tick = (!process.host.is_idle()).then_some(process.next_tick);
        [tick, self.disk.next_at(), process.hashing.front().map(|(done, _)| *done)].into_iter().flatten().min()
    }
}

impl Sim<'_> {
    pub(super) fn start_host(&mut self) -> Verdict {
        let mut host = Host::new(self.server.config.clone(), self.entropy());
        for stored in self.server.disk.runs(self.now) {
            host.restore(stored, Moment::default()).map_err(|error| Invariant::NoFault.broken(error.to_string()))?;
        }
        self.witness.audit(&host, self.now)?;
        self.server.process =
            Some(Process { host, born: self.now, next_tick: self.now, hashing: VecDeque::new(), stall: None });
        self.network.host_listens = true;
        self.observe()
    }

    /// `has_power` is whether the machine, with its kernel's buffers, outlives the process.
    pub(super) fn kill_host(&mut self, has_power: bool) {
        let disk = &mut self.server.disk;
        let loss = if has_power { Loss::Nothing } else { Loss::SinceCheckpoint };
        self.witness.host_died(if disk.is_behind(self.now) { Loss::Anything } else { loss });
        if has_power {
            disk.interrupt(&mut self.dice, self.now);
        } else {
            disk.lose_power(&mut self.dice);
        }
        (self.server.process, self.network.host_listens) = (None, false);
        self.network.abandon(None, has_power, self.now);
    }

    pub(super) fn stop_host(&mut self, stop: Stop) -> Verdict {
        self.audit()?;
        self.observe()?;
        let outputs = self.server.process.take().map(|process| process.host.stop(stop));
        self.obey_host(outputs.unwrap_or_default())?;
        while self.server.disk.finish(self.now).is_some() {}
        self.kill_host(true);
        Ok(())
    }

    /// Does the first thing that is due on the host's machine.
    pub(super) fn wake_host(&mut self) -> Verdict {
        let (now, disk) = (self.now, &mut self.server.disk);
        let Some(process) = &mut self.server.process else { return Ok(()) };
        let moment = Moment(now - process.born);
        if let Some(Stall { arrived, .. }) = process.stall.take() {
            // Whether a late tick or the waiting packets come first is the scheduler's whim.
            if self.dice.chance(50) && now >= process.next_tick {
                self.tick_host()?;
            }
            return arrived.into_iter().try_for_each(|delivery| self.deliver_to_host(delivery));
        } else if let Some((batch, written)) = disk.next_at().filter(|&done| done <= now).and_then(|_| disk.finish(now))
        {
            process.host.saved(batch, written, moment);
        } else if let Some((_, job)) = process.hashing.pop_front_if(|(done, _)| *done <= now) {
            process.host.hashed(job.run(), moment);
        } else {
            return self.tick_host();
        }
        self.drain_host()
    }

    fn tick_host(&mut self) -> Verdict {
        self.audit()?;
        if let Some(process) = &mut self.server.process {
            process.next_tick = self.now + TICK;
            process.host.tick(Moment(self.now - process.born));
        }
        self.observe()?;
        self.check_countdowns()?;
        self.drain_host()
    }

    pub(super) fn deliver_to_host(&mut self, delivery: Delivery) -> Verdict {
        let Some(process) = &mut self.server.process else { return Ok(()) };
        if let Some(Stall { arrived, .. }) = &mut process.stall {
            arrived.push(delivery);
            return Ok(());
        }
        let (Delivery { player, link, packet, .. }, moment) = (delivery, Moment(self.now - process.born));
        match packet {
            Packet::Opened if self.scenario.players[player].opener => process.host.opened(link, Peer::Local, moment),
            Packet::Opened => process.host.opened(link, self.network.address(player), moment),
            Packet::Message(bytes, _) => {
                process.host.received(link, &bytes, moment);
                self.traffic.push(Traffic { leg: Leg::Arrived, player, to: Side::Host, bytes });
            }
            Packet::Closed | Packet::DialFailed => process.host.closed(link),
        }
        self.drain_host()
    }

    pub(super) fn drain_host(&mut self) -> Verdict {
        let outputs = self.server.process.as_mut().map(|process| process.host.outputs());
        self.obey_host(outputs.unwrap_or_default())
    }

    fn obey_host(&mut self, outputs: Vec<Output>) -> Verdict {
        for output in outputs {
            match output {
                Output::Send(link, lane, bytes) => self.send(link, Side::Host, lane, bytes),
                Output::Close(link) => self.network.close(link, Side::Host, self.now),
                Output::Save(batch, ops) => self.server.disk.ask(batch, ops, self.now),
                Output::Hash(job) => {
                    if let Some(process) = &mut self.server.process {
                        process.hashing.push_back((self.now + HASH_TAKES, job));
                    }
                }
                Output::Notice(notice @ (Notice::RoomFailed { .. } | Notice::UnreadableSave { .. })) => {
                    return Err(Invariant::NoFault.broken(format!("{notice:?}")));
                }
                Output::Notice(Notice::Dropped { seat, .. }) => self.note("host", format!("seat {seat} is away")),
                Output::Notice(Notice::Returned { seat, .. }) => self.note("host", format!("seat {seat} is back")),
                Output::Notice(_) => {}
            }
        }
        Ok(())
    }
}
