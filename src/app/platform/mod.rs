//! What differs between operating systems: the clock, signals and the local admin channel.

mod signal;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::time::Duration;

pub use signal::{ExitSignal, is_supervised};
pub use system::{AdminListener, ExitSignals, connect_admin, raise_file_limit};

use crate::protocol::{Moment, Name};

/// Steady time since its own start, counting any that the machine spent asleep.
#[derive(Clone, Copy, Debug)]
pub struct Clock(Duration);

impl Clock {
    pub fn start() -> Self {
        Self(system::uptime())
    }

    pub fn now(&self) -> Moment {
        Moment(system::uptime().saturating_sub(self.0))
    }

    /// Never ends for `None`.
    pub async fn until(&self, moment: Option<Moment>) {
        match moment {
            Some(moment) if moment <= self.now() => {}
            Some(moment) => tokio::time::sleep(moment.since(self.now())).await,
            None => std::future::pending().await,
        }
    }
}

pub fn entropy<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system supplies randomness");
    bytes
}

pub fn user_name() -> Name {
    let mut names =
        ["USER", "USERNAME"].into_iter().filter_map(|variable| std::env::var(variable).ok()).map(Name::from);
    names.find(|name| !name.is_empty()).unwrap_or_else(|| Name::new("Miner"))
}
