//! What must hold among the machines throughout. It watches ticks, messages and disks, and trusts none of them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::links::address_of;
use crate::client::{ClientReport, SeatView, TicketSeat};
use crate::game::{GameTime, Phase, TICKS_PER_SECOND};
use crate::host::{Host, SaveContents, SaveOp, StoredRun};
use crate::playtest::checker::{Invariant, Verdict};
use crate::protocol::{
    BranchId, Epoch, Event, EventSeq, Fingerprint, RunId, Term, Tick, ToClient, Token, VoterList, view_hash,
};

/// What a host can play before it notices that it is alone, as the docs promise it.
const PLAYED_ALONE: Duration = Duration::from_secs(2);
/// Hashing every view would take a third of the swarm's time.
const VIEWS_COMPARED_EVERY: u32 = 8;

/// A stored run's branch, and its world's clock.
type CopyExtent = (Option<BranchId>, GameTime);

pub struct MeshChecker {
    branches: BTreeMap<(RunId, u32), CheckedBranch>,
    machines: Vec<CheckedMachine>,
    views: BTreeMap<(RunId, u32, Tick), u64>,
    /// A disk has lost writes, or a player has changed copies.
    is_loss_excused: bool,
}

struct CheckedBranch {
    parent: Option<BranchId>,
    began: GameTime,
    /// The latest term in which it was played, and on which machine.
    played_by: Option<(Term, usize)>,
}

#[derive(Clone, Default)]
struct CheckedMachine {
    may_branch: bool,
    /// The keys that its client has been told of by one that it trusts, and those among them named as host.
    trusted: BTreeSet<Fingerprint>,
    hosts: BTreeSet<Fingerprint>,
    stored: BTreeMap<RunId, CopyExtent>,
    last_event: Option<EventSeq>,
    /// What its client was last told under each number, and in which epoch.
    told: BTreeMap<EventSeq, (Option<Epoch>, Event)>,
    branch: Option<BranchId>,
}

impl MeshChecker {
    pub fn new(count: usize) -> Self {
        let machines = vec![CheckedMachine::default(); count];
        Self { branches: BTreeMap::new(), machines, views: BTreeMap::new(), is_loss_excused: false }
    }

    pub fn excuse_loss(&mut self) {
        self.is_loss_excused = true;
    }

    pub fn chose_to_carry_on(&mut self, machine: usize) {
        (self.machines[machine].may_branch, self.is_loss_excused) = (true, true);
    }

    /// `joins` is the machine whose key a client with no ticket was given.
    pub fn client_started(&mut self, machine: usize, joins: Option<usize>) {
        let it = &mut self.machines[machine];
        it.last_event = None;
        if let Some(host) = joins.map(|host| address_of(host).key) {
            (it.trusted, it.hosts) = ([host].into(), [host].into());
        }
    }

    /// `before` is the tick at which each of the host's runs stood.
    pub fn after_tick(&mut self, machine: usize, host: &Host, before: &[(RunId, Tick)]) -> Verdict {
        for run in host.probes() {
            let Some(list) = run.voters() else { continue };
            let key = (run.id(), list.branch.0);
            if !self.branches.contains_key(&key) {
                let is_first = self.branches.keys().all(|(known, _)| *known != run.id());
                let was_chosen = std::mem::take(&mut self.machines[machine].may_branch);
                Invariant::OneHost.demand(is_first || was_chosen, || "a branch that nobody chose".to_owned())?;
            }
            let parent = list.origin.as_ref().map(|origin| origin.parent);
            let branch =
                self.branches.entry(key).or_insert(CheckedBranch { parent, began: run.world().now(), played_by: None });
            // A count-in counts as play. Otherwise it would hide an overlap of two seconds.
            let has_ticked = before.iter().any(|&(id, tick)| id == run.id() && tick < run.tick());
            if has_ticked && !run.is_cut_off() && !matches!(run.world().phase(), Phase::Ended(_)) {
                let now = (list.version.term, machine);
                let (term, other) = branch.played_by.replace(now).unwrap_or(now);
                let detail =
                    || format!("played in term {} after machine {} did in term {}", now.0.0, other + 1, term.0);
                Invariant::OneHost.demand(term < now.0 || (term, other) == now, detail)?;
            }
        }
        Ok(())
    }

    pub fn client_hears(&mut self, machine: usize, from: usize, bytes: &[u8]) {
        // Frames and entries are nearly all of the traffic, and hold no list for a client.
        if matches!(bytes, [_, 0xa1, b'f' | b'r', ..]) {
            return;
        }
        if let Ok(ToClient::Voters(list) | ToClient::Moved(Some(list))) = ToClient::decode(bytes)
            && self.machines[machine].trusted.contains(&address_of(from).key)
        {
            self.vouch(machine, &list);
        }
    }

    /// The machine's client has this list from a key that it trusts, or from its own host.
    pub fn vouch(&mut self, machine: usize, list: &VoterList) {
        let it = &mut self.machines[machine];
        it.trusted.extend(list.electorate().map(|voter| voter.at.key));
        it.hosts.insert(list.host.at.key);
        if it.branch.replace(list.branch).is_some_and(|branch| branch != list.branch) {
            it.last_event = None;
        }
    }

    pub fn client_sends(&self, machine: usize, to: usize, bytes: &[u8], token: &Token) -> Verdict {
        let is_allowed = self.machines[machine].hosts.contains(&address_of(to).key)
            || bytes.windows(token.0.len()).all(|window| window != token.0);
        Invariant::TokenVouchedFor.demand(is_allowed, || format!("a token went to machine {}", to + 1))
    }

    pub fn client_reports(
        &mut self,
        machine: usize,
        report: &ClientReport,
        seat: Option<&TicketSeat>,
        seated: Option<&SeatView>,
    ) -> Verdict {
        match (report, seat.zip(seated)) {
            (&ClientReport::Frame(tick), Some((seat, seated))) if tick.0.is_multiple_of(VIEWS_COMPARED_EVERY) => {
                let hash = view_hash(&seated.scene.view);
                let first = *self.views.entry((seat.run, seat.told.epoch.0, tick)).or_insert(hash);
                Invariant::EqualViews.demand(first == hash, || format!("another view of tick {}", tick.0))
            }
            (ClientReport::Event(told), _) => {
                let (seq, last) = (told.event.seq, self.machines[machine].last_event.replace(told.event.seq));
                // Events that a move undid give their numbers to others. The first is the move itself, unless the new
                // host has events from before it that the last one lacked.
                let epoch = seat.map(|seat| seat.told.epoch);
                let before = self.machines[machine].told.insert(seq, (epoch, told.event.clone()));
                let is_another = before.is_some_and(|(then, event)| then != epoch && event != told.event);
                let may_reuse = is_another || told.event.what.is_host_restart();
                let is_next = |last: EventSeq| seq == last.next() || seq <= last && may_reuse;
                Invariant::EachEventOnce.demand(last.is_none_or(is_next), || format!("{seq:?} came after {last:?}"))
            }
            (&ClientReport::HostMoved { undone, .. }, _) => {
                Invariant::LittleUndone.demand(undone <= PLAYED_ALONE || self.is_loss_excused, || format!("{undone:?}"))
            }
            _ => Ok(()),
        }
    }

    pub fn read_disk(&mut self, machine: usize, contents: &SaveContents) {
        self.machines[machine].stored = contents.runs.iter().filter_map(|it| Some((it.run, it.extent()?))).collect();
    }

    /// Whatever a batch writes over must be in the run that replaces it, or in another on the same disk.
    pub fn writes(&mut self, machine: usize, ops: &[SaveOp]) -> Verdict {
        let (stored, mut replaced) = (&mut self.machines[machine].stored, Vec::new());
        for op in ops {
            match op {
                SaveOp::Checkpoint { run, summary, bytes } => {
                    let new = StoredRun::new(*run, summary.clone(), bytes.clone()).extent();
                    let new = new.ok_or_else(|| Invariant::NoFault.broken("a checkpoint that cannot be read"))?;
                    // A finished run has nothing left to play.
                    let old = if summary.finished { stored.remove(run) } else { stored.insert(*run, new) };
                    replaced.extend(old.map(|old| (*run, old, new.0)));
                }
                SaveOp::Delete { run } => replaced.extend(stored.remove(run).map(|old| (*run, old, None))),
                SaveOp::Journal { .. } | SaveOp::State(_) => {}
            }
        }
        replaced.into_iter().try_for_each(|(run, old, new)| self.check_replacement(machine, run, old, new))
    }

    fn check_replacement(
        &self,
        machine: usize,
        run: RunId,
        (old, clock): CopyExtent,
        new: Option<BranchId>,
    ) -> Verdict {
        let parting = |child: Option<BranchId>, parent| {
            self.branches.get(&(run, child?.0)).filter(|child| child.parent == parent).map(|child| child.began)
        };
        let shared = if old == new || old.is_none() && new.is_some() {
            Some(clock)
        } else {
            parting(old, new).or(parting(new, old))
        };
        let lost = clock.0.saturating_sub(shared.unwrap_or_default().0);
        let is_kept = |(&id, &(branch, kept)): (&RunId, &CopyExtent)| id != run && branch.is_none() && kept >= clock;
        let is_safe = lost <= PLAYED_ALONE.as_secs() as u32 * TICKS_PER_SECOND
            || self.machines[machine].stored.iter().any(is_kept);
        Invariant::PlayedCopyKept.demand(is_safe, || format!("{lost} ticks of play were written over"))
    }
}
