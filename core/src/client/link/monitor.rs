//! What a client knows of its link: when each side last heard the other, how old a frame is, and what that lets it
//! promise of the seat.

use std::collections::VecDeque;
use std::time::Duration;

use crate::client::OutageCause;
use crate::protocol::{
    AbsenceRules, Frame, HEARTBEAT_EVERY, INTERRUPTED_AFTER, Millis, Moment, PacketSeq, Presence, RESERVED_AFTER,
    RosterEntry, SendPacer, Tick, VISIT_LAPSES,
};

/// Sent packets are remembered for several seconds. An echo of anything older says nothing about the present.
const PACKETS_KEPT: usize = 256;
/// This margin covers the host's rounding to ticks, and the drift between two clocks.
const PROMISE_MARGIN: Duration = Duration::from_millis(250);
/// The host's clock is taken to gain on this one by at most one part in so many.
const DRIFT: u32 = 2_000;
/// How long one lost frame marks the path as losing them, and one late packet marks it as holding them.
const LOSS_COUNTS_FOR: Duration = Duration::from_secs(10);
const QUEUE_COUNTS_FOR: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
struct SentInputPacket {
    at: Moment,
    since_heard: Duration,
    ack: Option<Tick>,
}

/// What a frame's header showed.
#[derive(Clone, Copy)]
pub(in crate::client) struct FrameReading {
    /// The host sent the frame then or later.
    pub sent: Moment,
    /// It echoes a packet for the first time.
    pub is_answer: bool,
    /// It shows that the link works both ways, and has since any outage.
    pub is_fresh: bool,
    /// The host builds no later frame on an earlier tick.
    pub oldest_base: Option<Tick>,
}

/// What holds for one link only.
struct PathState {
    pacer: SendPacer,
    /// The newest frame's stamp and count, and the earliest that it can have been sent.
    newest: Option<(Millis, u8, Moment)>,
    /// The newest frame said that the host had not heard the client for longer than any pause.
    is_unheard: bool,
    loses_until: Moment,
    queues_until: Moment,
}

pub(super) struct LinkMonitor {
    seq: PacketSeq,
    /// The latest packets sent, newest first.
    sent: VecDeque<SentInputPacket>,
    heard: Moment,
    /// The latest packet that the host echoed, and when fresh frames last showed it to hear the client.
    echo: PacketSeq,
    echoed: Moment,
    /// When the last fresh view came.
    viewed: Moment,
    /// Frames that echo an earlier packet were sent before or during an outage.
    fresh_from: PacketSeq,
    round_trip: Option<Duration>,
    /// The host holds the seat at least until then.
    promise: Moment,
    path: PathState,
}

impl PathState {
    fn new(now: Moment) -> Self {
        Self { pacer: SendPacer::new(now), newest: None, is_unheard: false, loses_until: now, queues_until: now }
    }
}

impl LinkMonitor {
    pub fn new(now: Moment) -> Self {
        Self {
            seq: PacketSeq::default(),
            sent: VecDeque::new(),
            heard: now,
            echo: PacketSeq::default(),
            echoed: now,
            viewed: now,
            fresh_from: PacketSeq::default(),
            round_trip: None,
            promise: now,
            path: PathState::new(now),
        }
    }

    /// A welcome came on a new link, whose path may differ from the last one's.
    pub fn begin_link(&mut self, now: Moment) {
        (self.heard, self.path) = (now, PathState::new(now));
    }

    pub fn pacer(&self) -> &SendPacer {
        &self.path.pacer
    }

    /// Whether the path has lately held a packet back. A silence on it is likely to be another stall.
    pub fn has_queued(&self, now: Moment) -> bool {
        now < self.path.queues_until
    }

    pub fn loses_frames(&self, now: Moment) -> bool {
        now < self.path.loses_until
    }

    pub fn note_loss(&mut self, now: Moment) {
        self.path.loses_until = now + LOSS_COUNTS_FOR;
    }

    pub fn newest_stamp(&self) -> Option<Millis> {
        self.path.newest.map(|(stamp, ..)| stamp)
    }

    pub fn promise(&self) -> Moment {
        self.promise
    }

    pub fn since_heard(&self, now: Moment) -> Duration {
        now.since(self.heard)
    }

    pub fn round_trip(&self) -> Duration {
        self.round_trip.unwrap_or_default()
    }

    /// The last moment at which everything worked: hearing, being heard and seeing.
    pub fn last(&self) -> Moment {
        self.viewed.min(self.echoed + HEARTBEAT_EVERY)
    }

    pub fn cause(&self, now: Moment) -> OutageCause {
        let hears = self.path.is_unheard && self.since_heard(now) < 2 * INTERRUPTED_AFTER;
        if hears { OutageCause::HostCannotHearUs } else { OutageCause::NothingHeard }
    }

    pub fn next_seq(&mut self, now: Moment, since_heard: Duration, ack: Option<Tick>) -> PacketSeq {
        self.seq = PacketSeq(self.seq.0.saturating_add(1));
        self.sent.truncate(PACKETS_KEPT - 1);
        self.sent.push_front(SentInputPacket { at: now, since_heard, ack });
        self.seq
    }

    pub fn is_answered(&self, seq: PacketSeq) -> bool {
        seq <= self.echo
    }

    /// Whether the host was last told that it could not be heard.
    pub fn reported_not_hearing(&self) -> bool {
        self.sent.front().is_some_and(|sent| sent.since_heard >= INTERRUPTED_AFTER / 2)
    }

    pub fn interrupt(&mut self) {
        self.fresh_from = PacketSeq(self.seq.0.saturating_add(1));
    }

    pub fn was_sent_since_interruption(&self, seq: PacketSeq) -> bool {
        seq >= self.fresh_from
    }

    pub fn hear(&mut self, now: Moment) {
        self.heard = now;
    }

    fn sent(&self, seq: PacketSeq) -> Option<SentInputPacket> {
        self.sent.get(self.seq.0.checked_sub(seq.0)? as usize).copied()
    }

    pub fn read(&mut self, frame: &Frame, now: Moment) -> FrameReading {
        let (echoed, held) = (self.sent(frame.echo), frame.held.duration());
        let sent = self.date(frame, echoed.map(|packet| packet.at + held), now);
        let is_answer = echoed.is_some() && frame.echo > self.echo;
        let round_trip = echoed.map_or(Duration::MAX, |packet| now.since(packet.at).saturating_sub(held));
        // The host counts a packet as contact only if its sender could hear.
        let is_fresh = echoed.is_some_and(|packet| packet.since_heard < INTERRUPTED_AFTER)
            && frame.echo >= self.fresh_from
            && round_trip < RESERVED_AFTER;
        if let Some(packet) = echoed.filter(|_| is_answer) {
            self.echo = frame.echo;
            self.path.pacer.measure(packet.at, held, now);
            self.note_delay(round_trip, now);
        }
        if is_fresh {
            self.echoed = self.echoed.max(if is_answer { now } else { now - held });
        }
        if is_answer && is_fresh {
            self.round_trip = Some(self.round_trip.map_or(round_trip, |smooth| (smooth * 7 + round_trip) / 8));
        }
        FrameReading { sent, is_answer, is_fresh, oldest_base: echoed.and_then(|packet| packet.ack) }
    }

    /// The earliest that a frame can have been sent. It left after the packet that it echoes, and the stamps say how
    /// long before or after the newest frame. So the age that follows is too high by the quickest trip to the host.
    fn date(&mut self, frame: &Frame, by_echo: Option<Moment>, now: Moment) -> Moment {
        let by_stamp = self.path.newest.map(|(stamp, _, sent)| {
            let (theirs, ours) = (stamp.duration(), frame.stamp.duration());
            sent + ours.saturating_sub(theirs) - theirs.saturating_sub(ours) - ours.abs_diff(theirs) / DRIFT
        });
        let sent = by_stamp.max(by_echo).unwrap_or_default().min(now);
        let last = self.path.newest;
        if last.is_none_or(|(stamp, ..)| stamp <= frame.stamp) {
            self.path.newest = Some((frame.stamp, frame.count, sent));
            self.path.is_unheard = frame.held.duration() >= INTERRUPTED_AFTER - HEARTBEAT_EVERY;
            self.note_delay(now.since(sent), now);
            if last.is_some_and(|(_, count, _)| ![count, Frame::count_after(count)].contains(&frame.count)) {
                self.note_loss(now);
            }
        }
        // Stamps are rounded down.
        sent - Duration::from_millis(1)
    }

    fn note_delay(&mut self, took: Duration, now: Moment) {
        if self.path.pacer.is_late(took) {
            self.path.queues_until = now + QUEUE_COUNTS_FOR;
        }
    }

    /// A watcher has no seat to be promised, and gives up when the host does.
    pub fn see_as_watcher(&mut self, now: Moment) {
        (self.viewed, self.promise) = (now, now + VISIT_LAPSES);
    }

    /// Notes a fresh view, and renews the promise. That counts from when the echoed packet left, which is before the
    /// host can have heard it.
    pub fn see(&mut self, frame: &Frame, tick: Tick, me: &RosterEntry, rules: &AbsenceRules, now: Moment) {
        self.viewed = now;
        let Some(sent) = self.sent(frame.echo) else { return };
        let (mut from, mut held_for) = (sent.at - sent.since_heard, me.allowance.duration());
        // The view may predate a return, which ends any extension and is charged to the allowance.
        if let Presence::Away(absence) = me.presence {
            let charged = if rules.grace_is_per_map() { tick.since(absence.since) } else { Duration::ZERO };
            held_for = held_for.saturating_sub(charged).min(absence.time_left(tick).unwrap_or(Duration::MAX));
            from = from + frame.held.duration();
        }
        self.promise = from + held_for - PROMISE_MARGIN;
    }
}
