//! Whether another room may open, and which makes way for it.

use std::collections::BTreeMap;
use std::net::IpAddr;

use super::output::RunClosingCause;
use super::room::Room;
use super::state::Host;
use crate::protocol::{Moment, Refusal};

impl Host {
    /// Frees a slot for a room that someone at `source` opens.
    pub(super) fn claim_slot(&mut self, source: Option<IpAddr>, now: Moment) -> Result<(), Refusal> {
        if let Some(source) = source.filter(|_| self.config.has_hall()) {
            let is_theirs = |room: &Room| room.holder() == Some(source);
            while self.rooms_in_play().filter(|room| is_theirs(room)).count() >= self.config.rooms_per_source {
                self.make_way(is_theirs, now).ok_or(Refusal::TooManyOwnRooms)?;
            }
            if !self.openers.allows(source, now) {
                return Err(Refusal::TooManyOwnRooms);
            }
        }
        while self.slots_taken() >= self.config.rooms.max(1) {
            self.make_way(|_| true, now).ok_or(Refusal::TooManyRooms)?;
        }
        Ok(())
    }

    fn rooms_in_play(&self) -> impl Iterator<Item = &Room> {
        self.runs.latest_rooms().filter(|room| !room.run().is_over())
    }

    /// A closed run always reopens for its players. Those beyond a source's share take no slot from others.
    fn slots_taken(&self) -> usize {
        let mut held = BTreeMap::new();
        self.rooms_in_play().for_each(|room| *held.entry(room.holder()).or_insert(0) += 1);
        let counted = |(source, rooms): (Option<IpAddr>, usize)| {
            source.map_or(rooms, |_| rooms.min(self.config.rooms_per_source))
        };
        held.into_iter().map(counted).sum()
    }

    /// Closes the room that has been idle longest, of those that are empty lobbies or abandoned.
    fn make_way(&mut self, is_wanted: impl Fn(&Room) -> bool, now: Moment) -> Option<()> {
        let may_close = |room: &&Room| is_wanted(room) && (room.run().is_empty_lobby() || room.is_abandoned(now));
        let run = self.rooms_in_play().filter(may_close).max_by_key(|room| room.idle_for(now))?.run().id;
        self.close_run(run, RunClosingCause::MadeWay, now);
        Some(())
    }
}
