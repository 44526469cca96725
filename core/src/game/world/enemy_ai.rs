//! How enemies choose a target, chase it and attack. The choice of target never depends on who controls a hero.

use super::World;
use super::state::{AttackKind, EnemyMode, EnemyState};
use super::telegraphs::MIN_NOTICE;
use crate::game::movement::{WalkGrid, ticks_for_step};
use crate::game::{
    AttackArea, DamageSource, Dir, Effect, EliteTrait, Pos, Prey, SeatId, ShotKind, SpecialMove, line_of_sight, seconds,
};

/// How far an enemy can notice a hero.
const SIGHT_RANGE: u8 = 13;
const TAUNT_DRAWS: u8 = 4;
const SPIT_RANGE: u8 = 6;
/// How near an enemy that heals or calls others comes: just beyond most weapons.
const SUPPORT_RANGE: u8 = 7;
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
    pub hero: Option<usize>,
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
        // Some go for the cart once they are near it. Only a taunt draws them off.
        let prey = enemy.kind.row().prey;
        let wants_cart =
            matches!(prey, Prey::Cart | Prey::Fire(_)) || prey == Prey::Mixed && enemy.id.0.is_multiple_of(3);
        let wants_cart = wants_cart && self.cart_distances.steps(enemy.pos).is_some_and(|steps| steps < 16);
        let mut best = None;
        for (hero_index, hero) in self.view.heroes.iter().enumerate() {
            if !hero.can_act() || !hero.pos.is_within(SIGHT_RANGE, enemy.pos) {
                continue;
            }
            let taunts = hero.has_effect(Effect::Taunting) && hero.pos.is_within(TAUNT_DRAWS, enemy.pos);
            let nearness = match prey {
                Prey::Straggler => u32::MAX - hero.pos.distance_squared(cart.pos),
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
        // A shield turns slowly, which leaves time to get behind it.
        if enemy.facing.is_some() && enemy.special_at <= now {
            (enemy.facing, enemy.special_at) =
                (enemy.pos.nearest_dir_to(target.pos).or(enemy.facing), now + seconds(2));
        }
        let EnemyState { id, kind, pos, special_at, .. } = *enemy;
        let within = |range| pos.is_within(range, target.pos) && line_of_sight(self.terrain(), pos, target.pos);
        let is_ready = special_at <= now;
        if let Some(dir) = self.step_apart(enemy_index, target.pos, grid) {
            return self.move_enemy(enemy_index, dir, 0);
        }
        match kind.row().special {
            SpecialMove::Spit if within(SPIT_RANGE) => {
                if is_ready {
                    self.enemies[enemy_index].special_at = now + self.rng.between(seconds(3), seconds(4));
                    self.show_shot(ShotKind::Spit, pos, target.pos, 18);
                    self.telegraph(AttackArea::Disc { centre: target.pos, radius: 1 }, 18, AttackKind::Spit);
                }
            }
            SpecialMove::Rush if is_ready && within(7) && pos != target.pos => {
                self.enemies[enemy_index].special_at = now + seconds(6);
                self.rush(enemy_index, target.pos, grid);
            }
            SpecialMove::Pounce if is_ready && target.hero.is_some() && within(5) => {
                (self.enemies[enemy_index].special_at, self.enemies[enemy_index].acts_at) =
                    (now + seconds(3), now + MIN_NOTICE + 6);
                self.telegraph(
                    AttackArea::Disc { centre: target.pos, radius: 1 },
                    MIN_NOTICE,
                    AttackKind::Pounce { by: id },
                );
            }
            SpecialMove::Strike(strike) if is_ready && within(strike.range) => {
                self.strike(enemy_index, strike, target.pos)
            }
            SpecialMove::Strike(strike) if strike.keeps_its_distance() && within(strike.range) => {}
            SpecialMove::Mend if within(SUPPORT_RANGE) => self.mend(enemy_index),
            SpecialMove::Howl if within(SUPPORT_RANGE) => self.howl(enemy_index),
            SpecialMove::Steal if self.enemies[enemy_index].stolen > 0 => self.flee(enemy_index, grid),
            SpecialMove::Steal if pos.steps_to(self.view.cart.pos) <= 1 => self.steal(enemy_index),
            SpecialMove::Boss(boss) if is_ready && (within(SIGHT_RANGE) || self.holds_its_ground(enemy_index)) => {
                self.take_boss_turn(enemy_index, boss, target.pos, grid)
            }
            SpecialMove::Boss(_) if self.holds_its_ground(enemy_index) => {}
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
        let (row, harm) = (enemy.kind.row(), DamageSource::Enemy { enemy: enemy.kind });
        match (row.prey, target.hero) {
            (Prey::Fire(percent), None) => self.cart_state.fuel.take_percent(percent),
            (_, Some(hero_index)) => _ = self.hurt_hero(hero_index, row.bite, harm),
            (_, None) => self.hurt_cart(row.bite * 5 / 6, harm),
        }
    }

    fn chase(&mut self, enemy_index: usize, target: EnemyTarget, grid: &WalkGrid) {
        let EnemyState { pos, last_seen_hero, .. } = self.enemies[enemy_index];
        let is_by_cart = self.cart_distances.steps(pos).is_some_and(|steps| steps <= 4);
        let straight_at = last_seen_hero.or(is_by_cart.then_some(target.pos));
        let direct =
            straight_at.and_then(|goal| self.best_step(enemy_index, grid, |at| Some(at.distance_squared(goal))));
        if direct.is_none() && target.hero.is_none() {
            self.enemies[enemy_index].last_seen_hero = None;
        }
        // An enemy that is near its hero and blocked by other enemies waits, and does not head for the cart.
        let is_queueing = target.hero.is_some() && pos.steps_to(target.pos) <= 2;
        let detour = || {
            self.best_step(enemy_index, grid, |at| self.cart_distances.steps(at).map(u32::from))
                .filter(|_| !is_queueing)
        };
        if let Some(dir) = direct.or_else(detour) {
            self.move_enemy(enemy_index, dir, 0);
        }
    }

    fn move_enemy(&mut self, enemy_index: usize, dir: Dir, extra_ticks: u8) {
        let (now, enemy) = (self.now(), &self.enemies[enemy_index]);
        let usual = enemy.kind.row().step_ticks + extra_ticks;
        let pace = if enemy.elite_trait == Some(EliteTrait::Swift) { usual * 2 / 3 } else { usual }
            * if now < enemy.slowed_until { 2 } else { 1 };
        let acts_at = now + ticks_for_step(pace, self.terrain(), enemy.pos, dir).into();
        let enemy = &mut self.enemies[enemy_index];
        (enemy.pos, enemy.acts_at) = (enemy.pos.toward(dir), acts_at);
        enemy.bites_at = enemy.bites_at.max(now + BITE_WIND_UP);
    }

    /// Heads away from the cart, slowly enough to be caught.
    fn flee(&mut self, enemy_index: usize, grid: &WalkGrid) {
        let away = |at| self.cart_distances.steps(at).map(|steps| u32::from(u8::MAX - steps));
        if let Some(dir) = self.best_step(enemy_index, grid, away) {
            self.move_enemy(enemy_index, dir, 3);
        }
    }

    fn drag(&mut self, enemy_index: usize, victim: SeatId, ticks_held: u32, grid: &WalkGrid) {
        let Some(hero_index) = self.find_hero(victim) else { return };
        let teammates = self.view.heroes.iter().filter(|hero| hero.can_act());
        let escape_after = if teammates.clone().next().is_none() { ESCAPE_ALONE } else { ESCAPE_AMONG_ABSENT };
        if ticks_held >= escape_after && !teammates.clone().any(|teammate| teammate.control.is_present()) {
            return self.unpin(hero_index, None);
        }
        let (EnemyState { pos, kind, .. }, cart) = (self.enemies[enemy_index].clone(), self.view.cart.pos);
        self.enemies[enemy_index].acts_at = self.now() + 8;
        if let Some(dir) = self.best_step(enemy_index, grid, |at| Some(u32::MAX - at.distance_squared(cart))) {
            self.move_enemy(enemy_index, dir, 4);
            self.view.heroes[hero_index].pos = pos;
        }
        self.hurt_hero(hero_index, 3, DamageSource::Enemy { enemy: kind });
    }
}
