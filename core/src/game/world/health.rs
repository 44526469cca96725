//! A hero's health: damage, status effects, being downed, revived and killed.

use super::World;
use super::state::DamagePace;
use crate::game::{
    Control, DamageSource, Effect, FixtureKind, GameEventKind, Hero, Life, Loot, PerilRule, Pos, REACH, SeatId, Stat,
    Tile, Trigger, seconds,
};

const BLEED_OUT: u32 = seconds(30);
/// How often in a gallery bots revive a player.
const BOT_REVIVES: u8 = 2;
/// For a hero whom nobody will revive. As a wisp they have something to do.
const UNAIDED_BLEED_OUT: u32 = seconds(10);
const DARK_DAMAGE_PERCENT: u32 = 150;
const RELOAD_TICKS: u32 = 10;
const BURN_DAMAGE: u32 = 3;

impl World {
    pub(super) fn update_heroes(&mut self) {
        let now = self.now();
        for hero_index in 0..self.view.heroes.len() {
            let hero = &mut self.view.heroes[hero_index];
            if hero.effects.extract_if(.., |&mut (_, until)| until <= now).count() > 0 {
                hero.recompute_stats();
            }
            if matches!(hero.life, Life::Down { dies_at } if dies_at <= now) {
                self.die(hero_index);
            }
            self.update_task(hero_index);
            if self.view.heroes[hero_index].can_act() {
                self.pick_up(hero_index);
                self.resupply_at_cart(hero_index);
                self.apply_floor_effects(hero_index);
            }
            if self.every(seconds(5)) {
                self.emit_kills(hero_index);
            }
        }
    }

    fn resupply_at_cart(&mut self, hero_index: usize) {
        let reloads = self.every(RELOAD_TICKS);
        let hero = &mut self.view.heroes[hero_index];
        if hero.pos.is_within(self.view.cart.light.max(REACH + 1), self.view.cart.pos) {
            hero.ammo = hero.ammo.saturating_add(reloads.into()).min(hero.max_ammo);
        }
        if hero.pos.is_within(REACH + 1, self.view.cart.pos) {
            self.deliver_coal(hero_index);
        }
    }

    fn apply_floor_effects(&mut self, hero_index: usize) {
        let pos = self.view.heroes[hero_index].pos;
        match self.terrain().tile(pos) {
            Tile::Water => self.view.heroes[hero_index].effects.retain(|&(effect, _)| effect != Effect::Burning),
            Tile::Embers => self.apply_effect(hero_index, Effect::Burning, seconds(2)),
            _ if self.has_fire(pos) => self.apply_effect(hero_index, Effect::Burning, seconds(2)),
            _ => {}
        }
        if self.every(10) && self.view.heroes[hero_index].has_effect(Effect::Burning) {
            self.hurt_hero(hero_index, BURN_DAMAGE, DamageSource::Fire);
        }
    }

    fn has_fire(&self, pos: Pos) -> bool {
        !self.timed_fixtures.is_empty()
            && self.view.fixtures.iter().any(|fixture| fixture.pos == pos && fixture.kind == FixtureKind::Fire)
    }

    pub(super) fn apply_effect(&mut self, hero_index: usize, effect: Effect, ticks: u32) {
        let until = self.now() + ticks;
        let hero = &mut self.view.heroes[hero_index];
        match hero.effects.iter_mut().find(|(held, _)| *held == effect) {
            Some((_, ends)) => *ends = until.max(*ends),
            None => hero.effects.push((effect, until)),
        }
        hero.recompute_stats();
    }

    /// Returns the damage that got through.
    pub(super) fn hurt_hero(&mut self, hero_index: usize, damage: u32, harm: DamageSource) -> u32 {
        self.hurt_hero_at(self.hero_damage_pace().unmarked(), hero_index, damage, harm)
    }

    pub(super) fn hurt_hero_at(&mut self, pace: DamagePace, hero_index: usize, damage: u32, harm: DamageSource) -> u32 {
        let (now, hero) = (self.now(), &self.view.heroes[hero_index]);
        let is_up = hero.is_on_map() && matches!(hero.life, Life::Standing | Life::Pinned { .. });
        if !is_up || now < hero.build.dodges_until {
            return 0;
        }
        let mut percent = self.damage_percent() * (100 + u32::from(hero.points(Stat::DamageTakenPercent))) / 100;
        let is_dark = hero.bonus(Stat::NightSight) == 0 && self.is_in_dark(hero);
        if is_dark {
            percent = percent * DARK_DAMAGE_PERCENT / 100;
        }
        if hero.has_effect(Effect::Shielded) {
            percent /= 4;
        }
        // The opening's many light blows would add up if each did at least one.
        let damage = self.rng.share(damage, percent).max((!self.is_opening() || self.is_training()).into());
        self.director.record_damage(damage);
        let spared = u16::from(self.is_training());
        let hero = &mut self.view.heroes[hero_index];
        let absorbed = hero.build.barrier.min(damage as u16);
        hero.build.barrier -= absorbed;
        let limit = &mut self.hero_states[hero.seat.index()].damage_limit;
        let allowed = limit.allow(damage - u32::from(absorbed), hero.max_health, pace, now);
        let lost = (allowed as u16).min(hero.health.saturating_sub(spared));
        hero.health -= lost;
        hero.last_hurt = Some((harm, now));
        let Hero { seat, pos, health, .. } = *hero;
        self.tally_hero_damage(seat, harm, lost.into(), is_dark);
        if health == 0 {
            self.knock_down(hero_index, harm);
        } else {
            self.fire(Trigger::Hurt, Some(seat), pos, None);
        }
        lost.into()
    }

    pub(super) fn is_in_dark(&self, hero: &Hero) -> bool {
        self.view.is_dark(hero.pos) || hero.bonus(Stat::Shadow) > 0
    }

    pub(super) fn heal_hero(&mut self, hero_index: usize, amount: u16, healer: Option<SeatId>) {
        let hero = &mut self.view.heroes[hero_index];
        let healed = amount.min(hero.max_health.saturating_sub(hero.health));
        hero.heal(healed);
        if hero.bonus(Stat::Overheal) > 0 {
            hero.add_barrier(amount - healed);
        }
        if let Some(seat) = healer {
            let total = &mut self.tally.heroes[seat.index()].healed;
            *total = total.saturating_add(healed.into());
        }
    }

    pub(super) fn knock_down(&mut self, hero_index: usize, by: DamageSource) {
        self.release_pin(hero_index);
        self.emit_kills(hero_index);
        self.ease_after_down(hero_index);
        let is_only_player = self.view.heroes.iter().filter(|hero| hero.is_chooser()).count() == 1;
        let has_bots = self.view.heroes.iter().any(|hero| hero.control == Control::Bot);
        let (now, hero) = (self.now(), &mut self.view.heroes[hero_index]);
        // A fall on autopilot is not held against the player.
        hero.build.falls = hero.build.falls.saturating_add(hero.is_chooser().into());
        hero.build.is_left_down = has_bots && hero.is_chooser() && hero.build.falls > BOT_REVIVES;
        let dies_at = now + if hero.build.is_left_down && is_only_player { UNAIDED_BLEED_OUT } else { BLEED_OUT };
        (hero.life, hero.health, hero.task, hero.target) = (Life::Down { dies_at }, 0, None, None);
        hero.effects.clear();
        hero.recompute_stats();
        hero.tally.downs = hero.tally.downs.saturating_add(1);
        self.emit_about(hero_index, GameEventKind::Downed { by }, None);
    }

    pub(super) fn revive(&mut self, hero_index: usize, helper: Option<usize>) {
        let helper = helper.map(|helper| {
            let helper = &mut self.view.heroes[helper];
            helper.tally.revives = helper.tally.revives.saturating_add(1);
            (helper.seat, helper.bonus(Stat::RevivePercent) > 0)
        });
        let hero = &mut self.view.heroes[hero_index];
        let tenths = if helper.is_none_or(|(_, is_medic)| is_medic) { 7 } else { 4 };
        (hero.life, hero.health) = (Life::Standing, hero.max_health / 10 * tenths);
        // A short shield, so that they can step away from whatever downed them.
        self.apply_effect(hero_index, Effect::Shielded, seconds(2));
        self.fire_near(Trigger::Revive, self.view.heroes[hero_index].pos, None);
        self.emit_about(hero_index, GameEventKind::Revived, helper.map(|(seat, _)| seat));
    }

    /// Kills a hero, who drops their items, coal and key where they lie.
    pub(super) fn die(&mut self, hero_index: usize) {
        let hero = &mut self.view.heroes[hero_index];
        (hero.life, hero.task) = (Life::Dead, None);
        let (pos, items, coal) = (hero.pos, std::mem::take(&mut hero.items), std::mem::take(&mut hero.coal));
        let coal = std::iter::repeat_n(Loot::Coal, coal.into());
        items.into_iter().flatten().map(Loot::Item).chain(coal).for_each(|loot| self.drop_loot(loot, pos));
        self.emit_about(hero_index, GameEventKind::Died, None);
        self.drop_key(hero_index, pos);
        self.become_wisp(hero_index);
    }

    pub(super) fn respawn(&mut self, hero_index: usize) {
        if self.view.heroes[hero_index].life == Life::Dead {
            let pos = self.spot_beside(self.view.cart.pos);
            let hero = &mut self.view.heroes[hero_index];
            (hero.life, hero.pos, hero.health, hero.ammo) =
                (Life::Standing, pos, hero.max_health / 2, hero.max_ammo / 2);
            hero.build.returns_at = None;
            if hero.is_on_map() {
                self.emit_about(hero_index, GameEventKind::Respawned, None);
            }
        }
    }

    /// What a checkpoint does: heroes who can act regain half their maximum health, and the dead respawn.
    pub(super) fn heal_at_checkpoint(&mut self) {
        for hero_index in 0..self.view.heroes.len() {
            let hero = &self.view.heroes[hero_index];
            if hero.can_act() && !self.has_peril(PerilRule::ColdCheckpoints) {
                self.heal_hero(hero_index, hero.max_health / 2, None);
            }
            self.respawn(hero_index);
        }
    }

    pub(super) fn unpin(&mut self, hero_index: usize, rescuer: Option<SeatId>) {
        if self.release_pin(hero_index) {
            if let Some(seat) = rescuer {
                let freed = &mut self.tally.heroes[seat.index()].freed;
                *freed = freed.saturating_add(1);
            }
            self.emit_about(hero_index, GameEventKind::Freed, rescuer);
        }
    }

    /// Frees a pinned hero without an event. Returns whether they were pinned.
    fn release_pin(&mut self, hero_index: usize) -> bool {
        let Life::Pinned { by } = self.view.heroes[hero_index].life else { return false };
        self.view.heroes[hero_index].life = Life::Standing;
        let now = self.now();
        self.enemies.iter_mut().filter(|enemy| enemy.id == by).for_each(|enemy| enemy.let_go(now));
        true
    }
}
