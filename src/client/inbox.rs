//! What the client does with each message from the host.

use std::time::Duration;

use super::event_tracker::EventTracker;
use super::snapshots::SnapshotBuffer;
use super::{
    Client, ClientOutput, ClientReport, CloseReason, EventLine, MissedPlay, MoveMode, Recap, SeatView, TicketSeat,
};
use crate::game::{GameEventKind, Phase};
use crate::protocol::{
    ByeReason, EncodedSnapshot, EventKind, Frame, HaltReason, LinkId, Moment, Presence, RecoveryCode, ReplayLoss,
    SendPacer, ToClient, ToHost, ToOwnHost, Welcome,
};

/// How long the goodbye after a run's end waits for the recap's chart.
const CHART_WITHIN: Duration = Duration::from_secs(1);
/// The same for a player to ask for the replay, and for it to arrive.
const REPLAY_ASKED_WITHIN: Duration = Duration::from_secs(20);
const REPLAY_FETCHED_WITHIN: Duration = Duration::from_secs(30);

impl Client {
    pub fn received(&mut self, link: LinkId, bytes: &[u8], now: Moment) {
        // First, so that what piled up while this process slept is not taken for the present.
        self.judge_link(now);
        if link.is_call() {
            self.take_search_answer(link, bytes, now);
            return self.advance(now);
        } else if !self.race.knows(link) {
            return;
        }
        match ToClient::decode(bytes) {
            Ok(ToClient::Welcome(welcome)) => self.take_welcome(link, welcome, now),
            Ok(ToClient::Restarting {}) => {
                self.host_is_restarting = true;
                self.drop_link(link, now);
            }
            Ok(ToClient::Moved(list)) => {
                self.drop_link(link, now);
                self.take_redirect(list, now);
            }
            Ok(ToClient::Voters(list)) if self.race.bound() == Some(link) => self.take_voters(link, list),
            Ok(ToClient::Refused { refusal, .. }) if self.may_have_moved(&refusal, now) => self.drop_link(link, now),
            Ok(ToClient::Refused { refusal, record }) => {
                self.seat_record = record.map(|record| *record);
                self.end(CloseReason::Refused(refusal));
            }
            Ok(message) if self.race.bound() == Some(link) => self.take_from_bound_link(message, now),
            Ok(_) => {}
            Err(_) => self.end(CloseReason::Garbled),
        }
        self.advance(now);
    }

    fn drop_link(&mut self, link: LinkId, now: Moment) {
        self.race.forget(link, now);
        self.out.push(ClientOutput::Close(link));
    }

    fn take_welcome(&mut self, link: LinkId, welcome: Welcome, now: Moment) {
        if !self.race.bind(link, now, &mut self.out) {
            return;
        }
        let Welcome { run, seat: number, token, invite, cursor, kept, away, gone_since } = welcome;
        let seat = self.holder.seat.get_or_insert_with(|| {
            let seat = TicketSeat::new(run, number, token, cursor);
            self.event_tracker = EventTracker::resume(&seat);
            seat
        });
        self.replay.forget_link();
        self.wounds.clear();
        if cursor.epoch != seat.told.epoch {
            self.replay.unavailable.get_or_insert(ReplayLoss::HostRestarted);
        }
        self.event_tracker.continue_from(cursor, kept, seat);
        // A view from before a restart cannot end the gap. It lacks the restart, and may name events that were lost.
        self.last_event.take_if(|_| kept.is_some());
        let is_first = self.room_secret.replace(invite).is_none();
        if let Some(away) = away.filter(|_| is_first) {
            self.event_tracker.open_gap(now, gone_since, Some(away.duration()), seat);
        }
        (self.snapshots, self.host_is_restarting, self.host_is_moving) = (SnapshotBuffer::default(), false, false);
        self.link_monitor.hear(now);
        self.link_monitor.pacer = SendPacer::default();
        self.out.push(ClientOutput::Report(ClientReport::Joined { seat: number, resumed: away.is_some() }));
        // The last of each may have gone down the link that this one replaces.
        self.send_input(now);
        self.ask_for_chart();
    }

    fn ask_for_chart(&mut self) {
        if let Some(from) = self.chart_wanted {
            self.send(&ToHost::AskChart { from });
        }
    }

    fn take_from_bound_link(&mut self, message: ToClient, now: Moment) {
        self.link_monitor.hear(now);
        match message {
            ToClient::Terrain { map, terrain } => self.terrain = Some((map, terrain)),
            ToClient::Frame(frame) => {
                self.take_frame(&frame, now);
                if self.owes_input(now) {
                    self.send_input(now);
                }
            }
            ToClient::Events(events) => {
                let Some(seat) = &mut self.holder.seat else { return };
                for event in events {
                    self.event_tracker.take_in(event, self.options.host, seat, &mut self.state, &mut self.out);
                }
            }
            ToClient::Chart(chart) => {
                self.chart_wanted = None;
                if let Some(recap) = &mut self.state.recap {
                    recap.strip = Some(chart);
                }
            }
            ToClient::Wounds(wounds) => {
                // Those that come ahead of a recap may reach back into the last, and not cover all of it.
                let recap = self.state.recap.as_mut().filter(|_| self.chart_wanted.is_some());
                recap.into_iter().for_each(|recap| recap.add_wounds(&wounds));
                self.wounds = wounds;
            }
            ToClient::Replay { id, bytes } => {
                self.send(&ToHost::GotReplay {});
                if self.state.recap.as_mut().is_some_and(|recap| self.replay.take_in(id, &bytes, recap).is_err()) {
                    self.end(CloseReason::Garbled);
                }
            }
            ToClient::Invite(secret) => {
                self.room_secret = Some(secret);
                self.out.push(ClientOutput::Report(ClientReport::InviteChanged));
            }
            ToClient::Replica(update) => self.out.push(ClientOutput::ToOwnHost(ToOwnHost::Replica(update))),
            ToClient::Welcome(_) | ToClient::Restarting {} | ToClient::Refused { .. } | ToClient::Packed(_) => {}
            ToClient::Voters(_) | ToClient::Moved(_) | ToClient::Peer(_) => {}
        }
    }

    /// Replaces the view, if the frame holds one that is fresh and whose map has arrived.
    fn take_frame(&mut self, frame: &Frame, now: Moment) -> Option<()> {
        let (is_answer, was_live) = (self.link_monitor.measure(frame, now), self.is_live());
        let path_is_full = self.link_monitor.pacer.path_is_full();
        // An echo of an older packet may have sat in TCP's buffer, and does not show that the link works now.
        let shows_link_works = self.link_monitor.was_sent_since_interruption(frame.echo) || self.race.is_yielding(now);
        if is_answer && shows_link_works && (path_is_full || !was_live) {
            self.race.yield_to_bound(path_is_full, now, &mut self.out);
        }
        let is_fresh = self.link_monitor.check_freshness(frame, now);
        let (tick, bytes) = self.snapshots.take_in(frame).filter(|_| is_fresh)?;
        let shown = self.state.seated.as_ref();
        if was_live && shown.is_some_and(|seated| seated.scene.tick == tick) {
            return None;
        }
        let Ok((scene, last_event)) = EncodedSnapshot::read(tick, bytes) else {
            self.end(CloseReason::Garbled);
            return None;
        };
        let (_, terrain) = self.terrain.clone().filter(|(map, _)| *map == scene.view.progress.map)?;
        let seat = self.holder.seat.as_mut()?;
        let me = scene.roster.member(seat.number)?;
        self.link_monitor.see(frame, tick, me, &scene.roster.rules, now);
        (seat.allowance, self.last_event) = (me.allowance, Some(last_event));
        // Ticks in which the host was cut off are no play, so losing them undoes nothing.
        if scene.roster.halt != Some(HaltReason::CutOff) {
            seat.shown = Some(tick);
        }
        self.state.play_clock.observe(tick, scene.view.progress.now);

        let earlier = self.state.seated.take();
        let same_map = earlier.as_ref().filter(|seated| seated.scene.view.progress.map == scene.view.progress.map);
        let course = same_map.map_or(MoveMode::Still, |seated| seated.course);
        let recovery_code =
            earlier.map_or_else(|| RecoveryCode::of(seat.number, &seat.token).reveal(), |seated| seated.recovery_code);
        let predicted = scene.view.cart.pos;
        let (seat, invite) = (seat.number, self.invite.clone());
        let seated = SeatView { seat, scene, terrain, received: now, predicted, course, recovery_code, invite };
        self.predictor.reconcile(frame.played, self.state.seated.insert(seated));
        self.judge_link(now);
        self.report_successors();
        // A first view can be so late that it is only the backdrop of the warning.
        self.is_live().then(|| self.out.push(ClientOutput::Report(ClientReport::Frame(tick))))
    }

    /// A request waits for a recap that is on its way, since that is the gap which the player means.
    fn fetch_replay(&mut self) {
        if self.event_tracker.owes_recap() || self.race.bound().is_none() {
            return;
        }
        let request = self.state.recap.as_mut().and_then(|recap| self.replay.request(recap, self.terrain.as_ref()));
        request.into_iter().for_each(|request| self.send(&ToHost::AskReplay(request)));
        self.out.extend(self.replay.reports(self.state.recap.as_ref()).into_iter().map(ClientOutput::Report));
    }

    /// Once the missed events are in: the recap, and the goodbye if the run is over.
    pub(super) fn catch_up(&mut self, now: Moment) {
        let (Some(seat), Some(seated)) = (&mut self.holder.seat, &self.state.seated) else { return };
        let Some(last_event) = self.last_event else { return };
        let is_over = matches!(seated.scene.view.progress.phase, Phase::Ended(_));
        if let Some(missed) = self.event_tracker.close_gap(last_event, seat, now) {
            let ticks = missed.gap(seated.scene.tick);
            self.chart_wanted = Some(*ticks.start());
            let (before, was_following) = (self.before_gap.take(), seat.following);
            let gap = MissedPlay { away: missed.away, ticks, events: missed.events, before, was_following };
            let mut recap = Recap::compose(gap, seated, &self.state.feed, now);
            recap.add_wounds(&std::mem::take(&mut self.wounds));
            let cut_short = self.replay.replace();
            self.out.extend(cut_short.map(ClientOutput::Report));
            self.out.push(ClientOutput::Report(ClientReport::Recap(recap.clone())));
            self.state.recap = Some(recap);
            self.ask_for_chart();
        }
        self.fetch_replay();
        if is_over && self.event_tracker.has_all_up_to(last_event) && !self.stays_after_end(now) {
            self.say_goodbye(ByeReason::StepAway, CloseReason::RunEnded);
        }
    }

    /// A player who returns to a result waits for the chart and for a view in which they are back. One at a screen
    /// also gets time to ask for the replay, since nothing can be fetched after the goodbye.
    fn stays_after_end(&self, now: Moment) -> bool {
        let (Some(recap), Some(seated)) = (&self.state.recap, &self.state.seated) else { return false };
        let is_back = seated.scene.roster.member(seated.seat).is_none_or(|me| me.presence == Presence::Connected);
        let is_end = |told: &EventLine| matches!(told.event.what, EventKind::Game(GameEventKind::RunEnded { .. }));
        let may_watch = self.options.attended && self.replay.unavailable.is_none() && recap.events.iter().any(is_end);
        let waits = match self.replay.wanted {
            0 if !may_watch || recap.replay.is_complete => Duration::ZERO,
            0 => REPLAY_ASKED_WITHIN,
            _ => REPLAY_ASKED_WITHIN + REPLAY_FETCHED_WITHIN,
        };
        now.since(recap.made) < if recap.strip.is_none() || !is_back { waits.max(CHART_WITHIN) } else { waits }
    }
}
