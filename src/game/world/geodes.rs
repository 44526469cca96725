//! The picks that come with time: one as the run opens, and then a geode about every minute.

use super::World;
use super::state::{HiddenSite, RelicPool};
use crate::game::{GameTime, Phase, SiteKind, seconds};

const FIRST_GEODE: u32 = seconds(55);
const BETWEEN_GEODES: u32 = seconds(66);
/// After this a geode crumbles, unless a hero is at it.
const GEODE_LASTS: u32 = seconds(40);
const DEFENDERS: u32 = 3;

impl World {
    pub(super) fn update_geodes(&mut self) {
        self.crumble_geodes();
        let now = self.now();
        if self.director.is_off() || self.is_training() || now < self.geode_at {
            return;
        }
        if self.geode_at == GameTime::default() {
            self.geode_at = now + FIRST_GEODE;
            return self.offer_relics(RelicPool::Plain);
        }
        // A cart that the crew leaves standing draws none, so that waiting earns nothing.
        let is_due = self.phase() == Phase::Hauling && self.guardian().is_none() && !self.is_at_end();
        if is_due
            && (self.view.cart.rolling || self.view.mine.hold.is_some())
            && let Some(pos) = self.place_site(SiteKind::Geode, 6, 8)
        {
            self.geode_at = now + BETWEEN_GEODES;
            let count = self.spawn_count(DEFENDERS);
            self.spawn_group(pos, count);
        }
    }

    fn crumble_geodes(&mut self) {
        let is_old =
            |hidden: &&HiddenSite| hidden.reached.is_some_and(|(_, fell)| fell.until(self.now()) > GEODE_LASTS);
        let is_at = |pos| self.view.heroes.iter().any(|hero| hero.can_help() && hero.pos.is_within(4, pos));
        let mut old = self.sites.0.iter().filter(is_old).map(|hidden| hidden.site);
        let lost = old.find(|site| site.kind == SiteKind::Geode && !is_at(site.pos));
        self.remove_sites(|site| Some(site) == lost);
    }
}
