//! Offering relics and picking them. Every hero is owed every pick, so an absence or a late start costs none.

use super::super::World;
use super::super::state::RelicPool;
use crate::game::ai::best_relic;
use crate::game::{Control, GameEventKind, Relic, SeatId, SeededRng, Stat};

impl World {
    pub(in super::super) fn offer_relics(&mut self, pool: RelicPool) {
        self.descent.picks.push(pool);
        (0..self.view.heroes.len()).for_each(|hero_index| self.refresh_offer(hero_index));
        self.emit(GameEventKind::RelicsOffered);
    }

    /// Brings a hero's count of picks up to date, and draws an offer if one is owed and none is waiting.
    pub(in super::super) fn refresh_offer(&mut self, hero_index: usize) {
        let hero = &mut self.view.heroes[hero_index];
        let taken = usize::from(self.hero_states[hero.seat.index()].picks_taken);
        hero.build.owed = u8::try_from(self.descent.picks.len().saturating_sub(taken)).unwrap_or(u8::MAX);
        if hero.build.offer.is_none() {
            self.draw_offer(hero_index);
        }
    }

    /// Three relics that the hero lacks and was not just shown. None is held by half the crew already, so that
    /// builds differ. A cursed offer has one plain relic, as a way out.
    pub(super) fn draw_offer(&mut self, hero_index: usize) {
        let holders = |relic: &Relic| self.view.heroes.iter().filter(|hero| hero.build.relics.contains(relic)).count();
        let scarce: Vec<_> = Relic::all().filter(|relic| 2 * holders(relic) < self.view.heroes.len()).collect();
        let hero = &mut self.view.heroes[hero_index];
        let state = &mut self.hero_states[hero.seat.index()];
        let Some(&pool) = self.descent.picks.get(usize::from(state.picks_taken)) else { return };
        state.draws = state.draws.wrapping_add(1);
        let mut rng = SeededRng::derived(self.descent.seed, "offer", [hero.seat.number(), state.draws]);
        let shown = hero.build.offer.take();
        let is_new = |relic: &Relic| !hero.build.relics.iter().chain(shown.iter().flatten()).any(|held| held == relic);
        let (mut cursed, mut plain): (Vec<_>, Vec<_>) =
            scarce.into_iter().filter(is_new).partition(|relic| relic.row().is_cursed);
        // A first relic must do something by itself.
        if hero.build.relics.is_empty() {
            plain.retain(|relic| relic.needs().next().is_none());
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

    pub(in super::super) fn pick_relic(&mut self, hero_index: usize, choice: u8) {
        let hero = &mut self.view.heroes[hero_index];
        let Some(relic) = hero.build.offer.and_then(|offer| offer.get(usize::from(choice)).copied()) else { return };
        hero.build.offer = None;
        let taken = &mut self.hero_states[hero.seat.index()].picks_taken;
        *taken = taken.saturating_add(1);
        self.give_relic(hero_index, relic);
        self.refresh_offer(hero_index);
    }

    pub(in super::super) fn give_relic(&mut self, hero_index: usize, relic: Relic) {
        let hero = &mut self.view.heroes[hero_index];
        let revives = hero.points(Stat::SelfRevives);
        hero.build.relics.push(relic);
        hero.self_revives =
            hero.self_revives.saturating_add(hero.points(Stat::SelfRevives).saturating_sub(revives) as u8);
        hero.recompute_stats();
        let is_offered = hero.build.offer.is_some_and(|offer| offer.contains(&relic));
        self.emit_about(hero_index, GameEventKind::RelicPicked { relic }, None);
        if is_offered {
            self.draw_offer(hero_index);
        }
    }

    /// Says whether a bot in this seat must leave its relics to a player who may yet return, until its control changes.
    pub fn keep_picks(&mut self, seat: SeatId, is_kept: bool) {
        self.hero_states[seat.index()].bot.habits.leaves_picks = is_kept && self.view.descent.is_some();
    }

    /// Picks for a player whose client cannot, while they are there. While they are away their picks wait.
    pub(in super::super) fn pick_for_assisted(&mut self, hero_index: usize) {
        let hero = &self.view.heroes[hero_index];
        if let Some(offer) = hero.build.offer.filter(|_| hero.build.is_assisted && hero.control == Control::Player) {
            self.pick_relic(hero_index, best_relic(&self.view, hero, &offer));
        }
    }
}
