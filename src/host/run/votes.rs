//! The crew's votes. One vote each, and it outlives the voter's connection.

use serde::{Deserialize, Serialize};

use super::Run;
use crate::game::{Phase, SeatId};
use crate::protocol::{CrewNews, HOLD_ADDS, Motion, ReleaseCause, Tick, VOTE_LASTS, VOTES_OPEN_AFTER, Vote};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Ballot {
    motion: Motion,
    yes: Vec<SeatId>,
    no: Vec<SeatId>,
    closes: Tick,
}

impl Ballot {
    fn has_voted(&self, seat: SeatId) -> bool {
        self.yes.contains(&seat) || self.no.contains(&seat)
    }
}

impl Run {
    pub(super) fn vote(&mut self, voter: SeatId, motion: Motion, yes: bool) {
        if motion.subject() == Some(voter) || !self.is_in_order(motion) {
            return;
        }
        if matches!(motion, Motion::Kick { .. }) && yes && self.owner(voter).is_some_and(|owner| owner.opener) {
            return self.carry_out(motion);
        }
        if yes && self.ballots.iter().all(|ballot| ballot.motion != motion) {
            self.ballots.push(Ballot { motion, yes: Vec::new(), no: Vec::new(), closes: self.tick + VOTE_LASTS });
            self.announce(CrewNews::VoteOpened { motion }, Some(voter), motion.subject());
        }
        let open = self.ballots.iter_mut().find(|ballot| ballot.motion == motion && !ballot.has_voted(voter));
        if let Some(ballot) = open {
            if yes { &mut ballot.yes } else { &mut ballot.no }.push(voter);
        }
    }

    fn is_in_order(&self, motion: Motion) -> bool {
        let long_absence = |seat| {
            let absence = self.owner(seat)?.away?;
            (absence.deadline.is_some() && self.tick.since(absence.since) >= VOTES_OPEN_AFTER).then_some(absence)
        };
        match motion {
            _ if self.is_over() => false,
            Motion::StopWaiting { seat } => long_absence(seat).is_some_and(|absence| absence.awaited),
            Motion::Hold { seat } => long_absence(seat).is_some(),
            Motion::Kick { seat } => self.owner(seat).is_some(),
            Motion::GiveUp => self.world.phase() != Phase::Lobby,
        }
    }

    /// The absent count only toward giving up: a few who stayed may not end everyone's run.
    fn voters(&self, ballot: &Ballot) -> usize {
        let others = self.owners().filter(|&(seat, _)| Some(seat) != ballot.motion.subject());
        let counts_absent = ballot.motion == Motion::GiveUp;
        others
            .filter(|&(seat, owner)| !owner.announced || ballot.has_voted(seat) || counts_absent && owner.is_awaited())
            .count()
    }

    fn needed(&self, ballot: &Ballot) -> usize {
        let voters = self.voters(ballot);
        match ballot.motion {
            Motion::StopWaiting { .. } => voters.max(1),
            Motion::Kick { .. } => voters.max(2),
            Motion::Hold { .. } | Motion::GiveUp => voters / 2 + 1,
        }
    }

    pub(super) fn tally(&self, ballot: &Ballot) -> Vote {
        let Ballot { motion, yes, no, closes } = ballot.clone();
        Vote { motion, yes, no, needed: self.needed(ballot) as u8, closes }
    }

    fn verdict(&self, ballot: &Ballot) -> Option<bool> {
        let needed = self.needed(ballot);
        if !self.is_in_order(ballot.motion) || self.voters(ballot).saturating_sub(ballot.no.len()) < needed {
            Some(false)
        } else if ballot.yes.len() >= needed {
            Some(true)
        } else {
            (self.tick >= ballot.closes).then_some(false)
        }
    }

    pub(super) fn count_votes(&mut self) {
        let decided =
            |run: &Self| (run.ballots.iter().enumerate()).find_map(|(at, open)| Some((at, run.verdict(open)?)));
        while let Some((at, passed)) = decided(self) {
            let motion = self.ballots.remove(at).motion;
            self.announce(CrewNews::VoteClosed { motion, passed }, None, motion.subject());
            if passed {
                self.carry_out(motion);
            }
        }
    }

    fn carry_out(&mut self, motion: Motion) {
        match motion {
            Motion::StopWaiting { seat } => {
                self.revise(seat, |owner| owner.away.iter_mut().for_each(|absence| absence.awaited = false));
            }
            Motion::Hold { seat } => self.extend(seat, HOLD_ADDS.into()),
            Motion::Kick { seat } => self.release(seat, ReleaseCause::Kicked),
            Motion::GiveUp => self.world.give_up(),
        }
    }

    /// The next person in this seat inherits neither its votes nor the votes about it.
    pub(super) fn forget_votes_of(&mut self, seat: SeatId) {
        self.ballots.retain(|ballot| ballot.motion.subject() != Some(seat));
        for ballot in &mut self.ballots {
            ballot.yes.retain(|&voter| voter != seat);
            ballot.no.retain(|&voter| voter != seat);
        }
    }
}
