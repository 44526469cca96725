//! Drives one machine's process: its client, its host, and the messages between the two.

use super::Mesh;
use super::links::{MeshArrival, MeshPart, address_of};
use super::machine::{MeshHost, MeshProcess};
use crate::client::{
    Client, ClientOutput, ClientReport, CloseReason, DialFailure, DialRequest, HostLocation, JoinMode, JoinOptions,
    LinkState, TicketWriteUrgency,
};
use crate::host::{Host, HostConfig, HostNotice, HostOutput, HostStopMode, ResumePolicy};
use crate::playtest::checker::{Invariant, InvariantViolation, Verdict};
use crate::playtest::scenario::{LinkWord, MachineKind};
use crate::playtest::sim::{SimClientProcess, SimDiskReport, SimHostMachine, SimLinkEvent};
use crate::protocol::{CLOSE_PREPARED_WITHIN, FromOwnHost, Lane, Moment, OwnHostStatus, TICK};
use crate::ui::PlayerRole;

/// The machine whose player opens the game.
const FOUNDER: usize = 0;

impl Mesh<'_> {
    pub(super) fn start_process(&mut self, machine: usize) -> Verdict {
        let host =
            (machine == FOUNDER || self.scenario.players[machine].machine == MachineKind::Successor).then(|| {
                let (disk, is_guest) = (&self.machines[machine].disk, machine != FOUNDER);
                let (boot, contents) = (Some(disk.boot()), disk.read(self.now));
                let config =
                    HostConfig { hand_over: true, is_guest, boot, ..SimHostMachine::new(self.scenario).config };
                let seat = self.machines[machine].ticket.as_ref().and_then(|ticket| ticket.seat.as_ref());
                let usual = if is_guest { ResumePolicy::Nothing } else { ResumePolicy::All };
                let policy = seat.map_or(usual, |seat| ResumePolicy::Only(seat.run));
                self.checker.read_disk(machine, &contents);
                let mut core = Host::new(config, self.entropy());
                core.restore(contents, policy, Moment::default());
                core.set_address(address_of(machine));
                self.links.listen(machine);
                MeshHost { core, born: self.now, next_tick: self.now, hashing: None, stops_by: None }
            });
        self.start_client(machine, host)
    }

    /// Shows the machine's ticket, if it has one.
    pub(super) fn start_client(&mut self, machine: usize, host: Option<MeshHost>) -> Verdict {
        let (part, is_founder) = (&self.scenario.players[machine], machine == FOUNDER);
        let options = JoinOptions {
            class: part.class.map(|class| class.0),
            start: self.machines[machine].ticket.clone().map_or(JoinMode::Fresh, JoinMode::Ticket),
            host: if is_founder { HostLocation::Here } else { HostLocation::Elsewhere },
            attended: part.attended,
            ..JoinOptions::named(part.name().clone())
        };
        let client = Client::new(options, self.entropy(), Moment::default());
        let role = if is_founder { PlayerRole::Host } else { PlayerRole::Guest };
        let player = SimClientProcess::new(client, role, self.watched_in, self.now);
        self.machines[machine].process = Some(MeshProcess { player, host, asleep: None, clock: None });
        self.checker.client_started(
            machine,
            self.machines[machine].ticket.is_none().then(|| self.machines[machine].first_host),
        );
        self.with_client(machine, |_, _| {})
    }

    /// Does the first thing that is due on a machine.
    pub(super) fn wake(&mut self, machine: usize) -> Verdict {
        let (now, it) = (self.now, &mut self.machines[machine]);
        if it.process.as_ref().and_then(|process| process.player.wake_at).is_some_and(|due| due <= now) {
            return self.with_client(machine, |client, moment| client.advance(moment));
        } else if it.disk.next_at().is_some_and(|done| done <= now) {
            let report = it.disk.advance(now);
            return self.with_host(machine, |host, moment| match report {
                Some(SimDiskReport::Written(batch, result)) => host.saved(batch, result, moment),
                Some(SimDiskReport::Synced(batch, result)) => host.synced(batch, result, moment),
                None => {}
            });
        }
        let Some(host) = it.host() else { return Ok(()) };
        if host.stops_by.is_some_and(|by| now >= by || host.core.is_ready_to_close()) {
            return self.stop_host(machine);
        }
        host.next_tick = now + TICK;
        let moment = host.moment(now);
        host.hashing.take().into_iter().for_each(|job| host.core.hashed(job.run(), moment));
        let before: Vec<_> = host.core.probes().map(|run| (run.id(), run.tick())).collect();
        host.core.tick(moment);
        self.checker.after_tick(machine, &host.core, &before).map_err(|violation| self.blame(machine, violation))?;
        self.with_host(machine, |_, _| {})
    }

    pub(super) fn stop_host(&mut self, machine: usize) -> Verdict {
        let Some(host) = self.machines[machine].process.as_mut().and_then(|process| process.host.take()) else {
            return Ok(());
        };
        let moment = host.moment(self.now);
        self.obey_host(machine, host.core.stop(HostStopMode::Close, moment))?;
        while self.machines[machine].disk.next_at().is_some() {
            self.machines[machine].disk.advance(self.now);
        }
        self.links.abandon(machine, true, self.now);
        Ok(())
    }

    pub(super) fn deliver(&mut self, arrival: MeshArrival) -> Verdict {
        let Some(process) = &mut self.machines[arrival.machine].process else { return Ok(()) };
        if let Some(arrived) = &mut process.asleep {
            arrived.push(arrival);
            return Ok(());
        }
        let MeshArrival { machine, part, from, peer, link, event } = arrival;
        if part == MeshPart::Host {
            return self.with_host(machine, |host, moment| match event {
                SimLinkEvent::Opened => host.opened(link, peer, moment),
                SimLinkEvent::Message(bytes, _) => host.received(link, &bytes, moment),
                SimLinkEvent::Closed | SimLinkEvent::DialFailed(_) => host.closed(link),
            });
        }
        if let SimLinkEvent::Message(bytes, _) = &event {
            self.checker.client_hears(machine, from, bytes);
        }
        self.with_client(machine, |client, moment| match event {
            SimLinkEvent::Opened => client.opened(link, moment),
            SimLinkEvent::Message(bytes, _) => client.received(link, &bytes, moment),
            SimLinkEvent::Closed => client.closed(link, moment),
            SimLinkEvent::DialFailed(error) => {
                client.dial_failed(link, DialFailure { sentence: error.to_string(), error }, moment)
            }
        })
    }

    pub(super) fn with_host(&mut self, machine: usize, tell: impl FnOnce(&mut Host, Moment)) -> Verdict {
        let Some(host) = self.machines[machine].host() else { return Ok(()) };
        let moment = host.moment(self.now);
        tell(&mut host.core, moment);
        let outputs = host.core.outputs();
        self.obey_host(machine, outputs)
    }

    fn obey_host(&mut self, machine: usize, outputs: Vec<HostOutput>) -> Verdict {
        let (now, mut to_client) = (self.now, Vec::new());
        for output in outputs {
            match output {
                HostOutput::Send(link, lane, bytes) => {
                    _ = self.links.send(machine, MeshPart::Host, link, lane, bytes, now)
                }
                HostOutput::Close(link) => self.links.close(machine, MeshPart::Host, link, now),
                HostOutput::Dial(link, at, transport) => {
                    let request = DialRequest { transport, search_lan: false, to: Some(at) };
                    let to = self.links.machine_at(at).ok_or_else(|| Invariant::NoFault.broken("a dial to nowhere"))?;
                    self.links.dial(machine, MeshPart::Host, link, to, request, now);
                }
                HostOutput::Save(batch, ops) => {
                    self.checker.writes(machine, &ops).map_err(|violation| self.blame(machine, violation))?;
                    self.machines[machine].disk.write(batch, ops, now);
                }
                HostOutput::Sync(batch) => self.machines[machine].disk.sync(batch, now),
                HostOutput::Hash(job) => self.machines[machine]
                    .host()
                    .into_iter()
                    .zip([job])
                    .for_each(|(host, job)| host.hashing = Some(job)),
                HostOutput::ToOwnClient(message) => {
                    if let FromOwnHost::TookOver(list) = &message {
                        self.checker.vouch(machine, list);
                    }
                    to_client.push(message);
                }
                HostOutput::Notice(notice) => self.notice(machine, notice)?,
            }
        }
        let tell = |message| self.with_client(machine, |client, moment| client.from_own_host(message, moment));
        to_client.into_iter().try_for_each(tell)
    }

    fn notice(&mut self, machine: usize, notice: HostNotice) -> Verdict {
        let (kind, words) = match notice {
            HostNotice::RoomFailed { .. } | HostNotice::UnreadableSave { .. } | HostNotice::ReplicaDiverged { .. } => {
                return Err(self.blame(machine, Invariant::NoFault.broken(format!("{notice:?}"))));
            }
            HostNotice::TookOver { term, .. } => {
                (if term.0 > 2 { "took_over_again" } else { "took_over" }, format!("hosts term {}", term.0))
            }
            HostNotice::SteppedDown { .. } => ("stepped_down", "stops hosting".to_owned()),
            HostNotice::CutOff { is_cut_off: true, .. } => ("cut_off", "halts".to_owned()),
            HostNotice::CutOff { is_cut_off: false, .. } => ("resumed", "plays on".to_owned()),
            HostNotice::CopyKept { .. } => ("copy_kept", "keeps a copy".to_owned()),
            _ => return Ok(()),
        };
        self.reached.insert(("host", kind));
        self.note(self.scenario.players[machine].name(), words);
        Ok(())
    }

    /// Tells a client something, and carries out what it asks.
    pub(super) fn with_client(&mut self, machine: usize, tell: impl FnOnce(&mut Client, Moment)) -> Verdict {
        let Some(MeshProcess { player, .. }) = &mut self.machines[machine].process else { return Ok(()) };
        let moment = player.moment(self.now);
        tell(&mut player.client, moment);
        self.obey_client(machine)
    }

    fn obey_client(&mut self, machine: usize) -> Verdict {
        let now = self.now;
        let Some(player) = self.client_process(machine) else { return Ok(()) };
        player.wake_at = player.client.wake_at().map(|due| player.born + due.0);
        let (mut to_host, mut has_new_view) = (Vec::new(), false);
        for output in player.client.outputs() {
            let it = &mut self.machines[machine];
            match output {
                ClientOutput::Dial(link, request) => {
                    let to = request.to.map_or(Some(it.first_host), |at| self.links.machine_at(at));
                    let to = to.ok_or_else(|| Invariant::NoFault.broken("a dial to nowhere"))?;
                    self.links.dial(machine, MeshPart::Client, link, to, request, now);
                }
                ClientOutput::Send(link, lane, bytes) => {
                    let to = self.links.send(machine, MeshPart::Client, link, lane, bytes.clone(), now);
                    let seat =
                        it.ticket.as_ref().and_then(|ticket| ticket.seat.as_ref()).filter(|_| lane != Lane::Lossy);
                    let shown =
                        seat.zip(to).map(|(seat, to)| self.checker.client_sends(machine, to, &bytes, &seat.token));
                    shown.transpose().map_err(|violation| self.blame(machine, violation))?;
                }
                ClientOutput::Close(link) => self.links.close(machine, MeshPart::Client, link, now),
                ClientOutput::StoreTicket(ticket, urgency) => {
                    if urgency != TicketWriteUrgency::Lazy {
                        it.synced_ticket = Some(ticket.clone());
                    }
                    it.ticket = Some(ticket);
                }
                ClientOutput::DiscardTicket => (it.ticket, it.synced_ticket) = (None, None),
                ClientOutput::ToOwnHost(message) => to_host.push(message),
                ClientOutput::Report(report) => {
                    has_new_view |= matches!(report, ClientReport::Frame(_));
                    self.client_process(machine).into_iter().for_each(|process| process.tap(&report));
                    self.hear(machine, report).map_err(|violation| self.blame(machine, violation))?;
                }
            }
        }
        for message in to_host {
            self.with_host(machine, |host, moment| host.from_own_client(message, moment))?;
        }
        let style = self.machines[machine].style;
        let intents = self.client_process(machine).filter(|_| has_new_view).map(|player| player.play(style));
        let intend = |intent| self.with_client(machine, |client, moment| client.intend(intent, moment));
        intents.into_iter().flatten().try_for_each(intend)
    }

    fn hear(&mut self, machine: usize, report: ClientReport) -> Verdict {
        let (now, it, name) = (self.now, &mut self.machines[machine], self.scenario.players[machine].name());
        let Some(process) = &mut it.process else { return Ok(()) };
        let (seat, seated) =
            (it.ticket.as_ref().and_then(|ticket| ticket.seat.as_ref()), &process.player.client.state().seated);
        self.checker.client_reports(machine, &report, seat, seated.as_ref())?;
        match report {
            ClientReport::Frame(_) => {
                let Some(clock) = seated.as_ref().map(|seated| seated.scene.view.progress.now) else { return Ok(()) };
                let moved = process
                    .clock
                    .and_then(|(before, moved)| if clock.0.wrapping_sub(before.0) == 1 { Some(now) } else { moved });
                process.clock = Some((clock, moved));
            }
            ClientReport::Event(told) => it.seen.told.push(told.text),
            ClientReport::Recap(_) => it.seen.recaps += 1,
            ClientReport::HostMoved { undone, .. } => {
                (it.seen.moves, it.seen.undone) = (it.seen.moves + 1, Some(undone));
                self.reached.insert(("move", if undone.is_zero() { "nothing_undone" } else { "play_undone" }));
                self.note(name, format!("hears of a move that undid {undone:?}"));
            }
            ClientReport::OwnHost(OwnHostStatus::HasRival(_)) => _ = self.reached.insert(("host", "found_rival")),
            ClientReport::Link(LinkState::Closed(ending)) => {
                // A player at a result keeps the room open for the next run.
                if let Some(host) = process.host.as_mut().filter(|_| ending != CloseReason::RunEnded) {
                    host.core.prepare_to_close(machine != FOUNDER, host.moment(now));
                    host.stops_by = Some(now + CLOSE_PREPARED_WITHIN);
                }
                self.reached.insert(("ending", ending.code()));
                self.note(name, format!("stops: {}", ending.code()));
            }
            ClientReport::Link(link @ (LinkState::Live | LinkState::Interrupted(_))) => {
                self.note(name, format!("link is {}", LinkWord::from(&link)));
            }
            _ => {}
        }
        Ok(())
    }

    fn blame(&self, machine: usize, violation: InvariantViolation) -> InvariantViolation {
        let detail = format!("{}: {}", self.scenario.players[machine].name(), violation.detail);
        InvariantViolation { detail, ..violation }
    }
}
