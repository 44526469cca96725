//! The move by which each boss uses the cart, the fire or the ground, and the crew's answer to it.

use super::World;
use super::state::AttackKind;
use crate::game::movement::WalkGrid;
use crate::game::{
    AttackArea, BossWeakness, Dir, FlashLook, GameEventKind, Incident, Loot, Objective, PatchKind, Pos, SiteKind,
    Throttle, seconds,
};

const BORE_TILES: usize = 8;
/// Long enough to run to the cart and stoke it.
const BORE_NOTICE: u32 = seconds(3);
const BUTT_NOTICE: u32 = 30;
const BUTT_METRES: u16 = 6;
const FROST_LASTS: u32 = seconds(11);
const EGGS_HATCH_AFTER: u32 = seconds(18);
const SPILT_PERCENT: u32 = 14;
/// Coal within this many tiles of the cart counts as spilt, and no more is spilt while there is this much.
const SPILT_WITHIN: u8 = 9;
const MOST_SPILT: usize = 4;

impl World {
    /// The index of the boss, if it has this weakness.
    fn boss_weak_to(&self, weakness: BossWeakness) -> Option<usize> {
        self.enemies.iter().position(|enemy| enemy.is_alive() && enemy.kind.weakness() == Some(weakness))
    }

    fn use_weakness(&mut self, enemy_index: usize, percent: u32, daze_seconds: u32) {
        let event = GameEventKind::BossStaggered { enemy: self.enemies[enemy_index].kind };
        self.stagger_boss(enemy_index, percent, daze_seconds, event);
    }

    /// Whether a boss stays where it is: under the floor, or on the rail with the cart knocked back.
    pub(super) fn holds_its_ground(&self, enemy_index: usize) -> bool {
        let boss = &self.enemies[enemy_index];
        let blocks_rail = boss.kind.weakness() == Some(BossWeakness::Ram) && self.view.is_guardian(boss.id);
        boss.is_burrowed || blocks_rail && !self.is_at_end()
    }

    /// Points to where the crew can use the boss's weakness. Nobody is sent out to a boss in the dark.
    pub(super) fn boss_objective(&self) -> Option<(Objective, Option<Pos>)> {
        let (boss, cart) = (self.guardian()?, self.view.cart.pos);
        let frost = self.view.patches.iter().filter(|patch| patch.kind == PatchKind::Frost).map(|patch| patch.pos);
        let is_carried = self.view.heroes.iter().any(|hero| hero.is_chooser() && hero.can_act() && hero.coal > 0);
        let place = match boss.kind.weakness() {
            Some(BossWeakness::Coal) if !is_carried && let Some(lump) = self.spilt_coal().next() => {
                return Some((Objective::FetchCoal, Some(lump)));
            }
            Some(BossWeakness::Coal) if is_carried => Some(cart),
            Some(BossWeakness::Ram) if !self.is_at_end() => Some(cart),
            Some(BossWeakness::Frost) => frost.min_by_key(|pos| pos.distance_squared(boss.pos)),
            _ => None,
        };
        Some((Objective::SlayBoss, place.or(Some(if self.view.is_dark(boss.pos) { cart } else { boss.pos }))))
    }

    pub(super) fn bore(&mut self, enemy_index: usize, grid: &WalkGrid) {
        let (now, cart) = (self.now(), self.view.cart.pos);
        let run_ups = Dir::ALL.map(|dir| grid.run(cart, dir).take(BORE_TILES + 1).last().unwrap_or(cart));
        let longest = run_ups.iter().map(|pos| pos.steps_to(cart)).max();
        let run_ups: Vec<_> = run_ups.into_iter().filter(|pos| Some(pos.steps_to(cart)) == longest).collect();
        let from = self.rng.pick(&run_ups).unwrap_or(cart);
        let borer = &mut self.enemies[enemy_index];
        (borer.pos, borer.is_burrowed) = (from, true);
        (borer.acts_at, borer.special_at) = (now + BORE_NOTICE + 1, now + BORE_NOTICE + seconds(4));
        let by = borer.id;
        self.telegraph(AttackArea::Lane { from, to: cart, half_width: 1 }, BORE_NOTICE, AttackKind::Bore { by });
    }

    /// Ends the Rail Borer's charge. Returns whether a stoked fire turned it, so that it hurts nobody.
    pub(super) fn end_bore(&mut self, enemy_index: usize) -> bool {
        let (cart, is_scalded) = (self.view.cart.pos, self.is_stoked());
        let beside = self.spot_beside(cart);
        (self.enemies[enemy_index].pos, self.enemies[enemy_index].is_burrowed) = (beside, false);
        if is_scalded {
            self.stagger_boss(enemy_index, 5, 4, GameEventKind::BossScalded);
            self.reset_throttle();
            self.flash(FlashLook::Blast, cart, 4, None);
        }
        is_scalded
    }

    pub(super) fn drink(&mut self, enemy_index: usize) {
        let is_starved = self.throttle() == Throttle::Banked || self.cart_state.fuel.is_out();
        let (now, queen) = (self.now(), &mut self.enemies[enemy_index]);
        if is_starved {
            return queen.daze(now + seconds(1));
        }
        queen.health = queen.health.saturating_add(queen.max_health / 60).min(queen.max_health);
        let pos = queen.pos;
        self.cart_state.fuel.take_percent(2);
        self.flash(FlashLook::Mend, pos, 3, None);
    }

    pub(super) fn butt(&mut self, enemy_index: usize) {
        let (now, to, is_at_end) = (self.now(), self.view.cart.pos, self.is_at_end());
        let ox = &mut self.enemies[enemy_index];
        if is_at_end && self.view.is_guardian(ox.id) {
            let (by, from) = (ox.id, ox.pos);
            ox.acts_at = now + BUTT_NOTICE + 1;
            self.telegraph(AttackArea::Lane { from, to, half_width: 1 }, BUTT_NOTICE, AttackKind::Butt { by });
        }
    }

    /// The Iron Ox takes the cart's place on the rail.
    pub(super) fn end_butt(&mut self, enemy_index: usize) {
        self.enemies[enemy_index].pos = self.view.cart.pos;
        self.knock_cart_back(BUTT_METRES);
        self.emit_incident(Incident::CartButted);
    }

    /// The cart has rolled a metre in a boss's fight.
    pub(super) fn ram_boss(&mut self) {
        self.cart_state.moved_at = self.now();
        if let Some(ox) = self.boss_weak_to(BossWeakness::Ram).filter(|_| self.is_at_end()) {
            let cart = self.view.cart.pos;
            (self.enemies[ox].pos, self.enemies[ox].turn) = (self.spot_near(cart, 3), 0);
            self.flash(FlashLook::Blast, cart, 3, None);
            self.use_weakness(ox, 6, 5);
        }
    }

    pub(super) fn drip(&mut self) {
        let pos = self.spot_near(self.view.cart.pos, 4);
        self.leave_patch_for(FROST_LASTS, PatchKind::Frost, pos, None);
    }

    pub(super) fn dig(&mut self, enemy_index: usize) {
        (0..self.sites_for_crew()).for_each(|_| _ = self.place_site(SiteKind::Egg, 0, 7));
        let (now, mother) = (self.now(), &mut self.enemies[enemy_index]);
        (mother.is_burrowed, mother.burning, mother.surfaces_at) = (true, None, Some(now + EGGS_HATCH_AFTER));
    }

    /// The Grub Mother comes up stunned once her eggs are smashed, and unhurt when they hatch.
    pub(super) fn update_eggs(&mut self) {
        let Some(index) = self.boss_weak_to(BossWeakness::Eggs) else { return };
        let (now, eggs) = (self.now(), self.sites_of(SiteKind::Egg).collect::<Vec<_>>());
        if self.enemies[index].surfaces_at.take_if(|at| *at <= now || eggs.is_empty()).is_none() {
            return;
        }
        self.enemies[index].is_burrowed = false;
        self.remove_sites(|site| site.kind == SiteKind::Egg);
        eggs.iter().for_each(|egg| self.spawn_nest(egg.pos));
        if eggs.is_empty() {
            self.use_weakness(index, 4, 4);
        } else {
            self.emit_incident(Incident::EggsHatched);
        }
    }

    fn spilt_coal(&self) -> impl Iterator<Item = Pos> {
        let lumps = self.view.pickups.iter().filter(|pickup| pickup.loot == Loot::Coal).map(|pickup| pickup.pos);
        lumps.filter(|pos| pos.is_within(SPILT_WITHIN, self.view.cart.pos))
    }

    pub(super) fn spill(&mut self) {
        self.cart_state.fuel.take_percent(SPILT_PERCENT);
        self.flash(FlashLook::Coal, self.view.cart.pos, 3, None);
        if self.spilt_coal().count() < MOST_SPILT {
            let pos = self.spot_near(self.view.cart.pos, 6);
            self.drop_loot(Loot::Coal, pos);
        }
    }

    /// Coal has gone on the fire, and its flare burns the Coal Glutton.
    pub(super) fn scorch_boss(&mut self, lumps: u8) {
        if let Some(glutton) = self.boss_weak_to(BossWeakness::Coal) {
            self.flash(FlashLook::Fire, self.view.cart.pos, 6, None);
            self.use_weakness(glutton, 4 * u32::from(lumps), 2);
        }
    }
}
