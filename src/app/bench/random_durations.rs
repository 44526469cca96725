//! Durations that look random, and are the same in every run of the benchmark.

use std::ops::Range;
use std::time::Duration;

use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

pub struct RandomDurations(Pcg32);

impl RandomDurations {
    pub fn new(seed: usize) -> Self {
        Self(Pcg32::seed_from_u64(seed as u64))
    }

    pub fn within(&mut self, range: &Range<Duration>) -> Duration {
        range.start + (range.end - range.start).mul_f64(f64::from(self.0.next_u32()) / f64::from(u32::MAX))
    }
}
