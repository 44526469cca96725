//! The few things that every screen is painted with.

mod ascii;
mod big;
mod canvas;
mod dialog;
mod meters;
mod row;

pub use big::{big, big_halved};
pub use canvas::{Canvas, centred, columns, cut_bottom, cut_left, cut_right, cut_top, inset};
pub use dialog::Dialog;
pub use meters::{
    arrow, bearing, beat, capitalised, clock, counted, health_ink, meter, noise, outcome_title, pips, seconds, share,
    sparkline,
};
pub use row::{Row, bold, chip, choice, key, labelled, row, solid};
