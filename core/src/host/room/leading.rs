//! A room's side of a hand-over: halting without a lease, feeding its successors, and stepping down.

use std::sync::Arc;
use std::time::Duration;

use super::Room;
use crate::game::SeatId;
use crate::host::journal::RunJournal;
use crate::host::output::{HostNotice, HostOutputQueue};
use crate::host::run::{EpochNonce, HostingPlace, Run, RunChange, VoterState};
use crate::host::seat_connection::SeatConnection;
use crate::host::succession::{FeedLinkState, Leadership, LeadershipContext, PeerCall, Standby};
use crate::protocol::{
    BranchId, INTERRUPTED_AFTER, LEASE, LinkId, Moment, SuccessionStatus, Term, ToClient, VoterId, VoterList,
};

const FULL_LINK_ROUND_TRIP: Duration = Duration::from_secs(1);
const MARGIN_RENEWED_EVERY: Duration = Duration::from_secs(1);

impl Room {
    /// `founder` is the voter to be, if the run has none yet.
    pub fn begin_leading(&mut self, leadership: Leadership, founder: Option<VoterState>) {
        self.run.voter = self.run.voter.take().or(founder);
        self.journal.await_voter_sync();
        self.leadership = Some(leadership);
    }

    pub fn as_leader<T>(&mut self, act: impl FnOnce(&mut Leadership, &mut Run, &mut RunJournal) -> T) -> Option<T> {
        self.leadership.as_mut().map(|leadership| act(leadership, &mut self.run, &mut self.journal))
    }

    pub fn is_leading(&self) -> bool {
        self.leadership.is_some()
    }

    pub fn is_handing_over(&self) -> bool {
        self.leadership.as_ref().is_some_and(Leadership::is_handing_over)
    }

    /// The list of another machine that is playing its own copy of this run.
    pub fn rival(&self) -> Option<&Arc<VoterList>> {
        self.leadership.as_ref()?.rival()
    }

    pub fn voters(&self) -> Option<&Arc<VoterList>> {
        self.leadership.as_ref()?.list()
    }

    pub fn succession(&self) -> Option<SuccessionStatus> {
        self.leadership.as_ref().filter(|_| !self.run.is_over())?.status().cloned()
    }

    pub fn may_play(&self, now: Moment) -> bool {
        self.leadership.as_ref().is_none_or(|leadership| leadership.may_play(&self.run, now))
    }

    pub fn lead(&mut self, cx: LeadershipContext, now: Moment, out: &mut HostOutputQueue) {
        if !self.run.is_over() {
            self.as_leader(|leader, run, journal| leader.tick(run, journal, cx, now));
        }
        let place = match self.run.voter.as_ref() {
            Some(voter) if voter.list().is_away_from_home() || cx.is_guest => HostingPlace::Away,
            _ if cx.wants_successors => HostingPlace::Home,
            _ => HostingPlace::Fixed,
        };
        if place != self.run.place && self.run.is_hosted_here() {
            self.apply(RunChange::Place(place));
        }
        for seat in SeatId::all() {
            if self.run.overdue_by(seat) >= MARGIN_RENEWED_EVERY && self.feeds_over_full_link(now) {
                self.apply(RunChange::RenewMargin(seat));
            }
        }
        if let Some(leadership) = &self.leadership {
            self.unreplicated_seats.retain(|_, given| !leadership.has_replicated(&self.run, *given));
        }
        let is_cut_off = !self.run.is_over() && !self.may_play(now);
        if is_cut_off != self.run.is_cut_off && self.run.is_hosted_here() {
            self.apply(RunChange::CutOff(is_cut_off));
            out.notice(HostNotice::CutOff { room: self.run.room.clone(), is_cut_off });
        }
    }

    /// If so, a successor's traffic may be what keeps another player out.
    fn feeds_over_full_link(&self, now: Moment) -> bool {
        let is_fed = |link| self.leadership.as_ref().is_some_and(|leadership| leadership.feed.has_subscriber(link));
        self.connections.iter().any(|(&seat, it)| {
            let is_slow = it.report(seat, now).round_trip.duration() >= FULL_LINK_ROUND_TRIP;
            is_slow && it.link().is_some_and(is_fed)
        })
    }

    /// The seat has a new token, whose welcome waits until no next host can lack it.
    pub fn await_replicas(&mut self, seat: SeatId, now: Moment) {
        if self.leadership.as_ref().is_some_and(|leadership| !leadership.has_replicated(&self.run, now)) {
            self.unreplicated_seats.insert(seat, now);
        }
    }

    /// Whether the host may now count on this voter to elect nobody.
    pub fn take_resignation(&mut self, voter: VoterId) -> bool {
        let (run, unwelcomed) = (&self.run, &self.unreplicated_seats);
        // Whoever waits for a welcome has just taken the seat from that voter's player.
        let is_heard = |seat| run.owner(seat).is_some_and(|it| it.away.is_none()) && !unwelcomed.contains_key(&seat);
        self.leadership.as_mut().is_none_or(|leadership| leadership.take_resignation(voter, run, is_heard))
    }

    /// The seat's player is in another copy of the run, and can choose to come back to this one.
    pub fn lift_deadline(&mut self, seat: SeatId) {
        if self.run.owner(seat).is_some_and(|owner| owner.away.is_some_and(|absence| absence.deadline.is_some())) {
            self.apply(RunChange::LiftDeadline(seat));
        }
    }

    /// Takes the link of a first host that stands by without a seat, in place of any other.
    pub fn link_home(&mut self, link: LinkId, out: &mut HostOutputQueue) {
        let replaced = self.leadership.as_mut().and_then(|leadership| leadership.home_link.replace(link));
        replaced.into_iter().for_each(|replaced| out.close(replaced));
    }

    pub(super) fn home_link(&self) -> Option<LinkId> {
        self.leadership.as_ref()?.home_link
    }

    pub fn take_calls(&mut self) -> Option<(Vec<PeerCall>, &Run)> {
        Some((std::mem::take(&mut self.leadership.as_mut()?.calls), &self.run))
    }

    /// Hears of a term from a voter.
    pub fn observe(&mut self, branch: BranchId, term: Term) {
        if self.run.voter.as_ref().is_some_and(|voter| voter.list().branch == branch) && !self.run.is_over() {
            self.journal.update_voter(&mut self.run, |voter| voter.observe(term));
        }
    }

    /// This machine's own player has found the run on the host of `list`.
    pub fn defer_to(&mut self, list: &Arc<VoterList>) {
        self.observe(list.branch, list.version.term);
        self.as_leader(|leader, run, journal| match run.voter.as_ref().map(|voter| voter.list().branch) {
            Some(own) if own != list.branch => leader.give_way(list.clone(), run, journal),
            _ if !run.is_hosted_here() => leader.moved_to = Some(list.clone()),
            _ => {}
        });
    }

    pub fn branch_off(&mut self, voter: VoterState, now: Moment) {
        self.journal.set_voter(&mut self.run, voter);
        self.leadership.iter_mut().for_each(|leadership| leadership.begin_branch(now));
        // The absent may be playing the other copy. Told here that their seat had expired, they would give up their ticket.
        SeatId::all().for_each(|seat| self.lift_deadline(seat));
    }

    /// Voters that a backup has forgotten may elect a host. On a branch of its own, neither's play is written over.
    /// One that is a branch already must stay the offshoot that its old host will follow.
    pub fn branch_off_backup(&mut self, nonce: EpochNonce) {
        let plays_alone = |voter: &&VoterState| voter.may_play([]) && voter.list().origin.is_none();
        let (alone, branch) = (self.run.voter.as_ref().filter(plays_alone), BranchId(u32::from(nonce.0) + 1));
        if let Some(voter) = alone.and_then(|voter| self.run.branch_off(branch, voter.own_entry()?)) {
            self.branch_off(voter, self.last_active);
        }
    }

    pub(super) fn feed_replicas(&mut self, now: Moment, out: &mut HostOutputQueue) {
        let Some(leadership) = &mut self.leadership else { return };
        let is_voter = |seat| self.run.voter.iter().flat_map(VoterState::others).any(|it| it.seat == Some(seat));
        let is_late = |it: &SeatConnection| it.sender().is_some_and(|it| it.queue_delay() >= INTERRUPTED_AFTER);
        let state = |seat, it: &SeatConnection| match it.silence(now) {
            _ if is_late(it) && !is_voter(seat) => FeedLinkState::Choked,
            // A successor that goes unheard still sees the play, which a move must not undo. That ends with the lease.
            silence if silence < LEASE && is_voter(seat) => FeedLinkState::OpenToVoter,
            silence if silence < LEASE => FeedLinkState::Open,
            _ => FeedLinkState::Silent,
        };
        let links = self.connections.iter().filter_map(|(&seat, it)| Some((it.link()?, state(seat, it))));
        leadership.send(links.collect(), &self.run, now, out);
    }

    pub fn must_step_down(&self, now: Moment) -> bool {
        let must = |leadership: &Leadership| leadership.must_step_down(&self.run, &self.journal, now);
        self.leadership.as_ref().is_some_and(must) && !self.run.is_over()
    }

    /// Sends the players away, and keeps the run as a copy.
    pub fn step_down(mut self, now: Moment, out: &mut HostOutputQueue) -> Standby {
        self.feed_replicas(now, out);
        self.leadership.iter().for_each(|leadership| leadership.invite_successor(&self.journal, out));
        let moved_to = self.leadership.as_ref().and_then(|leadership| leadership.moved_to.clone());
        self.links().for_each(|link| out.send_and_close(link, &ToClient::Moved(moved_to.clone())));
        let was_given_away = self.is_handing_over();
        let mut standby = Standby::new(self.run, self.journal, moved_to, now);
        standby.recall.was_given_away = was_given_away;
        standby
    }
}
