//! Direction keys as a course, on terminals that report releases and on those that do not.

use crate::client::{Intent, MoveMode};
use crate::game::Dir;
use crate::ui::Movement;
use crate::ui::keys::Key;

#[derive(Default)]
pub struct Steering {
    /// Terminals can claim to report releases and then not, so only a real one counts.
    releases_seen: bool,
    /// Oldest first.
    held: Vec<(Key, Dir)>,
}

impl Steering {
    pub fn press(&mut self, key: Key, dir: Dir, course: MoveMode, movement: Movement) -> Intent {
        if movement == Movement::Step {
            return Intent::Step(dir);
        }
        if !self.releases_seen {
            self.held = vec![(key, dir)];
            let (dx, dy) = dir.offset();
            let is_reversal = Dir::of(-dx, -dy).is_some_and(|back| course == MoveMode::Heading(back));
            return Intent::Steer(if is_reversal { MoveMode::Still } else { MoveMode::Heading(dir) });
        }
        if !self.held.contains(&(key, dir)) {
            self.held.push((key, dir));
        }
        self.steer()
    }

    pub fn release(&mut self, key: Key) -> Option<Intent> {
        self.releases_seen = true;
        let place = self.held.iter().position(|&(held, _)| held == key)?;
        self.held.remove(place);
        Some(self.steer())
    }

    /// No release arrives for a key that goes up in another window.
    pub fn lose_focus(&mut self) -> Option<Intent> {
        let was_holding = self.releases_seen && !self.held.is_empty();
        self.let_go();
        was_holding.then_some(Intent::Steer(MoveMode::Still))
    }

    pub fn let_go(&mut self) {
        self.held.clear();
    }

    /// On each axis the latest key wins.
    fn steer(&self) -> Intent {
        let latest = |axis: fn((i16, i16)) -> i16| {
            self.held.iter().rev().map(|(_, dir)| axis(dir.offset())).find(|&sign| sign != 0).unwrap_or(0)
        };
        Intent::Steer(Dir::of(latest(|(dx, _)| dx), latest(|(_, dy)| dy)).map_or(MoveMode::Still, MoveMode::Heading))
    }
}
