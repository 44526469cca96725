//! A crowd of enemies that keeps its size and keeps moving, arranged with the [`StagedWorldChange`] that scenarios use.

use super::enemy_count::count_moved;
use crate::game::{
    CaseInsensitiveEnum, Effect, Enemy, EnemyKind, Phase, Pos, StagedHeroPlace, StagedWorldChange, World,
};

/// Where the lure stands, in turn: a ring round the cart, at the edge of its light.
const LURE_PLACES: [(i16, i16); 8] = [(10, 0), (7, 7), (0, 10), (-7, 7), (-10, 0), (-7, -7), (0, -10), (7, -7)];
/// It moves on before the crowd can surround it and stop.
const LURE_STAYS_STEPS: u32 = 12;
const MAX_SPAWNS_A_STEP: usize = 4;

/// The character in the first seat is a lure, which taunts the crowd and circles the cart. The others fight.
pub struct StagedEnemyCrowd {
    in_view: usize,
    moving: usize,
    /// Moves that the crowd is short of its average.
    moves_owed: isize,
    last_shown: Vec<Enemy>,
}

impl StagedEnemyCrowd {
    pub fn new(in_view: usize, moving: usize) -> Self {
        Self { in_view, moving, moves_owed: 0, last_shown: Vec::new() }
    }

    /// Call it between ticks. Enemies that keep apart mostly stand and wait, so the moves that the crowd falls short
    /// of are made for it.
    pub fn stage(&mut self, world: &mut World) {
        if world.phase() != Phase::Hauling {
            return;
        }
        let shown = world.view().enemies;
        let short = self.moving.cast_signed() - count_moved(&self.last_shown, &shown).cast_signed();
        let limit = 2 * self.moving.cast_signed();
        (self.moves_owed, self.last_shown) = ((self.moves_owed + short).clamp(-limit, limit), shown);
        world.stir_enemies(self.last_shown.len().saturating_sub(self.in_view), self.moves_owed.max(0).cast_unsigned());
        self.arrange(world);
    }

    /// Moves the lure, replaces the slain, and keeps the crew and the cart whole.
    fn arrange(&self, world: &mut World) {
        let view = world.view();
        let Some(hero) = view.heroes.first() else { return };
        let lure = hero.seat;
        // Only once, since a timer that was renewed at every tick would be sent at every tick.
        if !hero.has_effect(Effect::Taunting) {
            _ = world.stage(&StagedWorldChange::Affect {
                who: lure,
                effect: CaseInsensitiveEnum(Effect::Taunting),
                seconds: 600,
            });
        }
        let (dx, dy) = LURE_PLACES[(view.progress.now.0 / LURE_STAYS_STEPS) as usize % LURE_PLACES.len()];
        let missing = self.in_view.saturating_sub(view.enemies.len()).min(MAX_SPAWNS_A_STEP);
        let stagings = [
            StagedWorldChange::Place {
                who: lure,
                at: StagedHeroPlace::Tile(Pos::new(view.cart.pos.x + dx, view.cart.pos.y + dy)),
            },
            StagedWorldChange::Spawn {
                enemy: CaseInsensitiveEnum(EnemyKind::Crawler),
                near: lure,
                count: Some(missing as u8),
            },
            StagedWorldChange::SetCoal { percent: 100 },
            StagedWorldChange::SetCartHealth { health: u16::MAX },
        ];
        let healing =
            view.heroes.iter().map(|hero| StagedWorldChange::SetHealth { who: hero.seat, health: hero.max_health });
        // A staging that fails shows in the figures, which count the enemies that players really see.
        stagings.into_iter().chain(healing).for_each(|staging| _ = world.stage(&staging));
    }
}

#[cfg(test)]
mod tests {
    use super::super::enemy_count::BenchEnemyTally;
    use super::super::straight_map::straight_map;
    use super::*;
    use crate::game::{Control, Difficulty, Map, SeatId, WorldSetup};
    use crate::protocol::Tick;

    #[test]
    fn the_crowd_keeps_its_size_and_pace() {
        for (in_view, moving) in [(100, 30), (30, 8)] {
            let maps = vec![Map::parse(&straight_map(1, 0)).unwrap()];
            let mut world = World::new(WorldSetup::on_maps(maps, 1, Difficulty::Normal));
            for seat in SeatId::all().take(4) {
                world.add_hero(seat, None);
                world.set_control(seat, Control::Player);
            }
            world.start();
            let (mut crowd, mut count) = (StagedEnemyCrowd::new(in_view, moving), BenchEnemyTally::default());
            for tick in 0..1_200 {
                crowd.stage(&mut world);
                world.step(&[]);
                count.add(Tick(tick), &world.view().enemies);
            }
            let is_near = |measured: f64, wanted: usize| (measured / wanted as f64 - 1.0).abs() < 0.05;
            assert!(is_near(count.in_view(), in_view) && is_near(count.moving(), moving), "{count}");
        }
    }
}
