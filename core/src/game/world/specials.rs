//! The moves of the enemies that are neither common nor bosses.

use super::World;
use super::damage::Blow;
use super::state::{AttackKind, EnemyState};
use crate::game::{
    AfterStrike, AttackArea, Effect, FlashLook, GameEventKind, Guard, Pos, StrikeRow, StrikeShape, Tile, seconds,
};

const MEND_RADIUS: u8 = 5;
const STOLEN_PERCENT: u8 = 20;
const BURST_DAMAGE: u32 = 70;

impl World {
    pub(super) fn strike(&mut self, enemy_index: usize, strike: StrikeRow, target: Pos) {
        let (now, enemy) = (self.now(), &mut self.enemies[enemy_index]);
        (enemy.special_at, enemy.acts_at) = (now + strike.rest, now + strike.notice + 1);
        enemy.is_burrowed = enemy.kind.row().guard == Guard::Burrows;
        let EnemyState { id, kind, pos: from, .. } = *enemy;
        let area = match strike.shape {
            StrikeShape::AtTarget(radius) => AttackArea::Disc { centre: target, radius },
            StrikeShape::AroundSelf(radius) => AttackArea::Disc { centre: from, radius },
            StrikeShape::Lane(length) => {
                let to = from.ray(target, length).take_while(|&pos| self.terrain().tile(pos) != Tile::Wall).last();
                AttackArea::Lane { from, to: to.unwrap_or(from), half_width: 0 }
            }
        };
        self.telegraph(area, strike.notice, AttackKind::Strike { by: id, kind });
    }

    /// What follows a strike that has landed on `area` and caught these heroes.
    pub(super) fn after_strike(&mut self, enemy_index: usize, then: AfterStrike, area: AttackArea, caught: &[usize]) {
        let now = self.now();
        match (then, area) {
            (AfterStrike::Slows, _) => {
                caught.iter().for_each(|&hero_index| self.apply_effect(hero_index, Effect::Slowed, seconds(4)));
            }
            (AfterStrike::Lands, AttackArea::Disc { centre, .. }) => self.enemies[enemy_index].crash_at(centre, now),
            (AfterStrike::Bursts, AttackArea::Disc { centre, radius }) => {
                self.enemies[enemy_index].health = 0;
                self.fire_death(enemy_index, None);
                self.hurt_enemies_within(centre, radius, Blow::by(None, BURST_DAMAGE).blast());
            }
            _ => {}
        }
    }

    pub(super) fn mend(&mut self, enemy_index: usize) {
        let (now, mender) = (self.now(), &mut self.enemies[enemy_index]);
        if now < mender.special_at {
            return;
        }
        mender.special_at = now + seconds(2);
        let (pos, amount) = (mender.pos, mender.max_health / 3);
        for other in self.enemies_within(pos, MEND_RADIUS).into_iter().filter(|&other| other != enemy_index) {
            let other = &mut self.enemies[other];
            if other.is_alive() {
                other.health = other.health.saturating_add(amount).min(other.max_health);
            }
        }
        self.flash(FlashLook::Mend, pos, MEND_RADIUS, None);
    }

    pub(super) fn howl(&mut self, enemy_index: usize) {
        let (now, howler) = (self.now(), &mut self.enemies[enemy_index]);
        if now >= howler.special_at {
            howler.special_at = now + seconds(7);
            let (pos, count) = (howler.pos, self.spawn_count(4).max(1));
            self.spawn_group(pos, count);
            self.flash(FlashLook::Howl, pos, 4, None);
        }
    }

    pub(super) fn steal(&mut self, enemy_index: usize) {
        let percent = self.view.cart.coal_percent.clamp(1, STOLEN_PERCENT);
        self.cart_state.fuel.take_percent(u32::from(percent));
        self.enemies[enemy_index].stolen = percent;
        self.emit(GameEventKind::CoalStolen { percent });
    }
}
