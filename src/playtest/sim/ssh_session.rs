//! The two ends of a guest's ssh connection, and what passes between them.

use std::collections::VecDeque;
use std::time::Duration;

use bytes::Bytes;
use crossterm::event::KeyEvent;
use serde::{Deserialize, Serialize};

use super::network::SimDelivery;
use crate::client::Intent;
use crate::protocol::{IDLE_TIMEOUT, LinkId, MachineAddress, Moment, encode};
use crate::ssh_guest::{SshGuestClaims, SshLinkMonitor};

/// What the loop's `ServerAliveInterval=1` comes to.
const GIVES_UP_AFTER: Duration = Duration::from_secs(3);

pub enum SimPlayerInput {
    Key(KeyEvent),
    Intent(Intent),
}

/// The `ssh` on a guest's machine, or the loop around it.
pub struct SimSshCommand {
    /// What the terminal shows. Frames carry their text only if the scenario looks at screens.
    pub screen: String,
    pub(super) to: MachineAddress,
    pub(super) redials: bool,
    pub(super) state: SimSshState,
    /// Each waits here for its `Input` to arrive.
    pub(super) typed: VecDeque<SimPlayerInput>,
}

#[derive(Clone, Copy)]
pub(super) enum SimSshState {
    Sleeping { until: Duration },
    Dialling,
    Connected { heard: Duration },
    Exited,
}

/// The session that a host runs for a guest.
pub struct SimSshVisit {
    pub(super) host: usize,
    pub(super) link: LinkId,
    pub(super) claims: SshGuestClaims,
    /// On the simulation's own clock.
    pub(super) monitor: SshLinkMonitor,
    /// While the guest is out of touch their client is not run, and what arrives for it waits here.
    pub(super) held: Option<Vec<SimDelivery>>,
    pub(super) next_frame: Duration,
    pub(super) has_given_password: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) enum SimSshMessage {
    Login,
    Input,
    Pong,
    /// Output and the ping that follows it.
    Ping(Option<Bytes>),
    Exit {
        status: u8,
        last_words: String,
        is_refusal: bool,
    },
}

impl SimSshMessage {
    pub fn bytes(&self) -> Bytes {
        encode(self)
    }
}

impl SimSshCommand {
    pub fn is_running(&self) -> bool {
        !matches!(self.state, SimSshState::Exited)
    }

    pub(super) fn due(&self) -> Option<Duration> {
        match self.state {
            SimSshState::Sleeping { until } => Some(until),
            SimSshState::Connected { heard } if self.redials => Some(heard + GIVES_UP_AFTER),
            SimSshState::Connected { .. } | SimSshState::Dialling | SimSshState::Exited => None,
        }
    }
}

impl SimSshVisit {
    pub(super) fn gives_up_at(&self) -> Moment {
        self.monitor.heard() + IDLE_TIMEOUT
    }

    pub(super) fn due(&self) -> Duration {
        let frame = self.held.is_none().then_some(Moment(self.next_frame));
        self.monitor.wake_at().into_iter().chain(frame).fold(self.gives_up_at(), Moment::min).0
    }
}
