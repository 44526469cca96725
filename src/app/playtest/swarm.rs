//! `emberline playtest --swarm`: generated schedules, and the files that reproduce their failures.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::json;

use super::junit::{JunitCase, JunitFile, JunitResult};
use super::output::{REPORT_VERSION, print_json, verdict, with_progress};
use crate::app::{AppError, print};
use crate::game::Mode;
use crate::playtest::{SwarmKind, SwarmReport, swarm};
use crate::protocol::spoken;
use crate::store::FileProblem;

pub struct SwarmOptions<'a> {
    pub kind: SwarmKind,
    /// Without one, each schedule draws its own.
    pub mode: Option<Mode>,
    pub count: u64,
    pub seed: u64,
    /// Where failures are written.
    pub folder: &'a Path,
    pub json: bool,
}

pub fn run_swarm(options: SwarmOptions, junit: Option<JunitFile>) -> Result<(), AppError> {
    let (SwarmOptions { kind, mode, count, seed, folder, json }, began) = (options, Instant::now());
    // A folder that cannot be written is reported now, not after an hour of searching.
    std::fs::create_dir_all(folder).map_err(|error| FileProblem::Write(error).at(folder))?;
    let swarm = with_progress(|on_progress| swarm(kind, mode, count, seed, on_progress));
    let took = began.elapsed();
    let file_of = |schedule: u64| folder.join(format!("swarm-{}-{schedule}.toml", swarm.seed));
    let files: Vec<_> = swarm.failures.iter().map(|failed| file_of(failed.schedule)).collect();
    if json {
        let mut report = json!(swarm);
        (report["version"], report["took_ms"]) = (json!(REPORT_VERSION), json!(took.as_millis() as u64));
        for (place, file) in files.iter().enumerate() {
            report["failures"][place]["file"] = json!(file.display().to_string());
        }
        print_json(&report)?;
    } else {
        print(describe(&swarm, &files, took))?;
    }
    for (failed, file) in swarm.failures.iter().zip(&files) {
        std::fs::write(file, &failed.scenario).map_err(|error| FileProblem::Write(error).at(file))?;
    }
    if let Some(junit) = junit {
        let (message, text) = (format!("{} of {count} schedules failed", swarm.failed), describe(&swarm, &files, took));
        let (result, output) = match swarm.failed {
            0 => (JunitResult::Passed, text),
            _ => (JunitResult::Failed { message, details: text }, String::new()),
        };
        let name = format!("{count} schedules from seed {seed}");
        junit.write(&[JunitCase { class: "swarm".to_owned(), name, took, result, output }])?;
    }
    verdict(swarm.failed, count, "schedules")
}

fn describe(swarm: &SwarmReport, files: &[PathBuf], took: Duration) -> String {
    let mut text = String::new();
    for (failed, file) in swarm.failures.iter().zip(files) {
        _ = writeln!(text, "FAILED  schedule {}, written to {}\n{}", failed.schedule, file.display(), failed.failure);
    }
    text += "Schedules that came to each situation:\n";
    for (heading, kinds) in &swarm.reached {
        let kinds: Vec<_> = kinds.iter().map(|(kind, count)| format!("{kind} {count}")).collect();
        for (row, kinds) in kinds.chunks(5).enumerate() {
            _ = writeln!(text, "  {:<10} {}", if row == 0 { heading } else { "" }, kinds.join(", "));
        }
    }
    let (passed, pace) = (swarm.schedules - swarm.failed, pace(Duration::from_millis(swarm.played_ms), took));
    text + &format!("{passed} of {} passed with seed {}: {pace}\n", swarm.schedules, swarm.seed)
}

fn pace(played: Duration, took: Duration) -> String {
    let times = played.div_duration_f64(took);
    format!("{} of play in {:.1} s, {times:.0} times real time", spoken(played), took.as_secs_f64())
}
