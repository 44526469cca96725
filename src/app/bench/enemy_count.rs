//! How many enemies a player sees, and how many of them move, on average.

use std::fmt;

use crate::game::Enemy;
use crate::protocol::Tick;

#[derive(Default)]
pub struct BenchEnemyTally {
    last: Option<(Tick, Vec<Enemy>)>,
    /// Views that came one tick after the last. Only they show what moves in a tick.
    views: u32,
    in_view: usize,
    moving: usize,
}

pub fn count_moved(before: &[Enemy], after: &[Enemy]) -> usize {
    after.iter().filter(|now| before.iter().any(|then| then.id == now.id && then.pos != now.pos)).count()
}

impl BenchEnemyTally {
    pub fn add(&mut self, tick: Tick, enemies: &[Enemy]) {
        if let Some((_, before)) = self.last.replace((tick, enemies.to_vec())).filter(|(last, _)| last.next() == tick) {
            self.views += 1;
            self.in_view += enemies.len();
            self.moving += count_moved(&before, enemies);
        }
    }

    pub fn in_view(&self) -> f64 {
        self.in_view as f64 / f64::from(self.views)
    }

    pub fn moving(&self) -> f64 {
        self.moving as f64 / f64::from(self.views)
    }
}

impl fmt::Display for BenchEnemyTally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.0} enemies in view, {:.0} moving a tick", self.in_view(), self.moving())
    }
}
