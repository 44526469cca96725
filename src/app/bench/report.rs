//! Figures, their targets, and how they are printed.

use std::fmt;
use std::time::Duration;

use serde::Serialize;
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum FigureUnit {
    #[strum(to_string = "s")]
    Seconds,
    #[strum(to_string = "ms")]
    Milliseconds,
    #[strum(to_string = "KiB")]
    Kibibytes,
    #[strum(to_string = "MiB")]
    Mebibytes,
    #[strum(to_string = "KB/s")]
    KilobytesPerSecond,
    #[strum(to_string = "%")]
    Percent,
    #[strum(to_string = "")]
    Count,
}

#[derive(Clone, Debug, Serialize)]
pub struct BenchFigure {
    /// For scripts. The words of `measure` may change.
    pub id: String,
    pub measure: String,
    pub value: f64,
    pub unit: FigureUnit,
    pub at_most: Option<f64>,
}

impl BenchFigure {
    pub fn new(id: impl ToString, measure: impl ToString, value: f64, unit: FigureUnit) -> Self {
        Self { id: id.to_string(), measure: measure.to_string(), value, unit, at_most: None }
    }

    pub fn at_most(self, target: impl Into<Option<f64>>) -> Self {
        Self { at_most: target.into(), ..self }
    }

    fn verdict(&self) -> String {
        let Some(target) = self.at_most else { return String::new() };
        // A figure that could not be measured is not a number, and so misses.
        format!("{} (at most {target})", if self.value <= target { "met" } else { "MISSED" })
    }
}

#[derive(Serialize)]
pub struct BenchReport {
    version: u32,
    release: &'static str,
    optimised: bool,
    quick: bool,
    machine: String,
    pub figures: Vec<BenchFigure>,
}

impl BenchReport {
    pub fn new(quick: bool) -> Result<Self, sysinfo::Error> {
        let wanted = RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing());
        let system = System::new_with_specifics(wanted.with_memory(MemoryRefreshKind::nothing().with_ram()))?;
        let machine = format!(
            "{}, {} cores, {} GiB, {}",
            system.cpus().first().map_or("unknown processor", |cpu| cpu.brand().trim()),
            std::thread::available_parallelism().map_or(1, usize::from),
            system.total_memory().div_ceil(1 << 30),
            std::env::consts::OS,
        );
        let (release, optimised) = (env!("CARGO_PKG_VERSION"), !cfg!(debug_assertions));
        Ok(Self { version: FORMAT_VERSION, release, optimised, quick, machine, figures: Vec::new() })
    }

    /// A quick run is too short to be judged, so its figures lose their targets.
    pub fn add(&mut self, figures: Vec<BenchFigure>) {
        let quick = self.quick;
        self.figures.extend(figures.into_iter().map(|figure| if quick { figure.at_most(None) } else { figure }));
    }
}

impl fmt::Display for BenchReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let build = if self.optimised { "" } else { " (a debug build, so slower than it should be)" };
        writeln!(f, "Emberline {}{build} on {}\n", self.release, self.machine)?;
        let width = self.figures.iter().map(|figure| figure.measure.chars().count()).max().unwrap_or(0);
        for figure @ BenchFigure { measure, value, unit, .. } in &self.figures {
            let digits = match unit {
                FigureUnit::Count => 0,
                FigureUnit::Seconds => 3,
                _ => 2,
            };
            let line = format!("{measure:width$}  {value:>8.digits$} {unit:4}  {}", figure.verdict());
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

/// The least sample that `percent` of the samples do not exceed.
pub fn percentile(samples: impl IntoIterator<Item = f64>, percent: usize) -> f64 {
    let mut sorted: Vec<_> = samples.into_iter().collect();
    sorted.sort_by(f64::total_cmp);
    sorted.get((sorted.len() * percent).div_ceil(100).saturating_sub(1)).copied().unwrap_or(f64::NAN)
}

pub fn seconds_at(samples: &[Duration], percent: usize) -> f64 {
    percentile(samples.iter().map(Duration::as_secs_f64), percent)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let samples = || (1..=20).rev().map(f64::from);
        assert_eq!([50, 95, 100].map(|percent| percentile(samples(), percent)), [10.0, 19.0, 20.0]);
    }

    #[test]
    fn a_figure_over_its_target_or_without_samples_is_a_miss() {
        let verdict = |value| BenchFigure::new("id", "measure", value, FigureUnit::Seconds).at_most(0.3).verdict();
        assert_eq!(verdict(0.3), "met (at most 0.3)");
        assert!(verdict(0.31).starts_with("MISSED") && verdict(percentile([], 50)).starts_with("MISSED"));
    }
}
