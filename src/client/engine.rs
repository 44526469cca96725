//! The client's state, its timers, and what it sends.

use std::collections::VecDeque;
use std::mem::discriminant;
use std::sync::Arc;
use std::time::Duration;

use super::chronicle::{Chronicle, add_to_feed};
use super::contact::Contact;
use super::race::Race;
use super::sheets::Sheets;
use super::steering::Steering;
use super::{
    Course, DialFault, Ending, Holder, Intent, LinkState, Options, Outage, Output, Report, Silence, Situation, Start,
    Told, Tone,
};
use crate::game::{Action, Control, Terrain, interaction};
use crate::protocol::{
    Claim, CrewNews, DIAL_AFTER_DEADLINE_EVERY, DIAL_EVERY, DIALS_THIN_AFTER, Event, FIRST_CONTACT_WITHIN, Farewell,
    Happening, Hello, INTERRUPTED_AFTER, Lane, Limiter, LinkId, Moment, Notation, ORDER_LAPSES, ProcessId, Pulse,
    RESERVED_AFTER, Request, RoomSecret, Secret, Seq, TALK_RATE, THIN_DIAL_EVERY, TICK, Tick, ToHost, VERSION, encode,
};

/// A little over a tick, so that while frames arrive it is they that prompt each pulse.
const PULSE_EVERY: Duration = Duration::from_millis(60);

pub struct Client {
    pub(super) options: Options,
    pub(super) holder: Holder,
    pub(super) situation: Situation,
    pub(super) race: Race,
    pub(super) contact: Contact,
    pub(super) sheets: Sheets,
    pub(super) steering: Steering,
    pub(super) chronicle: Chronicle,
    /// The latest map that the host sent, and its place in the run.
    pub(super) terrain: Option<(u8, Arc<Terrain>)>,
    /// The last event that had happened in the view shown.
    pub(super) last_event: Seq,
    /// From the latest welcome, so `None` until this process has had one.
    pub(super) room_secret: Option<RoomSecret>,
    pub(super) invite: Option<String>,
    pub(super) host_is_restarting: bool,
    /// Where the recap's strip is to begin, until it has come.
    pub(super) strip_wanted: Option<Tick>,
    pub(super) last_pulse: Moment,
    pub(super) out: Vec<Output>,
    kept: Option<Holder>,
    process: ProcessId,
    started: Moment,
    now: Moment,
    dial_fault: Option<String>,
    talk: Limiter,
}

impl Client {
    /// `entropy` must be fresh for each client: its name on the wire and its claim on a seat follow from it.
    pub fn new(options: Options, entropy: Secret<32>, now: Moment) -> Self {
        let kept = if let Start::Ticket(holder) = &options.start { Some(holder.clone()) } else { None };
        let holder = kept.clone().unwrap_or_else(|| Holder {
            room: options.room.clone(),
            name: options.name.clone(),
            secret: Secret::derive("join secret", &[&entropy.0]),
            seat: None,
        });
        let link = LinkState::Connecting { attempts: 0 };
        let mut client = Self {
            situation: Situation { link, seated: None, feed: VecDeque::new(), recap: None, story: Vec::new() },
            race: Race::default(),
            contact: Contact::new(now),
            sheets: Sheets::default(),
            steering: Steering::default(),
            chronicle: holder.seat.as_ref().map(Chronicle::resume).unwrap_or_default(),
            terrain: None,
            last_event: Seq::default(),
            room_secret: None,
            invite: None,
            host_is_restarting: false,
            strip_wanted: None,
            last_pulse: now,
            out: Vec::new(),
            process: ProcessId(u64::from_le_bytes(Secret::derive("process", &[&entropy.0]).0)),
            started: now,
            now,
            dial_fault: None,
            talk: Limiter::default(),
            options,
            holder,
            kept,
        };
        client.advance(now);
        client
    }

    pub fn situation(&self) -> &Situation {
        &self.situation
    }

    pub fn outputs(&mut self) -> Vec<Output> {
        std::mem::take(&mut self.out)
    }

    /// What admits this player to the room's next run, and anyone they invite.
    pub fn room_secret(&self) -> Option<RoomSecret> {
        self.room_secret
    }

    pub fn has_unplayed_orders(&self) -> bool {
        self.steering.is_waiting()
    }

    /// Sets the invite that the screens show.
    pub fn show_invite(&mut self, invite: String) {
        self.invite = Some(invite);
    }

    /// How to join the same room as a newcomer.
    pub fn options_to_join_anew(&self) -> Options {
        let hero = self.situation.seated.as_ref().and_then(|seated| seated.scene.view.hero(seated.seat));
        Options {
            room: self.holder.room.clone(),
            name: self.holder.name.clone(),
            class: hero.map(|hero| hero.class).or(self.options.class),
            invite: self.room_secret.or(self.options.invite),
            password: self.options.password.clone(),
            start: Start::Fresh,
            host: self.options.host,
        }
    }

    pub(super) fn is_closed(&self) -> bool {
        matches!(self.situation.link, LinkState::Closed(_))
    }

    pub(super) fn is_live(&self) -> bool {
        self.situation.link == LinkState::Live
    }

    /// `None` once the client has stopped for good.
    pub fn wake_at(&self) -> Option<Moment> {
        let step = self.situation.seated.as_ref().and_then(|seated| self.steering.wake_at(seated));
        let pulse = self.race.bound().map(|_| self.last_pulse + PULSE_EVERY);
        let timers = [step, pulse, Some(self.race.next_dial()), Some(self.contact.last() + INTERRUPTED_AFTER)];
        let soonest = timers.into_iter().flatten().filter(|&due| due > self.now).min();
        (!self.is_closed()).then(|| soonest.into_iter().fold(self.now + PULSE_EVERY, Moment::min))
    }

    pub fn opened(&mut self, link: LinkId, now: Moment) {
        self.race.open(link, now, &mut self.out);
        self.advance(now);
    }

    pub fn closed(&mut self, link: LinkId, now: Moment) {
        self.race.forget(link, now);
        self.advance(now);
    }

    pub fn dial_failed(&mut self, link: LinkId, fault: DialFault, now: Moment) {
        match fault {
            _ if !self.race.knows(link) => {}
            DialFault::KeyChanged(advice) => self.end(Ending::HostKeyChanged(advice)),
            DialFault::Other(cause) => self.dial_fault = Some(cause),
        }
        self.closed(link, now);
    }

    pub fn advance(&mut self, now: Moment) {
        self.judge_link(now);
        if self.is_live() {
            self.catch_up(now);
        }
        if self.is_closed() {
            return;
        }
        let all_is_well = self.is_live() && self.race.bound().is_some();
        self.race.tidy(all_is_well, now, &mut self.out);
        if !all_is_well {
            self.seek(now);
        }
        let may_walk = self.is_live() && now.since(self.contact.last()) < ORDER_LAPSES;
        let seated = self.situation.seated.as_mut().filter(|_| may_walk);
        if seated.is_some_and(|seated| self.steering.stride(seated, now)) || now >= self.last_pulse + PULSE_EVERY {
            self.pulse(now);
        }
        if self.holder.seat.is_some() {
            self.keep_ticket();
        }
    }

    /// The one place where the link changes state, short of ending.
    pub(super) fn judge_link(&mut self, now: Moment) {
        let before = std::mem::replace(&mut self.now, now);
        if self.is_closed() {
            return;
        }
        if self.situation.seated.is_none() {
            return self.judge_first_contact(now);
        }
        let (since, deadline) = (self.contact.last(), self.contact.promise);
        let cause = if self.host_is_restarting { Silence::HostRestarting } else { self.contact.cause(now) };
        let outage = Outage { cause, since, deadline, attempts: self.race.attempts };
        let state = match now.since(since) {
            silence if silence < INTERRUPTED_AFTER && !self.host_is_restarting => LinkState::Live,
            _ if now >= deadline => LinkState::Overdue(outage),
            silence if silence >= RESERVED_AFTER => LinkState::Reserved(outage),
            _ => LinkState::Interrupted(outage),
        };
        // On a slow link the very first view can already be too old.
        let was_in_touch = matches!(self.situation.link, LinkState::Live | LinkState::Connecting { .. });
        if was_in_touch && state != LinkState::Live {
            self.contact.interrupt();
            self.situation.seated.iter_mut().for_each(|seated| self.steering.let_go(seated));
            let shown = self.situation.seated.as_ref().map(|seated| seated.scene.tick);
            self.holder.seat.iter_mut().for_each(|seat| self.chronicle.open_gap(since, shown, None, seat));
        }
        let counted = matches!(state, LinkState::Reserved(_))
            && outage.time_left(now).as_secs() != outage.time_left(before).as_secs();
        if counted || discriminant(&state) != discriminant(&self.situation.link) {
            self.out.push(Output::Report(Report::Link(state.clone())));
        }
        self.situation.link = state;
    }

    /// With a ticket it is worth trying for as long as the seat could be held.
    fn judge_first_contact(&mut self, now: Moment) {
        let allowance = self.holder.seat.as_ref().map(|seat| seat.allowance.duration()).unwrap_or_default();
        let patience = allowance.max(FIRST_CONTACT_WITHIN * if self.kept.is_some() { 3 } else { 1 });
        if now.since(self.started) < patience {
            self.situation.link = LinkState::Connecting { attempts: self.race.attempts };
        } else {
            let cause = self.dial_fault.take();
            self.end(Ending::Unreachable(cause.unwrap_or("The host did not answer. Try again.".to_owned())));
        }
    }

    fn seek(&mut self, now: Moment) {
        if let Some(link) = self.race.link_to_greet(now) {
            self.keep_ticket();
            let beat = self.contact.next_beat(now, Duration::ZERO);
            let (room, process, claim) = (self.holder.room.clone(), self.process, self.claim());
            let hello = Hello { version: VERSION, room, process, beat, claim, notation: Notation::Nudging };
            self.out.push(Output::Send(link, Lane::Reliable, encode(&ToHost::Hello(Box::new(hello)))));
            self.race.greeted(link, beat, now);
        }
        if now >= self.race.next_dial() {
            self.race.dial(now, self.dial_pause(now), &mut self.out);
        }
    }

    fn dial_pause(&self, now: Moment) -> Duration {
        // A restarting host has stopped the seat's clock, so its deadline says nothing.
        if matches!(self.situation.link, LinkState::Overdue(_)) && !self.host_is_restarting {
            return DIAL_AFTER_DEADLINE_EVERY;
        }
        if now.since(self.contact.last()) < DIALS_THIN_AFTER {
            return DIAL_EVERY;
        }
        let [jitter] = Secret::derive("jitter", &[&self.process.0.to_le_bytes(), &self.race.attempts.to_le_bytes()]).0;
        THIN_DIAL_EVERY - Duration::from_millis(jitter.into())
    }

    fn claim(&self) -> Claim {
        let (Holder { secret, name, seat, .. }, options) = (self.holder.clone(), self.options.clone());
        match (seat, options.start) {
            (Some(seat), _) => {
                let terrain = self.terrain.as_ref().map(|(map, _)| *map);
                Claim::Return { run: seat.run, token: seat.token, cursor: self.chronicle.cursor(&seat), terrain }
            }
            (None, Start::Recover(code)) => Claim::Recover { secret, code },
            (None, Start::Fresh | Start::Ticket(_)) => {
                Claim::Join { secret, name, class: options.class, invite: options.invite, password: options.password }
            }
        }
    }

    fn keep_ticket(&mut self) {
        if self.kept.as_ref() != Some(&self.holder) {
            self.kept = Some(self.holder.clone());
            self.out.push(Output::Keep(self.holder.clone()));
        }
    }

    pub(super) fn pulse(&mut self, now: Moment) {
        let Some(link) = self.race.bound() else { return };
        let deaf = self.contact.deaf(now);
        let pulse = Pulse {
            beat: self.contact.next_beat(now, deaf),
            ack: self.sheets.newest(),
            deaf: deaf.into(),
            round_trip: self.contact.round_trip().into(),
            orders: self.steering.pending(),
        };
        self.last_pulse = now;
        self.out.push(Output::Send(link, Lane::Lossy, encode(&ToHost::Pulse(pulse))));
    }

    pub(super) fn send(&mut self, message: &ToHost) {
        self.out.extend(self.race.bound().map(|link| Output::Send(link, Lane::Reliable, encode(message))));
    }

    pub fn intend(&mut self, intent: Intent, now: Moment) {
        self.judge_link(now);
        let can_be_heard = self.is_live() && self.race.bound().is_some();
        match (intent, self.situation.seated.as_mut().filter(|_| can_be_heard)) {
            (Intent::RetryNow, _) => self.race.hurry(now),
            // A goodbye that may or may not arrive would leave the player unsure of their seat.
            (Intent::StepAway | Intent::Leave, None) => self.end(Ending::Cancelled),
            (Intent::StepAway, Some(_)) => self.say_goodbye(Farewell::StepAway, Ending::SteppedAway),
            (Intent::Leave, Some(_)) => self.say_goodbye(Farewell::Leave, Ending::Left),
            (_, None) => {}
            (Intent::Steer(course), Some(seated)) => {
                self.steering.steer(course, seated);
                let hero = seated.scene.view.hero(seated.seat);
                // Beside the cart this takes no step, and it is a step that takes the character back.
                if course == Course::FollowCart && hero.is_some_and(|hero| hero.control == Control::Autopilot) {
                    self.ask(Request::Autopilot(false), now);
                }
            }
            (Intent::Step(dir), Some(seated)) => self.steering.tap(dir, seated),
            (Intent::Act(action), Some(seated)) => {
                // Walking on would break off the work that the key starts.
                if action == Action::Interact && interaction(&seated.scene.view, seated.seat).is_some() {
                    self.steering.steer(Course::Still, seated);
                }
                self.steering.act(action, seated);
                self.pulse(now);
            }
            (Intent::Ask(request), Some(seated)) => {
                if request == Request::Autopilot(true) {
                    self.steering.let_go(seated);
                }
                self.ask(request, now);
            }
        }
        self.advance(now);
    }

    fn ask(&mut self, request: Request, now: Moment) {
        let Some(tick) = self.situation.seated.as_ref().map(|seated| seated.scene.tick) else { return };
        if !request.is_talk() || self.talk.allows(TALK_RATE, now) {
            return self.send(&ToHost::Ask { request, tick });
        }
        let event = Event { seq: Seq(0), tick, what: Happening::Crew(CrewNews::Unknown), who: None, other: None };
        let text = "Not sent: that was too many at once. Wait a second.".to_owned();
        add_to_feed(Told { event, text, tone: Tone::Hint }, &mut self.situation);
    }

    pub(super) fn say_goodbye(&mut self, farewell: Farewell, ending: Ending) {
        self.send(&ToHost::Bye(farewell));
        self.end(ending);
    }

    pub(super) fn end(&mut self, ending: Ending) {
        if self.is_closed() {
            return;
        }
        self.race.close_all(&mut self.out);
        if ending.voids_ticket(self.holder.seat.is_some(), self.room_secret.is_some()) {
            self.out.push(Output::Discard);
        } else if self.holder.seat.is_some() {
            self.keep_ticket();
        }
        self.situation.link = LinkState::Closed(ending);
        self.out.push(Output::Report(Report::Link(self.situation.link.clone())));
    }

    /// Whether a frame should be answered now rather than by the timer.
    pub(super) fn owes_pulse(&self, now: Moment) -> bool {
        now.since(self.last_pulse) >= TICK / 2 || self.contact.claimed_deafness()
    }
}
