//! A dead hero rides the cart as a wisp, helps from there, and soon returns.

use super::World;
use super::combat::AIM_RANGE;
use crate::game::{EnemyStatus, Flash, FlashLook, Hero, PerilRule, seconds};

/// With the time spent down, this keeps a player out for less than a minute.
const RETURNS_AFTER: u32 = seconds(25);
const HAUNT_COOLDOWN: u32 = seconds(3);

impl World {
    pub(super) fn become_wisp(&mut self, hero_index: usize) {
        let (now, returns) = (self.now(), !self.has_peril(PerilRule::LongDeath));
        let hero = &mut self.view.heroes[hero_index];
        (hero.ability_ready_at, hero.build.barrier) = ([now; 2], 0);
        hero.build.returns_at = returns.then_some(now + RETURNS_AFTER);
    }

    pub(super) fn update_wisps(&mut self) {
        for hero_index in 0..self.view.heroes.len() {
            if self.view.is_wisp(&self.view.heroes[hero_index]) {
                self.view.heroes[hero_index].pos = self.view.cart.pos;
            }
            if self.view.heroes[hero_index].build.returns_at.is_some_and(|time| time <= self.now()) {
                self.respawn(hero_index);
            }
        }
    }

    /// Chills and marks the enemy nearest the cart, and those around it.
    pub(super) fn haunt(&mut self, hero_index: usize) {
        let (now, Hero { seat, pos, ability_ready_at, .. }) = (self.now(), &self.view.heroes[hero_index]);
        let (seat, pos) = (*seat, *pos);
        let Some(target) = self.auto_target(pos, AIM_RANGE).filter(|_| ability_ready_at[0] <= now) else { return };
        let centre = self.enemies[target].pos;
        for enemy_index in self.enemies_within(centre, 2) {
            self.afflict(enemy_index, EnemyStatus::Chilled, Some(seat));
            self.afflict(enemy_index, EnemyStatus::Marked, Some(seat));
        }
        self.view.heroes[hero_index].ability_ready_at = [now + HAUNT_COOLDOWN; 2];
        self.show_flash(Flash { seat: Some(seat), reaches: vec![pos], ..self.new_flash(FlashLook::Frost, centre, 2) });
    }
}
