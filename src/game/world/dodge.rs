//! The dodge that every hero has.

use super::World;
use crate::game::{DODGE_COOLDOWN_TICKS, Effect, Flash, FlashLook, Lesson, Trigger};

const DODGE_TILES: usize = 3;
/// Long enough that a dodge at the last moment still works through 150 ms of lag.
const SAFE_TICKS: u32 = 12;

impl World {
    pub(super) fn dodge(&mut self, hero_index: usize) {
        let (now, hero) = (self.now(), &self.view.heroes[hero_index]);
        if now < hero.build.dodge_ready_at {
            return;
        }
        let (seat, from) = (hero.seat, hero.pos);
        let to = self.walk_grid().run(from, hero.facing).take(DODGE_TILES + 1).last().unwrap_or(from);
        let hero = &mut self.view.heroes[hero_index];
        (hero.pos, hero.build.dodges_until, hero.build.dodge_ready_at) =
            (to, now + SAFE_TICKS, now + DODGE_COOLDOWN_TICKS);
        hero.effects.retain(|&(effect, _)| !matches!(effect, Effect::Slowed | Effect::Burning));
        hero.recompute_stats();
        self.show_flash(Flash { seat: Some(seat), reaches: vec![to], ..self.new_flash(FlashLook::Dodge, from, 0) });
        self.fire(Trigger::Dodge, Some(seat), from, None);
        self.complete_lesson(hero_index, Lesson::Dodge);
    }
}
