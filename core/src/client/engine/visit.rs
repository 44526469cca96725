//! A client that has been let in without a seat: it shows the hall, or watches a room.

use std::sync::Arc;
use std::time::Duration;

use super::Client;
use crate::client::event_tracker::add_to_feed;
use crate::client::story::add_to_story;
use crate::client::{ClientReport, CloseReason, Intent, LineTone, LinkState, MoveMode, SeatView, Watch, tell};
use crate::game::{Dir, SeatId, Terrain};
use crate::protocol::{
    ByeReason, Event, EventSeq, HALL_ASKED_EVERY, Hall, HelloPurpose, LinkId, Moment, Presence, Refusal, RoomName,
    Scene, ToHost, VISIT_LAPSES, WatchWelcome,
};

/// A hall that is this old has missed an answer, so its link is in doubt.
const HALL_STALE_AFTER: Duration = HALL_ASKED_EVERY.saturating_mul(2);

impl Client {
    pub(super) fn is_visiting(&self) -> bool {
        self.state.hall.is_some() || self.state.watch.is_some()
    }

    pub(super) fn take_hall(&mut self, link: LinkId, hall: Hall, now: Moment) {
        let is_bound = self.link.bound() == Some(link) || self.link.bind(link, now, &mut self.out);
        if !is_bound || self.seat.held().is_some() || self.state.watch.is_some() {
            return;
        }
        self.seat.visit(HelloPurpose::Browse, RoomName::default(), &mut self.out);
        (self.visit.hall_heard, self.visit.hall_asked) = (now, now);
        if self.state.hall.replace(hall) != self.state.hall {
            self.report(ClientReport::Hall);
        }
    }

    pub(super) fn take_watch(
        &mut self,
        link: LinkId,
        WatchWelcome { room, after, has_hall }: WatchWelcome,
        now: Moment,
    ) {
        if self.seat.held().is_some() || self.state.hall.is_some() || !self.link.bind(link, now, &mut self.out) {
            return;
        }
        let options = self.seat.options();
        self.state.has_hall |= options.prefers_hall && has_hall;
        let awaits_seat = options.purpose.wants_seat() && options.room == room;
        self.state.watch.get_or_insert(Watch { room: room.clone(), awaits_seat, moved_at: now });
        self.seat.visit(HelloPurpose::Watch, room.clone(), &mut self.out);
        self.visit.told = after;
        self.scenes.forget_link();
        self.report(ClientReport::Watching(room));
        self.send_input(now);
    }

    /// The state of a visitor's link. `None` until there is something to show. No seat is held, so none counts down.
    pub(super) fn judge_visit(&mut self, now: Moment) -> Option<LinkState> {
        if self.state.hall.is_some() {
            return Some(match now.since(self.visit.hall_heard) {
                silence if silence >= VISIT_LAPSES => LinkState::Closed(self.link.why_unreached()),
                silence if silence < HALL_STALE_AFTER && self.link.bound().is_some() => LinkState::Live,
                _ => self.link.connecting(),
            });
        }
        let age = self.state.seated.as_ref().filter(|_| self.state.watch.is_some())?.age(now);
        let state = self.link.judge(&self.state.link, age, now);
        if self.is_live() && state != LinkState::Live {
            self.link.interrupt();
        }
        Some(match state {
            LinkState::Overdue(_) => LinkState::Closed(self.link.why_unreached()),
            LinkState::Reserved(outage) => LinkState::Interrupted(outage),
            state => state,
        })
    }

    /// Call it while the link is live.
    pub(super) fn keep_visit_up(&mut self, now: Moment) {
        if self.state.hall.is_some() && now.since(self.visit.hall_asked) >= HALL_ASKED_EVERY {
            self.visit.hall_asked = now;
            self.send(Some(ToHost::AskHall {}));
        } else if self.state.seated.as_ref().is_some_and(SeatView::has_ended) && self.visit.told >= self.visit.shown {
            self.say_goodbye(ByeReason::StepAway, CloseReason::RunEnded);
        }
    }

    pub(super) fn show_watched(&mut self, scene: Scene, terrain: Arc<Terrain>, last_event: EventSeq, sent: Moment) {
        let followed = self.state.seated.as_ref().map(|seated| seated.seat);
        let seats = followable(&scene);
        let Some(seat) =
            followed.filter(|seat| seats.contains(seat)).or(seats.first().copied()).or(SeatId::all().next())
        else {
            return;
        };
        let (tick, predicted) = (scene.tick, scene.view.hero(seat).map_or(scene.view.cart.pos, |hero| hero.pos));
        let (course, recovery_code, invite) = (MoveMode::Still, String::new(), None);
        self.state.seated = Some(SeatView { seat, scene, terrain, sent, predicted, course, recovery_code, invite });
        self.state.watch.iter_mut().for_each(|watch| watch.moved_at = self.now);
        self.visit.shown = last_event;
        self.judge_link(self.now);
        self.report(ClientReport::Frame(tick));
    }

    pub(super) fn tell_watched(&mut self, events: Vec<Event>) {
        for event in events {
            self.visit.told = event.seq;
            let told = tell(&event, None);
            self.report(ClientReport::Event(told.clone()));
            if told.tone != LineTone::Hint {
                add_to_story(&told, &mut self.state.story);
                add_to_feed(told, &mut self.state);
            }
        }
    }

    pub(super) fn intend_as_visitor(&mut self, intent: Intent, now: Moment) {
        match (intent, &mut self.state.seated) {
            (Intent::StepAway | Intent::Leave, _) => {
                let why = if self.state.hall.is_some() { "You left the hall." } else { "You stopped watching." };
                self.say_goodbye(ByeReason::StepAway, CloseReason::StoppedWatching(why));
            }
            (Intent::RetryNow, _) => self.link.retry_now(now),
            (Intent::WatchNext(dir), Some(seated)) => {
                let mut seats = followable(&seated.scene);
                if matches!(dir, Dir::N | Dir::W) {
                    seats.reverse();
                }
                let after = seats.iter().skip_while(|&&seat| seat != seated.seat).nth(1).or(seats.first());
                seated.seat = after.copied().unwrap_or(seated.seat);
                seated.predicted = seated.scene.view.hero(seated.seat).map_or(seated.predicted, |hero| hero.pos);
            }
            _ => {}
        }
    }
}

/// The words of these refusals are about a seat and its ticket.
pub(super) fn ending_for_visitor(refusal: Refusal) -> CloseReason {
    match refusal {
        Refusal::HostClosed => CloseReason::StoppedWatching("The host closed the game."),
        Refusal::TakenOver => CloseReason::StoppedWatching("You are watching from another window now."),
        refusal => CloseReason::Refused(refusal),
    }
}

/// Players come before bots.
fn followable(scene: &Scene) -> Vec<SeatId> {
    let is_in_mine = |seat| scene.view.hero(seat).is_some();
    let mut crew: Vec<_> = scene
        .roster
        .members
        .iter()
        .filter(|it| it.presence != Presence::Vacant && it.briefing.is_none() && is_in_mine(it.seat))
        .collect();
    crew.sort_by_key(|member| member.presence == Presence::Bot);
    crew.into_iter().map(|member| member.seat).collect()
}
