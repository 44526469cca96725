//! Studies of the rules alone: many seeded runs with no host or network, summed up in a table.

mod absence;
mod balance;
mod cost;
mod stand_in;
#[cfg(test)]
mod tests;

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::Serialize;

pub use self::absence::{AbsenceStudy, absence_study};
pub use self::balance::{BalanceTable, balance_table};
pub use self::cost::{CostStudy, cost_study};
use crate::game::{Class, Control, Difficulty, Input, Map, Phase, SeatId, Setup, World};

/// The version of the JSON that a study is printed as.
const FORMAT_VERSION: u32 = 1;

/// Told how many pieces of work are done, and of how many. It is called from several threads.
pub type OnProgress<'a> = &'a (dyn Fn(u64, u64) + Sync);

/// Something that a study should show, and whether it did.
#[derive(Clone, Debug, Serialize)]
pub struct Target {
    pub claim: String,
    pub met: bool,
}

impl Target {
    fn new(claim: impl Into<String>, met: bool) -> Self {
        Self { claim: claim.into(), met }
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:<7}{}", if self.met { "ok" } else { "MISSED" }, self.claim)
    }
}

/// A run that has just begun. `None` is the class that the crew has fewest of.
fn begin(seed: u64, difficulty: Difficulty, maps: Vec<Map>, crew: &[Option<Class>], control: Control) -> World {
    let mut world = World::new(Setup { seed, difficulty, maps });
    for (seat, &class) in SeatId::all().zip(crew) {
        world.add_hero(seat, class);
        world.set_control(seat, control);
    }
    world.start();
    world
}

/// One step, with a stay at camp just long enough for bots to pick their upgrades.
fn advance(world: &mut World, inputs: &[(SeatId, Input)]) {
    world.step(inputs);
    if world.phase() == Phase::Camp {
        (0..2).for_each(|_| world.step(&[]));
        world.leave_camp();
    }
}

/// Does every job, on all cores, and returns the results in the order of the jobs.
pub(super) fn in_parallel<Job: Sync, Done: Send>(
    jobs: &[Job],
    on_progress: OnProgress,
    work: impl Fn(&Job) -> Done + Sync,
) -> Vec<Done> {
    let (taken, finished) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let worker = || {
        let turns = std::iter::repeat_with(|| taken.fetch_add(1, Ordering::Relaxed));
        let results = turns.map_while(|turn| Some((turn, work(jobs.get(turn)?))));
        let count = |_: &_| on_progress(finished.fetch_add(1, Ordering::Relaxed) as u64 + 1, jobs.len() as u64);
        results.inspect(count).collect::<Vec<_>>()
    };
    let mut results: Vec<_> = std::thread::scope(|scope| {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(worker)).collect();
        let joined = workers.into_iter().map(|worker| worker.join());
        joined.flat_map(|results| results.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    });
    results.sort_by_key(|&(turn, _)| turn);
    results.into_iter().map(|(_, done)| done).collect()
}
