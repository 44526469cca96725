//! Drives the simulated host: starts, stops and ticks it, and carries out what it asks for.

use std::time::Duration;

use super::disk::SimDiskReport;
use super::host_machine::{SimHostProcess, SimHostStall};
use super::network::{SimDelivery, SimLinkEnd, SimLinkEvent};
use super::{Sim, SimMessageStage, SimObservedMessage};
use crate::host::{Host, HostConfig, HostNotice, HostOutput, HostStopMode, ResumePolicy, SaveTrouble};
use crate::playtest::checker::{AllowedLoss, Invariant, Verdict};
use crate::protocol::{Moment, Peer, TICK};

const HASH_TAKES: Duration = Duration::from_millis(30);

impl Sim<'_> {
    pub(super) fn start_host(&mut self, policy: ResumePolicy) -> Verdict {
        let config = HostConfig { boot: Some(self.server.disk.boot()), ..self.server.config.clone() };
        let mut host = Host::new(config, self.entropy());
        host.restore(self.server.disk.read(self.now), policy, Moment::default());
        self.checker.audit(&host, self.now)?;
        self.server.process =
            Some(SimHostProcess { host, born: self.now, next_tick: self.now, hashing: None, stall: None });
        self.network.host_listens = true;
        self.observe()?;
        self.drain_host()
    }

    /// `has_power` is whether the machine, with its kernel's buffers, outlives the process.
    pub(super) fn kill_host(&mut self, has_power: bool) {
        let disk = &mut self.server.disk;
        let loss = if has_power { AllowedLoss::Nothing } else { AllowedLoss::LastSeconds };
        let stall = self.server.process.as_ref().and_then(|process| process.stall.as_ref());
        let owes_writes =
            disk.writes_are_behind(self.now) || stall.is_some_and(|stall| stall.owes_write_since.is_some());
        let is_behind = owes_writes || !has_power && disk.syncs_are_behind();
        self.checker.host_died(if is_behind { AllowedLoss::Anything } else { loss });
        if has_power {
            disk.interrupt(&mut self.rng, self.now);
        } else {
            disk.lose_power(&mut self.rng);
        }
        (self.server.process, self.network.host_listens) = (None, false);
        self.network.abandon(None, has_power, self.now);
    }

    pub(super) fn stop_host(&mut self, stop: HostStopMode) -> Verdict {
        self.audit()?;
        self.observe()?;
        let outputs =
            self.server.process.take().map(|process| process.host.stop(stop, Moment(self.now - process.born)));
        self.obey_host(outputs.unwrap_or_default())?;
        while self.server.disk.next_at().is_some() {
            self.server.disk.advance(self.now);
        }
        self.kill_host(true);
        Ok(())
    }

    /// Does the first thing that is due on the host's machine.
    pub(super) fn wake_host(&mut self) -> Verdict {
        let (now, disk) = (self.now, &mut self.server.disk);
        let Some(process) = &mut self.server.process else { return Ok(()) };
        let moment = Moment(now - process.born);
        if let Some(SimHostStall { arrived, owes_write_since, .. }) = process.stall.take() {
            owes_write_since.into_iter().for_each(|since| disk.discount_stall(now - since, now));
            // Whether a late tick or the waiting packets come first is the scheduler's whim.
            if self.rng.chance(50) && now >= process.next_tick {
                self.tick_host()?;
            }
            return arrived.into_iter().try_for_each(|delivery| self.deliver_to_host(delivery));
        } else if disk.next_at().is_some_and(|done| done <= now) {
            match disk.advance(now) {
                Some(SimDiskReport::Written(batch, result)) => process.host.saved(batch, result, moment),
                Some(SimDiskReport::Synced(batch, result)) => process.host.synced(batch, result, moment),
                None => {}
            }
        } else if let Some((_, job)) = process.hashing.take_if(|(done, _)| *done <= now) {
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

    pub(super) fn deliver_to_host(&mut self, delivery: SimDelivery) -> Verdict {
        let Some(process) = &mut self.server.process else { return Ok(()) };
        if let Some(SimHostStall { arrived, .. }) = &mut process.stall {
            arrived.push(delivery);
            return Ok(());
        }
        let (SimDelivery { player, link, packet, .. }, moment) = (delivery, Moment(self.now - process.born));
        match packet {
            SimLinkEvent::Opened if self.scenario.players[player].opener => {
                process.host.opened(link, Peer::Local, moment)
            }
            SimLinkEvent::Opened => process.host.opened(link, self.network.address(player), moment),
            SimLinkEvent::Message(bytes, _) => {
                process.host.received(link, &bytes, moment);
                self.traffic.push(SimObservedMessage {
                    leg: SimMessageStage::Arrived,
                    player,
                    to: SimLinkEnd::Host,
                    bytes,
                });
            }
            SimLinkEvent::Closed | SimLinkEvent::DialFailed(_) => process.host.closed(link),
        }
        self.drain_host()
    }

    pub(super) fn drain_host(&mut self) -> Verdict {
        let outputs = self.server.process.as_mut().map(|process| process.host.outputs());
        self.obey_host(outputs.unwrap_or_default())
    }

    fn obey_host(&mut self, outputs: Vec<HostOutput>) -> Verdict {
        for output in outputs {
            match output {
                HostOutput::Send(link, lane, bytes) => self.send(link, SimLinkEnd::Host, lane, bytes),
                HostOutput::Close(link) => self.network.close(link, SimLinkEnd::Host, self.now),
                HostOutput::Save(batch, ops) => self.server.disk.write(batch, ops, self.now),
                HostOutput::Sync(batch) => self.server.disk.sync(batch, self.now),
                HostOutput::Hash(job) => {
                    if let Some(process) = &mut self.server.process {
                        process.hashing = Some((self.now + HASH_TAKES, job));
                    }
                }
                HostOutput::Notice(notice @ (HostNotice::RoomFailed { .. } | HostNotice::UnreadableSave { .. })) => {
                    return Err(Invariant::NoFault.broken(format!("{notice:?}")));
                }
                HostOutput::Notice(HostNotice::Dropped { seat, .. }) => {
                    self.note("host", format!("seat {seat} is away"))
                }
                HostOutput::Notice(HostNotice::Returned { seat, .. }) => {
                    self.note("host", format!("seat {seat} is back"))
                }
                HostOutput::Notice(HostNotice::NotSaving(trouble)) => {
                    self.reached.insert(("disk", if trouble == SaveTrouble::Stalled { "stalled" } else { "failed" }));
                    self.note("host", format!("is not saving: {trouble}"));
                }
                HostOutput::Notice(_) | HostOutput::Dial(..) | HostOutput::ToOwnClient(_) => {}
            }
        }
        Ok(())
    }
}
