//! The record of this player's runs, newest first.

use std::cmp::Reverse;

use super::MenuData;
use super::form::{FormKey, form_key};
use crate::client::RunRecord;
use crate::game::{Dir, Outcome};
use crate::protocol::ReleaseCause;
use crate::ui::input::InputEvent;
use crate::ui::paint::{Dialog, TextRow, bold, clock, counted, key, outcome_title, row};
use crate::ui::theme::ColourRole;

const WIDTH: u16 = 78;
const MOST_SHOWN: usize = 12;

#[derive(Default)]
pub struct RecordsPage {
    cursor: usize,
}

impl RecordsPage {
    pub fn handle(&mut self, event: &InputEvent, data: &MenuData) {
        if let Some(FormKey::Move(dir)) = form_key(event) {
            let moved = self.cursor.saturating_add_signed(if dir == Dir::N { -1 } else { 1 });
            self.cursor = moved.min(data.records.len().saturating_sub(1));
        }
    }

    pub fn dialog(&self, data: &MenuData) -> Dialog {
        let dialog = Dialog::new(ColourRole::Ember, "Record of runs", WIDTH);
        let mut runs: Vec<&RunRecord> = data.records.iter().collect();
        runs.sort_by_key(|run| Reverse(run.ended_unix));
        let Some(chosen) = runs.get(self.cursor) else {
            return dialog.body([row(ColourRole::Text, "No run has ended yet.")]).keys([key("Esc", "back")]);
        };
        let won = runs.iter().filter(|run| run.outcome == Outcome::Won).count();
        let total: u64 = runs.iter().map(|run| ore(run)).sum();
        let heads = format!(
            "  {:<13}{:<16}{:<8}{:<8}{:>5}{:>8}{:>7}{:>7}",
            "When", "Result", "Level", "Class", "Maps", "Time", "Kills", "Ore"
        );
        let lines = runs.iter().enumerate().skip(self.cursor.saturating_sub(MOST_SHOWN - 1)).take(MOST_SHOWN);
        let lines = lines.map(|(place, run)| {
            let (role, outcome) = outcome_title(run.outcome);
            let result = match run.released {
                Some(ReleaseCause::Expired) => "Seat expired",
                Some(ReleaseCause::Kicked) => "Removed",
                Some(ReleaseCause::Left) => "Left",
                None => outcome,
            };
            let (level, class, time) = (run.difficulty.to_string(), run.class.title(), clock(run.duration.duration()));
            bold(ColourRole::Ember, if place == self.cursor { "▶ " } else { "  " })
                .then(ColourRole::Text, format!("{:<13}", ago(data.now_unix.saturating_sub(run.ended_unix))))
                .bold(role, format!("{result:<16}"))
                .then(
                    ColourRole::Text,
                    format!("{level:<8}{class:<8}{:>5}{time:>8}{:>7}", run.maps_reached, run.tally.kills),
                )
                .then(ColourRole::Gold, format!("{:>7}", ore(run)))
                .cut(WIDTH - 4)
        });
        let crew: Vec<&str> = chosen.crew.iter().map(|name| &**name).collect();
        dialog
            .body([bold(ColourRole::Gold, format!("{}, {won} won, {total} ore", counted(runs.len() as u64, "run")))])
            .body([TextRow::default(), row(ColourRole::Dim, heads)])
            .body(lines)
            .body([TextRow::default(), row(ColourRole::Dim, format!("Crew: {}", crew.join(", "))).cut(WIDTH - 4)])
            .keys([key("↑↓", "choose"), key("Esc", "back")])
    }
}

fn ore(run: &RunRecord) -> u64 {
    u64::from(run.tally.share) + u64::from(run.tally.bonus)
}

fn ago(seconds: u64) -> String {
    match seconds / 60 {
        0 => "just now".to_owned(),
        minutes @ ..60 => format!("{minutes} min ago"),
        minutes @ ..1440 => format!("{} h ago", minutes / 60),
        minutes => format!("{} ago", counted(minutes / 1440, "day")),
    }
}
