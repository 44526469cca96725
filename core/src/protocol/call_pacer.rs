//! Congestion control for calls that are repeated until they are answered.
//!
//! A QUIC dial and its answer are 1,200 bytes each, however late they come. A TCP dial costs 60, and more only if its
//! answer is in time. On a thin path, QUIC dials to every voter would keep the queue too long for any handshake to
//! finish, the player's own included. So these calls go by TCP, and machines that TCP does not reach take turns at QUIC.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use super::{Fingerprint, Moment, Transport};

const QUIC_TURN: Duration = Duration::from_secs(4);
/// A QUIC handshake that is this quick did not wait in a queue.
const QUICK_HANDSHAKE: Duration = Duration::from_millis(500);
/// A little longer than the longest pause between two calls to one machine.
const REMEMBERED_FOR: Duration = Duration::from_secs(7);

#[derive(Default)]
pub(super) struct CallPacer {
    /// The machines whose last call has not opened, with when that began. The first has the next turn.
    waiting: VecDeque<(Fingerprint, Moment)>,
    next_turn: Moment,
    /// The machines whose last call opened by QUIC, however slowly, with when it did.
    reached_by_quic: BTreeMap<Fingerprint, Moment>,
    /// QUIC got through quickly where TCP had not, so every call may use it until then.
    all_use_quic_until: Moment,
}

impl CallPacer {
    /// Counts a call to this machine, and says whether it may be dialled by QUIC as well.
    pub fn allows_quic(&mut self, to: Fingerprint, now: Moment) -> bool {
        self.waiting.retain(|&(_, called)| now.since(called) < REMEMBERED_FOR);
        self.reached_by_quic.retain(|_, reached| now.since(*reached) < REMEMBERED_FOR);
        let was_reached = self.reached_by_quic.remove(&to).is_some();
        let is_its_turn = now >= self.next_turn && self.waiting.pop_front_if(|(key, _)| *key == to).is_some();
        if is_its_turn {
            self.next_turn = now + QUIC_TURN;
        }
        match self.waiting.iter_mut().find(|(key, _)| *key == to) {
            Some((_, called)) => *called = now,
            None => self.waiting.push_back((to, now)),
        }
        is_its_turn || was_reached || self.allows_quic_to_all(now)
    }

    pub fn allows_quic_to_all(&self, now: Moment) -> bool {
        now < self.all_use_quic_until
    }

    pub fn opened(&mut self, to: Fingerprint, transport: Transport, began: Moment, now: Moment) {
        self.waiting.retain(|&(key, _)| key != to);
        if transport == Transport::Quic {
            self.reached_by_quic.insert(to, now);
            if now.since(began) < QUICK_HANDSHAKE {
                self.all_use_quic_until = now + REMEMBERED_FOR;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;

    fn at(second: u64) -> Moment {
        Moment(Duration::from_secs(second))
    }

    /// Calls each machine once a second, and returns when and to which QUIC was allowed.
    fn quic_dials(pacer: &mut CallPacer, machines: &[u8], seconds: Range<u64>) -> Vec<(u64, u8)> {
        let calls = seconds.flat_map(|second| machines.iter().map(move |&machine| (second, machine)));
        calls.filter(|&(second, to)| pacer.allows_quic(Fingerprint::of(&[to]), at(second))).collect()
    }

    #[test]
    fn machines_that_do_not_answer_take_turns() {
        assert_eq!(quic_dials(&mut CallPacer::default(), &[1, 2], 0..14), [(1, 1), (5, 2), (9, 1), (13, 2)]);
    }

    #[test]
    fn a_machine_that_is_no_longer_called_loses_its_turn() {
        let mut pacer = CallPacer::default();
        quic_dials(&mut pacer, &[1, 2], 0..1);
        assert_eq!(quic_dials(&mut pacer, &[2], 1..9), [(7, 2)]);
    }

    #[test]
    fn a_handshake_by_quic_frees_it_for_that_machine_and_a_quick_one_for_all() {
        let dials_after = |transport, took| {
            let mut pacer = CallPacer::default();
            pacer.opened(Fingerprint::of(&[1]), transport, at(0), at(took));
            quic_dials(&mut pacer, &[1, 2], 1..2).len()
        };
        let cases = [(Transport::Quic, 0), (Transport::Quic, 1), (Transport::Tcp, 0)];
        assert_eq!(cases.map(|(transport, took)| dials_after(transport, took)), [2, 1, 0]);
    }
}
