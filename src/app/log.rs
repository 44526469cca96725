//! The host's log, on standard error. Secrets cannot reach it, since their types do not print.

use strum::{Display, EnumIter, EnumString};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::background_writer::BackgroundWriter;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumIter, EnumString)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum LogFormat {
    #[default]
    Text,
    Json,
}

/// Dropping it waits for the last lines.
pub struct LogGuard(BackgroundWriter);

impl LogGuard {
    pub fn start(format: LogFormat, verbose: bool) -> Self {
        let background = BackgroundWriter::start(std::io::stderr());
        let writer = background.clone();
        let lines = tracing_subscriber::fmt::layer().with_writer(move || writer.clone());
        let lines = lines.with_ansi(false).with_target(false);
        let lines = match format {
            LogFormat::Text => lines.boxed(),
            LogFormat::Json => lines.json().flatten_event(true).boxed(),
        };
        let ours = Targets::new().with_target("emberline", if verbose { Level::DEBUG } else { Level::INFO });
        _ = tracing_subscriber::registry().with(lines.with_filter(ours)).try_init();
        Self(background)
    }
}

impl Drop for LogGuard {
    fn drop(&mut self) {
        _ = self.0.drain();
    }
}
