//! When a successor stands for election, and the votes that it has gathered.

use std::collections::BTreeMap;
use std::time::Duration;

use super::call::PeerCall;
use crate::host::run::VoterState;
use crate::protocol::{
    CARRY_ON_AFTER, Candidacy, ELECT_AFTER, HOST_AWAITED, Moment, PeerQuestion, ReplicaProgress, TICK, Term, VoterId,
};

/// Between one successor's turn to stand and the next's. On a local network an election is over within it.
const TURN: Duration = Duration::from_millis(250);
const RETRY_AFTER: Duration = Duration::from_millis(500);
/// After a vote has been asked for, and once the host has been gone so long that a majority is unlikely.
const SLOW_RETRY_AFTER: Duration = Duration::from_millis(1_500);
/// A candidate that can never win must not keep one that can from asking.
const HELD_BACK_FOR: Duration = Duration::from_secs(3);
/// A pre-vote shows for this long that its voter is heard. It covers two rounds of questions.
const PRE_VOTE_COUNTS_FOR: Duration = Duration::from_secs(4);

pub struct Election {
    /// When this voter last promised a host or a candidate to elect nobody else.
    promised_at: Moment,
    next_try: Option<Moment>,
    last_try: Option<Moment>,
    /// Who would vote for it in this term, and when each was last asked.
    pre_votes: (Term, BTreeMap<VoterId, Moment>),
    /// Since when those have been a majority.
    majority_since: Option<Moment>,
    /// The host's machine has answered that no game runs there.
    is_host_dead: bool,
    /// When it last gave a pre-vote that made a majority by itself.
    backed: Option<Moment>,
    campaign: Option<ElectionCampaign>,
}

struct ElectionCampaign {
    term: Term,
    /// The host that stopped for this candidate, and voted for it.
    invited_by: Option<VoterId>,
    asked: Option<Moment>,
    /// When each vote was asked for, which is before its promise began.
    votes: BTreeMap<VoterId, Moment>,
}

#[derive(Default)]
pub struct ElectionWin {
    pub promises: BTreeMap<VoterId, Moment>,
    pub last_host: Option<VoterId>,
    pub was_invited: bool,
}

impl Election {
    /// A process that has just started may have made a promise in its last life.
    pub fn new(now: Moment) -> Self {
        Self {
            promised_at: now,
            next_try: None,
            last_try: None,
            pre_votes: Default::default(),
            majority_since: None,
            is_host_dead: false,
            backed: None,
            campaign: None,
        }
    }

    pub fn promise(&mut self, now: Moment) {
        *self = Self::new(now);
    }

    pub fn has_promised(&self, now: Moment) -> bool {
        now.since(self.promised_at) < ELECT_AFTER
    }

    pub fn note_dead_host(&mut self) {
        self.is_host_dead = true;
    }

    /// Whether a majority is heard, so that a new host will be elected if the old one stays away.
    pub fn is_expected(&self, now: Moment) -> bool {
        self.majority_since.is_some()
            || self.campaign.as_ref().is_some_and(|it| it.asked.is_none_or(|at| now.since(at) < PRE_VOTE_COUNTS_FOR))
            || self.has_promised(now)
            || self.backed.is_some_and(|backed| now.since(backed) < PRE_VOTE_COUNTS_FOR)
    }

    /// It has told another voter that it would vote for it.
    pub fn back(&mut self, is_enough: bool, now: Moment) {
        self.backed = is_enough.then_some(now);
        self.hold_back(now);
    }

    /// Another voter is standing or hosting, so this one gives it time.
    pub fn hold_back(&mut self, now: Moment) {
        let free_at = self.promised_at + ELECT_AFTER + TICK;
        let until = (now + RETRY_AFTER).min(self.last_try.unwrap_or(free_at) + HELD_BACK_FOR);
        self.next_try = self.next_try.max(Some(until.max(free_at)));
    }

    pub fn accept_invitation(&mut self, voter: &mut VoterState, now: Moment) {
        let host = voter.list().host.id;
        self.stand(voter, Some(host), now);
    }

    fn stand(&mut self, voter: &mut VoterState, invited_by: Option<VoterId>, now: Moment) {
        voter.nominate(voter.id);
        let term = voter.term();
        self.campaign = Some(ElectionCampaign { term, invited_by, asked: None, votes: BTreeMap::new() });
        self.next_try = Some(now + SLOW_RETRY_AFTER + turn_of(voter));
    }

    /// Asks for pre-votes when they are due, and stands once it has enough.
    pub fn canvass(
        &mut self,
        voter: &mut VoterState,
        progress: ReplicaProgress,
        now: Moment,
        calls: &mut Vec<PeerCall>,
    ) {
        if voter.own_entry().is_none() || voter.has_resigned || self.has_promised(now) {
            return;
        }
        let term = voter.term().next();
        // A tick later than the promise ends, by when the others' have ended too.
        if now >= self.next_try.unwrap_or(self.promised_at + ELECT_AFTER + TICK + turn_of(voter)) {
            let pause = if now.since(self.promised_at) < CARRY_ON_AFTER || self.majority_since.is_some() {
                RETRY_AFTER
            } else {
                SLOW_RETRY_AFTER
            };
            (self.last_try, self.next_try) = (Some(now), Some(now + pause + turn_of(voter)));
            if self.pre_votes.0 != term {
                self.pre_votes = (term, BTreeMap::new());
            }
            let question = PeerQuestion::PreVote(voter.candidacy(term, progress, false));
            // The silent host comes last, so that it does not take the first turn at QUIC.
            let (host, successors): (Vec<_>, Vec<_>) = voter.others().partition(|it| it.id == voter.list().host.id);
            calls.extend(PeerCall::each(successors.into_iter().chain(host), question).map(PeerCall::repeated));
        }
        self.pre_votes.1.retain(|_, asked| now.since(*asked) < PRE_VOTE_COUNTS_FOR);
        let could_win = self.pre_votes.0 == term && voter.is_majority(self.pre_votes.1.keys().copied());
        self.majority_since = could_win.then(|| self.majority_since.unwrap_or(now));
        // A silent host is usually coming back, and some guests can reach no other. One that was deposed is not.
        let is_gone = self.is_host_dead || voter.term() > voter.list().version.term;
        // Answers from before the wait ended may be from voters that are no longer heard.
        let asked_after = |end| self.pre_votes.1.iter().filter(move |&(_, &asked)| asked >= end).map(|(&id, _)| id);
        let has_waited = |since| now >= since + HOST_AWAITED && voter.is_majority(asked_after(since + HOST_AWAITED));
        if self.majority_since.is_some_and(|since| is_gone || has_waited(since)) {
            self.stand(voter, None, now);
        }
    }

    /// Call it only while the voter's state is on the disk.
    pub fn count(
        &mut self,
        voter: &mut VoterState,
        progress: ReplicaProgress,
        now: Moment,
        calls: &mut Vec<PeerCall>,
    ) -> Option<ElectionWin> {
        let campaign = self.campaign.as_mut().filter(|campaign| campaign.term == voter.term())?;
        let (last_host, was_invited) = (Some(voter.list().host.id), campaign.invited_by.is_some());
        if campaign.asked.is_none() {
            let candidacy = voter.candidacy(campaign.term, progress, was_invited);
            calls.extend(PeerCall::each(voter.others(), PeerQuestion::Vote(candidacy)));
        }
        // An inviter's vote comes with no promise, and a host without promises would begin by halting.
        let promised = campaign.votes.keys().copied().chain([voter.id]).collect();
        if now.since(*campaign.asked.get_or_insert(now)) < TURN && !voter.list().is_blocking(&promised) {
            return None;
        }
        let has_won = voter.win(campaign.votes.keys().copied().chain(campaign.invited_by));
        has_won.then(|| ElectionWin { promises: std::mem::take(&mut campaign.votes), last_host, was_invited })
    }

    pub fn tally(&mut self, question: PeerQuestion, from: VoterId, is_granted: bool, asked: Moment) {
        match (question, &mut self.campaign) {
            (PeerQuestion::PreVote(Candidacy { term, .. }), _) if term == self.pre_votes.0 => {
                _ = if is_granted { self.pre_votes.1.insert(from, asked) } else { self.pre_votes.1.remove(&from) };
            }
            (PeerQuestion::Vote(Candidacy { term, .. }), Some(campaign)) if term == campaign.term && is_granted => {
                campaign.votes.insert(from, asked);
            }
            _ => {}
        }
    }
}

/// The last host's turn comes last.
fn turn_of(voter: &VoterState) -> Duration {
    TURN * voter.list().successors.iter().take_while(|other| other.id != voter.id).count() as u32
}
