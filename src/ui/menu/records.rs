//! The record of this player's runs, newest first.

use std::cmp::Reverse;

use super::MenuData;
use super::form::{FormKey, form_key};
use crate::client::RunRecord;
use crate::game::{Dir, Outcome};
use crate::protocol::ReleaseCause;
use crate::ui::input::InputEvent;
use crate::ui::paint::{Dialog, TextRow, bold, clock, counted, key, labelled, outcome_title, row};
use crate::ui::theme::ColourRole;

const WIDTH: u16 = 78;
const TEXT_WIDTH: u16 = WIDTH - 4;
const MOST_SHOWN: usize = 10;
const BUILD_LINES: usize = 3;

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
        let won = runs.iter().filter(|run| run.outcome == Outcome::Won && !run.details.is_training).count();
        let total: u64 = runs.iter().map(|run| ore(run)).sum();
        let heads = format!(
            "  {:<13}{:<15}{:<11}{:<7}{:<7}{:>6}{:>8}{:>5}",
            "When", "Result", "Game", "Level", "Class", "Got to", "Time", "Ore"
        );
        let lines = runs.iter().enumerate().skip(self.cursor.saturating_sub(MOST_SHOWN - 1)).take(MOST_SHOWN);
        let lines = lines.map(|(place, run)| {
            let pointer = bold(ColourRole::Ember, if place == self.cursor { "▶ " } else { "  " });
            pointer.join(summary(run, data.now_unix)).cut(TEXT_WIDTH)
        });
        dialog
            .body([bold(ColourRole::Gold, format!("{}, {won} won, {total} ore", counted(runs.len() as u64, "run")))])
            .body([TextRow::default(), row(ColourRole::Dim, heads)])
            .body(lines)
            .body([TextRow::default()])
            .body(details(chosen))
            .keys([key("↑↓", "choose"), key("Esc", "back")])
    }
}

fn summary(run: &RunRecord, now_unix: u64) -> TextRow {
    let (role, outcome) = outcome_title(run.outcome);
    let result = match run.released {
        Some(ReleaseCause::Expired) => "Seat expired",
        Some(ReleaseCause::Kicked) => "Removed",
        Some(ReleaseCause::Left) => "Left",
        None => outcome,
    };
    let details = &run.details;
    let game = if details.is_training { "Training".to_owned() } else { details.mode.short_title(details.peril) };
    let (level, class, time) = (run.difficulty.to_string(), run.class.title(), clock(run.duration.duration()));
    row(ColourRole::Text, format!("{:<13}", ago(now_unix.saturating_sub(run.ended_unix))))
        .bold(role, format!("{result:<15}"))
        .then(ColourRole::Text, format!("{game:<11}{level:<7}{class:<7}{:>6}{time:>8}", run.maps_reached))
        .then(ColourRole::Gold, format!("{:>5}", ore(run)))
}

/// Always the same number of lines, so that the page does not jump as the cursor moves.
fn details(run: &RunRecord) -> Vec<TextRow> {
    let fact = |label, role, text: String| labelled(label, 7, row(role, text));
    let seed = run.details.seed.as_ref().filter(|_| !run.details.is_training);
    let seed = seed.map(|seed| format!(", seed {seed}")).unwrap_or_default();
    let reached = format!("Gallery {}, {}{seed}", run.maps_reached, counted(run.tally.kills, "kill"));
    let crew: Vec<&str> = run.crew.iter().map(|name| &**name).collect();
    let mut lines = vec![
        fact("Run", ColourRole::Text, reached).cut(TEXT_WIDTH),
        fact("Crew", ColourRole::Text, crew.join(", ")).cut(TEXT_WIDTH),
    ];
    let height = lines.len() + BUILD_LINES;
    let relics: Vec<_> = run.details.relics.iter().map(|relic| relic.title()).collect();
    if !relics.is_empty() {
        lines.extend(fact("Build", ColourRole::Gold, relics.join(", ")).wrapped(TEXT_WIDTH));
    }
    lines.resize(height, TextRow::default());
    lines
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
