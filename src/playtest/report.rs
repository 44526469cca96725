//! A failure, for people and as JSON.

use std::fmt;

use serde::Serialize;

use super::checker::Invariant;

#[derive(Clone, Debug, Serialize)]
pub struct ScenarioFailure {
    /// On the scenario's clock.
    pub at_ms: u64,
    pub step: Option<StepLabel>,
    /// `None` when it is one of the step's own checks that failed.
    pub invariant: Option<Invariant>,
    pub expected: String,
    pub actual: String,
    /// The last things that happened, oldest first.
    pub timeline: Vec<TimelineEntry>,
}

#[derive(Clone, Debug, Serialize)]
pub struct StepLabel {
    /// `None` while the crew is still being seated.
    pub line: Option<usize>,
    pub text: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct TimelineEntry {
    pub at_ms: u64,
    pub who: String,
    pub what: String,
}

fn seconds(millis: u64) -> String {
    format!("{}.{:03} s", millis / 1_000, millis % 1_000)
}

impl fmt::Display for ScenarioFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.step {
            Some(StepLabel { line: Some(line), text }) => writeln!(f, "  step      line {line}: {text}")?,
            Some(StepLabel { line: None, text }) => writeln!(f, "  step      before the first: {text}")?,
            None => {}
        }
        writeln!(f, "  at        {}", seconds(self.at_ms))?;
        writeln!(f, "  expected  {}", self.expected)?;
        writeln!(f, "  actual    {}", self.actual.replace('\n', "\n            "))?;
        writeln!(f, "  timeline")?;
        for TimelineEntry { at_ms, who, what } in &self.timeline {
            writeln!(f, "  {:>11}  {who:<6} {what}", seconds(*at_ms))?;
        }
        Ok(())
    }
}
