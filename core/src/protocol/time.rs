//! Time as an argument, and every number of the reconnect promise.

use std::ops::{Add, Sub};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::game::TICKS_PER_SECOND;

const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub const TICK: Duration = ms(1000 / TICKS_PER_SECOND as u64);
/// How often a client with nothing new to say sends an input packet.
pub const HEARTBEAT_EVERY: Duration = ms(150);
/// Silence after which a frame is taken to be lost. The client then speaks at once, in case its address has changed.
pub const FRAME_MISSED_AFTER: Duration = ms(70);
/// A movement command that has waited this long is dropped.
pub const COMMAND_LAPSES: Duration = ms(300);
/// Silence after which the link is interrupted and the absence policy takes over.
pub const INTERRUPTED_AFTER: Duration = ms(750);
/// Silence of an SSH guest's terminal after which their client, inside the host, falls silent too.
pub const SSH_SILENT_AFTER: Duration = ms(600);
/// Silence after which the countdown shows, and a return earns a recap.
pub const RESERVED_AFTER: Duration = ms(3_000);
/// A player whose picture never gets this old keeps their course and their character. It allows for a stall of 3 s.
pub const HICCUP_LASTS: Duration = ms(3_500);
/// How long the autopilot drives on for a returner who has not moved.
pub const HANDBACK_WITHIN: Duration = ms(10_000);
/// How long a ready check or a map change waits for an absent player.
pub const BARRIER_WAITS: Duration = ms(15_000);
/// A camp lasts at least this long, in which the host's bots pick, vote and buy.
pub const SHORTEST_CAMP: Duration = ms(2_000);
/// How long after a result the room's next run still takes over its party.
pub const PARTY_KEPT: Duration = ms(600_000);
/// How long a new lobby expects the rest of that party.
pub const PARTY_EXPECTED: Duration = ms(120_000);
/// Absence after which the crew may vote on it.
pub const VOTES_OPEN_AFTER: Duration = ms(20_000);
pub const VOTE_LASTS: Duration = ms(30_000);
/// What a vote to hold a seat adds.
pub const HOLD_ADDS: Duration = ms(120_000);
pub const WITHDRAW_AFTER: Duration = ms(5_000);
/// The pause before a halted world moves again.
pub const COUNT_IN: Duration = ms(3_000);
/// The shortest pause between two dials by one transport.
pub const DIAL_EVERY: Duration = ms(250);
/// How long a handshake waits for its answer. TCP has two in turn: its own, and that of TLS.
pub const DIAL_LIVES: Duration = ms(2_000);
/// Silence after which a client dials and probes less often.
pub const LONG_OUTAGE: Duration = ms(60_000);
/// How long a closed link goes on trying to deliver what was sent on it, if the peer is silent.
pub const CLOSE_WITHIN: Duration = ms(1_000);
/// The same for a link with a [last message](super::Lane::Last) whose peer can still be heard.
pub const LAST_MESSAGE_WITHIN: Duration = ms(3_000);
pub const LAST_MESSAGE_EVERY: Duration = ms(100);
/// Silence after which a connection is given up. It outlasts the default grace.
pub const IDLE_TIMEOUT: Duration = ms(200_000);
pub const DIAL_AFTER_DEADLINE_EVERY: Duration = ms(5_000);
/// How long a first join tries before it reports that nobody is there.
pub const FIRST_CONTACT_WITHIN: Duration = ms(6_000);

/// How long after it made an entry a host may count on the voter that acknowledged it.
pub const LEASE: Duration = ms(1_500);
/// How long after an entry arrives a voter elects nobody. The margin over [`LEASE`] covers two clocks and a tick.
pub const ELECT_AFTER: Duration = ms(2_000);
/// How long the successors must then hear each other, and not their host, before they replace one that may be back.
pub const HOST_AWAITED: Duration = ms(8_000);
/// With hand-over on, a seat is held this long past its deadline. A returning player may first have to find the run.
pub const HAND_OVER_MARGIN: Duration = ms(20_000);
/// The count-in on a new host. With the election, play goes on within 5 s of a host's death.
pub const MOVE_COUNT_IN: Duration = ms(2_000);
/// Silence after which a successor leaves the list.
pub const VOTER_DROPPED_AFTER: Duration = ms(5_000);
/// Silence after which a player may host their copy without a majority.
pub const CARRY_ON_AFTER: Duration = ms(10_000);
/// How long a host that is closing waits for its successors to take its runs, or to agree that they will not.
pub const CLOSE_PREPARED_WITHIN: Duration = ms(2_000);
/// How long a question about where the run is may wait for news.
pub const LOCATE_WAITS: Duration = ms(4_000);

/// A reading of one process's own steady clock. Moments never cross the wire.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(pub Duration);

impl Moment {
    /// Zero when `earlier` is in fact later.
    pub fn since(self, earlier: Self) -> Duration {
        self.0.saturating_sub(earlier.0)
    }
}

impl Add<Duration> for Moment {
    type Output = Self;

    fn add(self, span: Duration) -> Self {
        Self(self.0.saturating_add(span))
    }
}

impl Sub<Duration> for Moment {
    type Output = Self;

    fn sub(self, span: Duration) -> Self {
        Self(self.0.saturating_sub(span))
    }
}

/// A run's tick. Ticks are the seat clock: none pass while the host is down or the run waits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Tick(pub u32);

impl Tick {
    pub fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }

    /// Zero when `earlier` is in fact later.
    pub fn since(self, earlier: Self) -> Duration {
        TICK * self.0.saturating_sub(earlier.0)
    }

    fn count(span: Duration) -> u32 {
        u32::try_from(span.as_millis() / TICK.as_millis()).unwrap_or(u32::MAX)
    }
}

impl Add<Duration> for Tick {
    type Output = Self;

    fn add(self, span: Duration) -> Self {
        Self(self.0.saturating_add(Self::count(span)))
    }
}

impl Sub<Duration> for Tick {
    type Output = Self;

    fn sub(self, span: Duration) -> Self {
        Self(self.0.saturating_sub(Self::count(span)))
    }
}

/// A span of time on the wire and in saves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Millis(pub u32);

impl Millis {
    pub fn duration(self) -> Duration {
        ms(self.0.into())
    }
}

impl From<Duration> for Millis {
    fn from(span: Duration) -> Self {
        Self(u32::try_from(span.as_millis()).unwrap_or(u32::MAX))
    }
}

/// A span as a teammate would say it: "47 s", "3 min", "2 min 5 s", "26 h".
pub fn spoken(span: Duration) -> String {
    let seconds = span.as_secs();
    match (seconds / 60, seconds % 60) {
        (0..2, _) => format!("{seconds} s"),
        (minutes @ 120.., _) => format!("{} h", minutes / 60),
        (minutes, 0) => format!("{minutes} min"),
        (minutes, rest) => format!("{minutes} min {rest} s"),
    }
}
