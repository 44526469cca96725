//! When each player's character was hurt, and by what. The world keeps only totals.

use serde::{Deserialize, Serialize};

use crate::game::DamageSource;
use crate::protocol::{Tick, Wound};

/// Past this many, a wound is added to a recent one of its kind, so that the sums stay right.
/// A rejoin carries them all.
const KEPT_APART: usize = 96;
const MOST_KEPT: usize = 2 * KEPT_APART;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct WoundLog {
    /// The world's totals when they were last looked at.
    totals: Vec<(DamageSource, u32)>,
    pub wounds: Vec<Wound>,
}

impl WoundLog {
    pub fn from_totals(totals: &[(DamageSource, u32)]) -> Self {
        Self { totals: totals.to_vec(), wounds: Vec::new() }
    }

    /// Notes what the totals have grown by, and forgets the wounds from before `keep_from`.
    pub fn update(&mut self, totals: &[(DamageSource, u32)], tick: Tick, keep_from: Tick) {
        self.wounds.drain(..self.wounds.partition_point(|wound| wound.tick < keep_from));
        if self.totals == totals {
            return;
        }
        let earlier = std::mem::replace(&mut self.totals, totals.to_vec());
        for &(by, total) in totals {
            let before = earlier.iter().find(|(source, _)| *source == by).map_or(0, |&(_, before)| before);
            if total > before {
                self.add(Wound { tick, by, amount: u16::try_from(total - before).unwrap_or(u16::MAX) });
            }
        }
    }

    fn add(&mut self, wound: Wound) {
        let is_full = self.wounds.len() >= KEPT_APART;
        match self.wounds.iter_mut().skip(KEPT_APART / 2).rfind(|kept| is_full && kept.by == wound.by) {
            Some(kept) => kept.amount = kept.amount.saturating_add(wound.amount),
            None => self.wounds.push(wound),
        }
        self.wounds.drain(..self.wounds.len().saturating_sub(MOST_KEPT));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_gap_keeps_its_sums_in_few_wounds_and_old_ones_go() {
        let mut log = WoundLog::from_totals(&[(DamageSource::Fire, 500)]);
        for tick in 1..=1_000 {
            log.update(&[(DamageSource::Fire, 500 + 3 * tick), (DamageSource::Gas, tick / 10)], Tick(tick), Tick(0));
        }
        let sum = |by| log.wounds.iter().filter(|wound| wound.by == by).map(|wound| wound.amount).sum::<u16>();
        assert_eq!((sum(DamageSource::Fire), sum(DamageSource::Gas), log.wounds.len()), (3_000, 100, KEPT_APART));
        log.update(&log.totals.clone(), Tick(2_000), Tick(1_900));
        assert_eq!(log.wounds, []);
    }
}
