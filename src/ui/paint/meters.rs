//! Numbers as bars, pips and sparklines.

use super::{Row, row};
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
