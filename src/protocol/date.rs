//! The day that names a daily mine.

use time::{Date, UtcDateTime};

/// A day by UTC, as the number with the digits of its year, month and day.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct UtcDate(pub u64);

impl UtcDate {
    pub fn at(unix_seconds: u64) -> Self {
        let moment = i64::try_from(unix_seconds).ok().and_then(|it| UtcDateTime::from_unix_timestamp(it).ok());
        let (year, month, day) = moment.map_or(Date::MAX, UtcDateTime::date).to_calendar_date();
        Self(u64::from(year.unsigned_abs()) * 10_000 + u64::from(u8::from(month)) * 100 + u64::from(day))
    }
}

impl std::fmt::Display for UtcDate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}-{:02}-{:02}", self.0 / 10_000, self.0 / 100 % 100, self.0 % 100)
    }
}
