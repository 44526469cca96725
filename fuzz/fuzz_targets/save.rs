//! A saved run: loaded, played on by its returning owner, and drawn.
//!
//! An input is a list of an inflated checkpoint and its journal, as if each had passed its checksum.
//! Any other input is a whole `runs.sqlite`.
#![no_main]

use std::fs;

use emberline::game::{Difficulty, Map};
use emberline::host::{HostStopMode, ResumePolicy, RunSummary, SaveBatchId, SaveContents, SaveOp, StoredRun};
use emberline::protocol::{RunId, deflate, inflate};
use emberline::store::{SaveDatabase, SaveWriter};
use emberline_fuzz::{Table, pack, sow};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use rmpv::Value;

const FILE: &str = "runs.sqlite";
/// Past the count-in.
const TICKS: usize = 90;

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { pack::mutate(data, size, max_size, seed) });

fuzz_target!(init: sow("save", seeds), |data: &[u8]| {
    resume(from_list(data).map_or_else(|| from_file(data), |run| SaveContents { runs: vec![run], ..Default::default() }));
});

fn from_list(data: &[u8]) -> Option<StoredRun> {
    let Value::Array(parts) = pack::read(data)? else { return None };
    let (checkpoint, journal) = parts.split_first()?;
    let (room, serial, crew, map, idle) = Default::default();
    let (difficulty, variant, finished, is_replica) = (Difficulty::Easy, Default::default(), false, false);
    let summary = RunSummary { room, serial, finished, crew, map, difficulty, idle, variant, is_replica };
    let run = RunId(checkpoint["run"]["id"].as_u64().unwrap_or(0));
    Some(StoredRun {
        journal: journal.iter().map(|entry| pack::bytes_of(entry).into()).collect(),
        ..StoredRun::new(run, summary, deflate(&pack::bytes_of(checkpoint)).into())
    })
}

fn from_file(data: &[u8]) -> SaveContents {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(FILE), data).unwrap();
    SaveDatabase::open(folder.path()).map(|opened| opened.contents).unwrap_or_else(|_| {
        assert_eq!(fs::read(folder.path().join(FILE)).unwrap(), data, "a refused save was changed");
        SaveContents::default()
    })
}

fn resume(contents: SaveContents) {
    if contents.runs.is_empty() {
        return;
    }
    let mut table = Table::new(Map::campaign());
    table.host.restore(contents, ResumePolicy::All, table.now);
    table.tick();
    for _ in 1..TICKS {
        table.tick();
        table.play();
    }
    table.draw();
    table.host.stop(HostStopMode::Restart, table.now);
}

fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    let mut last_ops = Vec::new();
    Table::play_both_modes(1_500, |table| {
        let Some(start) = table.saves.iter().rposition(|op| matches!(op, SaveOp::Checkpoint { .. })) else { return };
        table.saves.drain(..start);
        let parts = table.saves.iter().take(6).filter_map(|op| match op {
            SaveOp::Checkpoint { bytes, .. } => pack::read(&inflate(bytes, usize::MAX).unwrap()),
            SaveOp::Journal { bytes, .. } => pack::read(bytes),
            SaveOp::Delete { .. } | SaveOp::State(_) => None,
        });
        seeds.push(pack::write(&Value::Array(parts.collect())));
        if seeds.len() == 3 {
            last_ops = table.saves.clone();
        }
    });
    let folder = tempfile::tempdir().unwrap();
    SaveWriter::start(SaveDatabase::open(folder.path()).unwrap().file, drop).write(SaveBatchId(1), last_ops);
    seeds.push(fs::read(folder.path().join(FILE)).unwrap());
    seeds
}
