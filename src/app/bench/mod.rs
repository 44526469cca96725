//! `emberline bench`: real hosts and real clients on loopback, with saves and encryption on.

mod arena;
mod bandwidth;
mod crews;
mod crowd;
mod gauge;
mod load;
mod report;
mod returns;
mod screen;
mod soak;
mod storm;

use std::io::{self, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use strum::IntoEnumIterator;

use self::report::{BenchReport, Figure};
use super::AppError;
use super::args::choice;
use super::platform::{Signals, raise_file_limit};

#[derive(clap::Args)]
pub struct BenchArgs {
    /// What to measure [default: all but the soak, about twelve minutes]
    #[arg(value_parser = choice::<BenchPart>(), ignore_case = true, value_name = "PART")]
    parts: Vec<BenchPart>,
    /// Use short spans and few rooms. Such figures are not held against the targets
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
    Storm,
    Screen,
    Soak,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scale {
    Full,
    Quick,
}

impl Scale {
    fn pick<T>(self, full: T, quick: T) -> T {
        if self == Self::Full { full } else { quick }
    }

    fn seconds(self, full: u64, quick: u64) -> Duration {
        Duration::from_secs(self.pick(full, quick))
    }
}

impl BenchPart {
    async fn measure(self, scale: Scale) -> Result<Vec<Figure>, AppError> {
        match self {
            Self::Returns => returns::measure(scale).await,
            Self::Bandwidth => bandwidth::measure(scale).await,
            Self::Load => load::measure(scale).await,
            Self::Storm => storm::measure(scale).await,
            Self::Screen => screen::measure(scale).await,
            Self::Soak => soak::measure(scale).await,
        }
    }
}

pub async fn run(BenchArgs { mut parts, quick, json }: BenchArgs) -> Result<(), AppError> {
    if parts.is_empty() {
        parts = BenchPart::iter().filter(|&part| part != BenchPart::Soak).collect();
    }
    let mut signals = Signals::listen()?;
    raise_file_limit();
    let style = ProgressStyle::with_template("{spinner} Measuring {msg}, {pos} of {len} done, {elapsed}");
    let progress = ProgressBar::new(parts.len() as u64).with_style(style.map_err(AppError::failed)?);
    progress.enable_steady_tick(Duration::from_secs(1));
    let mut report = BenchReport::new(quick).map_err(AppError::failed)?;
    let mut failure = None;
    for part in parts {
        progress.set_message(part.to_string());
        let measured = tokio::select! {
            measured = part.measure(if quick { Scale::Quick } else { Scale::Full }) => measured,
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
