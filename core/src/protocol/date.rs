//! The day that names a daily mine.

use time::{Date, Month, UtcDateTime};

/// A day by UTC, as the number with the digits of its year, month and day.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct UtcDate(pub u64);

impl UtcDate {
    pub fn at(unix_seconds: u64) -> Self {
        let moment = i64::try_from(unix_seconds).ok().and_then(|it| UtcDateTime::from_unix_timestamp(it).ok());
        Self::of(moment.map_or(Date::MAX, UtcDateTime::date))
    }

    pub fn day_before(self) -> Self {
        let month = Month::try_from((self.0 / 100 % 100) as u8).ok();
        let date =
            month.and_then(|it| Date::from_calendar_date((self.0 / 10_000) as i32, it, (self.0 % 100) as u8).ok());
        date.and_then(Date::previous_day).map_or(self, Self::of)
    }

    fn of(date: Date) -> Self {
        let (year, month, day) = date.to_calendar_date();
        Self(u64::from(year.unsigned_abs()) * 10_000 + u64::from(u8::from(month)) * 100 + u64::from(day))
    }
}

impl std::fmt::Display for UtcDate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}-{:02}-{:02}", self.0 / 10_000, self.0 / 100 % 100, self.0 % 100)
    }
}
