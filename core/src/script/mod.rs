//! A client's front end for programs: JSON lines in place of a screen, and orders in place of keys.
//!
//! `emberline bot` carries the lines on its standard streams, and a playtest on those of a program that it starts.
//! `docs/bot.md` has the format.

mod line;
mod obstacle;
mod order;
mod session;
mod view;
mod words;

pub use line::ScriptLine;
pub use order::{OrderLine, OrderReader};
pub use session::{ScriptEffect, ScriptSession};
pub use words::{phase_word, presence_word};
