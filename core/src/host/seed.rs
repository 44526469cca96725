//! The seed that a host is told to use.

use std::str::FromStr;

use crate::protocol::UtcDate;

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
