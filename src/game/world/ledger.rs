//! The books on items and keys, so that a checker can tell that none was copied or lost.

use serde::{Deserialize, Serialize};

use super::World;
use crate::game::Loot;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LootLedger {
    pub items: LootCounts,
    pub keys: LootCounts,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LootCounts {
    /// Laid on a map, dropped by an enemy, or handed out.
    pub issued: u32,
    /// Used up, or turned in a lock.
    pub spent: u32,
    /// Still on a map when the crew left it.
    pub left_behind: u32,
    /// Counted afresh in pockets, on the cart and on the floor.
    pub in_play: u32,
}

impl LootLedger {
    pub fn is_balanced(&self) -> bool {
        self.items.is_balanced() && self.keys.is_balanced()
    }

    pub(super) fn enter(&mut self, loot: Loot, column: fn(&mut LootCounts) -> &mut u32) {
        let count = match loot {
            Loot::Item(_) => column(&mut self.items),
            Loot::Key => column(&mut self.keys),
            Loot::Coal | Loot::Ore => return,
        };
        *count = count.saturating_add(1);
    }

    pub(super) fn issue(&mut self, loot: Loot) {
        self.enter(loot, |account| &mut account.issued);
    }

    pub(super) fn spend(&mut self, loot: Loot) {
        self.enter(loot, |account| &mut account.spent);
    }
}

impl LootCounts {
    fn is_balanced(&self) -> bool {
        u64::from(self.issued) == [self.spent, self.left_behind, self.in_play].into_iter().map(u64::from).sum::<u64>()
    }
}

impl World {
    pub fn ledger(&self) -> LootLedger {
        let heroes = &self.scene.heroes;
        let items = heroes.iter().flat_map(|hero| hero.items.iter().flatten()).chain(&self.scene.cart.stash);
        let keys = heroes.iter().filter(|hero| hero.has_key).map(|_| Loot::Key);
        let floor = self.scene.pickups.iter().chain(self.dormant.pickups()).map(|pickup| pickup.loot);
        let mut ledger = self.ledger;
        for loot in items.copied().map(Loot::Item).chain(keys).chain(floor) {
            ledger.enter(loot, |account| &mut account.in_play);
        }
        ledger
    }
}
