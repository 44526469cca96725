//! The invariants. The checker sees the host's runs and every client's reports, and compares them.

mod client_history;
mod past_views;
mod recap;
mod run_history;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

pub use self::client_history::{CheckedClientHistory, ClientReportContext};
pub use self::run_history::{AllowedLoss, CheckedRunHistory, CheckedRunSample};
use crate::client::{CloseReason, TicketBody};
use crate::game::SeatId;
use crate::host::Host;
use crate::protocol::{CrewEventKind, Event, EventKind, Refusal, ReleaseCause, RunId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Invariant {
    OneCharacterASeat,
    EqualViews,
    FreshViews,
    NoRewind,
    LossIsTold,
    NoProfit,
    ItemsConserved,
    EachEventOnce,
    RecapBacked,
    FaithfulReplay,
    HonestCountdown,
    AutopilotSpendsNothing,
    PicksOwed,
    SeatKept,
    OneHost,
    TokenVouchedFor,
    PlayedCopyKept,
    LittleUndone,
    NoFault,
}

impl Invariant {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::OneCharacterASeat => "one character a seat, and one seat a join",
            Self::EqualViews => "equal views at equal ticks",
            Self::FreshViews => "no view from the past is shown as the present",
            Self::NoRewind => "nothing that was shown is undone",
            Self::LossIsTold => "a player who saw play that was undone is told so",
            Self::NoProfit => "only a tick changes a character",
            Self::ItemsConserved => "no item or key is copied or lost",
            Self::EachEventOnce => "each event is told once, in order",
            Self::RecapBacked => "a recap covers the whole gap, and every line is backed by events",
            Self::FaithfulReplay => "a replay shows what the crew saw at each of its ticks, in order",
            Self::HonestCountdown => "no countdown promises too much",
            Self::AutopilotSpendsNothing => "the autopilot spends and decides nothing",
            Self::PicksOwed => "every character is owed every pick",
            Self::SeatKept => "no seat is lost before its deadline without a cause",
            Self::OneHost => "two hosts never both advance a run, unless a player chose that",
            Self::TokenVouchedFor => "a token goes only to a host that a chain of lists vouches for",
            Self::PlayedCopyKept => "no copy that was played is deleted",
            Self::LittleUndone => "an election undoes no more than its host could play alone",
            Self::NoFault => "nothing panics, and every message and save can be read",
        }
    }

    pub fn broken(self, detail: impl Into<String>) -> InvariantViolation {
        InvariantViolation { invariant: self, detail: detail.into() }
    }

    pub fn demand(self, holds: bool, detail: impl FnOnce() -> String) -> Verdict {
        if holds { Ok(()) } else { Err(self.broken(detail())) }
    }
}

#[derive(Debug)]
pub struct InvariantViolation {
    pub invariant: Invariant,
    pub detail: String,
}

pub type Verdict = Result<(), InvariantViolation>;

/// Something that a person did, which may cost a seat before its deadline.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SeatLossCause {
    Kick(SeatId),
    Leave(SeatId),
    /// A second machine holds the seat's ticket or its recovery code.
    Rival(SeatId),
}

/// Fails a playtest as soon as an [`Invariant`] is broken.
#[derive(Default)]
pub struct InvariantChecker {
    pub runs: BTreeMap<RunId, CheckedRunHistory>,
    /// The run that began last.
    newest: Option<RunId>,
    /// Every event of every run, as the host logged it.
    pub happened: Vec<Event>,
    causes: BTreeSet<SeatLossCause>,
    /// The secrets that clients have prepared to join with. Each is good for one seat.
    claims: BTreeSet<[u8; 32]>,
}

impl InvariantChecker {
    pub fn newest(&self) -> Option<&CheckedRunHistory> {
        self.runs.get(&self.newest?)
    }

    pub fn note(&mut self, cause: SeatLossCause) {
        self.causes.insert(cause);
    }

    pub fn note_claim(&mut self, holder: &TicketBody) {
        self.claims.insert(holder.secret.0);
    }

    /// A client that is cut off cannot know what someone else has done to its seat.
    pub fn is_sole_holder(&self, CheckedClientHistory { seat, .. }: &CheckedClientHistory) -> bool {
        ![SeatLossCause::Kick(*seat), SeatLossCause::Rival(*seat)].iter().any(|cause| self.causes.contains(cause))
    }

    pub fn host_died(&mut self, loss: AllowedLoss) {
        self.runs.values_mut().for_each(|history| history.host_died(loss));
    }

    /// Call it before anything that may rightly change the world: a tick, or staging.
    pub fn audit(&mut self, host: &Host, now: Duration) -> Verdict {
        host.probes().try_for_each(|probe| self.runs.get_mut(&probe.id()).map_or(Ok(()), |run| run.audit(probe, now)))
    }

    pub fn observe(&mut self, host: &Host, now: Duration) -> Verdict {
        for probe in host.probes() {
            let history = self.runs.entry(probe.id()).or_insert_with(|| {
                self.newest = Some(probe.id());
                CheckedRunHistory::new(probe, now)
            });
            let known = self.happened.len();
            history.observe(probe, now, &mut self.happened)?;
            for event in &self.happened[known..] {
                let (EventKind::Crew(news), Some(who)) = (&event.what, &event.who) else { continue };
                let cause = match news {
                    CrewEventKind::Released { cause: ReleaseCause::Kicked, .. } => SeatLossCause::Kick(who.seat),
                    CrewEventKind::Released { cause: ReleaseCause::Left, .. } => SeatLossCause::Leave(who.seat),
                    CrewEventKind::Joined => {
                        let (joins, claims) = (history.joins(), self.claims.len());
                        let detail = || format!("{joins} seats were given to {claims} joining clients");
                        Invariant::OneCharacterASeat.demand(joins <= claims, detail)?;
                        continue;
                    }
                    _ => continue,
                };
                let detail = || format!("{}'s seat was released, and nobody asked for that", who.name);
                Invariant::SeatKept.demand(self.causes.contains(&cause), detail)?;
            }
        }
        Ok(())
    }

    /// `client_history` is that of the ticket which the client showed, if the ticket was an honest one.
    pub fn judge_ending(
        &self,
        ending: &CloseReason,
        client_history: Option<&CheckedClientHistory>,
        host: Option<&Host>,
    ) -> Verdict {
        if matches!(ending, CloseReason::Garbled | CloseReason::Refused(Refusal::Garbled | Refusal::RoomFailed)) {
            return Err(Invariant::NoFault.broken(ending.sentence()));
        }
        let (CloseReason::Refused(refusal), Some(client_history)) = (ending, client_history) else { return Ok(()) };
        let was_unsaved = self.runs.get(&client_history.run).is_some_and(CheckedRunHistory::was_ever_unsaved);
        let has_cause = match refusal {
            // The host issued this token, and can tell that it did.
            Refusal::BadToken => false,
            _ if was_unsaved => true,
            Refusal::HostClosed | Refusal::SetAside => true,
            Refusal::TakenOver => self.causes.contains(&SeatLossCause::Rival(client_history.seat)),
            Refusal::Expired { .. } | Refusal::Kicked | Refusal::Left => {
                let probe = host.into_iter().flat_map(Host::probes).find(|probe| probe.id() == client_history.run);
                let was_undone = self.runs.get(&client_history.run).is_some_and(|history| history.losses() > 0);
                was_undone || probe.is_none_or(|probe| probe.seat_of(&client_history.token).is_err())
            }
            _ => false,
        };
        Invariant::SeatKept.demand(has_cause, || format!("a good ticket was refused: {}", ending.code()))
    }
}
