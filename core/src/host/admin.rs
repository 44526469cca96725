//! What the host's owner may see and do.

use std::net::IpAddr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::dormant::DormantRun;
use super::invites::MAX_PRIVATE_ROOMS;
use super::known_player::KnownPlayer;
use super::output::{RunClosingCause, RunDeletionCause};
use super::room::Room;
use super::run::{RoomPrivacy, Run, RunChange};
use super::sanctions::{MAX_SANCTIONS, SanctionKind};
use super::state::Host;
use super::stored::{RunSummary, RunVariant};
use crate::game::{Phase, Relic, SeatId};
use crate::protocol::{
    AbsenceRules, ChatLine, Millis, Moment, Name, PlayerKey, Presence, Refusal, ReleaseCause, RoomName, RosterEntry,
    RunId, SuccessionStatus, Tick,
};

/// A room with a live run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoomStatus {
    pub room: RoomName,
    pub run: RunId,
    pub phase: Phase,
    pub tick: Tick,
    pub rules: AbsenceRules,
    pub capacity: u8,
    pub locked: bool,
    pub is_private: bool,
    pub is_daily: bool,
    pub watchers: Vec<KnownPlayer>,
    pub seats: Vec<SeatStatus>,
    /// `None` if hand-over is off.
    pub succession: Option<SuccessionStatus>,
    pub variant: RunVariant,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeatStatus {
    pub seat: SeatId,
    pub name: Name,
    pub presence: Presence,
    pub relics: Vec<Relic>,
    pub key: Option<PlayerKey>,
    pub address: Option<IpAddr>,
}

/// A run that is in the save and not being played.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClosedRunStatus {
    pub run: RunId,
    pub room: RoomName,
    pub state: ClosedRunState,
    pub crew: Vec<Name>,
    pub map: String,
    pub idle: Millis,
    pub variant: RunVariant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ClosedRunState {
    /// A ticket opens it again.
    Closed,
    Finished,
    /// The host was started without it.
    SetAside,
    Damaged,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum AdminError {
    #[error("no run is under way in room {0}")]
    NoRun(RoomName),
    #[error("this host has no run {}", .0.0)]
    NoSuchRun(RunId),
    #[error("another machine is hosting the run in room {0}")]
    RunElsewhere(RoomName),
    #[error("nobody is playing")]
    NobodyPlaying,
    #[error("seat {0} has no player")]
    NoPlayer(SeatId),
    #[error("seat {0} has no countdown running")]
    NoCountdown(SeatId),
    #[error("no guest is ready to take the run over")]
    NoSuccessor,
    #[error("the player in seat {0} is not ready to take the run over")]
    NotASuccessor(SeatId),
    #[error("the host is not saving, so it cannot record a hand-over")]
    CannotSaveVote,
    #[error("the run is not waiting for other machines")]
    NotCutOff,
    #[error("nobody called {0} is here, or has been since the host started")]
    NobodyCalled(Name),
    #[error("several players are called {0}, so give a key, or a seat and its room")]
    SeveralCalled(Name),
    #[error("{0} has neither a key nor an address to be known by")]
    NothingToHold(Name),
    #[error("there is no {0} of {1}")]
    NoSanction(SanctionKind, Name),
    #[error("several people are listed as {0}, so give a key or an address")]
    SeveralSanctions(Name),
    #[error("the host keeps at most {MAX_SANCTIONS} bans and mutes, so lift one first")]
    TooManySanctions,
    #[error("the host keeps at most {MAX_PRIVATE_ROOMS} private rooms, so list one first")]
    TooManyPrivateRooms,
}

impl Host {
    pub fn status(&self) -> Vec<RoomStatus> {
        self.runs.latest_rooms().map(|room| self.status_of(room)).collect()
    }

    /// The default room's, unless it is private.
    pub fn listed_status(&self) -> Option<RoomStatus> {
        let room = self.runs.room(self.runs.latest(&RoomName::default())?)?;
        Some(self.status_of(room)).filter(|status| !status.is_private)
    }

    fn status_of(&self, room: &Room) -> RoomStatus {
        let run = room.run();
        let seat = |RosterEntry { seat, name, presence, .. }| {
            let relics = run.world.hero(seat).map(|hero| hero.build.relics.clone()).unwrap_or_default();
            let player = room.players().find(|&(held, _)| held == seat);
            let (key, address) = player.map(|(_, player)| (player.key, player.address)).unwrap_or_default();
            SeatStatus { seat, name, presence, relics, key, address }
        };
        let roster = run.roster();
        RoomStatus {
            room: run.room.clone(),
            run: run.id,
            phase: run.world.phase(),
            tick: run.tick,
            rules: roster.rules,
            capacity: roster.capacity,
            locked: run.locked,
            is_private: self.is_private(&run.room),
            is_daily: run.is_daily,
            watchers: self.visitors.watching(run.id).cloned().collect(),
            seats: roster.members.into_iter().map(seat).collect(),
            variant: run.variant(),
            succession: room.succession(),
        }
    }

    /// The most recently played run comes first.
    pub fn closed_runs(&self, now: Moment) -> Vec<ClosedRunStatus> {
        let status = |dormant: &DormantRun| {
            let summary = dormant.stored.summary.clone();
            let state = match dormant.access {
                Ok(_) if summary.finished => ClosedRunState::Finished,
                Ok(_) => ClosedRunState::Closed,
                Err(Refusal::SetAside) => ClosedRunState::SetAside,
                Err(_) => ClosedRunState::Damaged,
            };
            let (run, idle) = (dormant.stored.run, dormant.idle(now).into());
            let RunSummary { room, crew, map, variant, .. } = summary;
            ClosedRunStatus { run, room, state, crew, map, idle, variant }
        };
        let mut runs: Vec<_> = self.runs.dormant().iter().map(status).collect();
        runs.sort_by_key(|run| run.idle);
        runs
    }

    /// Players, watchers and visitors to the hall who are connected by ssh.
    pub fn ssh_guests(&self, now: Moment) -> usize {
        let owners = self.runs.rooms().flat_map(|room| room.run().owners());
        owners.filter(|(_, owner)| owner.away.is_none() && owner.client.is_by_ssh()).count() + self.visitors.by_ssh(now)
    }

    /// Why the host is not saving, while it is not.
    pub fn save_trouble(&self) -> Option<String> {
        self.saves.warning().map(ToString::to_string)
    }

    pub fn kick(&mut self, room: &RoomName, seat: SeatId, now: Moment) -> Result<(), AdminError> {
        self.change_run(room, now, |run| {
            run.owner(seat).map(|_| RunChange::Release(seat, ReleaseCause::Kicked)).ok_or(AdminError::NoPlayer(seat))
        })
    }

    pub fn extend(&mut self, room: &RoomName, seat: SeatId, by: Duration, now: Moment) -> Result<(), AdminError> {
        self.change_run(room, now, |run| {
            let deadline = run.owner(seat).ok_or(AdminError::NoPlayer(seat))?.away.and_then(|absence| absence.deadline);
            deadline.map(|_| RunChange::Extend(seat, by.into())).ok_or(AdminError::NoCountdown(seat))
        })
    }

    /// Keeps newcomers out until the run ends. Tickets and recovery codes still work.
    pub fn lock(&mut self, room: &RoomName, locked: bool, now: Moment) -> Result<(), AdminError> {
        self.change_run(room, now, |_| Ok(RunChange::Lock(locked)))
    }

    /// Adds a line to the chat of one live room, or of them all.
    pub fn say(&mut self, only: Option<&RoomName>, text: &ChatLine) -> Result<(), AdminError> {
        let mut was_said = false;
        self.in_each_room(|room, _| {
            if !room.run().is_over() && only.is_none_or(|only| *only == room.run().room) {
                room.apply(RunChange::Announce(text.clone()));
                was_said = true;
            }
        });
        was_said.then_some(()).ok_or_else(|| only.cloned().map_or(AdminError::NobodyPlaying, AdminError::NoRun))
    }

    /// Gives a room a new invite, and voids its earlier ones. Its players are sent the new one.
    pub fn revoke_invite(&mut self, name: &RoomName) {
        self.invites.revoke(name);
        self.save_state();
        self.renew_invite(name);
    }

    /// Either way the room gets another invite, which its players are sent.
    pub fn set_private(&mut self, name: &RoomName, is_private: bool, now: Moment) -> Result<(), AdminError> {
        let (before, latest) = (self.privacy_of(name), self.runs.latest(name));
        if latest.is_some_and(|run| self.runs.standby(run).is_some()) {
            return Err(AdminError::RunElsewhere(name.clone()));
        } else if !self.invites.set_private(name, is_private) {
            return Err(AdminError::TooManyPrivateRooms);
        }
        let privacy = if is_private { RoomPrivacy::ByHost } else { RoomPrivacy::Listed };
        if privacy != before {
            // A finished run keeps a room private, but its players get no invite that was made after it.
            if let Some(run) = latest.filter(|_| !is_private || self.current_run(name).is_some())
                && self.wake(run, now).is_ok()
            {
                self.in_room(run, |room, _| room.apply(RunChange::Privacy(privacy)));
            }
            self.revoke_invite(name);
        }
        self.save_state();
        Ok(())
    }

    /// Whether the latest revocation, ban or private room would outlast a power cut.
    pub fn is_state_stored(&self) -> bool {
        self.saves.is_state_stored()
    }

    /// Sends a room's players away with their tickets, and frees its slot. The run stays in the save.
    pub fn close_room(&mut self, room: &RoomName, now: Moment) -> Result<(), AdminError> {
        self.close_run(self.run_in(room)?, RunClosingCause::Admin, now);
        Ok(())
    }

    /// Deletes a run for good, whether or not it is being played.
    pub fn drop_run(&mut self, run: RunId) -> Result<(), AdminError> {
        self.delete_run(run, RunDeletionCause::Admin).then_some(()).ok_or(AdminError::NoSuchRun(run))
    }

    pub fn run_in(&self, room: &RoomName) -> Result<RunId, AdminError> {
        self.current_run(room).ok_or_else(|| AdminError::NoRun(room.clone()))
    }

    fn change_run(
        &mut self,
        room: &RoomName,
        now: Moment,
        decide: impl FnOnce(&Run) -> Result<RunChange, AdminError>,
    ) -> Result<(), AdminError> {
        let run = self.run_in(room)?;
        let was_dormant = self.runs.dormant().get(run).is_some();
        let changed = self
            .wake(run, now)
            .ok()
            .and_then(|()| self.in_room(run, |room, _| decide(room.run()).map(|change| room.apply(change))));
        if was_dormant && !matches!(changed, Some(Ok(()))) {
            self.close_run(run, RunClosingCause::Idle, now);
        }
        changed.unwrap_or_else(|| Err(AdminError::NoRun(room.clone())))
    }
}
