//! Durations as people write them in flags and files.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Deserializer, de};

/// A number and its unit, such as "250ms", "1.5 s", "3min" or "26h".
pub fn parse_duration(text: &str) -> Option<Duration> {
    let text = text.trim().to_ascii_lowercase();
    let (number, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
    let micros_each = match unit {
        "ms" => 1e3,
        "s" | "sec" | "second" | "seconds" => 1e6,
        "m" | "min" | "minute" | "minutes" => 60e6,
        "h" | "hour" | "hours" => 3600e6,
        _ => return None,
    };
    let micros = (number.trim().parse::<f64>().ok()? * micros_each).round();
    (0.0..=u64::MAX as f64).contains(&micros).then(|| Duration::from_micros(micros as u64))
}

/// A duration whose unit may be left out for seconds: `40`, `"40"`, `"40s"` or `"3min"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seconds(pub Duration);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a number of seconds, such as 40, or a time with its unit, such as \"40s\" or \"3min\"")]
pub struct BadSeconds;

impl FromStr for Seconds {
    type Err = BadSeconds;

    fn from_str(text: &str) -> Result<Self, BadSeconds> {
        let bare = || Duration::try_from_secs_f64(text.trim().parse().ok()?).ok();
        bare().or_else(|| parse_duration(text)).map(Self).ok_or(BadSeconds)
    }
}

impl<'de> Deserialize<'de> for Seconds {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(SecondsVisitor)
    }
}

struct SecondsVisitor;

impl de::Visitor<'_> for SecondsVisitor {
    type Value = Seconds;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number of seconds")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Seconds, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Seconds, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Seconds, E> {
        self.visit_str(&number.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seconds_are_read_with_or_without_a_unit() {
        let read = |value: &str| value.parse::<toml::Value>().unwrap().try_into::<Seconds>().ok();
        for value in ["90", "90.0", "'90'", "' 90 S '", "'1.5min'", "'90000ms'", "'90 seconds'"] {
            assert_eq!(read(value), Some(Seconds(Duration::from_secs(90))), "{value}");
        }
        for value in ["-1", "nan", "inf", "true", "''", "'s'", "'90 days'", "'1,5min'", "'1e30h'"] {
            assert_eq!(read(value), None, "{value}");
        }
    }
}
