//! Tries every order of elections, hand-overs and changes of voters on the real [`VoterState`].
//!
//! Time is left out. A promise lasts until a step ends it, and that step also ends each lease that rests on it.
//! Pre-votes are left out too, so anyone may stand at any moment. Any list that was ever issued may arrive late.

use std::collections::BTreeSet;
use std::sync::Arc;

use stateright::{Checker, Model, Property};

use crate::host::run::VoterState;
use crate::protocol::{BranchId, Fingerprint, MachineAddress, ReplicaProgress, Term, Voter, VoterId, VoterList};

struct ElectionModel {
    machines: u32,
    /// How many of them the first list names.
    listed: u32,
    last_term: Term,
    changes: u8,
}

#[derive(Clone, Debug, PartialEq, Hash)]
struct ModelState {
    machines: Vec<ModelMachine>,
    issued: Vec<Arc<VoterList>>,
    changes_left: u8,
    last_played: Term,
}

#[derive(Clone, Debug, PartialEq, Hash)]
struct ModelMachine {
    voter: VoterState,
    has_promised: bool,
    leases: BTreeSet<VoterId>,
    /// A candidate's backers have voted for it, and a host's have stored its list.
    backers: BTreeSet<VoterId>,
    stood_in: Option<Term>,
    /// The term for which its host has stopped in its favour.
    invited_for: Option<Term>,
}

#[derive(Clone, Debug, PartialEq)]
enum ModelStep {
    PromiseEnds(usize),
    Acknowledge {
        voter: usize,
        host: usize,
    },
    Store {
        voter: usize,
        list: usize,
    },
    Stand(usize),
    Vote {
        voter: usize,
        candidate: usize,
    },
    HandOver {
        host: usize,
        to: usize,
    },
    /// The successors are the set bits.
    Change {
        host: usize,
        successors: u32,
    },
    /// Takes office, or finishes a change, if it can.
    Count(usize),
}

fn voter(number: u32) -> Voter {
    let at = MachineAddress { key: Fingerprint([0; 16]), socket: ([0; 4], 0).into() };
    Voter { id: VoterId(number), at, seat: None }
}

impl ModelMachine {
    fn plays(&self) -> bool {
        self.voter.may_play(self.leases.iter().copied())
    }

    fn is_candidate(&self) -> bool {
        self.stood_in == Some(self.voter.term()) && !self.voter.obeys_list()
    }
}

impl ModelState {
    fn take(&mut self, step: ModelStep, last_term: Term) -> Option<()> {
        let (all, progress) = (&mut self.machines, ReplicaProgress::default());
        match step {
            ModelStep::PromiseEnds(it) => {
                all[it].has_promised = false;
                all.iter_mut().for_each(|machine| _ = machine.leases.remove(&VoterId(it as u32)));
            }
            ModelStep::Acknowledge { voter, host } => {
                let follows = all[voter].voter.obeys_list() && all[voter].voter.term() == all[host].voter.term();
                (all[host].voter.is_host() && follows).then_some(())?;
                all[voter].has_promised = true;
                all[host].leases.insert(VoterId(voter as u32));
            }
            ModelStep::Store { voter, list } => {
                let (list, host) = (&self.issued[list], self.issued[list].host.id.0 as usize);
                (voter != host).then(|| all[voter].voter.follow(list))?;
                if all[voter].voter.list() == list && all[host].voter.list() == list && all[host].voter.is_host() {
                    all[host].backers.insert(VoterId(voter as u32));
                }
            }
            ModelStep::Stand(it) => {
                let ModelMachine { voter, has_promised, leases, backers, stood_in, invited_for } = &mut all[it];
                let is_invited = voter.obeys_list() && *invited_for == Some(voter.term().next());
                let may_stand = is_invited || !*has_promised && voter.own_entry().is_some() && !voter.is_host();
                (may_stand && voter.term() < last_term).then(|| voter.nominate(voter.id))?;
                (*backers, *stood_in) =
                    (is_invited.then_some(voter.list().host.id).into_iter().collect(), Some(voter.term()));
                (*leases, *invited_for) = (BTreeSet::new(), invited_for.filter(|_| is_invited));
            }
            ModelStep::Vote { voter, candidate } => {
                let (term, invited_for) = (all[candidate].voter.term(), all[candidate].invited_for);
                let candidacy = all[candidate].voter.candidacy(term, progress, invited_for == Some(term));
                let (is_candidate, it) = (all[candidate].is_candidate(), &mut all[voter]);
                is_candidate.then_some(())?;
                if it.voter.is_host() {
                    it.voter.observe(term);
                }
                if !it.voter.is_host() && it.voter.vote(&candidacy, progress, it.has_promised) {
                    it.has_promised = true;
                    all[candidate].backers.insert(VoterId(voter as u32));
                    all[candidate].leases.insert(VoterId(voter as u32));
                }
            }
            ModelStep::HandOver { host, to } => {
                // The invitation follows the last published list on one link, and goes to a successor on that list.
                // The host may have made one more since.
                let (sent, it) = (all[to].voter.list().clone(), &mut all[host].voter);
                let is_latest = sent.version.term == it.term() && sent.version.serial + 1 >= it.list().version.serial;
                (is_latest && sent.successors.contains(&voter(to as u32))).then_some(())?;
                (it.is_host() && it.term() < last_term).then(|| it.nominate(VoterId(to as u32)))?;
                all[to].invited_for = Some(it.term());
            }
            ModelStep::Change { host, successors } => {
                let it = &mut all[host].voter;
                self.changes_left = self.changes_left.checked_sub(1).filter(|_| it.list().previous.is_empty())?;
                let successors = (0..u32::BITS).filter(|bit| successors >> bit & 1 == 1).map(voter).collect();
                let wanted = VoterList { successors, ..VoterList::clone(it.list()) };
                (it.is_host() && wanted != **it.list()).then(|| it.begin_change(wanted))?;
            }
            ModelStep::Count(it) if all[it].is_candidate() => {
                let ModelMachine { voter, backers, .. } = &mut all[it];
                voter.win(backers.iter().copied()).then_some(())?;
            }
            ModelStep::Count(it) => {
                let ModelMachine { voter, backers, .. } = &mut all[it];
                voter.finish_change(backers.iter().copied());
            }
        }
        Some(())
    }

    /// Notes new lists and who has played, and drops what can no longer matter.
    fn settle(&mut self, before: &Self) {
        for (machine, earlier) in self.machines.iter_mut().zip(&before.machines) {
            if machine.voter.is_host() && machine.voter.list() != earlier.voter.list() {
                self.issued.push(machine.voter.list().clone());
                machine.backers.clear();
            } else if !machine.voter.is_host() && !machine.is_candidate() {
                (machine.leases, machine.backers, machine.stood_in) = Default::default();
            }
            if machine.plays() {
                self.last_played = self.last_played.max(machine.voter.term());
            }
        }
    }
}

impl Model for ElectionModel {
    type State = ModelState;
    type Action = ModelStep;

    fn init_states(&self) -> Vec<ModelState> {
        let first = VoterState::found(voter(0), BranchId::default(), Term(1), None, None);
        let list =
            Arc::new(VoterList { successors: (1..self.listed).map(voter).collect(), ..VoterList::clone(first.list()) });
        let machine = |number| {
            let (leases, backers) = Default::default();
            ModelMachine {
                voter: VoterState::join(VoterId(number), list.clone()),
                has_promised: false,
                leases,
                backers,
                stood_in: None,
                invited_for: None,
            }
        };
        let machines = (0..self.machines).map(machine).collect();
        vec![ModelState { machines, issued: Vec::new(), changes_left: self.changes, last_played: Term(1) }]
    }

    fn actions(&self, state: &ModelState, steps: &mut Vec<ModelStep>) {
        for one in 0..state.machines.len() {
            steps.extend([ModelStep::PromiseEnds(one), ModelStep::Stand(one), ModelStep::Count(one)]);
            steps.extend((0..state.issued.len()).map(|list| ModelStep::Store { voter: one, list }));
            for other in (0..state.machines.len()).filter(|&other| other != one) {
                steps.push(ModelStep::Vote { voter: other, candidate: one });
                if state.machines[one].voter.is_host() {
                    steps.extend([
                        ModelStep::Acknowledge { voter: other, host: one },
                        ModelStep::HandOver { host: one, to: other },
                    ]);
                }
            }
            let sets = (0..1 << self.machines).filter(|set| set >> one & 1 == 0 && state.machines[one].voter.is_host());
            steps.extend(sets.map(|successors| ModelStep::Change { host: one, successors }));
        }
    }

    fn next_state(&self, before: &ModelState, step: ModelStep) -> Option<ModelState> {
        let mut state = before.clone();
        state.take(step, self.last_term)?;
        state.settle(before);
        (state != *before).then_some(state)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            Property::<Self>::always("one host plays, and never one of an earlier term", |_, state| {
                let mut playing = state.machines.iter().filter(|machine| machine.plays());
                playing.next().is_none_or(|host| host.voter.term() == state.last_played) && playing.next().is_none()
            }),
            Property::<Self>::sometimes("the last term's host plays", |model, state| {
                state.last_played == model.last_term
            }),
            Property::<Self>::sometimes("a change of voters is finished", |_, state| {
                state.issued.iter().any(|list| list.version.serial == 2)
            }),
        ]
    }
}

fn check(model: ElectionModel) {
    model.checker().spawn_dfs().join().assert_properties();
}

#[test]
fn three_voters_never_have_two_hosts() {
    check(ElectionModel { machines: 3, listed: 3, last_term: Term(2), changes: 1 });
}

#[test]
fn nor_do_two_that_become_three() {
    check(ElectionModel { machines: 3, listed: 2, last_term: Term(2), changes: 1 });
}

#[test]
#[ignore = "takes ten seconds even when optimised"]
fn nor_do_larger_models() {
    check(ElectionModel { machines: 3, listed: 3, last_term: Term(3), changes: 1 });
    check(ElectionModel { machines: 3, listed: 3, last_term: Term(2), changes: 2 });
    check(ElectionModel { machines: 4, listed: 4, last_term: Term(2), changes: 1 });
}
