//! Guests by ssh: their `ssh` on one machine, and on the host's the session that runs their client.
//!
//! The decisions are the product's own. SSH's cryptography is left out, and a frame is a typical number of bytes.

use std::time::Duration;

use bytes::Bytes;

use super::clients::is_players_own_act;
use super::error::{ActionResult, impossible};
use super::handshake::SimLinkEnd;
use super::machine::SimMachine;
use super::network::{SimDelivery, SimDial, SimDialler, SimLinkEvent};
use super::routes::{SimHop, key_of};
use super::ssh_session::{SimPlayerInput, SimSshCommand, SimSshMessage, SimSshState, SimSshVisit};
use super::tickets::{SimDestination, SimTicket};
use super::world::Sim;
use crate::client::{CloseReason, JoinMode, JoinOptions, LinkState};
use crate::game::Phase;
use crate::host::SeatSearchResult;
use crate::playtest::checker::{CheckedClientHistory, Invariant, Verdict};
use crate::protocol::{EventSeq, Lane, LinkId, MachineAddress, Moment, Secret, TICK, Transport, decode};
use crate::ssh_guest::{
    GuestShell, SshCommand, SshFarewell, SshGuestClaims, SshLinkMonitor, SshServiceEnd, SshWayBack,
};
use crate::ui::AdmissionQuestion;

/// Of a screen of 80×24 in 256 colours, by `docs/figures.md`.
const FRAME_BYTES: usize = 400;
const LOOP_SLEEPS: Duration = Duration::from_secs(1);
/// An `ssh` has one connection at a time.
const SSH_LINK: LinkId = LinkId(1);

/// The guest's end.
impl Sim<'_> {
    pub(super) fn start_ssh_command(&mut self, player: usize, to: MachineAddress, redials: bool) {
        let (screen, typed) = Default::default();
        let machine = &mut self.machines[player];
        machine.process.take_if(|_| machine.visit.is_none());
        machine.ssh =
            Some(SimSshCommand { screen, to, redials, state: SimSshState::Sleeping { until: self.now }, typed });
    }

    pub(super) fn close_ssh_command(&mut self, player: usize, kernel_lives: bool) {
        self.machines[player].ssh.iter_mut().for_each(|ssh| ssh.state = SimSshState::Exited);
        self.network.abandon_dials(SimDialler::Ssh(player), kernel_lives, self.now);
    }

    pub(super) fn wake_ssh_command(&mut self, player: usize) {
        let Some(ssh) = &mut self.machines[player].ssh else { return };
        match (ssh.state, self.network.routes.machine_at(ssh.to.socket)) {
            (SimSshState::Sleeping { .. }, Some(host)) => {
                ssh.state = SimSshState::Dialling;
                let hop = SimHop { from: player, to: host };
                self.network.dial(
                    SimDial { by: SimDialler::Ssh(player), hop, to: ssh.to, transport: Transport::Tcp },
                    SSH_LINK,
                    self.now,
                );
            }
            _ => self.exit_ssh(player, true),
        }
    }

    fn exit_ssh(&mut self, player: usize, tries_again: bool) {
        self.close_ssh_command(player, true);
        if let Some(ssh) = self.machines[player].ssh.as_mut().filter(|ssh| tries_again && ssh.redials) {
            ssh.state = SimSshState::Sleeping { until: self.now + LOOP_SLEEPS };
        }
    }

    fn send_from_ssh(&mut self, player: usize, message: &SimSshMessage) {
        if let Some(link) = self.network.listeners_link(SimDialler::Ssh(player), SSH_LINK) {
            self.send(link, SimLinkEnd::Client, Lane::Reliable, message.bytes());
        }
    }

    pub(super) fn type_into_ssh(&mut self, player: usize, input: SimPlayerInput) -> ActionResult {
        let ssh = self.machines[player].ssh.as_mut().filter(|ssh| matches!(ssh.state, SimSshState::Connected { .. }));
        ssh.ok_or_else(|| impossible("that ssh is not connected"))?.typed.push_back(input);
        self.send_from_ssh(player, &SimSshMessage::Input);
        Ok(())
    }

    pub(super) fn deliver_to_ssh_command(&mut self, player: usize, delivery: SimDelivery) {
        let Some(ssh) = self.machines[player].ssh.as_mut() else { return };
        if matches!(ssh.state, SimSshState::Sleeping { .. } | SimSshState::Exited) {
            return;
        }
        ssh.state = SimSshState::Connected { heard: self.now };
        match delivery.packet {
            SimLinkEvent::Opened => {
                ssh.typed.clear();
                self.send_from_ssh(player, &SimSshMessage::Login);
            }
            SimLinkEvent::Closed | SimLinkEvent::DialFailed(_) => self.exit_ssh(player, true),
            SimLinkEvent::Message(bytes, _) => match decode(&bytes) {
                Ok(SimSshMessage::Exit { status, last_words, is_refusal }) => {
                    ssh.screen.clone_from(&last_words);
                    self.note(self.name_of(player), format!("ssh exits with {status}: {last_words}"));
                    // The docs tell a guest who is refused to stop the loop.
                    self.exit_ssh(player, status != 0 && !is_refusal);
                }
                Ok(SimSshMessage::Ping(frame)) => {
                    frame.into_iter().for_each(|frame| ssh.screen = String::from_utf8_lossy(&frame).into_owned());
                    self.send_from_ssh(player, &SimSshMessage::Pong);
                }
                _ => {}
            },
        }
    }
}

/// The host's end.
impl Sim<'_> {
    pub(super) fn deliver_to_ssh_visit(&mut self, player: usize, delivery: SimDelivery) -> Verdict {
        let SimDelivery { dial, link, packet, .. } = delivery;
        let message = if let SimLinkEvent::Message(bytes, _) = &packet { decode(bytes).ok() } else { None };
        if let Some(SimSshMessage::Login) = message {
            return self.begin_ssh_visit(player, dial.hop.to, link);
        }
        let SimMachine { visit: Some(visit), ssh: Some(ssh), .. } = &mut self.machines[player] else { return Ok(()) };
        visit.monitor.advance(Moment(self.now));
        match message {
            _ if visit.link != link => return Ok(()),
            Some(SimSshMessage::Pong) => visit.monitor.answered(Moment(self.now)),
            // What was typed at a frozen screen is dropped.
            Some(_) => {
                if let Some(input) = ssh.typed.pop_front().filter(|_| visit.monitor.is_in_touch()) {
                    self.apply_input(player, input)?;
                }
            }
            None => self.drop_ssh_visit(player),
        }
        self.run_ssh_visit(player)
    }

    /// A session that lingers from the guest's last connection is not run, so it is dropped here.
    fn begin_ssh_visit(&mut self, player: usize, host: usize, link: LinkId) -> Verdict {
        self.drop_ssh_visit(player);
        let (key, guest_key) = (Some([player as u8; 32]), Secret([host as u8; 32]));
        let claims = SshGuestClaims::new(self.name_of(player), key, guest_key, self.entropy().0);
        let (monitor, held) = (SshLinkMonitor::new(Moment(self.now)), Some(Vec::new()));
        self.machines[player].visit =
            Some(SimSshVisit { host, link, claims, monitor, held, next_frame: self.now, has_given_password: false });
        self.seat_ssh_guest(player)
    }

    /// The guest has a key, so they answer a question for a recovery code with Enter alone.
    pub(super) fn seat_ssh_guest(&mut self, player: usize) -> Verdict {
        let Some(visit) = &self.machines[player].visit else { return Ok(()) };
        let (host, search, mut found) = (visit.host, visit.claims.search.clone(), None);
        self.with_host(host, |host, moment| found = Some(host.search_seat(&search, moment)))?;
        self.catch_checker_up(host)?;
        let address = self.network.routes.find(key_of(host));
        let copies = self.machines[host].host().into_iter().flat_map(|host| host.probes().chain(host.standby_probes()));
        let log = copies
            .filter(|copy| matches!(found, Some(SeatSearchResult::Held { run, .. }) if run == copy.id()))
            .flat_map(|copy| copy.events_after(EventSeq::default()))
            .collect();
        let SimMachine { visit: Some(visit), tickets, .. } = &mut self.machines[player] else { return Ok(()) };
        let Some((found, address)) = found.zip(address) else { return Ok(()) };
        let (last, destination) = (tickets.current.take(), SimDestination { address, is_own: false });
        let held = if let SeatSearchResult::Held { token, .. } = found { Some(token) } else { None };
        let options = visit.claims.join_options(found);
        if let JoinMode::Ticket(holder) = &options.start {
            tickets.current = Some(SimTicket::new(
                destination,
                (**holder).clone(),
                holder.seat.as_ref().map(|seat| CheckedClientHistory::open(seat).issued_by(address.key, log)),
            ));
        }
        if let Some(seat) = last.and_then(|last| last.ticket.holder.seat).filter(|seat| Some(seat.token) != held) {
            let mut runs = self.machines[host].host().into_iter().flat_map(|host| host.probes());
            let is_held = runs.any(|run| {
                run.id() == seat.run
                    && !matches!(run.world().phase(), Phase::Ended(_))
                    && run.seat_of(&seat.token).is_ok()
            });
            let detail = || format!("{}: their key did not find the seat that is held for them", self.name_of(player));
            Invariant::SeatKept.demand(!is_held, detail)?;
        }
        let class = self.scenario.players[player].class.map(|class| class.0).or(options.class);
        self.start_client(player, destination, JoinOptions { class, ..options })
    }

    pub(super) fn run_ssh_visit(&mut self, player: usize) -> Verdict {
        let (now, moment) = (self.now, Moment(self.now));
        let SimMachine { visit: Some(visit), process, .. } = &mut self.machines[player] else { return Ok(()) };
        visit.monitor.advance(moment);
        if moment >= visit.gives_up_at() {
            self.end_ssh_visit(player, SshFarewell::connection_lost(), false);
            return Ok(());
        }
        let is_due = visit.monitor.is_in_touch() && now >= visit.next_frame;
        let frame = process.as_mut().filter(|_| is_due && visit.monitor.has_room_for_frame(moment)).map(|process| {
            let text = if self.scenario.reads_screens { process.screen_text(now) } else { String::new() };
            Bytes::from(format!("{text:FRAME_BYTES$}"))
        });
        visit.next_frame = if is_due { now + TICK } else { visit.next_frame };
        if frame.is_some() || visit.monitor.ping_at().is_some_and(|due| due <= moment) {
            visit.monitor.pinged(frame.as_ref().map_or(0, Bytes::len), moment);
            self.network.send(visit.link, SimLinkEnd::Host, Lane::Reliable, SimSshMessage::Ping(frame).bytes(), now);
        }
        if !visit.monitor.is_in_touch() {
            visit.held.get_or_insert_default();
        } else if let Some(held) = visit.held.take() {
            held.into_iter().try_for_each(|delivery| self.deliver_to_client(player, delivery))?;
        }
        Ok(())
    }

    pub(super) fn after_ssh_client_stopped(&mut self, player: usize) -> Verdict {
        let SimMachine { visit: Some(visit), process: Some(process), .. } = &mut self.machines[player] else {
            return Ok(());
        };
        let state = process.client.state();
        let LinkState::Closed(ending) = &state.link else { return Ok(()) };
        let refusal = if let CloseReason::Refused(refusal) = ending { Some(refusal) } else { None };
        if state.has_hall && *ending == CloseReason::Left {
            // Their screen goes to the hall.
            return Ok(());
        } else if is_players_own_act(ending) {
            self.quit_ssh_visit(player);
        } else if state.has_failed_to_join() {
            let password = self.scenario.players[player].password.as_deref();
            let password = password.filter(|_| !std::mem::replace(&mut visit.has_given_password, true));
            if let (Some((AdmissionQuestion::Password, _)), Some(text)) =
                (refusal.and_then(|it| visit.claims.question_after(it)), password)
            {
                _ = visit.claims.answer(AdmissionQuestion::Password, text, Err(String::new()));
                return self.seat_ssh_guest(player);
            }
            let (ending, is_refusal) = (ending.clone(), refusal.is_some());
            let farewell = SshFarewell::after_failure(&ending, &self.ssh_way_back(player));
            self.end_ssh_visit(player, farewell, is_refusal);
        }
        Ok(())
    }

    pub(super) fn join_anew_by_ssh(&mut self, player: usize) -> Verdict {
        let way_back = self.ssh_way_back(player);
        if let Some(host) = way_back.moved_to {
            self.end_ssh_visit(player, SshFarewell::crew_is_at(host, &way_back), false);
        }
        if let SimMachine { visit: Some(visit), process: Some(process), .. } = &mut self.machines[player] {
            visit.claims.join_anew(process.client.options_to_join_anew());
        }
        self.seat_ssh_guest(player)
    }

    pub(super) fn quit_ssh_visit(&mut self, player: usize) {
        if let Some(LinkState::Closed(ending)) = self.machines[player].state().map(|state| &state.link) {
            self.end_ssh_visit(player, SshFarewell::after(ending, &self.ssh_way_back(player)), false);
        }
    }

    fn ssh_way_back(&self, player: usize) -> SshWayBack {
        let (here, machine) = (self.place_of_client(player), &self.machines[player]);
        let host = self.network.routes.find(key_of(here)).unwrap_or(self.network.routes.first_address(here)).socket;
        let moved_to =
            machine.process.as_ref().and_then(|it| it.client.host_address()).filter(|it| it.key != key_of(here));
        let has_seat = machine.state().is_none_or(|state| state.watch.is_none() && state.hall.is_none());
        let command = SshCommand::to(&host.ip().to_string(), host.port()).as_user(self.name_of(player));
        SshWayBack { command, shell: GuestShell::Unix, has_seat, code: None, moved_to: moved_to.map(|it| it.socket) }
    }

    /// The host is stopping in good order.
    pub(super) fn end_ssh_service(&mut self, host: usize, end: SshServiceEnd) {
        for player in self.ssh_guests_of(host) {
            self.end_ssh_visit(player, SshFarewell::host_stopped(end, &self.ssh_way_back(player)), false);
        }
    }

    pub(super) fn drop_ssh_visits(&mut self, host: usize) {
        self.ssh_guests_of(host).into_iter().for_each(|player| self.drop_ssh_visit(player));
    }

    fn ssh_guests_of(&self, host: usize) -> Vec<usize> {
        (0..self.machines.len())
            .filter(|&it| self.machines[it].visit.as_ref().is_some_and(|visit| visit.host == host))
            .collect()
    }

    fn end_ssh_visit(&mut self, player: usize, SshFarewell { status, text }: SshFarewell, is_refusal: bool) {
        if let Some(link) = self.machines[player].visit.as_ref().map(|visit| visit.link) {
            self.send(
                link,
                SimLinkEnd::Host,
                Lane::Reliable,
                SimSshMessage::Exit { status, last_words: text, is_refusal }.bytes(),
            );
            self.network.close(link, SimLinkEnd::Host, self.now);
        }
        self.drop_ssh_visit(player);
    }

    /// A client that has stopped stays, so that a step can ask why.
    fn drop_ssh_visit(&mut self, player: usize) {
        let machine = &mut self.machines[player];
        if machine.visit.take().is_some() {
            machine.process.take_if(|process| !matches!(process.client.state().link, LinkState::Closed(_)));
            self.network.abandon_dials(SimDialler::Client(player), true, self.now);
        }
    }
}
