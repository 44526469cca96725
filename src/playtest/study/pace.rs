//! How soon a crew's runs give relics, how much of them is calm, and how alike they are.

use serde::Serialize;

use super::StudyTarget;
use super::balance_run::BalanceRun;

/// The eighth minute begins here.
const EIGHTH_MINUTE: u32 = 7 * 60;

/// Of the first seat, over all the runs of one row.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct RunPace {
    /// The latest first relic. `None` if some run had none.
    pub first_relic_seconds: Option<u32>,
    /// The fewest relics by the eighth minute, of the runs that lasted so long.
    pub fewest_relics_by_eighth_minute: Option<u32>,
    /// Of all their time, how much no hero had an enemy to aim at.
    pub calm_percent: u32,
    /// Of the pairs of runs that reached their last boss, how many met the same jobs and bosses in the same order.
    pub alike_pairs: u32,
    pub pairs: u32,
}

impl RunPace {
    pub fn of(runs: &[BalanceRun], maps: u8) -> Self {
        let firsts: Option<Vec<_>> = runs.iter().map(|run| run.pick_seconds.first().copied()).collect();
        let early =
            |run: &BalanceRun| run.pick_seconds.iter().filter(|&&second| second <= EIGHTH_MINUTE).count() as u32;
        let sum = |of: fn(&BalanceRun) -> u32| runs.iter().map(|run| u64::from(of(run))).sum::<u64>();
        let is_whole =
            |run: &&BalanceRun| run.route.iter().filter(|visit| visit.boss.is_some()).count() == usize::from(maps);
        let whole: Vec<_> = runs.iter().filter(is_whole).map(|run| &run.route).collect();
        let pairs =
            whole.iter().enumerate().flat_map(|(place, one)| whole[..place].iter().map(move |other| one == other));
        Self {
            first_relic_seconds: firsts.and_then(|firsts| firsts.into_iter().max()),
            fewest_relics_by_eighth_minute: runs.iter().filter(|run| run.seconds >= EIGHTH_MINUTE).map(early).min(),
            calm_percent: (100 * sum(|run| run.calm_seconds)).div_ceil(sum(|run| run.seconds).max(1)) as u32,
            alike_pairs: pairs.clone().filter(|&is_alike| is_alike).count() as u32,
            pairs: pairs.count() as u32,
        }
    }

    pub fn targets(self) -> [StudyTarget; 4] {
        [
            StudyTarget::new(
                "the novice always has a relic within 20 s",
                self.first_relic_seconds.is_some_and(|it| it <= 20),
            ),
            StudyTarget::new("and at least six by the eighth minute", self.fewest_relics_by_eighth_minute >= Some(6)),
            StudyTarget::new("calm takes at most a fifth of the novice's runs", self.calm_percent <= 20),
            StudyTarget::new(
                "under one pair of runs in 50 has the same jobs and bosses",
                50 * self.alike_pairs < self.pairs.max(1),
            ),
        ]
    }
}
