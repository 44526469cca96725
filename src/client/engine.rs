//! The client's state, its timers, and what it sends.

use std::collections::{BTreeMap, VecDeque};
use std::mem::discriminant;
use std::sync::Arc;
use std::time::Duration;

use super::dial_schedule::DialUrgency;
use super::event_tracker::{EventTracker, add_to_feed};
use super::host_finder::HostFinder;
use super::link_monitor::LinkMonitor;
use super::prediction::MovePredictor;
use super::race::DialRace;
use super::recap::BeforeGap;
use super::record::RunRecord;
use super::replay::ReplayDownload;
use super::snapshots::SnapshotBuffer;
use super::{
    ClientOutput, ClientReport, ClientState, CloseReason, DialFailure, EventLine, Intent, JoinMode, JoinOptions,
    LineTone, LinkState, MoveMode, Outage, OutageCause, TicketBody,
};
use crate::game::{Action, Control, GameEventKind, Phase, SeatId, Terrain, interaction};
use crate::protocol::{
    ByeReason, COMMAND_LAPSES, ClientTraits, DialError, Event, EventKind, EventSeq, FIRST_CONTACT_WITHIN, Hello,
    INTERRUPTED_AFTER, InputPacket, LONG_OUTAGE, Lane, LinkId, MachineAddress, Moment, PlayerRequest, ProcessId,
    RESERVED_AFTER, RateLimiter, RoomSecret, SeatClaim, SeatRecord, Secret, StandbyReport, TALK_RATE, TICK, TerrainId,
    Tick, ToHost, ToOwnHost, Transport, VERSION, Wound, encode,
};

/// A little over a tick, so that while frames arrive, each input packet answers one.
const INPUT_EVERY: Duration = Duration::from_millis(60);
/// During an outage, input packets probe the old link. The first to get through ends the outage.
const PROBE_EVERY: Duration = Duration::from_millis(80);
/// In a long outage, and on TCP, where probes would only pile up behind the first.
const SLOW_PROBE_EVERY: Duration = Duration::from_millis(500);

pub struct Client {
    pub(super) options: JoinOptions,
    pub(super) holder: TicketBody,
    pub(super) state: ClientState,
    pub(super) race: DialRace,
    pub(super) link_monitor: LinkMonitor,
    pub(super) snapshots: SnapshotBuffer,
    pub(super) predictor: MovePredictor,
    pub(super) event_tracker: EventTracker,
    /// The latest map that the host sent, and its place in the run.
    pub(super) terrain: Option<(u8, Arc<Terrain>)>,
    /// The last event that had happened in the view shown.
    pub(super) last_event: Option<EventSeq>,
    /// From the latest welcome, so `None` until this process has had one.
    pub(super) room_secret: Option<RoomSecret>,
    pub(super) invite: Option<String>,
    /// What the host says this player had achieved, once their seat is released.
    pub(super) seat_record: Option<SeatRecord>,
    pub(super) host_is_restarting: bool,
    pub(super) host_is_moving: bool,
    pub(super) finder: HostFinder,
    /// The link of which the host in this process has been told.
    pub(super) attached_link: Option<LinkId>,
    /// It goes in the same packet as the next input.
    pub(super) unsent_ack: Option<StandbyReport>,
    pub(super) told_successors: (Vec<SeatId>, bool),
    /// While the player hands the game over: the host that it leaves, and until when they wait to leave too.
    pub(super) leaves_after_move: Option<(MachineAddress, Moment)>,
    /// Where the recap's chart is to begin, until it has come.
    pub(super) chart_wanted: Option<Tick>,
    pub(super) before_gap: Option<BeforeGap>,
    /// The latest that the host sent. They may begin before the gap does.
    pub(super) wounds: Vec<Wound>,
    pub(super) replay: ReplayDownload,
    /// When to ask for the autopilot again, because a command that was on its way may have taken the character back.
    repeat_autopilot_at: Option<Moment>,
    pub(super) last_input_sent: Moment,
    pub(super) out: Vec<ClientOutput>,
    /// The ticket as it was last handed out to be stored.
    kept: Option<TicketBody>,
    process: ProcessId,
    started: Moment,
    now: Moment,
    /// The latest of this outage, for each transport.
    dial_failures: BTreeMap<Transport, DialFailure>,
    talk: RateLimiter,
}

impl Client {
    /// `entropy` must be fresh for each client: its name on the wire and its claim on a seat follow from it.
    pub fn new(options: JoinOptions, entropy: Secret<32>, now: Moment) -> Self {
        let kept = if let JoinMode::Ticket(holder) = &options.start { Some(holder.clone()) } else { None };
        let holder = kept.clone().unwrap_or_else(|| TicketBody {
            room: options.room.clone(),
            name: options.name.clone(),
            secret: options.secret.unwrap_or_else(|| Secret::derive("join secret", &[&entropy.0])),
            seat: None,
        });
        let link = LinkState::Connecting { attempts: 0 };
        let mut client = Self {
            state: ClientState {
                link,
                seated: None,
                feed: VecDeque::new(),
                recap: None,
                story: Vec::new(),
                play_clock: Default::default(),
                own_host: Default::default(),
            },
            race: DialRace::default(),
            link_monitor: LinkMonitor::new(now),
            snapshots: SnapshotBuffer::default(),
            predictor: MovePredictor::default(),
            event_tracker: holder.seat.as_ref().map(EventTracker::resume).unwrap_or_default(),
            terrain: None,
            last_event: None,
            room_secret: None,
            invite: None,
            seat_record: None,
            host_is_restarting: false,
            host_is_moving: false,
            finder: HostFinder::default(),
            attached_link: None,
            unsent_ack: None,
            told_successors: Default::default(),
            leaves_after_move: None,
            chart_wanted: None,
            before_gap: None,
            wounds: Vec::new(),
            replay: ReplayDownload::default(),
            repeat_autopilot_at: None,
            last_input_sent: now,
            out: Vec::new(),
            process: ProcessId(u64::from_le_bytes(Secret::derive("process", &[&entropy.0]).0)),
            started: now,
            now,
            dial_failures: BTreeMap::new(),
            talk: RateLimiter::default(),
            options,
            holder,
            kept,
        };
        client.attach_own_host(None);
        client.advance(now);
        client
    }

    pub fn state(&self) -> &ClientState {
        &self.state
    }

    pub fn outputs(&mut self) -> Vec<ClientOutput> {
        self.out.extend(self.finder.outputs());
        std::mem::take(&mut self.out)
    }

    /// What admits this player to the room's next run, and anyone they invite.
    pub fn room_secret(&self) -> Option<RoomSecret> {
        self.room_secret
    }

    /// That of the link that holds the seat.
    pub fn transport(&self) -> Option<Transport> {
        self.race.bound_transport()
    }

    pub fn has_unplayed_commands(&self) -> bool {
        self.predictor.is_waiting()
    }

    /// What to add to the player's record, once the client has stopped.
    pub fn record(&self, ended_unix: u64) -> Option<RunRecord> {
        let LinkState::Closed(reason) = &self.state.link else { return None };
        RunRecord::of(reason, self.state.seated.as_ref(), self.seat_record.clone(), ended_unix)
    }

    /// Sets the invite that the screens show.
    pub fn show_invite(&mut self, invite: String) {
        self.invite = Some(invite);
    }

    /// How to join the same room as a newcomer.
    pub fn options_to_join_anew(&self) -> JoinOptions {
        let hero = self.state.seated.as_ref().and_then(|seated| seated.scene.view.hero(seated.seat));
        JoinOptions {
            room: self.holder.room.clone(),
            name: self.holder.name.clone(),
            class: hero.map(|hero| hero.class).or(self.options.class),
            invite: self.room_secret.or(self.options.invite),
            password: self.options.password.clone(),
            start: JoinMode::Fresh,
            host: self.options.host,
            attended: self.options.attended,
            follows_moves: self.options.follows_moves,
            named_host: None,
            last_token: self.holder.seat.as_ref().map(|seat| seat.token),
            secret: None,
        }
    }

    pub(super) fn is_closed(&self) -> bool {
        matches!(self.state.link, LinkState::Closed(_))
    }

    pub(super) fn is_live(&self) -> bool {
        self.state.link == LinkState::Live
    }

    /// `None` once the client has stopped for good.
    pub fn wake_at(&self) -> Option<Moment> {
        let step = self.state.seated.as_ref().and_then(|seated| self.predictor.wake_at(seated));
        let input = self.race.bound().map(|_| self.next_input_at(self.now));
        let timers = [step, input, Some(self.race.wake_at()), Some(self.link_monitor.last() + INTERRUPTED_AFTER)];
        let soonest = timers.into_iter().flatten().filter(|&due| due > self.now).min();
        (!self.is_closed()).then(|| soonest.into_iter().fold(self.now + INPUT_EVERY, Moment::min))
    }

    pub fn opened(&mut self, link: LinkId, now: Moment) {
        if link.is_call() {
            self.finder.calls.opened(link)
        } else {
            self.race.open(link, now, &mut self.out)
        }
        self.advance(now);
    }

    pub fn closed(&mut self, link: LinkId, now: Moment) {
        if link.is_call() {
            self.finder.calls.closed(link)
        } else {
            self.race.forget(link, now)
        }
        self.advance(now);
    }

    pub fn dial_failed(&mut self, link: LinkId, failure: DialFailure, now: Moment) {
        self.judge_link(now);
        if let Some(transport) = self.race.transport_of_attempt(link) {
            // Another machine may have been given the host's address, while the host holds the seat elsewhere.
            if matches!(failure.error, DialError::KeyChanged { .. }) && !self.seat_may_be_held(now) {
                self.end(CloseReason::HostKeyChanged(failure.sentence));
            } else {
                self.dial_failures.insert(transport, failure);
            }
        }
        self.closed(link, now);
    }

    fn seat_may_be_held(&self, now: Moment) -> bool {
        let Some(seat) = &self.holder.seat else { return false };
        match self.state.link {
            LinkState::Connecting { .. } => {
                now.since(self.started) < seat.allowance.duration().max(FIRST_CONTACT_WITHIN)
            }
            LinkState::Live | LinkState::Interrupted(_) | LinkState::Reserved(_) => true,
            LinkState::Overdue(_) | LinkState::Closed(_) => false,
        }
    }

    pub(super) fn forget_dial_failures(&mut self) {
        self.dial_failures.clear();
    }

    fn most_telling_failure(&self) -> Option<&DialFailure> {
        self.dial_failures.values().max_by_key(|failure| &failure.error)
    }

    pub fn advance(&mut self, now: Moment) {
        self.judge_link(now);
        if self.is_live() {
            self.catch_up(now);
            if self.repeat_autopilot_at.take_if(|due| *due <= now).is_some() {
                self.ask(PlayerRequest::Autopilot(true), now);
            }
        }
        if !self.is_closed() {
            self.watch_for_move(now);
        }
        if self.is_closed() {
            return;
        }
        self.race.target = self.host_address();
        let all_is_well = self.is_live() && self.race.bound().is_some();
        self.race.tidy(all_is_well, now, &mut self.out);
        if all_is_well {
            self.dial_failures.clear();
        } else {
            self.reconnect(now);
        }
        let may_walk = self.is_live() && now.since(self.link_monitor.last()) < COMMAND_LAPSES;
        let seated = self.state.seated.as_mut().filter(|_| may_walk);
        if seated.is_some_and(|seated| self.predictor.step_if_due(seated, self.link_monitor.pacer.path_is_full(), now))
            || now >= self.next_input_at(now)
        {
            self.send_input(now);
        }
        if self.holder.seat.is_some() {
            self.store_ticket(false);
        }
    }

    /// The one place where the link changes state, short of ending.
    pub(super) fn judge_link(&mut self, now: Moment) {
        let before = std::mem::replace(&mut self.now, now);
        if self.is_closed() {
            return;
        }
        if self.state.seated.is_none() {
            return self.judge_first_contact(now);
        }
        let (since, deadline) = (self.link_monitor.last(), self.link_monitor.promise);
        let cause = match (self.link_monitor.cause(now), self.most_telling_failure().map(|failure| &failure.error)) {
            _ if self.host_is_moving => OutageCause::HostMoving,
            _ if self.host_is_restarting => OutageCause::HostRestarting,
            (OutageCause::NothingHeard, Some(DialError::KeyChanged { .. })) => OutageCause::OtherKey,
            (OutageCause::NothingHeard, Some(DialError::Refused)) => OutageCause::PortClosed,
            (cause, _) => cause,
        };
        let outage = Outage { cause, since, deadline, attempts: self.race.attempts };
        let state = match now.since(since) {
            silence if silence < INTERRUPTED_AFTER && !self.host_is_restarting && !self.host_is_moving => {
                LinkState::Live
            }
            _ if now >= deadline => LinkState::Overdue(outage),
            silence if silence >= RESERVED_AFTER => LinkState::Reserved(outage),
            _ => LinkState::Interrupted(outage),
        };
        // On a slow link the very first view can already be too old.
        let was_in_touch = matches!(self.state.link, LinkState::Live | LinkState::Connecting { .. });
        if was_in_touch && state != LinkState::Live {
            self.link_monitor.interrupt();
            self.state.seated.iter_mut().for_each(|seated| self.predictor.release_keys(seated));
            if !self.event_tracker.owes_recap() {
                self.before_gap = self.state.seated.as_ref().and_then(BeforeGap::of);
            }
            let shown = self.state.seated.as_ref().map(|seated| seated.scene.tick);
            self.holder.seat.iter_mut().for_each(|seat| self.event_tracker.open_gap(since, shown, None, seat));
        }
        let counted = matches!(state, LinkState::Reserved(_))
            && outage.time_left(now).as_secs() != outage.time_left(before).as_secs();
        if counted || discriminant(&state) != discriminant(&self.state.link) {
            self.out.push(ClientOutput::Report(ClientReport::Link(state.clone())));
        }
        self.state.link = state;
    }

    /// With a ticket it is worth trying for as long as the seat could be held.
    fn judge_first_contact(&mut self, now: Moment) {
        let allowance = self.holder.seat.as_ref().map(|seat| seat.allowance.duration()).unwrap_or_default();
        let patience = allowance.max(FIRST_CONTACT_WITHIN * if self.kept.is_some() { 3 } else { 1 });
        if now.since(self.started) < patience {
            self.state.link = LinkState::Connecting { attempts: self.race.attempts };
        } else {
            self.end(match self.most_telling_failure().cloned() {
                Some(DialFailure { error: DialError::KeyChanged { .. }, sentence }) => {
                    CloseReason::HostKeyChanged(sentence)
                }
                Some(DialFailure { sentence, .. }) => CloseReason::Unreachable(sentence),
                None => CloseReason::Unreachable("The host did not answer. Try again.".to_owned()),
            });
        }
    }

    /// Sends the hello and starts the dials that are due.
    fn reconnect(&mut self, now: Moment) {
        if let Some(link) = self.race.link_to_greet(now) {
            self.store_ticket(false);
            let seq = self.link_monitor.next_seq(now, Duration::ZERO);
            let (room, process, claim) = (self.holder.room.clone(), self.process, self.claim());
            let client = ClientTraits { attended: self.options.attended, follows_moves: self.options.follows_moves };
            let hello = Hello { version: VERSION, room, process, seq, claim, client };
            self.out.push(ClientOutput::Send(link, Lane::Reliable, encode(&ToHost::Hello(Box::new(hello)))));
            self.race.hello_sent(link, seq, now);
        }
        if now >= self.race.wake_at() {
            self.race.dial(self.dial_urgency(now), now, &mut self.out);
        }
    }

    fn dial_urgency(&self, now: Moment) -> DialUrgency {
        // A restarting host has stopped the seat's clock, so its deadline says nothing.
        if matches!(self.state.link, LinkState::Overdue(_)) && !self.host_is_restarting {
            return DialUrgency::Overdue;
        }
        if now.since(self.link_monitor.last()) < LONG_OUTAGE {
            return DialUrgency::High;
        }
        let [jitter] = Secret::derive("jitter", &[&self.process.0.to_le_bytes(), &self.race.attempts.to_le_bytes()]).0;
        DialUrgency::Low { jitter: Duration::from_millis(jitter.into()) }
    }

    fn claim(&self) -> SeatClaim {
        let (TicketBody { secret, name, seat, .. }, options) = (self.holder.clone(), self.options.clone());
        match (seat, options.start) {
            (Some(seat), _) => {
                let terrain = self.terrain.as_ref().map(|(map, terrain)| TerrainId::of(*map, terrain));
                SeatClaim::Return {
                    run: seat.run,
                    token: seat.token,
                    cursor: self.event_tracker.cursor(&seat),
                    terrain,
                    epoch_ends: seat.epoch_ends,
                }
            }
            (None, JoinMode::Recover(code)) => SeatClaim::Recover { secret, code },
            (None, JoinMode::Fresh | JoinMode::Ticket(_)) => SeatClaim::Join {
                secret,
                name,
                class: options.class,
                invite: options.invite,
                password: options.password,
                last_token: options.last_token,
            },
        }
    }

    fn store_ticket(&mut self, is_last: bool) {
        if let Some(kind) = self.holder.write_over(self.kept.as_ref(), is_last) {
            self.kept = Some(self.holder.clone());
            self.out.push(ClientOutput::StoreTicket(self.holder.clone(), kind));
        }
    }

    /// When an input packet goes out even if nothing prompts one.
    fn next_input_at(&self, now: Moment) -> Moment {
        let interval = match now.since(self.link_monitor.last()) {
            _ if self.is_live() => INPUT_EVERY,
            silence if silence >= LONG_OUTAGE || self.transport() == Some(Transport::Tcp) => SLOW_PROBE_EVERY,
            _ => PROBE_EVERY,
        };
        self.last_input_sent + interval.max(self.link_monitor.input_pause())
    }

    /// On a full path this may send nothing. The next packet then carries the same commands.
    pub(super) fn send_input(&mut self, now: Moment) {
        let is_allowed = now.since(self.last_input_sent) >= self.link_monitor.input_pause();
        let Some(link) = self.race.bound().filter(|_| is_allowed) else { return };
        let (since_heard, was_deaf) = (self.link_monitor.since_heard(now), self.link_monitor.reported_not_hearing());
        let input_packet = InputPacket {
            seq: self.link_monitor.next_seq(now, since_heard),
            ack: self.snapshots.newest(),
            since_heard: since_heard.into(),
            round_trip: self.link_monitor.round_trip().into(),
            commands: self.predictor.commands_to_send(self.link_monitor.pacer.path_is_full()),
        };
        if was_deaf && !self.link_monitor.reported_not_hearing() {
            self.race.await_catch_up(self.link_monitor.round_trip() + TICK, now);
        }
        self.last_input_sent = now;
        let messages = [ToHost::Input(input_packet)].into_iter().chain(self.unsent_ack.take().map(ToHost::Standby));
        self.out.extend(messages.map(|message| ClientOutput::Send(link, Lane::Lossy, encode(&message))));
    }

    pub(super) fn send(&mut self, message: &ToHost) {
        self.out.extend(self.race.bound().map(|link| ClientOutput::Send(link, Lane::Reliable, encode(message))));
    }

    pub fn intend(&mut self, intent: Intent, now: Moment) {
        self.judge_link(now);
        let can_be_heard = self.is_live() && self.race.bound().is_some();
        self.repeat_autopilot_at.take_if(|_| intent != Intent::FetchReplay);
        if let (Intent::Steer(_) | Intent::Step(_), Some(seat), true) = (&intent, &mut self.holder.seat, can_be_heard) {
            seat.following = intent == Intent::Steer(MoveMode::FollowCart);
        }
        match (intent, self.state.seated.as_mut().filter(|_| can_be_heard)) {
            (Intent::FetchReplay, _) => self.replay.wanted = self.replay.wanted.saturating_add(1),
            (Intent::RetryNow, _) => self.race.hurry(now),
            (Intent::OwnHost(order), _) => self.order_own_host(order, now),
            // A goodbye that may or may not arrive would leave the player unsure of their seat.
            (Intent::StepAway | Intent::Leave, None) => self.end(CloseReason::Cancelled),
            (Intent::StepAway | Intent::Leave, Some(seated))
                if matches!(seated.scene.view.progress.phase, Phase::Ended(_)) =>
            {
                self.say_goodbye(ByeReason::StepAway, CloseReason::RunEnded);
            }
            (Intent::StepAway, Some(_)) => self.say_goodbye(ByeReason::StepAway, CloseReason::SteppedAway),
            (Intent::Leave, Some(_)) => self.say_goodbye(ByeReason::Leave, CloseReason::Left),
            (_, None) => {}
            (Intent::Steer(course), Some(seated)) => {
                self.predictor.steer(course, seated);
                let hero = seated.scene.view.hero(seated.seat);
                // Beside the cart this takes no step, and it is a step that takes the character back.
                if course == MoveMode::FollowCart && hero.is_some_and(|hero| hero.control == Control::Autopilot) {
                    self.ask(PlayerRequest::Autopilot(false), now);
                }
            }
            (Intent::Step(dir), Some(seated)) => self.predictor.tap(dir, seated),
            (Intent::Act(action), Some(seated)) => {
                // Walking on would break off the work that the key starts.
                if action == Action::Interact && interaction(&seated.scene.view, seated.seat).is_some() {
                    self.predictor.steer(MoveMode::Still, seated);
                }
                self.predictor.act(action, seated);
                self.send_input(now);
            }
            (Intent::Ask(request), Some(seated)) => {
                if request == PlayerRequest::Autopilot(true) {
                    self.repeat_autopilot_at = self.predictor.is_waiting().then_some(now + COMMAND_LAPSES + TICK);
                    self.predictor.release_keys(seated);
                }
                self.ask(request, now);
            }
        }
        self.advance(now);
    }

    fn ask(&mut self, request: PlayerRequest, now: Moment) {
        let Some(tick) = self.state.seated.as_ref().map(|seated| seated.scene.tick) else { return };
        if !request.is_talk() || self.talk.allows(TALK_RATE, now) {
            return self.send(&ToHost::Ask { request, tick });
        }
        let text = "Not sent: that was too many at once. Wait a second.".to_owned();
        let what = EventKind::Game(GameEventKind::Hint { text: text.clone() });
        let event = Event { seq: EventSeq(0), tick, what, who: None, other: None };
        add_to_feed(EventLine { event, text, tone: LineTone::Hint }, &mut self.state);
    }

    pub(super) fn say_goodbye(&mut self, reason: ByeReason, ending: CloseReason) {
        let bye = encode(&ToHost::Bye(reason));
        self.out.extend(self.race.bound().map(|link| ClientOutput::Send(link, Lane::Last, bye)));
        self.end(ending);
    }

    pub(super) fn end(&mut self, ending: CloseReason) {
        if self.is_closed() {
            return;
        }
        self.race.close_all(&mut self.out);
        self.finder.stop();
        self.out.push(ClientOutput::ToOwnHost(ToOwnHost::Detach));
        if ending.voids_ticket(self.holder.seat.is_some(), self.room_secret.is_some()) {
            self.out.push(ClientOutput::DiscardTicket);
        } else if self.holder.seat.is_some() {
            self.store_ticket(true);
        }
        self.state.link = LinkState::Closed(ending);
        self.out.push(ClientOutput::Report(ClientReport::Link(self.state.link.clone())));
    }

    /// Whether a frame should be answered now rather than by the timer.
    pub(super) fn owes_input(&self, now: Moment) -> bool {
        now.since(self.last_input_sent) >= TICK / 2 || self.link_monitor.reported_not_hearing()
    }
}
