//! What the host writes in its log.

use std::time::Duration;

use tracing::{error, info, warn};

use super::result_json::crew_json;
use crate::host::{HostNotice, RunResult, RunSummary};
use crate::protocol::{Moment, Peer, Rate, RateLimiter};

/// Strangers cause refusals, so they must not be able to fill a disk with them. The metrics count all.
const REFUSAL_LINES: Rate = Rate { burst: 50, one_every: Duration::from_secs(1) };

const OTHER_KEY: &str = "the saved runs were played under another host key; restore it, or their players cannot return";

#[derive(Default)]
pub(super) struct HostNoticeLogger {
    refusals: RateLimiter,
}

impl HostNoticeLogger {
    pub fn write(&mut self, notice: &HostNotice, now: Moment) {
        match notice {
            HostNotice::RoomOpened { room } => info!(%room, "room opened"),
            HostNotice::RoomFailed { room } => {
                error!(%room, "room stopped on a bug; its run resumes at the next start")
            }
            HostNotice::RunEnded(result) => {
                let RunResult { run, room, outcome, score, seed, is_daily, mode, difficulty, peril, duration, .. } =
                    &**result;
                let (run, seed, crew) = (run.0.to_string(), seed.map(|seed| seed.to_string()), crew_json(result));
                let (peril, seconds) = (peril.level(), duration.duration().as_secs());
                info!(%room, %outcome, run, score, seed, daily = is_daily, %mode, %difficulty, peril, seconds, %crew, "run ended");
            }
            HostNotice::ResultFound(_) => {}
            HostNotice::Watching { room, player } => {
                let from = player.address.map_or("local".to_owned(), |ip| ip.to_string());
                info!(%room, name = &*player.name, from, "watching");
            }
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
            HostNotice::UnreadableSave { room, run, cause } => {
                error!(%room, run = run.0.to_string(), cause, "a saved run cannot be resumed");
            }
            HostNotice::RunRestored(RunSummary { room, map, crew, .. }) => {
                info!(%room, map, players = crew.len(), "resuming a saved run, under its own rules");
            }
            HostNotice::PlayMayBeLost { room, run, is_older_save } => {
                warn!(%room, run = run.0.to_string(), older_save = is_older_save, "some play may be lost");
            }
            HostNotice::OtherHostKey { runs } => warn!(runs, "{OTHER_KEY}"),
            HostNotice::RunClosed { room, run, cause } => info!(%room, run = run.0.to_string(), %cause, "run closed"),
            HostNotice::RunDeleted { room, run, cause } => info!(%room, run = run.0.to_string(), %cause, "run deleted"),
            HostNotice::NotSaving(trouble) => warn!(cause = trouble.to_string(), "not saving; play goes on"),
            HostNotice::TookOver { room, term } => info!(%room, term = term.0, "took the run over"),
            HostNotice::SteppedDown { room } => info!(%room, "stopped hosting the run"),
            HostNotice::CutOff { room, is_cut_off: true } => warn!(%room, "halted: too few successors can be heard"),
            HostNotice::CutOff { room, is_cut_off: false } => info!(%room, "in touch with the successors again"),
            HostNotice::ReplicaDiverged { room } => error!(%room, "the copy of the run differs from its host's"),
            HostNotice::CopyKept { room, run } => {
                info!(%room, run = run.0.to_string(), "kept a copy as a run of its own")
            }
            HostNotice::SavingAgain => info!("saving again"),
        }
    }
}

/// What a hosting player, who sees no log, should be told of a notice from the start.
pub(super) fn warning(notice: &HostNotice) -> Option<String> {
    match notice {
        HostNotice::OtherHostKey { .. } => Some(OTHER_KEY.to_owned()),
        HostNotice::UnreadableSave { room, cause, .. } => {
            Some(format!("a saved run in room {room} was set aside: {cause}"))
        }
        _ => None,
    }
}

fn source(peer: Peer) -> String {
    match peer {
        Peer::Local => "local".to_owned(),
        Peer::Remote(ip) => ip.to_string(),
    }
}
