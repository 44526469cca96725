//! Dropping loot and picking it up.

use super::World;
use super::state::LootLedger;
use crate::game::{GameEventKind, Item, Loot, Pickup, Pos};

const ORE_PER_VEIN: u32 = 10;

impl World {
    pub(super) fn random_item(&mut self) -> Item {
        use Item::{Bandage, Firebomb, Patch, Tonic};
        self.rng.pick(&[Bandage, Bandage, Bandage, Firebomb, Firebomb, Tonic, Patch]).unwrap_or(Bandage)
    }

    pub(super) fn drop_loot(&mut self, loot: Loot, pos: Pos) {
        let id = self.new_id();
        self.view.pickups.push(Pickup { id, loot, pos });
    }

    pub(super) fn drop_key(&mut self, hero_index: usize, pos: Pos) {
        if std::mem::take(&mut self.view.heroes[hero_index].has_key) {
            self.drop_loot(Loot::Key, pos);
            self.emit_about(hero_index, GameEventKind::KeyDropped, None);
        }
    }

    /// Picks up loot within one tile. Heroes keep walking after a key press, so stopping on an exact tile is hard.
    pub(super) fn pick_up(&mut self, hero_index: usize) {
        let ore = ORE_PER_VEIN * self.twist().ore / 100;
        let leaves_key = self.view.waits_for_players(&self.view.heroes[hero_index]);
        let hero = &mut self.view.heroes[hero_index];
        let takes = |pickup: &Pickup| {
            pickup.pos.steps_to(hero.pos) <= 1
                && hero.has_room_for(pickup.loot)
                && !(leaves_key && pickup.loot == Loot::Key)
        };
        let Some(place) = self.view.pickups.iter().position(takes) else { return };
        match self.view.pickups.remove(place).loot {
            Loot::Coal => hero.coal += 1,
            Loot::Ore => self.add_ore(hero_index, ore),
            Loot::Key => {
                hero.has_key = true;
                self.emit_about(hero_index, GameEventKind::KeyFound, None);
            }
            Loot::Item(item) => {
                hero.add_item(item);
                self.emit_about(hero_index, GameEventKind::ItemFound { item }, None);
            }
        }
    }

    pub(super) fn add_ore(&mut self, hero_index: usize, ore: u32) {
        let tally = &mut self.view.heroes[hero_index].tally;
        tally.ore = tally.ore.saturating_add(ore);
        self.view.cart.ore = self.view.cart.ore.saturating_add(ore);
    }

    pub fn ledger(&self) -> LootLedger {
        let heroes = &self.view.heroes;
        let items = heroes.iter().flat_map(|hero| hero.items.iter().flatten()).chain(&self.view.cart.stash);
        let keys = heroes.iter().filter(|hero| hero.has_key).map(|_| Loot::Key);
        let floor = self.view.pickups.iter().chain(self.inactive.pickups()).map(|pickup| pickup.loot);
        let mut ledger = self.ledger;
        for loot in items.copied().map(Loot::Item).chain(keys).chain(floor) {
            ledger.record(loot, |counts| &mut counts.in_play);
        }
        ledger
    }
}
