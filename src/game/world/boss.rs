//! The boss's attacks. It slams the floor in phase 1, also charges in phase 2, and also starts fires in phase 3.

use super::World;
use super::enemy_ai::EnemyTarget;
use super::state::{AttackKind, EnemyState};
use crate::game::movement::WalkGrid;
use crate::game::{AttackArea, EnemyKind, GameEventKind, Pos, seconds};

impl World {
    pub(super) fn boss(&self) -> Option<&EnemyState> {
        self.enemies.iter().find(|enemy| enemy.kind == EnemyKind::Boss && enemy.is_alive())
    }

    pub(super) fn boss_attack(&mut self, enemy_index: usize, target: EnemyTarget, grid: &WalkGrid) {
        let (now, boss) = (self.now(), &mut self.enemies[enemy_index]);
        let (pos, phase) = (boss.pos, 3 - boss.health_percent().min(99) / 34);
        boss.special_at = now + (seconds(5) - 12 * u32::from(phase));
        if phase > boss.phase {
            boss.phase = phase;
            self.emit(GameEventKind::BossPhase { phase });
            self.spawn_nest(pos);
            return self.telegraph(AttackArea::Disc { centre: pos, radius: 4 }, 32, AttackKind::Slam);
        }
        if phase >= 2 && pos != target.pos && self.rng.chance(40) {
            self.rush(enemy_index, target.pos, grid);
        } else {
            self.enemies[enemy_index].acts_at = now + 24;
            self.telegraph(AttackArea::Disc { centre: target.pos, radius: 2 }, 24, AttackKind::Slam);
        }
        if phase == 3 {
            let standing: Vec<Pos> =
                self.view.heroes.iter().filter(|hero| hero.can_act()).map(|hero| hero.pos).collect();
            for pos in standing {
                let centre = self.rng.near(pos, 2);
                self.telegraph(AttackArea::Disc { centre, radius: 1 }, 34, AttackKind::Eruption);
            }
        }
    }
}
