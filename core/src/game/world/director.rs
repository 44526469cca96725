//! When and where enemies spawn. The director cycles through calm, a build-up of small packs, and a wave.

use super::World;
use super::enemies::MAX_ENEMIES;
use super::state::{EnemyState, WavePhase};

use crate::game::{EnemyKind, EnemyRank, GameEventKind, Phase, Pos, line_of_sight, seconds};

/// Recent damage per hero at which a build-up ends without its wave.
const RECENT_DAMAGE_LIMIT: u32 = 45;
/// Once the cart has stood this long, the number of enemies grows until it moves.
const STANDSTILL_GRACE: u32 = seconds(120);
/// The usual numbers of enemies in a wave, a pack and a nest, for a crew of four.
const WAVE_SIZE: u32 = 14;
const PACK_SIZE: u32 = 4;
const NEST_SIZE: u32 = 5;
/// No pack joins a crowd beyond this size, which is as many as a player can keep in view.
const CROWD_LIMIT: u32 = 6;
const CROWD_PER_HERO: u32 = 2;
/// Enemies this far from every hero and the cart are removed.
const DESPAWN_DISTANCE: u16 = 34;
/// A hero this near the cart counts as defending it.
const ESCORT_RADIUS: u8 = 12;
const EASING_PER_DOWN: u32 = 5;
pub const EASING_PER_SEGMENT: u32 = 8;
const EASING_LOST_PER_WAVE: u32 = 4;

impl World {
    pub(super) fn update_director(&mut self) {
        if !self.every(seconds(1)) || self.director.is_off() || self.is_training() {
            return;
        }
        let now = self.now();
        self.director.recent_damage -= self.director.recent_damage.div_ceil(10);
        self.despawn_distant();
        if now >= self.director.hazard_at {
            let haste = if self.twist().hazard.is_some() { 2 } else { 1 };
            self.director.hazard_at = now + self.rng.between(seconds(12), seconds(22)) / haste;
            if let Some(pos) = self.pick_hero(|_, _| true) {
                self.start_hazard(pos);
            }
        }
        if self.every(seconds(7)) {
            self.spawn_in_dark();
        }
        if self.phase() == Phase::Extraction || self.view.mine.guardian.is_some() {
            self.spawn_pack_every(9);
        } else {
            self.advance_wave_phase();
        }
    }

    /// Eases the run when a hero is downed. Far from the cart it eases less, so that falling on purpose does not help.
    pub(super) fn ease_after_down(&mut self, hero_index: usize) {
        let is_escort = self.view.heroes[hero_index].pos.is_within(ESCORT_RADIUS, self.view.cart.pos);
        self.director.ease(if is_escort { EASING_PER_DOWN } else { EASING_PER_DOWN / 2 });
    }

    fn advance_wave_phase(&mut self) {
        let now = self.now();
        let is_due = now >= self.director.until;
        let is_hurt = self.director.recent_damage > RECENT_DAMAGE_LIMIT * self.crew_size() as u32;
        let is_fighting = self.view.enemies.len() > 2;
        let (phase, low, high) = match self.director.phase {
            WavePhase::Calm if is_due => (WavePhase::BuildUp, 26, 38),
            WavePhase::BuildUp if is_hurt => (WavePhase::Peak, 4, 6),
            WavePhase::BuildUp if is_due => {
                self.send_wave();
                (WavePhase::Peak, 5, 7)
            }
            WavePhase::BuildUp => return self.spawn_pack_every(6),
            WavePhase::Peak if is_due && !is_fighting || self.director.until.until(now) > seconds(10) => {
                (WavePhase::Calm, 5, 8)
            }
            _ => return,
        };
        (self.director.phase, self.director.until) = (phase, now + self.rng.between(seconds(low), seconds(high)));
    }

    /// How many enemies to spawn, where a crew of four on a usual map would meet `usual`.
    pub(super) fn spawn_count(&mut self, usual: u32) -> u32 {
        let stalled = self.cart_state.moved_at.until(self.now()).saturating_sub(STANDSTILL_GRACE);
        let factors = [
            self.enemy_count_percent(),
            self.view.progress.difficulty.enemy_count_percent(),
            if self.view.cart.is_low_on_coal() { 125 } else { 100 },
            100 + (stalled / seconds(2)).min(400),
        ];
        let percent = factors.into_iter().fold(self.map().layout().threat, |percent, factor| percent * factor / 100);
        self.rng.share(usual, percent)
    }

    fn spawn_pack_every(&mut self, interval_seconds: u32) {
        // A strong build would otherwise leave its crew waiting for the next pack.
        if self.now() >= self.director.pack_at
            || self.enemies.len() <= 2 + self.crew_size() / 4 && self.boss().is_none()
        {
            self.director.pack_at = self.now() + seconds(interval_seconds);
            let count = self.spawn_count(PACK_SIZE).max(1);
            if let Some(origin) = self.spawn_point(None) {
                self.spawn_group(origin, count);
            }
        }
    }

    pub(super) fn send_wave(&mut self) {
        let from_behind = self.rng.chance(55);
        let Some(origin) = self.spawn_point(Some(from_behind)) else { return };
        self.emit(GameEventKind::WaveComing { from_behind: self.is_behind(origin) });
        let usual = self.rng.between(WAVE_SIZE * 3 / 4, WAVE_SIZE * 5 / 4);
        let count = self.spawn_count(usual);
        self.spawn_group(origin, count - count / 4 * 2);
        for side in [Some(!from_behind), None] {
            if let Some(flank) = self.spawn_point(side) {
                self.spawn_group(flank, count / 4);
            }
        }
        self.send_specials(origin);
        self.director.waves = self.director.waves.wrapping_add(1);
        self.director.easing = self.director.easing.saturating_sub(EASING_LOST_PER_WAVE);
    }

    pub(super) fn spawn_nest(&mut self, nest: Pos) {
        let count = self.spawn_count(NEST_SIZE).max(1);
        self.spawn_group(nest, count);
    }

    pub(super) fn spawn_ambush(&mut self, kinds: impl Iterator<Item = EnemyKind>) {
        if self.director.is_off() {
            return;
        }
        for kind in kinds.take(MAX_ENEMIES) {
            if let Some(origin) = self.spawn_point(Some(false)) {
                self.spawn(kind, origin);
            }
        }
    }

    pub(super) fn spawn_group(&mut self, origin: Pos, count: u32) {
        let about = self.enemies.iter().filter(|enemy| enemy.kind.rank() < EnemyRank::Elite).count() as u32;
        let room = (CROWD_LIMIT + CROWD_PER_HERO * self.crew_size() as u32).saturating_sub(about);
        for _ in 0..count.min(room) {
            let kind = if self.rng.chance(16) { EnemyKind::Spitter } else { EnemyKind::Crawler };
            self.spawn_near(kind, origin);
        }
    }

    /// Spawns a few enemies near a hero who is in the dark.
    fn spawn_in_dark(&mut self) {
        let Some(target) = self.pick_hero(|world, pos| world.view.is_dark(pos)) else { return };
        for _ in 0..12 {
            let origin = self.rng.near(target, 10);
            let grid = self.walk_grid();
            if origin.steps_to(target) >= 6 && grid.is_open(origin) && grid.straight_step(origin, target).is_some() {
                let count = self.spawn_count(1).min(2);
                return self.spawn_group(origin, count);
            }
        }
    }

    fn pick_hero(&mut self, wanted: impl Fn(&Self, Pos) -> bool) -> Option<Pos> {
        let standing = self.view.heroes.iter().filter(|hero| hero.can_act()).map(|hero| hero.pos);
        let places: Vec<_> = standing.filter(|&pos| wanted(self, pos)).collect();
        self.rng.pick(&places)
    }

    fn is_behind(&self, pos: Pos) -> bool {
        let back = self.cart_state.route.get(usize::from(self.view.cart.metres.saturating_sub(12)));
        let ahead = self.rail_ahead(12).or(self.cart_state.route.last().copied());
        back.map(|back| back.distance_squared(pos)) < ahead.map(|ahead| ahead.distance_squared(pos))
    }

    /// A tile with a path to the cart. It prefers one that no hero can see, then one 12 steps or more away, then one
    /// on the side of the cart that `behind` asks for.
    pub(super) fn spawn_point(&mut self, behind: Option<bool>) -> Option<Pos> {
        let mut best = None;
        for _ in 0..120 {
            let pos = self.rng.near(self.view.cart.pos, 16);
            let Some(steps) = self.cart_distances.steps(pos).filter(|&steps| steps <= 24) else { continue };
            let is_watched = |at: Pos| at.is_within(10, pos) && line_of_sight(self.terrain(), at, pos);
            let is_exposed = self.view.heroes.iter().any(|hero| hero.can_act() && is_watched(hero.pos));
            let is_wrong_side = behind.is_some_and(|behind| behind != self.is_behind(pos));
            let faults = (is_exposed, 12_u8.saturating_sub(steps), is_wrong_side);
            if faults == (false, 0, false) {
                return Some(pos);
            }
            best = Some(best.map_or((faults, pos), |best| (faults, pos).min(best)));
        }
        best.map(|(_, pos)| pos)
    }

    fn despawn_distant(&mut self) {
        let view = &self.view;
        let places = view.heroes.iter().filter(|hero| hero.is_on_map()).map(|hero| hero.pos).chain([view.cart.pos]);
        let is_near = |enemy: &EnemyState| places.clone().any(|pos| pos.steps_to(enemy.pos) < DESPAWN_DISTANCE);
        self.enemies.retain(|enemy| enemy.is_landmark(view) || enemy.victim().is_some() || is_near(enemy));
    }
}
