//! Sites: where they lie, when one is suggested, and what working it does.

use strum::IntoEnumIterator;

use super::World;
use super::state::{DistanceMap, Fuel, HiddenSite, RelicPool};
use super::tasks::WORK_REACH;
use crate::game::map::SpawnSiteKind;
use crate::game::{
    EnemyRank, Flash, FlashLook, GameEventKind, Hero, Job, Pos, SeededRng, Site, SiteEffect, SiteKind, is_running_late,
    seconds,
};

/// A map's other places for items keep their items.
const MAX_SITES: usize = 12;
const GLIMPSED_WITHIN: u8 = 11;
/// A site is suggested from this many metres before its turn-off, and for this many after.
const NOTICE_METRES: usize = 5;
const SUGGESTED_METRES: u16 = 18;
/// It stays suggested this long for someone who is on their way to it.
const SUGGESTED_TICKS: u32 = seconds(50);
const SHORT_HANDED_TIMES: u32 = 4;
const DEFENDERS: u32 = 8;
const MAX_MINERS: u8 = 4;

impl World {
    /// The first site of a run is a cache. After that, the site farthest from the rail gives relics. Returns the
    /// map's places for items that became sites.
    pub(super) fn lay_out_sites(&mut self) -> Vec<Pos> {
        let map = self.map().clone();
        let rail: Vec<_> = map.layout().rail.main_line().collect();
        let marks = map.layout().sites.iter().filter(|(_, kind)| *kind == SpawnSiteKind::Item).take(MAX_SITES);
        let nearest_rail = |&(pos, _): &(Pos, _)| {
            let distances = DistanceMap::around(pos, map.terrain(), &[]);
            let walks = rail.iter().enumerate().filter_map(|(metre, &tile)| Some((distances.steps(tile)?, metre)));
            walks.min().map(|(steps, metre)| (steps, metre, pos))
        };
        let mut places: Vec<_> = marks.filter_map(nearest_rail).collect();
        places.sort_by_key(|&(steps, ..)| std::cmp::Reverse(steps));
        let earliest =
            places.iter().map(|&(steps, metre, pos)| (metre, steps, pos)).min().filter(|_| self.map_index() == 0);
        let mut kinds = self.site_kinds(self.gallery_rng("sites"));
        self.sites.0.clear();
        self.view.sites.clear();
        for &(steps, metre, pos) in &places {
            let kind = if Some((metre, steps, pos)) == earliest {
                SiteKind::Cache
            } else {
                kinds.next().unwrap_or(SiteKind::Seam)
            };
            let site = Site { id: self.new_id(), kind, pos, is_used: false };
            self.sites.0.push(HiddenSite { site, turn_off: rail[metre], reached: None, was_begun: false });
        }
        places.into_iter().map(|(.., pos)| pos).collect()
    }

    /// The kinds for this gallery, richest first.
    fn site_kinds(&self, mut rng: SeededRng) -> impl Iterator<Item = SiteKind> + use<> {
        let (mut rich, mut rest): (Vec<_>, Vec<_>) = SiteKind::iter()
            .filter(|&kind| kind != SiteKind::Cache && !kind.is_passing())
            .partition(|kind| kind.gives_relics());
        // There is no camp after the last gallery, to spend ore at.
        let is_only_ore = |kind: &SiteKind| matches!(kind.row().gives, [SiteEffect::Ore(_)]);
        rest.retain(|kind| !self.is_last_map() || !is_only_ore(kind));
        rng.draw(&mut rich).into_iter().chain(std::iter::from_fn(move || rng.draw(&mut rest)))
    }

    pub(super) fn update_sites(&mut self) {
        for index in 0..self.sites.0.len() {
            let HiddenSite { site, turn_off, reached, .. } = self.sites.0[index];
            let is_coming = (0..=NOTICE_METRES).any(|metres| self.rail_ahead(metres) == Some(turn_off));
            if is_coming && reached.is_none() {
                self.sites.0[index].reached = Some((self.metres_hauled, self.now()));
            }
            let glimpses = |hero: &Hero| hero.can_act() && hero.pos.is_within(GLIMPSED_WITHIN, site.pos);
            if (is_coming || self.view.heroes.iter().any(glimpses)) && self.show_site(site) {
                self.emit(GameEventKind::SiteSeen { site: site.kind });
            }
        }
    }

    /// Puts a site in the view, or brings it up to date there. Returns whether it is new to the view.
    fn show_site(&mut self, site: Site) -> bool {
        match self.view.sites.binary_search_by_key(&site.id, |shown| shown.id) {
            Ok(place) => self.view.sites[place] = site,
            Err(place) => {
                self.view.sites.insert(place, site);
                return true;
            }
        }
        false
    }

    /// The site that the objective points to: one that is near, and that would do the crew some good.
    pub(super) fn suggested_site(&self) -> Option<Site> {
        let is_on_offer = |hidden: &&HiddenSite| {
            let Some((metres, time)) = hidden.reached else { return false };
            if hidden.site.kind.is_passing() {
                return time.until(self.now()) <= SUGGESTED_TICKS;
            }
            let is_bound_there = |hero: &Hero| {
                hero.can_help()
                    && hero.pos.distance_squared(hidden.site.pos) < hero.pos.distance_squared(self.view.cart.pos)
            };
            let is_near = self.metres_hauled.saturating_sub(metres) <= SUGGESTED_METRES;
            let is_in_time = time.until(self.now()) <= SUGGESTED_TICKS;
            !hidden.site.is_used
                && is_in_time
                && (is_near || self.view.heroes.iter().any(is_bound_there))
                && self.is_useful(hidden.site.kind)
        };
        let offered = self.sites.0.iter().filter(is_on_offer);
        offered
            .min_by_key(|hidden| (!hidden.site.kind.gives_relics(), !hidden.site.kind.is_passing(), hidden.reached))
            .map(|hidden| hidden.site)
    }

    fn is_useful(&self, kind: SiteKind) -> bool {
        let cart = &self.view.cart;
        match kind.row().gives.first() {
            // With the roof falling, or no brakes, only a relic is worth a detour.
            _ if !kind.gives_relics() && matches!(self.view.mine.gallery.job, Job::Runaway | Job::Collapse) => false,
            Some(SiteEffect::FillFire) => cart.coal_percent < 70,
            Some(SiteEffect::HealCrew) => {
                self.view.heroes.iter().any(|hero| hero.can_act() && hero.health_percent() < 65)
            }
            Some(SiteEffect::MendCart) => cart.has_broken_segment() || cart.damage() >= 100,
            Some(SiteEffect::Ore(_) | SiteEffect::Miner) => !is_running_late(&self.view),
            _ => true,
        }
    }

    /// The index of the unused site within a worker's reach.
    pub(super) fn site_by(&self, pos: Pos) -> Option<usize> {
        let sites =
            self.sites.iter().enumerate().filter(|(_, site)| !site.is_used && site.pos.is_within(WORK_REACH, pos));
        sites.min_by_key(|(_, site)| site.pos.distance_squared(pos)).map(|(index, _)| index)
    }

    /// How long a site takes. Without the hands of teammates who are away or fallen it takes longer, so that a drop
    /// neither locks a vault nor is a way to open one.
    pub(super) fn work_ticks(&self, kind: SiteKind) -> u32 {
        let helpers = self.view.heroes.iter().filter(|hero| hero.can_help()).count();
        let is_short_handed = helpers < self.crew_size().min(kind.row().hands.into());
        seconds(kind.row().work_seconds) * if is_short_handed { SHORT_HANDED_TIMES } else { 1 }
    }

    pub(super) fn begin_site(&mut self, hero_index: usize) {
        let Some(index) = self.site_by(self.view.heroes[hero_index].pos) else { return };
        if !std::mem::replace(&mut self.sites.0[index].was_begun, true) {
            let site = self.sites.0[index].site;
            site.kind.row().begins.iter().for_each(|&effect| self.apply_site_effect(hero_index, site.pos, effect));
        }
    }

    pub(super) fn finish_site(&mut self, hero_index: usize) {
        let Some(index) = self.site_by(self.view.heroes[hero_index].pos) else { return };
        self.sites.0[index].site.is_used = true;
        let site = self.sites.0[index].site;
        self.show_site(site);
        self.remove_sites(|site| site.is_used && site.kind.is_passing());
        self.view.heroes.iter_mut().for_each(|hero| hero.tally.sites = hero.tally.sites.saturating_add(1));
        self.emit_about(hero_index, GameEventKind::SiteWorked { site: site.kind }, None);
        site.kind.row().gives.iter().for_each(|&effect| self.apply_site_effect(hero_index, site.pos, effect));
        for hero in self.view.heroes.iter_mut().filter(|hero| hero.pos.is_within(2 * WORK_REACH, site.pos)) {
            hero.ammo = hero.max_ammo;
        }
    }

    fn apply_site_effect(&mut self, hero_index: usize, pos: Pos, effect: SiteEffect) {
        let seat = self.view.heroes[hero_index].seat;
        match effect {
            SiteEffect::Relics => self.offer_relics(RelicPool::Plain),
            SiteEffect::CursedRelics => self.offer_relics(RelicPool::Cursed),
            SiteEffect::Ore(ore) => {
                self.add_ore(hero_index, ore * self.twist().ore / 100);
                self.flash(FlashLook::Ore, pos, 1, Some(seat));
            }
            SiteEffect::FillFire => {
                self.cart_state.fuel = Fuel::from_percent(100);
                let reaches = vec![self.view.cart.pos];
                self.show_flash(Flash { seat: Some(seat), reaches, ..self.new_flash(FlashLook::Coal, pos, 0) });
            }
            SiteEffect::HealCrew => {
                for other in 0..self.view.heroes.len() {
                    let hero = &self.view.heroes[other];
                    if hero.health > 0 {
                        self.heal_hero(other, hero.max_health.saturating_sub(hero.health), Some(seat));
                    }
                }
                self.flash(FlashLook::Heal, pos, 3, Some(seat));
            }
            SiteEffect::MendCart => {
                self.mend_segment(hero_index);
                self.view.cart.repair(u16::MAX);
            }
            SiteEffect::Miner => self.view.mine.miners = self.view.mine.miners.min(MAX_MINERS - 1) + 1,
            SiteEffect::HoldRoof(lasts) => self.job.propped_until = self.now() + seconds(lasts),
            SiteEffect::Hush(lull) => self.wake.set_back(seconds(lull)),
            SiteEffect::Blood(percent) => {
                let hero = &mut self.view.heroes[hero_index];
                hero.health -= hero.health / 100 * percent + hero.health % 100 * percent / 100;
            }
            SiteEffect::Defenders | SiteEffect::Elite if self.director.is_off() => {}
            SiteEffect::Defenders => {
                let (origin, count) = (self.spot_near(pos, 8), self.spawn_count(DEFENDERS));
                self.spawn_group(origin, count);
            }
            SiteEffect::Elite => {
                let origin = self.spot_near(pos, 8);
                self.send_one(EnemyRank::Elite, origin);
            }
        }
    }

    /// For staging: changes the kind of the next unused site, shows it, and returns where it is.
    pub(super) fn replace_next_site(&mut self, kind: SiteKind) -> Option<Pos> {
        let route = &self.cart_state.route;
        let unused = self.sites.0.iter_mut().filter(|hidden| !hidden.site.is_used && !hidden.site.kind.is_passing());
        let hidden = unused.min_by_key(|hidden| route.iter().position(|&tile| tile == hidden.turn_off))?;
        hidden.site.kind = kind;
        let site = hidden.site;
        self.show_site(site);
        Some(site.pos)
    }
}
