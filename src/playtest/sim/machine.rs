//! One computer: its disk, its tickets, and the parts of the game's process that are running on it.

use std::time::Duration;

use super::client_process::{SimClientCounts, SimClientProcess};
use super::disk::SimDisk;
use super::network::SimDelivery;
use super::ssh_session::{SimSshCommand, SimSshVisit};
use super::tickets::SimTickets;
use crate::client::{ClientState, LinkState, SeatView};
use crate::game::SeatId;
use crate::host::{HashJob, Host};
use crate::playtest::checker::{SaveFolderKind, SaveId};
use crate::playtest::scenario::PlayStyle;
use crate::protocol::{FromOwnHost, HostStopPlan, MachineAddress, RunId, ToOwnHost};

#[derive(Default)]
pub struct SimMachine {
    /// By [`SaveFolderKind`]. A fault of the disk strikes both.
    pub saves: [SimDisk; 2],
    pub tickets: SimTickets,
    /// The seat that its player last held. The seat may have gone since.
    pub seat: Option<(RunId, SeatId)>,
    pub style: PlayStyle,
    pub counts: SimClientCounts,
    /// The events told, in the third person.
    pub told: Vec<String>,
    /// What the latest replay said of its missing parts.
    pub replay_lacks: Vec<String>,
    /// The player's client. It stays once it has stopped, so that a step can ask why.
    pub process: Option<SimClientProcess>,
    pub ssh: Option<SimSshCommand>,
    /// Set while the player's client runs inside a host, for their `ssh`.
    pub(super) visit: Option<SimSshVisit>,
    pub(super) host: Option<SimHostProcess>,
    /// The host that its player was last told to join, if not the first.
    pub(super) joins: Option<MachineAddress>,
    /// The machine whose host last welcomed its player.
    pub seated_by: Option<usize>,
    /// A step has banned its player's key, by this player's name.
    pub(super) banned_as: Option<usize>,
    /// The players whose recovery codes it has used, and so whose names it has had.
    pub(super) has_played_as: Vec<usize>,
    /// The last run that its player was kicked from.
    pub(super) kicked_from: Option<RunId>,
    /// The process will start a guest's host when it hears that the run can move.
    pub(super) may_stand_by: bool,
    /// While it sleeps: since when, and what has arrived meanwhile.
    pub(super) asleep: Option<SimPause>,
}

pub(super) struct SimHostProcess {
    pub host: Host,
    pub save: SaveId,
    pub born: Duration,
    pub next_tick: Duration,
    pub hashing: Option<(Duration, HashJob)>,
    /// With when it ends.
    pub stall: Option<(SimPause, Duration)>,
    pub closing: Option<SimHostClosing>,
}

/// The host is about to let its successors go or hand the run on, and then to stop.
#[derive(Clone, Copy)]
pub(super) struct SimHostClosing {
    pub begins: Duration,
    pub has_begun: bool,
    pub plan: HostStopPlan,
    pub powers_off: bool,
}

/// A time in which a process, or only its host, stands still.
#[derive(Default)]
pub(super) struct SimPause {
    pub arrived: Vec<SimArrival>,
    /// When it began, if the host then had a write to make up for.
    pub owes_write_since: Option<Duration>,
}

/// Something for a process to take in.
pub(super) enum SimArrival {
    Link(SimDelivery),
    ToOwnHost(ToOwnHost),
    ToOwnClient(FromOwnHost),
}

impl SimMachine {
    pub fn state(&self) -> Option<&ClientState> {
        self.process.as_ref().map(|process| process.client.state())
    }

    pub fn seated(&self) -> Option<&SeatView> {
        self.state()?.seated.as_ref()
    }

    pub fn is_trying(&self) -> bool {
        let has_stopped = self.state().map(|state| matches!(state.link, LinkState::Closed(_)));
        match &self.ssh {
            Some(ssh) => ssh.is_running() && !(self.visit.is_some() && has_stopped == Some(true)),
            None => has_stopped == Some(false),
        }
    }

    pub fn host(&self) -> Option<&Host> {
        self.host.as_ref().map(|process| &process.host)
    }

    pub fn is_hosting(&self) -> bool {
        self.host().is_some_and(|host| host.probes().next().is_some())
    }

    pub(super) fn save(&mut self, folder: SaveFolderKind) -> &mut SimDisk {
        &mut self.saves[folder as usize]
    }

    pub(super) fn begin_pause(&self, now: Duration) -> SimPause {
        let owes_write =
            self.host.as_ref().is_some_and(|it| self.saves[it.save.folder as usize].awaits_good_write(now));
        SimPause { arrived: Vec::new(), owes_write_since: owes_write.then_some(now) }
    }

    /// A host that has stood still has had no time to make up for its writes.
    pub(super) fn discount(&mut self, pause: &SimPause, now: Duration) {
        if let Some((since, process)) = pause.owes_write_since.zip(self.host.as_ref()) {
            self.saves[process.save.folder as usize].discount_stall(now - since, now);
        }
    }

    pub(super) fn host_due(&self) -> Option<Duration> {
        let process = self.host.as_ref()?;
        if let Some((_, until)) = process.stall {
            return Some(until);
        }
        let tick = (!process.host.is_idle() || process.closing.is_some()).then_some(process.next_tick);
        let disk = self.saves[process.save.folder as usize].next_at();
        [tick, disk, process.hashing.as_ref().map(|(done, _)| *done)].into_iter().flatten().min()
    }
}
