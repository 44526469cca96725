//! Getting a pilot to its goal, and out of harm's way.

use serde::{Deserialize, Serialize};

use super::Goal;
use crate::game::movement::Ground;
use crate::game::{Dir, FixtureKind, GameTime, Pos, Telegraph, Terrain, Tile, View, line_of_sight, seconds};

/// The floor that a pilot knows to be dangerous.
pub struct Perils<'a> {
    view: &'a View,
    terrain: &'a Terrain,
    ground: Ground<'a>,
    noticed: Vec<&'a Telegraph>,
}

impl<'a> Perils<'a> {
    pub fn new(view: &'a View, terrain: &'a Terrain, notices: impl Fn(&Telegraph) -> bool) -> Self {
        let noticed = view.warnings.iter().filter(|warning| warning.harm.is_some() && notices(warning)).collect();
        Self { view, terrain, ground: Ground::new(terrain, &view.fixtures), noticed }
    }

    fn is_marked(&self, pos: Pos) -> bool {
        self.noticed.iter().any(|warning| warning.area.contains(pos))
            || self.view.fixtures.iter().any(|fixture| fixture.pos == pos && fixture.kind == FixtureKind::Fire)
    }

    fn covers(&self, pos: Pos) -> bool {
        self.terrain.tile(pos) == Tile::Embers || self.is_marked(pos)
    }

    pub fn is_safe_step(&self, from: Pos, dir: Dir) -> bool {
        self.ground.allows(from, dir) && !self.covers(from.toward(dir))
    }

    /// The first step of the shortest straight run to safe floor. Ties go to the run that ends nearest `home`.
    pub fn escape(&self, from: Pos, home: Pos) -> Option<Dir> {
        if !self.covers(from) {
            return None;
        }
        let ground = &self.ground;
        let run = |dir: Dir| {
            let tiles = std::iter::successors(Some(from), |&pos| ground.allows(pos, dir).then(|| pos.toward(dir)));
            let (length, end) = tiles.take(8).enumerate().find(|&(_, pos)| !self.covers(pos))?;
            Some((length * if dir.is_diagonal() { 3 } else { 2 }, end.distance_squared(home)))
        };
        Dir::ALL.into_iter().filter_map(|dir| Some((run(dir)?, dir))).min_by_key(|&(cost, _)| cost).map(|(_, dir)| dir)
    }
}

/// A remembered route, since a search at every step would cost more than the rest of the game.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Legs {
    /// The goal first, and the next tile last.
    route: Vec<Pos>,
    /// A search that found nothing is not tried again at once.
    rests_until: GameTime,
}

impl Legs {
    /// Whether a route is under way. Along one, the pilot may cross embers.
    pub fn is_routed(&self) -> bool {
        !self.route.is_empty()
    }

    /// `None` on arrival, with no way, or when the way leads over marked floor.
    pub fn step(&mut self, perils: &Perils, from: Pos, goal: Goal) -> Option<Dir> {
        if from.is_within(goal.radius, goal.pos) && line_of_sight(perils.terrain, from, goal.pos) {
            self.route.clear();
            return None;
        }
        let ground = &perils.ground;
        let dir = self.resume(ground, from, goal.pos).or_else(|| {
            self.route.clear();
            ground.beeline(from, goal.pos).or_else(|| self.search(ground, from, goal.pos, perils.view.progress.now))
        })?;
        Some(dir).filter(|&dir| !perils.is_marked(from.toward(dir)))
    }

    fn resume(&mut self, ground: &Ground, from: Pos, to: Pos) -> Option<Dir> {
        // A goal that moves, like the cart, may drift a little before the route is worth redoing.
        self.route.first().filter(|end| usize::from(end.steps_to(to)) <= 1 + self.route.len() / 3)?;
        if let Some(reached) = self.route.iter().rposition(|&pos| pos == from) {
            self.route.truncate(reached);
        }
        let next = self.route.last().filter(|next| next.steps_to(from) == 1)?;
        from.dir_to(*next).filter(|&dir| ground.allows(from, dir))
    }

    fn search(&mut self, ground: &Ground, from: Pos, to: Pos, now: GameTime) -> Option<Dir> {
        if now < self.rests_until {
            return None;
        }
        let Some(route) = ground.route(from, to) else {
            self.rests_until = now + seconds(2);
            return None;
        };
        self.route = route.into_iter().rev().collect();
        self.resume(ground, from, to)
    }
}
