//! What a relay can do to packets.

use std::time::Duration;

/// Up is toward the host. Delay, jitter and loss apply to each direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RelayFaults {
    pub cut_up: bool,
    pub cut_down: bool,
    pub delay: Duration,
    /// The most that is added to the delay. It reorders UDP.
    pub jitter: Duration,
    pub loss_percent: u8,
    pub block_udp: bool,
    pub block_tcp: bool,
}

#[derive(Clone, Copy)]
pub(super) enum RelayDirection {
    Up,
    Down,
}

impl RelayDirection {
    pub fn reverse(self) -> Self {
        match self {
            Self::Up => Self::Down,
            Self::Down => Self::Up,
        }
    }
}

impl RelayFaults {
    /// Silence both ways.
    pub fn cut() -> Self {
        Self { cut_up: true, cut_down: true, ..Self::default() }
    }

    pub(super) fn cuts(&self, direction: RelayDirection) -> bool {
        match direction {
            RelayDirection::Up => self.cut_up,
            RelayDirection::Down => self.cut_down,
        }
    }
}
