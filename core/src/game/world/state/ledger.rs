//! Counts of items and keys, so that a checker can tell that none was copied or lost.

use serde::{Deserialize, Serialize};

use crate::game::Loot;

/// Accounts for every item and key that a run has created.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LootLedger {
    pub items: LootCounts,
    pub keys: LootCounts,
}

/// How many of one kind of loot were created, and where they are now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LootCounts {
    /// Laid on a map, dropped by an enemy, or handed out.
    pub issued: u32,
    /// Used up, or turned in a lock.
    pub spent: u32,
    /// Still on a map when the crew left it.
    pub left_behind: u32,
    /// Carried, on the cart or on the floor. It is not a running total: it is counted when the ledger is asked for.
    pub in_play: u32,
}

impl LootLedger {
    pub fn is_balanced(&self) -> bool {
        self.items.is_balanced() && self.keys.is_balanced()
    }

    pub(in crate::game::world) fn record(&mut self, loot: Loot, column: fn(&mut LootCounts) -> &mut u32) {
        let count = match loot {
            Loot::Item(_) => column(&mut self.items),
            Loot::Key => column(&mut self.keys),
            Loot::Coal | Loot::Ore => return,
        };
        *count = count.saturating_add(1);
    }

    pub(in crate::game::world) fn issue(&mut self, loot: Loot) {
        self.record(loot, |counts| &mut counts.issued);
    }

    pub(in crate::game::world) fn spend(&mut self, loot: Loot) {
        self.record(loot, |counts| &mut counts.spent);
    }
}

impl LootCounts {
    fn is_balanced(&self) -> bool {
        u64::from(self.issued) == [self.spent, self.left_behind, self.in_play].into_iter().map(u64::from).sum::<u64>()
    }
}
