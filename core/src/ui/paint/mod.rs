//! The drawing helpers that every screen uses.

mod animation;
mod areas;
mod ascii;
mod big;
mod canvas;
mod dialog;
mod meters;
mod row;
mod words;

pub use animation::{animation_frame, noise};
pub use areas::{centred, columns, cut_bottom, cut_left, cut_right, cut_top, inset};
pub use big::{big, big_halved};
pub use canvas::Canvas;
pub use dialog::Dialog;
pub use meters::{health_colour, meter, pips, share, sparkline};
pub use row::{TextRow, bold, chip, choice, key, labelled, row, solid};
pub use words::{arrow, bearing, capitalised, clock, counted, outcome_title, seconds};
