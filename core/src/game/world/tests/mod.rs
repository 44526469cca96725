mod ai;
mod bestiary;
mod bosses;
mod builds;
mod camp;
mod cart;
mod company;
mod crew;
mod fights;
mod fire;
mod gates;
mod jobs;
mod lessons;
mod pace;
mod phases;
mod relics;
mod replay;
mod runs;
mod sites;

use strum::IntoEnumIterator;

use super::World;
use super::damage::Blow;
use crate::game::*;

/// A hall with the rail along row 5, from x = 2.
fn hall(rail: &str, marks: &[(i16, i16, char)], keys: &str) -> Map {
    hall_with_threat(rail, marks, &format!("threat = 0\n{keys}"))
}

fn hall_with_threat(rail: &str, marks: &[(i16, i16, char)], keys: &str) -> Map {
    let mut rows = vec![vec!['.'; 60]; 11];
    rows[5].splice(2..2 + rail.len(), rail.chars());
    marks.iter().for_each(|&(x, y, mark)| rows[y as usize][x as usize] = mark);
    let grid: Vec<String> = rows.into_iter().map(String::from_iter).collect();
    Map::parse(&format!("version = 1\nname = 'Hall'\n{keys}\ngrid = '''\n{}'''", grid.join("\n"))).unwrap()
}

const LONG_RAIL: &str = "S==================================================E";

fn seat(number: u8) -> SeatId {
    number.try_into().unwrap()
}

fn begin(maps: Vec<Map>, crew: &[Class]) -> World {
    started(WorldSetup::on_maps(maps, 1, Difficulty::Normal), crew)
}

fn started(setup: WorldSetup, crew: &[Class]) -> World {
    let mut world = World::new(setup);
    SeatId::all().zip(crew).for_each(|(seat, &class)| world.add_hero(seat, Some(class)));
    world.start();
    world
}

fn plain(crew: &[Class]) -> World {
    begin(vec![hall(LONG_RAIL, &[], "")], crew)
}

fn bots(seed: u64, crew: usize, maps: Vec<Map>) -> World {
    let mut world = World::new(WorldSetup::on_maps(maps, seed, Difficulty::Normal));
    for seat in SeatId::all().take(crew) {
        world.add_hero(seat, None);
        world.set_control(seat, Control::Bot);
    }
    world.start();
    world
}

impl World {
    fn wait(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.step(&[]));
    }

    #[track_caller]
    fn wait_for(&mut self, limit_seconds: u32, is_done: impl Fn(&Self) -> bool) {
        for _ in 0..seconds(limit_seconds) {
            if is_done(self) {
                return;
            }
            self.step(&[]);
        }
        panic!("still waiting after {limit_seconds} s: {:?}", self.view.progress);
    }

    fn press(&mut self, number: u8, action: Action) {
        self.step(&[(seat(number), Input { step: None, action: Some(action) })]);
    }

    #[track_caller]
    fn set(&mut self, staging: StagedWorldChange) {
        self.stage(&staging).unwrap();
    }

    #[track_caller]
    fn put(&mut self, number: u8, x: i16, y: i16) {
        self.set(StagedWorldChange::Place { who: seat(number), at: StagedHeroPlace::Tile(Pos::new(x, y)) });
    }

    fn add_enemy(&mut self, kind: EnemyKind, x: i16, y: i16) -> usize {
        self.spawn(kind, Pos::new(x, y)).unwrap()
    }

    fn me(&self, number: u8) -> &Hero {
        self.hero(seat(number)).unwrap()
    }

    fn event_kinds(&mut self) -> Vec<GameEventKind> {
        self.take_events().into_iter().map(|event| event.deed).collect()
    }
}

/// A calm run in a hall, past its gentle opening. The cart is at (2, 5), and the crew too far from it to push.
fn arena(crew: &[Class]) -> World {
    let mut world = begin(vec![live_hall(&[(30, 1, 'i'), (40, 9, 'i')])], crew);
    world.set(StagedWorldChange::Calm);
    world.unseen_patches.clear();
    world.view.progress.now = GameTime(seconds(120));
    world.cart_state.moved_at = world.now();
    (1..=crew.len() as u8).for_each(|number| world.put(number, 6, 4 + i16::from(number)));
    world
}

/// A hall with waves, unlike [`hall`], so that it is not taken for training.
fn live_hall(marks: &[(i16, i16, char)]) -> Map {
    hall_with_threat(LONG_RAIL, marks, "threat = 100")
}

fn descent_bots(seed: u64) -> World {
    let mut world = started(
        WorldSetup::new(Mode::Descent, seed, Difficulty::Easy),
        &[Class::Warden, Class::Scout, Class::Sapper, Class::Tender],
    );
    (1..=4).for_each(|number| world.set_control(seat(number), Control::Bot));
    world
}

/// A generated gallery with this job, whose first stage begins at once.
fn at_job(job: Job, seed: u64, crew: &[Control]) -> World {
    let classes: Vec<_> = Class::iter().cycle().take(crew.len()).collect();
    let mut world = started(WorldSetup::new(Mode::Descent, seed, Difficulty::Easy), &classes);
    SeatId::all().zip(crew).for_each(|(seat, &control)| world.set_control(seat, control));
    world.set(StagedWorldChange::SetJob { job: CaseInsensitiveEnum(job) });
    world
}

impl World {
    /// Has a hero work the first site of this kind.
    #[track_caller]
    fn work_site(&mut self, number: u8, kind: SiteKind) {
        let site = self.sites_of(kind).next().unwrap();
        self.put(number, site.pos.x, site.pos.y);
        self.press(number, Action::Interact);
        self.wait_for(5, |world| world.sites_of(kind).all(|other| other.id != site.id));
    }

    fn give(&mut self, number: u8, relic: Relic) {
        self.set(StagedWorldChange::GiveRelic { who: seat(number), relic: CaseInsensitiveEnum(relic) });
    }

    /// An enemy with 1,000 health that never acts.
    fn add_dummy(&mut self, kind: EnemyKind, x: i16, y: i16) -> usize {
        let index = self.add_enemy(kind, x, y);
        let dummy = &mut self.enemies[index];
        (dummy.health, dummy.max_health, dummy.acts_at) = (1000, 1000, GameTime(u32::MAX));
        index
    }

    /// Stops every hero's automatic attack.
    fn hold_fire(&mut self) {
        self.hero_states.iter_mut().for_each(|state| state.attack_at = GameTime(u32::MAX));
    }

    fn force_throttle(&mut self, throttle: Throttle) {
        self.view.mine.throttle = throttle;
        self.update_view();
    }
}
