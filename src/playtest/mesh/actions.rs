//! Carrying out a step's actions on the machines.

use crossterm::event::{Event, KeyEvent};

use super::Mesh;
use super::links::{MeshPart, MeshTroubles};
use crate::client::{ClientState, Intent};
use crate::playtest::scenario::{PathQuality, ScenarioPlayerName, StepAction};
use crate::playtest::sim::{StepActionError, impossible, require};
use crate::protocol::{OwnHostOrder, OwnHostStatus, PlayerRequest, RoomName};
use crate::ui::PlayScreenOutput;

const ONE_HOST_ONLY: &str = "that cannot be done with `hand_over = true`";

impl Mesh<'_> {
    /// An action that needs no player.
    pub fn act(&mut self, action: &StepAction) -> Result<(), StepActionError> {
        match action {
            StepAction::OtherHost(is_there) => self.links.set_other_host(*is_there),
            StepAction::Stage(staging) => {
                let staging = staging.seated(|player| {
                    let seat = self.machines[self.place_of(player)?].ticket.as_ref().and_then(|it| it.seat.as_ref());
                    seat.map(|seat| seat.number).ok_or_else(|| impossible("that player has no seat"))
                })?;
                let (machine, mut staged) = (self.hosting_machine()?, None);
                self.with_host(machine, |host, _| staged = host.stage(&RoomName::default(), |it| it.stage(&staging)))?;
                staged.ok_or_else(|| impossible("no run is under way"))?.map_err(impossible)?;
            }
            _ => return Err(impossible(ONE_HOST_ONLY)),
        }
        Ok(())
    }

    pub fn act_as(&mut self, machine: usize, action: &StepAction) -> Result<(), StepActionError> {
        match action {
            StepAction::Cut => self.set_deaf(machine, None, [Some(true); 2]),
            StepAction::CutUp => self.set_deaf(machine, None, [None, Some(true)]),
            StepAction::CutDown => self.set_deaf(machine, None, [Some(true), None]),
            StepAction::SplitFrom(other) => self.set_deaf(machine, Some(self.place_of(other)?), [Some(true); 2]),
            StepAction::DeafTo(other) => self.set_deaf(machine, Some(self.place_of(other)?), [Some(true), None]),
            StepAction::Heal => {
                self.set_deaf(machine, None, [Some(false); 2]);
                self.trouble(machine, |it| it.quality = PathQuality::default());
            }
            StepAction::Network(quality) => self.trouble(machine, |it| it.quality = *quality),
            StepAction::BlockUdp(is_blocked) => self.trouble(machine, |it| it.blocks_udp = *is_blocked),
            StepAction::BlockPort(is_blocked) => self.trouble(machine, |it| it.blocks_port = *is_blocked),
            StepAction::FailDisk(fails) => {
                self.machines[machine].disk.is_full = *fails;
                self.checker.excuse_loss();
            }
            StepAction::Kill | StepAction::LosePower => self.kill(machine, matches!(action, StepAction::Kill))?,
            StepAction::Start => {
                require(!self.machines[machine].is_trying(), "that client is running")?;
                self.stop_host(machine)?;
                self.links.abandon(machine, true, self.now);
                self.start_process(machine)?;
            }
            StepAction::JoinAnew => self.join_anew(machine)?,
            StepAction::Sleep => {
                self.awake_state(machine)?;
                self.machines[machine].process.iter_mut().for_each(|process| process.asleep = Some(Vec::new()));
            }
            StepAction::Wake => {
                let arrived = self.machines[machine].process.as_mut().and_then(|process| process.asleep.take());
                let arrived = arrived.ok_or_else(|| impossible("that machine is not asleep"))?;
                arrived.into_iter().try_for_each(|arrival| self.deliver(arrival))?;
            }
            StepAction::Press(keys) => keys.0.iter().try_for_each(|&key| self.press(machine, key))?,
            StepAction::Plays(style) => self.machines[machine].style = style.0,
            StepAction::Ready => self.intend(machine, Intent::Ask(PlayerRequest::Ready(true)))?,
            StepAction::Say(line) => self.intend(machine, Intent::Ask(PlayerRequest::Say(line.clone())))?,
            StepAction::StepAway => self.intend(machine, Intent::StepAway)?,
            StepAction::Leave => self.intend(machine, Intent::Leave)?,
            StepAction::HandOver => self.order(machine, OwnHostOrder::HandOver)?,
            StepAction::CarryOn => self.order(machine, OwnHostOrder::CarryOn)?,
            StepAction::Rejoin => self.order(machine, OwnHostOrder::Rejoin)?,
            StepAction::Stay => self.order(machine, OwnHostOrder::Stay)?,
            _ => return Err(impossible(ONE_HOST_ONLY)),
        }
        Ok(())
    }

    fn place_of(&self, player: &ScenarioPlayerName) -> Result<usize, StepActionError> {
        self.scenario.place_of(&player.0).ok_or_else(|| impossible("there is no such player"))
    }

    fn hosting_machine(&self) -> Result<usize, StepActionError> {
        self.machines.iter().position(|machine| machine.is_hosting()).ok_or_else(|| impossible("nobody is hosting"))
    }

    /// Whether `machine` is deaf to `only`, or to every other, and whether they are to it. `None` leaves it as it is.
    fn set_deaf(&mut self, machine: usize, only: Option<usize>, [inward, outward]: [Option<bool>; 2]) {
        self.links.change(self.now, |all| {
            for other in (0..all.len()).filter(|&other| only.is_none_or(|only| only == other)) {
                all[machine].is_deaf_to[other] = inward.unwrap_or(all[machine].is_deaf_to[other]);
                all[other].is_deaf_to[machine] = outward.unwrap_or(all[other].is_deaf_to[machine]);
            }
        });
    }

    fn trouble(&mut self, machine: usize, change: impl FnOnce(&mut MeshTroubles)) {
        self.links.change(self.now, |all| change(&mut all[machine]));
    }

    fn kill(&mut self, machine: usize, has_power: bool) -> Result<(), StepActionError> {
        let it = &mut self.machines[machine];
        it.process.take().ok_or_else(|| impossible("that client is not running"))?;
        if has_power {
            it.disk.interrupt(&mut self.rng, self.now);
        } else {
            it.disk.lose_power(&mut self.rng);
            it.ticket.clone_from(&it.synced_ticket);
            self.checker.excuse_loss();
        }
        self.links.abandon(machine, has_power, self.now);
        Ok(())
    }

    /// As a person would who was told the present host's address.
    fn join_anew(&mut self, machine: usize) -> Result<(), StepActionError> {
        let (first_host, it) = (self.hosting_machine()?, &mut self.machines[machine]);
        (it.first_host, it.ticket, it.synced_ticket) = (first_host, None, None);
        self.links.abandon_dials(machine, MeshPart::Client, true, self.now);
        match it.process.take().and_then(|process| process.host) {
            Some(mut host) => {
                host.stops_by = None;
                Ok(self.start_client(machine, Some(host))?)
            }
            None => Ok(self.start_process(machine)?),
        }
    }

    fn awake_state(&self, machine: usize) -> Result<&ClientState, StepActionError> {
        let process = self.machines[machine].process.as_ref().filter(|process| process.asleep.is_none());
        process.map(|process| process.player.client.state()).ok_or_else(|| impossible("that client is not running"))
    }

    pub fn intend(&mut self, machine: usize, intent: Intent) -> Result<(), StepActionError> {
        self.awake_state(machine)?;
        if intent == Intent::OwnHost(OwnHostOrder::CarryOn) {
            self.checker.chose_to_carry_on(machine);
        }
        Ok(self.with_client(machine, |client, moment| client.intend(intent, moment))?)
    }

    /// Only what the screen would offer.
    fn order(&mut self, machine: usize, order: OwnHostOrder) -> Result<(), StepActionError> {
        let state = self.awake_state(machine)?;
        let is_offered = match order {
            OwnHostOrder::CarryOn => state.may_carry_on(),
            OwnHostOrder::HandOver => state.heir().is_some(),
            OwnHostOrder::Rejoin | OwnHostOrder::Stay => matches!(state.own_host, OwnHostStatus::HasRival(_)),
        };
        require(is_offered, "the screen does not offer that")?;
        self.intend(machine, Intent::OwnHost(order))
    }

    fn press(&mut self, machine: usize, key: KeyEvent) -> Result<(), StepActionError> {
        self.awake_state(machine)?;
        let now = self.now;
        let commands = self.client_process(machine).map(|player| {
            let moment = player.moment(now);
            player.screen.handle(&Event::Key(key), player.client.state(), moment)
        });
        commands.into_iter().flatten().try_for_each(|command| match command {
            PlayScreenOutput::Intent(intent) => self.intend(machine, intent),
            PlayScreenOutput::JoinAnew => self.join_anew(machine),
            PlayScreenOutput::Exit | PlayScreenOutput::StartDescent => Ok(()),
        })
    }
}
