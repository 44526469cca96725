//! How enemies choose a target, chase it and attack. The choice of target never depends on who controls a hero.

use super::World;
use super::state::{AttackKind, EnemyMode, EnemyState, FUEL_PER_PERCENT};
use super::telegraphs::MIN_NOTICE;
use crate::game::movement::{WalkGrid, ticks_for_step};
use crate::game::{AttackArea, DamageSource, Dir, Effect, EnemyKind, Pos, SeatId, ShotKind, line_of_sight, seconds};

/// How far an enemy can notice a hero.
const SIGHT_RANGE: u8 = 13;
const SPIT_RANGE: u8 = 6;
const RUSH_TILES: u16 = 10;
const BITE_TICKS: u32 = 20;
/// A bite comes no sooner than this after a step, so running past an enemy is safe.
const BITE_WIND_UP: u32 = 5;
/// A pinned hero escapes after this long if no teammate can act.
const ESCAPE_ALONE: u32 = seconds(2);
/// The same if the only teammates who can act are absent players. It is slower than a rescue.
const ESCAPE_AMONG_ABSENT: u32 = seconds(8);

/// What an enemy is going for: a hero, or the cart if `hero` is `None`.
#[derive(Clone, Copy)]
pub struct EnemyTarget {
    hero: Option<usize>,
    pub pos: Pos,
}

impl World {
    pub(super) fn update_enemies(&mut self) {
        if self.every(10) {
            self.burn_enemies();
        }
        let now = self.now();
        if self.enemies.iter().all(|enemy| now < enemy.acts_at) {
            return;
        }
        let terrain = self.terrain().clone();
        let grid = WalkGrid::new(&terrain, &self.view.fixtures);
        for enemy_index in 0..self.enemies.len() {
            let enemy = &mut self.enemies[enemy_index];
            if enemy.is_alive() && enemy.acts_at <= now {
                enemy.acts_at = now + 4;
                match enemy.mode {
                    EnemyMode::Dragging { victim, since, .. } => {
                        self.drag(enemy_index, victim, since.until(now), &grid)
                    }
                    EnemyMode::Hunting | EnemyMode::Dazed { .. } => self.chase_or_attack(enemy_index, &grid),
                }
            }
        }
    }

    fn choose_target(&self, enemy: &EnemyState) -> EnemyTarget {
        let cart = EnemyTarget { hero: None, pos: self.view.cart.pos };
        // Snuffers, and one crawler in three, go for the cart once they are near it. Only a taunt draws them off.
        let wants_cart =
            enemy.kind == EnemyKind::Snuffer || enemy.kind == EnemyKind::Crawler && enemy.id.0.is_multiple_of(3);
        let wants_cart = wants_cart && self.cart_distances.steps(enemy.pos).is_some_and(|steps| steps < 16);
        let mut best = None;
        for (hero_index, hero) in self.view.heroes.iter().enumerate() {
            if !hero.can_act() || !hero.pos.is_within(SIGHT_RANGE, enemy.pos) {
                continue;
            }
            let taunts = hero.has_effect(Effect::Taunting);
            let nearness = match enemy.kind {
                EnemyKind::Snatcher => u32::MAX - hero.pos.distance_squared(cart.pos),
                _ => hero.pos.distance_squared(enemy.pos),
            };
            let rank = (!taunts, nearness, hero_index);
            if (taunts || !wants_cart)
                && best.is_none_or(|best| rank < best)
                && line_of_sight(self.terrain(), enemy.pos, hero.pos)
            {
                best = Some(rank);
            }
        }
        best.map_or(cart, |(.., hero_index)| EnemyTarget {
            hero: Some(hero_index),
            pos: self.view.heroes[hero_index].pos,
        })
    }

    fn chase_or_attack(&mut self, enemy_index: usize, grid: &WalkGrid) {
        let (now, target) = (self.now(), self.choose_target(&self.enemies[enemy_index]));
        let enemy = &mut self.enemies[enemy_index];
        enemy.last_seen_hero =
            target.hero.map(|_| target.pos).or(enemy.last_seen_hero.filter(|&seen| seen.steps_to(enemy.pos) > 1));
        let EnemyState { id, kind, pos, special_at, .. } = *enemy;
        let within = |range| pos.is_within(range, target.pos) && line_of_sight(self.terrain(), pos, target.pos);
        let is_ready = special_at <= now;
        match kind {
            EnemyKind::Spitter if within(SPIT_RANGE) => {
                if is_ready {
                    self.enemies[enemy_index].special_at = now + self.rng.between(seconds(3), seconds(4));
                    self.show_shot(ShotKind::Spit, pos, target.pos, 18);
                    self.telegraph(AttackArea::Disc { centre: target.pos, radius: 1 }, 18, AttackKind::Spit);
                }
            }
            EnemyKind::Brute if is_ready && within(7) && pos != target.pos => {
                self.enemies[enemy_index].special_at = now + seconds(6);
                self.rush(enemy_index, target.pos, grid);
            }
            EnemyKind::Snatcher if is_ready && target.hero.is_some() && within(5) => {
                (self.enemies[enemy_index].special_at, self.enemies[enemy_index].acts_at) =
                    (now + seconds(3), now + MIN_NOTICE + 6);
                self.telegraph(
                    AttackArea::Disc { centre: target.pos, radius: 1 },
                    MIN_NOTICE,
                    AttackKind::Pounce { by: id },
                );
            }
            EnemyKind::Boss if is_ready && within(SIGHT_RANGE) => self.boss_attack(enemy_index, target, grid),
            _ if pos.steps_to(target.pos) <= 1 => self.bite(enemy_index, target),
            _ => self.chase(enemy_index, target, grid),
        }
    }

    pub(super) fn rush(&mut self, enemy_index: usize, through: Pos, grid: &WalkGrid) {
        const NOTICE: u32 = 22;
        let EnemyState { id, kind, pos: from, .. } = self.enemies[enemy_index];
        let to = from.ray(through, RUSH_TILES).take_while(|&pos| grid.is_open(pos)).last().unwrap_or(from);
        self.enemies[enemy_index].acts_at = self.now() + NOTICE + 1;
        self.telegraph(AttackArea::Lane { from, to, half_width: 1 }, NOTICE, AttackKind::Rush { by: id, kind });
    }

    fn bite(&mut self, enemy_index: usize, target: EnemyTarget) {
        let (now, enemy) = (self.now(), &mut self.enemies[enemy_index]);
        if now < enemy.bites_at {
            return;
        }
        enemy.bites_at = now + BITE_TICKS;
        let (kind, damage) = (enemy.kind, enemy.kind.stats().bite);
        match (kind, target.hero) {
            (EnemyKind::Snuffer, None) => self.cart_state.burn(2 * FUEL_PER_PERCENT),
            (_, Some(hero_index)) => self.hurt_hero(hero_index, damage, DamageSource::Enemy { enemy: kind }),
            (_, None) => self.hurt_cart(damage * 5 / 6),
        }
    }

    fn chase(&mut self, enemy_index: usize, target: EnemyTarget, grid: &WalkGrid) {
        let EnemyState { pos, last_seen_hero, .. } = self.enemies[enemy_index];
        let is_by_cart = self.cart_distances.steps(pos).is_some_and(|steps| steps <= 4);
        let straight_at = last_seen_hero.or(is_by_cart.then_some(target.pos));
        let direct = straight_at.and_then(|goal| self.best_step(pos, grid, |at| Some(at.distance_squared(goal))));
        if direct.is_none() && target.hero.is_none() {
            self.enemies[enemy_index].last_seen_hero = None;
        }
        // An enemy that is near its hero and blocked by other enemies waits, and does not head for the cart.
        let is_queueing = target.hero.is_some() && pos.steps_to(target.pos) <= 2;
        let detour =
            || self.best_step(pos, grid, |at| self.cart_distances.steps(at).map(u32::from)).filter(|_| !is_queueing);
        if let Some(dir) = direct.or_else(detour) {
            self.move_enemy(enemy_index, dir, 0);
        }
    }

    /// The direction of the free neighbouring tile with the least `cost`, if that is less than the cost here.
    fn best_step(&self, from: Pos, grid: &WalkGrid, cost: impl Fn(Pos) -> Option<u32>) -> Option<Dir> {
        let (mut lowest, mut way) = (cost(from)?, None);
        for dir in Dir::ALL {
            let to = from.toward(dir);
            if let Some(there) = cost(to).filter(|&there| there < lowest)
                && grid.allows(from, dir)
                && !self.enemies.iter().any(|other| other.pos == to)
            {
                (lowest, way) = (there, Some(dir));
            }
        }
        way
    }

    fn move_enemy(&mut self, enemy_index: usize, dir: Dir, extra_ticks: u8) {
        let (now, enemy) = (self.now(), &self.enemies[enemy_index]);
        let pace = (enemy.kind.stats().step_ticks + extra_ticks) * if now < enemy.slowed_until { 2 } else { 1 };
        let acts_at = now + ticks_for_step(pace, self.terrain(), enemy.pos, dir).into();
        let enemy = &mut self.enemies[enemy_index];
        (enemy.pos, enemy.acts_at) = (enemy.pos.toward(dir), acts_at);
        enemy.bites_at = enemy.bites_at.max(now + BITE_WIND_UP);
    }

    fn drag(&mut self, enemy_index: usize, victim: SeatId, ticks_held: u32, grid: &WalkGrid) {
        let Some(hero_index) = self.find_hero(victim) else { return };
        let teammates = self.view.heroes.iter().filter(|hero| hero.can_act());
        let escape_after = if teammates.clone().next().is_none() { ESCAPE_ALONE } else { ESCAPE_AMONG_ABSENT };
        if ticks_held >= escape_after && !teammates.clone().any(|teammate| teammate.control.is_present()) {
            return self.unpin(hero_index, None);
        }
        let (pos, cart) = (self.enemies[enemy_index].pos, self.view.cart.pos);
        self.enemies[enemy_index].acts_at = self.now() + 8;
        if let Some(dir) = self.best_step(pos, grid, |at| Some(u32::MAX - at.distance_squared(cart))) {
            self.move_enemy(enemy_index, dir, 4);
            self.view.heroes[hero_index].pos = pos;
        }
        self.hurt_hero(hero_index, 3, DamageSource::Enemy { enemy: EnemyKind::Snatcher });
    }
}
