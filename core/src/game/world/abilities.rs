//! Using abilities and items. An item that would do nothing is not spent.

use super::World;
use super::combat::AIM_RANGE;
use super::damage::Blow;
use super::state::AttackKind;
use crate::game::{
    Ability, AbilitySlot, AttackArea, Dir, Effect, FixtureKind, GameEventKind, Hero, Item, Lesson, Loot, Pos, REACH,
    ShotKind, Tile, line_of_sight, seconds,
};

const AURA_RADIUS: u8 = 5;
const TAUNT_RADIUS: u8 = 8;
const DASH_TILES: usize = 5;
const FLARE_LIGHT: u8 = 6;

impl World {
    pub(super) fn use_ability(&mut self, hero_index: usize, slot: AbilitySlot, aim: Option<Pos>) {
        let now = self.now();
        let hero = &self.view.heroes[hero_index];
        if now < hero.ability_ready_at[slot.index()] {
            return;
        }
        let ability = hero.class.abilities()[slot.index()];
        let cooldown = hero.cooldown_ticks(ability);
        let Hero { pos, seat, .. } = *hero;
        let lands = self.aim_point(hero_index, aim);
        match ability {
            Ability::Shield => self
                .heroes_in_aura(pos)
                .into_iter()
                .for_each(|hero_index| self.apply_effect(hero_index, Effect::Shielded, seconds(3))),
            Ability::Haste => self
                .heroes_in_aura(pos)
                .into_iter()
                .for_each(|hero_index| self.apply_effect(hero_index, Effect::Hasted, seconds(6))),
            Ability::Heal => {
                self.heroes_in_aura(pos).into_iter().for_each(|hero_index| self.heal_hero(hero_index, 10, Some(seat)))
            }
            Ability::Taunt => self.taunt(hero_index),
            Ability::Dash => self.dash(hero_index, aim.and_then(|aim| pos.nearest_dir_to(aim))),
            Ability::Flare => {
                self.show_shot(ShotKind::Spark, pos, lands, 4);
                self.add_timed_fixture(FixtureKind::Flare { light: FLARE_LIGHT }, lands, seconds(10), Some(seat));
            }
            Ability::Charge => {
                let (centre, damage) = (lands, hero.boosted_damage(150));
                self.telegraph(
                    AttackArea::Disc { centre, radius: 2 },
                    10,
                    AttackKind::Charge { by: seat, damage: damage as u16 },
                );
            }
            Ability::Turret => {
                self.add_timed_fixture(FixtureKind::Turret, aim.map_or(pos, |_| lands), seconds(15), Some(seat))
            }
        }
        self.view.heroes[hero_index].ability_ready_at[slot.index()] = now + cooldown;
        self.follow_up_ability(hero_index, ability, lands);
        self.complete_lesson(hero_index, Lesson::Ability);
    }

    pub(super) fn heroes_in_aura(&self, pos: Pos) -> Vec<usize> {
        let is_reached = |hero: &Hero| hero.is_on_map() && hero.health > 0 && hero.pos.is_within(AURA_RADIUS, pos);
        (0..self.view.heroes.len()).filter(|&hero_index| is_reached(&self.view.heroes[hero_index])).collect()
    }

    /// Where a thrown ability lands: as near to `aim` as it can, or else on the target, or else a few tiles ahead.
    fn aim_point(&self, hero_index: usize, aim: Option<Pos>) -> Pos {
        let Hero { pos, facing, .. } = self.view.heroes[hero_index];
        if let Some(aim) = aim {
            let flight = pos.ray(aim, pos.steps_to(aim).min(AIM_RANGE.into()));
            let tiles = flight.take_while(|&tile| self.terrain().tile(tile) != Tile::Wall);
            return tiles.filter(|&tile| self.terrain().tile(tile).is_walkable()).last().unwrap_or(pos);
        }
        let ahead = pos.ray(pos.toward(facing), 6).take_while(|&tile| self.terrain().tile(tile).is_walkable());
        self.current_target(hero_index)
            .map(|enemy_index| self.enemies[enemy_index].pos)
            .or_else(|| ahead.last())
            .unwrap_or(pos)
    }

    fn taunt(&mut self, hero_index: usize) {
        let Hero { pos, seat, .. } = self.view.heroes[hero_index];
        [Effect::Taunting, Effect::Shielded]
            .into_iter()
            .for_each(|effect| self.apply_effect(hero_index, effect, seconds(3)));
        for teammate_index in 0..self.view.heroes.len() {
            let hero = &self.view.heroes[teammate_index];
            if hero.is_pinned() && hero.pos.is_within(TAUNT_RADIUS, pos) {
                self.unpin(teammate_index, Some(seat));
            }
        }
    }

    fn dash(&mut self, hero_index: usize, aim: Option<Dir>) {
        let hero = &self.view.heroes[hero_index];
        let path: Vec<_> = self.walk_grid().run(hero.pos, aim.unwrap_or(hero.facing)).take(DASH_TILES + 1).collect();
        let (from, to, seat, damage) = (hero.pos, path[path.len() - 1], hero.seat, hero.boosted_damage(120));
        for enemy_index in 0..self.enemies.len() {
            let pos = self.enemies[enemy_index].pos;
            if path.iter().any(|&tile| tile.steps_to(pos) <= 1 && line_of_sight(self.terrain(), tile, pos)) {
                self.hurt_enemy(enemy_index, Blow::by(seat, damage));
            }
        }
        self.show_shot(ShotKind::Swing, from, to, 3);
        self.view.heroes[hero_index].pos = to;
    }

    pub(super) fn use_item(&mut self, hero_index: usize, slot: usize) {
        let (now, target, cart) = (self.now(), self.current_target(hero_index), &self.view.cart);
        let hero = &mut self.view.heroes[hero_index];
        let Some(&Some(item)) = hero.items.get(slot) else { return };
        let Hero { pos, seat, .. } = *hero;
        match (item, target) {
            (Item::Bandage, _) if hero.health < hero.max_health => self.heal_hero(hero_index, 50, Some(seat)),
            (Item::Tonic, _) => {
                hero.ability_ready_at = [now; 2];
                self.apply_effect(hero_index, Effect::Hasted, seconds(8));
            }
            (Item::Patch, _) if cart.damage() > 0 && pos.is_within(REACH + 1, cart.pos) => {
                self.view.cart.repair(150);
            }
            (Item::Firebomb, Some(enemy_index)) => {
                let lands = self.enemies[enemy_index].pos;
                self.show_shot(ShotKind::Spark, pos, lands, 4);
                for enemy_index in self.enemies_within(lands, 3) {
                    self.enemies[enemy_index].ignite(now + seconds(6), Some(seat));
                    self.hurt_enemy(enemy_index, Blow::by(seat, 15));
                }
            }
            _ => return,
        }
        self.view.heroes[hero_index].items[slot] = None;
        self.ledger.spend(Loot::Item(item));
        self.emit_about(hero_index, GameEventKind::ItemUsed { item }, None);
        self.complete_lesson(hero_index, Lesson::Item);
    }
}
