//! A room's side of a hand-over: halting without a lease, feeding its successors, and stepping down.

use std::sync::Arc;

use super::Room;
use crate::host::journal::RunJournal;
use crate::host::output::{HostNotice, HostOutputQueue};
use crate::host::run::{Run, RunChange, VoterState};
use crate::host::succession::{Leadership, LeadershipContext, PeerCall};
use crate::protocol::{BranchId, LEASE, Moment, SuccessionStatus, Term, VoterList};

impl Room {
    /// `founder` is the voter to be, if the run has none yet.
    pub fn begin_leading(&mut self, leadership: Leadership, founder: Option<VoterState>, needs_invite: bool) {
        self.run.voter = self.run.voter.take().or(founder);
        self.run.needs_invite |= needs_invite;
        self.journal.await_voter_sync();
        self.leadership = Some(leadership);
    }

    pub fn as_leader<T>(&mut self, act: impl FnOnce(&mut Leadership, &mut Run, &mut RunJournal) -> T) -> Option<T> {
        self.leadership.as_mut().map(|leadership| act(leadership, &mut self.run, &mut self.journal))
    }

    pub fn is_leading(&self) -> bool {
        self.leadership.is_some()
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
        let is_cut_off = !self.run.is_over() && !self.may_play(now);
        if is_cut_off != self.run.is_cut_off && self.run.is_hosted_here() {
            self.apply(RunChange::CutOff(is_cut_off));
            out.notice(HostNotice::CutOff { room: self.run.room.clone(), is_cut_off });
        }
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
    }

    pub(super) fn feed_replicas(&mut self, now: Moment, out: &mut HostOutputQueue) {
        let Some(leadership) = &mut self.leadership else { return };
        // A successor that goes unheard still sees the play, which a move must not undo. That play ends with the lease.
        let links = self.connections.values().filter_map(|it| Some((it.link()?, it.silence(now) < LEASE)));
        leadership.send(&links.collect::<Vec<_>>(), &self.run, now, out);
    }

    pub fn must_step_down(&self, now: Moment) -> bool {
        let must = |leadership: &Leadership| leadership.must_step_down(&self.run, &self.journal, now);
        self.leadership.as_ref().is_some_and(must) && !self.run.is_over()
    }

    /// Sends the players away. Returns the run, its journal, and the list of its next host if that is known.
    pub fn step_down(mut self, now: Moment, out: &mut HostOutputQueue) -> (Run, RunJournal, Option<Arc<VoterList>>) {
        self.feed_replicas(now, out);
        self.leadership.iter().for_each(|leadership| leadership.invite_successor(&self.journal, out));
        let moved_to = self.leadership.and_then(|leadership| leadership.moved_to);
        let senders = self.connections.values().filter_map(|connection| connection.sender());
        senders.for_each(|sender| sender.send_away(moved_to.as_ref(), out));
        (self.run, self.journal, moved_to)
    }
}
