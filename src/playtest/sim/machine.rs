//! A player's machine: the ticket on its disk, and the client and screen of its process.

use std::time::Duration;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::network::{SimDelivery, SimLinkEnd, SimLinkEvent};
use super::tickets::SimTickets;
use super::{Sim, SimMessageStage, SimObservedMessage};
use crate::client::{
    BotPlayer, Client, ClientOutput, ClientReport, ClientState, DialFailure, Intent, JoinMode, JoinOptions, LinkState,
    Outage, SeatView, TicketBody, TicketWriteUrgency,
};
use crate::game::{Control, Phase, Pos, SeatId, walk};
use crate::playtest::checker::{ClientReportContext, InvariantViolation, SeatLossCause, Verdict};
use crate::playtest::scenario::{LinkWord, PlayStyle};
use crate::protocol::{CommandSeq, HaltReason, Moment, PlayerRequest, RunId, Tick, ToHost, Transport, VoteTopic};
use crate::ui::{PlayScreen, PlayerRole, Settings, Theme};

/// Every screen must be whole at this size.
const SCREEN: Rect = Rect::new(0, 0, 80, 24);
/// How often an idle player asks again to be counted as ready.
const IDLE_ASKS_EVERY_TICKS: u32 = 10;

#[derive(Default)]
pub struct SimClientMachine {
    pub tickets: SimTickets,
    /// The seat that it last held. The seat may have gone since.
    pub seat: Option<(RunId, SeatId)>,
    pub style: PlayStyle,
    pub counts: SimClientCounts,
    /// The events told, in the third person.
    pub told: Vec<String>,
    /// What the latest replay said of its missing parts.
    pub replay_lacks: Vec<String>,
    pub process: Option<SimClientProcess>,
}

#[derive(Clone, Copy, Default)]
pub struct SimClientCounts {
    /// By QUIC.
    pub dials: u64,
    pub tcp_dials: u64,
    pub welcomes: u64,
    pub recaps: u64,
    pub replay_frames: u64,
    /// Requests for a replay that were answered to the end.
    pub replays: u64,
    pub steps: u64,
    pub corrections: u64,
}

pub struct SimClientProcess {
    pub client: Client,
    pub screen: PlayScreen,
    bot: BotPlayer,
    /// Each process has a clock of its own, which starts at zero.
    pub born: Duration,
    pub wake_at: Option<Duration>,
    /// While it sleeps: what has arrived meanwhile.
    pub(super) asleep: Option<Vec<SimDelivery>>,
    /// Reports for the player's program. None are kept until it first asks.
    tapped: Option<Vec<ClientReport>>,
    was_welcomed: bool,
    last_link: LinkWord,
    predicted: Option<Pos>,
    last_step: CommandSeq,
}

impl SimClientMachine {
    pub fn state(&self) -> Option<&ClientState> {
        self.process.as_ref().map(|process| process.client.state())
    }

    pub fn seated(&self) -> Option<&SeatView> {
        self.state()?.seated.as_ref()
    }

    pub fn is_trying(&self) -> bool {
        self.state().is_some_and(|state| !matches!(state.link, LinkState::Closed(_)))
    }
}

impl SimClientProcess {
    pub fn new(client: Client, role: PlayerRole, watched_in: Option<Theme>, now: Duration) -> Self {
        let screen = PlayScreen::new(Settings::default(), watched_in.unwrap_or_default(), role);
        Self {
            client,
            // A watcher's status lines take some of the terminal.
            screen: if watched_in.is_some() { screen.compact() } else { screen },
            bot: BotPlayer::default(),
            born: now,
            wake_at: None,
            asleep: None,
            tapped: None,
            was_welcomed: false,
            last_link: LinkWord::Connecting,
            predicted: None,
            last_step: CommandSeq::default(),
        }
    }

    pub fn moment(&self, now: Duration) -> Moment {
        Moment(now - self.born)
    }

    pub fn is_asleep(&self) -> bool {
        self.asleep.is_some()
    }

    pub fn tap(&mut self, report: &ClientReport) {
        self.tapped.iter_mut().for_each(|reports| reports.push(report.clone()));
    }

    pub fn take_tapped(&mut self) -> Vec<ClientReport> {
        self.tapped.replace(Vec::new()).unwrap_or_default()
    }

    pub fn outage(&self) -> Option<Outage> {
        match self.client.state().link {
            LinkState::Interrupted(outage) | LinkState::Reserved(outage) | LinkState::Overdue(outage) => Some(outage),
            _ => None,
        }
    }

    /// Tells one view from the next, even of the same tick.
    fn held_view(&self) -> Option<(Tick, Moment)> {
        self.client.state().seated.as_ref().map(|seated| (seated.scene.tick, seated.received))
    }

    pub fn draw(&mut self, buffer: &mut Buffer, area: Rect, now: Duration) {
        let moment = self.moment(now);
        self.screen.draw(buffer, area, self.client.state(), moment);
    }

    pub fn screen_text(&mut self, now: Duration) -> String {
        let mut buffer = Buffer::empty(SCREEN);
        self.draw(&mut buffer, SCREEN, now);
        let rows = buffer.content.chunks(SCREEN.width.into());
        let text = |cells: &[ratatui::buffer::Cell]| cells.iter().map(|cell| cell.symbol()).collect::<String>();
        rows.map(|cells| text(cells).trim_end().to_owned() + "\n").collect()
    }

    /// The character moved on its player's screen either by a step just taken, or by a correction.
    fn count_movement(&mut self, outputs: &[ClientOutput], counts: &mut SimClientCounts) {
        let Some(SeatView { seat, scene, terrain, predicted, .. }) = &self.client.state().seated else { return };
        let is_driving = scene.view.hero(*seat).is_some_and(|hero| hero.control == Control::Player);
        let Some(before) = self.predicted.replace(*predicted).filter(|before| before != predicted && is_driving) else {
            return;
        };
        let newest_command = outputs.iter().rev().find_map(|output| match output {
            ClientOutput::Send(_, _, bytes) => match ToHost::decode(bytes) {
                Ok(ToHost::Input(input_packet)) => input_packet.commands.last().copied(),
                _ => None,
            },
            _ => None,
        });
        let step =
            newest_command.filter(|command| std::mem::replace(&mut self.last_step, command.number) < command.number);
        let step = step.and_then(|command| command.input.step);
        counts.steps += u64::from(step.is_some());
        counts.corrections += u64::from(step.is_none_or(|dir| walk(terrain, &scene.view, before, dir) != *predicted));
    }

    pub fn play(&mut self, style: PlayStyle) -> Vec<Intent> {
        let Some(seated @ SeatView { seat, scene, .. }) = &self.client.state().seated else { return Vec::new() };
        match style {
            PlayStyle::Bot => self.bot.play(seated),
            PlayStyle::Idle if scene.tick.0.is_multiple_of(IDLE_ASKS_EVERY_TICKS) => {
                let is_awaited = matches!(scene.view.progress.phase, Phase::Lobby | Phase::Camp)
                    || scene.roster.halt == Some(HaltReason::Gathering)
                    || scene.roster.member(*seat).is_some_and(|me| me.briefing.is_some());
                let is_unready = is_awaited && scene.roster.member(*seat).is_some_and(|me| !me.ready);
                is_unready.then_some(Intent::Ask(PlayerRequest::Ready(true))).into_iter().collect()
            }
            PlayStyle::Idle | PlayStyle::Scripted => Vec::new(),
        }
    }
}

impl Sim<'_> {
    pub(super) fn kill_client(&mut self, player: usize, lost_power: bool) {
        let machine = &mut self.machines[player];
        // A client that has stopped by itself waited for its last write.
        let now = if machine.is_trying() { self.now } else { self.now + Duration::from_secs(1) };
        if machine.is_trying() || lost_power {
            machine.tickets.interrupt(lost_power, &mut self.rng, now);
        }
        machine.process = None;
        self.network.abandon(Some(player), !lost_power, self.now);
    }

    /// Shows the machine's current ticket, if it has one.
    pub(super) fn start_client(&mut self, player: usize, mut options: JoinOptions) -> Verdict {
        self.network.abandon(Some(player), true, self.now);
        options.start = self.machines[player].tickets.holder().cloned().map_or(options.start, JoinMode::Ticket);
        let client = Client::new(options, self.entropy(), Moment::default());
        self.machines[player].process =
            Some(SimClientProcess::new(client, PlayerRole::Guest, self.watched_in, self.now));
        self.with_client(player, self.now, |_, _| {})
    }

    pub(super) fn deliver_to_client(&mut self, delivery: SimDelivery) -> Verdict {
        let Some(process) = &mut self.machines[delivery.player].process else { return Ok(()) };
        if let Some(arrived) = &mut process.asleep {
            arrived.push(delivery);
            return Ok(());
        }
        let (SimDelivery { player, link, packet, .. }, now) = (delivery, self.now);
        match packet {
            SimLinkEvent::Opened => self.with_client(player, now, |client, moment| client.opened(link, moment)),
            SimLinkEvent::Closed => self.with_client(player, now, |client, moment| client.closed(link, moment)),
            SimLinkEvent::DialFailed(error) => self.with_client(player, now, |client, moment| {
                client.dial_failed(link, DialFailure { sentence: error.to_string(), error }, moment);
            }),
            SimLinkEvent::Message(bytes, sent) => {
                self.with_client(player, sent, |client, moment| client.received(link, &bytes, moment))?;
                self.traffic.push(SimObservedMessage {
                    leg: SimMessageStage::Arrived,
                    player,
                    to: SimLinkEnd::Client,
                    bytes,
                });
                Ok(())
            }
        }
    }

    pub fn intend(&mut self, player: usize, intent: Intent) -> Verdict {
        match (&intent, self.machines[player].seat) {
            (Intent::Leave, Some((_, seat))) => self.checker.note(SeatLossCause::Leave(seat)),
            (Intent::Ask(PlayerRequest::Vote { motion: VoteTopic::Kick { seat }, yes: true }), _) => {
                self.checker.note(SeatLossCause::Kick(*seat));
            }
            _ => {}
        }
        self.with_client(player, self.now, |client, moment| client.intend(intent, moment))
    }

    /// Tells a client something, and carries out what it asks. `sent` is when the message in hand was.
    pub(super) fn with_client(
        &mut self,
        player: usize,
        sent: Duration,
        tell: impl FnOnce(&mut Client, Moment),
    ) -> Verdict {
        let SimClientMachine { process: Some(process), counts, .. } = &mut self.machines[player] else { return Ok(()) };
        let moment = process.moment(self.now);
        let held = process.held_view();
        tell(&mut process.client, moment);
        // A first view is exempt: it can be so late that it begins the outage itself.
        let is_view_replaced = held.is_some() && held != process.held_view();
        let outputs = process.client.outputs();
        process.wake_at = process.client.wake_at().map(|due| process.born + due.0);
        process.count_movement(&outputs, counts);
        let mut reports = Vec::new();
        let mut discards = false;
        for output in outputs {
            match output {
                ClientOutput::Dial(link, request) => {
                    let counts = &mut self.machines[player].counts;
                    *if request.transport == Transport::Tcp { &mut counts.tcp_dials } else { &mut counts.dials } += 1;
                    self.network.dial(player, link, request, self.now);
                }
                ClientOutput::Send(link, lane, bytes) => {
                    if let Some(host_link) = self.network.host_link(player, link) {
                        self.send(host_link, SimLinkEnd::Client, lane, bytes);
                    }
                }
                ClientOutput::Close(link) => {
                    if let Some(host_link) = self.network.host_link(player, link) {
                        self.network.close(host_link, SimLinkEnd::Client, self.now);
                    }
                }
                ClientOutput::StoreTicket(holder, kind) => self.store_ticket(player, holder, kind),
                ClientOutput::DiscardTicket => discards = true,
                ClientOutput::ToOwnHost(_) => {}
                ClientOutput::Report(report) => reports.push(report),
            }
        }
        let has_new_view = reports.iter().any(|report| matches!(report, ClientReport::Frame(_)));
        let has_stopped = reports.iter().any(|report| matches!(report, ClientReport::Link(LinkState::Closed(_))));
        let heard = reports.into_iter().try_for_each(|report| self.hear(player, report, sent));
        heard.map_err(|violation| self.blame(player, violation))?;
        if is_view_replaced && let Some(client_history) = self.machines[player].tickets.history() {
            client_history.check_replacement(sent).map_err(|violation| self.blame(player, violation))?;
        }
        let machine = &mut self.machines[player];
        if discards {
            machine.tickets.current = None;
        }
        let Some(process) = &mut machine.process else { return Ok(()) };
        let ClientState { link, seated, .. } = process.client.state();
        if let Some(history) = machine.tickets.history_mut() {
            history.settle(link, moment);
        }
        if let (LinkState::Closed(reason), true) = (link, has_stopped)
            && machine.tickets.falls_back(reason, seated.is_some())
        {
            let options = process.client.options_to_join_anew();
            return self.start_client(player, options);
        }
        let intents = if has_new_view { process.play(machine.style) } else { Vec::new() };
        intents.into_iter().try_for_each(|intent| self.intend(player, intent))
    }

    fn blame(&self, player: usize, violation: InvariantViolation) -> InvariantViolation {
        InvariantViolation {
            detail: format!("{}: {}", self.scenario.players[player].name(), violation.detail),
            ..violation
        }
    }

    fn store_ticket(&mut self, player: usize, holder: TicketBody, kind: TicketWriteUrgency) {
        self.checker.note_claim(&holder);
        self.machines[player].tickets.store(holder, kind, self.now);
    }

    fn hear(&mut self, player: usize, report: ClientReport, sent: Duration) -> Verdict {
        let (machine, now, name) = (&mut self.machines[player], self.now, self.scenario.players[player].name());
        let Some(process) = &mut machine.process else { return Ok(()) };
        process.tap(&report);
        let seated = process.client.state().seated.as_ref();
        let at = ClientReportContext {
            now,
            moment: process.moment(now),
            sent,
            is_first_welcome: !process.was_welcomed,
            seated,
        };
        let client_history =
            machine.tickets.history_mut().and_then(|it| Some((self.checker.runs.get_mut(&it.run)?, it)));
        let verdict =
            client_history.map_or(Ok(()), |(history, client_history)| client_history.hear(&report, at, history));
        match report {
            ClientReport::Frame(_) | ClientReport::InviteChanged => {}
            ClientReport::Successors { .. } | ClientReport::HostMoved { .. } | ClientReport::OwnHost(_) => {}
            ClientReport::Event(told) => machine.told.push(told.text),
            ClientReport::Joined { seat, .. } => {
                machine.seat = machine.tickets.history().map(|client_history| (client_history.run, seat));
                machine.counts.welcomes += 1;
                let is_tcp = process.client.transport() == Some(Transport::Tcp);
                self.reached.insert(("transport", if is_tcp { "tcp" } else { "quic" }));
                process.was_welcomed = true;
                self.note(name, format!("is welcomed to seat {seat}"));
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
                let judged = self.checker.judge_ending(&ending, machine.tickets.history(), self.server.host());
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

    pub(super) fn check_countdowns(&self) -> Verdict {
        for (player, machine) in self.machines.iter().enumerate() {
            let (Some(process), Some(client_history)) = (&machine.process, machine.tickets.history()) else { continue };
            let (Some(outage), Some(history)) = (process.outage(), self.checker.runs.get(&client_history.run)) else {
                continue;
            };
            if self.checker.is_sole_holder(client_history) {
                let promised = outage.time_left(process.moment(self.now));
                client_history.check_countdown(promised, history).map_err(|violation| self.blame(player, violation))?;
            }
        }
        Ok(())
    }
}
