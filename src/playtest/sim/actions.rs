//! Carrying out a step's actions.

use crossterm::event::{Event, KeyCode, KeyEvent};

use super::Sim;
use super::host_machine::SimHostStall;
use super::network::SimLinkEnd;
use super::path::PathDirection;
use super::tickets::SimTicket;
use crate::client::{Intent, JoinMode, JoinOptions, SeatView};
use crate::game::{Action, SeatId};
use crate::host::{AdminError, Host, HostStopMode, ResumePolicy};
use crate::playtest::checker::{AllowedLoss, InvariantViolation, SeatLossCause};
use crate::playtest::scenario::{ScenarioPlayerName, StepAction, VoteSpec};
use crate::protocol::{Moment, Password, PlayerRequest, RecoveryCode, RoomName, VoteTopic};
use crate::ui::PlayScreenOutput;

/// Why an action was not carried out.
pub enum StepActionError {
    Impossible(String),
    Broke(InvariantViolation),
}

impl From<InvariantViolation> for StepActionError {
    fn from(violation: InvariantViolation) -> Self {
        Self::Broke(violation)
    }
}

pub fn impossible(why: impl ToString) -> StepActionError {
    StepActionError::Impossible(why.to_string())
}

pub fn require(holds: bool, otherwise: &str) -> Result<(), StepActionError> {
    if holds { Ok(()) } else { Err(impossible(otherwise)) }
}

impl Sim<'_> {
    /// An action that needs no player.
    pub fn act(&mut self, action: &StepAction) -> Result<(), StepActionError> {
        let (now, is_up) = (self.now, self.server.process.is_some());
        match action {
            StepAction::StartHost
            | StepAction::StartNewHost
            | StepAction::StartHostAfresh
            | StepAction::RestoreBackup
            | StepAction::DamageSave => require(!is_up, "the host is running")?,
            StepAction::DiskDelay(_)
            | StepAction::DiskFull(_)
            | StepAction::SyncDelay(_)
            | StepAction::SyncsFail(_) => {}
            StepAction::BackUp | StepAction::ClockAhead(_) => {}
            StepAction::MoveHost | StepAction::OtherHost(_) => {}
            _ => require(is_up, "the host is down")?,
        }
        match action {
            StepAction::CrashHost => self.kill_host(true),
            StepAction::PowerCut => self.kill_host(false),
            StepAction::StopHost => self.stop_host(HostStopMode::Restart)?,
            StepAction::CloseHost => self.stop_host(HostStopMode::Close)?,
            StepAction::StartHost => self.start_host(ResumePolicy::All)?,
            StepAction::StartNewHost => {
                self.server.disk.wipe();
                self.checker.host_died(AllowedLoss::Anything);
                self.start_host(ResumePolicy::All)?;
            }
            StepAction::StallHost(span) => {
                if let Some(process) = &mut self.server.process {
                    let owes_write_since = self.server.disk.awaits_good_write(now).then_some(now);
                    process.stall.get_or_insert(SimHostStall { owes_write_since, ..Default::default() }).until =
                        now + span.0;
                }
            }
            StepAction::DiskDelay(delay) => self.server.disk.write_delay = delay.0,
            StepAction::DiskFull(full) => self.server.disk.is_full = *full,
            StepAction::SyncDelay(delay) => self.server.disk.sync_delay = delay.0,
            StepAction::SyncsFail(fail) => self.server.disk.syncs_fail = *fail,
            StepAction::ClockAhead(error) => self.server.disk.clock_error = error.0,
            StepAction::StartHostAfresh => self.start_host(ResumePolicy::Nothing)?,
            StepAction::BackUp => self.server.disk.back_up(),
            StepAction::RestoreBackup => {
                require(self.server.disk.restore_backup(), "there is no backup")?;
                self.checker.host_died(AllowedLoss::Anything);
            }
            StepAction::DamageSave => {
                self.server.disk.damage(&mut self.rng);
                self.checker.host_died(AllowedLoss::LastSeconds);
            }
            StepAction::CloseRoom => self.administer(|host, room, now| host.close_room(room, now))?,
            StepAction::MoveHost => self.network.move_host(now),
            StepAction::OtherHost(is_there) => self.network.has_other_host = *is_there,
            StepAction::Lock(locked) => self.administer(|host, room, now| host.lock(room, *locked, now))?,
            StepAction::Stage(staging) => {
                let staging = staging.seated(|player| self.seat_of(player))?;
                self.command_host(|host, room| match host.stage(room, |world| world.stage(&staging)) {
                    Some(staged) => staged.map_err(impossible),
                    None => Err(impossible("no run is under way")),
                })?;
            }
            _ => return Err(impossible("that needs a player")),
        }
        Ok(())
    }

    pub fn act_as(&mut self, player: usize, action: &StepAction) -> Result<(), StepActionError> {
        let (now, machine) = (self.now, &mut self.machines[player]);
        match action {
            StepAction::Cut => self.network.paths[player].cut = [true; 2],
            StepAction::CutUp => self.network.paths[player].cut[SimLinkEnd::Host as usize] = true,
            StepAction::CutDown => self.network.paths[player].cut[SimLinkEnd::Client as usize] = true,
            StepAction::Limit(limit) => self.network.paths[player].set_limit(Some(*limit)),
            StepAction::Trace(spec) => {
                self.network.paths[player].play_trace(spec, &self.scenario.traces, now).map_err(impossible)?;
            }
            StepAction::Stall(span) => self.network.paths[player].stall(&PathDirection::BOTH, span.0, now),
            StepAction::StallUp(span) => self.network.paths[player].stall(&[PathDirection::Up], span.0, now),
            StepAction::StallDown(span) => self.network.paths[player].stall(&[PathDirection::Down], span.0, now),
            StepAction::Unlimit => self.network.paths[player].set_limit(None),
            StepAction::BlockUdp(is_blocked) => self.network.block_udp(player, *is_blocked, now),
            StepAction::BlockTcp(is_blocked) => self.network.paths[player].blocks_tcp = *is_blocked,
            StepAction::Heal => self.network.heal(player, now),
            StepAction::Network(quality) => self.network.paths[player].quality = *quality,
            StepAction::ChangeAddress => self.network.change_address(player, now),
            StepAction::Reset => self.network.sever(player, now),
            StepAction::Kill => {
                require(machine.process.is_some(), "that client is not running")?;
                self.kill_client(player, false);
            }
            StepAction::LosePower => self.kill_client(player, true),
            StepAction::Start => {
                require(!machine.is_trying(), "that client is running")?;
                machine.tickets.choose(self.scenario.players[player].name());
                self.start_as_given(player, JoinMode::Fresh)?;
            }
            StepAction::JoinAnew => self.launch(player, JoinMode::Fresh)?,
            StepAction::Sleep => {
                let process = machine.process.as_mut().ok_or_else(|| impossible("that client is not running"))?;
                process.asleep.get_or_insert_default();
            }
            StepAction::Wake => {
                let arrived = machine.process.as_mut().and_then(|process| process.asleep.take());
                for delivery in arrived.ok_or_else(|| impossible("that client is not asleep"))? {
                    self.deliver_to_client(delivery)?;
                }
                self.with_client(player, now, |client, moment| client.advance(moment))?;
            }
            StepAction::CopyTicketOf(owner) => self.copy_ticket(player, owner, false)?,
            StepAction::ForgeTicketOf(owner) => self.copy_ticket(player, owner, true)?,
            StepAction::RecoverSeatOf(owner) => {
                let code = self.code_of(owner)?;
                self.launch(player, JoinMode::Recover(code.clone()))?;
                self.checker.note(SeatLossCause::Rival(code.seat));
            }
            StepAction::GuessCodeOf(owner) => {
                let mut code = self.code_of(owner)?;
                code.words.0[0] ^= 1;
                self.launch(player, JoinMode::Recover(code))?;
            }
            StepAction::Press(keys) => keys.0.iter().try_for_each(|&key| self.press(player, key))?,
            StepAction::Plays(style) => machine.style = style.0,
            StepAction::Replay => self.intend_if_awake(player, Intent::FetchReplay)?,
            StepAction::Ready => self.intend_if_awake(player, Intent::Ask(PlayerRequest::Ready(true)))?,
            StepAction::Say(line) => self.intend_if_awake(player, Intent::Ask(PlayerRequest::Say(line.clone())))?,
            StepAction::VoteFor(proposal) => self.vote(player, proposal, true)?,
            StepAction::VoteAgainst(proposal) => self.vote(player, proposal, false)?,
            StepAction::StepAway => self.intend_if_awake(player, Intent::StepAway)?,
            StepAction::Leave => self.intend_if_awake(player, Intent::Leave)?,
            &StepAction::Set(setting) => {
                self.intend_if_awake(player, Intent::Ask(PlayerRequest::Set(setting.into())))?
            }
            StepAction::Ping => {
                let here = self.view_of(player)?.predicted;
                self.intend_if_awake(player, Intent::Ask(PlayerRequest::Ping(here)))?;
            }
            StepAction::Dodge => self.act_in_descent(player, Action::Dodge)?,
            StepAction::Throttle(throttle) => self.act_in_descent(player, Action::SetThrottle(throttle.0))?,
            StepAction::PickRelic(choice) => self.act_in_descent(player, Action::PickRelic(choice.get() - 1))?,
            StepAction::VoteGallery(choice) => self.act_in_descent(player, Action::VoteGallery(choice.get() - 1))?,
            StepAction::Buy(spec) => {
                let camp = self.view_of(player)?.scene.view.mine.camp.as_ref();
                let purchase = camp.and_then(|camp| spec.among(&camp.stock));
                self.act_in_descent(player, Action::Buy(purchase.ok_or_else(|| impossible("that is not for sale"))?))?;
            }
            StepAction::SplitFrom(_)
            | StepAction::DeafTo(_)
            | StepAction::BlockPort(_)
            | StepAction::FailDisk(_)
            | StepAction::HandOver
            | StepAction::CarryOn
            | StepAction::Rejoin
            | StepAction::Stay => {
                return Err(impossible("that needs `hand_over = true`"));
            }
            StepAction::Kick => {
                let seat = self.seat_at(player)?;
                self.checker.note(SeatLossCause::Kick(seat));
                self.administer(|host, room, now| host.kick(room, seat, now))?;
            }
            StepAction::Extend(by) => {
                let seat = self.seat_at(player)?;
                self.administer(|host, room, now| host.extend(room, seat, by.0, now))?;
            }
            _ => self.act(action)?,
        }
        Ok(())
    }

    fn place_of(&self, player: &ScenarioPlayerName) -> Result<usize, StepActionError> {
        self.scenario.place_of(&player.0).ok_or_else(|| impossible("there is no such player"))
    }

    fn seat_at(&self, player: usize) -> Result<SeatId, StepActionError> {
        let seat = self.machines[player].seat.map(|(_, seat)| seat);
        seat.ok_or_else(|| impossible(format!("{} has had no seat", self.scenario.players[player].name())))
    }

    fn seat_of(&self, player: &ScenarioPlayerName) -> Result<SeatId, StepActionError> {
        self.seat_at(self.place_of(player)?)
    }

    /// Starts a client that uses none of the machine's tickets.
    fn launch(&mut self, player: usize, start: JoinMode) -> Result<(), StepActionError> {
        require(!self.machines[player].is_trying(), "that client is running")?;
        self.machines[player].tickets.release();
        self.start_as_given(player, start)
    }

    fn start_as_given(&mut self, player: usize, start: JoinMode) -> Result<(), StepActionError> {
        let part = &self.scenario.players[player];
        let (class, password) = (part.class.map(|class| class.0), part.password.as_deref().map(Password::new));
        let usual = JoinOptions::named(part.name().clone());
        Ok(self.start_client(player, JoinOptions { class, password, start, attended: part.attended, ..usual })?)
    }

    fn copy_ticket(
        &mut self,
        player: usize,
        owner: &ScenarioPlayerName,
        is_forged: bool,
    ) -> Result<(), StepActionError> {
        require(!self.machines[player].is_trying(), "that client is running")?;
        let source = &self.machines[self.place_of(owner)?];
        let (mut ticket, history) =
            (source.tickets.holder().cloned(), source.tickets.history().cloned().filter(|_| !is_forged));
        let seat = ticket.as_mut().and_then(|ticket| ticket.seat.as_mut());
        let seat = seat.ok_or_else(|| impossible(format!("{} has no ticket", owner.0)))?;
        if is_forged {
            seat.token.0[0] ^= 1;
        } else {
            self.checker.note(SeatLossCause::Rival(seat.number));
        }
        self.machines[player].tickets.release();
        self.machines[player].tickets.current = ticket.map(|ticket| SimTicket::new(ticket, history));
        Ok(())
    }

    /// By way of its words, as a person would carry it over.
    fn code_of(&self, owner: &ScenarioPlayerName) -> Result<RecoveryCode, StepActionError> {
        let seat = self.machines[self.place_of(owner)?].tickets.holder().and_then(|ticket| ticket.seat.as_ref());
        let seat = seat.ok_or_else(|| impossible(format!("{} has no seat", owner.0)))?;
        RecoveryCode::of(seat.number, &seat.token).reveal().parse().map_err(impossible)
    }

    fn require_awake(&self, player: usize) -> Result<(), StepActionError> {
        let process = self.machines[player].process.as_ref();
        require(process.is_some_and(|process| process.asleep.is_none()), "that client is not running")
    }

    fn intend_if_awake(&mut self, player: usize, intent: Intent) -> Result<(), StepActionError> {
        self.require_awake(player)?;
        Ok(self.intend(player, intent)?)
    }

    fn view_of(&self, player: usize) -> Result<&SeatView, StepActionError> {
        self.machines[player].seated().ok_or_else(|| impossible("that client has no view"))
    }

    fn act_in_descent(&mut self, player: usize, action: Action) -> Result<(), StepActionError> {
        self.intend_if_awake(player, Intent::Act(action))
    }

    fn vote(&mut self, player: usize, proposal: &VoteSpec, yes: bool) -> Result<(), StepActionError> {
        let motion = match proposal {
            VoteSpec::StopWaiting(subject) => VoteTopic::StopWaiting { seat: self.seat_of(subject)? },
            VoteSpec::Hold(subject) => VoteTopic::Hold { seat: self.seat_of(subject)? },
            VoteSpec::Kick(subject) => VoteTopic::Kick { seat: self.seat_of(subject)? },
            VoteSpec::GiveUp => VoteTopic::GiveUp,
        };
        self.intend_if_awake(player, Intent::Ask(PlayerRequest::Vote { motion, yes }))
    }

    fn press(&mut self, player: usize, key: KeyEvent) -> Result<(), StepActionError> {
        self.require_awake(player)?;
        let Some(process) = &mut self.machines[player].process else { return Ok(()) };
        let (moment, anew) = (process.moment(self.now), process.client.options_to_join_anew());
        let mut commands = process.screen.handle(&Event::Key(key), process.client.state(), moment);
        // In a scenario, `esc` during an outage means a cancel, so it also confirms the question.
        if process.screen.is_asking_to_cancel(moment) {
            commands.extend(process.screen.handle(&Event::Key(KeyCode::Enter.into()), process.client.state(), moment));
        }
        for command in commands {
            match command {
                PlayScreenOutput::Intent(intent) => self.intend(player, intent)?,
                PlayScreenOutput::JoinAnew => {
                    self.machines[player].tickets.release();
                    self.start_client(player, anew.clone())?;
                }
                // The stopped client stays, so that a step can ask why it stopped.
                PlayScreenOutput::Exit | PlayScreenOutput::StartDescent => {}
            }
        }
        Ok(())
    }

    fn administer(
        &mut self,
        command: impl FnOnce(&mut Host, &RoomName, Moment) -> Result<(), AdminError>,
    ) -> Result<(), StepActionError> {
        let now = self.server.process.as_ref().map(|process| Moment(self.now - process.born)).unwrap_or_default();
        self.command_host(|host, room| command(host, room, now).map_err(impossible))
    }

    fn command_host(
        &mut self,
        command: impl FnOnce(&mut Host, &RoomName) -> Result<(), StepActionError>,
    ) -> Result<(), StepActionError> {
        self.audit()?;
        let process = self.server.process.as_mut().ok_or_else(|| impossible("the host is down"))?;
        let done = command(&mut process.host, &RoomName::default());
        self.observe()?;
        self.drain_host()?;
        done
    }
}
