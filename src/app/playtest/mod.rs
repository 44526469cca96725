//! `emberline playtest`: scenarios, the swarm and the studies.

mod files;
mod junit;
mod output;
mod scenarios;
mod swarm;
mod watch;

use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde::Serialize;

use self::junit::JunitFile;
use self::output::{print_json, with_progress};
use self::scenarios::{ScenarioOptions, play_all};
use self::swarm::{SwarmOptions, run_swarm};
use super::args::choice;
use super::platform::ExitSignals;
use super::{AppError, print, print_error};
use crate::game::Mode;
use crate::playtest::study::{absence_study, balance_table, cost_study};
use crate::playtest::{SwarmKind, kill_programs_then};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("work").required(true).args(["files", "swarm", "balance", "absences", "cost"]))]
pub struct PlaytestArgs {
    /// Scenario files to play, or folders of them
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Let scenarios start the programs that play their players
    #[arg(long, conflicts_with_all = ["swarm", "balance", "absences", "cost"])]
    allow_commands: bool,
    /// Print all that happened in each scenario, even if it passed
    #[arg(long, conflicts_with_all = ["seeds", "watch", "swarm", "balance", "absences", "cost"])]
    timeline: bool,
    /// Also write a JUnit XML report
    #[arg(long, value_name = "FILE", conflicts_with_all = ["watch", "balance", "absences", "cost"])]
    junit: Option<PathBuf>,
    /// Play one scenario on screen, in real time
    #[arg(long, conflicts_with_all = ["json", "seeds", "swarm", "balance", "absences", "cost"])]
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
    /// What the swarm's schedules are generated from [default: 1], or a seed in place of each scenario's own
    #[arg(long, value_name = "S", conflicts_with_all = ["first_seed", "balance", "absences", "cost"])]
    seed: Option<u64>,
    /// Where the swarm writes failures as scenario files [default: the current folder]
    #[arg(long, value_name = "DIR", conflicts_with_all = ["files", "balance", "absences", "cost"])]
    failures: Option<PathBuf>,
    /// Print how often crews of bots win
    #[arg(long)]
    balance: bool,
    /// Play each scenario with this many seeds, or each row of --balance [default there: 100]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    #[arg(conflicts_with_all = ["swarm", "absences", "cost"])]
    seeds: Option<u32>,
    /// The first seed of --seeds [default: a scenario's own, or 1]
    #[arg(long, value_name = "S", conflicts_with_all = ["swarm", "absences", "cost"])]
    first_seed: Option<u32>,
    /// The game that --balance and --absences play [default: campaign], or --swarm [default: both]
    #[arg(long, value_parser = choice::<Mode>(), ignore_case = true, conflicts_with_all = ["files", "cost"])]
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
    let junit = || args.junit.as_deref().map(JunitFile::create).transpose();
    if let Some(count) = args.swarm {
        let kind = if args.hand_over { SwarmKind::HandOver } else { SwarmKind::OneHost };
        let (seed, folder) = (args.seed.unwrap_or(1), args.failures.as_deref().unwrap_or(Path::new(".")));
        return run_swarm(SwarmOptions { kind, mode: args.mode, count, seed, folder, json: args.json }, junit()?);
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
    let junit = junit()?;
    let mut scenarios = files::read_all(&args.files, args.allow_commands)?;
    if let Some(seed) = args.seed.or(args.first_seed.map(u64::from)) {
        scenarios.iter_mut().for_each(|named| named.scenario.seed = seed);
    }
    match &scenarios[..] {
        [named] if args.watch => watch::run(&named.scenario, args.watched.as_deref()).await,
        _ if args.watch => Err(AppError::bad_input("--watch plays one scenario; name a single file")),
        _ => {
            let options = ScenarioOptions { seeds: args.seeds, timeline: args.timeline, json: args.json };
            if !args.allow_commands {
                return play_all(&scenarios, &options, junit);
            }
            let mut signals = ExitSignals::listen()?;
            tokio::select! {
                played = tokio::task::spawn_blocking(move || play_all(&scenarios, &options, junit)) => {
                    played.map_err(AppError::failed)?
                }
                _ = signals.next() => kill_programs_then(|| {
                    print_error("error: stopped before the end");
                    std::process::exit(1)
                }),
            }
        }
    }
}

fn conclude(study: &(impl Display + Serialize), meets_targets: bool, json: bool) -> Result<(), AppError> {
    if json { print_json(study) } else { print(format!("{}\n", study.to_string().trim_end())) }?;
    if meets_targets { Ok(()) } else { Err(AppError::failed("a target was missed")) }
}
