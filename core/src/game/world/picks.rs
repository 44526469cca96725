//! Offering relics and picking them. Every hero is owed every pick, so an absence or a late start costs none.

use strum::IntoEnumIterator;

use super::World;
use super::state::RelicPool;
use crate::game::{Build, Deeds, GameEventKind, Relic, RelicOrigin, SeatId, SeededRng, Stat, Trigger};

/// A hero with this many different relics is offered two higher ranks, and not one.
const WIDE_BUILD: usize = 6;
/// How often an offer holds the other half of a fusion.
const PAIR_PERCENT: u32 = 35;
/// What was turned down in the last two picks is not offered.
const DECLINED_KEPT: usize = 4;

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

    /// Three choices that the hero has not just turned down. A fusion that is ready comes first. A cursed offer has one plain
    /// relic, as a way out.
    pub(super) fn draw_offer(&mut self, hero_index: usize) {
        let seat = self.view.heroes[hero_index].seat;
        let Some((pool, draw)) = self.picks.draw(seat) else { return };
        let mut rng = SeededRng::derived(self.seed, "offer", [seat.number(), draw]);
        let shown = self.view.heroes[hero_index].build.offer.take();
        let build = &self.view.heroes[hero_index].build;
        let mut left = rng.shuffled(Relic::iter());
        left.retain(|&relic| self.may_offer(build, relic) && shown.is_none_or(|shown| !shown.contains(&relic)));
        left.retain(|relic| !self.hero_states[seat.index()].declined.contains(relic));
        let mut take = |wanted: &dyn Fn(Relic) -> bool| Some(left.remove(left.iter().position(|&it| wanted(it))?));

        let is_plain = |relic: Relic| relic.row().origin == RelicOrigin::Plain;
        let is_held = |relic| build.rank(relic) > 0;
        let is_new = |relic| is_plain(relic) && !is_held(relic);
        let completes_pair =
            |relic: Relic| is_new(relic) && relic.fuses_with().is_some_and(|(other, _)| is_held(other));
        let is_cursed = |relic: Relic| pool == RelicPool::Cursed && relic.row().origin == RelicOrigin::Cursed;
        let fusion = take(&|relic| build.can_fuse(relic));
        let mut rest: Vec<_> = [take(&is_cursed), take(&is_cursed), take(&is_held)].into_iter().flatten().collect();
        rest.extend((build.fusion().is_none() && rng.chance(PAIR_PERCENT)).then(|| take(&completes_pair)).flatten());
        rest.extend((build.ranked().count() >= WIDE_BUILD).then(|| take(&is_held)).flatten());
        rest.extend((0..3).filter_map(|_| take(&is_new).or_else(|| take(&is_held))));
        rest.truncate(3 - usize::from(fusion.is_some()));
        let offer: Vec<_> = fusion.into_iter().chain(rng.shuffled(rest)).collect();

        let build = &mut self.view.heroes[hero_index].build;
        build.offer = offer.try_into().ok().or(shown);
        if build.offer.is_none() {
            build.owed = 0;
        }
    }

    /// A new relic must be open to the crew. Half the crew may not hold it already, so that builds differ.
    fn may_offer(&self, build: &Build, relic: Relic) -> bool {
        let holders = self.view.heroes.iter().filter(|hero| hero.build.relics.contains(&relic)).count();
        // A first relic must do something in a fight, by itself.
        let works_alone =
            || relic.row().rules.iter().any(|rule| rule.on != Trigger::Revive) && relic.needs().next().is_none();
        match build.rank(relic) {
            0 if relic.parts().is_some() => true,
            0 => {
                self.view.mine.opened.opens_relic(relic)
                    && 2 * holders < self.view.heroes.len()
                    && (!build.relics.is_empty() || works_alone())
            }
            rank => rank < relic.top_rank(),
        }
    }

    pub(super) fn pick_relic(&mut self, hero_index: usize, choice: u8) {
        let hero = &mut self.view.heroes[hero_index];
        let Some(relic) = hero.build.offer.and_then(|offer| offer.get(usize::from(choice)).copied()) else { return };
        let declined = &mut self.hero_states[hero.seat.index()].declined;
        declined.splice(..0, hero.build.offer.take().into_iter().flatten().filter(|&it| it != relic));
        declined.truncate(DECLINED_KEPT);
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
        let rank = hero.build.rank(relic);
        let is_offered = hero.build.offer.is_some_and(|offer| offer.contains(&relic));
        self.emit_about(hero_index, GameEventKind::RelicPicked { relic, rank }, None);
        if is_offered {
            self.draw_offer(hero_index);
        }
    }

    /// Adds a player's deeds to the crew's, for the rest of the run.
    pub fn add_deeds(&mut self, deeds: Deeds) {
        self.view.mine.opened = self.view.mine.opened.union(deeds);
    }

    /// Says whether a bot in this seat must leave its relics to a player who may yet return, until its control changes.
    pub fn keep_picks(&mut self, seat: SeatId, is_kept: bool) {
        self.hero_states[seat.index()].bot.habits.leaves_picks = is_kept;
    }
}
