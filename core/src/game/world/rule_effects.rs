//! Carrying out a rule's effects, and choosing how to show them.

use super::World;
use super::damage::Blow;
use super::state::{Firing, Fuel, RuleSource};
use crate::game::{
    AttackArea, DamageOrigin, Effect, EnemyStatus, FixtureKind, Flash, FlashLook, GameTime, PatchKind, Pos, RuleAim,
    RuleEffect, SeatId, Trigger, seconds,
};

/// How far a line reaches, and how far a rule looks for the toughest enemy.
const LONG_RANGE: u8 = 9;
const ARC_RANGE: u8 = 5;
const SHOVE_TILES: usize = 4;

/// A rule that is being carried out.
#[derive(Clone, Copy)]
pub struct RuleContext {
    pub firing: Firing,
    pub source: RuleSource,
    /// Multiplies the amounts of the effects.
    pub rank: u8,
    /// The owner's index among the heroes. `None` for the cart.
    pub hero_index: Option<usize>,
    /// Where the owner is.
    pub home: Pos,
    pub target: Option<usize>,
}

impl RuleEffect {
    fn look(self) -> FlashLook {
        match self {
            Self::Afflict(_, EnemyStatus::Burning) | Self::Leave(PatchKind::Fire) => FlashLook::Fire,
            Self::Afflict(_, EnemyStatus::Chilled) | Self::Leave(_) => FlashLook::Frost,
            Self::Afflict(_, EnemyStatus::Marked) | Self::Bleed(_) => FlashLook::Mark,
            Self::Afflict(..) | Self::Shove(_) | Self::Pull(_) | Self::Noise(_) => FlashLook::Daze,
            Self::Damage(..) | Self::Turret(_) => FlashLook::Arc,
            Self::Blast(..) => FlashLook::Blast,
            Self::Heal(..) | Self::Repair(_) => FlashLook::Heal,
            Self::Barrier(..) => FlashLook::Barrier,
            Self::Haste(_) | Self::Recharge(_) => FlashLook::Haste,
            Self::Coal(_) => FlashLook::Coal,
            Self::Ore(_) => FlashLook::Ore,
        }
    }

    /// Whether it costs the crew something.
    pub(super) fn spends(self) -> bool {
        matches!(self, Self::Coal(..0) | Self::Noise(_))
    }
}

impl World {
    /// Applies the effects, and shows the first that did something. Returns whether any did.
    pub(super) fn carry_out(&mut self, effects: &[RuleEffect], context: RuleContext) -> bool {
        let mut shown = None;
        for &effect in effects {
            shown = self.apply_rule_effect(effect.at_rank(context.rank), context).filter(|_| shown.is_none()).or(shown);
        }
        let Some(flash) = shown else { return false };
        let (relic, fitting) = match context.source {
            RuleSource::Relic(relic) => (Some(relic), None),
            RuleSource::Fitting(fitting) => (None, Some(fitting)),
            RuleSource::Ability => (None, None),
        };
        self.show_flash(Flash { seat: context.firing.owner, relic, fitting, ..flash });
        true
    }

    /// Returns how to show it, if it did anything.
    pub(super) fn apply_rule_effect(&mut self, effect: RuleEffect, context: RuleContext) -> Option<Flash> {
        let (now, RuleContext { firing, hero_index, home, .. }) = (self.now(), context);
        let mut flash = self.new_flash(effect.look(), home, 0);
        match effect {
            RuleEffect::Damage(aim, _)
            | RuleEffect::Blast(aim, _)
            | RuleEffect::Afflict(aim, _)
            | RuleEffect::Shove(aim)
            | RuleEffect::Pull(aim) => {
                return self.affect_enemies(effect, aim, context, flash);
            }
            RuleEffect::Heal(radius, amount) | RuleEffect::Barrier(radius, amount) => {
                let reached = self.heroes_reached(radius, context);
                let sum = |world: &Self| {
                    world
                        .view
                        .heroes
                        .iter()
                        .map(|hero| u32::from(hero.health) + u32::from(hero.build.barrier))
                        .sum::<u32>()
                };
                let before = sum(self);
                for other in reached {
                    match effect {
                        RuleEffect::Heal(..) => self.heal_hero(other, amount, firing.owner),
                        _ => self.view.heroes[other].add_barrier(amount),
                    }
                }
                return (sum(self) > before).then_some(Flash { radius, ..flash });
            }
            RuleEffect::Haste(lasts) => self.apply_effect(hero_index?, Effect::Hasted, seconds(lasts.into())),
            RuleEffect::Recharge(ticks) => {
                let hero = &mut self.view.heroes[hero_index?];
                let dodge = (firing.trigger != Trigger::Dodge).then_some(&mut hero.build.dodge_ready_at);
                for ready_at in hero.ability_ready_at.iter_mut().chain(dodge).filter(|ready_at| now < **ready_at) {
                    *ready_at = GameTime(ready_at.0.saturating_sub(ticks.into()));
                }
            }
            RuleEffect::Leave(kind) => {
                self.leave_patch(kind, firing.pos, firing.owner);
                (flash.pos, flash.radius) = (firing.pos, 2);
            }
            RuleEffect::Turret(lasts) => {
                self.add_timed_fixture(FixtureKind::Turret, home, seconds(lasts.into()), firing.owner)
            }
            RuleEffect::Coal(percent) => {
                let change = if percent > 0 { Fuel::add_percent } else { Fuel::take_percent };
                change(&mut self.cart_state.fuel, percent.unsigned_abs().into());
                (flash.pos, flash.reaches) = (firing.pos, vec![self.view.cart.pos]);
            }
            RuleEffect::Ore(ore) => {
                self.add_ore(hero_index?, ore.into());
                flash.pos = firing.pos;
            }
            RuleEffect::Repair(_) if self.view.cart.damage() == 0 => return None,
            RuleEffect::Repair(amount) => {
                self.view.cart.repair(amount.into());
                flash.pos = self.view.cart.pos;
            }
            RuleEffect::Bleed(amount) => {
                let hero = &mut self.view.heroes[hero_index?];
                hero.health = hero.health.saturating_sub(amount.into()).max(1);
            }
            RuleEffect::Noise(lasts) => self.wake.advance(seconds(lasts.into())),
        }
        Some(flash)
    }

    fn heroes_reached(&self, radius: u8, context: RuleContext) -> Vec<usize> {
        let is_reached = |&hero_index: &usize| {
            let hero = &self.view.heroes[hero_index];
            let is_near = radius > 0 && hero.pos.is_within(radius, context.home);
            hero.is_on_map() && hero.health > 0 && (is_near || Some(hero_index) == context.hero_index)
        };
        (0..self.view.heroes.len()).filter(is_reached).collect()
    }

    fn affect_enemies(
        &mut self,
        effect: RuleEffect,
        aim: RuleAim,
        context: RuleContext,
        flash: Flash,
    ) -> Option<Flash> {
        let RuleContext { firing, source, hero_index, home, .. } = context;
        let mut reached = self.enemies_reached(aim, context);
        if matches!(effect, RuleEffect::Pull(_)) {
            reached.retain(|&enemy_index| self.enemies[enemy_index].kind.hangs_back());
        }
        let places = || reached.iter().map(|&enemy_index| self.enemies[enemy_index].pos).collect();
        let flash = match aim {
            RuleAim::Target => Flash { pos: firing.pos, ..flash },
            RuleAim::AroundTarget(radius) => Flash { pos: firing.pos, radius, ..flash },
            RuleAim::AroundOwner(radius) => Flash { radius, ..flash },
            RuleAim::Others(_) => Flash { pos: firing.pos, reaches: places(), ..flash },
            RuleAim::Toughest => Flash { reaches: places(), ..flash },
            RuleAim::Line => {
                Flash { reaches: home.ray(firing.pos, LONG_RANGE.into()).last().into_iter().collect(), ..flash }
            }
        };
        let blow = |amount: u16| {
            let amount =
                hero_index.map_or(amount.into(), |index| self.view.heroes[index].boosted_damage(amount.into()));
            let origin = if let RuleSource::Relic(relic) = source {
                DamageOrigin::Relic { relic }
            } else {
                DamageOrigin::Ability
            };
            Blow { origin, ..Blow::by(firing.owner, amount) }
        };
        let blow = match effect {
            RuleEffect::Damage(_, amount) => Some(blow(amount)),
            RuleEffect::Blast(_, amount) => Some(blow(amount).blast()),
            _ => None,
        };
        for &enemy_index in &reached {
            match (effect, blow) {
                (_, Some(blow)) => self.hurt_enemy(enemy_index, blow),
                (RuleEffect::Afflict(_, status), _) => self.afflict(enemy_index, status, firing.owner),
                _ if !self.enemies[enemy_index].is_movable() => {}
                (RuleEffect::Pull(_), _) => self.pull(enemy_index, home),
                _ => self.shove(enemy_index, home),
            }
        }
        if matches!(effect, RuleEffect::Blast(..) | RuleEffect::Afflict(_, EnemyStatus::Burning)) && flash.radius > 0 {
            self.light_patches(flash.pos, flash.radius, firing.owner);
        }
        // An explosion is seen even if it caught nothing.
        let is_loud = matches!(effect, RuleEffect::Blast(RuleAim::AroundTarget(_), _));
        (is_loud || !reached.is_empty()).then_some(flash)
    }

    pub(super) fn enemies_reached(
        &self,
        aim: RuleAim,
        RuleContext { firing, home, target, .. }: RuleContext,
    ) -> Vec<usize> {
        let mut reached = match aim {
            RuleAim::Target => target.into_iter().collect(),
            RuleAim::AroundTarget(radius) => self.enemies_within(firing.pos, radius),
            RuleAim::AroundOwner(radius) => self.enemies_within(home, radius),
            RuleAim::Others(_) => self.enemies_within(firing.pos, ARC_RANGE),
            RuleAim::Line | RuleAim::Toughest => self.enemies_within(home, LONG_RANGE),
        };
        reached
            .retain(|&enemy_index| self.enemies[enemy_index].is_alive() && self.is_exposed(&self.enemies[enemy_index]));
        match aim {
            RuleAim::Others(count) => {
                reached.retain(|&enemy_index| Some(enemy_index) != target);
                reached.sort_by_key(|&enemy_index| self.enemies[enemy_index].pos.distance_squared(firing.pos));
                reached.truncate(count.into());
            }
            RuleAim::Line => {
                let to = home.ray(firing.pos, LONG_RANGE.into()).last().unwrap_or(home);
                let lane = AttackArea::Lane { from: home, to, half_width: 1 };
                reached
                    .retain(|&enemy_index| Some(enemy_index) == target || lane.contains(self.enemies[enemy_index].pos));
            }
            RuleAim::Toughest => {
                reached = reached
                    .into_iter()
                    .max_by_key(|&enemy_index| self.enemies[enemy_index].health)
                    .into_iter()
                    .collect();
            }
            RuleAim::Target | RuleAim::AroundTarget(_) | RuleAim::AroundOwner(_) => {}
        }
        reached
    }

    pub(super) fn afflict(&mut self, enemy_index: usize, status: EnemyStatus, by: Option<SeatId>) {
        let (now, enemy) = (self.now(), &mut self.enemies[enemy_index]);
        match status {
            _ if enemy.is_burrowed => {}
            EnemyStatus::Burning => {
                enemy.ignite(enemy.burning.map_or(now, |(until, _)| until).max(now + seconds(3)), by)
            }
            EnemyStatus::Marked => enemy.marked_until = now + seconds(5),
            EnemyStatus::Chilled => enemy.slowed_until = now + seconds(if enemy.kind.is_boss() { 2 } else { 4 }),
            EnemyStatus::Dazed => match enemy.victim() {
                Some(victim) => self.find_hero(victim).into_iter().for_each(|hero_index| self.unpin(hero_index, by)),
                None if enemy.kind.is_boss() || enemy.was_lately_dazed(now) => {}
                None => enemy.daze(now + seconds(1)),
            },
            EnemyStatus::Burrowed | EnemyStatus::Laden => {}
        }
    }

    /// Draws an enemy along the straight line to `to`, as far as there is floor, and stops it a tile short.
    fn pull(&mut self, enemy_index: usize, to: Pos) {
        let (from, grid) = (self.enemies[enemy_index].pos, self.walk_grid());
        let lands = from.ray(to, from.steps_to(to).saturating_sub(1)).take_while(|&pos| grid.is_open(pos)).last();
        self.enemies[enemy_index].pos = lands.unwrap_or(from);
    }

    fn shove(&mut self, enemy_index: usize, from: Pos) {
        let enemy = &self.enemies[enemy_index];
        if let Some(dir) = from.nearest_dir_to(enemy.pos) {
            let lands = self.walk_grid().run(enemy.pos, dir).take(SHOVE_TILES).last();
            self.enemies[enemy_index].pos = lands.unwrap_or(enemy.pos);
        }
    }
}
