//! Times, counts, directions and outcomes as text.

use std::time::Duration;

pub use crate::client::capitalised;
use crate::game::{Outcome, Pos};
use crate::ui::theme::ColourRole;

/// "12:05".
pub fn clock(span: Duration) -> String {
    format!("{}:{:02}", span.as_secs() / 60, span.as_secs() % 60)
}

/// Whole seconds, rounded down so that a countdown never promises too much.
pub fn seconds(span: Duration) -> String {
    format!("{} s", span.as_secs())
}

/// "1 attempt", "2 attempts".
pub fn counted(count: impl Into<u64>, noun: &str) -> String {
    let count = count.into();
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The arrow nearest to the line from one tile to another.
pub fn arrow(from: Pos, to: Pos) -> char {
    let (dx, dy) = (i32::from(to.x) - i32::from(from.x), i32::from(to.y) - i32::from(from.y));
    let leaning = |along: i32, across: i32| if along.abs() * 5 < across.abs() * 2 { 0 } else { along.signum() };
    match (leaning(dx, dy), leaning(dy, dx)) {
        (0, -1) => '↑',
        (0, 1) => '↓',
        (-1, 0) => '←',
        (1, 0) => '→',
        (1, -1) => '↗',
        (1, 1) => '↘',
        (-1, 1) => '↙',
        (-1, -1) => '↖',
        _ => '·',
    }
}

/// "↗ 12 m".
pub fn bearing(from: Pos, to: Pos) -> String {
    format!("{} {} m", arrow(from, to), from.distance_squared(to).isqrt())
}

pub fn outcome_title(outcome: Outcome) -> (ColourRole, &'static str) {
    match outcome {
        Outcome::Won => (ColourRole::Good, "Made it out"),
        Outcome::CrewFell => (ColourRole::Danger, "The crew fell"),
        Outcome::CartBroke => (ColourRole::Danger, "The cart broke"),
        Outcome::GaveUp => (ColourRole::Dim, "Gave up"),
    }
}
