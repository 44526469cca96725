//! Players who are out of their run although they keep trying and the network would let them in.

use std::collections::BTreeMap;
use std::time::Duration;

use super::invariant::{Invariant, Verdict};
use crate::game::SeatId;
use crate::protocol::RunId;

/// A client dials at least this often, and gets in.
const DIALS_WITHIN: Duration = Duration::from_secs(6);
/// Enough for that, and for finding a run that has moved.
const BACK_WITHIN: Duration = Duration::from_secs(13);

/// The player has a clear path to the run's host, or to the machine that last seated them, which has one to the host.
#[derive(Clone, Copy)]
pub struct OpenWayBack {
    pub run: RunId,
    pub seat: SeatId,
}

/// By player, with when the way opened.
#[derive(Default)]
pub(super) struct WaitingPlayers(BTreeMap<usize, (OpenWayBack, Duration)>);

impl WaitingPlayers {
    pub fn update(&mut self, player: usize, way: Option<OpenWayBack>, now: Duration) -> Verdict {
        let since = self.0.remove(&player).map_or(now, |(_, since)| since);
        let Some(way) = way else { return Ok(()) };
        self.0.insert(player, (way, since));
        let detail = || format!("still out after {BACK_WITHIN:?} with a clear way to the run");
        Invariant::WayBack.demand(now < since + BACK_WITHIN, detail)
    }

    pub fn check_expiry(&self, run: RunId, seat: SeatId, now: Duration) -> Verdict {
        for (_, since) in self.0.values().filter(|(way, _)| (way.run, way.seat) == (run, seat)) {
            let detail = || format!("their seat expired after they had tried for {:?} over a clear way", now - *since);
            Invariant::SeatKept.demand(now < *since + DIALS_WITHIN, detail)?;
        }
        Ok(())
    }
}
