//! The dodge that every hero has, and the reward for timing it.

use super::World;
use crate::game::{
    AttackArea, Control, DODGE_COOLDOWN_TICKS, DODGE_TICKS, Effect, Flash, FlashLook, Lesson, Trigger, seconds,
};

const DODGE_TILES: usize = 3;
const KEEN_LASTS: u32 = seconds(5);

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
            (to, now + DODGE_TICKS, now + DODGE_COOLDOWN_TICKS);
        hero.effects.retain(|&(effect, _)| !matches!(effect, Effect::Slowed | Effect::Burning));
        hero.recompute_stats();
        self.show_flash(Flash { seat: Some(seat), reaches: vec![to], ..self.new_flash(FlashLook::Dodge, from, 0) });
        self.fire(Trigger::Dodge, Some(seat), from, None);
        self.hero_states[seat.index()].dodged_from = Some(from);
        self.complete_lesson(hero_index, Lesson::Dodge);
    }

    /// An attack has landed on `area`. Whoever is still rolling out of it has made a close call, and can dodge again at
    /// once. It rewards a player's timing, so no bot or autopilot makes one.
    pub(super) fn reward_close_calls(&mut self, area: AttackArea) {
        let now = self.now();
        for hero_index in 0..self.view.heroes.len() {
            let hero = &mut self.view.heroes[hero_index];
            let is_rolling = hero.can_act() && hero.control == Control::Player && now < hero.build.dodges_until;
            let dodged_from = &mut self.hero_states[hero.seat.index()].dodged_from;
            let Some(from) = dodged_from.take_if(|from| is_rolling && area.contains(*from)) else { continue };
            (hero.build.dodge_ready_at, hero.tally.close_calls) = (now, hero.tally.close_calls.saturating_add(1));
            let effects = hero.class.close_call().1;
            for near in self.heroes_in_aura(from) {
                self.apply_effect(near, Effect::Keen, KEEN_LASTS);
            }
            self.apply_effect(hero_index, Effect::Keen, KEEN_LASTS);
            self.carry_out(effects, self.own_context(hero_index, from, None));
        }
    }
}
