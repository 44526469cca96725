//! Walking an AI's hero to its goal.

use serde::{Deserialize, Serialize};

use super::danger::DangerMap;
use super::goal::MoveGoal;
use crate::game::movement::WalkGrid;
use crate::game::{Dir, GameTime, Pos, line_of_sight, seconds};

/// Finds a path and follows it. The path is kept, since a search at every step would cost more than the rest of a tick.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Navigator {
    /// The goal first, and the next tile last.
    route: Vec<Pos>,
    /// After a search finds no path, the next one waits until this time.
    #[serde(rename = "rests_until")]
    next_search_at: GameTime,
}

impl Navigator {
    /// Whether a path is being followed. A path may cross embers, and the hero should not dodge off it.
    pub fn is_following_path(&self) -> bool {
        !self.route.is_empty()
    }

    /// The next step. `None` on arrival, if there is no path, or if the step would enter a telegraph or a fire.
    pub fn step(&mut self, danger: &DangerMap, from: Pos, goal: MoveGoal) -> Option<Dir> {
        if from.is_within(goal.radius, goal.pos) && line_of_sight(danger.terrain, from, goal.pos) {
            self.route.clear();
            return None;
        }
        let grid = &danger.grid;
        let dir = self.resume(grid, from, goal.pos).or_else(|| {
            self.route.clear();
            grid.straight_step(from, goal.pos).or_else(|| self.search(grid, from, goal.pos, danger.view.progress.now))
        })?;
        Some(dir).filter(|&dir| !danger.is_marked(from.toward(dir)))
    }

    fn resume(&mut self, grid: &WalkGrid, from: Pos, to: Pos) -> Option<Dir> {
        // A goal that moves, like the cart, may drift a little before the route is worth redoing.
        self.route.first().filter(|end| usize::from(end.steps_to(to)) <= 1 + self.route.len() / 3)?;
        if let Some(reached) = self.route.iter().rposition(|&pos| pos == from) {
            self.route.truncate(reached);
        }
        let next = self.route.last().filter(|next| next.steps_to(from) == 1)?;
        from.dir_to(*next).filter(|&dir| grid.allows(from, dir))
    }

    fn search(&mut self, grid: &WalkGrid, from: Pos, to: Pos, now: GameTime) -> Option<Dir> {
        if now < self.next_search_at {
            return None;
        }
        let Some(route) = grid.route(from, to) else {
            self.next_search_at = now + seconds(2);
            return None;
        };
        self.route = route.into_iter().rev().collect();
        self.resume(grid, from, to)
    }
}
