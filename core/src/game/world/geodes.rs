//! The picks that come with time: one as the run opens, and then a geode about every minute.

use super::World;
use super::state::{HiddenSite, RelicPool};
use crate::game::{Incident, Phase, SiteKind, seconds};

/// After this a geode crumbles, unless a hero is at it.
const GEODE_LASTS: u32 = seconds(40);
const DEFENDERS: u32 = 3;

impl World {
    pub(super) fn update_geodes(&mut self) {
        self.crumble_geodes();
        if self.director.is_off() || self.is_training() {
            return;
        }
        (0..self.geodes.take_free_picks()).for_each(|_| self.offer_relics(RelicPool::Plain));
        let is_hauling = self.phase() == Phase::Hauling && self.guardian().is_none() && !self.is_at_end();
        if is_hauling
            && self.geodes.is_due(self.now(), self.metres_hauled)
            && let Some(pos) = self.place_site(SiteKind::Geode, 6, 8)
        {
            self.geodes.note_fall(self.now(), self.metres_hauled);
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
        if let Some(lost) = lost {
            self.remove_sites(|site| site == lost);
            self.emit_incident(Incident::GeodeCrumbled);
        }
    }
}
