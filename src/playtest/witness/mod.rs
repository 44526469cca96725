//! The invariants. A witness sees the host's runs and every client's reports, and compares them.

mod account;
mod history;
mod recap;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

pub use self::account::{Account, Hearing};
pub use self::history::{History, Loss, Still};
use crate::client::{Ending, Holder};
use crate::game::SeatId;
use crate::host::Host;
use crate::protocol::{CrewNews, Event, Happening, Refusal, ReleaseCause, RunId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Invariant {
    OneCharacterASeat,
    EqualViews,
    FreshViews,
    NoRewind,
    NoProfit,
    ItemsConserved,
    EachEventOnce,
    RecapBacked,
    HonestCountdown,
    AutopilotSpendsNothing,
    SeatKept,
    NoFault,
}

impl Invariant {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::OneCharacterASeat => "one character a seat, and one seat a join",
            Self::EqualViews => "equal views at equal ticks",
            Self::FreshViews => "no view from the past is shown as the present",
            Self::NoRewind => "nothing that was shown is undone",
            Self::NoProfit => "only a tick changes a character",
            Self::ItemsConserved => "no item or key is copied or lost",
            Self::EachEventOnce => "each event is told once, in order",
            Self::RecapBacked => "a recap covers the whole gap, and every line is backed by events",
            Self::HonestCountdown => "no countdown promises too much",
            Self::AutopilotSpendsNothing => "the autopilot spends and decides nothing",
            Self::SeatKept => "no seat is lost before its deadline without a cause",
            Self::NoFault => "nothing panics, and every message and save can be read",
        }
    }

    pub fn broken(self, detail: impl Into<String>) -> Violation {
        Violation { invariant: self, detail: detail.into() }
    }

    fn demand(self, holds: bool, detail: impl FnOnce() -> String) -> Verdict {
        if holds { Ok(()) } else { Err(self.broken(detail())) }
    }
}

#[derive(Debug)]
pub struct Violation {
    pub invariant: Invariant,
    pub detail: String,
}

pub type Verdict = Result<(), Violation>;

/// Something that a person did, which may cost a seat before its deadline.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Kick(SeatId),
    Leave(SeatId),
    /// A second machine holds the seat's ticket or its recovery code.
    Rival(SeatId),
}

#[derive(Default)]
pub struct Witness {
    pub runs: BTreeMap<RunId, History>,
    /// The run that began last.
    newest: Option<RunId>,
    /// Every event of every run, as the host logged it.
    pub happened: Vec<Event>,
    causes: BTreeSet<Cause>,
    /// The secrets that clients have prepared to join with. Each is good for one seat.
    claims: BTreeSet<[u8; 32]>,
}

impl Witness {
    pub fn newest(&self) -> Option<&History> {
        self.runs.get(&self.newest?)
    }

    pub fn note(&mut self, cause: Cause) {
        self.causes.insert(cause);
    }

    pub fn note_claim(&mut self, holder: &Holder) {
        self.claims.insert(holder.secret.0);
    }

    /// A client that is cut off cannot know what someone else has done to its seat.
    pub fn is_sole_holder(&self, Account { seat, .. }: &Account) -> bool {
        ![Cause::Kick(*seat), Cause::Rival(*seat)].iter().any(|cause| self.causes.contains(cause))
    }

    pub fn host_died(&mut self, loss: Loss) {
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
                History::new(probe, now)
            });
            let known = self.happened.len();
            history.observe(probe, now, &mut self.happened)?;
            for event in &self.happened[known..] {
                let (Happening::Crew(news), Some(who)) = (&event.what, &event.who) else { continue };
                let cause = match news {
                    CrewNews::Released { cause: ReleaseCause::Kicked, .. } => Cause::Kick(who.seat),
                    CrewNews::Released { cause: ReleaseCause::Left, .. } => Cause::Leave(who.seat),
                    CrewNews::Joined => {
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

    /// `account` is that of the ticket which the client showed, if the ticket was an honest one.
    pub fn judge_ending(&self, ending: &Ending, account: Option<&Account>, host: Option<&Host>) -> Verdict {
        if matches!(ending, Ending::Garbled | Ending::Refused(Refusal::Garbled | Refusal::RoomFailed)) {
            return Err(Invariant::NoFault.broken(ending.sentence()));
        }
        let (Ending::Refused(refusal), Some(account)) = (ending, account) else { return Ok(()) };
        let was_unsaved = self.runs.get(&account.run).is_some_and(History::was_ever_unsaved);
        let has_cause = match refusal {
            _ if was_unsaved => true,
            Refusal::HostClosed => true,
            Refusal::TakenOver => self.causes.contains(&Cause::Rival(account.seat)),
            Refusal::Expired { .. } | Refusal::Kicked | Refusal::Left => {
                let probe = host.into_iter().flat_map(Host::probes).find(|probe| probe.id() == account.run);
                let was_undone = self.runs.get(&account.run).is_some_and(|history| history.losses() > 0);
                was_undone || probe.is_none_or(|probe| probe.seat_of(&account.token).is_err())
            }
            _ => false,
        };
        Invariant::SeatKept.demand(has_cause, || format!("a good ticket was refused: {}", ending.code()))
    }
}
