//! A crowd of a fixed size and restlessness, so that the benchmark's scene is the same in every release.

use super::World;
use crate::game::{Dir, EnemyKind, Phase, Pos, seconds};

/// How far from the cart the crowd mills: within its light.
const CROWD_RADIUS: u8 = 8;

impl World {
    /// Keeps `count` crawlers in the cart's light and moves `moving` of them. They can be killed, and never attack.
    pub fn mill(&mut self, count: usize, moving: usize) {
        if self.phase() != Phase::Hauling {
            return;
        }
        for _ in 0..count * 4 {
            let pos = self.dice.near(self.scene.cart.pos, CROWD_RADIUS);
            if self.foes.len() < count && self.has_room_at(pos) {
                self.spawn(EnemyKind::Crawler, pos);
            }
        }
        let now = self.now();
        self.foes.iter_mut().for_each(|foe| foe.acts_at = now + seconds(1));
        let mut still: Vec<_> = (0..self.foes.len()).collect();
        while self.foes.len() - still.len() < moving
            && let Some(f) = self.dice.pick(&still)
        {
            still.retain(|&other| other != f);
            let ways = Dir::ALL.map(|dir| self.foes[f].pos.toward(dir));
            let ways: Vec<_> = ways.into_iter().filter(|&pos| self.has_room_at(pos)).collect();
            // One that the cart has left behind is replaced.
            match self.dice.pick(&ways) {
                Some(pos) => self.foes[f].pos = pos,
                None if !self.foes[f].pos.is_within(CROWD_RADIUS, self.scene.cart.pos) => {
                    _ = self.foes[f].suffer(u32::MAX / 2, now)
                }
                None => {}
            }
        }
    }

    fn has_room_at(&self, pos: Pos) -> bool {
        pos.is_within(CROWD_RADIUS, self.scene.cart.pos)
            && self.terrain().tile(pos).is_walkable()
            && self.foes.iter().all(|foe| foe.pos != pos)
    }
}
