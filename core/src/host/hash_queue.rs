//! Slow hashes, which run off the tick thread: what they are for, and the order in which they run.

use std::collections::VecDeque;

use super::slow_hash::{HashCost, SlowHash};
use super::token::TokenHash;
use crate::game::SeatId;
use crate::protocol::{LinkId, RunId, Secret};

/// One slow hash to compute: tens of milliseconds of work, in 7 MiB.
pub struct HashJob(HashInput);

pub(super) enum HashInput {
    /// A password or a recovery code from a client that is waiting for the answer.
    Guess { link: LinkId, guess: Vec<u8>, against: SlowHash },
    /// A seat's new recovery code, to be stored.
    RecoveryCode { run: RunId, seat: SeatId, owner: TokenHash, words: Secret<4>, salt: Secret<16>, cost: HashCost },
}

/// The result of a [`HashJob`].
#[derive(Debug)]
pub struct HashDone(pub(super) HashOutcome);

#[derive(Debug)]
pub(super) enum HashOutcome {
    Guess { link: LinkId, against: SlowHash, is_right: bool },
    RecoveryCode { run: RunId, owner: TokenHash, hash: SlowHash },
}

impl HashJob {
    pub fn run(self) -> HashDone {
        HashDone(match self.0 {
            HashInput::Guess { link, guess, against } => {
                HashOutcome::Guess { link, is_right: against.matches(&guess), against }
            }
            HashInput::RecoveryCode { run, owner, words, salt, cost, .. } => {
                HashOutcome::RecoveryCode { run, owner, hash: SlowHash::new(&words.0, salt, cost) }
            }
        })
    }
}

impl std::fmt::Debug for HashJob {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("<hash job>")
    }
}

impl HashInput {
    fn seat(&self) -> Option<(RunId, SeatId)> {
        if let Self::RecoveryCode { run, seat, .. } = *self { Some((run, seat)) } else { None }
    }
}

/// Hands out one job at a time, which bounds their CPU and memory. Guesses go first, since a client waits for each.
#[derive(Default)]
pub(super) struct HashQueue {
    guesses: VecDeque<HashInput>,
    recovery_codes: VecDeque<HashInput>,
    is_running: bool,
}

impl HashQueue {
    pub fn push(&mut self, input: HashInput) {
        if input.seat().is_none() {
            return self.guesses.push_back(input);
        }
        // Only a seat's latest code is worth hashing, so joining again and again cannot grow the queue.
        self.recovery_codes.retain(|earlier| earlier.seat() != input.seat());
        self.recovery_codes.push_back(input);
    }

    pub fn start_next(&mut self) -> Option<HashJob> {
        if self.is_running {
            return None;
        }
        let next = self.guesses.pop_front().or_else(|| self.recovery_codes.pop_front())?;
        self.is_running = true;
        Some(HashJob(next))
    }

    pub fn finished(&mut self) {
        self.is_running = false;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn recovery_code(seat: u8, token: u8) -> HashInput {
        let (seat, owner) = (seat.try_into().unwrap(), TokenHash::of(&Secret([token; 32])));
        let (words, salt) = (Secret([token; 4]), Secret([0; 16]));
        HashInput::RecoveryCode { run: RunId(1), seat, owner, words, salt, cost: HashCost::TRIVIAL }
    }

    #[test]
    fn guesses_go_first_and_a_seats_newer_code_replaces_its_older() {
        let against = SlowHash::new(b"", Secret([0; 16]), HashCost::TRIVIAL);
        let mut queue = HashQueue::default();
        let guess = HashInput::Guess { link: LinkId(1), guess: Vec::new(), against };
        [recovery_code(1, 10), recovery_code(2, 20), guess, recovery_code(1, 11)]
            .into_iter()
            .for_each(|it| queue.push(it));
        let mut order = Vec::new();
        while let Some(HashJob(input)) = queue.start_next() {
            assert!(queue.start_next().is_none(), "two jobs ran at once");
            order.push(if let HashInput::RecoveryCode { words, .. } = input { words.0[0] } else { 0 });
            queue.finished();
        }
        assert_eq!(order, [0, 20, 11]);
    }
}
