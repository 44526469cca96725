//! When host and client last heard each other, and how long that lets the client promise the seat.

use std::collections::VecDeque;
use std::time::Duration;

use crate::client::OutageCause;
use crate::protocol::{
    AbsenceRules, Frame, INTERRUPTED_AFTER, Moment, PacketSeq, Presence, RESERVED_AFTER, RosterEntry, SendPacer, Tick,
};

/// Sent packets are remembered for several seconds. An echo of anything older says nothing about the present.
const PACKETS_KEPT: usize = 256;
/// This margin covers the host's rounding to ticks, and the drift between two clocks.
const PROMISE_MARGIN: Duration = Duration::from_millis(250);

#[derive(Clone, Copy)]
struct SentInputPacket {
    at: Moment,
    since_heard: Duration,
}

pub(super) struct LinkMonitor {
    seq: PacketSeq,
    /// The latest packets sent, newest first.
    sent: VecDeque<SentInputPacket>,
    heard: Moment,
    /// The latest packet that the host echoed in time for its view to be fresh, and when the echo came.
    echo: PacketSeq,
    echoed: Moment,
    /// The latest packet that the host echoed, however late.
    answered: PacketSeq,
    pacer: SendPacer,
    viewed: Moment,
    /// Views that echo an earlier packet were sent before or during an outage.
    fresh_from: PacketSeq,
    round_trip: Option<Duration>,
    /// The host holds the seat at least until then.
    promise: Moment,
}

impl LinkMonitor {
    pub fn new(now: Moment) -> Self {
        Self {
            seq: PacketSeq::default(),
            sent: VecDeque::new(),
            heard: now,
            echo: PacketSeq::default(),
            echoed: now,
            answered: PacketSeq::default(),
            pacer: SendPacer::default(),
            viewed: now,
            fresh_from: PacketSeq::default(),
            round_trip: None,
            promise: now,
        }
    }

    /// A welcome came on a new link, whose path may differ from the last one's.
    pub fn begin_link(&mut self, now: Moment) {
        (self.heard, self.pacer) = (now, SendPacer::default());
    }

    pub fn path_is_full(&self) -> bool {
        self.pacer.path_is_full()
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
        self.echoed.min(self.viewed)
    }

    pub fn cause(&self, now: Moment) -> OutageCause {
        // Strictly later: when a link dies both ways, the last thing heard is also the last echo.
        let hears = self.since_heard(now) < INTERRUPTED_AFTER / 2 && now.since(self.echoed) >= INTERRUPTED_AFTER;
        if hears { OutageCause::HostCannotHearUs } else { OutageCause::NothingHeard }
    }

    pub fn next_seq(&mut self, now: Moment, since_heard: Duration) -> PacketSeq {
        self.seq = PacketSeq(self.seq.0.saturating_add(1));
        self.sent.truncate(PACKETS_KEPT - 1);
        self.sent.push_front(SentInputPacket { at: now, since_heard });
        self.seq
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

    /// The least time between two input packets. With none in flight, none of ours is in a queue.
    pub fn input_pause(&self) -> Duration {
        if self.answered == self.seq { Duration::ZERO } else { self.pacer.pause() }
    }

    /// Times the round trip if the frame echoes a packet for the first time, and says whether it does.
    pub fn measure(&mut self, frame: &Frame, now: Moment) -> bool {
        let Some(sent) = self.sent(frame.echo).filter(|_| frame.echo > self.answered) else { return false };
        self.answered = frame.echo;
        self.pacer.measure(now.since(sent.at).saturating_sub(frame.held.duration()), now);
        true
    }

    /// Takes in a frame's echo, and says whether its view is recent enough to be shown as the present.
    pub fn check_freshness(&mut self, frame: &Frame, now: Moment) -> bool {
        let Some(sent) = self.sent(frame.echo).filter(|_| frame.echo >= self.fresh_from) else { return false };
        let in_flight = now.since(sent.at).saturating_sub(frame.held.duration());
        if in_flight >= RESERVED_AFTER {
            return false;
        }
        if frame.echo > self.echo {
            (self.echo, self.echoed) = (frame.echo, now);
            self.round_trip = Some(self.round_trip.map_or(in_flight, |smooth| (smooth * 7 + in_flight) / 8));
        }
        true
    }

    /// Notes a view, and renews the promise. That counts from when the echoed packet left, which is before the host
    /// can have heard it.
    pub fn see(&mut self, frame: &Frame, tick: Tick, me: &RosterEntry, rules: &AbsenceRules, now: Moment) {
        self.viewed = now;
        let Some(sent) = self.sent(frame.echo) else { return };
        let mut held_for = me.allowance.duration();
        // A returner's first view predates the return, which ends any extension and is charged to the allowance.
        if let Presence::Away(absence) = me.presence
            && let Some(time_left) = absence.time_left(tick)
        {
            let charged = if rules.grace_is_per_map() { tick.since(absence.since) } else { Duration::ZERO };
            held_for = held_for.saturating_sub(charged).min(time_left);
        }
        self.promise = sent.at + held_for - sent.since_heard - PROMISE_MARGIN;
    }
}
