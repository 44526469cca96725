//! Enemies keep a tile between them, so that each can be seen and a hero is never walled in.

use super::World;
use crate::game::movement::WalkGrid;
use crate::game::{Dir, EnemyRank, Pos};

impl World {
    /// How many others an enemy would have to give way to at `pos`. An elite gives way to no lesser enemy, so a pack
    /// cannot keep a guardian out of the fight.
    fn crowding(&self, enemy_index: usize, pos: Pos) -> usize {
        let enemy = &self.enemies[enemy_index];
        let least = if enemy.kind.rank() >= EnemyRank::Elite { enemy.kind.rank() } else { EnemyRank::Common };
        let near = self.enemies.iter().filter(|other| other.pos.steps_to(pos) <= 1 + u16::from(other.kind.is_boss()));
        near.filter(|other| other.id != enemy.id && other.is_alive() && other.kind.rank() >= least).count()
    }

    /// The direction of the neighbouring tile with the least `cost`, if that is less than the cost here, and the tile
    /// is no more crowded than this one.
    pub(super) fn best_step(
        &self,
        enemy_index: usize,
        grid: &WalkGrid,
        cost: impl Fn(Pos) -> Option<u32>,
    ) -> Option<Dir> {
        let from = self.enemies[enemy_index].pos;
        let (mut lowest, mut way, crowding) = (cost(from)?, None, self.crowding(enemy_index, from));
        for dir in Dir::ALL {
            let to = from.toward(dir);
            if let Some(there) = cost(to).filter(|&there| there < lowest)
                && grid.allows(from, dir)
                && self.crowding(enemy_index, to) <= crowding
                && !self.enemies.iter().any(|other| other.pos == to)
            {
                (lowest, way) = (there, Some(dir));
            }
        }
        way
    }

    /// Removes the `surplus` newest enemies, and moves `count` a step each at random. A benchmark keeps its crowd so.
    pub fn stir_enemies(&mut self, surplus: usize, count: usize) {
        self.enemies.truncate(self.enemies.len().saturating_sub(surplus));
        let first = self.rng.between(0, self.enemies.len() as u32) as usize;
        for turn in 0..count.min(self.enemies.len()) {
            let enemy_index = (first + turn) % self.enemies.len();
            let (from, grid) = (self.enemies[enemy_index].pos, self.walk_grid());
            let open: Vec<_> = Dir::ALL.into_iter().filter(|&dir| grid.allows(from, dir)).collect();
            self.enemies[enemy_index].pos = self.rng.pick(&open).map_or(from, |dir| from.toward(dir));
        }
    }

    /// The step out of a huddle, as after a spawn or a taunt. Of equal steps, it is the one that ends nearest `target`.
    pub(super) fn step_apart(&self, enemy_index: usize, target: Pos, grid: &WalkGrid) -> Option<Dir> {
        let from = self.enemies[enemy_index].pos;
        let here = Some(self.crowding(enemy_index, from)).filter(|&crowding| crowding > 0)?;
        let open = Dir::ALL.into_iter().filter(|&dir| grid.allows(from, dir) && from.toward(dir) != target);
        let priced = open.map(|dir| {
            let to = from.toward(dir);
            ((self.crowding(enemy_index, to), to.distance_squared(target)), dir)
        });
        priced.min_by_key(|&(cost, _)| cost).filter(|&((crowding, _), _)| crowding < here).map(|(_, dir)| dir)
    }
}
