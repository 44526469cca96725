//! Questions about a hero's state and inventory, shared by the rules, the AI and the screen.

use super::{Control, Effect, Hero, Item, Life, Loot, Whereabouts};

impl Hero {
    pub fn is_on_map(&self) -> bool {
        self.whereabouts == Whereabouts::OnMap
    }

    /// On the map, on their feet and free to move.
    pub fn can_act(&self) -> bool {
        self.is_on_map() && self.life == Life::Standing
    }

    /// Able to act, and controlled by a player or a bot. An absent player's hero cannot push the cart or hold a lever.
    pub(super) fn can_help(&self) -> bool {
        self.can_act() && self.control.is_present()
    }

    /// A player who can make the crew's choices. Bots leave those alone while there is one.
    pub(super) fn is_chooser(&self) -> bool {
        self.is_on_map() && self.control == Control::Player
    }

    pub(super) fn is_retired(&self) -> bool {
        self.whereabouts == Whereabouts::Retired
    }

    pub(super) fn is_pinned(&self) -> bool {
        matches!(self.life, Life::Pinned { .. })
    }

    pub fn is_down(&self) -> bool {
        self.is_on_map() && matches!(self.life, Life::Down { .. })
    }

    /// Still standing, on a third of their health or less.
    pub fn is_low_on_health(&self) -> bool {
        self.life == Life::Standing && self.health <= self.max_health / 3
    }

    pub fn has_effect(&self, wanted: Effect) -> bool {
        self.effects.iter().any(|&(effect, _)| effect == wanted)
    }

    pub(super) fn is_out_of_ammo(&self) -> bool {
        self.max_ammo > 0 && self.ammo == 0
    }

    pub(super) fn has_free_slot(&self) -> bool {
        self.items.contains(&None)
    }

    pub fn has_room_for(&self, loot: Loot) -> bool {
        match loot {
            Loot::Coal => self.coal < self.max_coal(),
            Loot::Ore => true,
            Loot::Key => !self.has_key,
            Loot::Item(_) => self.has_free_slot(),
        }
    }

    pub(super) fn add_item(&mut self, item: Item) {
        if let Some(slot) = self.items.iter_mut().find(|slot| slot.is_none()) {
            *slot = Some(item);
        }
    }
}
