//! The seed that a host is told to use.

use std::str::FromStr;

use time::{Date, UtcDateTime};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(try_from = "toml::Value")]
pub enum SeedChoice {
    Number(u64),
    /// The date as a number, such as 20270131, so that `--seed` can bring back any day's mine.
    Daily,
}

impl SeedChoice {
    pub fn on(self, today: UtcDate) -> u64 {
        match self {
            Self::Number(seed) => seed,
            Self::Daily => today.0,
        }
    }
}

impl FromStr for SeedChoice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.trim().eq_ignore_ascii_case("daily") {
            return Ok(Self::Daily);
        }
        text.trim().parse().map(Self::Number).map_err(|_| "expected a whole number from 0 up, or \"daily\"")
    }
}

impl TryFrom<toml::Value> for SeedChoice {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse)
    }
}

/// A day by UTC, as the number with the digits of its year, month and day.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct UtcDate(u64);

impl UtcDate {
    pub fn at(unix_seconds: u64) -> Self {
        let moment = i64::try_from(unix_seconds).ok().and_then(|it| UtcDateTime::from_unix_timestamp(it).ok());
        let (year, month, day) = moment.map_or(Date::MAX, UtcDateTime::date).to_calendar_date();
        Self(u64::from(year.unsigned_abs()) * 10_000 + u64::from(u8::from(month)) * 100 + u64::from(day))
    }
}
