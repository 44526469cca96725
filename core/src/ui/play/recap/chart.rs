//! The player's health and the cart's over a gap.

use crate::protocol::RecapChart;
use crate::ui::paint::{TextRow, health_colour, row, sparkline};
use crate::ui::theme::ColourRole;

const LABELS_WIDTH: u16 = 13;
const NARROWEST: u16 = 3;
const WIDEST: u16 = 28;

/// The row is empty if `width` is too little.
pub fn row_of(chart: &RecapChart, width: u16) -> TextRow {
    let each = (width.saturating_sub(LABELS_WIDTH) / 2).min(WIDEST);
    let line = |label: &str, percents: &[u8]| {
        let Some(&last) = percents.last().filter(|_| each >= NARROWEST) else { return TextRow::default() };
        // A narrow chart shows the lowest of each stretch, so that a short spell on the floor is not lost.
        let lowest = percents.chunks(percents.len().div_ceil(each.into())).flat_map(|stretch| stretch.iter().min());
        let samples: Vec<u16> = lowest.map(|&percent| percent.into()).collect();
        row(ColourRole::Dim, label).then(health_colour(last.into(), 100), sparkline(&samples, 100, each))
    };
    line("health ", &chart.health_percent).join(line(" cart ", &chart.cart_percent))
}
