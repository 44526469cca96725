//! Keeping the run's totals, and making its report from them.

use std::cmp::Reverse;

use super::World;
use super::state::add_to;
use crate::game::{
    Advice, DamageSource, EnemyKind, Hero, HeroReport, Outcome, Phase, RunReport, SeatId, WakeLevel, seconds,
};

/// A report names this many sources for each hero, which keeps it small on the wire.
const LISTED: usize = 4;

fn largest_first<K: Copy>(totals: &[(K, u32)]) -> Vec<(K, u32)> {
    let mut sorted: Vec<_> = totals.iter().copied().filter(|&(_, amount)| amount > 0).collect();
    sorted.sort_by_key(|&(_, amount)| Reverse(amount));
    sorted.truncate(LISTED);
    sorted
}

impl World {
    /// All the health that this seat's hero has lost in the run, by what took it.
    pub fn damage_taken(&self, seat: SeatId) -> &[(DamageSource, u32)] {
        &self.tally.heroes[seat.index()].taken
    }

    pub fn report(&self) -> RunReport {
        let recent = match self.phase() {
            Phase::Ended(Outcome::CrewFell) => Some(&self.tally.recent_to_crew),
            Phase::Ended(Outcome::CartBroke) => Some(&self.tally.recent_to_cart),
            _ => None,
        };
        let hero_report = |hero: &Hero| {
            let tally = &self.tally.heroes[hero.seat.index()];
            HeroReport {
                seat: hero.seat,
                dealt: largest_first(&tally.dealt),
                taken: largest_first(&tally.taken),
                healed: tally.healed,
                rescues: hero.tally.revives.saturating_add(tally.freed),
            }
        };
        // In a boss fight its followers may land the blows, but the lesson is the boss's.
        let boss = self.tally.last_boss.map(|enemy| DamageSource::Enemy { enemy });
        let cause = recent.and_then(|recent| boss.or(largest_first(recent).first().map(|&(harm, _)| harm)));
        RunReport {
            cause,
            advice: if recent.is_some() { self.advice(cause) } else { Vec::new() },
            heroes: self.view.heroes.iter().map(hero_report).collect(),
        }
    }

    fn advice(&self, cause: Option<DamageSource>) -> Vec<Advice> {
        let (view, tally) = (&self.view, &self.tally);
        let recent: u64 = tally.recent_to_crew.iter().map(|&(_, amount)| u64::from(amount)).sum();
        let fell = self.phase() == Phase::Ended(Outcome::CrewFell);
        let is_most = |part: u32| fell && 2 * u64::from(part) > recent;
        let gallery = u32::from(self.map_index());
        let habits = [
            (Advice::TakePicks, view.heroes.iter().any(|hero| hero.build.owed > 0)),
            (Advice::FeedTheFire, view.cart.coal_percent < 10),
            (Advice::VisitSites, self.picks.offered() as u32 <= 2 * gallery),
            (Advice::GuardTheCart, !fell),
            (Advice::StayInTheLight, is_most(tally.recent_in_dark)),
            (Advice::LeaveMarkedFloor, is_most(tally.recent_marked)),
            (Advice::SpendOre, view.mine.purse >= 80),
            (Advice::Hurry, self.wake.ticks_past(WakeLevel(0)) > seconds(400) * (gallery + 1)),
            // The answer to crawlers says this already.
            (Advice::UseAbilities, cause != Some(DamageSource::Enemy { enemy: EnemyKind::Crawler })),
        ];
        habits.into_iter().filter_map(|(advice, applies)| applies.then_some(advice)).take(2).collect()
    }

    pub(super) fn tally_hero_damage(&mut self, seat: SeatId, harm: DamageSource, amount: u32, was_dark: bool) {
        add_to(&mut self.tally.heroes[seat.index()].taken, harm, amount);
        add_to(&mut self.tally.recent_to_crew, harm, amount);
        self.tally.recent_in_dark = self.tally.recent_in_dark.saturating_add(u32::from(was_dark) * amount);
    }

    pub(super) fn fade_tally(&mut self) {
        if self.every(seconds(15)) {
            self.tally.fade();
        }
    }
}
