//! The cart's fire as a throttle: speed and light against coal and noise.

use super::World;
use super::state::WavePhase;
use crate::game::{EnemyKind, GameEventKind, GameTime, Lesson, PerilRule, Stat, Throttle, seconds};

const WARMS_AFTER: u32 = seconds(5);
const DEAD_FIRE_SPEED_PERCENT: u32 = 75;

/// What one setting of the throttle does.
struct ThrottleEffects {
    speed_percent: u32,
    burn_percent: u32,
    light: i32,
    /// Ticks by which each second shortens the calm between waves.
    noise: u32,
}

impl Throttle {
    pub(super) fn speed_percent(self) -> u32 {
        self.effects().speed_percent
    }

    fn effects(self) -> ThrottleEffects {
        let (speed_percent, burn_percent, light, noise) = match self {
            Self::Banked => (62, 25, 4, 0),
            Self::Steady => (110, 100, 7, 14),
            Self::Stoked => (145, 300, 10, 28),
        };
        ThrottleEffects { speed_percent, burn_percent, light, noise }
    }
}

impl World {
    pub(super) fn throttle(&self) -> Throttle {
        self.view.mine.throttle
    }

    /// Stoked, and with coal to burn.
    pub(super) fn is_stoked(&self) -> bool {
        self.throttle() == Throttle::Stoked && !self.cart_state.fuel.is_out()
    }

    pub(super) fn set_throttle(&mut self, hero_index: usize, throttle: Throttle) {
        let hero = &self.view.heroes[hero_index];
        if !self.view.can_throttle(hero) || throttle == self.throttle() {
            return;
        }
        (self.view.mine.throttle, self.view.mine.stoker) = (throttle, Some(hero.seat));
        self.emit_about(hero_index, GameEventKind::ThrottleSet { throttle }, None);
        self.complete_lesson(hero_index, Lesson::Throttle);
    }

    pub(super) fn reset_throttle(&mut self) {
        (self.view.mine.throttle, self.view.mine.stoker) = (Throttle::Steady, None);
    }

    /// What the fire gives the cart and the drill.
    pub(super) fn fire_speed_percent(&self) -> u32 {
        if self.cart_state.fuel.is_out() { DEAD_FIRE_SPEED_PERCENT } else { self.throttle().speed_percent() }
    }

    pub(super) fn burn_percent(&self) -> u32 {
        let hunger = if self.has_peril(PerilRule::HungryFire) { 133 } else { 100 };
        self.throttle().effects().burn_percent * self.cart_percent(Stat::CoalBurnPercent) / 100 * hunger / 100
    }

    /// The radius of a fire that has coal.
    pub(super) fn throttled_light(&self) -> u8 {
        let mine = &self.view.mine;
        let dimmed = i32::from(self.view.cart.is_low_on_coal());
        let light = mine.throttle.effects().light + i32::from(self.twist().light) + mine.bonus(Stat::Light) - dimmed;
        light.clamp(2, 14) as u8
    }

    /// Heals those in the light who have not been hurt for a while, so that one mistake does not haunt a whole gallery.
    pub(super) fn warm_crew(&mut self) {
        for hero_index in 0..self.view.heroes.len() {
            let hero = &self.view.heroes[hero_index];
            let is_rested = hero.last_hurt.is_none_or(|(_, time)| time.until(self.now()) >= WARMS_AFTER);
            if hero.can_act() && is_rested && hero.pos.is_within(self.view.cart.light, self.view.cart.pos) {
                let warmth = hero.max_health / 50;
                self.view.heroes[hero_index].heal(warmth);
            }
        }
    }

    /// A louder fire brings the next wave sooner, and a stoked one draws moths.
    pub(super) fn update_noise(&mut self) {
        if !self.every(seconds(1)) || self.director.is_off() || self.is_training() {
            return;
        }
        if self.director.phase == WavePhase::Calm {
            self.director.until = GameTime(self.director.until.0.saturating_sub(self.throttle().effects().noise));
        }
        if self.is_stoked()
            && self.every(seconds(12))
            && let Some(origin) = self.spawn_point(None)
        {
            (0..self.spawn_count(2)).for_each(|_| _ = self.spawn_near(EnemyKind::Moth, origin));
        }
    }
}
