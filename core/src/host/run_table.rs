//! Every run that a host knows of, and which of them each room's name leads to.
//!
//! A run is either live in a [`Room`], copied in a [`Standby`], dormant in the save, or lost to a fault.

use std::collections::BTreeMap;

use super::dormant::{DormantRun, DormantRuns};
use super::journal::RunJournal;
use super::room::Room;
use super::run::{Party, RoomPrivacy, Run, RunAccess};
use super::stored::{RunSerial, RunSummary};
use super::succession::Standby;
use super::token::TokenKey;
use crate::protocol::{Moment, Name, PARTY_KEPT, PlayerKey, Refusal, RoomName, RunId};

#[derive(Default)]
pub(super) struct RunTable {
    rooms: BTreeMap<RunId, Room>,
    standbys: BTreeMap<RunId, Standby>,
    dormant: DormantRuns,
    /// The runs that a fault took, and what their tickets are told.
    lost: BTreeMap<RunId, Refusal>,
    /// The latest run of each room, in whatever state.
    latest: BTreeMap<RoomName, RunId>,
    last_serial: RunSerial,
}

impl RunTable {
    pub fn room(&self, run: RunId) -> Option<&Room> {
        self.rooms.get(&run)
    }

    pub fn room_mut(&mut self, run: RunId) -> Option<&mut Room> {
        self.rooms.get_mut(&run)
    }

    pub fn rooms(&self) -> impl Iterator<Item = &Room> {
        self.rooms.values()
    }

    pub fn rooms_mut(&mut self) -> impl Iterator<Item = &mut Room> {
        self.rooms.values_mut()
    }

    /// The ids are collected, so that the caller can change the table as it goes through them.
    pub fn rooms_where(&self, is_wanted: impl Fn(&Room) -> bool) -> Vec<RunId> {
        self.rooms().filter(|room| is_wanted(room)).map(|room| room.run().id).collect()
    }

    pub fn insert_room(&mut self, room: Room) {
        self.rooms.insert(room.run().id, room);
    }

    pub fn take_room(&mut self, run: RunId) -> Option<Room> {
        self.rooms.remove(&run)
    }

    pub fn standby(&self, run: RunId) -> Option<&Standby> {
        self.standbys.get(&run)
    }

    pub fn standby_mut(&mut self, run: RunId) -> Option<&mut Standby> {
        self.standbys.get_mut(&run)
    }

    pub fn standbys(&self) -> impl Iterator<Item = &Standby> {
        self.standbys.values()
    }

    pub fn standbys_mut(&mut self) -> impl Iterator<Item = &mut Standby> {
        self.standbys.values_mut()
    }

    pub fn standby_ids(&self) -> Vec<RunId> {
        self.standbys.keys().copied().collect()
    }

    pub fn has_standbys(&self) -> bool {
        !self.standbys.is_empty()
    }

    pub fn insert_standby(&mut self, standby: Standby) {
        self.standbys.insert(standby.run.id, standby);
    }

    pub fn take_standby(&mut self, run: RunId) -> Option<Standby> {
        self.standbys.remove(&run)
    }

    pub fn dormant(&self) -> &DormantRuns {
        &self.dormant
    }

    pub fn insert_dormant(&mut self, dormant: DormantRun) {
        self.dormant.insert(dormant);
    }

    pub fn take_dormant(&mut self, run: RunId) -> Option<DormantRun> {
        self.dormant.remove(run)
    }

    /// Ages the dormant runs. Returns whether that changed any.
    pub fn count_hours(&mut self, now: Moment) -> bool {
        self.dormant.count_hours(now)
    }

    /// Drops the run's room if it has one. From now on the run's tickets get `refusal`.
    pub fn lose(&mut self, run: RunId, refusal: Refusal) {
        self.rooms.remove(&run);
        self.lost.insert(run, refusal);
    }

    /// The journals of all the runs that can change: the live ones and the copies.
    pub fn journals(&mut self) -> impl Iterator<Item = &mut RunJournal> {
        let hosted = self.rooms.values_mut().map(Room::journal_mut);
        hosted.chain(self.standbys.values_mut().map(|standby| &mut standby.journal))
    }

    pub fn note_serial(&mut self, serial: RunSerial) {
        self.last_serial = self.last_serial.max(serial);
    }

    pub fn next_serial(&mut self) -> RunSerial {
        self.last_serial.0 = self.last_serial.0.saturating_add(1);
        self.last_serial
    }

    pub fn set_latest(&mut self, room: RoomName, run: RunId) {
        self.latest.insert(room, run);
    }

    /// A run that comes back does not take its room from one that was begun meanwhile.
    pub fn name_if_free(&mut self, room: &RoomName, run: RunId) {
        if self.current(room).is_none() {
            self.set_latest(room.clone(), run);
        }
    }

    /// No room's name leads to this run any more.
    pub fn unname(&mut self, run: RunId) {
        self.latest.retain(|_, latest| *latest != run);
    }

    pub fn latest(&self, room: &RoomName) -> Option<RunId> {
        self.latest.get(room).copied()
    }

    /// The live runs that are their rooms' latest, in the order of the rooms' names.
    pub fn latest_rooms(&self) -> impl Iterator<Item = &Room> {
        self.latest.values().filter_map(|run| self.rooms.get(run))
    }

    /// The room's latest run, if that is unfinished.
    pub fn current(&self, room: &RoomName) -> Option<RunId> {
        self.latest(room).filter(|&run| match self.room(run) {
            Some(room) => !room.run().is_over(),
            None => self.standby(run).is_some() || self.dormant.get(run).is_some_and(|it| !it.stored.summary.finished),
        })
    }

    /// Who may enter a run. This loads nothing, so a stranger's hello costs the host nothing.
    pub fn access(&self, run: RunId) -> Result<RunAccess, Refusal> {
        match (self.room(run), self.dormant.get(run)) {
            (Some(room), _) => Ok(room.run().access()),
            (_, Some(dormant)) => dormant.access.clone(),
            _ => Err(self.lost.get(&run).cloned().unwrap_or(Refusal::UnknownRun)),
        }
    }

    /// The same for a run that another machine may be hosting.
    pub fn access_to_any_copy(&self, run: RunId) -> Result<RunAccess, Refusal> {
        self.standby(run).map_or_else(|| self.access(run), |standby| Ok(standby.run.access()))
    }

    pub fn privacy(&self, run: RunId) -> Option<RoomPrivacy> {
        self.unpacked(run).map(|run| run.privacy).or_else(|| Some(self.dormant.get(run)?.access.as_ref().ok()?.privacy))
    }

    /// The rooms whose current runs hold a seat for this player.
    pub fn rooms_holding(&self, key: PlayerKey, name: &Name) -> impl Iterator<Item = RoomName> {
        let holds = move |run| match (self.room(run).map(Room::run), self.dormant.get(run)) {
            (Some(run), _) => {
                run.owners().any(|(_, owner)| owner.identity.key == Some(key))
                    && run.access().held_seat_of(key, name).is_some()
            }
            (_, dormant) => {
                dormant.is_some_and(|it| it.access.as_ref().is_ok_and(|it| it.held_seat_of(key, name).is_some()))
            }
        };
        self.latest.keys().filter(move |room| self.current(room).is_some_and(holds)).cloned()
    }

    pub fn ids(&self) -> impl Iterator<Item = RunId> {
        self.rooms.keys().chain(self.standbys.keys()).copied().chain(self.dormant.iter().map(|it| it.stored.run))
    }

    /// A run that is live here, or copied.
    pub fn unpacked(&self, run: RunId) -> Option<&Run> {
        self.room(run).map(Room::run).or(self.standby(run).map(|standby| &standby.run))
    }

    pub fn summary(&self, run: RunId) -> Option<RunSummary> {
        self.unpacked(run).map(Run::summary).or_else(|| Some(self.dormant.get(run)?.stored.summary.clone()))
    }

    /// A run that is over and dormant. Its old host may have slept through the end, and must still learn of it.
    pub fn finished(&self, run: RunId) -> Option<&RunAccess> {
        self.dormant.get(run).filter(|dormant| dormant.stored.summary.finished)?.access.as_ref().ok()
    }

    /// The key of a run about which this machine answers other voters.
    pub fn token_key(&self, run: RunId) -> Option<TokenKey> {
        self.unpacked(run).map(|run| run.token_key).or(self.finished(run).map(|access| access.token_key))
    }

    /// The crew that has lately finished a run in this room.
    pub fn last_party(&self, room: &RoomName, now: Moment) -> Option<Party> {
        let run = self.latest(room)?;
        let live = self.room(run).map(|room| (room.run().party(), room.idle_for(now)));
        let (party, idle) = live.or_else(|| self.dormant.get(run).map(|it| (it.party.clone(), it.idle(now))))?;
        party.filter(|_| idle < PARTY_KEPT)
    }
}
