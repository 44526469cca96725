//! A saved run: loaded, played on by its returning owner, and drawn.
//!
//! An input is a list of an inflated checkpoint and its journal, as if each had passed its checksum.
//! Any other input is a whole `runs.sqlite`.
#![no_main]

use std::fs;
use std::time::Duration;

use emberline::game::{Difficulty, Map};
use emberline::host::{SaveBatchId, RunSummary, SaveOp, StopMode, StoredRun};
use emberline::protocol::{RunId, deflate, inflate};
use emberline::store::{SaveWriter, SaveFile};
use emberline_fuzz::{Table, pack, sow};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use rmpv::Value;

const FILE: &str = "runs.sqlite";
/// Past the count-in.
const TICKS: usize = 90;

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { pack::mutate(data, size, max_size, seed) });

fuzz_target!(init: sow("save", seeds), |data: &[u8]| {
    listed(data).map_or_else(|| filed(data), |run| vec![run]).into_iter().for_each(resume);
});

fn listed(data: &[u8]) -> Option<StoredRun> {
    let Value::Array(parts) = pack::read(data)? else { return None };
    let (checkpoint, journal) = parts.split_first()?;
    let (room, crew, map) = Default::default();
    Some(StoredRun {
        run: RunId(checkpoint["run"]["id"].as_u64().unwrap_or(0)),
        summary: RunSummary {
            room,
            serial: Default::default(),
            finished: false,
            crew,
            map,
            difficulty: Difficulty::Easy,
        },
        checkpoint: deflate(&pack::bytes_of(checkpoint)).into(),
        journal: journal.iter().map(|entry| pack::bytes_of(entry).into()).collect(),
        idle: Duration::from_secs(5),
        tail_in_doubt: false,
    })
}

fn filed(data: &[u8]) -> Vec<StoredRun> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(FILE), data).unwrap();
    SaveFile::open(folder.path()).map(|(_, runs)| runs).unwrap_or_else(|_| {
        assert_eq!(fs::read(folder.path().join(FILE)).unwrap(), data, "a refused save was changed");
        Vec::new()
    })
}

fn resume(run: StoredRun) {
    let mut table = Table::new(Map::campaign());
    if table.host.restore(run, table.now).is_ok() {
        table.tick();
        for _ in 1..TICKS {
            table.tick();
            table.play();
        }
        table.draw();
        table.host.stop(StopMode::Restart);
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    let mut last_ops = Vec::new();
    Table::play_campaign(1_500, |table| {
        let Some(start) = table.saves.iter().rposition(|op| matches!(op, SaveOp::Checkpoint { .. })) else { return };
        table.saves.drain(..start);
        let parts = table.saves.iter().take(6).filter_map(|op| match op {
            SaveOp::Checkpoint { bytes, .. } => pack::read(&inflate(bytes, usize::MAX).unwrap()),
            SaveOp::Journal { bytes, .. } => pack::read(bytes),
            SaveOp::Delete { .. } => None,
        });
        seeds.push(pack::write(&Value::Array(parts.collect())));
        if seeds.len() == 3 {
            last_ops = table.saves.clone();
        }
    });
    let folder = tempfile::tempdir().unwrap();
    SaveWriter::start(SaveFile::open(folder.path()).unwrap().0, drop).submit(SaveBatchId(1), last_ops);
    seeds.push(fs::read(folder.path().join(FILE)).unwrap());
    seeds
}
