//! Things on the floor, and picking them up.

use super::World;
use crate::game::{GameEventKind, Item, Loot, Pickup, Pos};

const ORE_PER_VEIN: u32 = 10;

impl World {
    pub(super) fn random_item(&mut self) -> Item {
        use Item::{Bandage, Firebomb, Patch, Tonic};
        self.dice.pick(&[Bandage, Bandage, Bandage, Firebomb, Firebomb, Tonic, Patch]).unwrap_or(Bandage)
    }

    pub(super) fn lay(&mut self, loot: Loot, pos: Pos) {
        let id = self.new_id();
        self.scene.pickups.push(Pickup { id, loot, pos });
    }

    pub(super) fn drop_key(&mut self, h: usize, pos: Pos) {
        if std::mem::take(&mut self.scene.heroes[h].has_key) {
            self.lay(Loot::Key, pos);
            self.report_of(h, GameEventKind::KeyDropped, None);
        }
    }

    /// Passing next to a thing is enough: a heading that persists is hard to stop on one tile.
    pub(super) fn pick_up(&mut self, h: usize) {
        let hero = &mut self.scene.heroes[h];
        let takes = |pickup: &Pickup| pickup.pos.steps_to(hero.pos) <= 1 && hero.has_room_for(pickup.loot);
        let Some(place) = self.scene.pickups.iter().position(takes) else { return };
        match self.scene.pickups.remove(place).loot {
            Loot::Coal => hero.coal += 1,
            Loot::Ore => {
                hero.tally.ore = hero.tally.ore.saturating_add(ORE_PER_VEIN);
                self.scene.cart.ore = self.scene.cart.ore.saturating_add(ORE_PER_VEIN);
            }
            Loot::Key => {
                hero.has_key = true;
                self.report_of(h, GameEventKind::KeyFound, None);
            }
            Loot::Item(item) => {
                hero.pocket(item);
                self.report_of(h, GameEventKind::ItemFound { item }, None);
            }
        }
    }
}
