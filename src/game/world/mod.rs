//! One run: its whole state, and the step that moves it.

mod abilities;
mod boss;
mod cart;
mod combat;
mod crew;
mod director;
mod dormant;
mod field;
mod foes;
mod gates;
mod hazards;
mod heroes;
mod hunting;
mod journey;
mod ledger;
mod lessons;
mod loot;
mod objective;
mod passing;
mod soundness;
mod staging;
mod strikes;
mod tasks;
#[cfg(test)]
mod tests;
mod vitals;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::cart::Haul;
use self::director::Director;
use self::dormant::Dormant;
use self::field::Field;
use self::foes::Foe;
use self::gates::Gateway;
use self::heroes::Body;
pub use self::journey::ORE_FOR_SECOND_UPGRADE;
pub use self::ledger::{LootCounts, LootLedger};
use self::lessons::Schooling;
use self::passing::Passing;
pub use self::staging::{Staging, StagingError, StagingPlace};
use self::strikes::Strike;
use super::movement::Ground;
use super::rng::SeededRng;
use super::{
    Cart, Difficulty, EntityId, GameEvent, GameEventKind, GameTime, Hero, Input, MAX_SEATS, Map, Objective, Phase,
    Progress, SeatId, Terrain, View,
};

/// Raised whenever the same seed and inputs would give another world, so that old inputs are not replayed.
pub const RULES_VERSION: u32 = 1;

#[derive(Clone, Debug)]
pub struct WorldSetup {
    pub seed: u64,
    pub difficulty: Difficulty,
    /// Played in order. Without any, the campaign.
    pub maps: Vec<Map>,
}

/// Inside, a hero is named by `h`, their place in `scene.heroes`, and an enemy by `f`, its place in `foes`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct World {
    maps: Vec<Map>,
    dice: SeededRng,
    /// What the crew sees. Its `enemies` are drawn from `foes`; for the rest this is the only copy.
    scene: View,
    bodies: [Body; MAX_SEATS as usize],
    foes: Vec<Foe>,
    dormant: Dormant,
    field: Field,
    haul: Haul,
    gateway: Gateway,
    schooling: Schooling,
    director: Director,
    strikes: Vec<Strike>,
    passing: Vec<Passing>,
    /// When the lift comes, once it is called.
    lift_at: GameTime,
    metres_hauled: u16,
    ledger: LootLedger,
    last_id: u32,
    events: Vec<GameEvent>,
}

impl World {
    pub fn new(WorldSetup { seed, difficulty, mut maps }: WorldSetup) -> Self {
        maps.truncate(u8::MAX.into());
        if maps.is_empty() {
            maps = Map::campaign();
        }
        let progress = Progress {
            now: GameTime::default(),
            phase: Phase::Lobby,
            difficulty,
            map: 0,
            maps: maps.len() as u8,
            objective: Objective::GetReady,
            waypoint: None,
            leader: None,
            ore_banked: 0,
        };
        let mut world = Self {
            maps,
            dice: SeededRng::new(seed),
            scene: View {
                progress,
                cart: Cart::new(),
                heroes: Vec::new(),
                enemies: Vec::new(),
                pickups: Vec::new(),
                shots: Vec::new(),
                warnings: Vec::new(),
                fixtures: Vec::new(),
            },
            bodies: Default::default(),
            foes: Vec::new(),
            dormant: Dormant::default(),
            field: Field::default(),
            haul: Haul::new(),
            gateway: Gateway::default(),
            schooling: Schooling::default(),
            director: Director::default(),
            strikes: Vec::new(),
            passing: Vec::new(),
            lift_at: GameTime::default(),
            metres_hauled: 0,
            ledger: LootLedger::default(),
            last_id: 0,
            events: Vec::new(),
        };
        world.lay_out_map();
        world
    }

    /// One twentieth of a second. Only a hero under [`Control::Player`](super::Control::Player) obeys
    /// `inputs`. In the lobby, at camp and after the end the clock stands, and only upgrades are picked.
    pub fn step(&mut self, inputs: &[(SeatId, Input)]) {
        if !self.phase().is_under_way() {
            if self.phase() == Phase::Camp {
                self.drive_heroes(inputs);
            }
            return;
        }
        self.scene.progress.now = self.now() + 1;
        self.drive_heroes(inputs);
        self.tend_heroes();
        self.attack();
        self.run_passing();
        self.move_foes();
        self.land_strikes();
        self.work_gate();
        self.teach();
        self.run_cart();
        if self.phase().is_under_way() {
            self.direct();
            self.survey();
            self.judge();
        }
        self.publish();
    }

    /// What happened since the last call, in order.
    pub fn take_events(&mut self) -> Vec<GameEvent> {
        std::mem::take(&mut self.events)
    }

    pub fn view(&self) -> View {
        self.scene.clone()
    }

    pub fn terrain(&self) -> &Arc<Terrain> {
        self.map().terrain()
    }

    pub fn map_index(&self) -> u8 {
        self.scene.progress.map
    }

    pub fn phase(&self) -> Phase {
        self.scene.progress.phase
    }

    pub fn now(&self) -> GameTime {
        self.scene.progress.now
    }

    pub fn hero(&self, seat: SeatId) -> Option<&Hero> {
        self.scene.hero(seat)
    }

    /// Over the whole run.
    pub fn metres_hauled(&self) -> u16 {
        self.metres_hauled
    }

    fn map(&self) -> &Map {
        &self.maps[usize::from(self.map_index())]
    }

    fn ground(&self) -> Ground<'_> {
        Ground::new(self.terrain(), &self.scene.fixtures)
    }

    fn find(&self, seat: SeatId) -> Option<usize> {
        self.scene.heroes.iter().position(|hero| hero.seat == seat)
    }

    fn every(&self, ticks: u32) -> bool {
        self.now().0.is_multiple_of(ticks)
    }

    fn new_id(&mut self) -> EntityId {
        self.last_id = self.last_id.wrapping_add(1);
        EntityId(self.last_id)
    }

    fn report(&mut self, deed: GameEventKind) {
        self.events.push(GameEvent { deed, who: None, other: None });
    }

    fn report_of(&mut self, h: usize, deed: GameEventKind, other: Option<SeatId>) {
        self.events.push(GameEvent { deed, who: Some(self.scene.heroes[h].seat), other });
    }

    /// Brings the derived parts of the scene up to date.
    fn publish(&mut self) {
        self.foes.retain(Foe::is_alive);
        self.show_foes();
        self.show_cart();
        self.show_objective();
    }
}
