//! One player's side of the game: the link, prediction and the recap.

mod objective;
mod situation;
mod ticket;

pub use objective::*;
pub use situation::*;
pub use ticket::*;
