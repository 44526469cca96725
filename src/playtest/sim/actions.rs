//! Carrying out a step's actions, and those that are done by a player or to their machine.

use crossterm::event::{Event, KeyCode, KeyEvent};

use super::error::{ActionResult, impossible, require};
use super::path::PathDirection;
use super::ssh_session::SimPlayerInput;
use super::tickets::SimTicket;
use super::world::Sim;
use crate::client::{Intent, JoinMode, ProgramExit, SeatView, TicketBody, TicketSeat};
use crate::game::{Action, SeatId};
use crate::host::{SanctionKind, SanctionTarget};
use crate::playtest::checker::Verdict;
use crate::playtest::scenario::{ScenarioPlayerName, StepAction, VoteSpec};
use crate::protocol::{OwnHostOrder, PlayerRequest, RecoveryCode, ReleaseCause, RoomName, RunId, VoteTopic};
use crate::ui::PlayScreenOutput;

impl Sim<'_> {
    pub fn act(&mut self, action: &StepAction, player: Option<usize>) -> ActionResult {
        let done = match player {
            Some(player) => self.act_on_network(player, action),
            None => self.act_on_host(action),
        };
        self.pass_within_processes()?;
        done
    }

    /// An order that a player gives.
    pub fn intend(&mut self, player: usize, intent: Intent) -> ActionResult {
        self.take_input(player, SimPlayerInput::Intent(intent))?;
        Ok(self.pass_within_processes()?)
    }

    fn act_on_network(&mut self, player: usize, action: &StepAction) -> ActionResult {
        let (now, path) = (self.now, self.network.routes.path_mut(player));
        match action {
            StepAction::Cut => self.set_deaf(player, None, [Some(true); 2]),
            StepAction::CutUp => self.set_deaf(player, None, [None, Some(true)]),
            StepAction::CutDown => self.set_deaf(player, None, [Some(true), None]),
            StepAction::SplitFrom(other) => self.set_deaf(player, Some(self.place_of(other)?), [Some(true); 2]),
            StepAction::DeafTo(other) => self.set_deaf(player, Some(self.place_of(other)?), [Some(true), None]),
            StepAction::Heal => {
                path.heal(now);
                self.set_deaf(player, None, [Some(false); 2]);
                self.network.resume_quic(player, now);
            }
            StepAction::Network(quality) => path.quality = *quality,
            StepAction::Limit(limit) => path.set_limit(Some(*limit)),
            StepAction::Unlimit => path.set_limit(None),
            StepAction::Trace(spec) => path.play_trace(spec, &self.scenario.traces, now).map_err(impossible)?,
            StepAction::Stall(span) => path.stall(&PathDirection::BOTH, span.0, now),
            StepAction::StallUp(span) => path.stall(&[PathDirection::Up], span.0, now),
            StepAction::StallDown(span) => path.stall(&[PathDirection::Down], span.0, now),
            StepAction::BlockTcp(is_blocked) => path.blocks_tcp = *is_blocked,
            StepAction::BlockUdp(is_blocked) => {
                path.blocks_udp = *is_blocked;
                self.network.resume_quic(player, now);
            }
            StepAction::BlockPort(is_blocked) => {
                self.network.routes.nodes[player].blocks_port = *is_blocked;
                self.network.resume_quic(player, now);
            }
            StepAction::ChangeAddress => self.change_address(player)?,
            StepAction::Reset => self.network.sever(player, now),
            _ => return self.act_on_machine(player, action),
        }
        Ok(())
    }

    /// Whether `machine` is deaf to `only`, or to every other, and whether they are to it. `None` leaves it as it is.
    fn set_deaf(&mut self, machine: usize, only: Option<usize>, [inward, outward]: [Option<bool>; 2]) {
        let nodes = &mut self.network.routes.nodes;
        for other in (0..nodes.len()).filter(|&other| only.is_none_or(|only| only == other)) {
            nodes[machine].is_deaf_to[other] = inward.unwrap_or(nodes[machine].is_deaf_to[other]);
            nodes[other].is_deaf_to[machine] = outward.unwrap_or(nodes[other].is_deaf_to[machine]);
        }
    }

    fn act_on_machine(&mut self, player: usize, action: &StepAction) -> ActionResult {
        let (now, machine) = (self.now, &mut self.machines[player]);
        let is_running = machine.process.is_some() || machine.is_trying();
        match action {
            StepAction::Kill => require(is_running, "that client is not running").map(|()| self.kill(player, true))?,
            StepAction::LosePower => self.kill(player, false),
            StepAction::ShutDown => self.terminate(player, ProgramExit::Terminate, true)?,
            StepAction::HangUp => {
                require(is_running, "that client is not running")?;
                self.terminate(player, ProgramExit::Hangup, false)?;
            }
            StepAction::Start => self.start(player)?,
            StepAction::Run(command) => self.run(player, command)?,
            StepAction::JoinAnew => {
                // After a move, a person would close a client that cannot follow without being told to.
                require(!machine.is_trying() || self.scenario.hand_over, "that client is running")?;
                self.join_present_host(player, JoinMode::Fresh)?;
            }
            StepAction::Sleep => {
                require(is_running, "that client is not running")?;
                machine.asleep = machine.asleep.take().or(Some(machine.begin_pause(now)));
            }
            StepAction::Wake => {
                let pause = machine.asleep.take().ok_or_else(|| impossible("that client is not asleep"))?;
                machine.discount(&pause, now);
                pause.arrived.into_iter().try_for_each(|arrival| self.deliver(player, arrival))?;
                if self.machines[player].visit.is_none() {
                    self.with_client(player, None, |client, moment| client.advance(moment))?;
                }
            }
            StepAction::FailDisk(fails) => machine.saves.iter_mut().for_each(|save| save.is_full = *fails),
            StepAction::CopyTicketOf(owner) => self.copy_ticket(player, owner, false)?,
            StepAction::ForgeTicketOf(owner) => self.copy_ticket(player, owner, true)?,
            StepAction::RecoverSeatOf(owner) => self.recover(player, owner, false)?,
            StepAction::GuessCodeOf(owner) => self.recover(player, owner, true)?,
            StepAction::Plays(style) => machine.style = style.0,
            StepAction::Press(keys) => {
                keys.0.iter().try_for_each(|&key| self.take_input(player, SimPlayerInput::Key(key)))?
            }
            StepAction::Kick => {
                let (_, seat) = self.seat_at(player)?;
                self.catch_checker_up(self.hosting_machine())?;
                let host = self.machines[self.hosting_machine()].host();
                if let Some(run) = host.and_then(|host| host.current_run(&RoomName::default())) {
                    self.checker.note_request(run, seat, ReleaseCause::Kicked);
                }
                self.administer(|host, room, now| host.kick(room, seat, now))?;
            }
            StepAction::Ban(is_banned) => self.sanction(player, SanctionKind::Ban, *is_banned)?,
            StepAction::Mute(is_muted) => self.sanction(player, SanctionKind::Mute, *is_muted)?,
            StepAction::Extend(by) => {
                let (_, seat) = self.seat_at(player)?;
                self.administer(|host, room, now| host.extend(room, seat, by.0, now))?;
            }
            _ => match self.intent_of(player, action)? {
                Some(intent) => self.take_input(player, SimPlayerInput::Intent(intent))?,
                None => self.act_on_host(action)?,
            },
        }
        Ok(())
    }

    /// A ban by name falls on whoever has that name's seat or else had it, and takes every seat of their key.
    fn note_ban(&mut self, player: usize) -> ActionResult {
        self.catch_checker_up(self.hosting_machine())?;
        let rooms: Vec<_> =
            self.machines[self.hosting_machine()].host().into_iter().flat_map(|it| it.status()).collect();
        // A backup may hold a seat that the player has left behind.
        let seats_where = |is_meant: &dyn Fn(&str) -> bool| -> Vec<_> {
            let seats = rooms.iter().flat_map(|room| room.seats.iter().map(|seat| (room.run, seat)));
            seats.filter(|(_, it)| is_meant(&it.name)).map(|(run, it)| (run, it.seat)).collect()
        };
        // A player's second seat is "Bo 2", and its welcome may be on the way.
        let is_numbered = |rest: &str| rest.strip_prefix(' ').is_some_and(|number| number.parse::<u8>().is_ok());
        let seats_named =
            |name: &str| seats_where(&|held| held == name || held.strip_prefix(name).is_some_and(is_numbered));
        let named = seats_where(&|held| held == self.name_of(player));
        for other in 0..self.scenario.players.len() {
            let seat = self.machines[other].seat;
            let had_name = named.is_empty() && self.machines[other].has_played_as.contains(&player);
            if other == player || had_name || seat.is_some_and(|seat| named.contains(&seat)) {
                self.machines[other].banned_as = Some(player);
                for (run, seat) in seats_named(self.name_of(other)).into_iter().chain(seat) {
                    self.checker.note_ban(run, seat);
                }
            }
        }
        Ok(())
    }

    fn sanction(&mut self, player: usize, kind: SanctionKind, holds: bool) -> ActionResult {
        let name = self.name_of(player);
        let before: Vec<_> = self.machines.iter().map(|it| it.banned_as).collect();
        if kind == SanctionKind::Ban && holds {
            self.note_ban(player)?;
        }
        let done = self.administer(|host, _, _| match holds {
            true => host.sanction(kind, &SanctionTarget::Named(None, name.to_owned())).map(drop),
            false => host.lift_sanction(kind, name).map(drop),
        });
        for (machine, before) in self.machines.iter_mut().zip(before) {
            if done.is_err() {
                machine.banned_as = before;
            } else if kind == SanctionKind::Ban && !holds {
                machine.banned_as.take_if(|name| *name == player);
            }
        }
        done
    }

    /// `None` if the action is no order to a client.
    fn intent_of(&self, player: usize, action: &StepAction) -> ActionResult<Option<Intent>> {
        let state = self.machines[player].state();
        let offered = |is_offered: bool, order| {
            require(is_offered, "the screen does not offer that").map(|()| Intent::OwnHost(order))
        };
        let has_rival = state.is_some_and(|state| state.rival().is_some());
        let act = |action| self.view_of(player).map(|_| Intent::Act(action));
        Ok(Some(match action {
            StepAction::Replay => Intent::FetchReplay,
            StepAction::Ready => Intent::Ask(PlayerRequest::Ready(true)),
            StepAction::Say(line) => Intent::Ask(PlayerRequest::Say(line.clone())),
            StepAction::VoteFor(proposal) => self.vote(proposal, true)?,
            StepAction::VoteAgainst(proposal) => self.vote(proposal, false)?,
            &StepAction::AllowWatchers(allowed) => Intent::Ask(PlayerRequest::Watchers(allowed)),
            StepAction::StepAway => Intent::StepAway,
            StepAction::Leave => Intent::Leave,
            &StepAction::Set(setting) => Intent::Ask(PlayerRequest::Set(setting.into())),
            StepAction::Ping => Intent::Ask(PlayerRequest::Ping(self.view_of(player)?.predicted)),
            StepAction::Dodge => act(Action::Dodge)?,
            StepAction::Throttle(throttle) => act(Action::SetThrottle(throttle.0))?,
            StepAction::PickRelic(choice) => act(Action::PickRelic(choice.get() - 1))?,
            StepAction::VoteGallery(choice) => act(Action::VoteGallery(choice.get() - 1))?,
            StepAction::Buy(spec) => {
                let purchase =
                    self.view_of(player)?.scene.view.mine.camp.as_ref().and_then(|camp| spec.among(&camp.stock));
                act(Action::Buy(purchase.ok_or_else(|| impossible("that is not for sale"))?))?
            }
            StepAction::HandOver => offered(state.is_some_and(|it| it.heir().is_some()), OwnHostOrder::HandOver)?,
            StepAction::CarryOn => offered(state.is_some_and(|it| it.may_carry_on()), OwnHostOrder::CarryOn)?,
            StepAction::Rejoin => offered(has_rival, OwnHostOrder::Rejoin)?,
            StepAction::Stay => offered(has_rival, OwnHostOrder::Stay)?,
            _ => return Ok(None),
        }))
    }

    pub(super) fn place_of(&self, player: &ScenarioPlayerName) -> ActionResult<usize> {
        self.scenario.place_of(&player.0).ok_or_else(|| impossible("there is no such player"))
    }

    fn seat_at(&self, player: usize) -> ActionResult<(RunId, SeatId)> {
        self.machines[player].seat.ok_or_else(|| impossible(format!("{} has had no seat", self.name_of(player))))
    }

    pub(super) fn seat_of(&self, player: &ScenarioPlayerName) -> ActionResult<SeatId> {
        Ok(self.seat_at(self.place_of(player)?)?.1)
    }

    fn ticket_of(&self, owner: &ScenarioPlayerName) -> ActionResult<(&SimTicket, &TicketSeat)> {
        let ticket = self.machines[self.place_of(owner)?].tickets.current.as_ref();
        let seat = ticket.and_then(|ticket| ticket.ticket.holder.seat.as_ref());
        ticket.zip(seat).ok_or_else(|| impossible(format!("{} has no ticket", owner.0)))
    }

    fn copy_ticket(&mut self, player: usize, owner: &ScenarioPlayerName, is_forged: bool) -> ActionResult {
        require(!self.machines[player].is_trying(), "that client is running")?;
        require(self.machines[self.place_of(owner)?].ssh.is_none(), "a guest by ssh has no ticket")?;
        let (SimTicket { ticket, mut issuer, history, .. }, mut seat) =
            self.ticket_of(owner).map(|(it, seat)| (it.clone(), seat.clone()))?;
        if is_forged {
            seat.token.0[0] ^= 1;
        } else {
            self.checker.note_shared(&seat);
        }
        issuer.is_own = false;
        let (holder, tickets) = (TicketBody { seat: Some(seat), ..ticket.holder }, &mut self.machines[player].tickets);
        tickets.release();
        tickets.current = Some(SimTicket::new(issuer, holder, history.filter(|_| !is_forged)));
        Ok(())
    }

    /// The code goes by way of its words, as a person would carry it over.
    fn recover(&mut self, player: usize, owner: &ScenarioPlayerName, is_guess: bool) -> ActionResult {
        require(!self.machines[player].is_trying(), "that client is running")?;
        let seat = self.ticket_of(owner)?.1.clone();
        let mut code: RecoveryCode = RecoveryCode::of(seat.number, &seat.token).reveal().parse().map_err(impossible)?;
        if is_guess {
            code.words.0[0] ^= 1;
        } else {
            self.checker.note_shared(&seat);
            let owner = self.place_of(owner)?;
            self.machines[player].has_played_as.push(owner);
        }
        self.join_present_host(player, JoinMode::Recover(code))
    }

    fn view_of(&self, player: usize) -> ActionResult<&SeatView> {
        self.machines[player].seated().ok_or_else(|| impossible("that client has no view"))
    }

    fn vote(&self, proposal: &VoteSpec, yes: bool) -> ActionResult<Intent> {
        let motion = match proposal {
            VoteSpec::StopWaiting(subject) => VoteTopic::StopWaiting { seat: self.seat_of(subject)? },
            VoteSpec::Hold(subject) => VoteTopic::Hold { seat: self.seat_of(subject)? },
            VoteSpec::Kick(subject) => VoteTopic::Kick { seat: self.seat_of(subject)? },
            VoteSpec::GiveUp => VoteTopic::GiveUp,
            VoteSpec::Pause => VoteTopic::Pause,
        };
        Ok(Intent::Ask(PlayerRequest::Vote { motion, yes }))
    }

    fn take_input(&mut self, player: usize, input: SimPlayerInput) -> ActionResult {
        let machine = &self.machines[player];
        // A client that has stopped is kept for the checks, even once its own host has ended the program.
        let has_exited = machine.host.is_none()
            && !machine.is_trying()
            && machine.process.as_ref().is_some_and(|it| it.destination.is_own);
        require(self.is_awake(player) && !has_exited, "that client is not running")?;
        match machine.ssh {
            Some(_) => self.type_into_ssh(player, input),
            None => Ok(self.apply_input(player, input)?),
        }
    }

    pub(super) fn apply_input(&mut self, player: usize, input: SimPlayerInput) -> Verdict {
        match input {
            SimPlayerInput::Intent(intent) => self.order_client(player, intent),
            SimPlayerInput::Key(key) => self.press(player, key),
        }
    }

    fn press(&mut self, player: usize, key: KeyEvent) -> Verdict {
        let Some(process) = &mut self.machines[player].process else { return Ok(()) };
        let moment = process.moment(self.now);
        let mut outputs = process.screen.handle(&Event::Key(key), process.client.state(), moment);
        // In a scenario, `esc` during an outage means a cancel, so it also confirms the question.
        if process.screen.is_asking_to_cancel(moment) {
            outputs.extend(process.screen.handle(&Event::Key(KeyCode::Enter.into()), process.client.state(), moment));
        }
        // First, or the goodbye among the outputs would hand the game on.
        if outputs.iter().any(|output| matches!(output, PlayScreenOutput::Exit)) {
            self.exit_program(player, ProgramExit::Quit)?;
        }
        let is_by_ssh = self.machines[player].visit.is_some();
        for output in outputs {
            match output {
                PlayScreenOutput::Intent(intent) => self.order_client(player, intent)?,
                PlayScreenOutput::JoinAnew if is_by_ssh => self.join_anew_by_ssh(player)?,
                PlayScreenOutput::JoinAnew => {
                    self.machines[player].host.iter_mut().for_each(|process| process.closing = None);
                    self.machines[player].tickets.release();
                    self.begin_again(player)?;
                }
                PlayScreenOutput::Go(choice) => self.go(player, choice)?,
                PlayScreenOutput::Exit if is_by_ssh => self.quit_ssh_visit(player),
                PlayScreenOutput::Exit | PlayScreenOutput::StartDescent | PlayScreenOutput::OpenPort => {}
            }
        }
        Ok(())
    }
}
