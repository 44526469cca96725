//! The only source of randomness in the rules.

use std::hash::Hasher;

use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};
use serde::{Deserialize, Serialize};

use super::Pos;

/// A random number generator that is saved with the world, so a loaded run draws the same numbers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SeededRng(Pcg32);

impl SeededRng {
    pub fn new(seed: u64) -> Self {
        Self(Pcg32::seed_from_u64(seed))
    }

    /// A generator for one purpose, whose numbers do not depend on what else was drawn from the seed.
    pub fn derived(seed: u64, purpose: &str, numbers: [u8; 2]) -> Self {
        let mut hasher = fnv::FnvHasher::default();
        [&seed.to_le_bytes(), purpose.as_bytes(), &numbers].into_iter().for_each(|bytes| hasher.write(bytes));
        Self::new(hasher.finish())
    }

    /// Removes and returns one at random.
    pub fn draw<T>(&mut self, from: &mut Vec<T>) -> Option<T> {
        let place = self.below(from.len() as u32) as usize;
        (place < from.len()).then(|| from.remove(place))
    }

    pub fn below(&mut self, bound: u32) -> u32 {
        ((u64::from(self.0.next_u32()) * u64::from(bound)) >> 32) as u32
    }

    /// A number from `low` to `high`, both included.
    pub fn between(&mut self, low: u32, high: u32) -> u32 {
        low + self.below(high - low + 1)
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.below(100) < percent
    }

    pub fn pick<T: Copy>(&mut self, from: &[T]) -> Option<T> {
        from.get(self.below(from.len() as u32) as usize).copied()
    }

    pub fn shuffled<T>(&mut self, items: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut items: Vec<T> = items.into_iter().collect();
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last as u32 + 1) as usize);
        }
        items
    }

    /// `percent` of `count`, rounded at random: 2.3 gives 3 three times in ten, and otherwise 2.
    pub fn share(&mut self, count: u32, percent: u32) -> u32 {
        (count * percent + self.below(100)) / 100
    }

    /// A tile in the square that reaches `radius` tiles from `centre`.
    pub fn near(&mut self, centre: Pos, radius: u8) -> Pos {
        let mut offset = || self.below(2 * u32::from(radius) + 1) as i16 - i16::from(radius);
        centre.shifted(offset(), offset())
    }
}
