//! Keeping the run's totals, and making its report from them.

use std::cmp::Reverse;

use super::World;
use super::state::add_to;
use crate::game::{
    Advice, Control, DamageSource, Hero, HeroReport, Item, Life, Outcome, Phase, RunReport, SeatId, WakeLevel, seconds,
};

/// A report names this many sources of harm, which keeps it small on the wire.
const LISTED: usize = 4;
/// In tiles: between two of the crew, and from the cart.
const SCATTERED_BEYOND: u8 = 12;
const GUARDS_WITHIN: u8 = 6;

fn largest_first<K: Copy>(totals: &[(K, u32)]) -> Vec<(K, u32)> {
    let mut sorted: Vec<_> = totals.iter().copied().filter(|&(_, amount)| amount > 0).collect();
    sorted.sort_by_key(|&(_, amount)| Reverse(amount));
    sorted
}

fn largest_few<K: Copy>(totals: &[(K, u32)]) -> Vec<(K, u32)> {
    largest_first(totals).into_iter().take(LISTED).collect()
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
                taken: largest_few(&tally.taken),
                healed: tally.healed,
                rescues: hero.tally.revives.saturating_add(tally.freed),
            }
        };
        // In a boss fight its followers may land the blows, but the lesson is the boss's.
        let boss = self.tally.last_boss.map(|enemy| DamageSource::Enemy { enemy });
        let cause = recent.and_then(|recent| boss.or(largest_first(recent).first().map(|&(harm, _)| harm)));
        let heroes = self.view.heroes.iter().map(hero_report).collect();
        let score = self.view.score_parts();
        let Some(recent) = recent else { return RunReport { heroes, score, ..RunReport::default() } };
        let (tally, fell) = (&self.tally, self.phase() == Phase::Ended(Outcome::CrewFell));
        let total: u64 = recent.iter().map(|&(_, amount)| u64::from(amount)).sum();
        let percent = |part: u32| (u64::from(part) * 100 / total.max(1)).min(100) as u8;
        let [marked_percent, dark_percent] =
            [tally.recent_marked, tally.recent_in_dark].map(|part| if fell { percent(part) } else { 0 });
        RunReport {
            cause,
            advice: self.advice(fell, marked_percent, dark_percent),
            last_damage: largest_few(recent).into_iter().map(|(harm, amount)| (harm, percent(amount))).collect(),
            marked_percent,
            dark_percent,
            heroes,
            score,
        }
    }

    /// What happened in the last fight comes before the habits of the whole run.
    fn advice(&self, fell: bool, marked_percent: u8, dark_percent: u8) -> Vec<Advice> {
        let (view, gallery) = (&self.view, u32::from(self.map_index()));
        let crew = || view.heroes.iter().filter(|hero| hero.is_on_map());
        let players = || crew().filter(|hero| hero.control == Control::Player);
        // A hero stays down for long enough that their abilities come back, so it is the moment of the fall that counts.
        let had_abilities = |hero: &Hero| {
            hero.last_hurt.is_some_and(|(_, fell_at)| hero.ability_ready_at.iter().all(|&ready| ready <= fell_at))
        };
        let fallen = || crew().filter(|hero| hero.life != Life::Dead);
        let is_scattered = fallen().any(|one| fallen().any(|other| !one.pos.is_within(SCATTERED_BEYOND, other.pos)));
        let is_guarded = crew()
            .filter(|hero| hero.control != Control::Bot)
            .any(|hero| hero.pos.is_within(GUARDS_WITHIN, view.cart.pos));
        let habits = [
            (Advice::FeedTheFire, view.cart.coal_percent < 10),
            (Advice::StayInTheLight, dark_percent >= 50),
            (Advice::LeaveMarkedFloor, marked_percent >= 40),
            (Advice::GuardTheCart, !fell && !is_guarded),
            (Advice::RepairTheCart, !fell && !view.cart.is_low_on_coal()),
            (Advice::StayTogether, fell && is_scattered),
            (Advice::TakePicks, view.heroes.iter().any(|hero| hero.build.owed > 0)),
            (Advice::UseBandage, fell && players().any(|hero| hero.items.contains(&Some(Item::Bandage)))),
            (Advice::UseAbilities, fell && players().any(had_abilities)),
            (Advice::Hurry, self.wake.ticks_past(WakeLevel(0)) > seconds(400) * (gallery + 1)),
            (Advice::VisitSites, self.picks.offered() as u32 * seconds(110) <= self.now().0),
            (Advice::SpendOre, view.mine.purse >= 80),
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
