//! The real hosts and clients on a virtual clock, network and disks. Time jumps to whatever is due next.
//!
//! The world is a set of machines: one for each player, and one more if the first host is headless. Any of them may
//! run a host, a client or both, so a game with one host is only the simplest case.

mod actions;
mod client_process;
mod clients;
mod coverage;
mod disk;
mod error;
mod events;
mod handshake;
mod host_actions;
mod hosts;
mod launch;
mod machine;
mod network;
mod path;
mod queue;
mod routes;
mod ssh;
mod ssh_session;
mod stream;
mod survey;
mod tickets;
mod timers;
mod world;

pub use self::client_process::SimClientCounts;
pub use self::error::StepActionError;
pub use self::handshake::SimLinkEnd;
pub use self::network::SimDialler;
pub use self::path::PathDirection;
pub use self::routes::SimHop;
pub use self::world::{Sim, SimMessageStage, TIMELINE_KEPT};
