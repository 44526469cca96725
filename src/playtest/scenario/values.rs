//! The small values of a scenario: spans of time, ranges and players' names.

use std::fmt;
use std::time::Duration;

use serde::Deserialize;

use crate::protocol::{Name, parse_duration};

/// Longer than any run is kept.
pub const LONGEST: Duration = Duration::from_secs(365 * 24 * 60 * 60);

/// A number and its unit: "250ms", "1.5 s", "3min", "26h".
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct TimeSpan(pub Duration);

/// A bare number is refused, since a step's time is as likely to be in milliseconds as in seconds.
impl TryFrom<toml::Value> for TimeSpan {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        value.as_str().map_or_else(|| value.to_string(), str::to_owned).try_into()
    }
}

impl TryFrom<String> for TimeSpan {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        parse_duration(&text).filter(|&span| span <= LONGEST).map(Self).ok_or_else(|| {
            format!("{text:?} is not a time of up to a year, such as \"250ms\", \"3s\", \"2min\" or \"26h\"")
        })
    }
}

impl fmt::Debug for TimeSpan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} s", self.0.as_secs_f64())
    }
}

/// `3`, or text with both ends included and either left open: "2..5", "1..", "..10".
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct NumberRange(u64, u64);

impl NumberRange {
    pub fn contains(self, number: u64) -> bool {
        (self.0..=self.1).contains(&number)
    }
}

impl TryFrom<toml::Value> for NumberRange {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, &'static str> {
        let end = |text: &str, open| if text.trim().is_empty() { Some(open) } else { text.trim().parse().ok() };
        let ends = match &value {
            toml::Value::Integer(number) => u64::try_from(*number).ok().map(|number| (number, number)),
            toml::Value::String(text) => text.split_once("..").and_then(|(a, b)| end(a, 0).zip(end(b, u64::MAX))),
            _ => None,
        };
        let is_telling = |&(least, most): &(u64, u64)| least <= most && (least, most) != (0, u64::MAX);
        let range = ends.filter(is_telling).map(|(least, most)| Self(least, most));
        range.ok_or("expected a whole number, or a range such as \"2..5\", \"1..\" or \"..10\"")
    }
}

impl fmt::Display for NumberRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self(least, most) if least == most => write!(f, "{least}"),
            Self(least, u64::MAX) => write!(f, "at least {least}"),
            Self(0, most) => write!(f, "at most {most}"),
            Self(least, most) => write!(f, "{least} to {most}"),
        }
    }
}

/// One of the scenario's players, by name.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub struct ScenarioPlayerName(pub Name);

impl From<String> for ScenarioPlayerName {
    fn from(name: String) -> Self {
        Self(name.into())
    }
}

impl ScenarioPlayerName {
    pub fn is(&self, name: &str) -> bool {
        self.0.to_lowercase() == name.to_lowercase()
    }
}

/// Words to look for, whatever their letter case and spacing.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct ExpectedPhrase(pub String);

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

impl TryFrom<String> for ExpectedPhrase {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, &'static str> {
        if text.trim().is_empty() { Err("expected some words to look for") } else { Ok(Self(text)) }
    }
}

impl ExpectedPhrase {
    pub fn is_in(&self, text: &str) -> bool {
        squeezed(text).contains(&squeezed(&self.0))
    }
}
