//! A test rig on loopback, for the tour and the benchmark: a host process, and bot clients to join it.

mod bot_client;
mod host_process;

pub use self::bot_client::{BotClient, session_setup};
pub use self::host_process::{HostProcess, temporary_home};
