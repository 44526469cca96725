//! Ground that matters in a fight: oil, gas, the crew's fire and frost, and what water and embers do to enemies.

use super::World;
use super::damage::Blow;
use super::state::AttackKind;
use crate::game::{
    AttackArea, DamageOrigin, EnemyStatus, Guard, PATCH_RADIUS, Patch, PatchKind, Pos, SeatId, Throttle, Tile, seconds,
};

const OIL_SLICKS: u32 = 4;
/// Patches lie no nearer to the start than this many metres of rail.
const CLEAR_METRES: usize = 45;
const SEEN_WITHIN: u16 = 14;
const FORGOTTEN_BEYOND: u16 = 40;
const MAX_PATCHES: usize = 24;
const LASTS: u32 = seconds(6);
/// What light takes from a shade twice a second, in percent of its health.
const SHADE_BURN_PERCENT: u32 = 6;

impl World {
    pub(super) fn lay_out_patches(&mut self) {
        let (map, mut rng) = (self.map().clone(), self.gallery_rng("patches"));
        let rail: Vec<_> = map.layout().rail.main_line().skip(CLEAR_METRES).collect();
        let gas = if self.map_index() == 0 { 0 } else { self.twist().gas };
        self.unseen_patches.clear();
        self.view.patches.clear();
        for (kind, clusters, size) in [(PatchKind::Oil, OIL_SLICKS, 3), (PatchKind::Gas, gas, 1)] {
            for centre in (0..clusters).filter_map(|_| rng.pick(&rail)).collect::<Vec<_>>() {
                let places: Vec<_> = (0..12).map(|_| rng.near(centre, 2)).collect();
                for pos in places.into_iter().filter(|&pos| map.terrain().tile(pos) == Tile::Floor).take(size) {
                    let id = self.new_id();
                    self.unseen_patches.push(Patch { id, kind, pos, until: None, owner: None });
                }
            }
        }
    }

    pub(super) fn leave_patch(&mut self, kind: PatchKind, pos: Pos, owner: Option<SeatId>) {
        self.leave_patch_for(LASTS, kind, pos, owner);
    }

    pub(super) fn leave_patch_for(&mut self, ticks: u32, kind: PatchKind, pos: Pos, owner: Option<SeatId>) {
        let (id, until) = (self.new_id(), Some(self.now() + ticks));
        if self.view.patches.len() < MAX_PATCHES {
            self.view.patches.push(Patch { id, kind, pos, until, owner });
        }
    }

    /// Sets off the oil and gas that touch a disc.
    pub(super) fn light_patches(&mut self, centre: Pos, radius: u8, by: Option<SeatId>) {
        let until = Some(self.now() + 2 * LASTS);
        let touches = |patch: &Patch| patch.pos.is_within(radius.saturating_add(PATCH_RADIUS), centre);
        for oil in self.view.patches.iter_mut().filter(|patch| patch.kind == PatchKind::Oil && touches(patch)) {
            (oil.kind, oil.until, oil.owner) = (PatchKind::Fire, until, by);
        }
        let gas: Vec<_> =
            self.view.patches.extract_if(.., |patch| patch.kind == PatchKind::Gas && touches(patch)).collect();
        gas.into_iter().for_each(|gas| self.explode_gas(gas));
    }

    fn explode_gas(&mut self, gas: Patch) {
        self.telegraph(AttackArea::Disc { centre: gas.pos, radius: 3 }, 30, AttackKind::Gas);
    }

    /// A surge chills the enemies in its way.
    pub(super) fn drench(&mut self, area: AttackArea) {
        for enemy_index in 0..self.enemies.len() {
            if area.contains(self.enemies[enemy_index].pos) {
                self.afflict(enemy_index, EnemyStatus::Chilled, None);
            }
        }
    }

    pub(super) fn update_patches(&mut self) {
        let (now, cart) = (self.now(), self.view.cart.pos);
        let has_flame = self.throttle() != Throttle::Banked && !self.cart_state.fuel.is_out();
        for patch in self.unseen_patches.extract_if(.., |patch| patch.pos.steps_to(cart) <= SEEN_WITHIN) {
            self.view.patches.insert(self.view.patches.partition_point(|other| other.id < patch.id), patch);
        }
        self.view
            .patches
            .retain(|patch| patch.until.map_or(patch.pos.steps_to(cart) <= FORGOTTEN_BEYOND, |until| now < until));
        let is_lit = |patch: &mut Patch| has_flame && patch.kind == PatchKind::Gas && patch.pos.is_within(2, cart);
        let lit: Vec<_> = self.view.patches.extract_if(.., is_lit).collect();
        // The fires are listed before any oil is lit, so that fire spreads by one patch at a time.
        let fires = self.view.patches.iter().filter(|patch| patch.kind == PatchKind::Fire);
        let fires: Vec<_> = fires.map(|fire| (fire.pos, fire.owner)).collect();
        lit.into_iter().for_each(|gas| self.explode_gas(gas));
        fires.into_iter().for_each(|(pos, owner)| self.light_patches(pos, PATCH_RADIUS + 1, owner));
        (0..self.enemies.len()).for_each(|enemy_index| self.touch_ground(enemy_index));
    }

    fn touch_ground(&mut self, enemy_index: usize) {
        let enemy = &self.enemies[enemy_index];
        let (pos, burning, max_health) = (enemy.pos, enemy.burning, enemy.max_health);
        if enemy.kind.row().guard == Guard::Shade {
            let amount = max_health / 100 * SHADE_BURN_PERCENT + 1;
            self.hurt_enemy(enemy_index, Blow { origin: DamageOrigin::Burning, ..Blow::by(None, amount) });
        }
        match self.terrain().tile(pos) {
            Tile::Water => self.afflict(enemy_index, EnemyStatus::Chilled, None),
            Tile::Embers => self.afflict(enemy_index, EnemyStatus::Burning, None),
            _ => {}
        }
        let underfoot: Vec<_> =
            self.view.patches.iter().filter(|patch| patch.pos.is_within(PATCH_RADIUS, pos)).copied().collect();
        for patch in underfoot {
            match (patch.kind, burning) {
                (PatchKind::Fire, _) => self.afflict(enemy_index, EnemyStatus::Burning, patch.owner),
                (PatchKind::Frost, _) => self.afflict(enemy_index, EnemyStatus::Chilled, patch.owner),
                (PatchKind::Oil | PatchKind::Gas, Some((_, by))) => self.light_patches(pos, 0, by),
                (PatchKind::Oil | PatchKind::Gas, None) => {}
            }
        }
    }
}
