//! Carrying out the actions that name no player. "The host" is the machine that hosts the newest run, or did last.

use super::disk::SimDisk;
use super::error::{ActionResult, impossible, require};
use super::world::Sim;
use crate::client::{Intent, ProgramExit};
use crate::game::SeededRng;
use crate::host::{AdminError, Host, HostStopMode, ResumePolicy};
use crate::playtest::checker::{SaveFault, SaveFolderKind, SaveId, Verdict};
use crate::playtest::scenario::StepAction;
use crate::protocol::{IDLE_TIMEOUT, Moment, RoomName};

impl Sim<'_> {
    pub(super) fn act_on_host(&mut self, action: &StepAction) -> ActionResult {
        let (now, usual) = (self.now, SimDisk::default());
        match action {
            StepAction::CrashHost | StepAction::PowerCut => {
                let machine = self.host_to_take_down()?;
                self.kill(machine, matches!(action, StepAction::CrashHost));
            }
            StepAction::StopHost => {
                let machine = self.host_to_take_down()?;
                self.terminate(machine, ProgramExit::Terminate, false)?;
            }
            StepAction::CloseHost => {
                let machine = self.host_to_take_down()?;
                self.close_host(machine, HostStopMode::Close.into(), false)?;
                self.order_client(machine, Intent::StepAway)?;
            }
            StepAction::StartHost => self.start(self.host_that_is_down()?)?,
            StepAction::StartHostAfresh => self.open_game(self.host_that_is_down()?, ResumePolicy::Nothing)?,
            StepAction::StartNewHost => {
                self.change_saves(|save, _| Some(save.wipe()))?;
                self.open_game(self.host_that_is_down()?, ResumePolicy::All)?;
            }
            StepAction::StallHost(span) => {
                let hosting = self.running_host()?;
                let pause = self.machines[hosting].begin_pause(now);
                if let Some(process) = &mut self.machines[hosting].host {
                    process.stall.get_or_insert((pause, now)).1 = now + span.0;
                }
            }
            StepAction::DiskDelay(delay) => self.set_disk(|disk| &mut disk.write_delay, delay.0, usual.write_delay),
            StepAction::SyncDelay(delay) => self.set_disk(|disk| &mut disk.sync_delay, delay.0, usual.sync_delay),
            StepAction::DiskFull(is_full) => self.set_disk(|disk| &mut disk.is_full, *is_full, false),
            StepAction::SyncsFail(fail) => self.set_disk(|disk| &mut disk.syncs_fail, *fail, false),
            StepAction::ClockAhead(error) => self.set_disk(|disk| &mut disk.clock_error, error.0, usual.clock_error),
            StepAction::BackUp => {
                let hosting = self.hosting_machine();
                self.machines[hosting].saves.iter_mut().for_each(|save| save.back_up(now));
            }
            StepAction::RestoreBackup => self.change_saves(|save, _| save.restore_backup())?,
            StepAction::DamageSave => self.change_saves(|save, rng| Some(save.damage(rng)))?,
            StepAction::CloseRoom => {
                self.checker.note_closing(self.running_host()?, now);
                self.administer(|host, room, now| host.close_room(room, now))?;
            }
            StepAction::CarryOnHost => {
                let is_halted = self.checker.newest().is_some_and(|epoch| epoch.present.is_cut_off());
                require(is_halted, "the host is not cut off")?;
                self.checker.note_carry_on(self.running_host()?);
                self.administer(|host, room, now| host.carry_on(room, now))?;
            }
            StepAction::Lock(locked) => self.administer(|host, room, now| host.lock(room, *locked, now))?,
            &StepAction::Private(is_private) => {
                self.administer(|host, room, now| host.set_private(room, is_private, now))?
            }
            StepAction::MoveHost => self.change_address(self.hosting_machine())?,
            StepAction::OtherHost(is_there) => self.network.has_other_host = *is_there,
            StepAction::Stage(staging) => {
                let staging = staging.seated(|player| self.seat_of(player))?;
                let stage = |host: &mut Host, _| host.stage(&RoomName::default(), |world| world.stage(&staging));
                let staged = self.change_host(self.running_host()?, stage)?.flatten();
                staged.ok_or_else(|| impossible("no run is under way"))?.map_err(impossible)?;
            }
            _ => return Err(impossible("that needs a player")),
        }
        Ok(())
    }

    fn running_host(&self) -> ActionResult<usize> {
        let machine = self.hosting_machine();
        require(self.machines[machine].host.is_some(), "the host is down").map(|()| machine)
    }

    fn host_to_take_down(&mut self) -> ActionResult<usize> {
        Ok(*self.downed_host.insert(self.running_host()?))
    }

    /// The host that a step took down, even if the run has moved on without it.
    fn host_that_is_down(&self) -> ActionResult<usize> {
        let mut candidates = self.downed_host.into_iter().chain([self.hosting_machine()]);
        candidates
            .find(|&machine| self.machines[machine].host.is_none())
            .ok_or_else(|| impossible("the host is running"))
    }

    /// One machine at a time has each such fault, so that the step which ends it finds it after a move.
    fn set_disk<T: Copy>(&mut self, field: impl Fn(&mut SimDisk) -> &mut T, value: T, usual: T) {
        let hosting = self.hosting_machine();
        for (place, machine) in self.machines.iter_mut().enumerate() {
            machine.saves.iter_mut().for_each(|save| *field(save) = if place == hosting { value } else { usual });
        }
    }

    fn change_saves(&mut self, change: impl Fn(&mut SimDisk, &mut SeededRng) -> Option<SaveFault>) -> ActionResult {
        let machine = self.host_that_is_down()?;
        for folder in [SaveFolderKind::Own, SaveFolderKind::Guest] {
            let fault = change(self.machines[machine].save(folder), &mut self.rng);
            self.checker.suffer(
                SaveId { machine, folder },
                fault.ok_or_else(|| impossible("there is no backup"))?,
                self.now,
            );
        }
        Ok(())
    }

    /// The machine's connections fall silent for good. Only a search of the local network finds its host again.
    pub(super) fn change_address(&mut self, machine: usize) -> Verdict {
        let node = &mut self.network.routes.nodes[machine];
        node.moves = node.moves.wrapping_add(1);
        let address = node.listener.map(|listener| self.network.routes.address(machine, listener.port));
        self.network.sever(machine, self.now + IDLE_TIMEOUT);
        address.map_or(Ok(()), |address| self.with_host(machine, |host, _| host.set_address(address)))
    }

    pub(super) fn administer(
        &mut self,
        order: impl FnOnce(&mut Host, &RoomName, Moment) -> Result<(), AdminError>,
    ) -> ActionResult {
        let done = self.change_host(self.running_host()?, |host, moment| order(host, &RoomName::default(), moment))?;
        done.transpose().map(drop).map_err(impossible)
    }
}
