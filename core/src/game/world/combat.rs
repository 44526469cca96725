//! The crew's automatic attacks: choosing targets, firing and counting kills.

use super::World;
use super::damage::Blow;
use super::state::EnemyState;
use crate::game::{Control, Effect, EnemyKind, GameEventKind, Hero, Pos, RuleAim, Shot, ShotKind, line_of_sight};

/// The range at which a hero can target an enemy and aim an ability.
pub const AIM_RANGE: u8 = 9;

impl World {
    pub(super) fn auto_attack(&mut self) {
        let now = self.now();
        self.view.shots.retain(|shot| shot.lands >= now);
        for hero_index in 0..self.view.heroes.len() {
            let hero = &self.view.heroes[hero_index];
            let is_ready = self.hero_states[hero.seat.index()].attack_at <= now && hero.task.is_none();
            if !hero.can_act() || !self.every(2) {
                continue;
            }
            let target = self.current_target(hero_index);
            self.view.heroes[hero_index].target = target.map(|enemy_index| self.enemies[enemy_index].id);
            if is_ready && let Some(enemy_index) = target {
                self.use_weapon(hero_index, enemy_index);
            }
        }
    }

    fn can_hit(&self, from: Pos, range: u8, enemy: &EnemyState) -> bool {
        from.is_within(range, enemy.pos)
            && enemy.is_seen
            && enemy.is_alive()
            && self.is_exposed(enemy)
            && line_of_sight(self.terrain(), from, enemy.pos)
    }

    /// The enemy that the player chose if it is in sight, and otherwise the automatic choice.
    pub(super) fn current_target(&self, hero_index: usize) -> Option<usize> {
        let hero = &self.view.heroes[hero_index];
        let chosen_target = self.hero_states[hero.seat.index()]
            .chosen_target
            .filter(|_| hero.control != Control::Autopilot)
            .and_then(|id| self.enemies.iter().position(|enemy| enemy.id == id));
        let chosen_target =
            chosen_target.filter(|&enemy_index| self.can_hit(hero.pos, AIM_RANGE, &self.enemies[enemy_index]));
        chosen_target
            .or_else(|| self.auto_target(hero.pos, hero.attack().range))
            .or_else(|| self.auto_target(hero.pos, AIM_RANGE))
    }

    /// The nearest enemy that can be hit. An elite that eats the fire, or one that has pinned a hero, comes before any
    /// other, and one whose shield is in the way comes last.
    pub(super) fn auto_target(&self, from: Pos, range: u8) -> Option<usize> {
        let mut best = None;
        for (enemy_index, enemy) in self.enemies.iter().enumerate() {
            let is_urgent = enemy.victim().is_some() || enemy.smothers();
            let rank = (!is_urgent, enemy.shields_against(from), from.distance_squared(enemy.pos), enemy_index);
            if best.is_none_or(|best| rank < best) && self.can_hit(from, range, enemy) {
                best = Some(rank);
            }
        }
        best.map(|(.., enemy_index)| enemy_index)
    }

    pub(super) fn next_target(&mut self, hero_index: usize) {
        let Hero { pos, target, seat, .. } = self.view.heroes[hero_index];
        let mut in_sight =
            self.enemies.iter().filter(|enemy| self.can_hit(pos, AIM_RANGE, enemy)).map(|enemy| enemy.id);
        let next = in_sight.clone().find(|&id| Some(id) > target).or_else(|| in_sight.next());
        (self.hero_states[seat.index()].chosen_target, self.view.heroes[hero_index].target) = (next, next);
    }

    fn use_weapon(&mut self, hero_index: usize, marked: usize) {
        let hero = &self.view.heroes[hero_index];
        let (weapon, from, seat) = (hero.attack(), hero.pos, hero.seat);
        let range = weapon.range;
        let in_range = Some(marked).filter(|&enemy_index| from.is_within(range, self.enemies[enemy_index].pos));
        let Some(enemy_index) = in_range.or_else(|| self.auto_target(from, range)) else { return };
        let damage = hero.weapon_damage();
        let to = self.enemies[enemy_index].pos;
        let ticks = if hero.has_effect(Effect::Hasted) { weapon.ticks * 2 / 3 } else { weapon.ticks };
        let (shot, context) = (hero.shot(), self.own_context(hero_index, to, Some(enemy_index)));
        self.count_hit(seat, enemy_index);
        for &aim in weapon.strikes {
            for struck in self.enemies_reached(aim, context) {
                if aim != RuleAim::Line || from.is_within(range, self.enemies[struck].pos) {
                    self.hurt_enemy(struck, Blow::weapon(seat, damage, from));
                }
            }
        }
        weapon.also.iter().for_each(|&effect| _ = self.apply_rule_effect(effect, context));
        self.hero_states[seat.index()].attack_at = self.now() + ticks;
        self.view.heroes[hero_index].ammo = self.view.heroes[hero_index].ammo.saturating_sub(1);
        self.show_shot(shot, from, to, 2 + u32::from(from.steps_to(to)) / 3);
    }

    pub(super) fn show_shot(&mut self, kind: ShotKind, from: Pos, to: Pos, ticks: u32) {
        let (id, fired) = (self.new_id(), self.now());
        self.view.shots.push(Shot { id, kind, from, to, fired, lands: fired + ticks });
    }

    pub(super) fn enemies_within(&self, centre: Pos, radius: u8) -> Vec<usize> {
        let is_caught = |pos| centre.is_within(radius, pos) && line_of_sight(self.terrain(), centre, pos);
        (0..self.enemies.len()).filter(|&enemy_index| is_caught(self.enemies[enemy_index].pos)).collect()
    }

    pub(super) fn count_kill(&mut self, hero_index: usize, kind: EnemyKind) {
        let hero = &mut self.view.heroes[hero_index];
        hero.tally.kills = hero.tally.kills.saturating_add(1);
        let kills = &mut self.hero_states[hero.seat.index()].unreported_kills;
        match kills.iter_mut().find(|(counted, _)| *counted == kind) {
            Some((_, count)) => *count = count.saturating_add(1),
            None => kills.push((kind, 1)),
        }
        if !kind.is_common() {
            self.emit_kills(hero_index);
        }
    }

    pub(super) fn emit_kills(&mut self, hero_index: usize) {
        let Hero { seat, control: by, .. } = self.view.heroes[hero_index];
        for (enemy, count) in std::mem::take(&mut self.hero_states[seat.index()].unreported_kills) {
            self.emit_about(hero_index, GameEventKind::Slew { enemy, count, by }, None);
        }
    }
}
