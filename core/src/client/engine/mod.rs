//! [`Client`] passes news between its parts. This file has the timers and the player's intents.

mod inbox;
mod visit;

use std::mem::discriminant;
use std::sync::Arc;
use std::time::Duration;

use super::event_tracker::add_to_feed;
use super::gap::GapTracker;
use super::host_finder::HostFinder;
use super::link::HostLink;
use super::own_host::OwnHostRelay;
use super::prediction::MovePredictor;
use super::reach::ReachSurvey;
use super::record::RunRecord;
use super::requests::RequestPacer;
use super::scenes::SceneSources;
use super::seat::SeatHolder;
use super::{
    ClientOutput, ClientReport, ClientState, CloseReason, DialFailure, Intent, JoinOptions, LinkState, MoveMode,
    MovedRun, SeatView, ShownInvite,
};
use crate::game::{Action, Control, SeatId};
use crate::protocol::{
    ByeReason, COMMAND_LAPSES, DialError, EventSeq, Fingerprint, FromOwnHost, HANDBACK_WITHIN, HICCUP_LASTS,
    HaltReason, InputPacket, LEASE, Lane, LinkId, MachineAddress, Moment, OwnHostOrder, PlayerRequest, ProcessId,
    Refusal, RoomSecret, RunSetting, Secret, ToHost, ToOwnHost, Transport, VoterList, WaitReason, encode,
};

/// The search for a new host begins just before one can have been elected, so that the question is already waiting.
const SEARCH_AFTER: Duration = LEASE;
/// A running client wakes several times within this.
const SLEPT_AFTER: Duration = Duration::from_millis(500);

#[derive(Default)]
struct VisitProgress {
    /// When the hall last came, and when it was last asked for.
    hall_heard: Moment,
    hall_asked: Moment,
    /// The last event told, and the last that had happened in the view shown.
    told: EventSeq,
    shown: EventSeq,
}

pub struct Client {
    state: ClientState,
    link: HostLink,
    seat: SeatHolder,
    scenes: SceneSources,
    gap: GapTracker,
    predictor: MovePredictor,
    requests: RequestPacer,
    finder: HostFinder,
    reach: ReachSurvey,
    own_host: OwnHostRelay,
    visit: VisitProgress,
    /// The player was following the cart when the link went, and has had no view since.
    was_following: bool,
    /// The run has changed its host in this outage.
    has_moved: bool,
    now: Moment,
    out: Vec<ClientOutput>,
}

impl Client {
    /// `entropy` must be fresh for each client: its name on the wire and its claim on a seat follow from it.
    pub fn new(options: JoinOptions, entropy: Secret<32>, now: Moment) -> Self {
        let process = ProcessId(u64::from_le_bytes(Secret::derive("process", &[&entropy.0]).0));
        let mut client = Self {
            state: ClientState::connecting(&options),
            link: HostLink::new(process, now),
            seat: SeatHolder::new(options, process, entropy, now),
            scenes: SceneSources::default(),
            gap: GapTracker::default(),
            predictor: MovePredictor::default(),
            requests: RequestPacer::default(),
            finder: HostFinder::default(),
            reach: ReachSurvey::new(),
            own_host: OwnHostRelay::default(),
            visit: VisitProgress::default(),
            was_following: false,
            has_moved: false,
            now,
            out: Vec::new(),
        };
        client.seat.held().into_iter().for_each(|seat| client.gap.resume(seat));
        client.introduce_own_host();
        client.advance(now);
        client
    }

    pub fn state(&self) -> &ClientState {
        &self.state
    }

    pub fn outputs(&mut self) -> Vec<ClientOutput> {
        self.out.extend(self.finder.outputs().chain(self.reach.outputs()));
        std::mem::take(&mut self.out)
    }

    /// What admits this player to the room's next run, and anyone they invite.
    pub fn room_secret(&self) -> Option<RoomSecret> {
        self.seat.room_secret()
    }

    /// The transport of the link that holds the seat.
    pub fn transport(&self) -> Option<Transport> {
        self.link.transport()
    }

    /// The machine that hosts the run, once a list of voters has named one.
    pub fn host_address(&self) -> Option<MachineAddress> {
        self.seat.voters().map(|list| list.host.at).or(self.seat.sent_on_to())
    }

    /// The machine that is likeliest to host the run next.
    pub fn next_host(&self) -> Option<MachineAddress> {
        Some(self.seat.voters()?.successors.first()?.at)
    }

    /// Whether the client stopped because its crew's next run is at `host_address`, where it should join instead.
    pub fn is_sent_on(&self) -> bool {
        self.seat.sent_on_to().is_some()
    }

    /// Call it before the first link opens. The player's key is proved to this host, until a list names another.
    pub fn set_first_host(&mut self, key: Fingerprint) {
        self.seat.set_first_host(key);
    }

    /// Whether the driver should now call `found_games_nearby`.
    pub fn wants_games_nearby(&self) -> bool {
        self.seat.voters().is_some() && self.finder.wants_games_nearby(self.now)
    }

    /// The hosts that the local network announces at present.
    pub fn found_games_nearby(&mut self, games: Vec<MachineAddress>) {
        if let Some((seat, list)) = self.seat.held().zip(self.seat.voters()) {
            self.finder.ask_strangers(games, seat, list, self.now);
        }
    }

    pub fn has_unplayed_commands(&self) -> bool {
        self.predictor.is_waiting()
    }

    /// What to add to the player's record, once the client has stopped.
    pub fn record(&self, ended_unix: u64) -> Option<RunRecord> {
        self.seat.record(&self.state, ended_unix)
    }

    /// Sets the invite that the screens show.
    pub fn show_invite(&mut self, invite: ShownInvite) {
        self.seat.show_invite(invite);
    }

    /// How to join the same room as a newcomer.
    pub fn options_to_join_anew(&self) -> JoinOptions {
        self.seat.options_to_join_anew(&self.state)
    }

    fn is_closed(&self) -> bool {
        matches!(self.state.link, LinkState::Closed(_))
    }

    fn is_live(&self) -> bool {
        self.state.link == LinkState::Live
    }

    /// `None` once the client has stopped for good.
    pub fn wake_at(&self) -> Option<Moment> {
        let step = self.state.seated.as_ref().and_then(|seated| self.predictor.wake_at(seated));
        let link = self.link.wake_at(&self.state.link, self.now);
        (!self.is_closed()).then(|| step.filter(|&due| due > self.now).map_or(link, |due| due.min(link)))
    }

    pub fn opened(&mut self, link: LinkId, now: Moment) {
        self.judge_link(now);
        if !link.is_call() {
            self.link.opened(link, now, &mut self.out)
        } else if !self.reach.opened(link, now) {
            self.finder.opened(link, now)
        }
        self.advance(now);
    }

    pub fn closed(&mut self, link: LinkId, now: Moment) {
        if link.is_call() {
            self.finder.closed(link);
            self.reach.closed(link)
        } else {
            self.link.closed(link, now)
        }
        self.advance(now);
    }

    pub fn dial_failed(&mut self, link: LinkId, failure: DialFailure, now: Moment) {
        self.judge_link(now);
        // Another machine may have been given the host's address, while the host holds the seat elsewhere.
        let is_other_key = self.link.knows(link) && matches!(failure.error, DialError::KeyChanged { .. });
        if is_other_key && !self.seat.may_be_held(&self.state.link, now) {
            self.end(CloseReason::HostKeyChanged(failure.sentence));
        } else {
            self.link.dial_failed(link, failure);
        }
        self.closed(link, now);
    }

    pub fn advance(&mut self, now: Moment) {
        self.judge_link(now);
        if self.is_live() && self.is_visiting() {
            self.keep_visit_up(now);
        } else if self.is_live() {
            self.catch_up(now);
            if self.seat.take_daily_choice() {
                self.ask(PlayerRequest::Set(RunSetting::Daily(true)), now);
            }
            self.requests.take_due_repeat(now).into_iter().for_each(|request| self.ask(request, now));
        }
        if !self.is_closed() {
            self.watch_for_move(now);
        }
        if self.is_closed() {
            return;
        }
        if self.link.tidy(&self.state.link, self.host_address(), now, &mut self.out) {
            self.reconnect(now);
        }
        let may_walk = self.is_live() && now.since(self.link.last_contact()) < COMMAND_LAPSES;
        let seated = self.state.seated.as_mut().filter(|_| may_walk);
        if seated.is_some_and(|seated| self.predictor.step_if_due(seated, self.link.path_is_full(), now))
            || now >= self.link.next_input_at(&self.state.link, now) && self.state.hall.is_none()
        {
            self.send_input(now);
        }
        if self.seat.held().is_some() {
            self.seat.store(false, &mut self.out);
        }
    }

    /// This is the one place where the link changes state, short of ending.
    fn judge_link(&mut self, now: Moment) {
        let before = std::mem::replace(&mut self.now, now);
        if self.is_closed() {
            return;
        } else if now.since(before) >= SLEPT_AFTER {
            self.link.note_sleep();
        }
        match self.judge_visit(now) {
            Some(LinkState::Closed(ending)) => return self.end(ending),
            Some(state) => return self.set_link_state(state, false),
            None => {}
        }
        let Some((seated, seat)) = self.state.seated.as_mut().zip(self.seat.held_mut()) else {
            (self.state.link, self.state.wait) = (self.link.connecting(), self.seat.wait_reason(now));
            if !self.seat.awaits_first_contact(now) {
                let waited =
                    |reason: WaitReason| CloseReason::Unreachable(format!("{} Try again later.", reason.sentence()));
                self.end(self.state.wait.map_or_else(|| self.link.why_unreached(), waited));
            }
            return;
        };
        let state = self.link.judge(&self.state.link, seated.age(now), now);
        // On a slow link the very first view can already be too old.
        let was_in_touch = matches!(self.state.link, LinkState::Live | LinkState::Connecting { .. });
        if was_in_touch && state != LinkState::Live {
            self.link.interrupt();
            (self.was_following, self.has_moved) = (seated.course == MoveMode::FollowCart, self.link.is_host_moving());
            self.predictor.suspend(seated);
            self.gap.open(self.link.last_contact(), seated, seat);
        }
        // A player who sees the game has not lost track of it, even if the host cannot hear them for a while.
        let is_lost = seated.age(now) >= HICCUP_LASTS || now.since(self.link.last_contact()) >= HANDBACK_WITHIN;
        if is_lost {
            self.predictor.release_keys(seated);
        }
        if is_lost || self.gap.is_catching_up(now) && state != LinkState::Live {
            self.gap.begin_catching_up(now);
        }
        // The world stood still for the move, so the player has missed nothing and goes on as they were.
        let is_counting_in = matches!(seated.scene.roster.halt, Some(HaltReason::CountIn { .. }));
        let follows_on = state == LinkState::Live && std::mem::take(&mut self.was_following) && self.has_moved;
        if follows_on && is_counting_in {
            self.predictor.steer(MoveMode::FollowCart, seated);
            self.ask(PlayerRequest::Autopilot(false), now);
        }
        let has_counted_down = matches!(state, LinkState::Reserved(outage)
            if outage.time_left(now).as_secs() != outage.time_left(before).as_secs());
        self.set_link_state(state, has_counted_down);
    }

    fn set_link_state(&mut self, state: LinkState, has_counted_down: bool) {
        if has_counted_down || discriminant(&state) != discriminant(&self.state.link) {
            self.report(ClientReport::Link(state.clone()));
        }
        self.state.link = state;
    }

    /// Sends the hello and starts the dials that are due.
    fn reconnect(&mut self, now: Moment) {
        if let Some((link, seq)) = self.link.take_due_hello(now) {
            self.seat.store(false, &mut self.out);
            let hello = self.seat.hello(seq, |seat| self.gap.cursor(seat), self.scenes.terrain_id());
            self.out.push(ClientOutput::Send(link, Lane::Reliable, encode(&ToHost::Hello(Box::new(hello)))));
        }
        self.link.dial(&self.state.link, now, &mut self.out);
    }

    /// Gives the player their recap and replay once the missed events are in, and says goodbye if the run is over.
    fn catch_up(&mut self, now: Moment) {
        let Some(seat) = self.seat.held_mut() else { return };
        if self.state.seated.as_ref().is_some_and(SeatView::has_ended) {
            self.own_host.tell_end(seat, &mut self.out);
        }
        if self.gap.close(seat, &mut self.state, self.link.is_stalling(now), now, &mut self.out) {
            self.send(self.gap.chart_request());
        }
        if self.link.bound().is_some() {
            let request = self.gap.fetch_replay(&mut self.state.recap, self.scenes.terrain(), &mut self.out);
            self.send(request);
        }
        if self.gap.has_told_end(&self.state, self.seat.options().attended, now) {
            self.say_goodbye(ByeReason::StepAway, CloseReason::RunEnded);
        }
    }

    fn watch_for_move(&mut self, now: Moment) {
        let is_in_doubt = self.link.is_host_moving()
            || self.state.seated.as_ref().is_none_or(|seated| seated.scene.roster.halt == Some(HaltReason::CutOff))
            || now.since(self.link.last_contact()) >= SEARCH_AFTER
                && !self.link.is_awaited(now)
                && !self.link.is_queued(now);
        self.finder.is_live = self.is_live();
        match (self.seat.held(), self.seat.voters(), &self.seat.options().last_run) {
            (Some(seat), Some(list), _) if is_in_doubt => self.finder.search(seat, list, self.named_host(), now),
            (None, _, Some((run, list))) => self.finder.search_next(*run, list, now),
            _ => self.finder.stop(),
        }
        self.link.note_search(self.finder.is_calling());
        let has_left_home = self.link.is_host_moving() && self.seat.held().is_some_and(|seat| seat.last_host.is_none());
        self.state.moved_run = self.seat.moved_run(now).or(has_left_home.then(MovedRun::default));
        let link = self.link.bound().filter(|_| self.is_live() && self.seat.options().is_installed);
        let report = link.zip(self.seat.voters()).and_then(|(link, list)| self.reach.advance(list, link, now));
        self.send(report.map(ToHost::Reach));
        if self.own_host.take_due_leave(self.host_address().filter(|_| self.is_live()), now) {
            self.intend(Intent::StepAway, now);
        } else if self.own_host.take_overdue_move(now) {
            self.state.failed_hand_over = Some((now, "no other computer took the run in time".to_owned()));
        }
    }

    /// The host at the address that the player gave. It counts only until they have a view of their ticket's run.
    fn named_host(&self) -> Option<Fingerprint> {
        self.seat.options().named_host.filter(|_| self.state.seated.is_none())
    }

    fn follow(&mut self, list: Arc<VoterList>, accepts_other_branch: bool, now: Moment) {
        if self.seat.send_on(&list) {
            self.end(CloseReason::Refused(Refusal::Moved { to: list.host.at.socket }));
        } else if self.seat.follow(list, accepts_other_branch) {
            self.has_moved = true;
            self.finder.stop();
            self.link.change_host(now, &mut self.out);
        }
    }

    /// Call it when a host has just been started in this process.
    pub fn introduce_own_host(&mut self) {
        if let Some(seat) = self.seat.held() {
            self.own_host.introduce(seat, self.link.bound(), &mut self.out);
        }
    }

    pub fn from_own_host(&mut self, message: FromOwnHost, now: Moment) {
        match message {
            FromOwnHost::Report(report) => {
                let message = self.own_host.pass_on(report);
                self.send(message);
            }
            FromOwnHost::TookOver(list) => {
                if self.host_address().is_some_and(|host| host.key != list.host.at.key) {
                    self.follow(list, true, now);
                }
            }
            FromOwnHost::CannotHandOver(cause) => {
                self.own_host.leave_after_move(None, now);
                self.state.failed_hand_over = Some((now, cause));
            }
            FromOwnHost::Status(status) => {
                if std::mem::replace(&mut self.state.own_host, status) != status {
                    self.report(ClientReport::OwnHost(status));
                }
            }
        }
        self.advance(now);
    }

    pub fn intend(&mut self, intent: Intent, now: Moment) {
        self.judge_link(now);
        if self.is_visiting() {
            self.intend_as_visitor(intent, now);
            return self.advance(now);
        }
        let can_be_heard = self.is_live() && self.link.bound().is_some();
        if intent != Intent::FetchReplay {
            self.requests.cancel_repeat();
        }
        if let (Intent::Steer(_) | Intent::Step(_), Some(seat), true) = (&intent, self.seat.held_mut(), can_be_heard) {
            seat.following = intent == Intent::Steer(MoveMode::FollowCart);
        }
        match (intent, self.state.seated.as_mut().filter(|_| can_be_heard)) {
            (Intent::FetchReplay, _) => self.gap.want_replay(),
            (Intent::RetryNow, _) => self.link.retry_now(now),
            (Intent::WatchNext(_), _) => {}
            (Intent::Mute(seat, is_muted), _) => self.mute(seat, is_muted),
            (Intent::OwnHost(order), Some(_)) if !self.state.own_host.is_hosting() => {
                self.send(Some(ToHost::Order(order)));
            }
            (Intent::OwnHost(order), _) => {
                if order == OwnHostOrder::HandOver && self.state.own_host.is_hosting() {
                    self.own_host.leave_after_move(self.host_address(), now);
                }
                self.out.push(ClientOutput::ToOwnHost(ToOwnHost::Order(order)));
            }
            // A goodbye that may or may not arrive would leave the player unsure of their seat.
            (Intent::StepAway | Intent::Leave, None) => self.end(CloseReason::Cancelled),
            (Intent::StepAway | Intent::Leave, Some(seated)) if seated.has_ended() => {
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
                if action == Action::Interact && seated.interaction().is_some() {
                    self.predictor.stop_for_work(seated);
                }
                self.predictor.act(action, seated);
                self.send_input(now);
            }
            (Intent::Ask(request), Some(seated)) => {
                if request == PlayerRequest::Autopilot(true) {
                    if self.predictor.is_waiting() {
                        self.requests.repeat_autopilot(now);
                    }
                    self.predictor.release_keys(seated);
                }
                self.ask(request, now);
            }
        }
        self.advance(now);
    }

    fn mute(&mut self, seat: SeatId, is_muted: bool) {
        let state = &mut self.state;
        let Some(name) = state.seated.as_ref().and_then(|it| Some(it.scene.roster.member(seat)?.name.clone())) else {
            return;
        };
        state.muted.retain(|muted| *muted != name);
        state.muted.extend(is_muted.then_some(name));
        state.feed = state.feed.iter().filter(|told| !state.has_muted(&told.event)).cloned().collect();
    }

    fn ask(&mut self, request: PlayerRequest, now: Moment) {
        let Some(seated) = &self.state.seated else { return };
        match self.requests.message(request, seated.scene.tick, now) {
            Ok(message) => self.send(Some(message)),
            Err(line) => add_to_feed(*line, &mut self.state),
        }
    }

    fn send_input(&mut self, now: Moment) {
        let commands = self.predictor.commands_to_send(self.link.path_is_full());
        if !commands.is_empty() {
            self.gap.end_catching_up(now);
        }
        let (ack, is_catching_up) = (self.scenes.newest(), self.gap.is_catching_up(now));
        if self.link.send_input(InputPacket { ack, is_catching_up, commands, ..Default::default() }, now, &mut self.out)
            && let Some(ack) = self.own_host.take_ack()
        {
            self.link.send(Lane::Lossy, &ack, &mut self.out);
        }
    }

    fn send(&mut self, message: Option<ToHost>) {
        message.into_iter().for_each(|message| self.link.send(Lane::Reliable, &message, &mut self.out));
    }

    fn report(&mut self, report: ClientReport) {
        self.out.push(ClientOutput::Report(report));
    }

    fn say_goodbye(&mut self, reason: ByeReason, ending: CloseReason) {
        self.link.send(Lane::Last, &ToHost::Bye(reason), &mut self.out);
        self.end(ending);
    }

    fn end(&mut self, ending: CloseReason) {
        if self.is_closed() {
            return;
        }
        self.link.close_all(&mut self.out);
        self.finder.stop();
        self.reach.stop();
        let refusal = if let CloseReason::Refused(refusal) = &ending { Some(refusal.clone()) } else { None };
        let list = self.seat.voters().cloned();
        self.out.push(ClientOutput::ToOwnHost(ToOwnHost::Detach { refusal, list }));
        self.seat.close(&ending, &mut self.out);
        self.state.link = LinkState::Closed(ending);
        self.report(ClientReport::Link(self.state.link.clone()));
    }
}
