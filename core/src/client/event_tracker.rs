//! Tells each event once, and keeps those that were missed until a recap covers them.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::time::Duration;

use super::event_text::{tell_restart, with_loss_in_move};
use super::recap::reword_missed;
use super::story::add_to_story;
use super::{
    ClientOutput, ClientReport, ClientState, EventLine, HostLocation, LineTone, SeenBeforeHostRestart, TicketSeat, tell,
};
use crate::game::Control;
use crate::protocol::{
    AbsencePolicy, CrewEventKind, Event, EventCursor, EventKind, EventSeq, Moment, RESERVED_AFTER, Tick,
};

const FEED_KEPT: usize = 100;
/// A gap keeps as many events as a host's log holds.
const MISSED_KEPT: usize = 1 << 16;

#[derive(Default)]
pub(super) struct EventTracker {
    /// The last event received. It can be behind the last told: a new process that owes a recap fetches events again.
    received: EventSeq,
    gap: Option<PendingRecapGap>,
}

/// A stretch that the player has not been caught up on.
struct PendingRecapGap {
    began: Moment,
    /// Absence from before this process started.
    earlier: Duration,
    deserves_recap: bool,
    missed: Vec<EventLine>,
    /// Set at the return: the last event that had happened by then.
    ends_at: Option<EventSeq>,
    /// When the latest outage began, and when it ended if it has.
    outage: (Moment, Moment),
    /// The time between outages, and the events that came in it.
    in_touch: Duration,
    played: BTreeSet<EventSeq>,
    /// The end of the last outage that was more than a hiccup.
    steady_from: Moment,
}

pub(super) struct MissedEvents {
    pub away: Duration,
    pub events: Vec<EventLine>,
    pub played: BTreeSet<EventSeq>,
    /// The last tick seen before the gap, if this client or its host knows it.
    shown: Option<Tick>,
}

impl MissedEvents {
    /// The ticks that were not seen. No ticks pass while a host is down, so `away` alone can reach too far back.
    pub fn gap(&self, present: Tick) -> RangeInclusive<Tick> {
        // If play was undone, the ticks after the restart are new although their numbers were seen.
        let restarts = self.events.iter().filter(|told| told.event.what.is_host_restart()).map(|told| told.event.tick);
        let seen = restarts.fold(self.shown.unwrap_or(present - self.away), Tick::min);
        seen.next()..=Tick(present.0.saturating_sub(1))
    }
}

impl EventTracker {
    pub fn resume(seat: &TicketSeat) -> Self {
        Self { received: seat.recap_after.unwrap_or(seat.told.seq).min(seat.told.seq), ..Self::default() }
    }

    pub fn cursor(&self, seat: &TicketSeat) -> EventCursor {
        EventCursor { seq: self.received, ..seat.told }
    }

    pub fn owes_recap(&self) -> bool {
        self.gap.is_some()
    }

    pub fn gap_began(&self) -> Option<Moment> {
        self.gap.as_ref().map(|gap| gap.began)
    }

    pub fn has_all_up_to(&self, seq: EventSeq) -> bool {
        self.gap.is_none() && self.received >= seq
    }

    /// The host says where it will go on from, and how much of the past it kept over a restart.
    ///
    /// The old link may have brought more events since the hello, so `cursor` alone is no sign of a loss.
    pub fn continue_from(&mut self, cursor: EventCursor, kept: Option<EventCursor>, seat: &mut TicketSeat) {
        if let Some(EventCursor { seq: end, .. }) = kept.filter(|kept| kept.epoch == seat.told.epoch) {
            let (tick, lost_events) = (seat.shown.take(), seat.told.seq > end);
            // An earlier restart undid what the player saw, if they have seen nothing since and have yet to hear of it.
            let untold = seat.restart.filter(|earlier| seat.told.seq < earlier.event && tick.is_none());
            let seen = SeenBeforeHostRestart { event: end.next(), tick, lost_events };
            seat.restart = Some(untold.map_or(seen, |earlier| SeenBeforeHostRestart {
                event: earlier.event.min(seen.event),
                lost_events: earlier.lost_events || lost_events && earlier.event > end,
                ..earlier
            }));
            (self.received, seat.told.seq) = (self.received.min(end), seat.told.seq.min(end));
            seat.recap_after = seat.recap_after.map(|after| after.min(end));
            if let Some(gap) = &mut self.gap {
                gap.missed.retain(|told| told.event.seq <= end);
                gap.ends_at.take_if(|last| end < *last);
            }
        }
        (self.received, seat.told.epoch) = (self.received.max(cursor.seq), cursor.epoch);
    }

    /// `earlier` is the absence that a newly started client learns of in its welcome. Such a gap always gets a recap.
    pub fn open_gap(&mut self, began: Moment, shown: Option<Tick>, earlier: Option<Duration>, seat: &mut TicketSeat) {
        seat.recap_after.get_or_insert(self.received);
        seat.gap_after = seat.gap_after.or(shown);
        let gap = self.gap.get_or_insert_with(|| PendingRecapGap {
            began,
            earlier: earlier.unwrap_or_default(),
            deserves_recap: earlier.is_some(),
            missed: Vec::new(),
            ends_at: None,
            outage: (began, began),
            in_touch: Duration::ZERO,
            played: BTreeSet::new(),
            steady_from: began,
        });
        if gap.ends_at.take().is_some() {
            gap.in_touch += began.since(gap.outage.1);
            gap.outage = (began, began);
        }
    }

    /// Call it while live. Ends the gap once its events are in, with them if they deserve a recap. Such a gap stays
    /// open for `wait` after the return, in case another follows.
    pub fn close_gap(
        &mut self,
        last_event: EventSeq,
        wait: Duration,
        seat: &mut TicketSeat,
        now: Moment,
    ) -> Option<MissedEvents> {
        let gap = self.gap.as_mut()?;
        if gap.ends_at.is_none() {
            gap.outage.1 = now;
            gap.deserves_recap |= now.since(gap.began) + gap.earlier >= RESERVED_AFTER;
            if now.since(gap.outage.0) >= RESERVED_AFTER {
                gap.steady_from = now;
            }
        }
        let away = gap.outage.1.since(gap.began).saturating_sub(gap.in_touch) + gap.earlier;
        if self.received < *gap.ends_at.get_or_insert(last_event) || gap.deserves_recap && now < gap.steady_from + wait
        {
            return None;
        }
        seat.recap_after = None;
        let shown = seat.gap_after.take();
        self.gap.take().filter(|gap| gap.deserves_recap).map(|gap| MissedEvents {
            away,
            events: gap.missed,
            played: gap.played,
            shown,
        })
    }

    pub fn take_in(
        &mut self,
        event: Event,
        host: HostLocation,
        seat: &mut TicketSeat,
        state: &mut ClientState,
        out: &mut Vec<ClientOutput>,
    ) {
        if event.seq <= self.received {
            return;
        }
        self.received = event.seq;
        // A backup from another history has events of its own before its restart.
        if let Some(seen) =
            seat.restart.as_mut().filter(|seen| seen.event == event.seq && !event.what.is_host_restart())
        {
            seen.event = seen.event.next();
        }
        let seen = seat.restart.filter(|seen| seen.event == event.seq);
        // A halted host shows no play, and a move after it must still know what the player has seen.
        seat.shown = seat.shown.or(seen.and_then(|seen| Some(seen.tick?.min(event.tick))));
        let undone = seen.map(|seen| seen.undone_by(&event)).unwrap_or_default();
        let restart = tell_restart(&event, seen, host);
        let tell = |me| restart.clone().unwrap_or_else(|| with_loss_in_move(tell(&event, me), undone));
        let mut told = tell(Some(seat.number));
        let scene = state.seated.as_ref().map(|seated| &seated.scene);
        if let Some(gap) = self.gap.as_ref().filter(|gap| gap.ends_at.is_none_or(|last| event.seq <= last)) {
            reword_missed(&mut told, &gap.missed, seat.number, scene.map(|scene| scene.roster.rules.absent));
        } else if scene
            .and_then(|scene| scene.view.hero(seat.number))
            .is_some_and(|me| me.control == Control::Autopilot)
        {
            reword_missed(&mut told, &[], seat.number, Some(AbsencePolicy::Autopilot));
        }
        let is_muted = state.has_muted(&event);
        if event.seq > seat.told.seq {
            seat.told.seq = event.seq;
            out.push(ClientOutput::Report(ClientReport::Event(tell(None))));
            if let EventKind::Crew(CrewEventKind::HostMoved { term }) = event.what {
                let seat = event.who.as_ref().map(|who| who.seat);
                out.push(ClientOutput::Report(ClientReport::HostMoved { seat, term, undone }));
            }
            if !is_muted {
                add_to_story(&told, &mut state.story);
                add_to_feed(told.clone(), state);
            }
        }
        if let Some(gap) = self.gap.as_mut().filter(|gap| gap.missed.len() < MISSED_KEPT && !is_muted) {
            gap.played.extend(gap.ends_at.is_some_and(|last| event.seq > last).then_some(event.seq));
            gap.missed.push(told);
        }
    }
}

pub(super) fn add_to_feed(told: EventLine, state: &mut ClientState) {
    if told.tone != LineTone::Minor {
        state.feed.push_back(told);
    }
    if state.feed.len() > FEED_KEPT {
        state.feed.pop_front();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::{Epoch, RunId, Secret};

    #[test]
    fn what_was_seen_outlasts_a_welcome_that_led_to_no_view() {
        let at = |epoch, seq| EventCursor { epoch: Epoch(epoch), seq: EventSeq(seq) };
        let mut seat = TicketSeat::new(RunId(1), 1.try_into().unwrap(), Secret([1; 32]), at(0, 9));
        seat.shown = Some(Tick(100));
        let mut tracker = EventTracker::resume(&seat);
        tracker.continue_from(at(1, 9), Some(at(0, 9)), &mut seat);
        tracker.continue_from(at(2, 4), Some(at(1, 4)), &mut seat);
        let seen = SeenBeforeHostRestart { event: EventSeq(5), tick: Some(Tick(100)), lost_events: true };
        assert_eq!(seat.restart, Some(seen));
    }

    #[test]
    fn the_unseen_play_leaves_out_what_was_seen_before_the_host_went_down() {
        let missed =
            |shown| MissedEvents { away: Duration::from_secs(10), events: Vec::new(), played: BTreeSet::new(), shown };
        assert_eq!(missed(Some(Tick(990))).gap(Tick(1000)), Tick(991)..=Tick(999));
        assert_eq!(missed(None).gap(Tick(1000)), Tick(801)..=Tick(999));
        assert!(missed(Some(Tick(999))).gap(Tick(1000)).is_empty());
    }
}
