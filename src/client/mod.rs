//! One player's side of the game, as a state machine with no input or output of its own.
//!
//! Tell a [`Client`] what happened (`opened`, `received`, `closed`, `dial_failed`, `intend`), call
//! `advance` at its `wake_at`, and after each call carry out its `outputs` in order. Screens read
//! its `situation`.

mod bot_player;
mod chronicle;
mod contact;
mod engine;
mod inbox;
mod objective;
mod options;
mod output;
mod race;
mod recap;
mod sheets;
mod situation;
mod steering;
mod telling;
mod ticket;

pub use bot_player::BotPlayer;
pub use engine::Client;
pub use objective::*;
pub use options::*;
pub use output::*;
pub use recap::present;
pub use situation::*;
pub use telling::{capitalised, tell};
pub use ticket::*;
