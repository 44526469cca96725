//! Spawning and removing enemies, and deciding which ones the crew can see.

use super::World;
use super::damage::Blow;
use super::state::{EnemyMode, EnemyState};

use crate::game::{DamageOrigin, Enemy, EnemyKind, EnemyRank, GameEventKind, Guard, Life, Pos, line_of_sight, seconds};

/// The limit on enemies, which bounds the cost of a tick and the size of a view. A few elites may exceed it.
pub const MAX_ENEMIES: usize = 120;
/// Enemies can be seen this far beyond the edge of a light.
const SIGHT_PAST_LIGHT: u8 = 3;
/// Damage that makes a Snatcher let go.
const UNPIN_DAMAGE: u32 = 30;

impl World {
    pub(super) fn spawn(&mut self, kind: EnemyKind, pos: Pos) -> Option<usize> {
        // Elites and the boss have extra places, so that common enemies cannot keep them out.
        let reserved = match kind.rank() {
            EnemyRank::Boss => 8,
            EnemyRank::Elite => 4,
            EnemyRank::Common | EnemyRank::Special => 0,
        };
        if self.enemies.len() >= MAX_ENEMIES + reserved {
            return None;
        }
        // Health varies. If it did not, one more point of damage could halve the hits that every crawler takes to kill.
        let percent = if kind.is_common() { self.rng.between(70, 130) } else { 100 };
        let health = (kind.row().health * percent / 100 * self.enemy_health_percent(kind) / 100).max(1);
        let guard = kind.row().guard;
        let (id, now) = (self.new_id(), self.now());
        self.enemies.push(EnemyState {
            id,
            kind,
            pos,
            is_seen: self.is_in_sight(pos),
            mode: EnemyMode::Hunting,
            acts_at: now + self.rng.between(4, 16),
            bites_at: now,
            special_at: now + seconds(1),
            slowed_until: now,
            last_seen_hero: None,
            phase: 1,
            health,
            max_health: health,
            burning: None,
            marked_until: now,
            elite_trait: None,
            facing: pos.nearest_dir_to(self.view.cart.pos).filter(|_| guard == Guard::Shield),
            is_burrowed: guard == Guard::Burrows,
            stolen: 0,
            turn: 0,
            surfaces_at: None,
        });
        if kind.rank() >= EnemyRank::Elite {
            self.emit(GameEventKind::EliteAppeared { enemy: kind });
        }
        Some(self.enemies.len() - 1)
    }

    /// Spawns an enemy within two tiles of `origin`, on floor that is joined to it.
    pub(super) fn spawn_near(&mut self, kind: EnemyKind, origin: Pos) -> Option<usize> {
        let scattered = self.rng.near(origin, 2);
        let is_joined = self.walk_grid().straight_step(origin, scattered).is_some();
        self.spawn(kind, if is_joined { scattered } else { origin })
    }

    /// A tile as far as `radius` from `centre`, with a straight walk between them.
    pub(super) fn spot_near(&mut self, centre: Pos, radius: u8) -> Pos {
        let tries: Vec<_> = (0..20).map(|_| self.rng.near(centre, radius)).collect();
        let grid = self.walk_grid();
        let reachable = tries.into_iter().filter(|&pos| grid.straight_step(centre, pos).is_some());
        reachable.max_by_key(|pos| pos.steps_to(centre)).unwrap_or(centre)
    }

    pub(super) fn clear_enemies(&mut self) {
        for hero_index in 0..self.view.heroes.len() {
            self.unpin(hero_index, None);
            self.view.heroes[hero_index].target = None;
        }
        self.enemies.clear();
        self.pending_attacks.clear();
        self.view.warnings.clear();
        self.view.shots.clear();
    }

    pub(super) fn pin(&mut self, enemy_index: usize, hero_index: usize) {
        let (since, hero, enemy) = (self.now(), &mut self.view.heroes[hero_index], &mut self.enemies[enemy_index]);
        (hero.life, hero.task, hero.target) = (Life::Pinned { by: enemy.id }, None, None);
        enemy.mode = EnemyMode::Dragging { victim: hero.seat, grip: UNPIN_DAMAGE, since };
        enemy.acts_at = since + 10;
        self.emit_about(hero_index, GameEventKind::Pinned, None);
    }

    pub(super) fn burn_enemies(&mut self) {
        let now = self.now();
        for enemy_index in 0..self.enemies.len() {
            self.enemies[enemy_index].burning.take_if(|(until, _)| *until < now);
            if let Some((_, by)) = self.enemies[enemy_index].burning {
                // Fire keeps up with the enemies' health, as far as a crowd's.
                let scaled = (self.enemies[enemy_index].max_health / 50).min(12);
                self.hurt_enemy(enemy_index, Blow { origin: DamageOrigin::Burning, ..Blow::by(by, 7 + scaled) });
            }
        }
    }

    pub(super) fn is_fire_smothered(&self) -> bool {
        self.enemies.iter().any(|enemy| enemy.smothers() && enemy.pos.steps_to(self.view.cart.pos) <= 1)
    }

    pub(super) fn is_in_sight(&self, pos: Pos) -> bool {
        let shines = |(at, radius): (Pos, u8)| {
            at.is_within(radius.saturating_add(SIGHT_PAST_LIGHT), pos) && line_of_sight(self.terrain(), at, pos)
        };
        self.view.lights().any(shines)
    }

    pub(super) fn update_enemy_view(&mut self) {
        let now = self.now();
        for enemy_index in 0..self.enemies.len() {
            // Line of sight is the costliest part of a tick, so each enemy is checked on one tick in four.
            let enemy = &self.enemies[enemy_index];
            if enemy.id.0 % 4 == now.0 % 4 {
                self.enemies[enemy_index].is_seen = enemy.is_landmark(&self.view) || self.is_in_sight(enemy.pos);
            }
        }
        self.view.enemies.clear();
        self.view.enemies.extend(self.enemies.iter().filter(|enemy| enemy.is_seen).map(|enemy| Enemy {
            id: enemy.id,
            kind: enemy.kind,
            pos: enemy.pos,
            health_percent: enemy.health_percent(),
            statuses: enemy.statuses(now),
            elite_trait: enemy.elite_trait,
            facing: enemy.facing,
        }));
        for hero in &mut self.view.heroes {
            hero.target.take_if(|target| !self.view.enemies.iter().any(|enemy| enemy.id == *target));
        }
    }
}
