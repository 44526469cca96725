//! Sites that appear during play: geodes, and what a job or a boss sets out.

use super::World;
use super::state::HiddenSite;
use crate::game::{GameEventKind, Pos, Site, SiteKind, Tile};

const TRIES: usize = 80;
/// Sites keep this far apart, so that the interact key means only one of them.
const APART: u16 = 6;

impl World {
    /// Puts a site near the rail `ahead` metres on, about `off` tiles to its side, and where the crew can walk.
    pub(super) fn place_site(&mut self, kind: SiteKind, ahead: u8, off: u8) -> Option<Pos> {
        let (route, metres) = (&self.cart_state.route, usize::from(self.view.cart.metres));
        let rail = &route[metres.saturating_sub(20)..route.len().min(metres + 40)];
        let turn_off = self.rail_ahead(ahead.into()).or(route.last().copied())?;
        let tries: Vec<_> = (0..TRIES).map(|_| self.rng.near(turn_off, off + 1)).collect();
        let worth = |pos: Pos| {
            let walk = self.cart_distances.steps(pos).filter(|&steps| steps <= ahead + 2 * off + 2)?;
            let unused = self.sites.iter().filter(|site| !site.is_used);
            let gap = unused.map(|site| site.pos.steps_to(pos)).min().unwrap_or(u16::MAX);
            let aside = rail.iter().map(|tile| tile.steps_to(pos)).min()?.min(off.into());
            let fits = self.terrain().tile(pos) == Tile::Floor && gap >= APART;
            fits.then(|| 2 * aside + gap.min(2 * u16::from(off)) + u16::from(walk.min(off)))
        };
        let (_, pos) = tries.into_iter().filter_map(|pos| Some((worth(pos)?, pos))).max()?;
        let is_first = self.sites_of(kind).next().is_none();
        let site = Site { id: self.new_id(), kind, pos, is_used: false };
        self.sites.0.push(HiddenSite {
            site,
            turn_off,
            reached: Some((self.metres_hauled, self.now())),
            was_begun: false,
        });
        self.view.sites.push(site);
        if is_first {
            self.emit(GameEventKind::SiteSeen { site: kind });
        }
        Some(pos)
    }

    /// Those of this kind that have yet to be worked.
    pub(super) fn sites_of(&self, kind: SiteKind) -> impl Iterator<Item = Site> {
        self.sites.iter().filter(move |site| site.kind == kind && !site.is_used)
    }

    pub(super) fn remove_sites(&mut self, is_gone: impl Fn(Site) -> bool) {
        self.sites.0.retain(|hidden| !is_gone(hidden.site));
        self.view.sites.retain(|&site| !is_gone(site));
    }

    /// How many beacons or eggs to set out, so that a larger crew has to split up more.
    pub(super) fn sites_for_crew(&self) -> usize {
        2 + self.crew_size() / 3
    }
}
