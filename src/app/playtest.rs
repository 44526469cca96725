//! `emberline playtest`: scenarios, the swarm and the studies.

use std::fmt::{Display, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use serde_json::json;

use super::args::{choice, path_in_file};
use super::map_check::find_map;
use super::{AppError, playtest_watch, print};
use crate::game::Mode;
use crate::playtest::study::{OnProgress, absence_study, balance_table, cost_study};
use crate::playtest::{Scenario, ScenarioOutcome, SwarmKind, SwarmReport, swarm};
use crate::protocol::spoken;
use crate::store::{self, FileProblem};

/// The version of the JSON reports of scenarios and of the swarm.
const REPORT_VERSION: u32 = 1;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("work").required(true).args(["files", "swarm", "balance", "absences", "cost"]))]
pub struct PlaytestArgs {
    /// Scenario files to play
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Play one scenario on screen, in real time
    #[arg(long, conflicts_with_all = ["json", "swarm", "balance", "absences", "cost"])]
    watch: bool,
    /// The player whose screen to watch [default: the first that a step names]
    #[arg(long = "as", value_name = "NAME", requires = "watch")]
    watched: Option<String>,
    /// Play this many generated schedules of faults
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    swarm: Option<u64>,
    /// Give the swarm several machines, and kill and split them, in place of one host
    #[arg(long, requires = "swarm")]
    hand_over: bool,
    /// What the swarm's schedules are generated from [default: 1]
    #[arg(long, value_name = "S", conflicts_with_all = ["files", "balance", "absences", "cost"])]
    seed: Option<u64>,
    /// Where the swarm writes failures as scenario files [default: the current folder]
    #[arg(long, value_name = "DIR", conflicts_with_all = ["files", "balance", "absences", "cost"])]
    failures: Option<PathBuf>,
    /// Print how often crews of bots win
    #[arg(long)]
    balance: bool,
    /// The runs for each row of --balance [default: 100]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    #[arg(conflicts_with_all = ["files", "swarm", "absences", "cost"])]
    seeds: Option<u32>,
    /// The first seed of --balance [default: 1]
    #[arg(long, value_name = "S", conflicts_with_all = ["files", "swarm", "absences", "cost"])]
    first_seed: Option<u32>,
    /// The game that --balance and --absences play [default: campaign]
    #[arg(long, value_parser = choice::<Mode>(), ignore_case = true, conflicts_with_all = ["files", "swarm", "cost"])]
    mode: Option<Mode>,
    /// Compare the autopilot with standing still, over this many absences in combat
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    absences: Option<u32>,
    /// Print what a tick of the rules costs on this machine
    #[arg(long)]
    cost: bool,
    /// Print one JSON report instead of text
    #[arg(long)]
    json: bool,
}

pub async fn run(args: PlaytestArgs) -> Result<(), AppError> {
    let mode = args.mode.unwrap_or(Mode::Campaign);
    if let Some(count) = args.swarm {
        return run_swarm(count, &args);
    } else if args.balance {
        let first_seed = args.first_seed.unwrap_or(1);
        let table =
            with_progress(|on_progress| balance_table(mode, first_seed, args.seeds.unwrap_or(100), on_progress));
        return conclude(&table, table.meets_targets(), args.json);
    } else if let Some(count) = args.absences {
        let study = with_progress(|on_progress| absence_study(mode, count, on_progress));
        return conclude(&study, study.meets_targets(), args.json);
    } else if args.cost {
        let study = with_progress(cost_study);
        return conclude(&study, study.meets_targets(), args.json);
    }
    let scenarios = read_all(&args.files)?;
    match &scenarios[..] {
        [scenario] if args.watch => playtest_watch::run(scenario, args.watched.as_deref()).await,
        _ if args.watch => Err(AppError::bad_input("--watch plays one scenario; name a single file")),
        _ => play_all(&args.files, &scenarios, args.json),
    }
}

/// Reports every bad file at once, and before any is played.
fn read_all(files: &[PathBuf]) -> Result<Vec<Scenario>, AppError> {
    let (mut scenarios, mut faults) = (Vec::new(), Vec::new());
    for file in files {
        match read(file) {
            Ok(scenario) => scenarios.push(scenario),
            Err(fault) => faults.push(fault),
        }
    }
    AppError::if_any(&faults).map(|()| scenarios)
}

fn read(file: &Path) -> Result<Scenario, AppError> {
    let beside =
        |name: &str| path_in_file(file, name).and_then(|map| find_map(&map)).map_err(|error| error.to_string());
    Scenario::read(&store::read_text(file)?, beside).map_err(|error| AppError::bad_file(file, error))
}

/// Drawn on standard error, and only if that is a terminal.
fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {pos} of {len}, {eta} left");
    ProgressBar::no_length().with_style(style.expect("the template is valid"))
}

fn with_progress<T>(work: impl FnOnce(OnProgress) -> T) -> T {
    let bar = progress_bar();
    let done = work(&|done, of| {
        bar.set_length(of);
        bar.set_position(done);
    });
    bar.finish_and_clear();
    done
}

fn print_json(report: &impl Serialize) -> Result<(), AppError> {
    print(serde_json::to_string(report).map_err(AppError::failed)? + "\n")
}

fn conclude(study: &(impl Display + Serialize), meets_targets: bool, json: bool) -> Result<(), AppError> {
    if json { print_json(study) } else { print(format!("{}\n", study.to_string().trim_end())) }?;
    if meets_targets { Ok(()) } else { Err(AppError::failed("a target was missed")) }
}

fn pace(played: Duration, took: Duration) -> String {
    let times = played.div_duration_f64(took);
    format!("{} of play in {:.1} s, {times:.0} times real time", spoken(played), took.as_secs_f64())
}

fn verdict(failed: u64, of: u64, what: &str) -> Result<(), AppError> {
    if failed == 0 { Ok(()) } else { Err(AppError::failed(format!("{failed} of {of} {what} failed"))) }
}

fn play_all(files: &[PathBuf], scenarios: &[Scenario], json: bool) -> Result<(), AppError> {
    let (bar, began, count) = (progress_bar(), Instant::now(), files.len() as u64);
    bar.set_length(count);
    let (mut results, mut failed) = (Vec::new(), 0);
    for (file, scenario @ Scenario { about, .. }) in files.iter().zip(scenarios) {
        let (file, ScenarioOutcome { failure, played, .. }) = (file.display().to_string(), scenario.play());
        let line = match &failure {
            None => format!("ok      {file}: {about}\n"),
            Some(failure) => format!("FAILED  {file}: {about}\n{failure}\n"),
        };
        if !json {
            bar.suspend(|| print(line))?;
        }
        bar.inc(1);
        failed += u64::from(failure.is_some());
        let (passed, played_ms) = (failure.is_none(), played.as_millis() as u64);
        results.push(
            json!({ "file": file, "about": about, "passed": passed, "played_ms": played_ms, "failure": failure }),
        );
    }
    bar.finish_and_clear();
    let took = began.elapsed();
    if json {
        print_json(
            &json!({ "version": REPORT_VERSION, "failed": failed, "took_ms": took.as_millis() as u64, "scenarios": results }),
        )?;
    } else {
        print(format!("{} of {count} passed in {:.1} s\n", count - failed, took.as_secs_f64()))?;
    }
    verdict(failed, count, "scenarios")
}

fn run_swarm(count: u64, args: &PlaytestArgs) -> Result<(), AppError> {
    let (folder, began) = (args.failures.as_deref().unwrap_or(Path::new(".")), Instant::now());
    // A folder that cannot be written is reported now, not after an hour of searching.
    std::fs::create_dir_all(folder).map_err(|error| FileProblem::Write(error).at(folder))?;
    let kind = if args.hand_over { SwarmKind::HandOver } else { SwarmKind::OneHost };
    let swarm = with_progress(|on_progress| swarm(kind, count, args.seed.unwrap_or(1), on_progress));
    let took = began.elapsed();
    let file_of = |schedule: u64| folder.join(format!("swarm-{}-{schedule}.toml", swarm.seed));
    let files: Vec<_> = swarm.failures.iter().map(|failed| file_of(failed.schedule)).collect();
    if args.json {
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
