//! One player's side of the game, as a state machine with no input or output of its own.
//!
//! Tell a [`Client`] what happened (`opened`, `received`, `closed`, `dial_failed`, `intend`), call
//! `advance` at its `wake_at`, and after each call carry out its `outputs` in order. Screens read
//! its `state`.

mod bot_player;
mod codex;
mod daily;
mod danger;
mod engine;
mod event_line;
mod event_text;
mod event_tracker;
mod exit;
mod feats;
mod gap;
mod host_finder;
mod link;
mod objective;
mod options;
mod output;
mod own_host;
mod play_clock;
mod prediction;
mod reach;
mod recap;
mod recap_content;
mod record;
mod replay;
mod requests;
mod scenes;
mod seat;
mod state;
mod story;
mod ticket;
mod ticket_choice;

pub use bot_player::BotPlayer;
pub use codex::{Codex, CodexEntry};
pub use danger::{HeroDanger, greatest_threat};
pub use engine::Client;
pub use event_line::{EventLine, LineTone};
pub use event_text::{capitalised, damage_source_name, damage_sources_name, tell};
pub use exit::ProgramExit;
pub use feats::Feats;
pub use objective::*;
pub use options::*;
pub use output::*;
pub use play_clock::PlayClock;
pub use recap::{Concern, MissedPlay, Remedy, Situation, alarm, by_topic};
pub use recap_content::*;
pub use record::{RunDetails, RunRecord};
pub use state::*;
pub use story::{Importance, abridged};
pub use ticket::*;
pub use ticket_choice::*;
