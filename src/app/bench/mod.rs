//! `emberline bench`: real hosts and real clients on loopback, with saves and encryption on.

mod bandwidth;
mod coverage;
mod crowd;
mod enemy_count;
mod load;
mod metrics_page;
mod mobile;
mod players;
mod process_usage;
mod random_durations;
mod recorded_run;
mod report;
mod returns;
mod screen;
mod settings;
mod soak;
mod staged_host;
mod storm;
mod straight_map;
mod terminal_client;

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use strum::IntoEnumIterator;

use self::report::{BenchFigure, BenchReport};
use self::settings::BenchSettings;
use super::AppError;
use super::args::choice;
use super::platform::{ExitSignals, raise_file_limit};
use super::trace_file::read_trace;
use crate::trace::Ride;

#[derive(clap::Args)]
pub struct BenchArgs {
    /// What to measure [default: all but the soak, about a quarter of an hour]
    #[arg(value_parser = choice::<BenchPart>(), ignore_case = true, value_name = "PART")]
    parts: Vec<BenchPart>,
    /// Measure briefly, with few rooms. Such figures are not held against the targets
    #[arg(long)]
    quick: bool,
    /// Print JSON, and send the table to standard error
    #[arg(long)]
    json: bool,
    /// The recorded network for `mobile`, in Mahimahi's format [default: a generated ride through tunnels]
    #[arg(long, num_args = 2, value_names = ["UP", "DOWN"], action = clap::ArgAction::Set)]
    trace: Vec<PathBuf>,
    /// Where in that trace to begin
    #[arg(long, value_name = "SECONDS", default_value_t = 0, requires = "trace")]
    trace_from: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumIter, strum::EnumString)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
enum BenchPart {
    Mobile,
    Returns,
    Bandwidth,
    Load,
    Descent,
    Opening,
    Storm,
    HostOutage,
    Screen,
    Soak,
}

impl BenchPart {
    async fn measure(self, settings: &BenchSettings) -> Result<Vec<BenchFigure>, AppError> {
        match self {
            Self::Mobile => mobile::measure(settings).await,
            Self::Returns => returns::measure(settings).await,
            Self::Bandwidth => bandwidth::measure(settings).await,
            Self::Load => load::measure(settings).await,
            Self::Descent => load::measure_descent(settings).await,
            Self::Opening => load::measure_opening(settings).await,
            Self::Storm => storm::measure(settings).await,
            Self::HostOutage => storm::measure_host_outage(settings).await,
            Self::Screen => screen::measure(settings).await,
            Self::Soak => soak::measure(settings).await,
        }
    }
}

pub async fn run(BenchArgs { mut parts, quick, json, trace, trace_from }: BenchArgs) -> Result<(), AppError> {
    if parts.is_empty() {
        parts = BenchPart::iter().filter(|&part| part != BenchPart::Soak).collect();
    }
    let ride = match &trace[..] {
        [up, down] => {
            Ride { up: read_trace(up)?, down: read_trace(down)?, from: Duration::from_secs(trace_from.into()) }
        }
        _ => Ride::through_tunnels(),
    };
    let settings = BenchSettings { is_quick: quick, ride };
    let mut signals = ExitSignals::listen()?;
    raise_file_limit();
    let style = ProgressStyle::with_template("{spinner} Measuring {msg}, {pos} of {len} done, {elapsed}");
    let progress = ProgressBar::new(parts.len() as u64).with_style(style.map_err(AppError::failed)?);
    progress.enable_steady_tick(Duration::from_secs(1));
    let mut report = BenchReport::new(quick).map_err(AppError::failed)?;
    let mut failure = None;
    for part in parts {
        progress.set_message(part.to_string());
        let measured = tokio::select! {
            measured = part.measure(&settings) => measured,
            _ = signals.next() => Err(AppError::failed("interrupted")),
        };
        match measured {
            Ok(figures) => report.add(figures),
            Err(cause) => {
                failure = Some(AppError::failed(format!("{part} was not measured: {cause}")));
                break;
            }
        }
        progress.inc(1);
    }
    progress.finish_and_clear();
    // What took minutes to measure is printed whatever became of the rest.
    if json {
        _ = write!(io::stderr(), "{report}");
        super::print(serde_json::to_string(&report).map_err(AppError::failed)? + "\n")?;
    } else {
        super::print(report.to_string())?;
    }
    failure.map_or(Ok(()), Err)
}
