//! One tick: the order in which the rules run.

use super::World;
use super::state::EnemyState;
use crate::game::{Input, Phase, SeatId};

impl World {
    /// Advances one tick. Only a hero under [`Control::Player`](crate::game::Control::Player) obeys `inputs`.
    /// In the lobby, at camp and after the end the clock stands still. At camp, choices can be made.
    pub fn step(&mut self, inputs: &[(SeatId, Input)]) {
        if !self.phase().is_under_way() {
            if self.phase() == Phase::Camp {
                self.apply_inputs(inputs);
            }
            return;
        }
        self.view.progress.now = self.now() + 1;
        self.apply_inputs(inputs);
        self.update_heroes();
        self.auto_attack();
        self.update_timed_fixtures();
        self.update_enemies();
        self.land_due_attacks();
        self.update_gate();
        self.update_lesson();
        self.update_mine();
        self.update_cart();
        self.fade_tally();
        if self.phase().is_under_way() {
            self.update_director();
            self.update_activation();
            self.check_for_end();
        }
        self.update_view();
    }

    fn update_mine(&mut self) {
        let now = self.now();
        self.view.mine.rally.take_if(|&mut (_, until)| until <= now);
        self.update_wake();
        self.update_wisps();
        self.update_job();
        if self.every(10) {
            self.update_geodes();
            self.update_sites();
            self.update_eggs();
            self.update_patches();
            self.update_traits();
            self.warm_crew();
            self.fire_timers();
        }
        self.update_noise();
        self.answer_firings();
        self.fade_flashes();
        self.update_guardian();
    }

    /// Removes dead enemies, and recomputes the parts of the view that are derived from hidden state.
    pub(super) fn update_view(&mut self) {
        self.enemies.retain(EnemyState::is_alive);
        self.update_enemy_view();
        self.update_cart_view();
        self.update_objective();
    }
}
