//! The cart: its movement, its fire and its health.

use super::World;
use super::director::EASING_PER_SEGMENT;
use super::state::DamagePace;
use super::state::{Fuel, HiddenCartState, add_to};
use crate::game::cart::SEGMENT_HEALTH;
use crate::game::{
    DamageSource, FixtureKind, GameEventKind, Hero, Job, Lesson, Phase, Pos, REACH, Stat, Throttle, seconds,
};

/// What is left of the light while the fire is dead.
const EMBERS_LIGHT: u8 = 3;
const CAMP_COAL_PERCENT: u8 = 70;
/// Millimetres a tick with the whole crew pushing, by the crew's size. Small crews stop more, so theirs is faster.
const FULL_SPEED: [u32; 8] = [87, 49, 45, 44, 42, 40, 39, 37];
const JUNCTION_WAIT: u32 = seconds(8);
/// After this long the cart is [`stalled`](crate::game::Cart::stalled), so that one idle player cannot block the run.
const STALLS_AFTER: u32 = seconds(45);

impl World {
    pub(super) fn reset_cart(&mut self) {
        self.cart_state =
            HiddenCartState { fuel: self.cart_state.fuel, moved_at: self.now(), ..HiddenCartState::new() };
        (self.view.cart.metres, self.view.cart.leaves_at) = (0, None);
        self.plot_route();
    }

    fn plot_route(&mut self) {
        self.cart_state.route =
            self.map().layout().rail.route(|junction| self.cart_state.long_ways.contains(&junction));
        self.view.cart.route_metres = u16::try_from(self.cart_state.route.len() - 1).unwrap_or(u16::MAX);
        self.view.cart.pos = self.rail_ahead(0).unwrap_or(self.view.cart.pos);
    }

    pub(super) fn rail_ahead(&self, metres: usize) -> Option<Pos> {
        self.cart_state.route.get(usize::from(self.view.cart.metres) + metres).copied()
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.view.cart.metres >= self.view.cart.route_metres
    }

    /// The shut gate or rubble that the cart stands before.
    pub(super) fn obstacle(&self) -> Option<(FixtureKind, Pos)> {
        let next = self.rail_ahead(1)?;
        let fixture = self.view.fixtures.iter().find(|fixture| fixture.pos == next && fixture.kind.blocks())?;
        Some((fixture.kind, next))
    }

    pub(super) fn update_cart(&mut self) {
        if !self.phase().is_under_way() {
            return;
        }
        let (burn, tick) = (self.map().layout().burn * self.burn_percent() / 100, self.now().0 % 100);
        let burn = if self.view.mine.is_fire_dead() { 0 } else { burn };
        self.cart_state.fuel.burn((tick + 1) * burn / 100 - tick * burn / 100);
        let is_low = self.view.cart.is_low_on_coal();
        if !std::mem::replace(&mut self.cart_state.warned_of_coal, is_low) && is_low {
            self.emit(GameEventKind::CoalLow);
        }
        if self.view.cart.leaves_at.is_some_and(|leaves_at| self.now() >= leaves_at) {
            self.leave_junction();
        }
        if let Some((FixtureKind::Rubble, pos)) = self.obstacle()
            && (self.view.mine.bonus(Stat::Plough) > 0 || self.view.mine.is_running_away())
        {
            self.remove_rubble(pos);
            self.emit(GameEventKind::RailCleared);
        }
        let speed = self.cart_speed();
        if speed == 0 {
            return self.stop_cart();
        }
        self.view.cart.rolling = true;
        self.cart_state.millimetres = self.cart_state.millimetres.saturating_add(speed as u16);
        if self.cart_state.millimetres >= 1000 {
            self.cart_state.millimetres %= 1000;
            self.roll_a_metre();
        }
    }

    /// In millimetres a tick.
    pub(super) fn cart_speed(&self) -> u32 {
        let cart = &self.view.cart;
        let pushes = |hero: &&Hero| hero.can_help() && hero.pos.is_within(REACH, cart.pos);
        let pushers: u32 =
            self.view.heroes.iter().filter(pushes).map(|hero| 1 + u32::from(hero.points(Stat::Strength))).sum();
        let pushers = if self.view.mine.is_running_away() { 4 } else { pushers };
        let waits = cart.leaves_at.is_some() || self.lesson().is_some() || self.view.mine.hold.is_some();
        if pushers == 0 || waits || self.is_at_end() || self.obstacle().is_some() {
            return 0;
        }
        let wanted = self.crew_size().clamp(1, 4) as u32;
        let by_pushers = 60 + 40 * pushers.min(wanted + 1) / wanted;
        self.steady_speed() * by_pushers * self.fire_speed_percent() / 100 / Throttle::Steady.speed_percent()
    }

    /// With the whole crew pushing and a steady fire.
    pub(super) fn steady_speed(&self) -> u32 {
        // A small crew's cart is quick to make up for its stops, and a runaway makes none.
        let crew = if self.view.mine.is_running_away() { 4 } else { self.crew_size().clamp(1, FULL_SPEED.len()) };
        let by_job = self.view.mine.gallery.job.row().speed_percent;
        let percents =
            [Throttle::Steady.speed_percent(), by_job, self.cart_percent(Stat::CartSpeedPercent), self.pace_percent()];
        percents.into_iter().fold(100 * FULL_SPEED[crew - 1], |speed, percent| speed * percent / 100) / 100
    }

    /// Moves the cart back up the rail.
    pub(super) fn knock_cart_back(&mut self, metres: u16) {
        self.view.cart.metres = self.view.cart.metres.saturating_sub(metres);
        self.view.cart.pos = self.rail_ahead(0).unwrap_or(self.view.cart.pos);
    }

    pub(super) fn stop_cart(&mut self) {
        self.view.cart.rolling = false;
        self.emit_distance();
    }

    fn emit_distance(&mut self) {
        let metres = std::mem::take(&mut self.cart_state.unreported_metres);
        if metres > 0 {
            self.emit(GameEventKind::CartRolled { metres });
        }
    }

    pub(super) fn roll_a_metre(&mut self) {
        let Some(pos) = self.rail_ahead(1).filter(|_| !self.is_at_end()) else { return };
        self.view.cart.pos = pos;
        self.view.cart.metres += 1;
        if self.view.mine.guardian.is_some() {
            return self.ram_boss();
        }
        self.metres_hauled = self.metres_hauled.saturating_add(1);
        self.cart_state.moved_at = self.now();
        self.cart_state.unreported_metres = self.cart_state.unreported_metres.saturating_add(1);
        if self.cart_state.unreported_metres >= 10 {
            self.emit_distance();
        }
        self.read_signs();
        // With the roof falling, or no brakes, there is no time to choose a track.
        let is_hurried = matches!(self.view.mine.gallery.job, Job::Runaway | Job::Collapse);
        let now = self.now();
        match self.view.fixtures.iter_mut().find(|fixture| fixture.pos == pos).map(|fixture| &mut fixture.kind) {
            Some(FixtureKind::Switch { .. }) if !is_hurried => self.view.cart.leaves_at = Some(now + JUNCTION_WAIT),
            Some(FixtureKind::Checkpoint { passed }) => {
                *passed = true;
                let named = self.map().layout().checkpoints.iter().find(|(at, _)| *at == pos);
                self.emit(GameEventKind::CheckpointPassed {
                    name: named.map(|(_, name)| name.clone()).unwrap_or_default(),
                });
                self.heal_at_checkpoint();
            }
            _ => {}
        }
        if self.is_at_end() && self.phase() == Phase::Hauling {
            self.end_job();
            if self.is_last_map() { self.heal_at_checkpoint() } else { self.end_gallery() }
        }
    }

    /// Counts a hero's choice of the other track. The most votes win. A tie goes to the leader, or else the track
    /// stays as it was.
    pub(super) fn choose_track(&mut self, hero_index: usize) {
        let (seat, wanted) = (self.view.heroes[hero_index].seat, !self.view.takes_long_way());
        self.fork_votes.retain(|&(voter, _)| voter != seat);
        self.fork_votes.push((seat, wanted));
        let support = |way: bool| {
            let voters = self.fork_votes.iter().filter(|&&(_, long_way)| long_way == way);
            voters.map(|&(voter, _)| voter.vote_weight(self.view.progress.leader)).sum::<usize>()
        };
        if support(wanted) > support(!wanted) {
            self.switch_track();
        }
    }

    fn switch_track(&mut self) {
        let junction = self.view.cart.pos;
        let is_long = self.cart_state.long_ways.pop_if(|long_way| *long_way == junction).is_none();
        self.cart_state.long_ways.extend(is_long.then_some(junction));
        for fixture in self.view.fixtures.iter_mut().filter(|fixture| fixture.pos == junction) {
            if let FixtureKind::Switch { long_way } = &mut fixture.kind {
                *long_way = is_long;
            }
        }
        self.plot_route();
    }

    pub(super) fn leave_junction(&mut self) {
        self.view.cart.leaves_at = None;
        self.fork_votes.clear();
        let long_way = self.cart_state.long_ways.contains(&self.view.cart.pos);
        self.emit(GameEventKind::TrackChosen { long_way });
        if !long_way {
            self.director.end_calm_soon(self.now());
        }
    }

    pub(super) fn deliver_coal(&mut self, hero_index: usize) {
        let hero = &mut self.view.heroes[hero_index];
        // The hero keeps any coal that the fire has no room for.
        let lumps = self.cart_state.fuel.add_lumps(hero.coal);
        if lumps > 0 {
            hero.coal -= lumps;
            hero.tally.coal = hero.tally.coal.saturating_add(lumps.into());
            self.emit_about(hero_index, GameEventKind::CoalDelivered { lumps }, None);
            self.complete_lesson(hero_index, Lesson::Coal);
            self.scorch_boss(lumps);
        }
    }

    /// Gives the cart back one broken segment, whole.
    pub(super) fn mend_segment(&mut self, hero_index: usize) {
        let cart = &mut self.view.cart;
        if cart.has_broken_segment() {
            cart.segments += 1;
            cart.repair(SEGMENT_HEALTH);
            self.emit_about(hero_index, GameEventKind::SegmentMended { left: self.view.cart.segments }, None);
        }
    }

    pub(super) fn restore_cart(&mut self) {
        self.view.cart.repair(u16::MAX);
        self.cart_state.fuel = self.cart_state.fuel.max(Fuel::from_percent(CAMP_COAL_PERCENT));
    }

    pub(super) fn hurt_cart(&mut self, damage: u32, harm: DamageSource) {
        self.hurt_cart_at(self.cart_damage_pace().unmarked(), damage, harm);
    }

    pub(super) fn hurt_cart_at(&mut self, pace: DamagePace, damage: u32, harm: DamageSource) {
        let damage = (damage.saturating_mul(self.cart_damage_percent()) / 100).max(1);
        let now = self.now();
        let damage = self.cart_state.damage_limit.allow(damage, SEGMENT_HEALTH, pace, now);
        add_to(&mut self.tally.recent_to_cart, harm, damage);
        let least = if self.is_training() { self.view.cart.max_health().saturating_sub(SEGMENT_HEALTH / 2) } else { 0 };
        self.set_cart_health(self.view.cart.health.saturating_sub(damage as u16).max(least));
    }

    pub(super) fn set_cart_health(&mut self, health: u16) {
        let cart = &mut self.view.cart;
        cart.health = health.min(cart.max_health());
        let left = cart.health.div_ceil(SEGMENT_HEALTH) as u8;
        if left < std::mem::replace(&mut cart.segments, left) {
            self.emit(GameEventKind::SegmentBroke { left });
            self.director.ease(EASING_PER_SEGMENT);
        }
    }

    pub(super) fn update_cart_view(&mut self) {
        let is_smothered = self.is_fire_smothered();
        let stalled = self.phase() == Phase::Hauling && self.cart_state.moved_at.until(self.now()) > STALLS_AFTER;
        let cart = &mut self.view.cart;
        cart.stalled = stalled;
        cart.coal_percent = self.cart_state.fuel.percent();
        let light = match self.cart_state.fuel.is_out() {
            true => 1,
            false if self.view.mine.is_fire_dead() => EMBERS_LIGHT,
            false => self.throttled_light(),
        };
        self.view.cart.light = if is_smothered { light.div_ceil(2) } else { light };
    }
}
