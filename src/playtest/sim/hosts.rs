//! Drives each machine's host: starts, ticks and stops it, and carries out what it asks for.

use std::time::Duration;

use super::coverage;
use super::disk::SimDiskReport;
use super::handshake::SimLinkEnd;
use super::machine::{SimArrival, SimHostClosing, SimHostProcess};
use super::network::{SimDelivery, SimDial, SimDialler, SimLinkEvent};
use super::routes::{SimHop, SimListener};
use super::world::{Sim, SimMessageStage};
use crate::client::{LineTone, LinkState, tell};
use crate::game::GameEventKind;
use crate::host::{
    HashCost, Host, HostConfig, HostNotice, HostOutput, HostStopMode, ResumePolicy, SaveTrouble, SeedChoice, SlowHash,
    SshPolicy,
};
use crate::playtest::checker::{Invariant, InvariantViolation, SaveFolderKind, SaveId, Verdict};
use crate::playtest::scenario::{EventName, Scenario};
use crate::protocol::{
    CLOSE_PREPARED_WITHIN, CrewEventKind, EventKind, HostStopPlan, LinkId, Moment, Password, Peer, ReleaseCause,
    RoomName, Secret, TICK, ToOwnHost,
};
use crate::ssh_guest::SshServiceEnd;

/// A program waits this long for its own player's goodbye to reach its host.
const GOODBYE_TAKES: Duration = Duration::from_millis(10);
const HASH_TAKES: Duration = Duration::from_millis(30);

/// A guest's host has no flags of its own, and learns the rules from the run that it takes over.
fn config(scenario: &Scenario, SaveId { machine, folder }: SaveId) -> HostConfig {
    let hash =
        |text: &String| SlowHash::new(Password::new(text).reveal().as_bytes(), Secret([1; 16]), HashCost::TRIVIAL);
    let plain = HostConfig {
        seed: Some(SeedChoice::Number(scenario.seed)),
        hash_cost: HashCost::TRIVIAL,
        ..HostConfig::new(Secret([machine as u8; 32]))
    };
    match folder {
        SaveFolderKind::Guest => HostConfig { hand_over: true, is_guest: true, ..plain },
        SaveFolderKind::Own => HostConfig {
            rules: scenario.rules,
            seats: scenario.seats,
            bots: scenario.bots,
            rooms: scenario.rooms.into(),
            difficulty: scenario.difficulty,
            mode: scenario.mode,
            peril: scenario.peril,
            maps: scenario.maps.clone(),
            password: scenario.password.as_ref().map(hash),
            hand_over: scenario.hand_over,
            ..plain
        },
    }
}

impl Sim<'_> {
    pub(super) fn start_host(&mut self, save: SaveId, policy: ResumePolicy, port: u16, ssh: SshPolicy) -> Verdict {
        let (now, machine, entropy) = (self.now, save.machine, self.entropy());
        let disk = self.machines[machine].save(save.folder);
        let (boot, has_player) = (Some(disk.boot()), machine < self.scenario.players.len());
        let config = HostConfig { boot, has_player, ssh, ..config(self.scenario, save) };
        let (mut host, contents) = (Host::new(config, entropy), disk.read(now));
        self.checker.host_starts(save, policy, &contents, now);
        host.restore(contents, policy, Moment::default());
        host.set_address(self.network.routes.address(machine, port));
        let node = &mut self.network.routes.nodes[machine];
        (node.listener, node.has_power) = (Some(SimListener { port, answers_ssh: false }), true);
        self.machines[machine].host =
            Some(SimHostProcess { host, save, born: now, next_tick: now, hashing: None, stall: None, closing: None });
        self.change_host(machine, |_, _| {}).map(drop)
    }

    /// Takes the host away without a word. `has_power` is whether the machine, with its kernel's buffers, outlives it.
    pub(super) fn kill_host(&mut self, machine: usize, has_power: bool) {
        let (now, it) = (self.now, &mut self.machines[machine]);
        let stall = it.host.as_mut().and_then(|process| process.stall.take()).map(|(pause, _)| pause);
        stall.into_iter().chain(it.asleep.take()).for_each(|pause| it.discount(&pause, now));
        if let Some(SimHostProcess { save, .. }) = it.host.take() {
            self.clear_up_after_host(save, has_power);
        }
    }

    fn clear_up_after_host(&mut self, save: SaveId, has_power: bool) {
        self.checker.host_ended(save);
        if has_power
            && let Some(fault) = self.machines[save.machine].save(save.folder).interrupt(&mut self.rng, self.now)
        {
            self.checker.suffer(save, fault, self.now);
        }
        self.drop_ssh_visits(save.machine);
        self.network.abandon_host(save.machine, has_power, self.now);
    }

    /// Hands the run on or lets the successors go, which may take a moment, and then stops the host.
    pub(super) fn close_host(&mut self, machine: usize, plan: HostStopPlan, powers_off: bool) -> Verdict {
        let it = &mut self.machines[machine];
        let Some(process) = &mut it.host else { return Ok(()) };
        let begins = self.now + if it.process.is_some() { GOODBYE_TAKES } else { Duration::ZERO };
        process.closing.get_or_insert(SimHostClosing { begins, has_begun: false, plan, powers_off }).powers_off |=
            powers_off;
        self.go_on_closing(machine).map(drop)
    }

    /// True if the host has stopped.
    fn go_on_closing(&mut self, machine: usize) -> Result<bool, InvariantViolation> {
        let closing = self.machines[machine].host.as_mut().and_then(|process| process.closing.as_mut());
        let Some(closing) = closing.filter(|closing| self.now >= closing.begins) else { return Ok(false) };
        let SimHostClosing { begins, has_begun, plan, powers_off } = *closing;
        closing.has_begun = true;
        if !has_begun {
            self.with_host(machine, |host, moment| host.prepare_to_stop(plan, moment))?;
        }
        let host = self.machines[machine].host();
        if self.now < begins + CLOSE_PREPARED_WITHIN && !host.is_some_and(|host| host.is_ready_to_stop(plan)) {
            return Ok(false);
        }
        let mode = host.map_or(HostStopMode::Close, |host| host.stop_mode(plan));
        self.stop_host(machine, mode)?;
        if powers_off {
            self.power_off(machine);
        }
        Ok(true)
    }

    pub(super) fn stop_host(&mut self, machine: usize, mode: HostStopMode) -> Verdict {
        self.change_host(machine, |_, _| {})?;
        let Some(SimHostProcess { host, save, born, .. }) = self.machines[machine].host.take() else { return Ok(()) };
        if mode == HostStopMode::Close {
            self.checker.note_closing(machine, self.now);
        }
        let end = SshServiceEnd::of(mode, host.host_of(&RoomName::default()));
        self.obey_host(save, host.stop(mode, Moment(self.now - born)))?;
        let disk = self.machines[machine].save(save.folder);
        while disk.next_at().is_some() {
            disk.advance(self.now);
        }
        self.end_ssh_service(machine, end);
        self.clear_up_after_host(save, true);
        Ok(())
    }

    /// Does the first thing that is due for a machine's host.
    pub(super) fn wake_host(&mut self, machine: usize) -> Verdict {
        let (now, it) = (self.now, &mut self.machines[machine]);
        let Some(process) = &mut it.host else { return Ok(()) };
        let disk = &mut it.saves[process.save.folder as usize];
        if let Some((pause, _)) = process.stall.take() {
            // Whether a late tick or the waiting packets come first is the scheduler's whim.
            let ticks_first = self.rng.chance(50) && now >= process.next_tick;
            it.discount(&pause, now);
            if ticks_first {
                self.tick_host(machine)?;
            }
            pause.arrived.into_iter().try_for_each(|arrival| self.deliver_to_host(machine, arrival))
        } else if disk.next_at().is_some_and(|done| done <= now) {
            let report = disk.advance(now);
            self.with_host(machine, |host, moment| match report {
                Some(SimDiskReport::Written(batch, result)) => host.saved(batch, result, moment),
                Some(SimDiskReport::Synced(batch, result)) => host.synced(batch, result, moment),
                None => {}
            })
        } else if let Some((_, job)) = process.hashing.take_if(|(done, _)| *done <= now) {
            self.with_host(machine, |host, moment| host.hashed(job.run(), moment))
        } else {
            self.tick_host(machine)
        }
    }

    fn tick_host(&mut self, machine: usize) -> Verdict {
        if self.go_on_closing(machine)? {
            return Ok(());
        }
        self.machines[machine].host.iter_mut().for_each(|process| process.next_tick = self.now + TICK);
        self.change_host(machine, Host::tick)?;
        self.check_countdowns(machine)
    }

    pub(super) fn deliver_to_host(&mut self, machine: usize, arrival: SimArrival) -> Verdict {
        if let Some((pause, _)) = self.machines[machine].host.as_mut().and_then(|process| process.stall.as_mut()) {
            pause.arrived.push(arrival);
            return Ok(());
        }
        match arrival {
            SimArrival::Link(SimDelivery { dial, link, packet, .. }) => {
                let peer = self.peer_of(dial);
                if let SimLinkEvent::Message(bytes, _) = &packet {
                    self.note_traffic(SimMessageStage::Arrived, dial.by, SimLinkEnd::Host, bytes.clone());
                }
                self.with_host(machine, |host, moment| match packet {
                    SimLinkEvent::Opened => host.opened(link, peer, moment),
                    SimLinkEvent::Message(bytes, _) => host.received(link, &bytes, moment),
                    SimLinkEvent::Closed => host.closed(link),
                    SimLinkEvent::DialFailed(error) => host.dial_failed(link, &error),
                })
            }
            SimArrival::ToOwnHost(order @ ToOwnHost::Order(_)) => {
                self.change_host(machine, |host, moment| host.from_own_client(order, moment)).map(drop)
            }
            SimArrival::ToOwnHost(message) => {
                self.with_host(machine, |host, moment| host.from_own_client(message, moment))
            }
            SimArrival::ToOwnClient(_) => Ok(()),
        }
    }

    fn peer_of(&self, dial: SimDial) -> Peer {
        match dial.by {
            SimDialler::Client(player) if player == dial.hop.to || self.scenario.players[player].opener => Peer::Local,
            SimDialler::Client(machine) | SimDialler::Host(machine) | SimDialler::Ssh(machine) => {
                Peer::Remote(self.network.routes.ip(machine))
            }
        }
    }

    /// Tells a host something that changes no character, and carries out what it asks.
    pub(super) fn with_host(&mut self, machine: usize, tell: impl FnOnce(&mut Host, Moment)) -> Verdict {
        let Some(SimHostProcess { host, save, born, .. }) = &mut self.machines[machine].host else { return Ok(()) };
        tell(host, Moment(self.now - *born));
        let (save, outputs) = (*save, host.outputs());
        if self.checker.is_behind(save, host) {
            self.observe(machine)?;
        }
        self.obey_host(save, outputs)
    }

    /// The same for what may change a world. `None` if the machine runs no host.
    pub(super) fn change_host<T>(
        &mut self,
        machine: usize,
        change: impl FnOnce(&mut Host, Moment) -> T,
    ) -> Result<Option<T>, InvariantViolation> {
        let name = self.name_of(machine);
        let Some(SimHostProcess { host, save, born, .. }) = &mut self.machines[machine].host else { return Ok(None) };
        self.checker.audit(*save, host, self.now).map_err(|violation| violation.of(name))?;
        host.set_unix_time(self.now.as_secs());
        let result = change(host, Moment(self.now - *born));
        self.network.routes.nodes[machine].listener.iter_mut().for_each(|it| it.answers_ssh = host.answers_ssh());
        let (save, outputs) = (*save, host.outputs());
        self.observe(machine)?;
        self.obey_host(save, outputs).map(|()| Some(result))
    }

    /// Between ticks the checker has yet to see who joined or was released. A kick, a refusal or a ticket needs that.
    pub(super) fn catch_checker_up(&mut self, machine: usize) -> Verdict {
        self.change_host(machine, |_, _| ()).map(drop)
    }

    fn observe(&mut self, machine: usize) -> Verdict {
        let Some(process) = &self.machines[machine].host else { return Ok(()) };
        let known = self.checker.happened.len();
        let verdict = self.checker.observe(process.save, &process.host, self.now);
        for place in known..self.checker.happened.len() {
            let told = tell(&self.checker.happened[place], None);
            self.reached.insert(("event", EventName::name_of(&told.event.what)));
            if let EventKind::Crew(CrewEventKind::Released { cause: ReleaseCause::Expired, .. }) = told.event.what {
                // A player who is in another copy has lost nothing, unless they go back and are refused.
                let is_playing = |seat| {
                    let mut players = self.machines.iter().filter(|it| it.seated_by != Some(machine));
                    players.any(|it| {
                        it.seated().is_some_and(|it| it.seat == seat)
                            && it.state().is_some_and(|it| it.link == LinkState::Live && it.watch.is_none())
                    })
                };
                let lost = told
                    .event
                    .who
                    .as_ref()
                    .filter(|who| !is_playing(who.seat) && !self.quit_as_host.contains(&*who.name));
                lost.into_iter().for_each(|who| _ = self.seats_lost.entry(who.name.to_string()).or_insert(self.now));
            } else if let (EventKind::Crew(CrewEventKind::Released { .. }), Some(who)) =
                (&told.event.what, &told.event.who)
            {
                self.seats_given_up.entry(who.name.to_string()).or_insert(self.now);
            } else if let EventKind::Game(GameEventKind::RunEnded { .. }) = told.event.what {
                self.first_result.get_or_insert(self.now);
            }
            self.reached.extend(coverage::milestone(&told.event.what));
            if told.tone != LineTone::Minor {
                self.note("game", told.text);
            }
        }
        verdict.map_err(|violation| violation.of(self.name_of(machine)))?;
        self.reached
            .extend(self.checker.newest().into_iter().flat_map(|run| coverage::states(&run.present, self.scenario)));
        Ok(())
    }

    fn obey_host(&mut self, save: SaveId, outputs: Vec<HostOutput>) -> Verdict {
        let (now, machine) = (self.now, save.machine);
        for output in outputs {
            match output {
                HostOutput::Send(link, lane, bytes) => {
                    self.hosts_end(machine, link)
                        .into_iter()
                        .for_each(|(id, end)| self.send(id, end, lane, bytes.clone()));
                }
                HostOutput::Close(link) => {
                    self.hosts_end(machine, link).into_iter().for_each(|(id, end)| self.network.close(id, end, now));
                }
                HostOutput::Dial { link, to, transport, search_lan } => {
                    let to = search_lan.then(|| self.search_lan(machine, to.key)).flatten().unwrap_or(to);
                    let listener = self.network.routes.machine_at(to.socket);
                    let hop = SimHop {
                        from: machine,
                        to: listener.ok_or_else(|| Invariant::NoFault.broken("a dial to nowhere"))?,
                    };
                    self.network.dial(SimDial { by: SimDialler::Host(machine), hop, to, transport }, link, now);
                }
                HostOutput::Save(batch, ops) => {
                    self.checker.host_writes(save, &ops).map_err(|violation| violation.of(self.name_of(machine)))?;
                    self.machines[machine].save(save.folder).write(batch, ops, now);
                }
                HostOutput::Sync(batch) => self.machines[machine].save(save.folder).sync(batch, now),
                HostOutput::Hash(job) => {
                    if let Some(process) = &mut self.machines[machine].host {
                        process.hashing = Some((now + HASH_TAKES, job));
                    }
                }
                HostOutput::ToOwnClient(message) => {
                    self.within_processes.push_back((machine, SimArrival::ToOwnClient(message)))
                }
                HostOutput::Notice(notice) => self.notice(machine, notice)?,
            }
        }
        Ok(())
    }

    /// The network's name for one of a host's links, and which end the host is.
    fn hosts_end(&self, machine: usize, link: LinkId) -> Option<(LinkId, SimLinkEnd)> {
        match link.is_call() {
            true => self.network.listeners_link(SimDialler::Host(machine), link).zip(Some(SimLinkEnd::Client)),
            false => Some((link, SimLinkEnd::Host)),
        }
    }

    fn notice(&mut self, machine: usize, notice: HostNotice) -> Verdict {
        let (reached, words) = match notice {
            HostNotice::RoomFailed { .. } | HostNotice::UnreadableSave { .. } | HostNotice::ReplicaDiverged { .. } => {
                return Err(Invariant::NoFault.broken(format!("{notice:?}")).of(self.name_of(machine)));
            }
            HostNotice::Dropped { seat, .. } => (None, format!("seat {seat} is away")),
            HostNotice::Returned { seat, .. } => (None, format!("seat {seat} is back")),
            HostNotice::NotSaving(trouble) => {
                let kind = if trouble == SaveTrouble::Stalled { "stalled" } else { "failed" };
                (Some(("disk", kind)), format!("is not saving: {trouble}"))
            }
            HostNotice::TookOver { term, .. } => (
                Some(("host", if term.0 > 2 { "took_over_again" } else { "took_over" })),
                format!("hosts term {}", term.0),
            ),
            HostNotice::SteppedDown { .. } => (Some(("host", "stepped_down")), "stops hosting".to_owned()),
            HostNotice::CutOff { is_cut_off: true, .. } => (Some(("host", "cut_off")), "halts".to_owned()),
            HostNotice::CutOff { is_cut_off: false, .. } => (Some(("host", "resumed")), "plays on".to_owned()),
            HostNotice::CopyKept { .. } => (Some(("host", "copy_kept")), "keeps a copy".to_owned()),
            _ => return Ok(()),
        };
        self.reached.extend(reached);
        self.note(self.name_of(machine), words);
        Ok(())
    }
}
