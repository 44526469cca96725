//! The lines that a player pastes to friends after the daily mine.

use time::{Date, Month};

use super::RunRecord;
use crate::game::{GalleryVisit, Mode, Outcome, Relic, Weapon};
use crate::protocol::UtcDate;

/// The day whose mine this seed is. `--seed 20270131` gives that day's too.
fn day_of(seed: u64) -> Option<UtcDate> {
    let month = Month::try_from((seed / 100 % 100) as u8).ok()?;
    let year = i32::try_from(seed / 10_000).ok().filter(|year| (2026..2200).contains(year))?;
    Date::from_calendar_date(year, month, (seed % 100) as u8).ok().map(|_| UtcDate(seed))
}

impl RunRecord {
    /// `None` unless it was a daily mine, played to its end. No line is over 74 columns.
    pub fn daily_lines(&self) -> Option<[String; 3]> {
        let details = &self.details;
        let day = day_of(details.seed.as_ref()?.parse().ok()?)?;
        let is_daily = details.mode == Mode::Descent && !details.is_training && self.released.is_none();
        let score = details.score.filter(|_| is_daily)?;
        let is_won = self.outcome == Outcome::Won;
        let gallery = |(place, visit): (usize, &GalleryVisit)| {
            format!("{} {}", visit.job.title(), if is_won || place < self.tally.bosses.into() { '✓' } else { '×' })
        };
        let peril = if details.peril.level() > 0 { format!(", peril {}", details.peril) } else { String::new() };
        let fusion = details.relics.iter().rfind(|relic| relic.parts().is_some()).copied().map(Relic::title);
        let gear: Vec<_> = details.weapon.map(Weapon::title).into_iter().chain(fusion).collect();
        let seconds = self.duration.duration().as_secs();
        let (result, class) = (if is_won { "Won in" } else { "Lost at" }, self.class.title());
        Some([
            format!("Emberline daily {day} ({}{peril}): {score} points", self.difficulty),
            details.route.iter().enumerate().take(4).map(gallery).collect::<Vec<_>>().join("  "),
            format!("{result} {}:{:02}, as a {class} with {}", seconds / 60, seconds % 60, gear.join(" and ")),
        ])
    }
}
