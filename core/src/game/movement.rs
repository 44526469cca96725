//! Walking and pathfinding. The host and a predicting client call the same functions.

use pathfinding::directed::astar::astar;

use super::{Dir, Fixture, FixtureKind, Hero, Pos, Terrain, Tile, View};

/// A search gives up after this many tiles, so its cost does not depend on the size of the map.
const SEARCH_TILES: u32 = 3000;

impl Tile {
    pub fn is_walkable(self) -> bool {
        !matches!(self, Self::Wall | Self::Chasm)
    }
}

impl FixtureKind {
    pub fn blocks(self) -> bool {
        matches!(self, Self::Gate { open: false, .. } | Self::Rubble)
    }
}

/// The tiles that can be walked on: the terrain, less closed gates and rubble. Creatures and the cart block nobody.
pub(super) struct WalkGrid<'a> {
    terrain: &'a Terrain,
    barriers: Vec<Pos>,
}

impl<'a> WalkGrid<'a> {
    pub fn new<'f>(terrain: &'a Terrain, fixtures: impl IntoIterator<Item = &'f Fixture>) -> Self {
        let barriers = fixtures.into_iter().filter(|fixture| fixture.kind.blocks());
        Self { terrain, barriers: barriers.map(|fixture| fixture.pos).collect() }
    }

    #[inline]
    pub fn is_open(&self, pos: Pos) -> bool {
        self.terrain.tile(pos).is_walkable() && !self.barriers.contains(&pos)
    }

    /// Whether this step can be taken. A diagonal step may not cut a corner.
    pub fn allows(&self, from: Pos, dir: Dir) -> bool {
        let (dx, dy) = dir.offset();
        self.is_open(from.toward(dir))
            && (!dir.is_diagonal() || self.is_open(from.shifted(dx, 0)) && self.is_open(from.shifted(0, dy)))
    }

    pub fn walk(&self, from: Pos, dir: Dir) -> Pos {
        let (dx, dy) = dir.offset();
        let mut tries = [Some(dir), Dir::of(dx, 0), Dir::of(0, dy)].into_iter().flatten();
        let way = tries.find(|&dir| self.allows(from, dir)).or_else(|| self.round_corner(from, dir));
        way.map_or(from, |dir| from.toward(dir))
    }

    /// The side step after which a straight walk clears the rock ahead. A gate or rubble is walked up to, not round.
    fn round_corner(&self, from: Pos, dir: Dir) -> Option<Dir> {
        let (dx, dy) = dir.offset();
        let is_at_rock = !dir.is_diagonal() && !self.terrain.tile(from.toward(dir)).is_walkable();
        let mut sides = [Dir::of(dy, dx), Dir::of(-dy, -dx)].into_iter().flatten().filter(|_| is_at_rock);
        sides.find(|&side| self.allows(from, side) && self.allows(from.toward(side), dir))
    }

    /// `from`, and the tiles that can be walked from it in one direction.
    pub fn run(&self, from: Pos, dir: Dir) -> impl Iterator<Item = Pos> {
        std::iter::successors(Some(from), move |&pos| self.allows(pos, dir).then(|| pos.toward(dir)))
    }

    /// The first step of the straight line to `to`, if that line is walkable and free of embers.
    pub fn straight_step(&self, from: Pos, to: Pos) -> Option<Dir> {
        let (mut at, mut first) = (from, None);
        for next in from.ray(to, from.steps_to(to)) {
            let dir = at.dir_to(next)?;
            if !self.allows(at, dir) || self.terrain.tile(next) == Tile::Embers {
                return None;
            }
            first = first.or(Some(dir));
            at = next;
        }
        first
    }

    /// The quickest path to `to`, or to a tile next to it if `to` is blocked. The path begins with `from`.
    pub fn route(&self, from: Pos, to: Pos) -> Option<Vec<Pos>> {
        self.route_within(from, to, u16::from(!self.is_open(to)), SEARCH_TILES)
    }

    /// The quickest way to within `slack` steps of `to`, giving up after looking at `budget` tiles.
    pub fn route_within(&self, from: Pos, to: Pos, slack: u16, mut budget: u32) -> Option<Vec<Pos>> {
        let onward = |&pos: &Pos| {
            budget = budget.saturating_sub(1);
            let searching = budget > 0;
            Dir::ALL.into_iter().filter(move |&dir| searching && self.allows(pos, dir)).map(move |dir| {
                let penalty = match self.terrain.tile(pos.toward(dir)) {
                    Tile::Water => 1,
                    Tile::Embers => 30,
                    _ => 0,
                };
                (pos.toward(dir), penalty + if dir.is_diagonal() { 3_u32 } else { 2 })
            })
        };
        let estimate = |pos: &Pos| {
            let gap = |a: i16, b: i16| u32::from(a.abs_diff(b).saturating_sub(slack));
            let (dx, dy) = (gap(pos.x, to.x), gap(pos.y, to.y));
            2 * dx.max(dy) + dx.min(dy)
        };
        astar(&from, onward, estimate, |pos| pos.steps_to(to) <= slack).map(|(path, _)| path)
    }
}

impl Pos {
    /// The one of the eight directions that points most nearly at `other`.
    pub fn nearest_dir_to(self, other: Self) -> Option<Dir> {
        self.dir_to(self.ray(other, 1).next()?)
    }

    /// The direction with the signs of the offset to `other`.
    pub fn dir_to(self, other: Self) -> Option<Dir> {
        Dir::of(other.x.saturating_sub(self.x), other.y.saturating_sub(self.y))
    }
}

/// Where one step leads. A blocked diagonal slides along the wall, and a straight step slides round a corner.
pub fn walk(terrain: &Terrain, view: &View, from: Pos, dir: Dir) -> Pos {
    WalkGrid::new(terrain, &view.fixtures).walk(from, dir)
}

/// The ticks until the step after this one.
pub fn step_cost(hero: &Hero, terrain: &Terrain, from: Pos, dir: Dir) -> u8 {
    ticks_for_step(hero.step_ticks, terrain, from, dir)
}

pub(super) fn ticks_for_step(straight_ticks: u8, terrain: &Terrain, from: Pos, dir: Dir) -> u8 {
    let dry = u32::from(straight_ticks.max(1));
    let straight = if terrain.tile(from) == Tile::Water { dry * 3 / 2 } else { dry };
    let ticks = if dir.is_diagonal() { (straight * 7 + 2) / 5 } else { straight };
    u8::try_from(ticks).unwrap_or(u8::MAX)
}

/// The first step of a path to `to` that avoids embers where it can. `None` on arrival, or if there is no path.
pub fn route_step(terrain: &Terrain, view: &View, from: Pos, to: Pos) -> Option<Dir> {
    let grid = WalkGrid::new(terrain, &view.fixtures);
    grid.straight_step(from, to).or_else(|| from.dir_to(*grid.route(from, to)?.get(1)?))
}

/// What to head for on the way to `to`: itself if nothing is in the way, and otherwise a tile a few steps along the path.
pub fn way_toward(terrain: &Terrain, view: &View, from: Pos, to: Pos) -> Pos {
    const STEPS_AHEAD: usize = 6;
    let grid = WalkGrid::new(terrain, &view.fixtures);
    let route = grid.straight_step(from, to).map_or_else(|| grid.route(from, to), |_| None);
    route.and_then(|route| route.get(STEPS_AHEAD).copied()).unwrap_or(to)
}
