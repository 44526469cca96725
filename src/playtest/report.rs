//! A failure and a timeline, for people and as JSON.

use std::fmt;

use serde::Serialize;

use super::checker::Invariant;

#[derive(Clone, Debug, Serialize)]
pub struct ScenarioFailure {
    /// On the scenario's clock.
    pub at_ms: u64,
    pub step: Option<StepLabel>,
    /// `None` when it is one of the step's own checks that failed, or a player's program.
    pub invariant: Option<Invariant>,
    pub expected: String,
    pub actual: String,
    /// The step's other checks that failed at the same moment.
    pub also: Vec<FailedCheck>,
    /// The last things that happened, oldest first.
    pub timeline: Vec<TimelineEntry>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct FailedCheck {
    pub expected: String,
    pub actual: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct StepLabel {
    /// `None` while the crew is still being seated.
    pub line: Option<usize>,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct TimelineEntry {
    pub at_ms: u64,
    pub who: String,
    pub what: String,
}

fn seconds(millis: u64) -> String {
    format!("{}.{:03} s", millis / 1_000, millis % 1_000)
}

pub fn timeline_text(timeline: &[TimelineEntry]) -> String {
    let line =
        |TimelineEntry { at_ms, who, what }: &TimelineEntry| format!("  {:>11}  {who:<6} {what}\n", seconds(*at_ms));
    ["  timeline\n".to_owned()].into_iter().chain(timeline.iter().map(line)).collect()
}

impl fmt::Display for ScenarioFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.step {
            Some(StepLabel { line: Some(line), text }) => writeln!(f, "  step      line {line}: {text}")?,
            Some(StepLabel { line: None, text }) => writeln!(f, "  step      before the first: {text}")?,
            None => {}
        }
        writeln!(f, "  at        {}", seconds(self.at_ms))?;
        let others = self.also.iter().map(|check| (&check.expected, &check.actual));
        for (expected, actual) in [(&self.expected, &self.actual)].into_iter().chain(others) {
            writeln!(f, "  expected  {expected}")?;
            writeln!(f, "  actual    {}", actual.replace('\n', "\n            "))?;
        }
        if self.timeline.is_empty() { Ok(()) } else { f.write_str(&timeline_text(&self.timeline)) }
    }
}
