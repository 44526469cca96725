//! What really happened in one run, on every machine that hosted it, and the invariants that its hosts must keep.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use super::epoch::{CheckedEpoch, EpochIndex, EpochPromises};
use super::excuse::{CheckedCopy, SaveFault, SaveId};
use super::invariant::{Invariant, InvariantViolation, Verdict};
use super::sample::CheckedRunSample;
use super::seats::CheckedSeats;
use super::tick_rules::{check_autopilots, check_picks};
use crate::game::GameTime;
use crate::host::RunInspector;
use crate::protocol::{BranchId, CrewEventKind, Event, EventKind, EventSeq, TICK, Tick};

/// What a host can play before it notices that it is alone, as the docs promise it.
pub(super) const PLAYED_ALONE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct CheckedRunHistory {
    epochs: Vec<CheckedEpoch>,
    branches: BTreeMap<u32, CheckedBranch>,
    copies: BTreeMap<SaveId, CheckedCopy>,
    pub(super) seats: CheckedSeats,
    /// The epoch that played last, or the restart of it.
    leading: EpochIndex,
}

struct CheckedBranch {
    /// The branch that a player left for this one, and the world's clock then.
    parting: Option<(BranchId, GameTime)>,
    last_played: Option<(EpochIndex, Tick)>,
}

fn branch_of(probe: RunInspector) -> BranchId {
    probe.voters().map(|list| list.branch).unwrap_or_default()
}

impl std::ops::Index<EpochIndex> for CheckedRunHistory {
    type Output = CheckedEpoch;

    fn index(&self, index: EpochIndex) -> &CheckedEpoch {
        &self.epochs[index.0]
    }
}

impl CheckedRunHistory {
    /// Where the run is live, or else where it was last.
    pub fn leading(&self) -> &CheckedEpoch {
        let leading = self.last_played();
        if leading.is_live { leading } else { self.live().last().unwrap_or(leading) }
    }

    /// Even if its host has died since.
    pub fn last_played(&self) -> &CheckedEpoch {
        &self[self.leading]
    }

    /// Where the run ended, unless it has been played since. A staged end needs no play.
    pub fn ending(&self) -> Option<&CheckedEpoch> {
        self.epochs[self.leading.0..].iter().find(|epoch| epoch.present.is_over())
    }

    /// Whether a host has halted in a backup from before the run's end, which its other voters have put behind them.
    pub fn is_revived(&self) -> bool {
        self.live().filter(|epoch| epoch.present.is_cut_off()).any(|halted| {
            let restored = &self[halted.lineage];
            let Some(SaveFault::Replaced { since }) = restored.excuse.map(|excuse| excuse.fault) else { return false };
            let has_ended_since =
                |it: &CheckedEpoch| it.present.is_over() && it.made_at(it.present.tick) >= Some(since);
            self.epochs[..halted.lineage.0].iter().any(|it| it.branch == halted.branch && has_ended_since(it))
        })
    }

    /// More than one if a host is cut off, or a player has carried on.
    pub fn live(&self) -> impl Iterator<Item = &CheckedEpoch> {
        self.epochs.iter().filter(|epoch| epoch.is_live)
    }

    pub(super) fn epochs(&self) -> &[CheckedEpoch] {
        &self.epochs
    }

    /// The one that a message from this machine, sent at this time, speaks of.
    pub(super) fn epoch_of(&self, machine: usize, sent: Duration) -> Option<EpochIndex> {
        self.epochs.iter().rposition(|epoch| epoch.save.machine == machine && epoch.began <= sent).map(EpochIndex)
    }

    pub(super) fn live_in(&self, save: SaveId) -> Option<EpochIndex> {
        self.epochs.iter().rposition(|epoch| epoch.save == save && epoch.is_live).map(EpochIndex)
    }

    pub(super) fn promises(&mut self, index: EpochIndex) -> &mut EpochPromises {
        &mut self.epochs[index.0].promises
    }

    pub(super) fn was_ever_in(&self, save: SaveId) -> bool {
        self.copies.contains_key(&save)
    }

    pub(super) fn has_branched(&self) -> bool {
        self.branches.len() > 1
    }

    /// The world's clock when one of these branches left the other.
    pub(super) fn parting(&self, one: BranchId, other: BranchId) -> Option<GameTime> {
        let left = |child: BranchId, parent| self.branches.get(&child.0)?.parting.filter(|it| it.0 == parent);
        left(one, other).or(left(other, one)).map(|(_, at)| at)
    }

    pub(super) fn end_in(&mut self, save: SaveId) {
        self.epochs.iter_mut().filter(|epoch| epoch.save == save).for_each(|epoch| epoch.is_live = false);
    }

    pub(super) fn suffer(&mut self, save: SaveId, fault: SaveFault, now: Duration) {
        if let Some(copy) = self.copies.get_mut(&save) {
            copy.suffer(fault, now);
            self.seats.unsaved.extend(fault.unsaved_since().map(|since| since..=now));
        }
    }

    pub(super) fn note_standby(&mut self, save: SaveId, tick: Tick, now: Duration) {
        self.copies.entry(save).or_default().reach(tick, now);
    }

    /// A host has made the run live from `start`: after a restart, a move, or a time in which it was closed.
    pub(super) fn begin(
        &mut self,
        save: SaveId,
        probe: RunInspector,
        start: Rc<CheckedRunSample>,
        now: Duration,
    ) -> Verdict {
        let (index, mut log) = (EpochIndex(self.epochs.len()), probe.events_after(EventSeq(0)).collect::<Vec<_>>());
        // A kept copy is first seen as it restarts. Its earlier events were checked in the run that it came from.
        let last_restart = || log.iter().rposition(|event| event.what.is_host_restart());
        let known = self.epochs.iter().map(|it| it.events_shared_with(&log)).max().or_else(last_restart);
        let news = log.split_off(known.unwrap_or(0));
        self.check_heroes(&start)?;
        let mut epoch = CheckedEpoch::new(index, save, start, log, now);
        (epoch.branch, epoch.excuse) = (branch_of(probe), self.copies.entry(save).or_default().excuse.take());
        // The last to play this branch may have left it for another since.
        let last_played = self.branches.get(&epoch.branch.0).and_then(|branch| Some(branch.last_played?.0.0));
        let last = self.epochs.iter().rposition(|last| last.branch == epoch.branch).max(last_played);
        // A host that was replaced can begin its epoch after its successor's, and later take that one's play.
        let shared = |other: &CheckedEpoch| other.events_shared_with(&epoch.log);
        let is_from_own_save = |own| self.epochs.iter().all(|other| other.save == save || shared(other) <= shared(own));
        if let Some(last) = last.filter(|&last| self.epochs[last].save == save && is_from_own_save(&self.epochs[last]))
        {
            restart(&self.epochs[last], &mut epoch, &news)?;
            self.leading = if self.leading.0 == last { index } else { self.leading };
        }
        self.epochs.push(epoch);
        Ok(())
    }

    /// Whatever was lost, the characters must be just as they once were at that tick.
    fn check_heroes(&self, start: &CheckedRunSample) -> Verdict {
        let mut verdict = if self.epochs.is_empty() { Ok(()) } else { Err("no host had come so far".to_owned()) };
        for states in self.epochs.iter().filter_map(|epoch| epoch.states_at(start.tick)) {
            let differences: Vec<_> = states.iter().map_while(|then| then.compare_heroes(&start.view).err()).collect();
            let is_different = differences.len() == states.len();
            verdict = verdict.or_else(|_| differences.into_iter().next().filter(|_| is_different).map_or(Ok(()), Err));
        }
        verdict.map_err(|change| Invariant::NoRewind.broken(format!("resumed at tick {}, {change}", start.tick.0)))
    }

    /// Takes in a live run as it is now, and returns its new events. `may_branch` is taken by a new branch.
    pub(super) fn observe(
        &mut self,
        index: EpochIndex,
        probe: RunInspector,
        may_branch: &mut bool,
        now: Duration,
    ) -> Result<Vec<Event>, InvariantViolation> {
        let (epoch, after) = (&mut self.epochs[index.0], CheckedRunSample::of(probe));
        let (from, to) = (epoch.present.tick, after.tick);
        Invariant::NoRewind
            .demand(to == from || to == from.next(), || format!("the run went from tick {} to {}", from.0, to.0))?;
        let before = epoch.record(after.clone(), now);
        let known = EventSeq(epoch.log.len() as u32);
        let news: Vec<_> = if known < after.last_event { probe.events_after(known).collect() } else { Vec::new() };
        epoch.log.extend_from_slice(&news);
        epoch.branch = branch_of(probe);
        self.copies.entry(epoch.save).or_default().reach(to, now);

        let characters = || after.view.heroes.iter().map(|hero| hero.seat);
        let is_matched = characters().eq(after.roster.members.iter().map(|member| member.seat));
        Invariant::OneCharacterASeat.demand(is_matched, || {
            format!("{} seats have the characters {:?}", after.roster.members.len(), characters().collect::<Vec<_>>())
        })?;
        let ledger = probe.world().ledger();
        Invariant::ItemsConserved.demand(ledger.is_balanced(), || format!("{ledger:?}"))?;
        if to != from {
            check_autopilots(&before, &after, &news)?;
        }
        check_picks(&before, &after, &news)?;
        self.seats.check(epoch, &before, &news, now)?;

        let (branch, has_played) = (epoch.branch, to != from && epoch.is_play(to));
        if !self.branches.contains_key(&branch.0) {
            let is_restored = epoch.took_over_at.is_some() && self.copies[&epoch.save].was_replaced;
            let was_chosen = self.branches.is_empty() || std::mem::take(may_branch) || is_restored;
            Invariant::OneHost.demand(was_chosen, || "a branch that nobody chose".to_owned())?;
            let parent = probe.voters().and_then(|list| list.origin.as_ref()).map(|origin| origin.parent);
            let parting = parent.map(|parent| (parent, before.view.progress.now));
            self.branches.insert(branch.0, CheckedBranch { parting, last_played: None });
        }
        if has_played {
            self.check_play(index, to)?;
        }
        Ok(news)
    }

    /// A count-in counts as play. Otherwise it would hide an overlap of two seconds.
    fn check_play(&mut self, index: EpochIndex, tick: Tick) -> Verdict {
        let took_over_at = self.epochs[index.0].took_over_at.take();
        let branch = self.branches.get_mut(&self.epochs[index.0].branch.0);
        let last_played = branch.and_then(|branch| branch.last_played.replace((index, tick)));
        if last_played.is_none_or(|(last, _)| last != index) || !self[self.leading].is_live {
            self.leading = index;
        }
        let Some((last, last_tick)) = last_played.filter(|&(last, _)| last != index) else { return Ok(()) };
        let (epoch, replaced) = (&self[index], &self[last]);
        let Some(from) = took_over_at else {
            let detail = || format!("it played on after machine {} had taken over", replaced.save.machine + 1);
            return Invariant::OneHost.demand(last < index && replaced.save == epoch.save, detail);
        };
        // Ticks with the same numbers are other play, if this log lacks even the event that began the last host's.
        let descends = replaced.events_shared_with(&epoch.log) >= replaced.log.len().min(replaced.inherited + 1);
        let undone = (if descends { from.0 + 1 } else { 0 }..=last_tick.0).filter(|&it| replaced.is_play(Tick(it)));
        let undone = TICK * undone.count() as u32;
        // A host that lost play may have passed its copy on, and never played itself.
        let passed_on = self.epochs.iter().take(index.0).skip(last.0 + 1).filter_map(|between| between.excuse);
        let unplayed = self.copies.values().filter_map(|copy| copy.excuse.filter(|it| it.is_read));
        let mut excuses = unplayed.chain(passed_on).chain(epoch.excuse);
        let is_excused = excuses.any(|excuse| (excuse.floor..=excuse.had).contains(&from));
        Invariant::LittleUndone.demand(undone <= PLAYED_ALONE || is_excused, || {
            format!(
                "it took over at tick {}, which undid {undone:?} of play on machine {}",
                from.0,
                replaced.save.machine + 1
            )
        })
    }
}

/// `epoch` goes on from the save that `last` wrote. `news` are its events that no epoch had.
fn restart(last: &CheckedEpoch, epoch: &mut CheckedEpoch, news: &[Event]) -> Verdict {
    let (EpochPromises { shown, told, held_until }, tick) = (last.promises.clone(), epoch.present.tick);
    let kept = EventSeq(last.events_shared_with(&epoch.log) as u32);
    // A host can tell that it lost power or that its save is damaged, so it must say so.
    let admits = epoch.present.is_over()
        || news.iter().any(|event| {
            use CrewEventKind::{HostMoved, HostRestarted};
            matches!(event.what, EventKind::Crew(HostRestarted { whole: false, .. } | HostMoved { .. }))
        });
    let is_excused = epoch.excuse.is_some_and(|it| tick >= it.floor && (admits || it.fault.unsaved_since().is_some()));
    Invariant::NoRewind.demand(tick >= shown && kept >= told || is_excused, || {
        let excuse =
            epoch.excuse.map(|it| format!(", and {:?} reaches back to {}", it.fault, it.floor.0)).unwrap_or_default();
        format!(
            "players saw tick {} and event {}; the host resumed at {} and {}{excuse}",
            shown.0, told.0, tick.0, kept.0
        )
    })?;
    epoch.promises = EpochPromises { shown: shown.min(tick), told: told.min(kept), ..EpochPromises::default() };
    epoch.took_over_at = last.took_over_at.map(|from| from.min(tick));
    if epoch.excuse.is_none() {
        (epoch.lineage, epoch.promises.held_until) = (last.lineage, held_until);
    }
    Ok(())
}
