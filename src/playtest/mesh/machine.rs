//! One machine: its disk, its ticket, its process while one runs, and what its player has been told.

use std::time::Duration;

use super::links::MeshArrival;
use crate::client::{ClientState, LinkState, TicketBody};
use crate::game::GameTime;
use crate::host::{HashJob, Host};
use crate::playtest::scenario::PlayStyle;
use crate::playtest::sim::{SimClientProcess, SimDisk};
use crate::protocol::Moment;

#[derive(Default)]
pub struct MeshMachine {
    pub disk: SimDisk,
    pub ticket: Option<TicketBody>,
    /// What a power cut leaves of it.
    pub synced_ticket: Option<TicketBody>,
    /// The machine that its ticket was issued by, or that it joins.
    pub first_host: usize,
    pub style: PlayStyle,
    pub process: Option<MeshProcess>,
    pub seen: MeshSightings,
}

/// Since the last mark.
#[derive(Default)]
pub struct MeshSightings {
    pub told: Vec<String>,
    pub recaps: u64,
    pub moves: u64,
    pub undone: Option<Duration>,
    pub bytes_before: u64,
}

pub struct MeshProcess {
    pub player: SimClientProcess,
    /// `None` for a guest that does not stand by, and once it has stopped.
    pub host: Option<MeshHost>,
    /// While it sleeps: what has arrived meanwhile.
    pub asleep: Option<Vec<MeshArrival>>,
    /// The world's clock on its screen, and when that last went on.
    pub clock: Option<(GameTime, Option<Duration>)>,
}

pub struct MeshHost {
    pub core: Host,
    pub born: Duration,
    pub next_tick: Duration,
    pub hashing: Option<HashJob>,
    /// Set once its player has gone.
    pub stops_by: Option<Duration>,
}

impl MeshHost {
    pub fn moment(&self, now: Duration) -> Moment {
        Moment(now - self.born)
    }
}

impl MeshMachine {
    pub fn next_at(&self) -> Option<Duration> {
        let process = self.process.as_ref().filter(|process| process.asleep.is_none())?;
        let host =
            process.host.as_ref().map(|host| self.disk.next_at().map_or(host.next_tick, |at| at.min(host.next_tick)));
        host.into_iter().chain(process.player.wake_at).min()
    }

    pub fn state(&self) -> Option<&ClientState> {
        self.process.as_ref().map(|process| process.player.client.state())
    }

    pub fn is_trying(&self) -> bool {
        self.state().is_some_and(|state| !matches!(state.link, LinkState::Closed(_)))
    }

    pub fn host(&mut self) -> Option<&mut MeshHost> {
        self.process.as_mut()?.host.as_mut()
    }

    pub fn is_hosting(&self) -> bool {
        self.process
            .as_ref()
            .and_then(|process| process.host.as_ref())
            .is_some_and(|it| it.core.probes().next().is_some())
    }
}
