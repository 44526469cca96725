//! A hero's health: harm, effects, falling and getting up.

use super::World;
use crate::game::{
    DamageSource, Effect, FixtureKind, GameEventKind, Life, Loot, Pos, REACH, SeatId, Tile, Upgrade, seconds,
};

const BLEED_OUT: u32 = seconds(30);
const DARK_DAMAGE_PERCENT: u32 = 150;
const RELOAD_TICKS: u32 = 10;
const BURN_DAMAGE: u32 = 3;

impl World {
    pub(super) fn tend_heroes(&mut self) {
        let now = self.now();
        for h in 0..self.scene.heroes.len() {
            let hero = &mut self.scene.heroes[h];
            if hero.effects.extract_if(.., |&mut (_, until)| until <= now).count() > 0 {
                hero.refit();
            }
            if matches!(hero.life, Life::Down { dies_at } if dies_at <= now) {
                self.die(h);
            }
            self.work(h);
            if self.scene.heroes[h].can_act() {
                self.pick_up(h);
                self.visit_cart(h);
                self.feel_the_floor(h);
            }
            if self.every(seconds(5)) {
                self.report_kills(h);
            }
        }
    }

    fn visit_cart(&mut self, h: usize) {
        let reloads = self.every(RELOAD_TICKS);
        let hero = &mut self.scene.heroes[h];
        if hero.pos.is_within(REACH + 1, self.scene.cart.pos) {
            hero.ammo = hero.ammo.saturating_add(reloads.into()).min(hero.max_ammo);
            self.deliver_coal(h);
        }
    }

    fn feel_the_floor(&mut self, h: usize) {
        let pos = self.scene.heroes[h].pos;
        match self.terrain().tile(pos) {
            Tile::Water => self.scene.heroes[h].effects.retain(|&(effect, _)| effect != Effect::Burning),
            Tile::Embers => self.affect(h, Effect::Burning, seconds(2)),
            _ if self.is_aflame(pos) => self.affect(h, Effect::Burning, seconds(2)),
            _ => {}
        }
        if self.every(10) && self.scene.heroes[h].has_effect(Effect::Burning) {
            self.hurt_hero(h, BURN_DAMAGE, DamageSource::Fire);
        }
    }

    fn is_aflame(&self, pos: Pos) -> bool {
        !self.passing.is_empty() && self.scene.fixtures.iter().any(|f| f.pos == pos && f.kind == FixtureKind::Fire)
    }

    pub(super) fn affect(&mut self, h: usize, effect: Effect, ticks: u32) {
        let until = self.now() + ticks;
        let hero = &mut self.scene.heroes[h];
        match hero.effects.iter_mut().find(|(held, _)| *held == effect) {
            Some((_, ends)) => *ends = until.max(*ends),
            None => hero.effects.push((effect, until)),
        }
        hero.refit();
    }

    /// Outside the light of the cart and of any flare. A hero's own lamp does not count.
    pub(super) fn is_dark(&self, pos: Pos) -> bool {
        let lights = |kind, at: Pos| matches!(kind, FixtureKind::Flare { light } if at.is_within(light, pos));
        !self.scene.cart.pos.is_within(self.scene.cart.light, pos)
            && !self.scene.fixtures.iter().any(|fixture| lights(fixture.kind, fixture.pos))
    }

    pub(super) fn hurt_hero(&mut self, h: usize, damage: u32, harm: DamageSource) {
        let hero = &self.scene.heroes[h];
        if !hero.is_on_map() || !matches!(hero.life, Life::Standing | Life::Pinned { .. }) {
            return;
        }
        let mut percent = self.scene.progress.difficulty.damage_percent();
        if hero.rank(Upgrade::Lamp) == 0 && self.is_dark(hero.pos) {
            percent = percent * DARK_DAMAGE_PERCENT / 100;
        }
        if hero.has_effect(Effect::Shielded) {
            percent /= 4;
        }
        let damage = self.dice.share(damage, percent).max(1);
        self.director.feel(damage);
        let now = self.now();
        let hero = &mut self.scene.heroes[h];
        hero.health = hero.health.saturating_sub(damage as u16);
        hero.last_hurt = Some((harm, now));
        if hero.health == 0 {
            self.knock_down(h, harm);
        }
    }

    pub(super) fn knock_down(&mut self, h: usize, by: DamageSource) {
        self.loosen_grip(h);
        self.report_kills(h);
        self.note_fall(h);
        let dies_at = self.now() + BLEED_OUT;
        let hero = &mut self.scene.heroes[h];
        (hero.life, hero.health, hero.task, hero.target) = (Life::Down { dies_at }, 0, None, None);
        hero.effects.clear();
        hero.refit();
        hero.tally.downs = hero.tally.downs.saturating_add(1);
        self.report_of(h, GameEventKind::Downed { by }, None);
    }

    pub(super) fn revive(&mut self, h: usize, helper: Option<usize>) {
        let helper = helper.map(|helper| {
            let helper = &mut self.scene.heroes[helper];
            helper.tally.revives = helper.tally.revives.saturating_add(1);
            (helper.seat, helper.rank(Upgrade::Medic) > 0)
        });
        let hero = &mut self.scene.heroes[h];
        let tenths = if helper.is_none_or(|(_, is_medic)| is_medic) { 7 } else { 4 };
        (hero.life, hero.health) = (Life::Standing, hero.max_health / 10 * tenths);
        // Time enough to step out of whatever did it.
        self.affect(h, Effect::Shielded, seconds(2));
        self.report_of(h, GameEventKind::Revived, helper.map(|(seat, _)| seat));
    }

    /// Everything that they carried stays where they fell.
    pub(super) fn die(&mut self, h: usize) {
        let hero = &mut self.scene.heroes[h];
        (hero.life, hero.task) = (Life::Dead, None);
        let (pos, items, coal) = (hero.pos, std::mem::take(&mut hero.items), std::mem::take(&mut hero.coal));
        let coal = std::iter::repeat_n(Loot::Coal, coal.into());
        items.into_iter().flatten().map(Loot::Item).chain(coal).for_each(|loot| self.lay(loot, pos));
        self.report_of(h, GameEventKind::Died, None);
        self.drop_key(h, pos);
    }

    pub(super) fn respawn(&mut self, h: usize) {
        if self.scene.heroes[h].life == Life::Dead {
            let pos = self.spot_beside(self.scene.cart.pos);
            let hero = &mut self.scene.heroes[h];
            (hero.life, hero.pos, hero.health, hero.ammo) =
                (Life::Standing, pos, hero.max_health / 2, hero.max_ammo / 2);
            if hero.is_on_map() {
                self.report_of(h, GameEventKind::Respawned, None);
            }
        }
    }

    /// A checkpoint: the standing get half their health back, and the dead return.
    pub(super) fn rally(&mut self) {
        for h in 0..self.scene.heroes.len() {
            let hero = &mut self.scene.heroes[h];
            if hero.can_act() {
                hero.heal(hero.max_health / 2);
            }
            self.respawn(h);
        }
    }

    pub(super) fn unpin(&mut self, h: usize, rescuer: Option<SeatId>) {
        if self.loosen_grip(h) {
            self.report_of(h, GameEventKind::Freed, rescuer);
        }
    }

    fn loosen_grip(&mut self, h: usize) -> bool {
        let Life::Pinned { by } = self.scene.heroes[h].life else { return false };
        self.scene.heroes[h].life = Life::Standing;
        let now = self.now();
        self.foes.iter_mut().filter(|foe| foe.id == by).for_each(|foe| foe.let_go(now));
        true
    }
}
