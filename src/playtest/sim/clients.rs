//! Drives each player's client, as a session does, and passes all that it shows and sends to the checker.

use super::client_process::SimClientProcess;
use super::handshake::SimLinkEnd;
use super::machine::{SimArrival, SimMachine};
use super::network::{SimDelivery, SimDial, SimDialler, SimLinkEvent};
use super::routes::{SimHop, key_of};
use super::tickets::SimDestination;
use super::world::{Sim, SimMessageStage};
use crate::client::{
    Client, ClientOutput, ClientReport, ClientState, CloseReason, DialFailure, DialRequest, HallChoice, HostLocation,
    Intent, JoinMode, JoinOptions, LinkState, PlayerCredential, ProgramExit,
};
use crate::host::LanPresence;
use crate::playtest::checker::{ClientReportContext, Invariant, InvariantViolation, MessageOrigin, Verdict};
use crate::playtest::scenario::LinkWord;
use crate::protocol::{
    CrewEventKind, EventKind, Fingerprint, FromOwnHost, Lane, LinkId, MachineAddress, Moment, OwnHostOrder,
    OwnHostStatus, PlayerRequest, Refusal, ReleaseCause, Secret, ToOwnHost, Transport, VoteTopic,
};
use crate::ui::PlayerRole;

impl Sim<'_> {
    /// Replaces any client that the player has. It shows the machine's current ticket, if there is one.
    pub(super) fn start_client(
        &mut self,
        player: usize,
        mut destination: SimDestination,
        mut options: JoinOptions,
    ) -> Verdict {
        self.network.abandon_dials(SimDialler::Client(player), true, self.now);
        let tickets = &self.machines[player].tickets;
        if let Some(current) = &tickets.current {
            destination.address.key = current.ticket.fingerprint;
            options.start = JoinMode::Ticket(current.ticket.holder.clone().into());
        }
        options.named_host = tickets.is_searching().then_some(destination.address.key);
        options.host = if destination.is_own { HostLocation::Here } else { HostLocation::Elsewhere };
        self.resume_standing_by(player)?;
        let role = if destination.is_own { PlayerRole::Host } else { PlayerRole::Guest };
        if options.is_installed {
            options.credential = Some(PlayerCredential::Seed(Secret([player as u8; 32])));
        }
        options.unix_time = self.now.as_secs();
        let mut client = Client::new(options, self.entropy(), Moment::default());
        client.set_first_host(destination.address.key);
        self.machines[player].process =
            Some(SimClientProcess::new(client, destination, role, self.watched_in, self.now));
        self.with_client(player, None, |_, _| {})
    }

    /// A client that has stopped starts over in the same process: with no ticket, at the run's present host.
    pub(super) fn begin_again(&mut self, player: usize) -> Verdict {
        let is_guest = self.hosts_as_guest(player);
        let SimMachine { process: Some(process), tickets, joins, .. } = &mut self.machines[player] else {
            return Ok(());
        };
        let (client, mut destination) = (&process.client, process.destination);
        let gives_up = client.state().gives_up_on_run();
        let moved_to = client.host_address().filter(|host| host.key != destination.address.key);
        if let Some(address) = moved_to.filter(|_| tickets.current.is_none() && !gives_up) {
            tickets.release();
            let is_own = address.key == key_of(player) && !is_guest;
            (destination, *joins) = (SimDestination { address, is_own }, Some(address));
        }
        let options = client.options_to_join_anew();
        self.start_client(player, destination, options)
    }

    /// The player has chosen the hall, or a room, of the host that they dialled.
    pub(super) fn go(&mut self, player: usize, choice: HallChoice) -> Verdict {
        let SimMachine { process: Some(process), tickets, visit, .. } = &mut self.machines[player] else {
            return Ok(());
        };
        let (options, destination) = (process.client.options_to_join_anew().going(choice), process.destination);
        tickets.release();
        match visit {
            Some(visit) => visit.claims.go(options),
            None => return self.start_client(player, destination, options),
        }
        self.seat_ssh_guest(player)
    }

    pub(super) fn deliver_to_client(&mut self, player: usize, delivery: SimDelivery) -> Verdict {
        let machine = &mut self.machines[player];
        if let Some(held) = machine.visit.as_mut().and_then(|visit| visit.held.as_mut()) {
            held.push(delivery);
            return Ok(());
        }
        let SimDelivery { dial, link, packet, .. } = delivery;
        match packet {
            SimLinkEvent::Opened => self.with_client(player, None, |client, moment| client.opened(link, moment)),
            SimLinkEvent::Closed => self.with_client(player, None, |client, moment| client.closed(link, moment)),
            SimLinkEvent::DialFailed(error) => self.with_client(player, None, |client, moment| {
                client.dial_failed(link, DialFailure { sentence: error.to_string(), error }, moment);
            }),
            SimLinkEvent::Message(bytes, sent) => {
                let from = MessageOrigin { machine: dial.hop.to, key: dial.to.key, sent };
                let secret = machine.tickets.holder().and_then(|holder| holder.seat.as_ref()?.proof_secret);
                machine.tickets.history_mut().into_iter().for_each(|it| it.note_lists_in(&bytes, from.key, secret));
                self.with_client(player, Some(from), |client, moment| client.received(link, &bytes, moment))?;
                self.note_traffic(SimMessageStage::Arrived, dial.by, SimLinkEnd::Client, bytes);
                Ok(())
            }
        }
    }

    pub(super) fn deliver_from_own_host(&mut self, player: usize, message: FromOwnHost) -> Verdict {
        if let (FromOwnHost::TookOver(list), Some(history)) = (&message, self.machines[player].tickets.history_mut()) {
            history.vouched.take(list);
        }
        self.with_client(player, None, |client, moment| client.from_own_host(message, moment))
    }

    /// Gives the client an order, wherever it runs.
    pub(super) fn order_client(&mut self, player: usize, intent: Intent) -> Verdict {
        match (&intent, self.machines[player].seat) {
            (Intent::Leave, Some((run, seat))) => self.checker.note_request(run, seat, ReleaseCause::Left),
            (Intent::Ask(PlayerRequest::Vote { motion: VoteTopic::Kick { seat }, yes: true }), Some((run, _))) => {
                self.catch_checker_up(self.hosting_machine())?;
                self.checker.note_request(run, *seat, ReleaseCause::Kicked);
            }
            (Intent::OwnHost(OwnHostOrder::HandOver), _) if player != self.scenario.first_host() => {
                self.machines[player].process.iter_mut().for_each(|process| process.has_handed_over = true);
            }
            (Intent::OwnHost(OwnHostOrder::CarryOn), _) => {
                let machine = &self.machines[player];
                let is_live = machine.state().is_some_and(|state| state.link == LinkState::Live);
                self.checker.note_carry_on(machine.seated_by.filter(|_| is_live).unwrap_or(player));
            }
            _ => {}
        }
        self.with_client(player, None, |client, moment| client.intend(intent, moment))
    }

    /// Tells a client something, and carries out what it asks.
    pub(super) fn with_client(
        &mut self,
        player: usize,
        from: Option<MessageOrigin>,
        tell: impl FnOnce(&mut Client, Moment),
    ) -> Verdict {
        let (name, here) = (self.name_of(player), self.place_of_client(player));
        let from = from.unwrap_or(MessageOrigin { machine: here, key: key_of(here), sent: self.now });
        let wants_games = self.machines[player].process.as_ref().is_some_and(|it| it.client.wants_games_nearby());
        let games = wants_games.then(|| self.games_near(here));
        let SimMachine { process: Some(process), counts, .. } = &mut self.machines[player] else { return Ok(()) };
        games.into_iter().for_each(|games| process.client.found_games_nearby(games));
        let (moment, held) = (process.moment(self.now), process.held_view());
        tell(&mut process.client, moment);
        let is_view_replaced = held != process.held_view();
        let outputs = process.client.outputs();
        process.wake_at = process.client.wake_at().map(|due| process.born + due.0);
        process.count_movement(&outputs, counts);
        let discards = outputs.iter().any(|output| matches!(output, ClientOutput::DiscardTicket));
        let reports = self.obey_client(player, outputs)?;
        let has_new_view = reports.iter().any(|report| matches!(report, ClientReport::Frame(_)));
        let has_stopped = reports.iter().any(|report| matches!(report, ClientReport::Link(LinkState::Closed(_))));
        reports.into_iter().try_for_each(|report| self.hear(player, report, from)).map_err(|it| it.of(name))?;
        let SimMachine { process: Some(process), tickets, style, .. } = &mut self.machines[player] else {
            return Ok(());
        };
        if let Some(history) = tickets.history_mut() {
            let detail = || format!("{name}: the view changed, and escaped the checks of a reported one");
            Invariant::FreshViews.demand(has_new_view || !is_view_replaced, detail)?;
            history.settle(&process.client.state().link, moment);
        }
        tickets.current.take_if(|_| discards);
        if has_stopped {
            return self.after_client_stopped(player);
        }
        let intents =
            if has_new_view && process.client.state().watch.is_none() { process.play(*style) } else { Vec::new() };
        intents.into_iter().try_for_each(|intent| self.order_client(player, intent))
    }

    /// The games that a machine's local network announces.
    fn games_near(&self, here: usize) -> Vec<MachineAddress> {
        self.announced_near(here).filter(|(_, presence)| *presence == LanPresence::Game).map(|(at, _)| at).collect()
    }

    /// What a machine finds by searching its local network for a key.
    pub(super) fn search_lan(&self, here: usize, key: Fingerprint) -> Option<MachineAddress> {
        self.announced_near(here).map(|(at, _)| at).find(|at| at.key == key)
    }

    fn announced_near(&self, here: usize) -> impl Iterator<Item = (MachineAddress, LanPresence)> {
        let routes = &self.network.routes;
        let near = (0..self.machines.len()).filter(move |&it| !routes.nodes[it].is_apart_from[here]);
        near.filter_map(|it| routes.find(key_of(it)).zip(self.machines[it].host()?.lan_presence()))
    }

    fn after_client_stopped(&mut self, player: usize) -> Verdict {
        let SimMachine { process: Some(process), tickets, visit, .. } = &mut self.machines[player] else {
            return Ok(());
        };
        let ClientState { link: LinkState::Closed(reason), seated, .. } = process.client.state() else { return Ok(()) };
        if visit.is_some() {
            self.after_ssh_client_stopped(player)
        } else if process.client.is_sent_on() || tickets.falls_back(reason, seated.is_some()) {
            self.begin_again(player)
        } else if process.client.state().has_failed_to_join() || is_players_own_act(reason) {
            self.exit_program(player, ProgramExit::Interrupt)
        } else {
            Ok(())
        }
    }

    /// Returns its reports, which are judged once the ticket that they bear on is stored.
    fn obey_client(
        &mut self,
        player: usize,
        outputs: Vec<ClientOutput>,
    ) -> Result<Vec<ClientReport>, InvariantViolation> {
        let (by, mut reports) = (SimDialler::Client(player), Vec::new());
        for output in outputs {
            match output {
                ClientOutput::Dial(link, request) => self.dial_for_client(player, link, request)?,
                ClientOutput::Send(link, lane, bytes) => {
                    let Some(id) = self.network.listeners_link(by, link) else { continue };
                    let dial = self.network.dial_of(id).filter(|dial| lane != Lane::Lossy && !dial.hop.is_local());
                    if let Some((dial, history)) = dial.zip(self.machines[player].tickets.history()) {
                        history.check_sent(dial.to.key, &bytes).map_err(|it| it.of(self.name_of(player)))?;
                    }
                    self.send(id, SimLinkEnd::Client, lane, bytes);
                }
                ClientOutput::Close(link) => {
                    if let Some(id) = self.network.listeners_link(by, link) {
                        self.network.close(id, SimLinkEnd::Client, self.now);
                    }
                }
                ClientOutput::StoreTicket(holder, urgency) => {
                    self.checker.note_claim(&holder);
                    if let SimMachine { process: Some(process), tickets, .. } = &mut self.machines[player] {
                        tickets.store(process.destination, holder, urgency, self.now);
                    }
                }
                ClientOutput::DiscardTicket => {}
                ClientOutput::ToOwnHost(message) => {
                    if let ToOwnHost::Attach { run, list: Some(list), .. } = &message
                        && list.host.at.key != key_of(player)
                    {
                        self.stand_by(player, *run, list)?;
                    }
                    self.within_processes.push_back((player, SimArrival::ToOwnHost(message)));
                }
                ClientOutput::Report(report) => reports.push(report),
            }
        }
        Ok(reports)
    }

    /// The first host is dialled as the player named it, and the process's own within the process.
    fn dial_for_client(&mut self, player: usize, link: LinkId, request: DialRequest) -> Verdict {
        let (here, routes) = (self.place_of_client(player), &self.network.routes);
        let Some(first) = self.machines[player].process.as_ref().map(|it| it.destination.address) else {
            return Ok(());
        };
        let DialRequest { transport, search_lan, to } = request;
        let named = to.filter(|to| to.key != first.key).unwrap_or(first);
        let own = routes.find(key_of(here)).filter(|own| own.key == named.key);
        let found = own.or_else(|| search_lan.then(|| self.search_lan(here, named.key))?);
        let SimMachine { process: Some(process), counts, .. } = &mut self.machines[player] else { return Ok(()) };
        *if transport == Transport::Tcp { &mut counts.tcp_dials } else { &mut counts.dials } +=
            u64::from(!link.is_call());
        process.found.extend(found.map(|found| (named.key, found)));
        let to = process.found.get(&named.key).copied().unwrap_or(named);
        let listener = routes.machine_at(to.socket).ok_or_else(|| Invariant::NoFault.broken("a dial to nowhere"))?;
        let dial = SimDial { by: SimDialler::Client(player), hop: SimHop { from: here, to: listener }, to, transport };
        self.network.dial(dial, link, self.now);
        Ok(())
    }

    fn hear(&mut self, player: usize, report: ClientReport, from: MessageOrigin) -> Verdict {
        if matches!(
            report,
            ClientReport::Link(LinkState::Closed(CloseReason::Refused(Refusal::Kicked | Refusal::Left)))
        ) {
            self.catch_checker_up(from.machine)?;
        }
        let (now, name, machine) = (self.now, self.name_of(player), &mut self.machines[player]);
        let Some(process) = &mut machine.process else { return Ok(()) };
        process.tap(&report);
        let (moment, seated) = (process.moment(now), process.client.state().seated.as_ref());
        let at = ClientReportContext { now, moment, from, is_first_welcome: !process.was_welcomed, seated };
        let histories = machine.tickets.history_mut().and_then(|it| Some((self.checker.runs.get_mut(&it.run)?, it)));
        let verdict = histories.map_or(Ok(()), |(run, client)| client.hear(&report, at, run));
        let watched =
            seated.filter(|_| matches!(report, ClientReport::Frame(_)) && process.client.state().watch.is_some());
        let verdict = verdict.and(watched.map_or(Ok(()), |seated| self.checker.check_watched(seated)));
        match report {
            ClientReport::Frame(_) => process.note_world_clock(now),
            ClientReport::OwnHost(OwnHostStatus::HasRival(_)) => _ = self.reached.insert(("host", "found_rival")),
            ClientReport::Successors { .. } | ClientReport::HostMoved { .. } | ClientReport::OwnHost(_) => {}
            ClientReport::InviteChanged => {}
            ClientReport::Hall => _ = self.reached.insert(("client", "hall")),
            ClientReport::Watching(_) => {
                machine.counts.welcomes += 1;
                self.reached.insert(("client", "watching"));
                self.note(name, "is let in to watch".to_owned());
            }
            ClientReport::Event(told) => {
                if let EventKind::Crew(CrewEventKind::HostMoved { .. }) = told.event.what {
                    let undone = machine.tickets.history().and_then(|it| it.undone_by_move).unwrap_or_default();
                    self.reached.insert(("move", if undone.is_zero() { "nothing_undone" } else { "play_undone" }));
                    machine.counts.moves += 1;
                }
                machine.told.push(told.text);
            }
            ClientReport::Joined { seat, .. } => {
                machine.seat = machine.tickets.history().map(|history| (history.run, seat));
                // A hosting player gets in despite a ban, and a copy of their ticket does not.
                self.checker.banned.extend(machine.seat.filter(|_| machine.banned_as.is_some()));
                (machine.seated_by, process.was_welcomed) = (Some(from.machine), true);
                machine.counts.welcomes += 1;
                self.quit_as_host.remove(name);
                self.seats_given_up.remove(name);
                let is_tcp = process.client.transport() == Some(Transport::Tcp);
                let transport = if is_tcp { "tcp" } else { "quic" };
                self.reached.insert(("transport", if machine.visit.is_some() { "ssh" } else { transport }));
                self.note(name, format!("is welcomed to seat {seat} by {}", self.name_of(from.machine)));
            }
            ClientReport::Recap(recap) => {
                machine.counts.recaps += 1;
                self.reached.insert(("client", "recap"));
                self.note(name, recap.lines.iter().map(|line| &*line.text).collect::<Vec<_>>().join(" / "));
            }
            ClientReport::ReplayFrame(..) => {
                machine.counts.replay_frames += 1;
                self.reached.insert(("client", "replay"));
            }
            ClientReport::ReplayEnd(lacks) => {
                machine.counts.replays += 1;
                machine.replay_lacks.clone_from(&lacks);
                self.note(name, format!("has the replay. {}", lacks.join(" ")));
            }
            ClientReport::Link(LinkState::Closed(ending)) => {
                let run = machine.tickets.history().map(|history| history.run);
                // A hosting player's own host lets them back in, as does a copy from before the kick. Another need not.
                let was_ordered = match ending {
                    CloseReason::Refused(Refusal::Banned) => machine.banned_as.is_some(),
                    CloseReason::Refused(Refusal::Kicked) => {
                        std::mem::replace(&mut machine.kicked_from, run) == run
                            && machine.tickets.history().is_some_and(|history| {
                                let run = self.checker.runs.get(&history.run);
                                history.was_granted_by(player)
                                    || run.is_some_and(|run| history.was_granted_before_kicks(run))
                            })
                    }
                    _ => false,
                };
                let judged =
                    self.checker.judge_ending(&ending, machine.tickets.history().filter(|_| !was_ordered), from);
                let is_void = matches!(
                    ending,
                    CloseReason::Refused(Refusal::BadToken | Refusal::SeatNotSaved | Refusal::Expired { .. })
                );
                let has_moved = process.has_handed_over && process.client.state().failed_hand_over.is_none();
                if ending == CloseReason::SteppedAway && has_moved {
                    self.quit_as_host.insert(name.to_owned());
                } else if is_void && machine.tickets.history().is_some() && !self.quit_as_host.contains(name) {
                    self.seats_lost.entry(name.to_owned()).or_insert(now);
                }
                self.reached.insert(("ending", ending.code()));
                self.note(name, format!("stops: {}", ending.code()));
                judged?;
            }
            ClientReport::Link(link) => {
                let word = LinkWord::from(&link);
                if std::mem::replace(&mut process.last_link, word) != word {
                    self.reached.insert(("client", word.into()));
                    self.note(name, format!("link is {word}"));
                }
            }
        }
        verdict
    }

    /// Every countdown against the seat clocks of one machine's host.
    pub(super) fn check_countdowns(&self, hosting: usize) -> Verdict {
        let Some(host) = self.machines[hosting].host() else { return Ok(()) };
        for (player, machine) in self.machines.iter().enumerate() {
            let (Some(process), Some(client)) = (&machine.process, machine.tickets.history()) else { continue };
            let (Some(outage), Some(run)) = (process.outage(), self.checker.runs.get(&client.run)) else { continue };
            let promised = outage.time_left(process.moment(self.now));
            // A client hears within moments that its host has stepped down, and shows no countdown until later.
            let is_shown = matches!(process.client.state().link, LinkState::Reserved(_));
            if is_shown || machine.seated_by == Some(hosting) {
                client.check_countdown(promised, run, hosting, host).map_err(|it| it.of(self.name_of(player)))?;
            }
        }
        Ok(())
    }
}

/// After any other ending the program stays open, with its host, and shows the player why.
pub(super) fn is_players_own_act(ending: &CloseReason) -> bool {
    matches!(ending, CloseReason::SteppedAway | CloseReason::Cancelled | CloseReason::Left)
}
