//! A run that another machine hosts, or may: the copy on this one, and this machine's part in elections.

mod questions;

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use super::call::PeerCall;
use super::election::{Election, ElectionWin};
use super::recall::RunRecall;
use super::replica::ReplicaPosition;
use crate::host::checkpoint::REPLICA_RULES;
use crate::host::journal::RunJournal;
use crate::host::output::{HostNotice, HostOutput, HostOutputQueue};
use crate::host::run::{RestartLoss, Run, VoterState};
use crate::protocol::{
    CARRY_ON_AFTER, FromOwnHost, LEASE, Lane, LinkId, ListVersion, MachineAddress, Moment, PeerAnswer, PeerQuestion,
    ReplicaPoint, ReplicaProgress, ReplicaUpdate, StandbyReport, SuccessorOffer, ToHost, VoterId, VoterList, encode,
};

/// How long a host that has started again waits to hear whether the run has moved.
const ASKS_FOR: Duration = Duration::from_secs(1);
const ASK_EVERY: Duration = Duration::from_millis(300);
const SLOW_ASK_EVERY: Duration = Duration::from_secs(3);
/// How long a host without a player sends people on to a run that is not known to be played, before its room is free.
const REDIRECTS_FOR: Duration = Duration::from_secs(600);
const CHECK_HOST_EVERY: Duration = Duration::from_secs(60);
const ACK_EVERY: Duration = Duration::from_millis(200);
/// Carrying on would fork the run, so it is offered later while an election seems to be coming.
const ELECTION_AWAITED: Duration = Duration::from_secs(30);

pub struct Standby {
    pub run: Run,
    pub journal: RunJournal,
    calls: Vec<PeerCall>,
    /// Where candidates have called from, which a search of the local network may not reach.
    addresses: BTreeMap<VoterId, IpAddr>,
    /// Whether the crew is to gather first, if play goes on here before any host is heard.
    pub gather: bool,
    pub recall: RunRecall,
    /// Its player has stopped, and it stays as a headless first host's copy does.
    pub outlasts_player: bool,
    /// A link of its own to the host, with when that opened. Usually its player's link carries the replica.
    own_link: Option<(LinkId, Moment)>,
    /// Its player has quit, and it is resigning or fetching the run's end. This is until when.
    leaving: Option<Moment>,
    stored_list: ListVersion,
    position: ReplicaPosition,
    election: Election,
    heard_host: Moment,
    /// A run's own host asks its successors after a restart. This is until when it waits, and for whom.
    asking: Option<(Moment, BTreeSet<VoterId>)>,
    /// A later list than its own, heard from a voter. It is only passed on, since it came without its play.
    moved_to: Option<Arc<VoterList>>,
    missed_end: Option<MissedEnd>,
    /// When its host last answered that it was playing, and when it was last asked.
    seen_played: Option<Moment>,
    checked: Moment,
    next_ack: Moment,
    next_question: Moment,
    offered: Option<SuccessorOffer>,
    /// They wait until what they say is on the disk.
    answers: Vec<(LinkId, PeerAnswer)>,
}

/// The run is over, and this copy lacks its end.
#[derive(Clone, Copy, PartialEq, Eq)]
enum MissedEnd {
    /// This machine's player has seen the result. Left as it is, the copy would tomorrow pass for an unfinished run.
    Awaited { since: Moment },
    /// The machine that hosted the run cannot send it.
    Lost,
}

#[derive(Clone, Copy)]
pub struct StandbyContext {
    pub address: Option<MachineAddress>,
    pub is_saving: bool,
    /// This machine's player is in the run.
    pub is_attended: bool,
}

/// Why a standby is to host the run.
pub enum Promotion {
    /// It was the host, and nobody says otherwise.
    Resumed {
        has_heard_all: bool,
    },
    Elected(ElectionWin),
    /// Its player chose to carry on without a majority.
    Chosen,
}

impl Standby {
    pub fn new(run: Run, mut journal: RunJournal, moved_to: Option<Arc<VoterList>>, now: Moment) -> Self {
        journal.await_voter_sync();
        let was_host = run.voter.as_ref().filter(|voter| voter.is_host());
        let asked = was_host.iter().flat_map(|voter| voter.others());
        let calls: Vec<_> = PeerCall::each(asked, PeerQuestion::WhoHosts).collect();
        Self {
            asking: was_host.map(|_| (now + ASKS_FOR, calls.iter().map(|call| call.id).collect())),
            run,
            journal,
            calls,
            addresses: BTreeMap::new(),
            gather: false,
            recall: RunRecall::new(now),
            outlasts_player: false,
            own_link: None,
            leaving: None,
            stored_list: ListVersion::default(),
            position: ReplicaPosition::default(),
            election: Election::new(now),
            heard_host: now,
            moved_to,
            missed_end: None,
            seen_played: None,
            checked: now,
            next_ack: now,
            next_question: now + ASK_EVERY,
            offered: None,
            answers: Vec::new(),
        }
    }

    /// The latest list that it knows, if that names another machine as host.
    pub fn whereabouts(&self) -> Option<&Arc<VoterList>> {
        let own = self.run.voter.as_ref().filter(|voter| voter.list().host.id != voter.id && voter.obeys_list());
        self.moved_to.as_ref().or(own.map(VoterState::list))
    }

    pub fn may_carry_on(&self, now: Moment) -> bool {
        let waits = if self.election.is_expected(now) { ELECTION_AWAITED } else { CARRY_ON_AFTER };
        now.since(self.heard_host) >= waits && self.position != ReplicaPosition::Diverged
    }

    pub fn hears_host(&self, now: Moment) -> bool {
        now.since(self.heard_host) < LEASE
    }

    /// Whether a host feeds this copy, or has lately answered that it plays. Otherwise no list can tell of new addresses.
    pub fn has_host(&self, now: Moment) -> bool {
        self.hears_host(now) || self.seen_played.is_some_and(|seen| now.since(seen) < 2 * SLOW_ASK_EVERY)
    }

    /// Whether someone needs the run at this machine, whose address is `own`.
    pub fn is_needed(&self, own: Option<MachineAddress>, now: Moment) -> bool {
        self.recall.is_due(self.run.is_home(own) && self.run.ssh_seats().next().is_some(), now)
    }

    /// This machine's own player has found the run on the host of `list`, so this copy must not resume.
    pub fn defer_to(&mut self, list: &Arc<VoterList>) {
        self.journal.update_voter(&mut self.run, |voter| {
            if voter.is_host() {
                if voter.list().branch == list.branch {
                    voter.observe(list.version.term)
                } else {
                    voter.leave()
                }
                self.moved_to = (!voter.is_host()).then(|| list.clone());
            }
        });
    }

    /// Its player was turned away by the host of `list`, which this copy may have no other way to find.
    pub fn hear_of_host(&mut self, list: Arc<VoterList>) {
        if self.whereabouts().is_none_or(|known| known.branch != list.branch || known.version < list.version) {
            self.moved_to = Some(list);
        }
    }

    fn progress(&self) -> ReplicaProgress {
        if self.position == ReplicaPosition::Diverged { ReplicaProgress::default() } else { self.run.progress() }
    }

    /// Asks the host for whatever follows this copy.
    pub fn subscribe(&mut self, out: &mut HostOutputQueue) {
        self.position.pause();
        // The offer is made again, since a host that cannot feed this copy must still learn of its list.
        (self.leaving, self.offered) = (None, None);
        let (have, voter) = (self.position.point(), self.run.voter.as_ref().map(|voter| voter.id));
        self.report(StandbyReport::Subscribe { rules: REPLICA_RULES, have, voter }, out);
    }

    pub fn own_link(&self) -> Option<LinkId> {
        self.own_link.map(|(link, _)| link)
    }

    /// The host has agreed to feed it on this link.
    pub fn subscribe_on(&mut self, link: LinkId, now: Moment, out: &mut HostOutputQueue) {
        self.own_link.replace((link, now)).into_iter().for_each(|(earlier, _)| out.close(earlier));
        self.subscribe(out);
    }

    pub fn unlink(&mut self, link: LinkId) {
        self.own_link.take_if(|(own, _)| *own == link);
    }

    fn report(&self, report: StandbyReport, out: &mut HostOutputQueue) {
        out.push(match self.own_link() {
            Some(link) => HostOutput::Send(link, Lane::Reliable, encode(&ToHost::Standby(report))),
            None => HostOutput::ToOwnClient(FromOwnHost::Report(report)),
        });
    }

    /// Its player has quit. If several voters just fell silent at once, their host would have to halt.
    /// One that hears no host keeps its vote for tomorrow, unless its player has no seat to come back to.
    pub fn resign(&mut self, has_lost_seat: bool, now: Moment) {
        let is_following = matches!(self.position, ReplicaPosition::Following(_)) && self.hears_host(now);
        let is_counted = |voter: &VoterState| voter.obeys_list() && voter.others().count() > 1;
        if self.awaits_end() {
            self.leaving = Some(now + LEASE);
        } else if (is_following || has_lost_seat) && self.run.voter.as_ref().is_some_and(is_counted) {
            self.journal.update_voter(&mut self.run, |voter| voter.has_resigned = true);
            (self.leaving, self.next_question) = (Some(now + LEASE), now);
            self.position = ReplicaPosition::Unknown;
        }
    }

    pub fn is_leaving(&self) -> bool {
        self.leaving.is_some()
    }

    /// This machine's own player has been shown the result by the host of `list`.
    pub fn await_end(&mut self, list: &Arc<VoterList>, now: Moment) {
        if !self.run.is_over() && !self.run.is_hosted_here() {
            (self.missed_end, self.moved_to) = (Some(MissedEnd::Awaited { since: now }), Some(list.clone()));
        }
    }

    pub fn awaits_end(&self) -> bool {
        self.awaits_end_since().is_some()
    }

    fn awaits_end_since(&self) -> Option<Moment> {
        let Some(MissedEnd::Awaited { since }) = self.missed_end else { return None };
        Some(since).filter(|_| !self.run.is_over())
    }

    /// Takes the host's copy in place of its own. `voter` has taken the list that came with it.
    pub fn replace(&mut self, mut run: Run, mut voter: VoterState, point: ReplicaPoint, now: Moment) {
        voter.has_resigned = false;
        run.voter = self.run.voter.take();
        if run.voter.as_ref().is_none_or(|own| (own.id, own.list().branch) != (voter.id, voter.list().branch)) {
            self.stored_list = ListVersion::default();
        }
        self.journal.set_voter(&mut run, voter);
        self.journal.require_checkpoint();
        (self.run, self.position, self.offered) = (run, ReplicaPosition::Following(point), None);
        (self.asking, self.moved_to, self.gather, self.next_ack) = (None, None, false, now);
        self.journal.untold_loss = RestartLoss::Nothing;
        self.hear_host(now);
    }

    pub fn hear_host(&mut self, now: Moment) {
        self.heard_host = now;
        self.election.promise(now);
        self.addresses.clear();
    }

    /// The host of an earlier term is told of the later one, at which it stops.
    pub fn refuse_host(&mut self) {
        (self.position, self.offered) = (ReplicaPosition::Unknown, None);
    }

    /// Any update but a checkpoint.
    pub fn receive(&mut self, update: ReplicaUpdate, now: Moment, out: &mut HostOutputQueue) {
        let obeys = self.run.voter.as_ref().is_some_and(VoterState::obeys_list);
        match (update, self.position) {
            (ReplicaUpdate::Resume { point }, ReplicaPosition::Paused(own)) if point == own && obeys => {
                (self.position, self.offered, self.next_ack) = (ReplicaPosition::Following(own), None, now);
            }
            (ReplicaUpdate::Resume { .. }, _) => self.start_over(ReplicaPosition::Unknown, out),
            (_, ReplicaPosition::Following(_)) if !obeys => self.start_over(ReplicaPosition::Unknown, out),
            (ReplicaUpdate::Entry(number, changes), ReplicaPosition::Following(_)) => {
                match self.position.apply(number, &changes, &mut self.run, &mut self.journal) {
                    true => self.hear_host(now),
                    false => self.start_over(ReplicaPosition::Unknown, out),
                }
            }
            (ReplicaUpdate::Check(hash), ReplicaPosition::Following(_)) if hash != self.run.replica_hash() => {
                out.notice(HostNotice::ReplicaDiverged { room: self.run.room.clone() });
                self.start_over(ReplicaPosition::Diverged, out);
            }
            (ReplicaUpdate::List(list), ReplicaPosition::Following(_)) if list.is_within_limits() => {
                self.journal.update_voter(&mut self.run, |voter| voter.follow(&list));
            }
            (ReplicaUpdate::TakeOver {}, ReplicaPosition::Following(_)) => {
                self.journal.update_voter(&mut self.run, |voter| self.election.accept_invitation(voter, now));
            }
            _ => {}
        }
    }

    fn start_over(&mut self, position: ReplicaPosition, out: &mut HostOutputQueue) {
        if self.position != ReplicaPosition::Diverged {
            self.position = position;
        }
        self.subscribe(out);
    }

    pub fn tick(&mut self, cx: StandbyContext, now: Moment, out: &mut HostOutputQueue) -> Option<Promotion> {
        if let Some((until, awaited)) = &self.asking
            && self.run.is_hosted_here()
        {
            return (awaited.is_empty() || now >= *until)
                .then_some(Promotion::Resumed { has_heard_all: awaited.is_empty() });
        }
        self.leaving.take_if(|until| self.outlasts_player && now >= *until);
        if self.awaits_end() {
            self.ask_for_end(now);
            return None;
        } else if self.is_leaving() {
            self.tell_resignation(now);
            return None;
        }
        let (is_home, is_needed) = (self.run.is_home(cx.address), self.is_needed(cx.address, now));
        self.keep_own_link(is_home && is_needed && !cx.is_attended, cx.is_attended, now, out);
        self.ask_for_next_host(now);
        if is_home && !cx.is_attended && !self.recall.was_given_away && now.since(self.checked) >= CHECK_HOST_EVERY {
            self.checked = now;
            let host = self.whereabouts().map(|list| list.host);
            self.calls.extend(PeerCall::each(&host, PeerQuestion::WhoHosts));
        }
        self.offer(cx, is_needed, out);
        if let (ReplicaPosition::Following(point), Some(voter)) = (self.position, &self.run.voter)
            && now >= self.next_ack
            && self.offered.is_some()
        {
            self.next_ack = now + ACK_EVERY;
            self.report(StandbyReport::Ack(voter.id, point), out);
        }
        if self.position == ReplicaPosition::Diverged {
            return None;
        }
        let (progress, is_synced) = (self.progress(), self.journal.is_voter_synced());
        let won = self.journal.update_voter(&mut self.run, |voter| {
            let won = is_synced.then(|| self.election.count(voter, progress, now, &mut self.calls)).flatten();
            if won.is_none() {
                self.election.canvass(voter, progress, now, &mut self.calls);
            }
            won
        });
        won.flatten().map(Promotion::Elected)
    }

    /// Whether a copy with no player has nothing more to do here.
    pub fn is_spent(&self, now: Moment) -> bool {
        let is_forgotten = self.whereabouts().is_some()
            && now.since(self.heard_host.max(self.seen_played.unwrap_or_default())) >= REDIRECTS_FOR;
        let has_said_goodbye = !self.outlasts_player && self.leaving.is_some_and(|until| now >= until);
        self.missed_end == Some(MissedEnd::Lost) || is_forgotten || has_said_goodbye
    }

    fn offer(&mut self, cx: StandbyContext, is_needed: bool, out: &mut HostOutputQueue) {
        let (Some(voter), Some(at)) = (&self.run.voter, cx.address) else { return };
        let (id, branch, term, is_saving) = (voter.id, voter.list().branch, voter.term(), cx.is_saving);
        if self.journal.is_voter_synced() {
            self.stored_list = voter.list().version;
        }
        let offer = SuccessorOffer { id, at, branch, term, stored: self.stored_list, is_saving, is_needed };
        if self.offered.as_ref() != Some(&offer) {
            self.offered = Some(offer.clone());
            self.report(StandbyReport::Offer(offer), out);
        }
    }
}
