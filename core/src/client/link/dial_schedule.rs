//! When a client without a working link dials, and by which transport.
//!
//! A QUIC handshake starts with 1,200 bytes and a TCP one with 60, so QUIC is dialled sparingly and TCP often. While a
//! silent QUIC link is open, it is mostly TCP that asks whether the host can be reached in some other way.

use std::time::Duration;

use crate::client::DialRequest;
use crate::protocol::{DIAL_AFTER_DEADLINE_EVERY, DIAL_EVERY, MachineAddress, Moment, Transport};

/// How long QUIC is dialled alone, when there is no link and TCP was not the last to work.
const TCP_AFTER: Duration = Duration::from_millis(500);
/// The longest pause between the dials that are most likely to succeed.
const SLOW_DIAL_EVERY: Duration = Duration::from_secs(1);
/// The pause between QUIC dials when TCP worked last.
const SPARE_DIAL_EVERY: Duration = Duration::from_secs(2);
/// The same beside a search for a moved run, once the host has been silent this long. Together they cost no more than
/// dials alone, so a thin path's queue still drains.
const DIAL_BESIDE_SEARCH_EVERY: Duration = Duration::from_secs(3);
/// The wait before each QUIC dial beside an open QUIC link. It helps only if that link is dead and TCP is blocked.
const SECOND_QUIC_AFTER: Duration = Duration::from_secs(4);
/// The same on a path that stalls, where the dial and its answer would wait in front of the present.
/// Dialling begins 3 s after the last frame there, and a player must be back within 13 s.
pub(super) const SECOND_QUIC_IN_STALL_AFTER: Duration = Duration::from_secs(9);
/// How long an open TCP link waits for a QUIC one before it is used.
const WAIT_FOR_QUIC: Duration = Duration::from_millis(300);
/// The same if TCP worked last, so that UDP is probably blocked.
const BRIEF_WAIT_FOR_QUIC: Duration = Duration::from_millis(25);
/// How long dials go unanswered before the host is also looked for on the local network.
const SEARCH_AFTER: Duration = Duration::from_millis(750);

/// How much a quick return is still worth.
#[derive(Clone, Copy)]
pub(super) enum DialUrgency {
    High,
    /// The outage is long. The jitter keeps many clients from dialling in step.
    Low {
        jitter: Duration,
    },
    /// The seat has probably expired.
    Overdue,
}

#[derive(Default)]
pub(super) struct DialSchedule {
    /// The transport of the last link that the host welcomed.
    pub last_worked: Option<Transport>,
    /// The path of the link that holds the seat is stalling, or frames still come on it.
    pub old_link_seems_alive: bool,
    /// Other machines are being asked where the run is.
    pub is_beside_search: bool,
    /// `None` while there is no need to dial.
    series: Option<DialSeries>,
}

struct DialSeries {
    began: Moment,
    /// When it began, or the host last finished a handshake.
    answered: Moment,
    /// A dial has been put off because the seat has probably expired.
    is_slowed: bool,
    next_quic: Moment,
    next_tcp: Moment,
    /// Doubles with each QUIC dial.
    quic_pause: Duration,
}

impl DialSchedule {
    fn prefers_tcp(&self) -> bool {
        self.last_worked == Some(Transport::Tcp)
    }

    /// The next dial will be the first of a new series, and is due at once.
    pub fn reset(&mut self) {
        self.series = None;
    }

    pub fn next_at(&self) -> Moment {
        self.series.as_ref().map(|series| series.next_quic.min(series.next_tcp)).unwrap_or_default()
    }

    /// Makes both transports due.
    pub fn hurry(&mut self, now: Moment) {
        self.series.iter_mut().for_each(|series| (series.next_quic, series.next_tcp) = (now, now));
    }

    /// The host is there, and its seat clocks may be running again. If this link comes to nothing, the next is soon.
    pub fn note_handshake(&mut self, now: Moment) {
        let Some(series) = &mut self.series else { return };
        series.answered = now;
        if std::mem::take(&mut series.is_slowed) {
            (series.next_quic, series.next_tcp) = (now + SLOW_DIAL_EVERY, now + SLOW_DIAL_EVERY);
        }
    }

    pub fn wait_for_quic(&self) -> Duration {
        if self.prefers_tcp() { BRIEF_WAIT_FOR_QUIC } else { WAIT_FOR_QUIC }
    }

    pub fn request(&self, transport: Transport, to: Option<MachineAddress>, now: Moment) -> DialRequest {
        let search_lan = self.series.as_ref().is_some_and(|series| now.since(series.began) >= SEARCH_AFTER);
        DialRequest { transport, search_lan, to }
    }

    /// Takes a dial that is due. `old_link` is the transport of the silent link, if it is still open.
    pub fn take_due(&mut self, old_link: Option<Transport>, urgency: DialUrgency, now: Moment) -> Option<Transport> {
        // An open QUIC link works again as soon as the path does. TCP waits for its retransmission timer.
        let (old_link_may_recover, prefers_tcp) = (old_link == Some(Transport::Quic), self.prefers_tcp());
        let next_tcp = if prefers_tcp || old_link_may_recover { now } else { now + TCP_AFTER };
        let second_quic_after = if self.old_link_seems_alive { SECOND_QUIC_IN_STALL_AFTER } else { SECOND_QUIC_AFTER };
        let next_quic = if old_link_may_recover { now + second_quic_after } else { now };
        let series = self.series.get_or_insert(DialSeries {
            began: now,
            answered: now,
            is_slowed: false,
            next_quic,
            next_tcp,
            quic_pause: DIAL_EVERY,
        });
        // A laptop that wakes past its deadline has yet to try at all, and the seat's clock may have stopped.
        let is_new = now.since(series.answered) < DIAL_AFTER_DEADLINE_EVERY;
        let urgency = match urgency {
            DialUrgency::Overdue if is_new => DialUrgency::Low { jitter: Duration::ZERO },
            _ => urgency,
        };
        series.is_slowed |= matches!(urgency, DialUrgency::Overdue);
        if now >= series.next_tcp {
            let pause = match urgency {
                DialUrgency::Overdue => DIAL_AFTER_DEADLINE_EVERY,
                DialUrgency::Low { jitter } => SLOW_DIAL_EVERY - jitter,
                DialUrgency::High if old_link_may_recover => SLOW_DIAL_EVERY,
                DialUrgency::High => DIAL_EVERY,
            };
            series.next_tcp = now + pause;
            return Some(Transport::Tcp);
        }
        if now >= series.next_quic {
            let pause = match urgency {
                DialUrgency::Overdue => DIAL_AFTER_DEADLINE_EVERY,
                _ if old_link_may_recover => second_quic_after,
                _ if self.is_beside_search && now.since(series.answered) >= DIAL_BESIDE_SEARCH_EVERY => {
                    DIAL_BESIDE_SEARCH_EVERY
                }
                _ if prefers_tcp => SPARE_DIAL_EVERY,
                DialUrgency::Low { .. } | DialUrgency::High => series.quic_pause,
            };
            (series.next_quic, series.quic_pause) = (now + pause, SLOW_DIAL_EVERY.min(2 * series.quic_pause));
            return Some(Transport::Quic);
        }
        None
    }
}
