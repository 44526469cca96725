//! The hall: the rooms that a visitor could enter, the seats held for them, and the daily mine's board.

use super::known_player::KnownPlayer;
use super::pass::HallPass;
use super::results::RunResult;
use super::room::Room;
use super::state::Host;
use crate::protocol::{Hall, ListedRoom};

const MAX_ROOMS_LISTED: usize = 1_000;
const MAX_HELD_LISTED: usize = 16;

impl Host {
    /// Call it at the start, with the results of today's and yesterday's daily mines.
    pub fn restore_board(&mut self, results: &[RunResult]) {
        results.iter().for_each(|result| self.board.add(result, self.config.today));
    }

    pub(super) fn hall_for(&self, pass: &HallPass, visitor: &KnownPlayer) -> Hall {
        let is_listed = |room: &&Room| {
            let run = room.run();
            let may_enter = match pass {
                HallPass::Host(pass) => self.opens(*pass, &run.room, run.needs_invite),
                HallPass::Invite(invited) => *invited == run.room,
            };
            may_enter && !self.is_private(&run.room) && !run.is_over() && !run.is_empty_lobby()
        };
        let rooms = self.runs.latest_rooms().filter(is_listed).take(MAX_ROOMS_LISTED).map(listing).collect();
        let held = visitor.key.into_iter().flat_map(|key| self.runs.rooms_holding(key, &visitor.name));
        let today = self.config.today;
        // An invite is to one room, and the board tells of the others.
        let board =
            |day| if matches!(pass, HallPass::Host(_)) { self.board.entries(day, visitor.key) } else { Vec::new() };
        Hall {
            held: held.take(MAX_HELD_LISTED).collect(),
            rooms,
            takes_new_rooms: self.config.has_hall(),
            day: today,
            board: board(today),
            yesterday: board(today.day_before()),
        }
    }
}

fn listing(room: &Room) -> ListedRoom {
    let (run, progress) = (room.run(), &room.run().world.as_view().progress);
    ListedRoom {
        room: run.room.clone(),
        phase: progress.phase,
        gallery: progress.map.saturating_add(1),
        galleries: progress.maps,
        crew: run.owners().filter_map(|(seat, _)| run.name_of(seat)).collect(),
        capacity: run.capacity,
        is_locked: run.locked,
        is_waiting: run.owners().all(|(_, owner)| owner.away.is_some()),
        is_daily: run.is_daily,
        watchers: (!run.bars_watchers).then(|| room.audience.as_ref().map_or(0, |audience| audience.count)),
    }
}
