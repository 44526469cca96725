//! The checker's record of the whole world: every run, and what each machine's host was started and told to do.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Duration;

use super::client_history::{CheckedClientHistory, MessageOrigin};
use super::epoch::CheckedEpoch;
use super::excuse::{SaveFault, SaveId};
use super::invariant::{Invariant, Verdict};
use super::run_history::CheckedRunHistory;
use super::sample::CheckedRunSample;
use super::stored_copies::StoredCopies;
use super::way_back::{OpenWayBack, WaitingPlayers};
use crate::client::{CloseReason, SeatView, TicketBody, TicketSeat};
use crate::game::SeatId;
use crate::host::{Host, ResumePolicy, SaveContents, SaveOp};
use crate::protocol::{CrewEventKind, Event, EventKind, LAST_MESSAGE_WITHIN, Refusal, ReleaseCause, RunId};

/// Fails a playtest as soon as an [`Invariant`] is broken.
#[derive(Default)]
pub struct InvariantChecker {
    pub runs: BTreeMap<RunId, CheckedRunHistory>,
    /// The run that began last.
    newest: Option<RunId>,
    /// Every event of every run, as a host logged it.
    pub happened: Vec<Event>,
    machines: BTreeMap<usize, CheckedMachine>,
    waiting: WaitingPlayers,
    /// The secrets that clients have prepared to join with. Each is good for one seat.
    claims: BTreeSet<[u8; 32]>,
    pub banned: BTreeSet<(RunId, SeatId)>,
}

#[derive(Default)]
struct CheckedMachine {
    starts: Vec<(Duration, SaveId, ResumePolicy)>,
    /// When its host, or its room, was closed on purpose.
    closings: Vec<Duration>,
    live: Vec<RunId>,
    /// Its copies of other hosts' runs, as they were just before it last had the chance to take one over.
    standbys: BTreeMap<RunId, Rc<CheckedRunSample>>,
    stored: StoredCopies,
    /// Its player has chosen to carry on.
    may_branch: bool,
}

impl InvariantChecker {
    /// The newest run, where it was played last.
    pub fn newest(&self) -> Option<&CheckedEpoch> {
        Some(self.runs.get(&self.newest?)?.leading())
    }

    pub fn newest_run(&self) -> Option<RunId> {
        self.newest
    }

    /// Someone has asked for a kick or a leave.
    pub fn note_request(&mut self, run: RunId, seat: SeatId, cause: ReleaseCause) {
        if let Some(history) = self.runs.get_mut(&run) {
            let tick = history.live().fold(history.leading().present.tick, |tick, epoch| tick.max(epoch.present.tick));
            history.seats.request(seat, cause, tick);
        }
    }

    /// A second machine has been given this seat's ticket or its recovery code.
    pub fn note_shared(&mut self, seat: &TicketSeat) {
        self.runs.entry(seat.run).and_modify(|history| history.seats.shared.push((seat.number, seat.token)));
    }

    pub fn note_claim(&mut self, holder: &TicketBody) {
        self.claims.insert(holder.secret.0);
    }

    pub fn note_carry_on(&mut self, machine: usize) {
        self.machines.entry(machine).or_default().may_branch = true;
    }

    pub fn note_closing(&mut self, machine: usize, now: Duration) {
        self.machines.entry(machine).or_default().closings.push(now);
    }

    pub fn note_way_back(&mut self, player: usize, way: Option<OpenWayBack>, now: Duration) -> Verdict {
        self.waiting.update(player, way, now)
    }

    pub fn host_starts(&mut self, save: SaveId, policy: ResumePolicy, contents: &SaveContents, now: Duration) {
        let machine = self.machines.entry(save.machine).or_default();
        machine.starts.push((now, save, policy));
        machine.stored = StoredCopies::of(contents);
    }

    pub fn host_ended(&mut self, save: SaveId) {
        let machine = self.machines.entry(save.machine).or_default();
        (machine.live, machine.standbys, machine.may_branch) = Default::default();
        self.runs.values_mut().for_each(|history| history.end_in(save));
    }

    pub fn suffer(&mut self, save: SaveId, fault: SaveFault, now: Duration) {
        self.runs.values_mut().for_each(|history| history.suffer(save, fault, now));
    }

    pub fn host_writes(&mut self, save: SaveId, ops: &[SaveOp]) -> Verdict {
        self.machines.entry(save.machine).or_default().stored.write(ops, &self.runs)
    }

    /// Call it before anything that may rightly change a world or take one over: a tick, an order or staging.
    pub fn audit(&mut self, save: SaveId, host: &Host, now: Duration) -> Verdict {
        let standbys = host.standby_probes().map(|probe| (probe.id(), CheckedRunSample::of(probe)));
        let machine = self.machines.entry(save.machine).or_default();
        machine.standbys = standbys.collect();
        for (run, sample) in &machine.standbys {
            self.runs.entry(*run).and_modify(|history| history.note_standby(save, sample.tick, now));
        }
        for probe in host.probes() {
            let epoch = self.runs.get(&probe.id()).and_then(|history| Some(&history[history.live_in(save)?]));
            let same = epoch.map_or(Ok(()), |epoch| epoch.present.compare_heroes(probe.world().as_view()));
            same.map_err(|change| Invariant::NoProfit.broken(change))?;
        }
        Ok(())
    }

    /// Whether a run has become live, or stopped being so, since the last `observe`.
    pub fn is_behind(&self, save: SaveId, host: &Host) -> bool {
        self.machines
            .get(&save.machine)
            .is_none_or(|it| host.probes().map(|probe| probe.id()).ne(it.live.iter().copied()))
    }

    pub fn observe(&mut self, save: SaveId, host: &Host, now: Duration) -> Verdict {
        let machine = self.machines.entry(save.machine).or_default();
        let was_live = std::mem::replace(&mut machine.live, host.probes().map(|probe| probe.id()).collect());
        for run in was_live.into_iter().filter(|run| !machine.live.contains(run)) {
            self.runs.entry(run).and_modify(|history| history.end_in(save));
        }
        let mut standbys = std::mem::take(&mut machine.standbys);
        // A host can start in the instant in which the last one died. What was sent in that instant is the last one's.
        let began = machine.starts.last().map_or(now, |&(start, ..)| now.max(start + Duration::from_nanos(1)));
        for probe in host.probes() {
            let run = probe.id();
            let history = self.runs.entry(run).or_insert_with(|| {
                self.newest = Some(run);
                CheckedRunHistory::default()
            });
            if history.live_in(save).is_none() {
                history.begin(
                    save,
                    probe,
                    standbys.remove(&run).unwrap_or_else(|| CheckedRunSample::of(probe)),
                    began,
                )?;
            }
            let Some(epoch) = history.live_in(save) else { continue };
            let news = history.observe(epoch, probe, &mut machine.may_branch, now)?;
            self.happened.extend_from_slice(&news);
            for (what, who) in news.iter().filter_map(|event| Some((&event.what, event.who.as_ref()?))) {
                if let EventKind::Crew(CrewEventKind::Released { cause: ReleaseCause::Expired, .. }) = what {
                    self.waiting.check_expiry(run, who.seat, now).map_err(|it| it.of(&who.name))?;
                } else if *what == EventKind::Crew(CrewEventKind::Joined) {
                    let (joins, claims) =
                        (history[epoch].log.iter().filter(|it| it.what == *what).count(), self.claims.len());
                    let detail = || format!("{joins} seats were given to {claims} joining clients");
                    Invariant::OneCharacterASeat.demand(joins <= claims, detail)?;
                }
            }
        }
        Ok(())
    }

    pub fn note_ban(&mut self, run: RunId, seat: SeatId) {
        self.note_request(run, seat, ReleaseCause::Kicked);
        self.banned.insert((run, seat));
    }

    /// A watcher is shown what the crew is.
    pub fn check_watched(&self, SeatView { scene, .. }: &SeatView) -> Verdict {
        let epochs = self.runs.values().flat_map(CheckedRunHistory::epochs);
        let is_true =
            epochs.filter_map(|epoch| epoch.states_at(scene.tick)).flatten().any(|truth| truth.view == scene.view);
        Invariant::EqualViews
            .demand(is_true, || format!("a watcher's view of tick {} is none of the host's", scene.tick.0))
    }

    /// `client` is the history of the ticket that was shown, if that was an honest one.
    pub fn judge_ending(
        &self,
        ending: &CloseReason,
        client: Option<&CheckedClientHistory>,
        from: MessageOrigin,
    ) -> Verdict {
        if matches!(ending, CloseReason::Garbled | CloseReason::Refused(Refusal::Garbled | Refusal::RoomFailed)) {
            return Err(Invariant::NoFault.broken(ending.sentence()));
        }
        let (CloseReason::Refused(refusal), Some(client)) = (ending, client) else { return Ok(()) };
        let (Some(history), Some(machine)) = (self.runs.get(&client.run), self.machines.get(&from.machine)) else {
            return Ok(());
        };
        let Some(&(_, save, policy)) = machine.starts.iter().rfind(|(at, ..)| *at <= from.sent) else { return Ok(()) };
        let granted = client.granted.map(|welcome| welcome.sent).unwrap_or_default();
        // A seat has outlived the faults that came before the host which last welcomed it.
        let mut faults = history.seats.unsaved.iter().filter(|span| *span.end() >= history[client.welcomed].began);
        let was_unsaved = faults.any(|span| span.contains(&granted));
        // Nothing is logged after the result, so no release is.
        let is_over = history.epochs().iter().any(|epoch| epoch.save == save && epoch.present.is_over());
        let came_with_end = |cause| history.ending().is_some() && history.seats.was_requested(client.seat, cause);
        let was_released =
            |cause| is_over || came_with_end(cause) || history.seats.was_released(client.seat, cause, granted);
        let has_cause = match refusal {
            Refusal::HostClosed => {
                machine.closings.iter().any(|&at| (at..=at + LAST_MESSAGE_WITHIN).contains(&from.sent))
            }
            Refusal::SetAside => ![ResumePolicy::All, ResumePolicy::Only(client.run)].contains(&policy),
            Refusal::UnknownRun => was_unsaved || !history.was_ever_in(save),
            Refusal::SeatNotSaved => was_unsaved,
            Refusal::TakenOver => history.seats.is_shared(&client.token),
            Refusal::Expired { .. } => was_released(ReleaseCause::Expired),
            Refusal::Kicked => was_released(ReleaseCause::Kicked),
            Refusal::Banned => self.banned.contains(&(client.run, client.seat)),
            Refusal::Left => was_released(ReleaseCause::Left),
            _ => false,
        };
        Invariant::SeatKept.demand(has_cause, || format!("a good ticket was refused: {}", ending.code()))
    }
}
