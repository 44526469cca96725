//! What a standby asks other machines, what it makes of their answers, and how it answers them.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{ASK_EVERY, MissedEnd, SLOW_ASK_EVERY, Standby};
use crate::host::output::HostOutputQueue;
use crate::host::run::VoterState;
use crate::host::succession::PeerCall;
use crate::protocol::{LinkId, Moment, Peer, PeerAnswer, PeerQuestion, VOTER_DROPPED_AFTER, VoterId};

/// How often a first host with no player in the run asks to be a successor.
const STAND_BY_EVERY: Duration = Duration::from_secs(1);
const END_AWAITED: Duration = Duration::from_secs(30);
const MAX_ANSWERS_HELD: usize = 32;

impl Standby {
    pub(super) fn ask_for_end(&mut self, now: Moment) {
        let is_in_time = self.awaits_end_since().is_some_and(|since| now.since(since) < END_AWAITED);
        if let Some(host) = self.whereabouts().map(|list| list.host).filter(|_| is_in_time && now >= self.next_question)
        {
            self.next_question = now + STAND_BY_EVERY;
            self.calls.extend(PeerCall::each([&host], PeerQuestion::StandBy));
        }
    }

    pub(super) fn tell_resignation(&mut self, now: Moment) {
        let voter = self.run.voter.as_ref().filter(|_| self.journal.is_voter_synced() && now >= self.next_question);
        if let Some(voter) = voter {
            self.next_question = now + ASK_EVERY;
            self.calls.extend(PeerCall::each([&voter.list().host], PeerQuestion::Resign(voter.id)));
        }
    }

    pub(super) fn keep_own_link(&mut self, is_wanted: bool, is_attended: bool, now: Moment, out: &mut HostOutputQueue) {
        let is_silent = |opened: Moment| now.since(self.heard_host.max(opened)) >= VOTER_DROPPED_AFTER;
        if let Some((link, _)) = self.own_link.filter(|&(_, opened)| is_attended || is_silent(opened)) {
            self.own_link = None;
            out.close(link);
            self.subscribe(out);
        }
        let list = self.whereabouts().filter(|_| is_wanted && self.own_link.is_none() && now >= self.next_question);
        if let Some(list) = list.cloned() {
            self.next_question = now + STAND_BY_EVERY;
            // The run may have moved on, which the other voters then know. One that has left the list may have carried on.
            let earlier = self.run.voter.iter().filter(|own| !own.has_left()).flat_map(VoterState::others);
            let others = list.electorate().chain(earlier.filter(|voter| !list.has(voter.id)));
            let others = others.filter(|voter| !list.is_home(voter.at));
            self.calls.extend(PeerCall::each(others, PeerQuestion::StandBy));
        }
    }

    fn has_left(&self) -> bool {
        self.run.voter.as_ref().is_some_and(VoterState::has_left)
    }

    /// A host that has just stopped may have no client to tell it where the run went. One that left its branch holds no
    /// election to find out by, so it goes on asking.
    pub(super) fn ask_for_next_host(&mut self, now: Moment) {
        let is_recent = self.election.has_promised(now);
        let has_just_stopped = is_recent && self.whereabouts().is_none() && self.run.was_last_hosted_here();
        if let Some(voter) = self.run.voter.as_ref().filter(|voter| has_just_stopped || voter.has_left())
            && now >= self.next_question
        {
            self.next_question = now + if has_just_stopped { ASK_EVERY } else { SLOW_ASK_EVERY };
            let elsewhere = self.moved_to.iter().flat_map(|list| list.electorate()).chain(voter.list().left_behind());
            let asked = voter.others().chain(elsewhere.filter(|_| voter.has_left()));
            let by_key: BTreeMap<_, _> = asked.map(|other| (other.at.key, other)).collect();
            self.calls.extend(PeerCall::each(by_key.into_values(), PeerQuestion::WhoHosts));
        }
    }

    /// A copy that has left its branch sends players to the host that it chose, for as long as that one plays.
    fn hear_of_other_branch(&mut self, call: PeerCall, answer: &PeerAnswer, now: Moment) {
        let is_chosen = self.moved_to.as_ref().is_some_and(|known| known.host.at.key == call.at.key);
        let (is_open, names_other) = (answer.is_open(), answer.list.host.id != answer.id);
        if is_chosen || self.moved_to.is_none() || is_open && !self.has_host(now) {
            // Hosts that left for one another would otherwise send their players round in a ring.
            self.moved_to = (is_open || names_other).then(|| answer.list.clone());
            self.seen_played = answer.is_playing.then_some(now).or(self.seen_played);
        }
    }

    /// Decides, and holds the answer for `take_answers`. False if too many are held.
    pub fn ask(&mut self, link: LinkId, from: Peer, question: PeerQuestion, now: Moment) -> bool {
        if self.answers.len() >= MAX_ANSWERS_HELD {
            return false;
        }
        if let (PeerQuestion::PreVote(candidate), Peer::Remote(ip)) = (question, from)
            && self.run.voter.as_ref().is_some_and(|voter| voter.list().has(candidate.id))
        {
            self.addresses.insert(candidate.id, ip);
        }
        let (progress, has_promised) = (self.progress(), self.election.has_promised(now));
        let answer = self.journal.update_voter(&mut self.run, |voter| {
            let granted = match &question {
                PeerQuestion::WhoHosts
                | PeerQuestion::FromBranch(_)
                | PeerQuestion::Resign(_)
                | PeerQuestion::StandBy => false,
                PeerQuestion::PreVote(candidate) => voter.would_vote(candidate, progress, has_promised),
                PeerQuestion::Vote(candidate) => voter.vote(candidate, progress, has_promised),
            };
            let (id, term, list) = (voter.id, voter.term(), voter.list().clone());
            PeerAnswer { id, term, list, is_playing: false, is_over: false, granted }
        });
        let Some(answer) = answer else { return false };
        match question {
            PeerQuestion::PreVote(candidate) if answer.granted => {
                let is_enough = self.run.voter.as_ref().is_some_and(|voter| voter.is_majority([candidate.id]));
                self.election.back(is_enough, now);
            }
            PeerQuestion::Vote(_) if answer.granted => self.election.promise(now),
            _ => {}
        }
        self.answers.push((link, answer));
        true
    }

    pub fn take_calls(&mut self) -> Vec<PeerCall> {
        for call in &mut self.calls {
            self.addresses.get(&call.id).into_iter().for_each(|&ip| call.at.socket.set_ip(ip));
        }
        std::mem::take(&mut self.calls)
    }

    pub fn take_answers(&mut self) -> Vec<(LinkId, PeerAnswer)> {
        if self.journal.is_voter_synced() { std::mem::take(&mut self.answers) } else { Vec::new() }
    }

    /// Its own, and those that are still owed an answer.
    pub fn links(&self) -> impl Iterator<Item = LinkId> {
        self.answers.iter().map(|&(link, _)| link).chain(self.own_link())
    }

    /// The machine of this voter has refused a dial.
    pub fn refused_by(&mut self, voter: VoterId) {
        if self.run.voter.as_ref().is_some_and(|own| own.list().host.id == voter) {
            self.election.note_dead_host();
        }
    }

    pub fn answered(&mut self, call: PeerCall, asked: Moment, answer: &PeerAnswer, now: Moment) {
        let Some(own) = self.run.voter.as_ref().map(|voter| voter.list().clone()) else { return };
        let list = &answer.list;
        self.asking.iter_mut().for_each(|(_, awaited)| _ = awaited.remove(&call.id));
        if matches!(call.question, PeerQuestion::Resign(_)) && answer.granted {
            self.leaving = self.leaving.map(|_| now);
        }
        if call.question == PeerQuestion::StandBy && self.awaits_end_since().is_some_and(|since| asked >= since) {
            // The end itself would have come in place of an answer. It is too large, or a power cut has undone it.
            self.missed_end = Some(MissedEnd::Lost);
        } else if list.branch == own.branch {
            // A power cut can undo a run's end, so in this copy's own term only the host's word counts.
            let is_current = list.version.term > own.version.term || call.id == own.host.id;
            match (answer.is_over && is_current, call.question) {
                (false, _) => {}
                (true, PeerQuestion::StandBy) => self.missed_end = Some(MissedEnd::Lost),
                // That fetches the end, so that this machine can serve the result.
                (true, _) => self.calls.push(PeerCall { question: PeerQuestion::StandBy, ..call }),
            }
            let term = if own.has(answer.id) { answer.term } else { list.version.term };
            self.journal.update_voter(&mut self.run, |voter| voter.observe(term));
            if list.version.term > self.moved_to.as_ref().unwrap_or(&own).version.term {
                self.moved_to = Some(list.clone());
            }
            if answer.id == call.id {
                self.election.tally(call.question, call.id, answer.granted, asked);
            }
        } else if answer.is_open() && list.is_offshoot_of(&own) && self.run.is_hosted_here() {
            // With play of its own it resumes, and the player who carried on gets the choice.
            if !self.run.has_play_missing_from(list) {
                self.journal.update_voter(&mut self.run, VoterState::leave);
                self.moved_to = Some(list.clone());
            }
        } else if self.has_left() {
            return self.hear_of_other_branch(call, answer, now);
        }
        if answer.is_playing {
            self.election.hold_back(now);
            self.seen_played = Some(now);
        }
    }
}
