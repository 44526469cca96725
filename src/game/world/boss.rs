//! The bosses. Each has three phases, and asks for a different use of the cart's fire.

use super::World;
use super::enemy_ai::EnemyTarget;
use super::state::{AttackKind, EnemyState};
use crate::game::movement::WalkGrid;
use crate::game::{AttackArea, Dir, EnemyKind, FlashLook, GameEventKind, Loot, Pos, Throttle, seconds};

const BORE_TILES: usize = 8;
/// Long enough to run to the cart and stoke it.
const BORE_NOTICE: u32 = seconds(3);
const SCALD_PERCENT: u32 = 5;

impl World {
    pub(super) fn boss(&self) -> Option<&EnemyState> {
        self.enemies.iter().find(|enemy| enemy.kind.is_boss() && enemy.is_alive())
    }

    /// The boss's phase by its health, and whether it has just entered it.
    fn boss_phase(&mut self, enemy_index: usize) -> (u8, bool) {
        let boss = &mut self.enemies[enemy_index];
        let phase = 3 - boss.health_percent().min(99) / 34;
        let is_new = phase > boss.phase;
        if is_new {
            boss.phase = phase;
            let pos = boss.pos;
            self.emit(GameEventKind::BossPhase { phase });
            // A fight over the fire must not be lost for want of coal.
            (0..2).for_each(|_| self.drop_loot(Loot::Coal, pos));
        }
        (phase, is_new)
    }

    /// The Rail Borer brings the roof down twice, then dives and charges the cart.
    pub(super) fn borer_attack(&mut self, enemy_index: usize, target: Pos, grid: &WalkGrid) {
        let (now, cart, (phase, _)) = (self.now(), self.view.cart.pos, self.boss_phase(enemy_index));
        let borer = &mut self.enemies[enemy_index];
        borer.turn = (borer.turn % 3) + 1;
        if borer.turn < 3 {
            borer.special_at = now + seconds(3);
            self.telegraph(
                AttackArea::Disc { centre: target, radius: 2 },
                24,
                AttackKind::Burst { kind: EnemyKind::RailBorer },
            );
            return self.scatter_attacks(target, phase.into(), 1, 28, AttackKind::Rockfall);
        }
        let run_ups = Dir::ALL.map(|dir| grid.run(cart, dir).take(BORE_TILES + 1).last().unwrap_or(cart));
        let longest = run_ups.iter().map(|pos| pos.steps_to(cart)).max();
        let run_ups: Vec<_> = run_ups.into_iter().filter(|pos| Some(pos.steps_to(cart)) == longest).collect();
        let from = self.rng.pick(&run_ups).unwrap_or(cart);
        let borer = &mut self.enemies[enemy_index];
        (borer.pos, borer.is_burrowed) = (from, true);
        (borer.acts_at, borer.special_at) = (now + BORE_NOTICE + 1, now + BORE_NOTICE + seconds(4));
        let by = borer.id;
        self.telegraph(AttackArea::Lane { from, to: cart, half_width: 1 }, BORE_NOTICE, AttackKind::Bore { by });
    }

    /// Ends the Rail Borer's charge. Returns whether a stoked fire turned it, so that it hurts nobody.
    pub(super) fn end_bore(&mut self, enemy_index: usize) -> bool {
        let (now, cart, is_scalded) = (self.now(), self.view.cart.pos, self.is_stoked());
        let beside = self.spot_beside(cart);
        let borer = &mut self.enemies[enemy_index];
        (borer.pos, borer.is_burrowed) = (beside, false);
        if is_scalded {
            borer.health = borer.health.saturating_sub(borer.max_health / 100 * SCALD_PERCENT).max(1);
            borer.daze(now + seconds(4));
            self.reset_throttle();
            self.flash(FlashLook::Blast, cart, 4, None);
            self.emit(GameEventKind::BossScalded);
        }
        is_scalded
    }

    /// The Moth Queen sheds dust on everyone, and moths at each new phase. She heals in the light, and is dazed in the dark.
    pub(super) fn queen_attack(&mut self, enemy_index: usize) {
        let (now, (phase, is_new)) = (self.now(), self.boss_phase(enemy_index));
        let is_starved = self.throttle() == Throttle::Banked || self.cart_state.fuel.is_out();
        let queen = &mut self.enemies[enemy_index];
        queen.special_at = now + (seconds(5) - 10 * u32::from(phase));
        let EnemyState { pos, kind, .. } = *queen;
        if is_starved {
            queen.daze(now + seconds(1));
        } else {
            queen.health = queen.health.saturating_add(queen.max_health / 60).min(queen.max_health);
            self.cart_state.fuel.take_percent(2);
            self.flash(FlashLook::Mend, pos, 3, None);
        }
        if is_new {
            (0..self.spawn_count(6)).for_each(|_| _ = self.spawn_near(EnemyKind::Moth, pos));
            self.spawn_nest(pos);
        }
        let radius = if phase == 1 { 1 } else { 2 };
        for centre in self.standing_places() {
            self.telegraph(AttackArea::Disc { centre, radius }, 28, AttackKind::Burst { kind });
        }
    }

    fn standing_places(&self) -> Vec<Pos> {
        self.view.heroes.iter().filter(|hero| hero.can_act()).map(|hero| hero.pos).collect()
    }

    /// The Hollow King slams the floor in phase 1, also charges in phase 2, and also starts fires in phase 3.
    pub(super) fn king_attack(&mut self, enemy_index: usize, target: EnemyTarget, grid: &WalkGrid) {
        let (now, pos, (phase, is_new)) = (self.now(), self.enemies[enemy_index].pos, self.boss_phase(enemy_index));
        self.enemies[enemy_index].special_at = now + (seconds(5) - 12 * u32::from(phase));
        if is_new {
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
            for pos in self.standing_places() {
                let centre = self.rng.near(pos, 2);
                self.telegraph(AttackArea::Disc { centre, radius: 1 }, 34, AttackKind::Eruption);
            }
        }
    }
}
