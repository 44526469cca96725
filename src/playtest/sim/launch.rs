//! Every way in which a machine's program starts and ends.

use std::time::Duration;

use super::error::{ActionResult, impossible, require};
use super::machine::SimHostProcess;
use super::network::SimDialler;
use super::routes::key_of;
use super::tickets::SimDestination;
use super::world::Sim;
use crate::client::{Intent, JoinMode, JoinOptions, ProgramExit};
use crate::host::{HostStopMode, ResumePolicy, SshPolicy, StoredRun};
use crate::playtest::checker::{SaveFolderKind, SaveId, Verdict};
use crate::playtest::scenario::{MachineKind, ScenarioPlayerName, StartCommand};
use crate::protocol::{
    DEFAULT_PORT, HelloPurpose, HostStopPlan, MachineAddress, Password, RoomName, RunId, SUCCESSOR_PORT, VoterList,
};

fn ssh_policy(answers_ssh: bool) -> SshPolicy {
    if answers_ssh { SshPolicy::On } else { SshPolicy::Off }
}

impl Sim<'_> {
    /// Starts the program as this player usually would, or the headless host.
    pub(super) fn start(&mut self, machine: usize) -> ActionResult {
        let Some(player) = self.scenario.players.get(machine) else {
            return self.open_game(machine, ResumePolicy::All);
        };
        let command = match player.machine {
            MachineKind::Ssh => StartCommand::Ssh { at: None, redials: true },
            _ if machine == self.scenario.first_host() => StartCommand::Menu,
            MachineKind::Guest | MachineKind::Successor => StartCommand::Join(None),
        };
        self.run(machine, &command)
    }

    pub(super) fn run(&mut self, player: usize, command: &StartCommand) -> ActionResult {
        let is_by_ssh = self.scenario.players[player].machine == MachineKind::Ssh;
        require(
            is_by_ssh == matches!(command, StartCommand::Ssh { .. }),
            "ssh is for `machine = \"ssh\"`, which has no other command",
        )?;
        self.clear_for_start(player)?;
        match command {
            StartCommand::Menu => self.choose_from_menu(player),
            &StartCommand::Host { is_new, answers_ssh } => {
                let policy = if is_new { ResumePolicy::Nothing } else { ResumePolicy::All };
                self.host_and_play(player, policy, ssh_policy(answers_ssh))
            }
            StartCommand::Join(at) => {
                let address = self.address_told(player, at.as_ref())?;
                self.join(player, address)
            }
            StartCommand::Watch => {
                let destination = SimDestination { address: self.address_told(player, None)?, is_own: false };
                self.machines[player].tickets.release();
                let options =
                    JoinOptions { purpose: HelloPurpose::Watch, prefers_watching: true, ..self.options_of(player) };
                Ok(self.start_client(player, destination, options)?)
            }
            &StartCommand::Ssh { ref at, redials } => {
                let address = self.address_told(player, at.as_ref())?;
                self.start_ssh_command(player, address, redials);
                Ok(())
            }
        }
    }

    /// `emberline host` with the flags that the scenario implies.
    pub(super) fn open_game(&mut self, machine: usize, policy: ResumePolicy) -> ActionResult {
        self.clear_for_start(machine)?;
        self.host_and_play(machine, policy, ssh_policy(self.scenario.has_ssh_guest()))
    }

    /// A program whose client has stopped is closed first.
    fn clear_for_start(&mut self, machine: usize) -> ActionResult {
        require(!self.machines[machine].is_trying(), "that client is running")?;
        self.stop_host(machine, HostStopMode::Close)?;
        self.close_ssh_command(machine, true);
        let it = &mut self.machines[machine];
        (it.asleep, it.may_stand_by, self.network.routes.nodes[machine].has_power) = (None, false, true);
        Ok(())
    }

    /// Where a machine's host listens, as its player would tell a friend. With no name, the one that `player` joined.
    fn address_told(&self, player: usize, host: Option<&ScenarioPlayerName>) -> ActionResult<MachineAddress> {
        let Some(host) = host else {
            return Ok(self.machines[player]
                .joins
                .unwrap_or(self.network.routes.first_address(self.scenario.first_host())));
        };
        Ok(self.present_address(self.place_of(host)?))
    }

    fn present_address(&self, machine: usize) -> MachineAddress {
        let usual = if machine == self.scenario.first_host() { DEFAULT_PORT } else { SUCCESSOR_PORT };
        self.network.routes.find(key_of(machine)).unwrap_or(self.network.routes.address(machine, usual))
    }

    fn options_of(&self, player: usize) -> JoinOptions {
        let part = &self.scenario.players[player];
        let (class, password) = (part.class.map(|class| class.0), part.password.as_deref().map(Password::new));
        let prefers_hall = part.attended && part.late && player != self.scenario.first_host();
        JoinOptions {
            class,
            password,
            attended: part.attended,
            prefers_hall,
            ..JoinOptions::named(part.name().clone())
        }
    }

    fn saved_runs(&mut self, machine: usize, folder: SaveFolderKind) -> Vec<StoredRun> {
        self.machines[machine].save(folder).read(self.now).runs
    }

    fn host_and_play(&mut self, machine: usize, policy: ResumePolicy, ssh: SshPolicy) -> ActionResult {
        let save = SaveId { machine, folder: SaveFolderKind::Own };
        self.start_host(save, policy, DEFAULT_PORT, ssh)?;
        let Some(player) = self.scenario.players.get(machine) else { return Ok(()) };
        let resumed = self.machines[machine].host().and_then(|host| host.current_run(&RoomName::default()));
        self.machines[machine].tickets.choose_own(resumed, player.name());
        let destination = SimDestination { address: self.present_address(machine), is_own: true };
        Ok(self.start_client(machine, destination, self.options_of(machine))?)
    }

    fn join(&mut self, player: usize, address: MachineAddress) -> ActionResult {
        let hosted = self.saved_runs(player, SaveFolderKind::Own).iter().map(|stored| stored.run).collect();
        self.machines[player].tickets.choose(address, self.scenario.players[player].name(), hosted);
        self.play_as_guest(player, SimDestination { address, is_own: false }, JoinMode::Fresh)
    }

    fn play_as_guest(&mut self, player: usize, destination: SimDestination, start: JoinMode) -> ActionResult {
        let it = &mut self.machines[player];
        it.may_stand_by = it.host.is_none() && self.scenario.players[player].machine == MachineKind::Successor;
        let is_new_player = !it.tickets.is_searching();
        Ok(self.start_client(player, destination, JoinOptions { start, is_new_player, ..self.options_of(player) })?)
    }

    /// The menu's first entry: a seat, or else the saved run that was played last. With neither, what began their evening.
    fn choose_from_menu(&mut self, player: usize) -> ActionResult {
        let mut unfinished = self.saved_runs(player, SaveFolderKind::Own);
        unfinished.retain(|stored| !stored.summary.finished);
        let (name, hosted) = (self.scenario.players[player].name(), Vec::from_iter(unfinished.iter().map(|it| it.run)));
        if let Some(issuer) = self.machines[player].tickets.choose_from_menu(name, &hosted) {
            return self.play_as_guest(player, issuer, JoinMode::Fresh);
        }
        match unfinished.into_iter().min_by_key(StoredRun::idle) {
            Some(stored) => self.host_and_play(player, ResumePolicy::Only(stored.run), SshPolicy::AsBefore),
            None if player == self.scenario.first_host() => {
                self.host_and_play(player, ResumePolicy::Nothing, SshPolicy::On)
            }
            None => self.join(player, self.address_told(player, None)?),
        }
    }

    /// Starts a client that uses none of the machine's tickets, as one would who was told the present host's address.
    pub(super) fn join_present_host(&mut self, player: usize, start: JoinMode) -> ActionResult {
        require(
            self.scenario.players[player].machine != MachineKind::Ssh,
            "a guest by ssh has no client of their own",
        )?;
        let hosting = self.hosting_machine();
        let is_own = hosting == player;
        if is_own && self.machines[player].host.is_none() {
            return Err(impossible("nobody is hosting"));
        }
        let has_moved = hosting != self.scenario.first_host();
        let address =
            if has_moved { self.present_address(hosting) } else { self.network.routes.first_address(hosting) };
        let it = &mut self.machines[player];
        it.tickets.release();
        it.host.iter_mut().for_each(|process| process.closing = None);
        (it.joins, self.network.routes.nodes[player].has_power) = (Some(address), true);
        self.play_as_guest(player, SimDestination { address, is_own }, start)
    }

    /// A willing guest starts a host once their client hears that the run can move.
    pub(super) fn stand_by(&mut self, player: usize, run: RunId, list: &VoterList) -> Verdict {
        if !std::mem::take(&mut self.machines[player].may_stand_by) {
            return Ok(());
        }
        let listed = list.electorate().find(|voter| voter.at.key == key_of(player));
        let port = listed.map_or(SUCCESSOR_PORT, |voter| voter.at.socket.port());
        let save = SaveId { machine: player, folder: SaveFolderKind::Guest };
        self.start_host(save, ResumePolicy::Only(run), port, SshPolicy::AsBefore)
    }

    /// One who has a copy of their ticket's run starts it at once, since that copy may be the only one left.
    pub(super) fn resume_standing_by(&mut self, player: usize) -> Verdict {
        let seat = self.machines[player].tickets.holder().and_then(|holder| holder.seat.as_ref());
        let Some((run, list)) = seat.and_then(|seat| Some((seat.run, seat.voters.clone()?))) else { return Ok(()) };
        let has_copy = self.saved_runs(player, SaveFolderKind::Guest).iter().any(|stored| stored.run == run);
        if has_copy { self.stand_by(player, run, &list) } else { Ok(()) }
    }

    pub(super) fn exit_program(&mut self, machine: usize, exit: ProgramExit) -> Verdict {
        self.close_host(machine, self.stop_plan(machine, exit), false)
    }

    fn stop_plan(&self, machine: usize, exit: ProgramExit) -> HostStopPlan {
        exit.stop_plan(self.hosts_as_guest(machine), self.machines[machine].state())
    }

    pub(super) fn hosts_as_guest(&self, machine: usize) -> bool {
        matches!(
            self.machines[machine].host,
            Some(SimHostProcess { save: SaveId { folder: SaveFolderKind::Guest, .. }, .. })
        )
    }

    /// Ends the program by a signal, alone or as the machine shuts down.
    pub(super) fn terminate(&mut self, machine: usize, exit: ProgramExit, powers_off: bool) -> Verdict {
        let plan = self.stop_plan(machine, exit);
        self.machines[machine].asleep = None;
        if self.machines[machine].ssh.is_some() {
            self.close_ssh_command(machine, true);
        } else {
            // Before the goodbye, at which the program would choose for itself.
            match plan.hands_over {
                true => self.close_host(machine, plan, powers_off)?,
                false => self.stop_host(machine, HostStopMode::Restart)?,
            }
            self.order_client(machine, Intent::StepAway)?;
        }
        if powers_off && self.machines[machine].host.is_none() {
            self.power_off(machine);
        }
        Ok(())
    }

    pub(super) fn power_off(&mut self, machine: usize) {
        let it = &mut self.machines[machine];
        it.saves.iter_mut().for_each(|save| save.shut_down());
        it.process.take_if(|_| it.visit.is_none());
        self.network.routes.nodes[machine].has_power = false;
    }

    /// The program dies, or with `has_power` unset the whole machine.
    pub(super) fn kill(&mut self, machine: usize, has_power: bool) {
        self.kill_host(machine, has_power);
        self.within_processes.retain(|&(its, _)| its != machine);
        if self.machines[machine].ssh.is_some() {
            self.close_ssh_command(machine, has_power);
        } else {
            let it = &mut self.machines[machine];
            // A client that has stopped by itself waited for its last write.
            let now = if it.is_trying() { self.now } else { self.now + Duration::from_secs(1) };
            if it.is_trying() || !has_power {
                it.tickets.interrupt(!has_power, &mut self.rng, now);
            }
            it.process = None;
            self.network.abandon_dials(SimDialler::Client(machine), has_power, self.now);
        }
        if !has_power {
            self.network.routes.nodes[machine].has_power = false;
            for folder in [SaveFolderKind::Own, SaveFolderKind::Guest] {
                let fault = self.machines[machine].save(folder).lose_power(&mut self.rng, self.now);
                self.checker.suffer(SaveId { machine, folder }, fault, self.now);
            }
        }
    }
}
