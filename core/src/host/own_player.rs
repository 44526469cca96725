//! The player in the host's own process: where they sit, and what their client has been told of this host's role.

use super::output::{HostOutput, HostOutputQueue};
use super::run_table::RunTable;
use crate::game::SeatId;
use crate::protocol::{BranchId, FromOwnHost, Moment, OwnHostStatus, RunId, Term};

#[derive(Default)]
pub(super) struct OwnPlayer {
    seat: Option<(RunId, SeatId)>,
    /// The player has quit a run that another machine hosts, so the program is about to end or to begin another game.
    pub has_quit_elsewhere: bool,
    told_status: Option<OwnHostStatus>,
    /// The branch and term in which the client was last told that this machine hosts.
    told_term: Option<(BranchId, Term)>,
}

impl OwnPlayer {
    pub fn attach(&mut self, run: RunId, seat: SeatId) {
        (self.seat, self.has_quit_elsewhere, self.told_status) = (Some((run, seat)), false, None);
    }

    pub fn detach(&mut self) {
        self.seat = None;
    }

    pub fn run(&self) -> Option<RunId> {
        self.seat.map(|(run, _)| run)
    }

    pub fn seat_in(&self, run: RunId) -> Option<SeatId> {
        self.seat.filter(|&(own, _)| own == run).map(|(_, seat)| seat)
    }

    /// Tells the client whatever has changed about this machine's role in its run.
    pub fn tell(&mut self, runs: &RunTable, now: Moment, out: &mut HostOutputQueue) {
        let Some(run) = self.run() else { return };
        if let Some(list) = runs.room(run).and_then(|room| room.voters()) {
            let term = (list.branch, list.version.term);
            if self.told_term.replace(term) != Some(term) {
                out.push(HostOutput::ToOwnClient(FromOwnHost::TookOver(list.clone())));
            }
        }
        let status = match (runs.room(run), runs.standby(run)) {
            (Some(room), _) => room.rival().map_or(OwnHostStatus::Hosting, |it| OwnHostStatus::HasRival(it.host.seat)),
            (_, Some(standby)) => OwnHostStatus::Standby { may_carry_on: standby.may_carry_on(now) },
            // A copy is put away when its run ends, and this machine is no more its host than before.
            _ if runs.summary(run).is_some_and(|it| it.is_replica && it.finished) => {
                OwnHostStatus::Standby { may_carry_on: false }
            }
            _ => OwnHostStatus::NoCopy,
        };
        if self.told_status.replace(status) != Some(status) {
            out.push(HostOutput::ToOwnClient(FromOwnHost::Status(status)));
        }
    }
}
