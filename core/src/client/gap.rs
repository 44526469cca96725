//! The play that a player missed: its events, and the recap, chart, wounds and replay that catch them up.

use std::sync::Arc;
use std::time::Duration;

use super::event_tracker::EventTracker;
use super::recap::is_in_fight;
use super::replay::ReplayDownload;
use super::{
    ClientOutput, ClientReport, ClientState, EventLine, HostLocation, MissedPlay, Recap, SeatView, TicketSeat,
};
use crate::game::{GameEventKind, Terrain};
use crate::protocol::{
    DecodeError, Event, EventCursor, EventKind, EventSeq, HANDBACK_WITHIN, Moment, Presence, RecapChart, ReplayId,
    Tick, ToHost, Welcome, Wound,
};

/// How long the goodbye after a run's end waits for the recap's chart.
const CHART_WITHIN: Duration = Duration::from_secs(1);
/// How long that goodbye waits for the player to ask for the replay, and then for the replay to arrive.
const REPLAY_ASKED_WITHIN: Duration = Duration::from_secs(20);
const REPLAY_FETCHED_WITHIN: Duration = Duration::from_secs(30);
/// On a link that keeps stalling, a gap that begins this soon after a recap joins those that follow it. Their one recap
/// comes when the link has held for `STEADY_AFTER`.
const STALLS_JOIN_WITHIN: Duration = Duration::from_secs(30);
const STEADY_AFTER: Duration = Duration::from_secs(8);

#[derive(Default)]
pub(super) struct GapTracker {
    events: EventTracker,
    /// The last event that had happened in the view shown.
    last_event: Option<EventSeq>,
    /// Whether the last view before the gap showed a fight.
    was_in_fight: Option<bool>,
    /// Where the recap's chart is to begin, until it has come.
    chart_wanted: Option<Tick>,
    /// The latest wounds that the host sent. They may begin before the gap does.
    wounds: Vec<Wound>,
    replay: ReplayDownload,
    /// Until then, the player is finding their bearings after more than a hiccup.
    catches_up_until: Moment,
}

impl GapTracker {
    /// Makes the tracker go on from where a ticket or a first welcome says that the player is in the run's events.
    pub fn resume(&mut self, seat: &TicketSeat) {
        self.events = EventTracker::resume(seat);
    }

    pub fn cursor(&self, seat: &TicketSeat) -> EventCursor {
        self.events.cursor(seat)
    }

    /// An outage began at `since`, when the player was looking at `shown`.
    pub fn open(&mut self, since: Moment, shown: &SeatView, seat: &mut TicketSeat) {
        if !self.events.owes_recap() {
            self.was_in_fight = Some(is_in_fight(&shown.scene.view, shown.seat));
        }
        self.events.open_gap(since, Some(shown.scene.tick), None, seat);
    }

    pub fn begin_catching_up(&mut self, now: Moment) {
        self.catches_up_until = now + HANDBACK_WITHIN;
    }

    pub fn end_catching_up(&mut self, now: Moment) {
        self.catches_up_until = now;
    }

    pub fn is_catching_up(&self, now: Moment) -> bool {
        now < self.catches_up_until
    }

    /// `is_first` says that this process has had no welcome before, and so saw nothing of any absence itself.
    pub fn welcome(&mut self, welcome: &Welcome, is_first: bool, seat: &mut TicketSeat, now: Moment) {
        self.replay.change_link(welcome.cursor.epoch != seat.told.epoch);
        self.wounds.clear();
        self.events.continue_from(welcome.cursor, welcome.kept, seat);
        // A view from before a restart cannot end the gap. It lacks the restart, and may name events that were lost.
        self.last_event.take_if(|_| welcome.kept.is_some());
        if let Some(away) = welcome.away.filter(|_| is_first) {
            self.events.open_gap(now, welcome.gone_since, Some(away.duration()), seat);
            self.begin_catching_up(now);
        }
    }

    /// A view is being shown, in which `last_event` had happened.
    pub fn see(&mut self, last_event: EventSeq) {
        self.last_event = Some(last_event);
    }

    pub fn take_events(
        &mut self,
        events: Vec<Event>,
        host: HostLocation,
        seat: &mut TicketSeat,
        state: &mut ClientState,
        out: &mut Vec<ClientOutput>,
    ) {
        events.into_iter().for_each(|event| self.events.take_in(event, host, seat, state, out));
    }

    pub fn take_chart(&mut self, chart: RecapChart, recap: Option<&mut Recap>) {
        self.chart_wanted = None;
        if let Some(recap) = recap {
            recap.strip = Some(chart);
        }
    }

    pub fn take_wounds(&mut self, wounds: Vec<Wound>, recap: Option<&mut Recap>) {
        // Wounds that come ahead of a recap may reach back into the last recap, and not cover all of it.
        if let Some(recap) = recap.filter(|_| self.chart_wanted.is_some()) {
            recap.add_wounds(&wounds);
        }
        self.wounds = wounds;
    }

    pub fn take_replay(&mut self, id: ReplayId, bytes: &[u8], recap: Option<&mut Recap>) -> Result<(), DecodeError> {
        recap.map_or(Ok(()), |recap| self.replay.take_in(id, bytes, recap))
    }

    /// Call it while the link is live. It composes the recap once the missed events are in, and returns whether it did.
    pub fn close(
        &mut self,
        seat: &mut TicketSeat,
        state: &mut ClientState,
        is_stalling: bool,
        now: Moment,
        out: &mut Vec<ClientOutput>,
    ) -> bool {
        let (Some(seated), Some(last_event)) = (&state.seated, self.last_event) else { return false };
        let last_recap = state.recap.as_ref().map(|recap| recap.made).filter(|_| is_stalling);
        let is_repeat =
            last_recap.zip(self.events.gap_began()).is_some_and(|(told, gap)| gap < told + STALLS_JOIN_WITHIN);
        let wait = if is_repeat { STEADY_AFTER } else { Duration::ZERO };
        let Some(missed) = self.events.close_gap(last_event, wait, seat, now) else { return false };
        let ticks = missed.gap(seated.scene.tick);
        self.chart_wanted = Some(*ticks.start());
        let (was_in_fight, was_following) = (self.was_in_fight.take(), seat.following);
        let missed = MissedPlay {
            away: missed.away,
            ticks,
            events: missed.events,
            played: missed.played,
            was_in_fight,
            was_following,
        };
        let mut recap = Recap::compose(missed, seated, &state.feed, now);
        recap.add_wounds(&std::mem::take(&mut self.wounds));
        out.extend(self.replay.replace().map(ClientOutput::Report));
        out.push(ClientOutput::Report(ClientReport::Recap(recap.clone())));
        state.recap = Some(recap);
        true
    }

    /// The request for the latest recap's chart, until that has come.
    pub fn chart_request(&self) -> Option<ToHost> {
        self.chart_wanted.map(|from| ToHost::AskChart { from })
    }

    pub fn is_fetching_replay(&self) -> bool {
        self.replay.is_wanted()
    }

    pub fn want_replay(&mut self) {
        self.replay.want();
    }

    /// Reports what has come of a wanted replay, and returns the request for the rest if one is to be sent.
    pub fn fetch_replay(
        &mut self,
        recap: &mut Option<Recap>,
        terrain: Option<&(u8, Arc<Terrain>)>,
        out: &mut Vec<ClientOutput>,
    ) -> Option<ToHost> {
        // A request waits for a recap that is on its way, since that is the gap which the player means.
        if self.events.owes_recap() || self.last_event.is_none() {
            return None;
        }
        let request = recap.as_mut().and_then(|recap| self.replay.request(recap, terrain));
        out.extend(self.replay.reports(recap.as_ref()).into_iter().map(ClientOutput::Report));
        request.map(ToHost::AskReplay)
    }

    /// Whether the run is over and the player has all that they will get of it, so that the client may say goodbye.
    pub fn has_told_end(&self, state: &ClientState, is_attended: bool, now: Moment) -> bool {
        let Some((seated, last_event)) = state.seated.as_ref().zip(self.last_event) else { return false };
        seated.has_ended()
            && self.events.has_all_up_to(last_event)
            && state.recap.as_ref().is_none_or(|recap| now.since(recap.made) >= self.stay(recap, seated, is_attended))
    }

    /// A player who returns to a result waits for the chart and for a view in which they are back. One at a screen
    /// also gets time to ask for the replay, since nothing can be fetched after the goodbye.
    fn stay(&self, recap: &Recap, seated: &SeatView, is_attended: bool) -> Duration {
        let is_back = seated.scene.roster.member(seated.seat).is_none_or(|me| me.presence == Presence::Connected);
        let is_end = |told: &EventLine| matches!(told.event.what, EventKind::Game(GameEventKind::RunEnded { .. }));
        let may_watch = is_attended && self.replay.is_available() && recap.events.iter().any(is_end);
        if self.replay.is_wanted() {
            REPLAY_ASKED_WITHIN + REPLAY_FETCHED_WITHIN
        } else if may_watch && !recap.replay.is_complete {
            REPLAY_ASKED_WITHIN
        } else if recap.strip.is_none() || !is_back {
            CHART_WITHIN
        } else {
            Duration::ZERO
        }
    }
}
