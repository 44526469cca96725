//! What the host writes in its log.

use std::time::Duration;

use tracing::{error, info, warn};

use crate::host::HostNotice;
use crate::protocol::{Moment, Peer, Rate, RateLimiter};
use crate::store::SaveReport;

/// Strangers cause refusals, so they must not be able to fill a disk with them. The metrics count all.
const REFUSAL_LINES: Rate = Rate { burst: 50, one_every: Duration::from_secs(1) };

#[derive(Default)]
pub(super) struct NoticeLog {
    refusals: RateLimiter,
    not_saving: bool,
}

impl NoticeLog {
    pub fn write(&mut self, notice: &HostNotice, now: Moment) {
        match notice {
            HostNotice::RoomOpened { room } => info!(%room, "room opened"),
            HostNotice::RoomFailed { room } => {
                error!(%room, "room stopped on a bug; its run resumes at the next start")
            }
            HostNotice::RunEnded { room, outcome } => info!(%room, %outcome, "run ended"),
            HostNotice::Joined { room, seat, name, peer } => {
                info!(%room, seat = seat.number(), name = &**name, from = source(*peer), "joined");
            }
            HostNotice::Dropped { room, seat, on_purpose } => info!(%room, seat = seat.number(), on_purpose, "dropped"),
            HostNotice::Returned { room, seat, away } => {
                info!(%room, seat = seat.number(), away_seconds = away.as_secs_f64(), "returned");
            }
            HostNotice::Released { room, seat, cause } => {
                info!(%room, seat = seat.number(), cause = format!("{cause:?}").to_lowercase(), "seat released");
            }
            HostNotice::Refused { peer, refusal } => {
                if self.refusals.allows(REFUSAL_LINES, now) {
                    info!(from = source(*peer), reason = <&str>::from(refusal), "refused");
                }
            }
            HostNotice::UnreadableSave { room, cause } => error!(%room, cause, "a saved run cannot be resumed"),
        }
    }

    /// One line when saving fails, and one when it works again.
    pub fn saved(&mut self, report: &SaveReport) {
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
