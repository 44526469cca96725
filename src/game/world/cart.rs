//! The cart: rolling, burning and breaking.

use serde::{Deserialize, Serialize};

use super::World;
use super::director::MERCY_FOR_A_SEGMENT;
use crate::game::{Cart, FixtureKind, GameEventKind, GameTime, Hero, Lesson, Phase, Pos, REACH, Upgrade, seconds};

const SEGMENT_HEALTH: u16 = 200;
pub const SEGMENTS: u8 = 3;
/// The fire is measured in the ticks that it has left to burn.
pub const FIRE_PER_PERCENT: u32 = 38;
const FULL_FIRE: u32 = 100 * FIRE_PER_PERCENT;
const LUMP_PERCENT: u32 = 16;
pub const LOW_COAL_PERCENT: u8 = 30;
const CAMP_COAL_PERCENT: u32 = 70;
/// Millimetres a tick with the whole crew pushing, by its size. A small crew stops more, so its cart is lighter.
const FULL_SPEED: [u32; 8] = [66, 49, 45, 44, 43, 42, 41, 40];
const JUNCTION_WAIT: u32 = seconds(8);
/// One idle player must not end the run.
const STALLS_AFTER: u32 = seconds(45);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Haul {
    /// From the start of this map to its end, by the tracks chosen so far.
    pub route: Vec<Pos>,
    long_ways: Vec<Pos>,
    millimetres: u16,
    unreported_metres: u16,
    fire: u32,
    warned_of_coal: bool,
    pub moved_at: GameTime,
}

impl Haul {
    pub fn new() -> Self {
        Self {
            route: Vec::new(),
            long_ways: Vec::new(),
            millimetres: 0,
            unreported_metres: 0,
            fire: FULL_FIRE,
            warned_of_coal: false,
            moved_at: GameTime::default(),
        }
    }

    pub fn burn(&mut self, ticks: u32) {
        self.fire = self.fire.saturating_sub(ticks);
    }

    pub fn set_coal(&mut self, percent: u8) {
        self.fire = (u32::from(percent) * FIRE_PER_PERCENT).min(FULL_FIRE);
    }
}

impl Cart {
    pub fn is_low_on_coal(&self) -> bool {
        self.coal_percent < LOW_COAL_PERCENT
    }

    pub(super) fn new() -> Self {
        Self {
            pos: Pos::default(),
            metres: 0,
            route_metres: 0,
            health: SEGMENT_HEALTH * u16::from(SEGMENTS),
            segment_health: SEGMENT_HEALTH,
            segments: SEGMENTS,
            coal_percent: 100,
            light: 0,
            rolling: false,
            stalled: false,
            leaves_at: None,
            ore: 0,
            stash: Vec::new(),
        }
    }

    /// The most that repairs can restore: a broken segment stays broken.
    pub fn max_health(&self) -> u16 {
        self.segment_health.saturating_mul(self.segments.into())
    }

    /// What there is to repair.
    pub(in crate::game) fn damage(&self) -> u16 {
        self.max_health().saturating_sub(self.health)
    }

    pub(super) fn mend(&mut self, amount: u16) {
        self.health = self.health.saturating_add(amount).min(self.max_health());
    }
}

impl World {
    pub(super) fn lay_rail(&mut self) {
        self.haul = Haul { fire: self.haul.fire, moved_at: self.now(), ..Haul::new() };
        (self.scene.cart.metres, self.scene.cart.leaves_at) = (0, None);
        self.plot_route();
    }

    fn plot_route(&mut self) {
        self.haul.route = self.map().layout().rail.route(|junction| self.haul.long_ways.contains(&junction));
        self.scene.cart.route_metres = u16::try_from(self.haul.route.len() - 1).unwrap_or(u16::MAX);
        self.scene.cart.pos = self.rail_ahead(0).unwrap_or(self.scene.cart.pos);
    }

    pub(super) fn rail_ahead(&self, metres: usize) -> Option<Pos> {
        self.haul.route.get(usize::from(self.scene.cart.metres) + metres).copied()
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.scene.cart.metres >= self.scene.cart.route_metres
    }

    /// The shut gate or rubble that the cart stands before.
    pub(super) fn obstacle(&self) -> Option<(FixtureKind, Pos)> {
        let next = self.rail_ahead(1)?;
        let fixture = self.scene.fixtures.iter().find(|fixture| fixture.pos == next && fixture.kind.blocks())?;
        Some((fixture.kind, next))
    }

    pub(super) fn run_cart(&mut self) {
        let (burn, tick) = (self.map().layout().burn, self.now().0 % 100);
        self.haul.burn((tick + 1) * burn / 100 - tick * burn / 100);
        let is_low = self.scene.cart.is_low_on_coal();
        if !std::mem::replace(&mut self.haul.warned_of_coal, is_low) && is_low {
            self.report(GameEventKind::CoalLow);
        }
        if self.scene.cart.leaves_at.is_some_and(|leaves_at| self.now() >= leaves_at) {
            self.leave_junction();
        }
        let speed = self.cart_speed();
        if speed == 0 {
            return self.stop_cart();
        }
        self.scene.cart.rolling = true;
        self.haul.millimetres = self.haul.millimetres.saturating_add(speed as u16);
        if self.haul.millimetres >= 1000 {
            self.haul.millimetres %= 1000;
            self.roll_a_metre();
        }
    }

    fn cart_speed(&self) -> u32 {
        let cart = &self.scene.cart;
        let pushes = |hero: &&Hero| hero.can_help() && hero.pos.is_within(REACH, cart.pos);
        let shoulders: u32 =
            self.scene.heroes.iter().filter(pushes).map(|hero| 1 + u32::from(hero.rank(Upgrade::Shoulder))).sum();
        let waits = cart.leaves_at.is_some() || self.lesson().is_some();
        if shoulders == 0 || waits || self.is_at_end() || self.obstacle().is_some() {
            return 0;
        }
        let crew = self.crew_size().clamp(1, FULL_SPEED.len());
        let wanted = crew.min(4) as u32;
        let speed = FULL_SPEED[crew - 1] * (60 + 40 * shoulders.min(wanted + 1) / wanted) / 100;
        if self.haul.fire == 0 { speed * 3 / 4 } else { speed }
    }

    pub(super) fn stop_cart(&mut self) {
        self.scene.cart.rolling = false;
        self.report_distance();
    }

    fn report_distance(&mut self) {
        let metres = std::mem::take(&mut self.haul.unreported_metres);
        if metres > 0 {
            self.report(GameEventKind::CartRolled { metres });
        }
    }

    pub(super) fn roll_a_metre(&mut self) {
        let Some(pos) = self.rail_ahead(1).filter(|_| !self.is_at_end()) else { return };
        self.scene.cart.pos = pos;
        self.scene.cart.metres += 1;
        self.metres_hauled = self.metres_hauled.saturating_add(1);
        self.haul.moved_at = self.now();
        self.haul.unreported_metres = self.haul.unreported_metres.saturating_add(1);
        if self.haul.unreported_metres >= 10 {
            self.report_distance();
        }
        self.read_signs();
        let now = self.now();
        match self.scene.fixtures.iter_mut().find(|fixture| fixture.pos == pos).map(|fixture| &mut fixture.kind) {
            Some(FixtureKind::Switch { .. }) => self.scene.cart.leaves_at = Some(now + JUNCTION_WAIT),
            Some(FixtureKind::Checkpoint { passed }) => {
                *passed = true;
                let named = self.map().layout().checkpoints.iter().find(|(at, _)| *at == pos);
                self.report(GameEventKind::CheckpointPassed {
                    name: named.map(|(_, name)| name.clone()).unwrap_or_default(),
                });
                self.rally();
            }
            _ => {}
        }
        if self.is_at_end() && self.phase() == Phase::Hauling {
            if self.is_last_map() { self.rally() } else { self.make_camp() }
        }
    }

    pub(super) fn switch_track(&mut self) {
        let junction = self.scene.cart.pos;
        let is_long = self.haul.long_ways.pop_if(|long_way| *long_way == junction).is_none();
        self.haul.long_ways.extend(is_long.then_some(junction));
        for fixture in self.scene.fixtures.iter_mut().filter(|fixture| fixture.pos == junction) {
            if let FixtureKind::Switch { long_way } = &mut fixture.kind {
                *long_way = is_long;
            }
        }
        self.plot_route();
    }

    pub(super) fn leave_junction(&mut self) {
        self.scene.cart.leaves_at = None;
        let long_way = self.haul.long_ways.contains(&self.scene.cart.pos);
        self.report(GameEventKind::TrackChosen { long_way });
        if !long_way {
            self.director.provoke(self.now());
        }
    }

    pub(super) fn deliver_coal(&mut self, h: usize) {
        let hero = &mut self.scene.heroes[h];
        // What would not fit stays in the hero's sack for later.
        let lump = LUMP_PERCENT * FIRE_PER_PERCENT;
        let room = (FULL_FIRE.saturating_sub(self.haul.fire) + lump * 3 / 4) / lump;
        let lumps = hero.coal.min(room as u8);
        if lumps > 0 {
            hero.coal -= lumps;
            hero.tally.coal = hero.tally.coal.saturating_add(lumps.into());
            self.haul.fire = (self.haul.fire + u32::from(lumps) * lump).min(FULL_FIRE);
            self.report_of(h, GameEventKind::CoalDelivered { lumps }, None);
            self.practise(h, Lesson::Coal);
        }
    }

    pub(super) fn service_cart(&mut self) {
        self.scene.cart.mend(u16::MAX);
        self.haul.fire = self.haul.fire.max(CAMP_COAL_PERCENT * FIRE_PER_PERCENT);
    }

    pub(super) fn hurt_cart(&mut self, damage: u32) {
        let damage = damage * self.scene.progress.difficulty.damage_percent() / 100;
        self.set_cart_health(self.scene.cart.health.saturating_sub(damage.max(1) as u16));
    }

    pub(super) fn set_cart_health(&mut self, health: u16) {
        let cart = &mut self.scene.cart;
        cart.health = health.min(cart.max_health());
        let left = cart.health.div_ceil(SEGMENT_HEALTH) as u8;
        if left < std::mem::replace(&mut cart.segments, left) {
            self.report(GameEventKind::SegmentBroke { left });
            self.director.relent(MERCY_FOR_A_SEGMENT);
        }
    }

    pub(super) fn show_cart(&mut self) {
        let is_smothered = self.is_fire_smothered();
        let stalled = self.phase() == Phase::Hauling && self.haul.moved_at.until(self.now()) > STALLS_AFTER;
        let cart = &mut self.scene.cart;
        cart.stalled = stalled;
        cart.coal_percent = self.haul.fire.min(FULL_FIRE).div_ceil(FIRE_PER_PERCENT) as u8;
        let light = if cart.coal_percent == 0 { 1 } else { 4 + cart.coal_percent.min(60) / 10 };
        cart.light = if is_smothered { light.div_ceil(2) } else { light };
    }
}
