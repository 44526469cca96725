//! Offering upgrades and picking them.

use strum::IntoEnumIterator;

use super::World;
use crate::game::{GameEventKind, Upgrade};

impl World {
    pub(super) fn offer_upgrades(&mut self, hero_index: usize) {
        let hero = &mut self.view.heroes[hero_index];
        // Offer the upgrades that the hero has least of, preferring those not already on offer. Ties are random.
        let mut pool: Vec<_> = Upgrade::iter()
            .map(|upgrade| {
                let is_offered = hero.offers.iter().flatten().any(|&offered| offered == upgrade);
                (
                    hero.upgrades.iter().filter(|&&held| held == upgrade).count(),
                    is_offered,
                    self.rng.below(1000),
                    upgrade,
                )
            })
            .collect();
        pool.sort_unstable();
        hero.offers.push(std::array::from_fn(|choice| pool[choice].3));
    }

    pub(super) fn pick_upgrade(&mut self, hero_index: usize, choice: u8) {
        let hero = &mut self.view.heroes[hero_index];
        let Some(&upgrade) = hero.offers.first().and_then(|offer| offer.get(usize::from(choice))) else { return };
        hero.offers.remove(0);
        hero.upgrades.push(upgrade);
        let before = hero.max_health;
        hero.recompute_stats();
        if hero.health > 0 {
            hero.heal(hero.max_health.saturating_sub(before));
        }
        self.emit_about(hero_index, GameEventKind::UpgradePicked { upgrade }, None);
    }
}
