//! What every kind of playtest prints.

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::app::{AppError, print};
use crate::playtest::study::OnProgress;

/// The version of the JSON reports of scenarios and of the swarm.
pub const REPORT_VERSION: u32 = 1;

/// Drawn on standard error, and only if that is a terminal.
pub fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {pos} of {len}, {eta} left");
    ProgressBar::no_length().with_style(style.expect("the template is valid"))
}

pub fn with_progress<T>(work: impl FnOnce(OnProgress) -> T) -> T {
    let bar = progress_bar();
    let done = work(&|done, of| {
        bar.set_length(of);
        bar.set_position(done);
    });
    bar.finish_and_clear();
    done
}

pub fn print_json(report: &impl Serialize) -> Result<(), AppError> {
    print(serde_json::to_string(report).map_err(AppError::failed)? + "\n")
}

pub fn verdict(failed: u64, of: u64, what: &str) -> Result<(), AppError> {
    if failed == 0 { Ok(()) } else { Err(AppError::failed(format!("{failed} of {of} {what} failed"))) }
}
