//! The host: rooms, seats and deadlines, as a state machine with no input or output of its own.
//!
//! Tell a [`Host`] what happened (`opened`, `received`, `closed`, `saved`, `hashed`), call `tick`
//! 20 times a second unless it `is_idle`, and after each call carry out its `outputs` in order.

mod admin;
mod admission;
mod config;
mod dormant;
mod hub;
mod locality;
mod output;
mod probe;
mod room;
mod run;
mod save;
mod save_progress;
mod seat_connection;
mod sender;
mod slow_hash;
#[cfg(test)]
mod tests;

pub use admin::{AdminError, RoomStatus, SeatStatus};
pub use config::HostConfig;
pub use dormant::due_for_pruning;
pub use hub::Host;
pub use locality::LocalNetwork;
pub use output::{HostNotice, HostOutput};
pub use probe::RunProbe;
pub use save::{LoadError, RunSerial, RunSummary, SaveOp, StopMode, StoredRun};
pub use save_progress::SaveBatchId;
pub use slow_hash::{HashCost, HashDone, HashJob, SlowHash};
