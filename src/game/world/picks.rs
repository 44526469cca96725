//! Offering relics and picking them. Every hero is owed every pick, so an absence or a late start costs none.

use strum::IntoEnumIterator;

use super::World;
use super::state::RelicPool;

use crate::game::{GameEventKind, Relic, SeatId, SeededRng, Stat};

impl World {
    pub(super) fn offer_relics(&mut self, pool: RelicPool) {
        self.picks.offer(pool);
        (0..self.view.heroes.len()).for_each(|hero_index| self.refresh_offer(hero_index));
        self.emit(GameEventKind::RelicsOffered);
    }

    /// Brings a hero's count of picks up to date, and draws an offer if one is owed and none is waiting.
    pub(super) fn refresh_offer(&mut self, hero_index: usize) {
        let hero = &mut self.view.heroes[hero_index];
        hero.build.owed = self.picks.owed(hero.seat);
        if hero.build.offer.is_none() {
            self.draw_offer(hero_index);
        }
    }

    /// Three relics that the hero lacks and was not just shown. None is held by half the crew already, so that
    /// builds differ. A cursed offer has one plain relic, as a way out.
    pub(super) fn draw_offer(&mut self, hero_index: usize) {
        let holders = |relic: &Relic| self.view.heroes.iter().filter(|hero| hero.build.relics.contains(relic)).count();
        let scarce: Vec<_> = Relic::iter().filter(|relic| 2 * holders(relic) < self.view.heroes.len()).collect();
        let hero = &mut self.view.heroes[hero_index];
        let Some((pool, draw)) = self.picks.draw(hero.seat) else { return };
        let mut rng = SeededRng::derived(self.seed, "offer", [hero.seat.number(), draw]);
        let shown = hero.build.offer.take();
        let is_new = |relic: &Relic| !hero.build.relics.iter().chain(shown.iter().flatten()).any(|held| held == relic);
        let (mut cursed, mut plain): (Vec<_>, Vec<_>) =
            scarce.into_iter().filter(is_new).partition(|relic| relic.row().is_cursed);
        // A first relic must do something in a fight, by itself.
        if hero.build.relics.is_empty() {
            plain.retain(|relic| !relic.row().rules.is_empty() && relic.needs().next().is_none());
        }
        let mut draw =
            |is_cursed: bool| is_cursed.then(|| rng.draw(&mut cursed)).flatten().or_else(|| rng.draw(&mut plain));
        hero.build.offer = match [pool == RelicPool::Cursed, pool == RelicPool::Cursed, false].map(&mut draw) {
            [Some(a), Some(b), Some(c)] => Some([a, b, c]),
            _ => shown,
        };
        if hero.build.offer.is_none() {
            hero.build.owed = 0;
        }
    }

    pub(super) fn pick_relic(&mut self, hero_index: usize, choice: u8) {
        let hero = &mut self.view.heroes[hero_index];
        let Some(relic) = hero.build.offer.and_then(|offer| offer.get(usize::from(choice)).copied()) else { return };
        hero.build.offer = None;
        self.picks.take(hero.seat);
        self.give_relic(hero_index, relic);
        self.refresh_offer(hero_index);
    }

    pub(super) fn give_relic(&mut self, hero_index: usize, relic: Relic) {
        let hero = &mut self.view.heroes[hero_index];
        let (revives, max_health) = (hero.points(Stat::SelfRevives), hero.max_health);
        hero.build.relics.push(relic);
        hero.self_revives =
            hero.self_revives.saturating_add(hero.points(Stat::SelfRevives).saturating_sub(revives) as u8);
        hero.recompute_stats();
        if hero.health > 0 {
            hero.heal(hero.max_health.saturating_sub(max_health));
        }
        let is_offered = hero.build.offer.is_some_and(|offer| offer.contains(&relic));
        self.emit_about(hero_index, GameEventKind::RelicPicked { relic }, None);
        if is_offered {
            self.draw_offer(hero_index);
        }
    }

    /// Says whether a bot in this seat must leave its relics to a player who may yet return, until its control changes.
    pub fn keep_picks(&mut self, seat: SeatId, is_kept: bool) {
        self.hero_states[seat.index()].bot.habits.leaves_picks = is_kept;
    }
}
