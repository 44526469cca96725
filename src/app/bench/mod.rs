//! `emberline bench`: real hosts and real clients on loopback, with saves and encryption on.

mod bandwidth;
mod coverage;
mod crowd;
mod enemy_count;
mod load;
mod metrics_page;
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
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use strum::IntoEnumIterator;

use self::report::{BenchFigure, BenchReport};
use self::settings::BenchSettings;
use super::AppError;
use super::args::choice;
use super::platform::{ExitSignals, raise_file_limit};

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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumIter, strum::EnumString)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
enum BenchPart {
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

pub async fn run(BenchArgs { mut parts, quick, json }: BenchArgs) -> Result<(), AppError> {
    if parts.is_empty() {
        parts = BenchPart::iter().filter(|&part| part != BenchPart::Soak).collect();
    }
    let settings = BenchSettings { is_quick: quick };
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
