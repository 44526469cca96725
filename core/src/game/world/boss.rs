//! The bosses' turns. Each boss has three phases, and a round of moves for each.

use super::World;
use super::state::{AttackKind, EnemyState};
use crate::game::movement::WalkGrid;
use crate::game::{AttackArea, BossMove, BossRow, Dir, GameEventKind, Loot, Pos, seconds};

const QUICKER_PER_PHASE: u32 = 10;
const CROSS_TILES: usize = 6;

impl World {
    pub(super) fn boss(&self) -> Option<&EnemyState> {
        self.enemies.iter().find(|enemy| enemy.kind.is_boss() && enemy.is_alive())
    }

    pub(super) fn take_boss_turn(&mut self, enemy_index: usize, row: &BossRow, target: Pos, grid: &WalkGrid) {
        let (now, boss) = (self.now(), &mut self.enemies[enemy_index]);
        let phase = 3 - boss.health_percent().min(99) / 34;
        let rest = row.rest - QUICKER_PER_PHASE * u32::from(phase - 1);
        let moves = if phase > boss.phase {
            (boss.phase, boss.turn) = (phase, 0);
            let pos = boss.pos;
            self.emit(GameEventKind::BossPhase { phase });
            // A fight over the fire must not be lost for want of coal.
            (0..2).for_each(|_| self.drop_loot(Loot::Coal, pos));
            row.on_new_phase
        } else {
            let round = row.phases[usize::from(phase - 1)];
            let turn = usize::from(boss.turn) % round.len();
            boss.turn = turn as u8 + 1;
            round[turn]
        };
        self.enemies[enemy_index].special_at = now + rest;
        moves.iter().for_each(|&it| self.make_boss_move(enemy_index, it, target, grid));
    }

    fn make_boss_move(&mut self, enemy_index: usize, boss_move: BossMove, target: Pos, grid: &WalkGrid) {
        let (now, EnemyState { pos, kind, .. }) = (self.now(), self.enemies[enemy_index].clone());
        let standing = self.view.heroes.iter().filter(|hero| hero.can_act());
        let heroes: Vec<_> = standing.map(|hero| hero.pos).collect();
        match boss_move {
            BossMove::Slam(radius) => {
                self.enemies[enemy_index].acts_at = now + 24;
                self.telegraph(AttackArea::Disc { centre: target, radius }, 26, AttackKind::Slam);
            }
            BossMove::Stamp(radius) => {
                self.enemies[enemy_index].acts_at = now + 32;
                self.telegraph(AttackArea::Disc { centre: pos, radius }, 32, AttackKind::Slam);
            }
            BossMove::Rush if pos == target => {}
            BossMove::Rush => self.rush(enemy_index, target, grid),
            BossMove::Rain(radius) => {
                for centre in heroes {
                    self.telegraph(AttackArea::Disc { centre, radius }, 28, AttackKind::Burst { kind });
                }
            }
            BossMove::Cross => {
                let end = |dir| grid.run(target, dir).take(CROSS_TILES + 1).last().unwrap_or(target);
                for (one, other) in [(Dir::N, Dir::S), (Dir::W, Dir::E)] {
                    let lane = AttackArea::Lane { from: end(one), to: end(other), half_width: 0 };
                    self.telegraph(lane, 26, AttackKind::Burst { kind });
                }
            }
            BossMove::Erupt => {
                for pos in heroes {
                    let centre = self.rng.near(pos, 2);
                    self.telegraph(AttackArea::Disc { centre, radius: 1 }, 34, AttackKind::Eruption);
                }
            }
            BossMove::Rocks(count) => self.scatter_attacks(target, count.into(), 1, 28, AttackKind::Rockfall),
            BossMove::Summon(young, usual) => {
                (0..self.spawn_count(usual.into())).for_each(|_| _ = self.spawn_near(young, pos));
            }
            BossMove::Bore => self.bore(enemy_index, grid),
            BossMove::Drink => self.drink(enemy_index),
            BossMove::Butt => self.butt(enemy_index),
            BossMove::Drip => self.drip(),
            BossMove::Dig => self.dig(enemy_index),
            BossMove::Spill => self.spill(),
        }
    }

    /// Takes a share of the boss's health, but never the last of it, and dazes it.
    pub(super) fn stagger_boss(&mut self, enemy_index: usize, percent: u32, daze_seconds: u32, event: GameEventKind) {
        let (now, boss) = (self.now(), &mut self.enemies[enemy_index]);
        boss.health = boss.health.saturating_sub(boss.max_health / 100 * percent).max(1);
        boss.daze(now + seconds(daze_seconds));
        self.emit(event);
    }
}
