//! The phases of a run: starting each map, camp, extraction and the end.

use super::World;
use crate::game::{GameEventKind, Hero, Life, Outcome, Phase, Stat, seconds};

impl World {
    /// Leaves the lobby.
    pub fn start(&mut self) {
        if self.phase() == Phase::Lobby {
            self.arm_bots();
            self.begin_map();
        }
    }

    pub fn leave_camp(&mut self) {
        if self.phase() == Phase::Camp && !self.is_last_map() {
            self.view.progress.map += 1;
            self.enter_chosen_gallery();
            self.lay_out_map();
            self.begin_map();
        }
    }

    pub fn give_up(&mut self) {
        self.end(Outcome::GaveUp);
        self.update_view();
    }

    pub(super) fn is_last_map(&self) -> bool {
        self.map_index().saturating_add(1) >= self.view.progress.maps
    }

    fn begin_map(&mut self) {
        self.view.progress.phase = Phase::Hauling;
        let self_revives = u8::from(self.crew_size() == 1);
        for hero in &mut self.view.heroes {
            hero.self_revives = self_revives + hero.points(Stat::SelfRevives) as u8;
            hero.build.falls = 0;
        }
        self.director.begin_map(self.now());
        self.emit(GameEventKind::MapBegan { name: self.terrain().name.clone() });
        self.read_signs();
        self.update_view();
    }

    pub(super) fn make_camp(&mut self) {
        self.end_fight();
        self.view.progress.phase = Phase::Camp;
        let ore = self.bank_ore();
        self.emit(GameEventKind::CampReached { ore });
        self.gather_at_cart();
        for hero_index in 0..self.view.heroes.len() {
            self.deliver_coal(hero_index);
            if self.view.heroes[hero_index].is_down() {
                self.revive(hero_index, None);
            }
            self.respawn(hero_index);
            let now = self.now();
            let hero = &mut self.view.heroes[hero_index];
            hero.effects.clear();
            hero.last_hurt = None;
            hero.recompute_stats();
            (hero.life, hero.health, hero.ammo) = (Life::Standing, hero.max_health, hero.max_ammo);
            hero.ability_ready_at = [now; 2];
        }
        self.restore_cart();
        self.open_camp(ore);
    }

    /// Shares the cart's ore equally, with the absent too.
    fn bank_ore(&mut self) -> u32 {
        let ore = std::mem::take(&mut self.view.cart.ore);
        self.view.progress.ore_banked = self.view.progress.ore_banked.saturating_add(ore);
        let share = ore / self.crew_size().max(1) as u32;
        for hero in self.view.heroes.iter_mut().filter(|hero| !hero.is_retired()) {
            hero.tally.share = hero.tally.share.saturating_add(share);
        }
        ore
    }

    pub(super) fn begin_extraction(&mut self, hero_index: Option<usize>) {
        self.view.progress.phase = Phase::Extraction;
        self.lift_at = self.now() + seconds(self.map().layout().lift_seconds);
        match hero_index {
            Some(hero_index) => self.emit_about(hero_index, GameEventKind::ExtractionBegan, None),
            None => self.emit(GameEventKind::ExtractionBegan),
        }
        self.director.begin_extraction(self.now());
        if self.map().layout().boss {
            self.send_guardian(self.guardian_kind());
        }
    }

    pub(super) fn check_for_end(&mut self) {
        let can_go_on = |hero: &Hero| match hero.life {
            _ if hero.is_retired() => false,
            Life::Standing | Life::Pinned { .. } => true,
            Life::Down { .. } => hero.self_revives > 0,
            Life::Dead => false,
        };
        if self.view.cart.segments == 0 {
            self.end(Outcome::CartBroke);
        } else if !self.view.heroes.iter().any(can_go_on) {
            self.end(Outcome::CrewFell);
        } else if self.phase() == Phase::Extraction && self.now() >= self.lift_at && self.boss().is_none() {
            self.end(Outcome::Won);
        }
    }

    pub(super) fn end(&mut self, outcome: Outcome) {
        if matches!(self.phase(), Phase::Ended(_)) {
            return;
        }
        self.tally.last_boss = self.boss().map(|boss| boss.kind);
        self.end_fight();
        if outcome == Outcome::Won {
            self.bank_ore();
            for hero in self.view.heroes.iter_mut().filter(|hero| !hero.tally.bonus_forfeited) {
                hero.tally.bonus = self.view.progress.difficulty.bonus();
            }
        }
        self.view.progress.phase = Phase::Ended(outcome);
        self.emit(GameEventKind::RunEnded { outcome });
    }

    /// Stops the cart, clears the fight away, and emits the kills and distance that were still being summed.
    fn end_fight(&mut self) {
        self.stop_cart();
        self.clear_enemies();
        self.end_job();
        self.view.fixtures.retain(|fixture| !self.timed_fixtures.iter().any(|timed| timed.id == fixture.id));
        self.timed_fixtures.clear();
        self.triggers.drop_firings();
        self.reset_throttle();
        (self.view.mine.guardian, self.view.mine.rally, self.view.mine.camp) = (None, None, None);
        self.view.flashes.clear();
        self.view.patches.retain(|patch| patch.until.is_none());
        for hero_index in 0..self.view.heroes.len() {
            self.emit_kills(hero_index);
            let hero = &mut self.view.heroes[hero_index];
            (hero.task, hero.activity) = (None, None);
        }
    }
}
