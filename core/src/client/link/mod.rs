//! The client's way to its host: how well the link in use works, and the dials that replace it when it does not.

mod dial_schedule;
mod monitor;
mod race;

use std::collections::BTreeMap;
use std::time::Duration;

use self::dial_schedule::{DialUrgency, SECOND_QUIC_IN_STALL_AFTER};
pub(super) use self::monitor::FrameReading;
use self::monitor::LinkMonitor;
use self::race::DialRace;
use super::{ClientOutput, CloseReason, DialFailure, LinkState, Outage, OutageCause};
use crate::protocol::{
    AbsenceRules, CommandSeq, DialError, FRAME_MISSED_AFTER, Frame, HEARTBEAT_EVERY, INTERRUPTED_AFTER, InputPacket,
    LONG_OUTAGE, Lane, LinkId, MachineAddress, Moment, PacketSeq, ProcessId, RESERVED_AFTER, RosterEntry, Secret, TICK,
    Tick, ToHost, Transport, encode,
};

/// During an outage, input packets probe the old link. The first to get through ends the outage.
const PROBE_EVERY: Duration = Duration::from_millis(80);
/// Probes slow down in a long outage, and on TCP, where they would only pile up behind the first.
const SLOW_PROBE_EVERY: Duration = Duration::from_millis(500);
/// On a path that stalls, the old link is taken to be alive for this long after each frame.
const STALL_AWAITED: Duration = Duration::from_secs(3);
/// Frames excuse no longer an outage than this. They may come on a link that is dead in the other direction.
const LONGEST_STALL: Duration = Duration::from_secs(15);
/// A restart or a move that takes longer is no longer called one.
const CHANGE_TAKES: Duration = Duration::from_secs(15);

pub(super) struct HostLink {
    race: DialRace,
    monitor: LinkMonitor,
    /// The latest failure of each transport in this outage.
    dial_failures: BTreeMap<Transport, DialFailure>,
    host_is_restarting: bool,
    host_is_moving: bool,
    /// When the host last answered through a queue.
    answered_late: Option<Moment>,
    /// When the last input packet was sent, and its size.
    last_input: (Moment, usize),
    /// The newest command that was sent, and the first packet that carried it.
    last_command: (CommandSeq, PacketSeq),
    /// The process seeds the jitter, so that clients which dropped together do not dial together.
    process: ProcessId,
}

impl HostLink {
    pub fn new(process: ProcessId, now: Moment) -> Self {
        Self {
            race: DialRace::default(),
            monitor: LinkMonitor::new(now),
            dial_failures: BTreeMap::new(),
            host_is_restarting: false,
            host_is_moving: false,
            answered_late: None,
            last_input: (now, 0),
            last_command: Default::default(),
            process,
        }
    }

    /// The link that holds the seat.
    pub fn bound(&self) -> Option<LinkId> {
        self.race.bound()
    }

    pub fn transport(&self) -> Option<Transport> {
        self.race.bound_transport()
    }

    /// Whether the link holds the seat, or is still racing for it.
    pub fn knows(&self, link: LinkId) -> bool {
        self.race.knows(link)
    }

    pub fn note_new_seat(&mut self) {
        self.race.note_new_seat();
    }

    pub fn is_superseded(&self, link: LinkId) -> bool {
        self.race.is_superseded(link)
    }

    /// The last moment at which the client heard the host, was heard, and had a view.
    pub fn last_contact(&self) -> Moment {
        self.monitor.last()
    }

    pub fn path_is_full(&self) -> bool {
        self.monitor.pacer().path_is_full()
    }

    /// Whether the path holds packets back, as a mobile network does. On TCP a loss also makes them late.
    pub fn is_stalling(&self, now: Moment) -> bool {
        self.monitor.has_queued(now) && (self.transport() == Some(Transport::Quic) || self.path_is_full())
    }

    /// Whether the link is more likely to be slow than dead, and the seat leaves time to dial after waiting for it.
    pub fn is_awaited(&self, now: Moment) -> bool {
        self.is_stalling(now)
            && self.monitor.since_heard(now) < STALL_AWAITED
            && now.since(self.monitor.last()) < LONGEST_STALL
            && now + 2 * STALL_AWAITED < self.monitor.promise()
    }

    /// Whether the link works both ways, and only a queue keeps the player out. Any other traffic would lengthen it.
    pub fn is_queued(&self, now: Moment) -> bool {
        self.answered_late.is_some_and(|answered| now.since(answered) < STALL_AWAITED)
            && now.since(self.monitor.last()) < LONG_OUTAGE
    }

    pub fn is_host_moving(&self) -> bool {
        self.host_is_moving
    }

    /// The state of a client whose view is this old.
    pub fn judge(&self, before: &LinkState, age: Duration, now: Moment) -> LinkState {
        // A trickle of old views must not make the countdown's dialog come and go.
        let was_blind = matches!(before, LinkState::Reserved(outage) if !outage.sees_play);
        let sees_play = age < if was_blind { INTERRUPTED_AFTER } else { RESERVED_AFTER };
        let (since, deadline) = (self.monitor.last(), self.monitor.promise());
        let cause = match (self.monitor.cause(now), self.most_telling_failure().map(|failure| &failure.error)) {
            _ if self.host_is_moving && now.since(since) >= CHANGE_TAKES => OutageCause::NewHostSilent,
            _ if self.host_is_moving => OutageCause::HostMoving,
            _ if self.host_is_restarting && now.since(since) >= CHANGE_TAKES => OutageCause::HostStopped,
            _ if self.host_is_restarting => OutageCause::HostRestarting,
            (OutageCause::NothingHeard, Some(DialError::KeyChanged { .. })) => OutageCause::OtherKey,
            (OutageCause::NothingHeard, Some(DialError::Refused)) => OutageCause::PortClosed,
            (cause, _) => cause,
        };
        let outage = Outage { cause, since, deadline, attempts: self.race.attempts(), sees_play };
        match now.since(since) {
            silence if silence < INTERRUPTED_AFTER && !self.host_is_restarting && !self.host_is_moving => {
                LinkState::Live
            }
            _ if now >= deadline => LinkState::Overdue(outage),
            silence if silence >= RESERVED_AFTER => LinkState::Reserved(outage),
            _ => LinkState::Interrupted(outage),
        }
    }

    /// The state of a client that has yet to get a view.
    pub fn connecting(&self) -> LinkState {
        LinkState::Connecting { attempts: self.race.attempts() }
    }

    /// What to tell a player whose client gives up before its first view.
    pub fn why_unreached(&self) -> CloseReason {
        match self.most_telling_failure().cloned() {
            Some(DialFailure { error: DialError::KeyChanged { .. }, sentence }) => {
                CloseReason::HostKeyChanged(sentence)
            }
            Some(DialFailure { sentence, .. }) => CloseReason::Unreachable(sentence),
            None => CloseReason::Unreachable("The host did not answer. Try again.".to_owned()),
        }
    }

    fn most_telling_failure(&self) -> Option<&DialFailure> {
        self.dial_failures.values().max_by_key(|failure| &failure.error)
    }

    /// When an input packet, a hello, a dial or an outage is next due, and at the latest a heartbeat from now.
    pub fn wake_at(&self, state: &LinkState, now: Moment) -> Moment {
        let input = self.bound().map(|_| self.next_input_at(state, now));
        let timers = [self.race.wake_at(), self.monitor.last() + INTERRUPTED_AFTER].into_iter().chain(input);
        timers.filter(|&due| due > now).fold(now + HEARTBEAT_EVERY, Moment::min)
    }

    pub fn opened(&mut self, link: LinkId, now: Moment, out: &mut Vec<ClientOutput>) {
        self.race.open(link, now, out);
    }

    pub fn note_search(&mut self, is_under_way: bool) {
        self.race.note_search(is_under_way);
    }

    pub fn note_sleep(&mut self) {
        self.race.note_sleep();
    }

    pub fn closed(&mut self, link: LinkId, now: Moment) {
        self.race.forget(link, now);
    }

    pub fn dial_failed(&mut self, link: LinkId, failure: DialFailure) {
        self.dial_failures.extend(self.race.transport_of_attempt(link).map(|transport| (transport, failure)));
    }

    pub fn close(&mut self, link: LinkId, now: Moment, out: &mut Vec<ClientOutput>) {
        self.race.forget(link, now);
        out.push(ClientOutput::Close(link));
    }

    pub fn close_all(&mut self, out: &mut Vec<ClientOutput>) {
        self.race.close_all(out);
    }

    /// An outage has begun. No view counts as fresh until it answers a packet sent after now.
    pub fn interrupt(&mut self) {
        self.monitor.interrupt();
    }

    pub fn retry_now(&mut self, now: Moment) {
        self.race.hurry(now);
    }

    pub fn expect_restart(&mut self) {
        self.host_is_restarting = true;
    }

    pub fn expect_move(&mut self) {
        self.host_is_moving = true;
    }

    /// The host is another machine now, so every link and dial is dropped.
    pub fn change_host(&mut self, now: Moment, out: &mut Vec<ClientOutput>) {
        self.host_is_moving = true;
        self.dial_failures.clear();
        self.race.start_over(now, out);
    }

    /// Closes the dials that are no longer needed. Returns whether the client needs a new link to `host`.
    pub fn tidy(
        &mut self,
        state: &LinkState,
        host: Option<MachineAddress>,
        now: Moment,
        out: &mut Vec<ClientOutput>,
    ) -> bool {
        let all_is_well = *state == LinkState::Live && self.bound().is_some();
        self.race.aim_at(host);
        self.race.tidy(all_is_well, now, out);
        if all_is_well {
            self.dial_failures.clear();
        }
        !all_is_well
    }

    /// The link on which the caller must now send a hello, and that hello's number.
    pub fn take_due_hello(&mut self, now: Moment) -> Option<(LinkId, PacketSeq)> {
        let link = self.race.link_to_greet(now)?;
        let seq = self.monitor.next_seq(now, Duration::ZERO, None);
        self.race.hello_sent(link, seq, now);
        Some((link, seq))
    }

    /// Starts the dials that are due.
    pub fn dial(&mut self, state: &LinkState, now: Moment, out: &mut Vec<ClientOutput>) {
        if now >= self.race.wake_at() {
            let seems_alive = self.is_stalling(now) || self.monitor.cause(now) == OutageCause::HostCannotHearUs;
            let can_wait = now + SECOND_QUIC_IN_STALL_AFTER < self.monitor.promise();
            self.race.dial(self.dial_urgency(state, now), seems_alive && can_wait, now, out);
        }
    }

    fn dial_urgency(&self, state: &LinkState, now: Moment) -> DialUrgency {
        // A restart or a move has stopped the seat's clock, so its deadline says nothing.
        if matches!(state, LinkState::Overdue(_)) && !self.host_is_restarting && !self.host_is_moving {
            return DialUrgency::Overdue;
        }
        if now.since(self.monitor.last()) < LONG_OUTAGE {
            return DialUrgency::High;
        }
        let [jitter] =
            Secret::derive("jitter", &[&self.process.0.to_le_bytes(), &self.race.attempts().to_le_bytes()]).0;
        DialUrgency::Low { jitter: Duration::from_millis(jitter.into()) }
    }

    /// A welcome came on this link. Returns whether the link now holds the seat.
    pub fn bind(&mut self, link: LinkId, now: Moment, out: &mut Vec<ClientOutput>) -> bool {
        let is_bound = self.race.bind(link, now, out);
        if is_bound {
            self.monitor.begin_link(now);
        }
        is_bound
    }

    /// Something arrived on the link that holds the seat.
    pub fn hear(&mut self, now: Moment) {
        self.monitor.hear(now);
    }

    /// Measures the link by a frame's header, and holds the dials back if that shows the link to be alive.
    pub fn read(&mut self, frame: &Frame, state: &LinkState, now: Moment, out: &mut Vec<ClientOutput>) -> FrameReading {
        let reading = self.monitor.read(frame, now);
        if reading.is_answer {
            self.answered_late = (self.monitor.pacer().round_trips().1 >= INTERRUPTED_AFTER).then_some(now);
        }
        // An echo of an older packet may have sat in TCP's buffer, and does not show that the link works now.
        let shows_link_works = self.monitor.was_sent_since_interruption(frame.echo) || self.race.is_yielding(now);
        if self.is_awaited(now) && !self.race.is_hurried(now) {
            self.race.wait_for_bound(now + STALL_AWAITED, out);
        } else if reading.is_answer && shows_link_works && *state != LinkState::Live {
            self.race.yield_to_bound(now, out);
        }
        reading
    }

    /// A frame came whose base the client does not hold.
    pub fn note_loss(&mut self, now: Moment) {
        self.monitor.note_loss(now);
    }

    /// A fresh frame's view is being shown, which renews the seat's countdown. Only that ends a restart or a move.
    pub fn see(&mut self, frame: &Frame, tick: Tick, me: &RosterEntry, rules: &AbsenceRules, now: Moment) {
        (self.host_is_restarting, self.host_is_moving) = (false, false);
        self.monitor.see(frame, tick, me, rules, now);
    }

    pub fn see_as_watcher(&mut self, now: Moment) {
        (self.host_is_restarting, self.host_is_moving) = (false, false);
        self.monitor.see_as_watcher(now);
    }

    /// When an input packet goes out even if nothing prompts one. In play a frame prompts it a little sooner.
    pub fn next_input_at(&self, state: &LinkState, now: Moment) -> Moment {
        let interval = match now.since(self.monitor.last()) {
            _ if *state == LinkState::Live && self.monitor.pacer().is_quick() => {
                let missed = (self.monitor.last() + FRAME_MISSED_AFTER).since(self.last_input.0);
                if missed.is_zero() { PROBE_EVERY } else { missed.min(HEARTBEAT_EVERY + TICK / 2) }
            }
            silence if silence < 2 * TICK => HEARTBEAT_EVERY + TICK / 2,
            _ if *state == LinkState::Live => PROBE_EVERY,
            silence if silence >= LONG_OUTAGE || self.transport() == Some(Transport::Tcp) => SLOW_PROBE_EVERY,
            _ => PROBE_EVERY,
        };
        self.last_input.0 + interval.max(self.input_pause(now))
    }

    /// The least time between two input packets. A path that loses packets instead of holding them needs none.
    fn input_pause(&self, now: Moment) -> Duration {
        if self.is_stalling(now) { self.monitor.pacer().pause_after(self.last_input.1, now) } else { Duration::ZERO }
    }

    /// Whether a frame that has just come should be answered. Usually every third is. `is_urgent` asks for each.
    pub fn owes_input(&self, is_urgent: bool, now: Moment) -> bool {
        let is_urgent = is_urgent || self.monitor.loses_frames(now) || !self.monitor.is_answered(self.last_command.1);
        let interval = if is_urgent { TICK } else { HEARTBEAT_EVERY };
        now.since(self.last_input.0) >= interval - TICK / 2 || self.monitor.reported_not_hearing()
    }

    /// Adds what the link knows to `packet`. Returns whether it was sent: if not, the next carries the same commands.
    pub fn send_input(&mut self, packet: InputPacket, now: Moment, out: &mut Vec<ClientOutput>) -> bool {
        let (since_heard, round_trip) = (self.monitor.since_heard(now), self.monitor.round_trip());
        let hears_again = self.monitor.reported_not_hearing() && since_heard < INTERRUPTED_AFTER / 2;
        let may_send = hears_again || now.since(self.last_input.0) >= self.input_pause(now);
        let Some(link) = self.bound().filter(|_| may_send) else { return false };
        if hears_again {
            self.race.await_catch_up(round_trip + TICK, now);
        }
        let seq = self.monitor.next_seq(now, since_heard, packet.ack);
        if let Some(newest) = packet.commands.last().filter(|newest| newest.number > self.last_command.0) {
            self.last_command = (newest.number, seq);
        }
        let bytes = encode(&ToHost::Input(InputPacket {
            seq,
            echo: self.monitor.newest_stamp(),
            since_heard: since_heard.into(),
            round_trip: round_trip.into(),
            loses_frames: self.monitor.loses_frames(now),
            ..packet
        }));
        self.last_input = (now, bytes.len());
        out.push(ClientOutput::Send(link, Lane::Lossy, bytes));
        true
    }

    /// The message is dropped if no link holds the seat.
    pub fn send(&self, lane: Lane, message: &ToHost, out: &mut Vec<ClientOutput>) {
        out.extend(self.bound().map(|link| ClientOutput::Send(link, lane, encode(message))));
    }
}
