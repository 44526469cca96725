//! Turns direction keys into movement, on terminals that report releases and on those that do not.

use crate::client::{Intent, MoveMode};
use crate::game::Dir;
use crate::ui::MovementStyle;
use crate::ui::input::{Key, KeyInput, KeyPhase};

/// The direction keys that are moving the character now.
#[derive(Default)]
pub struct DirectionKeys {
    /// Terminals can claim to report releases and then not, so only a real one counts.
    releases_seen: bool,
    /// Physical keys, oldest first.
    down: Vec<(Key, Dir)>,
    /// `down` has one key, whose release may never come. The next key replaces it instead of making a diagonal.
    is_latched: bool,
}

impl DirectionKeys {
    pub fn press(&mut self, key: &KeyInput, dir: Dir, current: MoveMode, movement: MovementStyle) -> Intent {
        if movement == MovementStyle::Step {
            return Intent::Step(dir);
        }
        let will_release = self.releases_seen && key.phase != KeyPhase::Typed;
        if std::mem::replace(&mut self.is_latched, !will_release) || !will_release {
            self.down.clear();
        }
        if !self.down.contains(&(key.physical, dir)) {
            self.down.push((key.physical, dir));
        }
        let (dx, dy) = dir.offset();
        let is_reversal = Dir::of(-dx, -dy).is_some_and(|back| current == MoveMode::Heading(back));
        if is_reversal && !will_release { Intent::Steer(MoveMode::Still) } else { self.steer() }
    }

    pub fn release(&mut self, key: &KeyInput) -> Option<Intent> {
        self.releases_seen = true;
        let before = self.down.len();
        self.down.retain(|&(down, _)| down != key.physical);
        (self.down.len() < before).then(|| self.steer())
    }

    /// No release arrives for a key that goes up in another window.
    pub fn lose_focus(&mut self) -> Option<Intent> {
        let was_moving = !self.down.is_empty();
        self.forget();
        was_moving.then_some(Intent::Steer(MoveMode::Still))
    }

    pub fn forget(&mut self) {
        self.down.clear();
    }

    /// On each axis the latest key wins.
    fn steer(&self) -> Intent {
        let latest = |axis: fn((i16, i16)) -> i16| {
            self.down.iter().rev().map(|(_, dir)| axis(dir.offset())).find(|&sign| sign != 0).unwrap_or(0)
        };
        Intent::Steer(Dir::of(latest(|(dx, _)| dx), latest(|(_, dy)| dy)).map_or(MoveMode::Still, MoveMode::Heading))
    }
}
