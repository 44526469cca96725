//! Which of the client's parts hears of each message from the host.

use super::Client;
use super::visit::ending_for_visitor;
use crate::client::event_tracker::add_to_feed;
use crate::client::host_finder::SearchAnswer;
use crate::client::link::FrameReading;
use crate::client::requests::not_sent;
use crate::client::{ClientReport, CloseReason, SeatView};
use crate::game::SeatId;
use crate::protocol::{
    EncodedSnapshot, FIRST_CONTACT_WITHIN, Frame, HaltReason, LinkId, Moment, Refusal, ToClient, ToHost, Welcome,
};

impl Client {
    pub fn received(&mut self, link: LinkId, bytes: &[u8], now: Moment) {
        // The link is judged first, so that what piled up while this process slept is not taken for the present.
        self.judge_link(now);
        if link.is_call() {
            match self.finder.answered(link, bytes, self.named_host(), now) {
                Some(SearchAnswer::Moved { list, accepts_other_branch }) => {
                    self.follow(list, accepts_other_branch, now)
                }
                Some(SearchAnswer::SetAside) => self.end(CloseReason::Refused(Refusal::SetAside)),
                Some(SearchAnswer::Wait(reason)) => self.seat.note_wait(reason, now),
                None => {}
            }
        } else if !self.link.knows(link) {
            return;
        } else if let Ok(message) = ToClient::decode(bytes) {
            self.take_message(link, message, now);
        } else {
            self.end(CloseReason::Garbled);
        }
        self.advance(now);
    }

    fn take_message(&mut self, link: LinkId, message: ToClient, now: Moment) {
        match message {
            ToClient::Welcome(welcome) if self.seat.held().is_some_and(|seat| !seat.can_go_on_from(&welcome)) => {
                self.link.close(link, now, &mut self.out);
            }
            ToClient::Welcome(welcome) => self.take_welcome(link, &welcome, now),
            ToClient::Watching(welcome) => self.take_watch(link, welcome, now),
            ToClient::Hall(hall) => self.take_hall(link, *hall, now),
            ToClient::Refused { refusal, .. } if self.is_visiting() => self.end(ending_for_visitor(refusal)),
            ToClient::Restarting {} => {
                self.link.expect_restart();
                self.link.close(link, now, &mut self.out);
            }
            ToClient::AskAgain { holder } => {
                self.seat.note_holder(holder);
                self.link.close(link, now, &mut self.out);
                self.link.retry_now(now);
            }
            ToClient::Moved(list) => {
                self.link.close(link, now, &mut self.out);
                if self.link.bound().is_none() && self.is_live() {
                    self.link.expect_move();
                }
                list.into_iter().for_each(|list| self.follow(list, true, now));
            }
            ToClient::Wait(reason) => {
                self.link.close(link, now, &mut self.out);
                self.seat.note_wait(reason, now);
            }
            ToClient::Refused { refusal, .. }
                if self.link.is_superseded(link) || self.may_have_moved(&refusal, now) =>
            {
                self.link.close(link, now, &mut self.out);
            }
            ToClient::Refused { refusal, record } => {
                self.seat.keep_record(record.map(|record| *record));
                self.end(CloseReason::Refused(refusal));
            }
            _ if self.link.bound() != Some(link) => {}
            ToClient::Voters(list) => {
                if self.seat.take_voters(list)
                    && let Some(seat) = self.seat.held()
                {
                    self.own_host.attach(link, seat, &mut self.out);
                }
            }
            message => self.take_play(message, now),
        }
    }

    /// A host that lacks the run may have lost it to a successor, which takes a moment to find.
    fn may_have_moved(&self, refusal: &Refusal, now: Moment) -> bool {
        matches!(refusal, Refusal::UnknownRun | Refusal::SetAside)
            && self.seat.voters().is_some_and(|list| !list.successors.is_empty())
            && now.since(self.link.last_contact()) < FIRST_CONTACT_WITHIN
    }

    fn take_welcome(&mut self, link: LinkId, welcome: &Welcome, now: Moment) {
        if self.is_visiting() || !self.link.bind(link, now, &mut self.out) {
            return;
        }
        self.state.has_hall |= self.seat.options().prefers_hall && welcome.has_hall;
        let is_new_seat = self.seat.held().is_none();
        let (seat, is_first) = self.seat.welcome(welcome);
        if is_new_seat {
            self.gap.resume(seat);
            self.link.note_new_seat();
        }
        self.gap.welcome(welcome, is_first, seat, now);
        self.scenes.forget_link();
        self.report(ClientReport::Joined { seat: welcome.seat, resumed: welcome.away.is_some() });
        // The last input and the last request for a chart may have gone down the link that this one replaces.
        self.send_input(now);
        self.send(self.gap.chart_request());
    }

    /// Takes a message about the run itself, from the link that holds the seat.
    fn take_play(&mut self, message: ToClient, now: Moment) {
        self.link.hear(now);
        match message {
            ToClient::Terrain { map, terrain } => self.scenes.take_terrain(map, terrain),
            ToClient::Frame(frame) => {
                self.take_frame(&frame, now);
                // The host times a replay's chunks by the answers to its frames.
                if self.link.owes_input(!self.is_live() || self.gap.is_fetching_replay(), now) {
                    self.send_input(now);
                }
            }
            ToClient::Events(events) if self.state.watch.is_some() => self.tell_watched(events),
            ToClient::Muted {} => {
                let tick = self.state.seated.as_ref().map(|seated| seated.scene.tick).unwrap_or_default();
                add_to_feed(not_sent("whoever runs the host has muted you", tick), &mut self.state);
            }
            ToClient::Events(events) => {
                let host = self.seat.options().host;
                let Some(seat) = self.seat.held_mut() else { return };
                self.gap.take_events(events, host, seat, &mut self.state, &mut self.out);
            }
            ToClient::Chart(chart) => self.gap.take_chart(chart, self.state.recap.as_mut()),
            ToClient::Wounds(wounds) => self.gap.take_wounds(wounds, self.state.recap.as_mut()),
            ToClient::Replay { id, bytes } => {
                self.send(Some(ToHost::GotReplay {}));
                if self.gap.take_replay(id, &bytes, self.state.recap.as_mut()).is_err() {
                    self.end(CloseReason::Garbled);
                }
            }
            ToClient::Invite(secret) => {
                self.seat.set_room_secret(secret);
                self.report(ClientReport::InviteChanged);
            }
            ToClient::Replica(update) => self.own_host.pass_update(update, now, &mut self.out),
            ToClient::Welcome(_) | ToClient::Restarting {} | ToClient::Refused { .. } | ToClient::Packed(_) => {}
            ToClient::Voters(_) | ToClient::Moved(_) | ToClient::Found { .. } | ToClient::AskAgain { .. } => {}
            ToClient::Wait(_) | ToClient::Peer(_) | ToClient::Watching(_) | ToClient::Hall(_) => {}
        }
    }

    /// Replaces the view, if the frame holds a newer one whose map has arrived. It is shown however old it is.
    fn take_frame(&mut self, frame: &Frame, now: Moment) -> Option<()> {
        let may_end_outage = !self.is_live();
        let FrameReading { sent, is_fresh, oldest_base, .. } =
            self.link.read(frame, &self.state.link, now, &mut self.out);
        let (tick, bytes) =
            self.scenes.take_in(frame, oldest_base).inspect_err(|_| self.link.note_loss(now)).ok()??;
        let is_shown = self.state.seated.as_ref().is_some_and(|seated| seated.scene.tick == tick);
        // A run that nobody plays stands still, and the same view again shows a watcher that their link works.
        if let (Some(seated), Some(_), true) = (&mut self.state.seated, &self.state.watch, is_shown && is_fresh) {
            seated.sent = sent;
            self.link.see_as_watcher(now);
            return None;
        }
        // Only a fresh view can begin the play, because the countdown starts from it.
        if is_shown && !(may_end_outage && is_fresh) || self.state.seated.is_none() && !is_fresh {
            return None;
        }
        let Ok((scene, last_event)) = EncodedSnapshot::read(tick, bytes) else {
            self.end(CloseReason::Garbled);
            return None;
        };
        let (_, terrain) = self.scenes.terrain().filter(|(map, _)| *map == scene.view.progress.map)?;
        self.state.play_clock.observe(tick, scene.view.progress.now);
        if self.state.watch.is_some() {
            if is_fresh {
                self.link.see_as_watcher(now);
            }
            self.show_watched(scene, terrain.clone(), last_event, sent);
            return Some(());
        }
        let me = scene.roster.member(self.seat.held()?.number)?;
        if is_fresh {
            self.link.see(frame, tick, me, &scene.roster.rules, now);
        }
        self.gap.see(last_event);
        if scene.roster.halt != Some(HaltReason::CutOff) {
            self.own_host.tell_of_play(self.link.bound(), now, &mut self.out);
        }

        let told_successors = successors(self.state.seated.as_ref());
        let seated = self.seat.show(scene, terrain.clone(), &mut self.state.seated, sent)?;
        self.predictor.reconcile(frame.played, self.state.seated.insert(seated));
        self.judge_link(now);
        let (seats, armed) = successors(self.state.seated.as_ref());
        if (&seats, armed) != (&told_successors.0, told_successors.1) {
            self.report(ClientReport::Successors { seats, armed });
        }
        self.report(ClientReport::Frame(tick));
        Some(())
    }
}

/// The seats that could take the run over in this view, and whether one would by itself.
fn successors(seated: Option<&SeatView>) -> (Vec<SeatId>, bool) {
    let status = seated.and_then(|seated| seated.scene.roster.succession.as_ref());
    status.map(|status| (status.successors.clone(), status.armed)).unwrap_or_default()
}
