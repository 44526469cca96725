//! Spreading the runs of a study or a swarm over the cores.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};

/// A callback that is given the number of jobs done and their total. Several threads call it.
pub type OnProgress<'a> = &'a (dyn Fn(u64, u64) + Sync);

/// Does every job, on all cores, and returns the results in the order of the jobs.
pub fn in_parallel<Job: Sync, Done: Send>(
    jobs: &[Job],
    on_progress: OnProgress,
    work: impl Fn(&Job) -> Done + Sync,
) -> Vec<Done> {
    let (taken, finished) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let worker = || {
        let indexes = std::iter::repeat_with(|| taken.fetch_add(1, Ordering::Relaxed));
        let results = indexes.map_while(|index| Some((index, work(jobs.get(index)?))));
        let count = |_: &_| on_progress(finished.fetch_add(1, Ordering::Relaxed) as u64 + 1, jobs.len() as u64);
        results.inspect(count).collect::<Vec<_>>()
    };
    let mut results: Vec<_> = std::thread::scope(|scope| {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(worker)).collect();
        let joined = workers.into_iter().map(|worker| worker.join());
        joined.flat_map(|results| results.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, done)| done).collect()
}
