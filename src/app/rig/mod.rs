//! A host process and bot clients on loopback, which the tour and the benchmark set up and break.

mod host_process;
mod mate;

pub use self::host_process::HostProcess;
pub use self::mate::{Mate, visit};
