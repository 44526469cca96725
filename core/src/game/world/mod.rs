//! The simulation of one run.
//!
//! `state` holds the data that clients never see, and knows nothing of [`World`]. Each of the other files adds
//! the rules of one subject to `World`, and `step` runs them in order.

mod abilities;
mod activation;
mod boss;
mod boss_weaknesses;
mod camp;
mod cart;
mod combat;
mod control;
mod crew;
mod damage;
mod director;
mod dodge;
mod enemies;
mod enemy_ai;
mod flashes;
mod galleries;
mod gates;
mod geodes;
mod hazards;
mod health;
mod jobs;
mod lessons;
mod loot;
mod objective;
mod passing_sites;
mod patches;
mod phases;
mod picks;
mod report;
mod rule_effects;
mod scaling;
mod setup;
mod sites;
mod spacing;
mod specials;
mod staging;
mod state;
mod step;
mod tasks;
mod telegraphs;
#[cfg(test)]
mod tests;
mod throttle;
mod timed_fixtures;
mod triggers;
mod validate;
mod waves;
mod wisp;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::setup::WorldSetup;
pub use self::staging::{StagedHeroPlace, StagedWorldChange, StagingError};
use self::state::{
    DistanceMap, EnemyState, GateState, GeodeSchedule, HiddenCartState, HiddenHeroState, HiddenSites, InactiveEntities,
    JobProgress, LessonState, PendingAttack, PickLedger, RunTally, TimedFixture, TriggerQueue, WakeMeter, WaveDirector,
};
pub use self::state::{LootCounts, LootLedger};
use crate::game::movement::WalkGrid;
use crate::game::{
    EntityId, GameEvent, GameEventKind, GameTime, Hero, Incident, MAX_SEATS, Map, Patch, Phase, SeatId, SeededRng,
    Terrain, View,
};

/// Raised whenever the same seed and inputs would give another world, so that old inputs are not replayed.
pub const RULES_VERSION: u32 = 5;

/// The whole state of one run's game.
///
/// In its methods a `hero_index` is a position in `view.heroes`, and an `enemy_index` one in `enemies`. Saves store
/// fields by name, so renaming one, here or in `state`, needs `#[serde(rename)]`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct World {
    /// Galleries, sites and offers are drawn from this and not from `rng`, so that one seed is one mine however it is
    /// played.
    seed: u64,
    /// The run's maps. Generated galleries are added one at a time, as the crew chooses them.
    maps: Vec<Map>,
    #[serde(rename = "dice")]
    rng: SeededRng,
    /// What the crew sees. `view.enemies` is derived from `enemies`. The rest is stored only here.
    #[serde(rename = "scene")]
    view: View,
    /// Indexed by seat.
    #[serde(rename = "bodies")]
    hero_states: [HiddenHeroState; MAX_SEATS as usize],
    #[serde(rename = "foes")]
    enemies: Vec<EnemyState>,
    #[serde(rename = "dormant")]
    inactive: InactiveEntities,
    /// Walking distances to the cart.
    #[serde(rename = "field")]
    cart_distances: DistanceMap,
    #[serde(rename = "haul")]
    cart_state: HiddenCartState,
    #[serde(rename = "gateway")]
    gate_state: GateState,
    #[serde(rename = "schooling")]
    lesson_state: LessonState,
    director: WaveDirector,
    #[serde(rename = "strikes")]
    pending_attacks: Vec<PendingAttack>,
    #[serde(rename = "passing")]
    timed_fixtures: Vec<TimedFixture>,
    /// When the lift arrives. Set when the extraction begins.
    lift_at: GameTime,
    metres_hauled: u16,
    ledger: LootLedger,
    last_id: u32,
    events: Vec<GameEvent>,
    wake: WakeMeter,
    guardian_came: GameTime,
    picks: PickLedger,
    sites: HiddenSites,
    /// Oil and gas that the crew has not come near yet.
    unseen_patches: Vec<Patch>,
    triggers: TriggerQueue,
    #[serde(default)]
    tally: RunTally,
    /// Who has chosen at the fork where the cart stands, and whether it was the long way. The latest is last.
    #[serde(default)]
    fork_votes: Vec<(SeatId, bool)>,
    #[serde(default)]
    job: JobProgress,
    #[serde(default)]
    geodes: GeodeSchedule,
}

impl World {
    /// What happened since the last call, in order.
    pub fn take_events(&mut self) -> Vec<GameEvent> {
        std::mem::take(&mut self.events)
    }

    pub fn view(&self) -> View {
        self.view.clone()
    }

    /// The view, without a copy.
    pub fn as_view(&self) -> &View {
        &self.view
    }

    pub fn fork_votes(&self) -> &[(SeatId, bool)] {
        &self.fork_votes
    }

    pub fn terrain(&self) -> &Arc<Terrain> {
        self.map().terrain()
    }

    pub fn map_index(&self) -> u8 {
        self.view.progress.map
    }

    pub fn phase(&self) -> Phase {
        self.view.progress.phase
    }

    pub fn now(&self) -> GameTime {
        self.view.progress.now
    }

    pub fn hero(&self, seat: SeatId) -> Option<&Hero> {
        self.view.hero(seat)
    }

    /// How far the cart has rolled, on all maps together.
    pub fn metres_hauled(&self) -> u16 {
        self.metres_hauled
    }

    /// Every living enemy, seen by the crew or not.
    pub fn living_enemies(&self) -> impl Iterator<Item = crate::game::EnemyKind> {
        self.enemies.iter().filter(|enemy| enemy.is_alive()).map(|enemy| enemy.kind)
    }

    fn map(&self) -> &Map {
        &self.maps[usize::from(self.map_index())]
    }

    fn walk_grid(&self) -> WalkGrid<'_> {
        WalkGrid::new(self.terrain(), &self.view.fixtures)
    }

    fn find_hero(&self, seat: SeatId) -> Option<usize> {
        self.view.heroes.iter().position(|hero| hero.seat == seat)
    }

    /// True on one tick in every `ticks`.
    fn every(&self, ticks: u32) -> bool {
        self.now().0.is_multiple_of(ticks)
    }

    fn new_id(&mut self) -> EntityId {
        self.last_id = self.last_id.wrapping_add(1);
        EntityId(self.last_id)
    }

    fn emit(&mut self, kind: GameEventKind) {
        self.events.push(GameEvent { deed: kind, who: None, other: None });
    }

    fn emit_incident(&mut self, incident: Incident) {
        self.emit(GameEventKind::Incident { incident });
    }

    fn emit_about(&mut self, hero_index: usize, kind: GameEventKind, other: Option<SeatId>) {
        self.events.push(GameEvent { deed: kind, who: Some(self.view.heroes[hero_index].seat), other });
    }
}
