//! Picking from a list with digits and arrows.

use super::Key;
use crate::game::Dir;

/// The place in a numbered list that a digit picks, from 0.
pub fn digit(key: Key) -> Option<usize> {
    usize::try_from(key.0.as_char()?.to_digit(10)?.checked_sub(1)?).ok()
}

/// The next or previous of `count` places, going round at the ends.
pub fn turned(place: usize, count: usize, dir: Dir) -> usize {
    let forward = if matches!(dir, Dir::S | Dir::E) { 1 } else { count.saturating_sub(1) };
    (place + forward).checked_rem(count).unwrap_or(0)
}

/// The choice after or before `current`.
pub fn cycled<T: Copy + PartialEq>(choices: impl IntoIterator<Item = T>, current: T, dir: Dir) -> T {
    let choices: Vec<T> = choices.into_iter().collect();
    let place = choices.iter().position(|&choice| choice == current).unwrap_or(0);
    choices.get(turned(place, choices.len(), dir)).copied().unwrap_or(current)
}
