//! Abilities and items. One that would do nothing is not spent.

use super::World;
use super::strikes::Blow;
use crate::game::{
    Ability, AbilitySlot, Area, Effect, FixtureKind, GameEventKind, Hero, Item, Lesson, Loot, Pos, REACH, ShotKind,
    Upgrade, line_of_sight, seconds,
};

const AURA: u8 = 5;
const TAUNT_RADIUS: u8 = 8;
const DASH_TILES: usize = 5;
const FLARE_LIGHT: u8 = 6;

impl World {
    pub(super) fn use_ability(&mut self, h: usize, slot: AbilitySlot) {
        let now = self.now();
        let hero = &self.scene.heroes[h];
        if now < hero.ability_ready_at[slot.index()] {
            return;
        }
        let ability = hero.class.abilities()[slot.index()];
        let cooldown = (0..hero.rank(Upgrade::Focus)).fold(ability.cooldown_ticks(), |ticks, _| ticks * 3 / 4);
        let Hero { pos, seat, .. } = *hero;
        match ability {
            Ability::Shield => {
                self.heroes_in_aura(pos).into_iter().for_each(|h| self.affect(h, Effect::Shielded, seconds(4)))
            }
            Ability::Haste => {
                self.heroes_in_aura(pos).into_iter().for_each(|h| self.affect(h, Effect::Hasted, seconds(6)))
            }
            Ability::Heal => self.heroes_in_aura(pos).into_iter().for_each(|h| self.scene.heroes[h].heal(18)),
            Ability::Taunt => self.taunt(h),
            Ability::Dash => self.dash(h),
            Ability::Flare => {
                let lands = self.aim_point(h);
                self.show_shot(ShotKind::Spark, pos, lands, 4);
                self.set_down(FixtureKind::Flare { light: FLARE_LIGHT }, lands, seconds(10), Some(seat));
            }
            Ability::Charge => {
                let (centre, damage) = (self.aim_point(h), hero.sharpened(60));
                self.mark(Area::Disc { centre, radius: 2 }, 10, Blow::Charge { by: seat, damage: damage as u16 });
            }
            Ability::Turret => self.set_down(FixtureKind::Turret, pos, seconds(15), Some(seat)),
        }
        self.scene.heroes[h].ability_ready_at[slot.index()] = now + cooldown;
        self.practise(h, Lesson::Ability);
    }

    fn heroes_in_aura(&self, pos: Pos) -> Vec<usize> {
        let is_reached = |hero: &Hero| hero.is_on_map() && hero.health > 0 && hero.pos.is_within(AURA, pos);
        (0..self.scene.heroes.len()).filter(|&h| is_reached(&self.scene.heroes[h])).collect()
    }

    /// The target, or with none a few tiles ahead.
    fn aim_point(&self, h: usize) -> Pos {
        let Hero { pos, facing, .. } = self.scene.heroes[h];
        let ahead = pos.ray(pos.toward(facing), 6).take_while(|&tile| self.terrain().tile(tile).is_walkable());
        self.aim(h).map(|f| self.foes[f].pos).or_else(|| ahead.last()).unwrap_or(pos)
    }

    fn taunt(&mut self, h: usize) {
        let Hero { pos, seat, .. } = self.scene.heroes[h];
        self.affect(h, Effect::Taunting, seconds(5));
        for mate in 0..self.scene.heroes.len() {
            let hero = &self.scene.heroes[mate];
            if hero.is_pinned() && hero.pos.is_within(TAUNT_RADIUS, pos) {
                self.unpin(mate, Some(seat));
            }
        }
    }

    fn dash(&mut self, h: usize) {
        let hero = &self.scene.heroes[h];
        let ground = self.ground();
        let onward = |&pos: &Pos| ground.allows(pos, hero.facing).then(|| pos.toward(hero.facing));
        let path: Vec<_> = std::iter::successors(Some(hero.pos), onward).take(DASH_TILES + 1).collect();
        let (from, to, seat, damage) = (hero.pos, path[path.len() - 1], hero.seat, hero.sharpened(26));
        for f in 0..self.foes.len() {
            let pos = self.foes[f].pos;
            if path.iter().any(|&tile| tile.steps_to(pos) <= 1 && line_of_sight(self.terrain(), tile, pos)) {
                self.wound(f, damage, Some(seat));
            }
        }
        self.show_shot(ShotKind::Swing, from, to, 3);
        self.scene.heroes[h].pos = to;
    }

    pub(super) fn use_item(&mut self, h: usize, slot: usize) {
        let (now, target, cart) = (self.now(), self.aim(h), &self.scene.cart);
        let hero = &mut self.scene.heroes[h];
        let Some(&Some(item)) = hero.items.get(slot) else { return };
        let Hero { pos, seat, .. } = *hero;
        match (item, target) {
            (Item::Bandage, _) if hero.health < hero.max_health => hero.heal(50),
            (Item::Tonic, _) => {
                hero.ability_ready_at = [now; 2];
                self.affect(h, Effect::Hasted, seconds(8));
            }
            (Item::Patch, _) if cart.damage() > 0 && pos.is_within(REACH + 1, cart.pos) => {
                self.scene.cart.mend(150);
            }
            (Item::Firebomb, Some(f)) => {
                let lands = self.foes[f].pos;
                self.show_shot(ShotKind::Spark, pos, lands, 4);
                for f in self.foes_within(lands, 3) {
                    self.foes[f].ignite(now + seconds(6), seat);
                    self.wound(f, 15, Some(seat));
                }
            }
            _ => return,
        }
        self.scene.heroes[h].items[slot] = None;
        self.ledger.spend(Loot::Item(item));
        self.report_of(h, GameEventKind::ItemUsed { item }, None);
        self.practise(h, Lesson::Item);
    }
}
