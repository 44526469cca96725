//! What the host writes in its log.

use std::time::Duration;

use tracing::{error, info, warn};

use crate::host::Notice;
use crate::protocol::{Limiter, Moment, Peer, Rate};
use crate::store::Report;

/// Strangers cause refusals, so they must not be able to fill a disk with them. The metrics count all.
const REFUSAL_LINES: Rate = Rate { burst: 50, one_every: Duration::from_secs(1) };

#[derive(Default)]
pub(super) struct NoticeLog {
    refusals: Limiter,
    not_saving: bool,
}

impl NoticeLog {
    pub fn write(&mut self, notice: &Notice, now: Moment) {
        match notice {
            Notice::RoomOpened { room } => info!(%room, "room opened"),
            Notice::RoomFailed { room } => error!(%room, "room stopped on a bug; its run resumes at the next start"),
            Notice::RunEnded { room, outcome } => info!(%room, %outcome, "run ended"),
            Notice::Joined { room, seat, name, peer } => {
                info!(%room, seat = seat.number(), name = &**name, from = source(*peer), "joined");
            }
            Notice::Dropped { room, seat, on_purpose } => info!(%room, seat = seat.number(), on_purpose, "dropped"),
            Notice::Returned { room, seat, away } => {
                info!(%room, seat = seat.number(), away_seconds = away.as_secs_f64(), "returned");
            }
            Notice::Released { room, seat, cause } => {
                info!(%room, seat = seat.number(), cause = format!("{cause:?}").to_lowercase(), "seat released");
            }
            Notice::Refused { peer, refusal } => {
                if self.refusals.allows(REFUSAL_LINES, now) {
                    info!(from = source(*peer), reason = <&str>::from(refusal), "refused");
                }
            }
            Notice::UnreadableSave { room, cause } => error!(%room, cause, "a saved run cannot be resumed"),
        }
    }

    /// One line when saving fails, and one when it works again.
    pub fn saved(&mut self, report: &Report) {
        match (std::mem::replace(&mut self.not_saving, report.failure.is_some()), &report.failure) {
            (false, Some(cause)) => warn!(cause, "not saving; play goes on"),
            (true, None) => info!("saving again"),
            _ => {}
        }
    }
}

fn source(peer: Peer) -> String {
    match peer {
        Peer::Local => "local".to_owned(),
        Peer::Remote(ip) => ip.to_string(),
    }
}
