//! One voter's term, vote and list, and the rules that keep two of them from hosting at once.
//!
//! They are Raft's election and its joint change of members. The list travels beside the journal, not in it, since
//! a game may lose its last moments and must not lose a vote. Nothing here knows the time, so a model checker can
//! try every order of events. Whatever changes must be on the disk before another machine hears of it.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::protocol::{
    BranchId, BranchOrigin, Candidacy, LastMove, ListVersion, MachineAddress, ReplicaProgress, Term, Voter, VoterId,
    VoterList,
};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct VoterState {
    pub id: VoterId,
    term: Term,
    voted_for: Option<VoterId>,
    list: Arc<VoterList>,
    /// It has given this branch up for another, and takes no more part in it.
    has_left: bool,
    /// Its player has quit. Its host may count on it to elect nobody, for as long as it does not subscribe again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_resigned: bool,
}

impl VoterState {
    /// The only voter, and so the host, of a new branch.
    pub fn found(
        host: Voter,
        branch: BranchId,
        term: Term,
        origin: Option<BranchOrigin>,
        home: Option<MachineAddress>,
    ) -> Self {
        let (version, (successors, previous, last_move)) = (ListVersion { term, serial: 0 }, Default::default());
        let list = VoterList { branch, version, host, successors, previous, origin, home, last_move };
        Self::join(host.id, list.into())
    }

    pub fn join(id: VoterId, list: Arc<VoterList>) -> Self {
        Self { id, term: list.version.term, voted_for: Some(list.host.id), list, has_left: false, has_resigned: false }
    }

    pub fn term(&self) -> Term {
        self.term
    }

    pub fn list(&self) -> &Arc<VoterList> {
        &self.list
    }

    /// Its own entry, if it may be elected.
    pub fn own_entry(&self) -> Option<Voter> {
        self.list.voters().find(|voter| voter.id == self.id && !self.has_left).copied()
    }

    pub fn others(&self) -> impl Iterator<Item = &Voter> {
        self.list.electorate().filter(|voter| voter.id != self.id)
    }

    /// Whether it has yet to hear of anything later than its list's term.
    pub fn obeys_list(&self) -> bool {
        !self.has_left && self.list.version.term == self.term
    }

    pub fn is_host(&self) -> bool {
        self.obeys_list() && self.list.host.id == self.id
    }

    /// Whether its world may move, given the voters whose promises to it still hold.
    pub fn may_play(&self, promised: impl IntoIterator<Item = VoterId>) -> bool {
        self.is_host() && self.list.is_blocking(&self.with_self(promised))
    }

    fn with_self(&self, others: impl IntoIterator<Item = VoterId>) -> BTreeSet<VoterId> {
        others.into_iter().chain([self.id]).collect()
    }

    pub fn observe(&mut self, term: Term) {
        if term > self.term {
            (self.term, self.voted_for) = (term, None);
        }
    }

    pub fn leave(&mut self) {
        self.has_left = true;
    }

    pub fn has_left(&self) -> bool {
        self.has_left
    }

    /// Whether it may take this list from its host.
    pub fn may_follow(&self, list: &VoterList) -> bool {
        !self.has_left && list.branch == self.list.branch && list.version.term >= self.term
    }

    /// Whether it is a voter of this list, or of a later one, and knows that the list's term is over.
    pub fn outranks(&self, list: &VoterList) -> bool {
        let has_a_say = list.has(self.id) || self.list.version > list.version;
        !self.has_left && list.branch == self.list.branch && list.version.term < self.term && has_a_say
    }

    pub fn follow(&mut self, list: &Arc<VoterList>) {
        if self.may_follow(list) && list.version >= self.list.version {
            self.observe(list.version.term);
            (self.list, self.voted_for) = (list.clone(), Some(list.host.id));
        }
    }

    pub fn candidacy(&self, term: Term, progress: ReplicaProgress, is_invited: bool) -> Candidacy {
        Candidacy { id: self.id, branch: self.list.branch, term, list: self.list.version, progress, is_invited }
    }

    /// A promise rules out every candidate but the one that has its vote, and one for whom its host has stopped.
    fn listens_to(&self, candidate: &Candidacy, has_promised: bool) -> bool {
        let is_backed = (candidate.term, Some(candidate.id)) == (self.term, self.voted_for);
        let is_free = !has_promised || is_backed || candidate.is_invited && candidate.term > self.term;
        let may_be_listed = self.list.has(candidate.id) || candidate.list > self.list.version;
        // Nobody counts on a resignation once its host stands for election itself, or has been replaced.
        let may_vote =
            !self.has_resigned || candidate.id == self.list.host.id || candidate.list.term > self.list.version.term;
        !self.has_left && candidate.branch == self.list.branch && may_be_listed && is_free && may_vote
    }

    pub fn would_vote(&self, candidate: &Candidacy, progress: ReplicaProgress, has_promised: bool) -> bool {
        let has_vote = candidate.term > self.term
            || candidate.term == self.term && self.voted_for.is_none_or(|id| id == candidate.id);
        let is_up_to_date = (candidate.list, candidate.progress) >= (self.list.version, progress);
        self.listens_to(candidate, has_promised) && has_vote && is_up_to_date
    }

    /// A vote is also a promise to that candidate.
    pub fn vote(&mut self, candidate: &Candidacy, progress: ReplicaProgress, has_promised: bool) -> bool {
        let is_granted = self.would_vote(candidate, progress, has_promised);
        if self.listens_to(candidate, has_promised) {
            self.observe(candidate.term);
        }
        if is_granted {
            self.voted_for = Some(candidate.id);
        }
        is_granted
    }

    /// Begins the next term with a vote for `candidate`: itself, or the successor that a host stops for.
    pub fn nominate(&mut self, candidate: VoterId) {
        self.observe(self.term.next());
        self.voted_for.get_or_insert(candidate);
    }

    /// Takes back a host's vote for its successor. No other machine may have heard of that vote.
    pub fn withdraw_nomination(&mut self) {
        if self.term == self.list.version.term.next() {
            (self.term, self.voted_for) = (self.list.version.term, Some(self.id));
        }
    }

    pub fn is_majority(&self, votes: impl IntoIterator<Item = VoterId>) -> bool {
        self.list.is_majority(&self.with_self(votes))
    }

    /// Takes office, if these votes in the present term elect it.
    pub fn win(&mut self, votes: impl IntoIterator<Item = VoterId>) -> bool {
        let is_elected = self.voted_for == Some(self.id) && self.is_majority(votes);
        let Some(host) = self.own_entry().filter(|_| is_elected) else { return false };
        let successors = self.list.voters().filter(|voter| voter.id != self.id).copied().collect();
        let version = ListVersion { term: self.term, serial: 0 };
        self.list = VoterList { version, host, successors, ..VoterList::clone(&self.list) }.into();
        true
    }

    /// Call it on taking office, before the list is published.
    pub fn note_move(&mut self, last_move: LastMove) {
        self.list = VoterList { last_move: Some(last_move), ..VoterList::clone(&self.list) }.into();
    }

    /// As host, begins to change the list to `wanted`, unless a change is under way.
    pub fn begin_change(&mut self, wanted: VoterList) {
        if self.is_host() && self.list.previous.is_empty() && wanted != *self.list {
            self.issue(VoterList { previous: self.list.voters().copied().collect(), ..wanted });
        }
    }

    /// Ends a change, once so many have stored it that the old list can elect nobody.
    pub fn finish_change(&mut self, stored_by: impl IntoIterator<Item = VoterId>) {
        if self.is_host() && !self.list.previous.is_empty() && self.list.is_blocking(&self.with_self(stored_by)) {
            self.issue(VoterList { previous: Vec::new(), ..VoterList::clone(&self.list) });
        }
    }

    /// A host that went back to a backup must number its lists above those that its voters still hold.
    pub fn overtake(&mut self, stored: ListVersion) {
        if self.is_host() && stored.term == self.term && stored > self.list.version {
            let version = ListVersion { serial: stored.serial.saturating_add(1), ..stored };
            self.list = VoterList { version, ..VoterList::clone(&self.list) }.into();
        }
    }

    fn issue(&mut self, list: VoterList) {
        let version = ListVersion { term: self.term, serial: self.list.version.serial.saturating_add(1) };
        self.list = VoterList { version, ..list }.into();
    }
}
