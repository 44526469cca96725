//! Which parts of their runs the players really saw while a host was measured.

use std::collections::BTreeSet;
use std::fmt;

use super::recorded_run::has_boss;
use crate::game::TICKS_PER_SECOND;
use crate::protocol::Scene;

#[derive(Default)]
pub struct LoadSampleCoverage {
    views: u32,
    halted: u32,
    with_boss: u32,
    enemies: usize,
    /// Whole minutes since the start of a run.
    minutes: BTreeSet<u32>,
    maps: BTreeSet<u8>,
}

impl LoadSampleCoverage {
    pub fn add(&mut self, Scene { view, roster, .. }: &Scene) {
        self.views += 1;
        self.halted += u32::from(roster.halt.is_some());
        self.with_boss += u32::from(has_boss(view));
        self.enemies += view.enemies.len();
        self.minutes.insert(view.progress.now.0 / TICKS_PER_SECOND / 60);
        self.maps.insert(view.progress.map);
    }

    pub fn is_all_in_play(&self) -> bool {
        self.views > 0 && self.halted == 0
    }

    pub fn boss_percent(&self) -> f64 {
        100.0 * f64::from(self.with_boss) / f64::from(self.views)
    }

    /// Why the sample does not stand for whole runs, if it does not.
    pub fn flaw(&self, needs_boss: bool) -> Option<&'static str> {
        if self.views == 0 || self.halted > self.views / 10 {
            return Some("the worlds were halted for much of the sample");
        }
        (needs_boss && self.with_boss == 0).then_some("the sample had no boss")
    }
}

impl fmt::Display for LoadSampleCoverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (first, last) = (self.minutes.first().unwrap_or(&0), self.minutes.last().map_or(0, |last| last + 1));
        let (maps, enemies) = (self.maps.len(), self.enemies as f64 / f64::from(self.views));
        let plural = if maps == 1 { "" } else { "s" };
        write!(f, "minutes {first} to {last}, {maps} map{plural}, {enemies:.1} enemies in view")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_without_a_boss_or_without_play_is_flawed() {
        let sample = |views, halted, with_boss| LoadSampleCoverage { views, halted, with_boss, ..Default::default() };
        assert_eq!((sample(100, 0, 1).flaw(true), sample(100, 0, 0).flaw(false)), (None, None));
        assert_eq!(sample(100, 0, 0).flaw(true), Some("the sample had no boss"));
        assert!(sample(100, 50, 9).flaw(true).is_some() && sample(0, 0, 0).flaw(false).is_some());
    }
}
