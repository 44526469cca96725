//! The shape of a run: maps, camps, extraction and the end.

use strum::IntoEnumIterator;

use super::World;
use super::dormant::Thing;
use crate::game::map::Site;
use crate::game::{
    EnemyKind, Fixture, FixtureKind, GameEventKind, Hero, Life, Loot, Outcome, Phase, Pickup, Pos, Upgrade, seconds,
};

/// A crew that brings this much ore to a camp is offered a second upgrade each.
pub const ORE_FOR_SECOND_UPGRADE: u32 = 80;

impl World {
    /// Leaves the lobby.
    pub fn start(&mut self) {
        if self.phase() == Phase::Lobby {
            self.begin_map();
        }
    }

    pub fn leave_camp(&mut self) {
        if self.phase() == Phase::Camp && !self.is_last_map() {
            self.scene.progress.map += 1;
            self.lay_out_map();
            self.begin_map();
        }
    }

    pub fn give_up(&mut self) {
        self.end(Outcome::GaveUp);
        self.publish();
    }

    pub(super) fn is_last_map(&self) -> bool {
        usize::from(self.map_index()) + 1 >= self.maps.len()
    }

    pub(super) fn lay_out_map(&mut self) {
        let on_floor = self.scene.pickups.iter().chain(self.dormant.pickups()).map(|pickup| pickup.loot);
        let keys =
            self.scene.heroes.iter_mut().filter_map(|hero| std::mem::take(&mut hero.has_key).then_some(Loot::Key));
        on_floor.chain(keys).for_each(|loot| self.ledger.enter(loot, |account| &mut account.left_behind));
        (self.dormant, self.schooling) = Default::default();
        self.scene.pickups.clear();
        self.scene.fixtures.clear();
        self.lay_rail();
        let map = self.map().clone();
        let layout = map.layout();
        for &(pos, site) in &layout.sites {
            self.fill_site(pos, site, layout.threat == 0);
        }
        for gate in &layout.gates {
            gate.bars.iter().for_each(|&bar| self.install(FixtureKind::Gate { lock: gate.lock, open: false }, bar));
        }
        layout.checkpoints.iter().for_each(|&(pos, _)| self.install(FixtureKind::Checkpoint { passed: false }, pos));
        layout.rail.junctions().for_each(|pos| self.install(FixtureKind::Switch { long_way: false }, pos));
        if let Some(end) = layout.rail.main_line().last() {
            self.install(FixtureKind::Lift, end);
        }
        self.arm_gate(0);
        self.gather_at_cart();
        self.publish();
    }

    pub(super) fn gather_at_cart(&mut self) {
        self.scene.heroes.iter_mut().for_each(|hero| hero.pos = self.scene.cart.pos);
        self.discover_fixtures();
        self.chart();
        for h in 0..self.scene.heroes.len() {
            self.scene.heroes[h].pos = self.spot_beside(self.scene.cart.pos);
        }
    }

    /// A map without threat leaves nothing to chance, so that its signs can point at things.
    fn fill_site(&mut self, pos: Pos, site: Site, is_certain: bool) {
        let percent = match site {
            Site::Coal => 85,
            Site::Ore | Site::Item | Site::Nest => 75,
            Site::Rubble => 60,
        };
        if !is_certain && !self.dice.chance(percent) {
            return;
        }
        let loot = match site {
            Site::Coal => Loot::Coal,
            Site::Ore => Loot::Ore,
            Site::Item => Loot::Item(self.random_item()),
            Site::Nest => return self.dormant.put(Thing::Nest(pos)),
            Site::Rubble => return self.install(FixtureKind::Rubble, pos),
        };
        self.ledger.issue(loot);
        let id = self.new_id();
        self.dormant.put(Thing::Pickup(Pickup { id, loot, pos }));
    }

    fn install(&mut self, kind: FixtureKind, pos: Pos) {
        let id = self.new_id();
        self.dormant.put(Thing::Fixture(Fixture { id, kind, pos }));
    }

    fn begin_map(&mut self) {
        self.scene.progress.phase = Phase::Hauling;
        let self_revives = u8::from(self.crew_size() == 1);
        self.scene.heroes.iter_mut().for_each(|hero| hero.self_revives = self_revives);
        self.director.begin_map(self.now());
        self.report(GameEventKind::MapBegan { name: self.terrain().name.clone() });
        self.read_signs();
        self.publish();
    }

    pub(super) fn make_camp(&mut self) {
        self.stand_down();
        self.scene.progress.phase = Phase::Camp;
        let ore = self.bank_ore();
        self.report(GameEventKind::CampReached { ore });
        self.gather_at_cart();
        for h in 0..self.scene.heroes.len() {
            (0..=u8::from(ore >= ORE_FOR_SECOND_UPGRADE)).for_each(|_| self.offer_upgrades(h));
            self.deliver_coal(h);
            if self.scene.heroes[h].is_down() {
                self.revive(h, None);
            }
            self.respawn(h);
            let now = self.now();
            let hero = &mut self.scene.heroes[h];
            hero.effects.clear();
            hero.refit();
            (hero.life, hero.health, hero.ammo) = (Life::Standing, hero.max_health, hero.max_ammo);
            hero.ability_ready_at = [now; 2];
        }
        self.service_cart();
    }

    /// Shares the cart's ore equally, with the absent too.
    fn bank_ore(&mut self) -> u32 {
        let ore = std::mem::take(&mut self.scene.cart.ore);
        self.scene.progress.ore_banked = self.scene.progress.ore_banked.saturating_add(ore);
        let share = ore / self.crew_size().max(1) as u32;
        for hero in self.scene.heroes.iter_mut().filter(|hero| !hero.is_retired()) {
            hero.tally.share = hero.tally.share.saturating_add(share);
        }
        ore
    }

    pub(super) fn offer_upgrades(&mut self, h: usize) {
        let hero = &mut self.scene.heroes[h];
        // What the hero has neither got nor been offered comes first, in a random order.
        let mut pool: Vec<_> = Upgrade::iter()
            .map(|upgrade| {
                let is_offered = hero.offers.iter().flatten().any(|&offered| offered == upgrade);
                (hero.rank(upgrade), is_offered, self.dice.below(1000), upgrade)
            })
            .collect();
        pool.sort_unstable();
        hero.offers.push(std::array::from_fn(|choice| pool[choice].3));
    }

    pub(super) fn pick_upgrade(&mut self, h: usize, choice: u8) {
        let hero = &mut self.scene.heroes[h];
        let Some(&upgrade) = hero.offers.first().and_then(|offer| offer.get(usize::from(choice))) else { return };
        hero.offers.remove(0);
        hero.upgrades.push(upgrade);
        let before = hero.max_health;
        hero.refit();
        if hero.health > 0 {
            hero.heal(hero.max_health.saturating_sub(before));
        }
        self.report_of(h, GameEventKind::UpgradePicked { upgrade }, None);
    }

    pub(super) fn begin_extraction(&mut self, h: Option<usize>) {
        self.scene.progress.phase = Phase::Extraction;
        self.lift_at = self.now() + seconds(self.map().layout().lift_seconds);
        match h {
            Some(h) => self.report_of(h, GameEventKind::ExtractionBegan, None),
            None => self.report(GameEventKind::ExtractionBegan),
        }
        self.director.begin_last_stand(self.now());
        if self.map().layout().boss {
            let lair = self.lair(None).unwrap_or(self.scene.cart.pos);
            self.spawn(EnemyKind::Boss, lair);
        }
    }

    pub(super) fn judge(&mut self) {
        let can_go_on = |hero: &Hero| match hero.life {
            _ if hero.is_retired() => false,
            Life::Standing | Life::Pinned { .. } => true,
            Life::Down { .. } => hero.self_revives > 0,
            Life::Dead => false,
        };
        if self.scene.cart.segments == 0 {
            self.end(Outcome::CartBroke);
        } else if !self.scene.heroes.iter().any(can_go_on) {
            self.end(Outcome::CrewFell);
        } else if self.phase() == Phase::Extraction && self.now() >= self.lift_at && self.boss().is_none() {
            self.end(Outcome::Won);
        }
    }

    pub(super) fn end(&mut self, outcome: Outcome) {
        if matches!(self.phase(), Phase::Ended(_)) {
            return;
        }
        self.stand_down();
        if outcome == Outcome::Won {
            self.bank_ore();
            for hero in self.scene.heroes.iter_mut().filter(|hero| !hero.tally.bonus_forfeited) {
                hero.tally.bonus = self.scene.progress.difficulty.bonus();
            }
        }
        self.scene.progress.phase = Phase::Ended(outcome);
        self.report(GameEventKind::RunEnded { outcome });
    }

    /// Ends the fight, and reports whatever was still being counted.
    fn stand_down(&mut self) {
        self.stop_cart();
        self.clear_enemies();
        self.scene.fixtures.retain(|fixture| !self.passing.iter().any(|passing| passing.id == fixture.id));
        self.passing.clear();
        for h in 0..self.scene.heroes.len() {
            self.report_kills(h);
            let hero = &mut self.scene.heroes[h];
            (hero.task, hero.activity) = (None, None);
        }
    }
}
