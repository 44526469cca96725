//! Spreading the runs of a study or a swarm over the cores.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Told how many pieces of work are done, and of how many. It is called from several threads.
pub type OnProgress<'a> = &'a (dyn Fn(u64, u64) + Sync);

/// Does every job, on all cores, and returns the results in the order of the jobs.
pub fn in_parallel<Job: Sync, Done: Send>(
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
