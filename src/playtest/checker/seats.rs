//! Why a run's seats may end: what people asked for, and what a disk lost. Any other end is a violation.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::epoch::CheckedEpoch;
use super::invariant::{Invariant, Verdict};
use super::sample::CheckedRunSample;
use crate::game::SeatId;
use crate::protocol::{
    CrewEventKind, Event, EventKind, Presence, ReleaseCause, RosterEntry, TICK, Tick, Token, VOTE_LASTS,
};

#[derive(Default)]
pub(super) struct CheckedSeats {
    requests: Vec<ReleaseRequest>,
    releases: Vec<(SeatId, ReleaseCause, Duration)>,
    /// A second machine has these seats' tokens, or their recovery codes.
    pub shared: Vec<(SeatId, Token)>,
    /// A seat that was granted at such a time may be missing from a save.
    pub unsaved: Vec<RangeInclusive<Duration>>,
}

/// A kick or a leave that was asked for.
struct ReleaseRequest {
    seat: SeatId,
    cause: ReleaseCause,
    at: Tick,
    /// New players who have had the seat since. It still stands in a copy of the run that none of them joined.
    joins: Vec<Event>,
}

fn has_player(member: &RosterEntry) -> bool {
    matches!(member.presence, Presence::Connected | Presence::Away(_))
}

impl CheckedSeats {
    pub fn request(&mut self, seat: SeatId, cause: ReleaseCause, at: Tick) {
        self.requests.push(ReleaseRequest { seat, cause, at, joins: Vec::new() });
    }

    pub fn was_requested(&self, seat: SeatId, cause: ReleaseCause) -> bool {
        self.requests.iter().any(|it| (it.seat, it.cause) == (seat, cause) && it.joins.is_empty())
    }

    pub fn is_shared(&self, token: &Token) -> bool {
        self.shared.iter().any(|(_, shared)| shared == token)
    }

    pub fn was_released(&self, seat: SeatId, cause: ReleaseCause, since: Duration) -> bool {
        self.releases.iter().any(|&(its, why, at)| (its, why) == (seat, cause) && at >= since)
    }

    /// `news` is what `epoch` has logged since `before`.
    pub fn check(
        &mut self,
        epoch: &mut CheckedEpoch,
        before: &CheckedRunSample,
        news: &[Event],
        now: Duration,
    ) -> Verdict {
        let mut released = Vec::new();
        for event in news {
            match (&event.what, &event.who) {
                (EventKind::Crew(CrewEventKind::Joined), Some(who)) => {
                    let earlier = self.requests.iter_mut().filter(|it| it.seat == who.seat);
                    earlier.for_each(|it| it.joins.push(event.clone()));
                }
                (&EventKind::Crew(CrewEventKind::Released { cause, .. }), Some(who)) => {
                    released.push(who.seat);
                    self.releases.push((who.seat, cause, now));
                    let announced = before.absence(who.seat).and_then(|absence| absence.deadline);
                    let deadline = epoch.promises.held_until.remove(&who.seat).max(announced).unwrap_or_default();
                    let log = epoch.log.iter().take_while(|earlier| earlier.seq < event.seq);
                    self.check_release((who.seat, cause), event.tick, deadline, log).map_err(|it| it.of(&who.name))?;
                }
                _ => {}
            }
        }
        // Nothing is logged after the result.
        let after = &epoch.present;
        for member in before.roster.members.iter().filter(|member| has_player(member) && !after.is_over()) {
            let is_kept = after.roster.member(member.seat).is_some_and(has_player) || released.contains(&member.seat);
            Invariant::SeatKept.demand(is_kept, || format!("{}'s seat vanished without a word", member.name))?;
        }
        Ok(())
    }

    /// `log` is what that copy had logged before.
    fn check_release<'a>(
        &self,
        (seat, cause): (SeatId, ReleaseCause),
        tick: Tick,
        deadline: Tick,
        log: impl Iterator<Item = &'a Event> + Clone,
    ) -> Verdict {
        if cause == ReleaseCause::Expired {
            let detail = || format!("their seat expired {:?} early", deadline.since(tick).max(TICK));
            return Invariant::SeatKept.demand(tick >= deadline, detail);
        }
        // A vote can pass at the end of its time, and may have been slow to arrive.
        let was_asked = self.requests.iter().any(|it| {
            (it.seat, it.cause) == (seat, cause)
                && tick <= it.at + 2 * VOTE_LASTS
                && log.clone().all(|event| !it.joins.contains(event))
        });
        Invariant::SeatKept.demand(was_asked, || "their seat was released, and nobody asked for that".to_owned())
    }
}
