//! The crew's votes. One vote each, and it outlives the voter's connection.

use super::state::{OpenVote, Run};
use crate::game::{Phase, SeatId};
use crate::protocol::{CrewEventKind, HOLD_ADDS, HaltReason, ReleaseCause, VOTE_LASTS, VoteStatus, VoteTopic};

impl OpenVote {
    fn has_voted(&self, seat: SeatId) -> bool {
        self.yes.contains(&seat) || self.no.contains(&seat)
    }
}

impl Run {
    pub(super) fn vote(&mut self, voter: SeatId, motion: VoteTopic, yes: bool) {
        if motion.subject() == Some(voter) || !self.may_vote_on(motion) {
            return;
        }
        if matches!(motion, VoteTopic::Kick { .. }) && yes && self.owner(voter).is_some_and(|owner| owner.opener) {
            return self.carry_out(motion);
        }
        if yes && self.open_votes.iter().all(|open_vote| open_vote.topic != motion) {
            self.open_votes.push(OpenVote {
                topic: motion,
                yes: Vec::new(),
                no: Vec::new(),
                closes: self.tick + VOTE_LASTS,
            });
            self.announce(CrewEventKind::VoteOpened { motion }, Some(voter), motion.subject());
        }
        let open =
            self.open_votes.iter_mut().find(|open_vote| open_vote.topic == motion && !open_vote.has_voted(voter));
        if let Some(open_vote) = open {
            if yes { &mut open_vote.yes } else { &mut open_vote.no }.push(voter);
        }
    }

    fn may_vote_on(&self, motion: VoteTopic) -> bool {
        let long_absence = |seat| {
            let absence = self.owner(seat)?.away?;
            absence.is_open_to_votes(self.tick, self.halt).then_some(absence)
        };
        match motion {
            _ if self.is_over() => false,
            VoteTopic::StopWaiting { seat } => long_absence(seat).is_some_and(|absence| absence.awaited),
            VoteTopic::Hold { seat } => long_absence(seat).is_some_and(|absence| absence.deadline.is_some()),
            VoteTopic::Kick { seat } => self.owner(seat).is_some(),
            VoteTopic::GiveUp => self.world.phase() != Phase::Lobby,
            VoteTopic::Pause => self.world.phase() != Phase::Lobby && self.halt != Some(HaltReason::Gathering),
        }
    }

    /// Absent players count only in a vote to give up, so that a few who stayed cannot end everyone's run.
    fn voters(&self, open_vote: &OpenVote) -> usize {
        let others = self.owners().filter(|&(seat, _)| Some(seat) != open_vote.topic.subject());
        let counts_absent = open_vote.topic == VoteTopic::GiveUp;
        others
            .filter(|&(seat, owner)| {
                !owner.announced || open_vote.has_voted(seat) || counts_absent && owner.is_awaited()
            })
            .count()
    }

    fn needed(&self, open_vote: &OpenVote) -> usize {
        let voters = self.voters(open_vote);
        match open_vote.topic {
            VoteTopic::StopWaiting { .. } => voters.max(1),
            VoteTopic::Kick { .. } => voters.max(2),
            VoteTopic::Hold { .. } | VoteTopic::GiveUp | VoteTopic::Pause => voters / 2 + 1,
        }
    }

    pub(super) fn tally(&self, open_vote: &OpenVote) -> VoteStatus {
        let OpenVote { topic: motion, yes, no, closes } = open_vote.clone();
        VoteStatus { motion, yes, no, needed: self.needed(open_vote) as u8, closes }
    }

    fn verdict(&self, open_vote: &OpenVote) -> Option<bool> {
        let needed = self.needed(open_vote);
        if !self.may_vote_on(open_vote.topic) || self.voters(open_vote).saturating_sub(open_vote.no.len()) < needed {
            Some(false)
        } else if open_vote.yes.len() >= needed {
            Some(true)
        } else {
            (self.tick >= open_vote.closes).then_some(false)
        }
    }

    pub(super) fn count_votes(&mut self) {
        let decided =
            |run: &Self| (run.open_votes.iter().enumerate()).find_map(|(at, open)| Some((at, run.verdict(open)?)));
        while let Some((at, passed)) = decided(self) {
            let motion = self.open_votes.remove(at).topic;
            self.announce(CrewEventKind::VoteClosed { motion, passed }, None, motion.subject());
            if passed {
                self.carry_out(motion);
            }
        }
    }

    fn carry_out(&mut self, motion: VoteTopic) {
        match motion {
            VoteTopic::StopWaiting { seat } => self.stop_waiting_for(seat),
            VoteTopic::Hold { seat } => self.extend(seat, HOLD_ADDS.into()),
            VoteTopic::Kick { seat } => self.release(seat, ReleaseCause::Kicked),
            VoteTopic::GiveUp => self.world.give_up(),
            VoteTopic::Pause => self.pause_by_vote(),
        }
    }

    /// The next person in this seat inherits neither its votes nor the votes about it.
    pub(super) fn forget_votes_of(&mut self, seat: SeatId) {
        self.open_votes.retain(|open_vote| open_vote.topic.subject() != Some(seat));
        for open_vote in &mut self.open_votes {
            open_vote.yes.retain(|&voter| voter != seat);
            open_vote.no.retain(|&voter| voter != seat);
        }
    }
}
