//! One player's side of the game: the link, prediction and the recap.

mod situation;

pub use situation::*;
