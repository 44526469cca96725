//! The record of this player's runs, newest first, and the deeds that they add up to.

use std::cmp::Reverse;

use strum::IntoEnumIterator;

use super::MenuData;
use super::form::{FormKey, form_key};
use crate::client::{Feats, RunRecord};
use crate::game::{Deed, DeedRow, Dir, Outcome, ranked};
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
    shows_deeds: bool,
}

impl RecordsPage {
    pub fn handle(&mut self, event: &InputEvent, data: &MenuData) {
        match form_key(event) {
            Some(FormKey::Move(dir)) => {
                let moved = self.cursor.saturating_add_signed(if dir == Dir::N { -1 } else { 1 });
                self.cursor = moved.min(data.records.len().saturating_sub(1));
            }
            Some(FormKey::Change(_)) => self.shows_deeds = !self.shows_deeds,
            Some(FormKey::Confirm) | None => {}
        }
    }

    pub fn dialog(&self, data: &MenuData) -> Dialog {
        if self.shows_deeds {
            return deeds(Feats::of(&data.records));
        }
        let dialog = Dialog::new(ColourRole::Ember, "Record of runs", WIDTH);
        let mut runs: Vec<&RunRecord> = data.records.iter().collect();
        runs.sort_by_key(|run| Reverse(run.ended_unix));
        let Some(chosen) = runs.get(self.cursor) else {
            return dialog
                .body([row(ColourRole::Text, "No run has ended yet.")])
                .keys([key("←→", "deeds"), key("Esc", "back")]);
        };
        let won = runs.iter().filter(|run| run.outcome == Outcome::Won && !run.details.is_training).count();
        let best = runs
            .iter()
            .filter_map(|run| score(run))
            .max()
            .map(|best| format!(", best score {best}"))
            .unwrap_or_default();
        let heads = format!(
            "  {:<13}{:<15}{:<11}{:<7}{:<7}{:>6}{:>7}{:>6}",
            "When", "Result", "Game", "Level", "Class", "Got to", "Time", "Score"
        );
        let lines = runs.iter().enumerate().skip(self.cursor.saturating_sub(MOST_SHOWN - 1)).take(MOST_SHOWN);
        let lines = lines.map(|(place, run)| {
            let pointer = bold(ColourRole::Ember, if place == self.cursor { "▶ " } else { "  " });
            pointer.join(summary(run, data.now_unix)).cut(TEXT_WIDTH)
        });
        dialog
            .body([bold(ColourRole::Gold, format!("{}, {won} won{best}", counted(runs.len() as u64, "run")))])
            .body([TextRow::default(), row(ColourRole::Dim, heads)])
            .body(lines)
            .body([TextRow::default()])
            .body(details(chosen))
            .keys([key("↑↓", "choose"), key("←→", "deeds"), key("Esc", "back")])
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
        .then(ColourRole::Text, format!("{game:<11}{level:<7}{class:<7}{:>6}{time:>7}", run.maps_reached))
        .then(ColourRole::Gold, format!("{:>6}", score(run).map_or("-".to_owned(), |score| score.to_string())))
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
    let relics = ranked(&run.details.relics).map(|(relic, rank)| relic.ranked_title(rank));
    let relics: Vec<_> = run.details.weapon.map(|weapon| weapon.title().to_owned()).into_iter().chain(relics).collect();
    if let Some(daily) = run.daily_lines() {
        lines.extend(daily.map(|line| row(ColourRole::Cold, line)));
    } else if !relics.is_empty() {
        lines.extend(fact("Build", ColourRole::Gold, relics.join(", ")).wrapped(TEXT_WIDTH));
    }
    lines.resize(height, TextRow::default());
    lines
}

fn score(run: &RunRecord) -> Option<u32> {
    run.details.score.filter(|_| !run.details.is_training)
}

fn deeds(feats: Feats) -> Dialog {
    let lines = Deed::iter().map(|deed| {
        let (DeedRow { title, feat, goal, opens }, is_done) = (deed.row(), feats.deeds().has(deed));
        let count = if is_done { format!("✓ {goal}") } else { format!("{}/{goal}", feats.toward(deed)) };
        let role = if is_done { ColourRole::Good } else { ColourRole::Text };
        let asks = bold(role, title).fitted(14).then(role, format!("{count} {}", feat.words())).fitted(37);
        asks.then(ColourRole::Dim, opens.words()).cut(TEXT_WIDTH)
    });
    Dialog::new(ColourRole::Ember, "Deeds", WIDTH)
        .body([
            row(ColourRole::Gold, "Lost runs count too. What you open, your whole crew can use."),
            TextRow::default(),
        ])
        .body(lines)
        .keys([key("←→", "runs"), key("Esc", "back")])
}

fn ago(seconds: u64) -> String {
    match seconds / 60 {
        0 => "just now".to_owned(),
        minutes @ ..60 => format!("{minutes} min ago"),
        minutes @ ..1440 => format!("{} h ago", minutes / 60),
        minutes => format!("{} ago", counted(minutes / 1440, "day")),
    }
}
