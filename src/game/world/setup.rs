//! Creating a world, and filling it with a map's contents.

use super::World;
use super::descent::{GALLERIES, first_gallery, gallery_map};
use super::state::{
    DescentState, DistanceMap, GateState, HiddenCartState, InactiveEntities, InactiveEntity, LessonState, LootLedger,
    RunTally, WaveDirector,
};
use crate::game::map::SpawnSiteKind;
use crate::game::{
    Cart, Descent, Difficulty, Fixture, FixtureKind, GameTime, Loot, Map, Mode, Objective, Peril, Phase, Pickup, Pos,
    Progress, SeededRng, View,
};

/// The choices that a new [`World`] is made from.
#[derive(Clone, Debug)]
pub struct WorldSetup {
    pub seed: u64,
    pub difficulty: Difficulty,
    /// Played in order. Without any, the campaign's maps or generated galleries.
    pub maps: Vec<Map>,
    pub mode: Mode,
    /// The campaign ignores it.
    pub peril: Peril,
}

impl WorldSetup {
    pub fn campaign(seed: u64, difficulty: Difficulty, maps: Vec<Map>) -> Self {
        Self { seed, difficulty, maps, mode: Mode::Campaign, peril: Peril::default() }
    }

    pub fn descent(seed: u64, difficulty: Difficulty) -> Self {
        Self { mode: Mode::Descent, ..Self::campaign(seed, difficulty, Vec::new()) }
    }
}

impl World {
    pub fn new(WorldSetup { seed, difficulty, mut maps, mode, peril }: WorldSetup) -> Self {
        maps.truncate(u8::MAX.into());
        let is_generated = mode == Mode::Descent && maps.is_empty();
        let gallery = first_gallery(seed);
        if is_generated {
            maps.push(gallery_map(seed, gallery, 0));
        } else if maps.is_empty() {
            maps = Map::campaign();
        }
        let progress = Progress {
            now: GameTime::default(),
            phase: Phase::Lobby,
            difficulty,
            map: 0,
            maps: if is_generated { GALLERIES } else { maps.len() as u8 },
            objective: Objective::GetReady,
            waypoint: None,
            leader: None,
            ore_banked: 0,
        };
        let mut world = Self {
            maps,
            rng: SeededRng::new(seed),
            view: View {
                progress,
                cart: Cart::new(),
                heroes: Vec::new(),
                enemies: Vec::new(),
                pickups: Vec::new(),
                shots: Vec::new(),
                warnings: Vec::new(),
                fixtures: Vec::new(),
                descent: (mode == Mode::Descent).then(|| Descent::new(peril, gallery)),
            },
            hero_states: Default::default(),
            enemies: Vec::new(),
            inactive: InactiveEntities::default(),
            cart_distances: DistanceMap::default(),
            cart_state: HiddenCartState::new(),
            gate_state: GateState::default(),
            lesson_state: LessonState::default(),
            director: WaveDirector::default(),
            pending_attacks: Vec::new(),
            timed_fixtures: Vec::new(),
            lift_at: GameTime::default(),
            metres_hauled: 0,
            ledger: LootLedger::default(),
            last_id: 0,
            events: Vec::new(),
            descent: DescentState { seed, is_generated, ..DescentState::default() },
            tally: RunTally::default(),
            fork_votes: Vec::new(),
        };
        world.lay_out_map();
        world
    }

    pub(super) fn lay_out_map(&mut self) {
        let on_floor = self.view.pickups.iter().chain(self.inactive.pickups()).map(|pickup| pickup.loot);
        let keys =
            self.view.heroes.iter_mut().filter_map(|hero| std::mem::take(&mut hero.has_key).then_some(Loot::Key));
        on_floor.chain(keys).for_each(|loot| self.ledger.record(loot, |counts| &mut counts.left_behind));
        (self.inactive, self.lesson_state) = Default::default();
        self.view.pickups.clear();
        self.view.fixtures.clear();
        self.reset_cart();
        let map = self.map().clone();
        let layout = map.layout();
        let taken = self.lay_out_gallery();
        for &(pos, site) in layout.sites.iter().filter(|(pos, _)| !taken.contains(pos)) {
            self.fill_site(pos, site, layout.threat == 0);
        }
        for gate in &layout.gates {
            gate.bars.iter().for_each(|&bar| self.add_fixture(FixtureKind::Gate { lock: gate.lock, open: false }, bar));
        }
        layout
            .checkpoints
            .iter()
            .for_each(|&(pos, _)| self.add_fixture(FixtureKind::Checkpoint { passed: false }, pos));
        layout.rail.junctions().for_each(|pos| self.add_fixture(FixtureKind::Switch { long_way: false }, pos));
        if let Some(end) = layout.rail.main_line().last() {
            self.add_fixture(FixtureKind::Lift, end);
        }
        self.prepare_gate(0);
        self.gather_at_cart();
        self.update_view();
    }

    pub(super) fn gather_at_cart(&mut self) {
        self.view.heroes.iter_mut().for_each(|hero| hero.pos = self.view.cart.pos);
        self.activate_fixtures();
        self.update_cart_distances();
        for hero_index in 0..self.view.heroes.len() {
            self.view.heroes[hero_index].pos = self.spot_beside(self.view.cart.pos);
        }
    }

    /// Rolls whether a site is filled. On a map with no threat all are, so that its signs can refer to them.
    fn fill_site(&mut self, pos: Pos, site: SpawnSiteKind, is_certain: bool) {
        let percent = match site {
            SpawnSiteKind::Coal => 85,
            SpawnSiteKind::Ore | SpawnSiteKind::Item | SpawnSiteKind::Nest => 75,
            SpawnSiteKind::Rubble => 60,
        };
        if !is_certain && !self.rng.chance(percent) {
            return;
        }
        let loot = match site {
            SpawnSiteKind::Coal => Loot::Coal,
            SpawnSiteKind::Ore => Loot::Ore,
            SpawnSiteKind::Item => Loot::Item(self.random_item()),
            SpawnSiteKind::Nest => return self.inactive.put(InactiveEntity::Nest(pos)),
            SpawnSiteKind::Rubble => return self.add_fixture(FixtureKind::Rubble, pos),
        };
        self.ledger.issue(loot);
        let id = self.new_id();
        self.inactive.put(InactiveEntity::Pickup(Pickup { id, loot, pos }));
    }

    pub(super) fn add_fixture(&mut self, kind: FixtureKind, pos: Pos) {
        let id = self.new_id();
        self.inactive.put(InactiveEntity::Fixture(Fixture { id, kind, pos }));
    }
}
