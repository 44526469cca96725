//! When a machine that no longer hosts a run asks to have it back.

use std::time::Duration;

use crate::protocol::Moment;

/// Longer than anyone who still waits takes to ask again.
const WAITING_COUNTS_FOR: Duration = Duration::from_secs(7);
/// Long enough for a player who has been waiting to find this machine, and to count as stranded.
const LISTENS_FOR: Duration = Duration::from_secs(10);

pub struct RunRecall {
    /// Its owner moved the run away, so it is asked back only for a player who has no other way in.
    pub was_given_away: bool,
    /// Until when someone counts as waiting here.
    until: Moment,
    began: Moment,
}

impl RunRecall {
    pub fn new(now: Moment) -> Self {
        Self { was_given_away: false, until: Moment::default(), began: now }
    }

    /// Whether it is too early to say that nobody is waiting here.
    pub fn is_listening(&self, now: Moment) -> bool {
        now.since(self.began) < LISTENS_FOR
    }

    pub fn note_waiting(&mut self, now: Moment) {
        self.until = now + WAITING_COUNTS_FOR;
    }

    /// `serves_ssh_guests` is for a first host whose run has such guests. Their commands all lead here.
    pub fn is_due(&self, serves_ssh_guests: bool, now: Moment) -> bool {
        now < self.until || serves_ssh_guests && !self.was_given_away
    }
}
