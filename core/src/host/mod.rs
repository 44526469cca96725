//! The host: rooms, seats and deadlines, as a state machine with no input or output of its own.
//!
//! Give a [`Host`] its save with `restore`. Then tell it what happens (`opened`, `received`, `closed`, `saved`,
//! `synced`, `hashed`), call `tick` 20 times a second unless it `is_idle`, and after each call carry out its
//! `outputs` in order.

mod admin;
mod admission;
mod checkpoint;
mod config;
mod dormant;
mod entropy;
mod entry;
mod frames;
mod hall;
mod hash_queue;
mod hello;
mod invites;
mod journal;
mod known_player;
mod lifecycle;
mod locality;
mod migrations;
mod moderation;
mod output;
mod own_player;
mod pass;
mod peer_links;
mod peers;
mod probe;
mod redirect;
mod replay;
mod results;
mod roles;
mod room;
mod room_openers;
mod room_slots;
mod run;
mod run_table;
mod sanctions;
mod save_progress;
mod seat_connection;
mod seat_search;
mod seed;
mod sender;
mod slow_hash;
mod snapshot;
mod state;
mod stored;
mod succession;
#[cfg(test)]
mod tests;
mod token;
mod visiting;
mod visitors;

pub use admin::{AdminError, ClosedRunState, ClosedRunStatus, RoomStatus, SeatStatus};
pub use checkpoint::RunLoadError;
pub use config::{HostConfig, ResumePolicy, SshPolicy};
pub use entry::LanPresence;
pub use hash_queue::{HashDone, HashJob};
pub use known_player::KnownPlayer;
pub use locality::LocalNetwork;
pub use moderation::SanctionTarget;
pub use output::{HostNotice, HostOutput, RunClosingCause, RunDeletionCause, SaveTrouble};
pub use probe::RunInspector;
pub use results::{ResultPlayer, RunResult};
pub use sanctions::{Sanction, SanctionKind};
pub use seat_search::{Namesake, SeatSearch, SeatSearchResult};
pub use seed::SeedChoice;
pub use slow_hash::{HashCost, SlowHash};
pub use state::Host;
pub use stored::{
    BootId, HostStopMode, RunSerial, RunSummary, RunVariant, SaveBatchId, SaveContents, SaveIntegrity, SaveOp,
    SavedHostState, StoredRun,
};
