//! The host: rooms, seats and deadlines, as a state machine with no input or output of its own.
//!
//! Tell a [`Host`] what happened (`opened`, `received`, `closed`, `saved`, `hashed`), call `tick`
//! 20 times a second unless it `is_idle`, and after each call carry out its `outputs` in order.

mod admin;
mod config;
mod disk;
mod door;
mod hub;
mod outlet;
mod output;
mod probe;
mod room;
mod run;
mod save;
mod session;
mod shelf;
mod slow_hash;
#[cfg(test)]
mod tests;

pub use admin::{AdminError, RoomStatus, SeatStatus};
pub use config::Config;
pub use disk::Batch;
pub use hub::Host;
pub use output::{Notice, Output};
pub use probe::RunProbe;
pub use save::{LoadError, RunSummary, SaveOp, Serial, Stop, StoredRun};
pub use shelf::due_for_pruning;
pub use slow_hash::{HashCost, HashDone, HashJob, SlowHash};
