//! Carrying out a step's actions.

use crossterm::event::{Event, KeyEvent};

use super::Sim;
use super::network::Side;
use crate::client::{Intent, Options, Start};
use crate::game::SeatId;
use crate::host::{AdminError, Host, Stop};
use crate::playtest::scenario::{Action, Player, Proposal};
use crate::playtest::witness::{Cause, Loss, Violation};
use crate::protocol::{Moment, Motion, Password, RecoveryCode, Request, RoomName};
use crate::ui::PlayCommand;

/// Why an action was not carried out.
pub enum Mishap {
    Impossible(String),
    Broke(Violation),
}

impl From<Violation> for Mishap {
    fn from(violation: Violation) -> Self {
        Self::Broke(violation)
    }
}

fn impossible(why: impl ToString) -> Mishap {
    Mishap::Impossible(why.to_string())
}

fn require(holds: bool, otherwise: &str) -> Result<(), Mishap> {
    if holds { Ok(()) } else { Err(impossible(otherwise)) }
}

impl Sim<'_> {
    /// An action that needs no player.
    pub fn act(&mut self, action: &Action) -> Result<(), Mishap> {
        let (now, is_up) = (self.now, self.server.process.is_some());
        match action {
            Action::StartHost | Action::StartNewHost => require(!is_up, "the host is running")?,
            Action::DiskDelay(_) | Action::DiskFull(_) => {}
            _ => require(is_up, "the host is down")?,
        }
        match action {
            Action::CrashHost => self.kill_host(true),
            Action::PowerCut => self.kill_host(false),
            Action::StopHost => self.stop_host(Stop::Restart)?,
            Action::CloseHost => self.stop_host(Stop::Close)?,
            Action::StartHost => self.start_host()?,
            Action::StartNewHost => {
                self.server.disk.wipe();
                self.witness.host_died(Loss::Anything);
                self.start_host()?;
            }
            Action::StallHost(span) => {
                if let Some(process) = &mut self.server.process {
                    process.stall.get_or_insert_default().until = now + span.0;
                }
            }
            Action::DiskDelay(delay) => self.server.disk.delay = delay.0,
            Action::DiskFull(full) => self.server.disk.full = *full,
            Action::Lock(locked) => self.administer(|host, room, now| host.lock(room, *locked, now))?,
            Action::Stage(staging) => {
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

    pub fn act_as(&mut self, player: usize, action: &Action) -> Result<(), Mishap> {
        let (now, machine) = (self.now, &mut self.machines[player]);
        match action {
            Action::Cut => [Side::Host, Side::Client].into_iter().for_each(|side| self.network.cut(player, side)),
            Action::CutUp => self.network.cut(player, Side::Host),
            Action::CutDown => self.network.cut(player, Side::Client),
            Action::Heal => self.network.heal(player, now),
            Action::Network(quality) => self.network.paths[player].quality = *quality,
            Action::ChangeAddress => self.network.change_address(player, now),
            Action::Reset => self.network.sever(player, now),
            Action::Kill => {
                require(machine.process.is_some(), "that client is not running")?;
                self.kill_client(player);
            }
            Action::Start => {
                let start = machine.ticket.clone().map_or(Start::Fresh, Start::Ticket);
                self.launch(player, start)?;
            }
            Action::JoinAnew => self.launch(player, Start::Fresh)?,
            Action::Sleep => {
                let process = machine.process.as_mut().ok_or_else(|| impossible("that client is not running"))?;
                process.asleep.get_or_insert_default();
            }
            Action::Wake => {
                let arrived = machine.process.as_mut().and_then(|process| process.asleep.take());
                for delivery in arrived.ok_or_else(|| impossible("that client is not asleep"))? {
                    self.deliver_to_client(delivery)?;
                }
                self.with_client(player, now, |client, moment| client.advance(moment))?;
            }
            Action::CopyTicketOf(owner) => self.copy_ticket(player, owner, false)?,
            Action::ForgeTicketOf(owner) => self.copy_ticket(player, owner, true)?,
            Action::RecoverSeatOf(owner) => {
                let code = self.code_of(owner)?;
                self.launch(player, Start::Recover(code.clone()))?;
                self.witness.note(Cause::Rival(code.seat));
            }
            Action::GuessCodeOf(owner) => {
                let mut code = self.code_of(owner)?;
                code.words.0[0] ^= 1;
                self.launch(player, Start::Recover(code))?;
            }
            Action::Press(keys) => keys.0.iter().try_for_each(|&key| self.press(player, key))?,
            Action::Plays(style) => machine.style = style.0,
            Action::Ready => self.wish(player, Intent::Ask(Request::Ready(true)))?,
            Action::Say(line) => self.wish(player, Intent::Ask(Request::Say(line.clone())))?,
            Action::VoteFor(proposal) => self.vote(player, proposal, true)?,
            Action::VoteAgainst(proposal) => self.vote(player, proposal, false)?,
            Action::StepAway => self.wish(player, Intent::StepAway)?,
            Action::Leave => self.wish(player, Intent::Leave)?,
            Action::Kick => {
                let seat = self.seat_at(player)?;
                self.witness.note(Cause::Kick(seat));
                self.administer(|host, room, now| host.kick(room, seat, now))?;
            }
            Action::Extend(by) => {
                let seat = self.seat_at(player)?;
                self.administer(|host, room, now| host.extend(room, seat, by.0, now))?;
            }
            _ => self.act(action)?,
        }
        Ok(())
    }

    fn place_of(&self, player: &Player) -> Result<usize, Mishap> {
        self.scenario.place_of(&player.0).ok_or_else(|| impossible("there is no such player"))
    }

    fn seat_at(&self, player: usize) -> Result<SeatId, Mishap> {
        let seat = self.machines[player].seat.map(|(_, seat)| seat);
        seat.ok_or_else(|| impossible(format!("{} has had no seat", self.scenario.players[player].name())))
    }

    fn seat_of(&self, player: &Player) -> Result<SeatId, Mishap> {
        self.seat_at(self.place_of(player)?)
    }

    fn launch(&mut self, player: usize, start: Start) -> Result<(), Mishap> {
        let (machine, part) = (&mut self.machines[player], &self.scenario.players[player]);
        require(!machine.is_trying(), "that client is running")?;
        if !matches!(start, Start::Ticket(_)) {
            (machine.ticket, machine.account) = (None, None);
        }
        let (class, password) = (part.class.map(|class| class.0), part.password.as_deref().map(Password::new));
        Ok(self.start_client(player, Options { class, password, start, ..Options::named(part.name().clone()) })?)
    }

    fn copy_ticket(&mut self, player: usize, owner: &Player, is_forged: bool) -> Result<(), Mishap> {
        require(!self.machines[player].is_trying(), "that client is running")?;
        let source = &self.machines[self.place_of(owner)?];
        let (mut ticket, account) = (source.ticket.clone(), source.account.clone().filter(|_| !is_forged));
        let seat = ticket.as_mut().and_then(|ticket| ticket.seat.as_mut());
        let seat = seat.ok_or_else(|| impossible(format!("{} has no ticket", owner.0)))?;
        if is_forged {
            seat.token.0[0] ^= 1;
        } else {
            self.witness.note(Cause::Rival(seat.number));
        }
        (self.machines[player].ticket, self.machines[player].account) = (ticket, account);
        Ok(())
    }

    /// By way of its words, as a person would carry it over.
    fn code_of(&self, owner: &Player) -> Result<RecoveryCode, Mishap> {
        let seat = self.machines[self.place_of(owner)?].ticket.as_ref().and_then(|ticket| ticket.seat.as_ref());
        let seat = seat.ok_or_else(|| impossible(format!("{} has no seat", owner.0)))?;
        RecoveryCode::of(seat.number, &seat.token).reveal().parse().map_err(impossible)
    }

    fn require_awake(&self, player: usize) -> Result<(), Mishap> {
        let process = self.machines[player].process.as_ref();
        require(process.is_some_and(|process| process.asleep.is_none()), "that client is not running")
    }

    fn wish(&mut self, player: usize, intent: Intent) -> Result<(), Mishap> {
        self.require_awake(player)?;
        Ok(self.intend(player, intent)?)
    }

    fn vote(&mut self, player: usize, proposal: &Proposal, yes: bool) -> Result<(), Mishap> {
        let motion = match proposal {
            Proposal::StopWaiting(subject) => Motion::StopWaiting { seat: self.seat_of(subject)? },
            Proposal::Hold(subject) => Motion::Hold { seat: self.seat_of(subject)? },
            Proposal::Kick(subject) => Motion::Kick { seat: self.seat_of(subject)? },
            Proposal::GiveUp => Motion::GiveUp,
        };
        self.wish(player, Intent::Ask(Request::Vote { motion, yes }))
    }

    fn press(&mut self, player: usize, key: KeyEvent) -> Result<(), Mishap> {
        self.require_awake(player)?;
        let Some(process) = &mut self.machines[player].process else { return Ok(()) };
        let (moment, anew) = (process.moment(self.now), process.client.options_to_join_anew());
        for command in process.screen.handle(&Event::Key(key), process.client.situation(), moment) {
            match command {
                PlayCommand::Intent(intent) => self.intend(player, intent)?,
                PlayCommand::JoinAnew => {
                    (self.machines[player].ticket, self.machines[player].account) = (None, None);
                    self.start_client(player, anew.clone())?;
                }
                // The stopped client stays, so that a step can ask why it stopped.
                PlayCommand::Exit => {}
            }
        }
        Ok(())
    }

    fn administer(
        &mut self,
        order: impl FnOnce(&mut Host, &RoomName, Moment) -> Result<(), AdminError>,
    ) -> Result<(), Mishap> {
        let now = self.server.process.as_ref().map(|process| Moment(self.now - process.born)).unwrap_or_default();
        self.command_host(|host, room| order(host, room, now).map_err(impossible))
    }

    fn command_host(&mut self, order: impl FnOnce(&mut Host, &RoomName) -> Result<(), Mishap>) -> Result<(), Mishap> {
        self.audit()?;
        let process = self.server.process.as_mut().ok_or_else(|| impossible("the host is down"))?;
        let done = order(&mut process.host, &RoomName::default());
        self.observe()?;
        self.drain_host()?;
        done
    }
}
