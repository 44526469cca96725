//! A host process and bot clients on loopback, which the tour and the benchmark set up and break.

mod bot_client;
mod host_process;

pub use self::bot_client::{BotClient, session_setup};
pub use self::host_process::HostProcess;
