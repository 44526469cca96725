//! During an outage, new links race each other and the old link. Exactly one ends up holding the seat.

use std::collections::BTreeMap;
use std::time::Duration;

use super::dial_schedule::{DialSchedule, DialUrgency};
use crate::client::ClientOutput;
use crate::protocol::{DIAL_LIVES, LinkId, MachineAddress, Moment, PacketSeq, Transport};

/// On a fast path, how long a hello or a welcome gets to lead to a view before another hello is sent.
const HELLO_PATIENCE: Duration = Duration::from_secs(1);
/// Patience doubles this many times, once for each welcome that led to no view: a narrow path needs longer.
const PATIENCE_DOUBLINGS: u32 = 2;
/// How long each answer on the old link pauses dialling.
const PAUSE_AFTER_ANSWER: Duration = Duration::from_millis(500);
/// How long such answers can keep dialling paused. A path may carry them and still drop anything larger.
const OLD_LINK_HEAD_START: Duration = Duration::from_secs(3);
/// How long after a new link opens a live old one takes to answer: an input, a tick and a frame.
const OLD_LINK_ANSWERS_WITHIN: Duration = Duration::from_millis(150);
/// An attempt that has not won by this age is closed.
const ATTEMPT_LIVES: Duration = Duration::from_secs(8);
/// This limit keeps a held retry key from becoming a flood.
const HURRY_EVERY: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, PartialEq, Eq)]
enum DialAttemptState {
    Dialling,
    /// The hello is not sent before this moment.
    Open(Moment),
    HelloSent(PacketSeq),
}

#[derive(Clone, Copy)]
struct DialAttempt {
    transport: Transport,
    state: DialAttemptState,
    /// When it entered its state.
    since: Moment,
    /// `None` if the process slept while it dialled.
    handshake_took: Option<Duration>,
}

impl DialAttempt {
    fn has_sent_hello(&self) -> bool {
        matches!(self.state, DialAttemptState::HelloSent(_))
    }
}

#[derive(Default)]
pub(super) struct DialRace {
    /// The link that holds the seat.
    bound: Option<(LinkId, Transport)>,
    pending: BTreeMap<LinkId, DialAttempt>,
    schedule: DialSchedule,
    last_id: u64,
    /// The last link that was dialled before the client had a seat.
    last_seatless_id: u64,
    /// Dials and hellos wait for the last hello or welcome to lead to a view.
    no_dial_before: Moment,
    no_hello_before: Moment,
    /// When the bound link first answered in this outage.
    bound_answered: Option<Moment>,
    /// Dials also wait while the bound link is answering.
    bound_works_until: Moment,
    /// When the player last asked for a dial.
    hurried: Option<Moment>,
    /// How many welcomes and dials this outage has had.
    welcomes: u32,
    attempts: u32,
    /// The host, once a list of voters has named it.
    target: Option<MachineAddress>,
}

impl DialRace {
    pub fn bound(&self) -> Option<LinkId> {
        self.bound.map(|(link, _)| link)
    }

    pub fn bound_transport(&self) -> Option<Transport> {
        self.bound.map(|(_, transport)| transport)
    }

    pub fn attempts(&self) -> u32 {
        self.attempts
    }

    pub fn aim_at(&mut self, target: Option<MachineAddress>) {
        self.target = target;
    }

    pub fn note_search(&mut self, is_under_way: bool) {
        self.schedule.is_beside_search = is_under_way;
    }

    pub fn knows(&self, link: LinkId) -> bool {
        self.bound() == Some(link) || self.pending.contains_key(&link)
    }

    pub fn note_new_seat(&mut self) {
        self.last_seatless_id = self.last_id;
    }

    /// Whether the link's hello asked for a seat, which another link has since been given.
    pub fn is_superseded(&self, link: LinkId) -> bool {
        link.0 <= self.last_seatless_id && self.pending.contains_key(&link)
    }

    pub fn transport_of_attempt(&self, link: LinkId) -> Option<Transport> {
        self.pending.get(&link).map(|attempt| attempt.transport)
    }

    /// When the next hello is due, or else the next dial.
    pub fn wake_at(&self) -> Moment {
        self.next_hello().map_or(self.next_dial(), |(_, due)| due)
    }

    fn next_dial(&self) -> Moment {
        self.schedule.next_at().max(self.no_dial_before).max(self.bound_works_until)
    }

    fn next_hello(&self) -> Option<(LinkId, Moment)> {
        self.pending.iter().find_map(|(&link, attempt)| match attempt.state {
            DialAttemptState::Open(due) => Some((link, due.max(self.no_hello_before))),
            DialAttemptState::Dialling | DialAttemptState::HelloSent(_) => None,
        })
    }

    pub fn hurry(&mut self, now: Moment) {
        if self.hurried.is_none_or(|hurried| now.since(hurried) >= HURRY_EVERY) {
            self.schedule.hurry(now);
            (self.no_dial_before, self.bound_works_until, self.hurried) = (now, now, Some(now));
        }
    }

    pub fn is_hurried(&self, now: Moment) -> bool {
        self.hurried.is_some_and(|hurried| now.since(hurried) < DIAL_LIVES)
    }

    /// Starts the dials that are due. None is while an open link waits to be used.
    pub fn dial(&mut self, urgency: DialUrgency, bound_seems_alive: bool, now: Moment, out: &mut Vec<ClientOutput>) {
        self.schedule.old_link_seems_alive = bound_seems_alive;
        if now < self.next_dial() || self.next_hello().is_some() {
            return;
        }
        while let Some(transport) = self.schedule.take_due(self.bound_transport(), urgency, now) {
            self.start(transport, now, out);
        }
    }

    fn start(&mut self, transport: Transport, now: Moment, out: &mut Vec<ClientOutput>) {
        self.last_id += 1;
        self.attempts = self.attempts.saturating_add(1);
        let attempt = DialAttempt {
            transport,
            state: DialAttemptState::Dialling,
            since: now,
            handshake_took: Some(Duration::ZERO),
        };
        self.pending.insert(LinkId(self.last_id), attempt);
        out.push(ClientOutput::Dial(LinkId(self.last_id), self.schedule.request(transport, self.target, now)));
    }

    /// A handshake finished. One open link is kept, and QUIC is preferred.
    pub fn open(&mut self, link: LinkId, now: Moment, out: &mut Vec<ClientOutput>) {
        let is_wanted = |attempt: &DialAttempt| attempt.transport != Transport::Tcp || self.next_hello().is_none();
        let wanted = self.pending.get(&link).copied().filter(is_wanted);
        self.pending.remove(&link);
        let Some(attempt) = wanted else { return out.push(ClientOutput::Close(link)) };
        self.schedule.note_handshake(now);
        let mut hello_at = now;
        if attempt.transport == Transport::Tcp {
            // Earlier QUIC dials may have been lost only because the path was still down.
            let is_fresh_quic =
                |other: &DialAttempt| other.transport == Transport::Quic && other.since >= attempt.since;
            self.close_attempts(out, |other| !other.has_sent_hello() && !is_fresh_quic(other));
            if !self.pending.values().any(is_fresh_quic) {
                self.start(Transport::Quic, now, out);
            }
            hello_at = now + self.schedule.wait_for_quic();
        } else {
            self.close_attempts(out, |other| !other.has_sent_hello());
        }
        // No handshake lasts longer. The rest was a slow lookup, which is no reason for more patience.
        let handshake_took =
            attempt.handshake_took.and(Some(now.since(attempt.since))).filter(|&took| took <= 2 * DIAL_LIVES);
        if self.bound.is_some() && self.schedule.old_link_seems_alive {
            // The stall that held this handshake is over, so the old link is about to answer.
            hello_at = hello_at.max(now + OLD_LINK_ANSWERS_WITHIN);
        }
        let state = DialAttemptState::Open(hello_at);
        self.pending.insert(link, DialAttempt { state, since: now, handshake_took, ..attempt });
    }

    /// The dials under way say nothing of how slow the path is.
    pub fn note_sleep(&mut self) {
        self.pending.values_mut().for_each(|attempt| attempt.handshake_took = None);
    }

    pub fn link_to_greet(&self, now: Moment) -> Option<LinkId> {
        self.next_hello().filter(|&(_, due)| now >= due).map(|(link, _)| link)
    }

    pub fn hello_sent(&mut self, link: LinkId, seq: PacketSeq, now: Moment) {
        let Some(attempt) = self.pending.get_mut(&link) else { return };
        (attempt.state, attempt.since) = (DialAttemptState::HelloSent(seq), now);
        let handshake_took = attempt.handshake_took;
        self.be_patient(handshake_took, now);
    }

    /// Dialling resumes half-way through the wait, so that a link is ready when it ends.
    fn be_patient(&mut self, handshake_took: Option<Duration>, now: Moment) {
        let patience =
            HELLO_PATIENCE * (1 << self.welcomes.min(PATIENCE_DOUBLINGS)) + 2 * handshake_took.unwrap_or_default();
        (self.no_dial_before, self.no_hello_before) = (now + patience / 2, now + patience);
    }

    /// The bound link works both ways, so it will bring a view sooner than a new link could.
    pub fn yield_to_bound(&mut self, now: Moment, out: &mut Vec<ClientOutput>) {
        if now.since(*self.bound_answered.get_or_insert(now)) < OLD_LINK_HEAD_START {
            self.wait_for_bound(now + PAUSE_AFTER_ANSWER, out);
        }
    }

    /// Gives up the dials under way, and starts none before `until`.
    pub fn wait_for_bound(&mut self, until: Moment, out: &mut Vec<ClientOutput>) {
        self.close_attempts(out, |attempt| !attempt.has_sent_hello());
        self.bound_works_until = until;
    }

    /// The host was just told that the bound link is heard again, and will catch the client up on it. A hello that
    /// crossed its answer would have it all sent twice.
    pub fn await_catch_up(&mut self, takes: Duration, now: Moment) {
        self.no_hello_before = self.no_hello_before.max(now + takes.min(PAUSE_AFTER_ANSWER));
    }

    pub fn is_yielding(&self, now: Moment) -> bool {
        now < self.bound_works_until
    }

    /// Takes a welcome. The host lets the later of two hellos win, so the client does too.
    pub fn bind(&mut self, link: LinkId, now: Moment, out: &mut Vec<ClientOutput>) -> bool {
        let Some(&DialAttempt { state: DialAttemptState::HelloSent(seq), transport, handshake_took, .. }) =
            self.pending.get(&link)
        else {
            return false;
        };
        self.pending.remove(&link);
        self.close_attempts(out, |other| !matches!(other.state, DialAttemptState::HelloSent(later) if later > seq));
        out.extend(self.bound.replace((link, transport)).map(|(old, _)| ClientOutput::Close(old)));
        self.be_patient(handshake_took, now);
        self.welcomes = self.welcomes.saturating_add(1);
        (self.schedule.last_worked, self.bound_answered) = (Some(transport), None);
        true
    }

    /// A link closed, or a dial failed.
    pub fn forget(&mut self, link: LinkId, now: Moment) {
        if self.bound.take_if(|(bound, _)| *bound == link).is_some() {
            // Usually the host's machine closed it, so the path works and a dial is likely to succeed.
            self.schedule.reset();
            self.bound_works_until = now;
        }
        self.pending.remove(&link);
        if self.bound.is_none() && !self.pending.values().any(DialAttempt::has_sent_hello) {
            self.no_hello_before = now;
            self.no_dial_before = self.no_dial_before.min(now + HELLO_PATIENCE / 2);
        }
    }

    /// Closes the attempts that are too old or no longer needed. One that has sent its hello stays even while all
    /// is well, because the host may have moved the seat to it.
    pub fn tidy(&mut self, all_is_well: bool, now: Moment, out: &mut Vec<ClientOutput>) {
        self.close_attempts(out, |it| now.since(it.since) >= ATTEMPT_LIVES || all_is_well && !it.has_sent_hello());
        if all_is_well {
            self.schedule.reset();
            (self.attempts, self.welcomes, self.bound_answered) = (0, 0, None);
        }
    }

    /// The host is another machine now.
    pub fn start_over(&mut self, now: Moment, out: &mut Vec<ClientOutput>) {
        self.close_all(out);
        (self.no_hello_before, self.welcomes) = (now, 0);
        self.hurry(now);
    }

    pub fn close_all(&mut self, out: &mut Vec<ClientOutput>) {
        self.close_attempts(out, |_| true);
        out.extend(self.bound.take().map(|(link, _)| ClientOutput::Close(link)));
    }

    fn close_attempts(&mut self, out: &mut Vec<ClientOutput>, has_lost: impl Fn(&DialAttempt) -> bool) {
        let losers = self.pending.extract_if(.., |_, attempt| has_lost(attempt));
        out.extend(losers.map(|(link, _)| ClientOutput::Close(link)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_on_the_old_link_stop_the_dials_only_for_a_while() {
        let (mut race, start) = (DialRace::default(), Moment::default());
        let survives_an_answer = |race: &mut DialRace, now| {
            race.start(Transport::Quic, now, &mut Vec::new());
            race.yield_to_bound(now, &mut Vec::new());
            race.knows(LinkId(race.last_id))
        };
        let later = start + OLD_LINK_HEAD_START;
        assert!(!survives_an_answer(&mut race, start));
        assert_eq!(race.wake_at(), start + PAUSE_AFTER_ANSWER);
        assert!(survives_an_answer(&mut race, later));
        race.tidy(true, later, &mut Vec::new());
        assert!(!survives_an_answer(&mut race, later));
    }
}
