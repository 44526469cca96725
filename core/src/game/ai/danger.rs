//! What threatens an AI's hero, and the way out of it.

use crate::game::movement::WalkGrid;
use crate::game::{DODGE_TICKS, Dir, Enemy, FixtureKind, Hero, Pos, Telegraph, Terrain, Tile, View};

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

    /// Whether to roll in `dir` and not to walk: the dodge is ready, it ends on safe floor, and an attack is about to
    /// land here or enemies are all around.
    pub fn calls_for_dodge(&self, me: &Hero, dir: Dir) -> bool {
        let now = self.view.progress.now;
        let is_imminent =
            |warning: &&Telegraph| warning.area.contains(me.pos) && now.until(warning.strikes) <= DODGE_TICKS;
        me.build.dodge_ready_at <= now
            && (self.noticed.iter().any(is_imminent) || enemies_within(self.view, me.pos, 1).nth(1).is_some())
            && self.grid.run(me.pos, dir).take(4).last().is_some_and(|end| !self.is_dangerous(end))
    }

    /// The first step of the shortest straight run to safe floor. Ties go to the run that ends nearest `home`.
    pub fn escape(&self, from: Pos, home: Pos) -> Option<Dir> {
        if !self.is_dangerous(from) {
            return None;
        }
        let run = |dir: Dir| {
            let (length, end) =
                self.grid.run(from, dir).take(8).enumerate().find(|&(_, pos)| !self.is_dangerous(pos))?;
            Some((length * if dir.is_diagonal() { 3 } else { 2 }, end.distance_squared(home)))
        };
        Dir::ALL.into_iter().filter_map(|dir| Some((run(dir)?, dir))).min_by_key(|&(cost, _)| cost).map(|(_, dir)| dir)
    }
}

pub fn enemies_within(view: &View, centre: Pos, radius: u8) -> impl Iterator<Item = &Enemy> + Clone {
    view.enemies.iter().filter(move |enemy| enemy.pos.is_within(radius, centre))
}
