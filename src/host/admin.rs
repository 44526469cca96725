//! What the host's owner may see and do.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Host;
use super::run::{Run, RunChange};
use crate::game::{Phase, SeatId};
use crate::protocol::{AbsenceRules, Moment, Name, Presence, ReleaseCause, RoomName, RosterEntry, Tick};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoomStatus {
    pub room: RoomName,
    pub phase: Phase,
    pub tick: Tick,
    pub rules: AbsenceRules,
    pub capacity: u8,
    pub locked: bool,
    pub seats: Vec<SeatStatus>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeatStatus {
    pub seat: SeatId,
    pub name: Name,
    pub presence: Presence,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum AdminError {
    #[error("no run is under way in room {0}")]
    NoRun(RoomName),
    #[error("seat {0} has no player")]
    NoPlayer(SeatId),
    #[error("seat {0} has no countdown running")]
    NoCountdown(SeatId),
}

impl Host {
    pub fn status(&self) -> Vec<RoomStatus> {
        let seat = |RosterEntry { seat, name, presence, .. }| SeatStatus { seat, name, presence };
        let status = |run: &Run| {
            let roster = run.roster();
            RoomStatus {
                room: run.room.clone(),
                phase: run.world.phase(),
                tick: run.tick,
                rules: roster.rules,
                capacity: roster.capacity,
                locked: run.locked,
                seats: roster.members.into_iter().map(seat).collect(),
            }
        };
        self.current.values().filter_map(|run| self.rooms.get(run)).map(|room| status(room.run())).collect()
    }

    pub fn kick(&mut self, room: &RoomName, seat: SeatId, now: Moment) -> Result<(), AdminError> {
        self.apply_admin_change(room, now, |run| {
            run.owner(seat).map(|_| RunChange::Release(seat, ReleaseCause::Kicked)).ok_or(AdminError::NoPlayer(seat))
        })
    }

    pub fn extend(&mut self, room: &RoomName, seat: SeatId, by: Duration, now: Moment) -> Result<(), AdminError> {
        self.apply_admin_change(room, now, |run| {
            let deadline = run.owner(seat).ok_or(AdminError::NoPlayer(seat))?.away.and_then(|absence| absence.deadline);
            deadline.map(|_| RunChange::Extend(seat, by.into())).ok_or(AdminError::NoCountdown(seat))
        })
    }

    /// Keeps newcomers out until the run ends. Tickets and recovery codes still work.
    pub fn lock(&mut self, room: &RoomName, locked: bool, now: Moment) -> Result<(), AdminError> {
        self.apply_admin_change(room, now, |_| Ok(RunChange::Lock(locked)))
    }

    fn apply_admin_change(
        &mut self,
        name: &RoomName,
        now: Moment,
        decide: impl FnOnce(&Run) -> Result<RunChange, AdminError>,
    ) -> Result<(), AdminError> {
        let no_run = || AdminError::NoRun(name.clone());
        self.run_in(name, now).map_err(|_| no_run())?;
        let (&run, room) = self.current.get(name).and_then(|run| self.rooms.get_key_value(run)).ok_or_else(no_run)?;
        let change = decide(room.run())?;
        self.keep_awake(run);
        self.in_room(run, |room, _| room.apply(change)).ok_or_else(no_run)
    }
}
