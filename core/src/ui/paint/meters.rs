//! Numbers as bars, pips and sparklines.

use super::{TextRow, row};
use crate::ui::theme::ColourRole;

/// `value` out of `most` on a scale of `scale`, rounded up so that anything left shows.
pub fn share(value: impl Into<u64>, most: impl Into<u64>, scale: u16) -> u16 {
    let most = most.into().max(1);
    (value.into().min(most) * u64::from(scale)).div_ceil(most) as u16
}

fn bar(role: ColourRole, filled: u16, width: u16, [full, empty]: [&str; 2]) -> TextRow {
    row(role, full.repeat(filled.into())).then(ColourRole::Faint, empty.repeat((width - filled).into()))
}

pub fn meter(role: ColourRole, value: impl Into<u64>, most: impl Into<u64>, width: u16) -> TextRow {
    bar(role, share(value, most, width), width, ["█", "░"])
}

/// A meter that stays apart from the one on the next line.
pub fn pips(role: ColourRole, value: impl Into<u64>, most: impl Into<u64>, width: u16) -> TextRow {
    bar(role, share(value, most, width), width, ["■", "·"])
}

pub fn health_colour(value: u16, most: u16) -> ColourRole {
    match share(value, most, 100) {
        0..=30 => ColourRole::Danger,
        31..=60 => ColourRole::Gold,
        _ => ColourRole::Good,
    }
}

/// `samples`, each out of `most`, stretched or squeezed to `width`.
pub fn sparkline(samples: &[u16], most: u16, width: u16) -> String {
    const LEVELS: [char; 7] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇'];
    let at = |column: usize| samples.get(column * samples.len() / usize::from(width));
    (0..width.into()).filter_map(at).map(|&sample| LEVELS[usize::from(share(sample, most, 6))]).collect()
}
