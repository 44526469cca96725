//! What threatens an AI's hero, and the way out of it.

use crate::game::movement::WalkGrid;
use crate::game::{Dir, Enemy, FixtureKind, Pos, Telegraph, Terrain, Tile, View};

/// The tiles that an AI knows to be dangerous: embers, fires and the telegraphs that it has noticed.
pub struct DangerMap<'a> {
    pub view: &'a View,
    pub terrain: &'a Terrain,
    pub grid: WalkGrid<'a>,
    noticed: Vec<&'a Telegraph>,
}

impl<'a> DangerMap<'a> {
    pub fn new(view: &'a View, terrain: &'a Terrain, notices: impl Fn(&Telegraph) -> bool) -> Self {
        let noticed = view.warnings.iter().filter(|warning| warning.harm.is_some() && notices(warning)).collect();
        Self { view, terrain, grid: WalkGrid::new(terrain, &view.fixtures), noticed }
    }

    pub fn is_marked(&self, pos: Pos) -> bool {
        self.noticed.iter().any(|warning| warning.area.contains(pos))
            || self.view.fixtures.iter().any(|fixture| fixture.pos == pos && fixture.kind == FixtureKind::Fire)
    }

    fn is_dangerous(&self, pos: Pos) -> bool {
        self.terrain.tile(pos) == Tile::Embers || self.is_marked(pos)
    }

    pub fn is_safe_step(&self, from: Pos, dir: Dir) -> bool {
        self.grid.allows(from, dir) && !self.is_dangerous(from.toward(dir))
    }

    /// The first step of the shortest straight run to safe floor. Ties go to the run that ends nearest `home`.
    pub fn escape(&self, from: Pos, home: Pos) -> Option<Dir> {
        if !self.is_dangerous(from) {
            return None;
        }
        let grid = &self.grid;
        let run = |dir: Dir| {
            let tiles = std::iter::successors(Some(from), |&pos| grid.allows(pos, dir).then(|| pos.toward(dir)));
            let (length, end) = tiles.take(8).enumerate().find(|&(_, pos)| !self.is_dangerous(pos))?;
            Some((length * if dir.is_diagonal() { 3 } else { 2 }, end.distance_squared(home)))
        };
        Dir::ALL.into_iter().filter_map(|dir| Some((run(dir)?, dir))).min_by_key(|&(cost, _)| cost).map(|(_, dir)| dir)
    }
}

pub fn enemies_within(view: &View, centre: Pos, radius: u8) -> impl Iterator<Item = &Enemy> {
    view.enemies.iter().filter(move |enemy| enemy.pos.is_within(radius, centre))
}
