//! Following each player's gap, from before it is noticed until they have had their recap.

use std::time::Duration;

use super::state::Run;
use super::unseen::OpenGap;
use super::wounds::WoundLog;
use crate::game::SeatId;
use crate::protocol::{Tick, Wound};

/// A gap begins with the last view that a player saw, which can be this much older than the host's last word from them.
const VIEWS_LAG_BY: Duration = Duration::from_secs(3);
/// How long after a return a client may still be making its recap. A drop within this time lengthens the same gap.
const CAUGHT_UP_WITHIN: Duration = Duration::from_secs(15);

impl Run {
    pub(super) fn open_gap(&mut self, seat: SeatId, since: Tick) {
        let gap = OpenGap { from: since - VIEWS_LAG_BY, last_away: self.tick };
        self.unseen.gaps.entry(seat).or_insert(gap);
    }

    pub(super) fn update_unseen(&mut self) {
        self.unseen.gaps.retain(|seat, gap| {
            let Some(owner) = self.seats.get(seat).and_then(|seat| seat.owner()) else { return false };
            if owner.away.is_some() {
                gap.last_away = self.tick;
            }
            self.tick.since(gap.last_away) < CAUGHT_UP_WITHIN
        });
        for seat in SeatId::all() {
            if self.owner(seat).is_none() {
                self.unseen.wounds.remove(&seat);
                continue;
            }
            let (totals, keep_from) = (self.world.damage_taken(seat), self.unseen_from(seat));
            let log = self.unseen.wounds.entry(seat).or_insert_with(|| WoundLog::from_totals(totals));
            log.update(totals, self.tick, keep_from);
        }
    }

    /// All that may be part of this player's next recap.
    pub fn wounds(&self, seat: SeatId) -> Vec<Wound> {
        self.unseen.wounds.get(&seat).map(|log| log.wounds.clone()).unwrap_or_default()
    }

    /// The earliest tick that may be part of this player's next recap. A gap is open for a second before it is noticed.
    pub fn unseen_from(&self, seat: SeatId) -> Tick {
        self.unseen.gaps.get(&seat).map_or(self.tick - VIEWS_LAG_BY - Duration::from_secs(1), |gap| gap.from)
    }

    /// A copy from which the same changes give the same scenes. It leaves out what no scene shows.
    pub fn keyframe(&self) -> Self {
        let (log, chart_samples, cart_samples, unseen) = Default::default();
        Self { log, chart_samples, cart_samples, unseen, ..self.clone() }
    }
}
