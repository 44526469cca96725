//! The next thing for the crew to do, and where.

use super::World;
use super::state::{DistanceMap, InactiveEntity};
use crate::game::{FixtureKind, GateLock, Loot, Objective, Phase, Pos, SiteKind, seconds};

/// A gate becomes the objective this many metres before the cart reaches it.
const GATE_NOTICE: usize = 10;
/// Coal farther than this many steps from the cart is not worth the walk.
const COAL_WALK: u8 = 48;
/// So many enemies, within so many tiles of the cart.
const PACK: usize = 3;
const PACK_WITHIN: u8 = 3;

impl World {
    pub(super) fn update_objective(&mut self) {
        (self.view.progress.objective, self.view.progress.waypoint) = match self.phase() {
            Phase::Lobby => (Objective::GetReady, None),
            Phase::Camp => (Objective::Rest, None),
            Phase::Ended(_) => (Objective::Done, None),
            Phase::Extraction if self.guardian().is_some() => self.hauling_objective(),
            Phase::Extraction if self.now() < self.lift_at => (Objective::HoldOut { until: self.lift_at }, None),
            Phase::Extraction => (Objective::SlayBoss, self.boss().map(|boss| boss.pos)),
            Phase::Hauling => self.hauling_objective(),
        };
    }

    fn hauling_objective(&mut self) -> (Objective, Option<Pos>) {
        let (cart, site) = (&self.view.cart, self.suggested_site());
        let is_pressed = self.view.mine.is_collapse_near() || self.is_cart_in_peril();
        let site = site.filter(|site| site.kind == SiteKind::Prop || !is_pressed);
        if let Some(lesson) = self.lesson() {
            self.lesson_objective(lesson)
        } else if let Some(work) = self.work_objective() {
            work
        } else if let Some(at_boss) = self.boss_objective() {
            at_boss
        } else if self.is_at_end() {
            (Objective::StartExtraction, Some(cart.pos))
        } else if cart.leaves_at.is_some() {
            (Objective::ChooseTrack, Some(cart.pos))
        } else if let Some((FixtureKind::Rubble, pos)) = self.obstacle() {
            (Objective::ClearRail, Some(pos))
        } else if let Some(site) = site.filter(|site| site.kind.gives_relics()) {
            (Objective::Visit { site: site.kind }, Some(site.pos))
        } else if let Some(at_gate) = self.gate_objective() {
            at_gate
        } else if let Some(coal) = self.wanted_coal() {
            (Objective::FetchCoal, Some(coal))
        } else if let Some(site) = site {
            (Objective::Visit { site: site.kind }, Some(site.pos))
        } else {
            (Objective::Haul, None)
        }
    }

    /// A pack is at its last segment, so a detour now may lose the run.
    fn is_cart_in_peril(&self) -> bool {
        let cart = &self.view.cart;
        let at_cart = self.enemies.iter().filter(|enemy| enemy.pos.is_within(PACK_WITHIN, cart.pos));
        cart.segments == 1 && at_cart.count() >= PACK
    }

    /// Of the sites that the job or the boss waits for, it points to the one nearest to a player.
    fn work_objective(&self) -> Option<(Objective, Option<Pos>)> {
        let needed = self.view.sites.iter().filter(|site| !site.is_used && site.kind.is_needed());
        let player = self.view.heroes.iter().find(|hero| hero.is_chooser() && hero.can_act());
        let from = player.map_or(self.view.cart.pos, |hero| hero.pos);
        let site = needed.clone().min_by_key(|site| site.pos.distance_squared(from))?;
        Some((Objective::Work { site: site.kind, left: needed.count() as u8 }, Some(site.pos)))
    }

    fn gate_objective(&self) -> Option<(Objective, Option<Pos>)> {
        let gate = self
            .next_gate()
            .filter(|gate| (1..=GATE_NOTICE).any(|metres| self.rail_ahead(metres) == Some(gate.pos)))?;
        Some(match (gate.lock, self.view.heroes.iter().find(|hero| hero.has_key)) {
            (GateLock::Key, Some(carrier)) => (Objective::BringKey { carrier: carrier.seat }, Some(gate.pos)),
            (GateLock::Key, None) => {
                let key = self.view.pickups.iter().find(|pickup| pickup.loot == Loot::Key);
                (Objective::FindKey, key.map(|key| key.pos))
            }
            (GateLock::Levers, _) => {
                let up = self.view.fixtures.iter().filter(|lever| lever.kind == FixtureKind::Lever { pulled: false });
                let of = gate.openers.len() as u8;
                let pulled = of.saturating_sub(up.clone().count() as u8);
                (Objective::PullLevers { pulled, of }, up.map(|lever| lever.pos).next())
            }
        })
    }

    /// The nearest coal, while the fire is low and nobody is bringing any.
    pub(super) fn wanted_coal(&mut self) -> Option<Pos> {
        let is_on_its_way = self.view.heroes.iter().any(|hero| hero.coal > 0 && hero.can_act());
        if !self.view.cart.is_low_on_coal() || is_on_its_way {
            return None;
        }
        let progress = &self.view.progress;
        let marked = progress.waypoint.filter(|_| progress.objective == Objective::FetchCoal);
        let walk = |pos| self.cart_distances.steps(pos).filter(|&steps| steps <= COAL_WALK);
        let is_there = |pos: &Pos| self.view.pickups.iter().any(|lump| lump.pos == *pos && lump.loot == Loot::Coal);
        let still_good = marked.filter(is_there).filter(|&pos| walk(pos).is_some());
        if still_good.is_some() || marked.is_none() && !self.every(seconds(1)) {
            return still_good;
        }
        let near = self.inactive.pickups_near(self.view.cart.pos, DistanceMap::RADIUS as u16).chain(&self.view.pickups);
        let lumps = near.filter(|pickup| pickup.loot == Loot::Coal);
        let (_, pos) = lumps.filter_map(|lump| Some((walk(lump.pos)?, lump.pos))).min()?;
        let hidden = self.inactive.take(pos, 0, |entity| matches!(entity, InactiveEntity::Pickup(_)));
        self.activate(hidden);
        Some(pos)
    }
}
