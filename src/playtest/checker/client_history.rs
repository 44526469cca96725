//! What the holder of one ticket has been shown and told. It outlives their process, as the ticket does.

use std::time::Duration;

use super::epoch::{CheckedEpoch, EpochIndex};
use super::invariant::{Invariant, Verdict};
use super::recap;
use super::run_history::CheckedRunHistory;
use super::vouching::VouchedKeys;
use crate::client::{ClientReport, CloseReason, EventLine, LinkState, Recap, SeatView, TicketSeat};
use crate::game::SeatId;
use crate::host::Host;
use crate::protocol::{
    CrewEventKind, Epoch, Event, EventKind, EventSeq, Fingerprint, Moment, ProofSecret, RESERVED_AFTER, ReleaseCause,
    Roster, RunId, TICK, Tick, Token,
};

/// A ticket has the last tick shown only to the second.
const TICKET_LAGS: Duration = Duration::from_secs(1).saturating_add(TICK.saturating_mul(2));

#[derive(Clone)]
pub struct CheckedClientHistory {
    pub run: RunId,
    pub seat: SeatId,
    pub vouched: VouchedKeys,
    /// How much of the play that they had been shown the last move undid.
    pub undone_by_move: Option<Duration>,
    pub(super) token: Token,
    /// The first welcome.
    pub(super) granted: Option<MessageOrigin>,
    /// The event before the first in `told`.
    begins_after: EventSeq,
    told: Vec<Event>,
    /// What had been told as the ticket left each of its earlier epochs, and which epoch told it.
    told_earlier: Vec<(Epoch, EpochIndex, Vec<Event>)>,
    /// The epoch that the latest welcome came from.
    pub(super) welcomed: EpochIndex,
    /// A loss came after the last event told. If it undid a restart, the next restart can be an identical event.
    may_retell_restart: bool,
    shown: Option<ShownView>,
    /// The view that is held, if any, is from before the host's latest start.
    view_predates_restart: bool,
    /// After a loss, a tick that the player had been shown and that their client must still know of, with its epoch.
    shown_before_loss: Option<(Tick, EpochIndex)>,
    /// When the present outage was noticed.
    interrupted: Option<Duration>,
    gap: Option<ExpectedRecapGap>,
    /// The epoch of the latest recap.
    recapped: EpochIndex,
    /// The last frame of the replay that is arriving.
    replayed: Option<Tick>,
}

/// The view that the player holds.
#[derive(Clone, Copy)]
struct ShownView {
    tick: Tick,
    /// The latest tick shown whose host was not cut off.
    last_play: Option<Tick>,
    /// The process that was shown `last_play` has gone.
    is_from_ticket: bool,
    last_event: EventSeq,
    sent: Duration,
}

/// A stretch that the player has yet to be caught up on.
#[derive(Clone)]
struct ExpectedRecapGap {
    after: EventSeq,
    began: Moment,
    owes_recap: bool,
    /// The last event of the first view after the return.
    until: Option<EventSeq>,
}

/// Where the message in hand came from, and when it was sent.
#[derive(Clone, Copy)]
pub struct MessageOrigin {
    pub machine: usize,
    pub key: Fingerprint,
    pub sent: Duration,
}

/// The circumstances of a client's report.
#[derive(Clone, Copy)]
pub struct ClientReportContext<'a> {
    pub now: Duration,
    /// The same time on the client's own clock.
    pub moment: Moment,
    pub from: MessageOrigin,
    pub is_first_welcome: bool,
    pub seated: Option<&'a SeatView>,
}

impl CheckedClientHistory {
    pub fn open(seat: &TicketSeat) -> Self {
        // The welcome that made the ticket brought its first list.
        let mut vouched = VouchedKeys::default();
        seat.voters.iter().for_each(|list| vouched.take(list));
        Self {
            run: seat.run,
            seat: seat.number,
            vouched,
            undone_by_move: None,
            token: seat.token,
            granted: None,
            begins_after: seat.told.seq,
            told: Vec::new(),
            told_earlier: Vec::new(),
            welcomed: EpochIndex::default(),
            may_retell_restart: false,
            shown: None,
            view_predates_restart: false,
            shown_before_loss: None,
            interrupted: None,
            gap: None,
            recapped: EpochIndex::default(),
            replayed: None,
        }
    }

    pub fn check_sent(&self, to: Fingerprint, bytes: &[u8]) -> Verdict {
        self.vouched.check_sent(&self.token, to, bytes)
    }

    pub fn was_granted_by(&self, machine: usize) -> bool {
        self.granted.is_some_and(|welcome| welcome.machine == machine)
    }

    /// Whether the copy that gave out the ticket has never heard of a kick.
    pub fn was_granted_before_kicks(&self, history: &CheckedRunHistory) -> bool {
        let is_kick = |it: &Event| {
            matches!(it.what, EventKind::Crew(CrewEventKind::Released { cause: ReleaseCause::Kicked, .. }))
        };
        let epoch = self.granted.and_then(|welcome| history.epoch_of(welcome.machine, welcome.sent));
        epoch.is_some_and(|epoch| !history[epoch].log.iter().any(is_kick))
    }

    fn last_told(&self) -> EventSeq {
        self.told.last().map_or(self.begins_after, |event| event.seq)
    }

    /// What the player has yet to be told, up to the view that they hold.
    pub fn lag(&self) -> Option<&'static str> {
        match self.shown {
            _ if self.gap.as_ref().is_some_and(|gap| gap.owes_recap) => Some("a recap is owed"),
            Some(ShownView { last_event, .. }) if self.last_told() >= last_event => None,
            _ => Some("events are missing"),
        }
    }

    pub fn hear(&mut self, report: &ClientReport, at: ClientReportContext, history: &mut CheckedRunHistory) -> Verdict {
        match report {
            ClientReport::Joined { seat, resumed } => {
                let held = self.seat;
                let detail = || format!("the ticket for seat {held} led to seat {seat}");
                let name_in = |epoch: EpochIndex| history[epoch].present.roster.member(held).map(|it| it.name.clone());
                let last = self.welcomed;
                self.welcome(at, history)?;
                // Only a copy that never gave the player that seat may give them another. It may have been another's.
                let is_others = name_in(self.welcomed) != name_in(last)
                    || history.seats.shared.iter().any(|&(seat, _)| seat == held);
                let has_parted = history[self.welcomed].lineage != history[last].lineage && is_others;
                Invariant::OneCharacterASeat.demand(*seat == held || has_parted, detail)?;
                self.seat = *seat;
                if *resumed && at.is_first_welcome {
                    self.open_gap(at.moment).owes_recap = true;
                }
            }
            ClientReport::Link(
                LinkState::Interrupted(outage) | LinkState::Reserved(outage) | LinkState::Overdue(outage),
            ) => {
                self.interrupted.get_or_insert(at.now);
                self.open_gap(outage.since);
            }
            ClientReport::Link(LinkState::Live) => self.check_return(at)?,
            ClientReport::Link(_) | ClientReport::InviteChanged | ClientReport::Hall => {}
            ClientReport::Watching(_) => return Err(Invariant::SeatKept.broken("a good ticket led only to watching")),
            ClientReport::Successors { .. } | ClientReport::HostMoved { .. } | ClientReport::OwnHost(_) => {}
            ClientReport::Frame(tick) => self.see(*tick, at, history)?,
            ClientReport::Event(told) => self.tell(told, history)?,
            ClientReport::Recap(recap) => self.catch_up(recap, at, history)?,
            ClientReport::ReplayFrame(tick, hash) => self.see_again(*tick, *hash, history)?,
            ClientReport::ReplayEnd(_) => self.replayed = None,
        }
        Ok(())
    }

    /// Call it after a client's reports. A short gap ends without a recap once its events are in.
    pub fn settle(&mut self, link: &LinkState, moment: Moment) {
        // A player can step away in the very moment of their return, and only on a live link.
        if !matches!(link, LinkState::Live | LinkState::Closed(CloseReason::SteppedAway)) {
            return;
        }
        self.interrupted = None;
        let (last_told, shown) = (self.last_told(), self.shown.filter(|_| !self.view_predates_restart));
        let (Some(gap), Some(ShownView { last_event, .. })) = (&mut self.gap, shown) else { return };
        gap.owes_recap |= gap.until.is_none() && moment.since(gap.began) >= RESERVED_AFTER;
        if last_told >= *gap.until.get_or_insert(last_event) && !gap.owes_recap {
            self.gap = None;
        }
    }

    fn open_gap(&mut self, began: Moment) -> &mut ExpectedRecapGap {
        let after = self.last_told();
        let gap = self.gap.get_or_insert(ExpectedRecapGap { after, began, owes_recap: false, until: None });
        gap.until = None;
        gap
    }

    /// After a loss, what was told of the undone stretch no longer counts.
    fn welcome(
        &mut self,
        ClientReportContext { from, is_first_welcome, .. }: ClientReportContext,
        history: &CheckedRunHistory,
    ) -> Verdict {
        let index = history.epoch_of(from.machine, from.sent);
        let index =
            index.ok_or_else(|| Invariant::OneHost.broken("a welcome from a machine that never hosted the run"))?;
        if self.granted.is_none() {
            self.granted = Some(from);
            self.vouched.trust_issuer(from.key);
        }
        let (epoch, last) = (&history[index], &history[self.welcomed]);
        self.view_predates_restart |= index != self.welcomed;
        let still_true = self.told.iter().take_while(|event| epoch.event(event.seq) == Some(event)).count();
        if let Some(shown) = self.shown.as_mut().filter(|shown| is_first_welcome && !shown.is_from_ticket) {
            (shown.last_play, shown.is_from_ticket) = (shown.last_play.map(|tick| tick - TICKET_LAGS), true);
        }
        if epoch.lineage == last.lineage {
            let detail = || format!("the log no longer holds {:?}", self.told[still_true]);
            Invariant::NoRewind.demand(still_true == self.told.len(), detail)?;
            self.shown_before_loss.take_if(|_| self.shown.is_some());
        } else {
            self.forget_all_but(still_true);
            if let Some(gap) = &mut self.gap {
                gap.until.take_if(|&mut until| last.event(until) != epoch.event(until));
            }
            self.shown_before_loss = self.shown.take().and_then(|shown| Some((shown.last_play?, self.welcomed)));
            self.may_retell_restart = true;
        }
        self.welcomed = index;
        Ok(())
    }

    /// Call it before the welcome that moves the ticket on from `epoch` to `told` is heard.
    pub fn leave_epoch(&mut self, epoch: Epoch, told: EventSeq) {
        self.told_earlier.push((epoch, self.welcomed, self.told.clone()));
        // The player may have joined in play that the new host never had.
        if told < self.begins_after {
            (self.begins_after, self.told) = (told, Vec::new());
        }
    }

    /// The client died before its last writes reached the disk. It will be told again what its ticket does not show.
    /// `missed_restart` says that this includes a restart of the host.
    pub fn go_back_to(&mut self, seat: &TicketSeat, missed_restart: bool) {
        self.may_retell_restart |= missed_restart;
        let left = self.told_earlier.iter().rposition(|(epoch, ..)| missed_restart && *epoch == seat.told.epoch);
        if let Some((_, welcomed, told)) = left.and_then(|left| self.told_earlier.drain(left..).next()) {
            self.begins_after = told.first().map_or(seat.told.seq, |first| EventSeq(first.seq.0 - 1));
            (self.welcomed, self.told) = (welcomed, told);
        }
        self.forget_all_but(self.told.partition_point(|event| event.seq <= seat.told.seq));
        let gap = |after| ExpectedRecapGap { after, began: Moment::default(), owes_recap: false, until: None };
        self.gap = seat.recap_after.map(|after| gap(after.min(self.last_told())));
        (self.shown, self.shown_before_loss) = (None, None);
    }

    fn forget_all_but(&mut self, still_true: usize) {
        self.told.truncate(still_true);
        let last_told = self.last_told();
        self.gap.iter_mut().for_each(|gap| gap.after = gap.after.min(last_told));
    }

    fn see(&mut self, tick: Tick, at: ClientReportContext, history: &mut CheckedRunHistory) -> Verdict {
        let (epoch, sent) = (&history[self.welcomed], at.from.sent);
        let (Some([truth, ..]), Some(seated @ SeatView { scene, .. })) = (epoch.states_at(tick), at.seated) else {
            return Err(Invariant::FreshViews.broken(format!("tick {} is not one of the host's latest", tick.0)));
        };
        // Who could take over, and who watches, are no part of the run.
        let roster = Roster { succession: None, audience: None, ..scene.roster.clone() };
        Invariant::EqualViews.demand(scene.view == truth.view && roster == truth.roster, || {
            let (held, real) = ((&scene.view, &roster), (&truth.view, &truth.roster));
            format!("at tick {}, {}", tick.0, first_difference(&format!("{held:#?}"), &format!("{real:#?}")))
        })?;
        let earlier = self.shown.map_or(tick, |shown| shown.tick);
        Invariant::NoRewind.demand(tick >= earlier, || format!("tick {} was shown after {}", tick.0, earlier.0))?;
        // The newest tick may still be waiting for its save.
        let was_outdated = epoch.made_at(tick + 2 * TICK).is_some_and(|made| made < sent);
        Invariant::FreshViews.demand(!was_outdated, || format!("tick {} was already old when it was sent", tick.0))?;
        let (claimed, real) = (seated.age(at.moment), at.now - sent);
        Invariant::FreshViews.demand(claimed >= real, || format!("a view {real:?} old passed for {claimed:?}"))?;
        let last_play = if truth.is_cut_off() { self.shown.and_then(|shown| shown.last_play) } else { Some(tick) };
        let is_from_ticket = truth.is_cut_off() && self.shown.is_some_and(|shown| shown.is_from_ticket);
        self.shown = Some(ShownView { tick, last_play, is_from_ticket, last_event: truth.last_event, sent });
        self.view_predates_restart = false;
        history.promises(self.welcomed).note_view(tick, scene.roster.member(self.seat));
        Ok(())
    }

    fn see_again(&mut self, tick: Tick, hash: u64, history: &CheckedRunHistory) -> Verdict {
        let real = history[self.recapped].hash_at(tick);
        Invariant::FaithfulReplay
            .demand(real == Some(hash), || format!("tick {} was replayed as {hash:x}, and was {real:x?}", tick.0))?;
        let before = self.replayed.replace(tick);
        Invariant::FaithfulReplay.demand(before < Some(tick), || format!("{tick:?} was replayed after {before:?}"))
    }

    /// For a ticket that a host made for its own guest by ssh. It counts the start of that host's `log` as told.
    pub fn issued_by(mut self, key: Fingerprint, log: Vec<Event>) -> Self {
        self.vouched.trust_issuer(key);
        self.told = log.into_iter().take_while(|event| event.seq <= self.begins_after).collect();
        self.begins_after = self.told.first().map_or(self.begins_after, |first| EventSeq(first.seq.0 - 1));
        self
    }

    pub fn note_lists_in(&mut self, bytes: &[u8], from: Fingerprint, secret: Option<ProofSecret>) {
        self.vouched.hear(from, bytes);
        secret.into_iter().for_each(|secret| self.vouched.hear_stranger(from, bytes, secret));
    }

    /// Only a recent message, sent after the outage was noticed, can end it.
    fn check_return(&self, ClientReportContext { now, from, .. }: ClientReportContext) -> Verdict {
        let is_recent = now - from.sent < RESERVED_AFTER && self.interrupted.is_none_or(|noticed| from.sent >= noticed);
        Invariant::FreshViews.demand(is_recent, || format!("a view sent {:?} ago ended an outage", now - from.sent))
    }

    fn tell(&mut self, EventLine { event, text, .. }: &EventLine, history: &mut CheckedRunHistory) -> Verdict {
        let is_restart = event.what.is_host_restart();
        let is_retold = event.seq <= self.last_told();
        if std::mem::take(&mut self.may_retell_restart) && is_restart {
            self.forget_all_but(self.told.partition_point(|told| told.seq < event.seq));
        }
        let (last, logged) = (self.last_told(), history[self.welcomed].event(event.seq));
        Invariant::EachEventOnce
            .demand(event.seq == last.next(), || format!("event {} was told after event {}", event.seq.0, last.0))?;
        Invariant::EachEventOnce.demand(logged == Some(event), || format!("told {event:?}, but logged {logged:?}"))?;
        let came_after = |&mut (_, then): &mut (Tick, EpochIndex)| {
            is_restart && (is_retold || history[then].event(event.seq) != Some(event))
        };
        let lost = self.shown_before_loss.take_if(came_after);
        let undone = lost.map(|(shown, _)| shown.since(event.tick)).unwrap_or_default();
        if let EventKind::Crew(CrewEventKind::HostMoved { .. }) = event.what {
            self.undone_by_move = Some(undone);
        }
        Invariant::LossIsTold.demand(undone.is_zero() || text.contains("was undone"), || {
            format!("play was undone, and they read {text:?}")
        })?;
        let promises = history.promises(self.welcomed);
        promises.told = promises.told.max(event.seq);
        self.told.push(event.clone());
        Ok(())
    }

    fn catch_up(&mut self, recap: &Recap, at: ClientReportContext, history: &CheckedRunHistory) -> Verdict {
        let gap = self.gap.take().ok_or_else(|| Invariant::RecapBacked.broken("a recap came with no gap before it"))?;
        (self.recapped, self.replayed) = (self.welcomed, None);
        let missed = self.told.iter().filter(|event| event.seq > gap.after);
        let until = gap.until.or(self.shown.map(|shown| shown.last_event)).unwrap_or_default();
        let covered: Vec<_> = recap.events.iter().map(|told| &told.event).collect();
        let reaches = covered.last().map_or(gap.after, |event| event.seq) >= until;
        Invariant::RecapBacked.demand(reaches && covered.iter().copied().eq(missed.take(covered.len())), || {
            let numbers: Vec<_> = covered.iter().map(|event| event.seq.0).collect();
            format!("events {} to {} were missed, and the recap has {numbers:?}", gap.after.0 + 1, until.0)
        })?;
        recap::check_lines(recap, at.seated, &history[self.welcomed].present.roster)
    }

    /// The client's countdown against that of a machine's host, which can only run slower.
    pub fn check_countdown(
        &self,
        promised: Duration,
        history: &CheckedRunHistory,
        machine: usize,
        host: &Host,
    ) -> Verdict {
        let holds_seat = || host.probes().any(|probe| probe.id() == self.run && probe.seat_of(&self.token).is_ok());
        let (Some(shown), Some(epoch)) = (self.shown, history.live().find(|epoch| epoch.save.machine == machine))
        else {
            return Ok(());
        };
        // A client that is cut off cannot know what has since been done with a copy of its ticket, or of the run.
        let began_unsaved = |it: &CheckedEpoch| it.excuse.is_some_and(|excuse| excuse.fault.unsaved_since().is_some());
        let is_void = history.seats.is_shared(&self.token)
            || epoch.branch != history[self.welcomed].branch
            || history.epochs().iter().any(|it| it.began > shown.sent && began_unsaved(it));
        let present = &epoch.present;
        let Some(absence) = present.absence(self.seat).filter(|_| !is_void && !present.is_cut_off() && holds_seat())
        else {
            return Ok(());
        };
        let granted = absence.time_left(present.tick).unwrap_or(Duration::MAX);
        let detail = || format!("the client counts {promised:?}, and the host holds the seat for {granted:?}");
        Invariant::HonestCountdown.demand(promised <= granted.saturating_add(TICK), detail)
    }
}

fn first_difference(held: &str, real: &str) -> String {
    let (held, real) = held.lines().zip(real.lines()).find(|(a, b)| a != b).unwrap_or_default();
    format!("the client has `{}` where the host has `{}`", held.trim(), real.trim())
}
