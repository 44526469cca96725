//! Numbers as bars, pips, sparklines and words.

use std::time::Duration;

use super::{Row, row};
use crate::game::{Outcome, Pos};
use crate::protocol::Moment;
use crate::ui::theme::Ink;

/// `value` out of `most` on a scale of `scale`, rounded up so that anything left shows.
pub fn share(value: impl Into<u64>, most: impl Into<u64>, scale: u16) -> u16 {
    let most = most.into().max(1);
    (value.into().min(most) * u64::from(scale)).div_ceil(most) as u16
}

fn bar(ink: Ink, filled: u16, width: u16, [full, empty]: [&str; 2]) -> Row {
    row(ink, full.repeat(filled.into())).then(Ink::Faint, empty.repeat((width - filled).into()))
}

pub fn meter(ink: Ink, value: impl Into<u64>, most: impl Into<u64>, width: u16) -> Row {
    bar(ink, share(value, most, width), width, ["█", "░"])
}

/// A meter that stays apart from the one on the next line.
pub fn pips(ink: Ink, value: impl Into<u64>, most: impl Into<u64>, width: u16) -> Row {
    bar(ink, share(value, most, width), width, ["■", "·"])
}

pub fn health_ink(value: u16, most: u16) -> Ink {
    match share(value, most, 100) {
        0..=30 => Ink::Danger,
        31..=60 => Ink::Gold,
        _ => Ink::Good,
    }
}

/// `samples`, each out of `most`, stretched or squeezed to `width`.
pub fn sparkline(samples: &[u16], most: u16, width: u16) -> String {
    const LEVELS: [char; 7] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇'];
    let at = |column: usize| samples.get(column * samples.len() / usize::from(width));
    (0..width.into()).filter_map(at).map(|&sample| LEVELS[usize::from(share(sample, most, 6))]).collect()
}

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

pub fn capitalised(word: impl ToString) -> String {
    let word = word.to_string();
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub fn outcome_title(outcome: Outcome) -> (Ink, &'static str) {
    match outcome {
        Outcome::Won => (Ink::Good, "Made it out"),
        Outcome::CrewFell => (Ink::Danger, "The crew fell"),
        Outcome::CartBroke => (Ink::Danger, "The cart broke"),
        Outcome::GaveUp => (Ink::Dim, "Gave up"),
    }
}

/// Counts periods of `millis`, to drive an animation.
pub fn beat(now: Moment, millis: u32) -> i32 {
    (now.0.as_millis() / u128::from(millis) % (1 << 30)) as i32
}

/// Cosmetic randomness: the same for the same arguments, so a still screen stays still.
pub fn noise(a: i32, b: i32) -> u32 {
    let mixed = a.cast_unsigned().wrapping_mul(0x9e37_79b1) ^ b.cast_unsigned().wrapping_mul(0x85eb_ca6b);
    (mixed ^ (mixed >> 15)).wrapping_mul(0x2c1b_3c6d) >> 12
}
