//! Creating a world, and filling it with a map's contents.

use super::World;
use super::galleries::{GALLERIES, first_gallery, gallery_map};
use super::state::{
    DistanceMap, GateState, GeodeSchedule, HiddenCartState, InactiveEntities, InactiveEntity, LessonState, LootLedger,
    RunTally, WaveDirector,
};
use crate::game::map::SpawnSiteKind;
use crate::game::{
    Cart, CartKind, Difficulty, Fixture, FixtureKind, GalleryVisit, GameTime, Job, Loot, Map, MineState, Mode,
    Objective, Peril, Phase, Pickup, Pos, Progress, SeededRng, View,
};

/// The choices that a new [`World`] is made from.
#[derive(Clone, Debug)]
pub struct WorldSetup {
    pub seed: u64,
    pub difficulty: Difficulty,
    /// The maps to play, in order. Without any, `mode` chooses them.
    pub maps: Vec<Map>,
    pub mode: Mode,
    pub peril: Peril,
    pub cart: CartKind,
}

impl WorldSetup {
    pub fn new(mode: Mode, seed: u64, difficulty: Difficulty) -> Self {
        Self { seed, difficulty, maps: Vec::new(), mode, peril: Peril::default(), cart: CartKind::default() }
    }

    pub fn on_maps(maps: Vec<Map>, seed: u64, difficulty: Difficulty) -> Self {
        Self { maps, ..Self::new(Mode::Campaign, seed, difficulty) }
    }
}

impl World {
    pub fn new(WorldSetup { seed, difficulty, mut maps, mode, peril, cart }: WorldSetup) -> Self {
        maps.truncate(u8::MAX.into());
        if maps.is_empty() && mode == Mode::Campaign {
            maps = Map::campaign();
        }
        let (gallery, map_count) = (first_gallery(seed, maps.first()), maps.len() as u8);
        if maps.is_empty() {
            maps.push(gallery_map(seed, gallery, 0));
        }
        let progress = Progress {
            now: GameTime::default(),
            phase: Phase::Lobby,
            mode,
            difficulty,
            map: 0,
            maps: if map_count == 0 { GALLERIES } else { map_count },
            objective: Objective::GetReady,
            waypoint: None,
            leader: None,
            ore_banked: 0,
        };
        let mut world = Self {
            seed,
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
                mine: MineState::new(peril, cart, gallery),
                sites: Vec::new(),
                patches: Vec::new(),
                flashes: Vec::new(),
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
            wake: Default::default(),
            guardian_came: GameTime::default(),
            picks: Default::default(),
            sites: Default::default(),
            unseen_patches: Vec::new(),
            triggers: Default::default(),
            tally: RunTally::default(),
            fork_votes: Vec::new(),
            job: Default::default(),
            geodes: GeodeSchedule::beginning(GameTime::default()),
        };
        world.lay_out_map();
        world
    }

    /// Fills in what a world that was saved under older rules lacks. Only the migration of saves calls this.
    pub fn adopt_present_rules(&mut self) {
        // Only a run from before there were jobs and geodes has no route.
        if self.view.mine.route.is_empty() {
            self.geodes = GeodeSchedule::beginning(self.now());
        }
        self.view.mine.route.resize(usize::from(self.map_index()) + 1, GalleryVisit { job: Job::Haul, boss: None });
        // The old campaign had no sites, grounds or guardians.
        if self.sites.iter().next().is_none() {
            self.view.mine.gallery.ground = self.terrain().look.ground();
            if self.phase() == Phase::Lobby {
                self.lay_out_map();
            }
        }
        if let Some(boss) = self.boss().filter(|_| self.phase() == Phase::Extraction && self.guardian().is_none()) {
            (self.view.mine.guardian, self.guardian_came) = (Some((boss.id, boss.kind)), self.now());
        }
        if self.phase() == Phase::Camp && self.view.mine.camp.is_none() {
            self.set_out_choices();
        }
        (0..self.view.heroes.len()).for_each(|hero_index| self.refresh_offer(hero_index));
        self.update_view();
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
        self.lay_out_patches();
        let taken = self.lay_out_sites();
        for &(pos, site) in layout.sites.iter().filter(|(pos, _)| !taken.contains(pos)) {
            self.fill_site(pos, site, layout.threat == 0);
        }
        layout
            .checkpoints
            .iter()
            .for_each(|&(pos, _)| self.add_fixture(FixtureKind::Checkpoint { passed: false }, pos));
        layout.rail.junctions().for_each(|pos| self.add_fixture(FixtureKind::Switch { long_way: false }, pos));
        if let Some(end) = layout.rail.main_line().last() {
            self.add_fixture(FixtureKind::Lift, end);
        }
        let job = self.view.mine.gallery.job;
        self.view.mine.route.truncate(self.map_index().into());
        self.view.mine.route.push(GalleryVisit { job, boss: None });
        self.begin_job(job);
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
