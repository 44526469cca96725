//! Which picks the crew has been offered, and how many each seat has taken.

use serde::{Deserialize, Serialize};

use crate::game::{MAX_SEATS, SeatId};

/// The relics that an offer is drawn from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RelicPool {
    Plain,
    Cursed,
}

/// Every seat is owed every pick, so one list serves the whole crew, late joiners too.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PickLedger {
    offered: Vec<RelicPool>,
    seats: [SeatPicks; MAX_SEATS as usize],
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct SeatPicks {
    taken: u8,
    /// Offers that have been drawn, rerolls included.
    draws: u8,
}

impl PickLedger {
    pub fn offer(&mut self, pool: RelicPool) {
        self.offered.push(pool);
    }

    pub fn offered(&self) -> usize {
        self.offered.len()
    }

    pub fn owed(&self, seat: SeatId) -> u8 {
        u8::try_from(self.offered.len().saturating_sub(self.seats[seat.index()].taken.into())).unwrap_or(u8::MAX)
    }

    /// Counts a draw for the seat's next pick, if it is owed one. Returns that pick's pool and the draw's number.
    pub fn draw(&mut self, seat: SeatId) -> Option<(RelicPool, u8)> {
        let picks = &mut self.seats[seat.index()];
        let pool = *self.offered.get(usize::from(picks.taken))?;
        picks.draws = picks.draws.wrapping_add(1);
        Some((pool, picks.draws))
    }

    pub fn take(&mut self, seat: SeatId) {
        let taken = &mut self.seats[seat.index()].taken;
        *taken = taken.saturating_add(1);
    }

    /// The seat has a new hero, who is owed every pick so far.
    pub fn reset(&mut self, seat: SeatId) {
        self.seats[seat.index()] = SeatPicks::default();
    }
}
