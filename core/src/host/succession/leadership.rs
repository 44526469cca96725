//! The host's side of a hand-over: its lease, its list of voters, and when it must stop.

use std::collections::BTreeMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use super::call::{PeerCall, PeerCallKind};
use super::feed::{FeedLinkState, ReplicaFeed};
use super::membership::Membership;
use crate::game::SeatId;
use crate::host::checkpoint::REPLICA_RULES;
use crate::host::journal::RunJournal;
use crate::host::output::HostOutputQueue;
use crate::host::run::{HostingPlace, Run, VoterState};
use crate::protocol::{
    BranchOrigin, ELECT_AFTER, Lane, LinkId, ListVersion, MachineAddress, Moment, PeerAnswer, PeerQuestion,
    ReachReport, ReplicaUpdate, RivalHost, SeatSet, StandbyReport, SuccessionStatus, ToClient, Voter, VoterId,
    VoterList,
};

/// How often a host asks who else is hosting, while it is cut off or has left other machines behind.
const ASK_EVERY: Duration = Duration::from_secs(1);
const RIVAL_FORGOTTEN_AFTER: Duration = Duration::from_secs(6);
/// A change of voters takes a few ticks, in which the crew is still shown how things stood.
const CHANGE_SETTLES: Duration = Duration::from_millis(400);

pub struct Leadership {
    pub feed: ReplicaFeed,
    pub calls: Vec<PeerCall>,
    /// The link of a first host that stands by without a seat.
    pub home_link: Option<LinkId>,
    members: Membership,
    /// The latest list that is safely on the disk. No other is fed to a voter.
    published: Option<Arc<VoterList>>,
    /// The list that a failing disk cannot store. With none published, it is how players find this host.
    unstored: Option<Arc<VoterList>>,
    /// A guest holds a later list of this term, so this host has gone back to a backup.
    has_forgotten_list: bool,
    plan: HostingPlan,
    /// `None` if hand-over is off.
    status: Option<SuccessionStatus>,
    status_due: Moment,
    next_question: Moment,
    /// Another branch that is being played, and when that was last heard.
    rival: Option<(Arc<VoterList>, Moment)>,
    seeks_rival: bool,
    /// Where the run is, once it is no longer here.
    pub moved_to: Option<Arc<VoterList>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum HostingPlan {
    Stay,
    /// Drop all successors, so that nobody takes over a game that was closed on purpose.
    Close,
    /// The world has stopped. The successor is told once this host's vote is on the disk.
    HandOver {
        to: LinkId,
        seat: Option<SeatId>,
        gives_up_at: Moment,
    },
}

/// What the host as a whole knows.
#[derive(Clone, Copy)]
pub struct LeadershipContext {
    pub wants_successors: bool,
    pub address: Option<MachineAddress>,
    /// A guest's host keeps the address under which the others reached it. Not every player may be able to.
    pub is_guest: bool,
    pub own_seat: Option<SeatId>,
    pub is_saving: bool,
}

impl Leadership {
    /// `heard` holds the promises that came with the votes for it.
    pub fn new(stream: u32, heard: BTreeMap<VoterId, Moment>, last_host: Option<VoterId>, now: Moment) -> Self {
        Self {
            feed: ReplicaFeed::new(stream),
            calls: Vec::new(),
            home_link: None,
            members: Membership::new(heard, last_host, now),
            published: None,
            unstored: None,
            has_forgotten_list: false,
            plan: HostingPlan::Stay,
            status: Some(SuccessionStatus::default()),
            status_due: now,
            next_question: now,
            rival: None,
            seeks_rival: true,
            moved_to: None,
        }
    }

    pub fn list(&self) -> Option<&Arc<VoterList>> {
        self.published.as_ref().or(self.unstored.as_ref())
    }

    pub fn status(&self) -> Option<&SuccessionStatus> {
        self.status.as_ref()
    }

    pub fn rival(&self) -> Option<&Arc<VoterList>> {
        self.rival.as_ref().map(|(list, _)| list)
    }

    pub fn may_play(&self, run: &Run, now: Moment) -> bool {
        // Without a stored list it feeds nobody, so the voters that it has forgotten will elect another host.
        let is_replaceable = self.has_forgotten_list && self.published.is_none();
        !is_replaceable && run.voter.as_ref().is_some_and(|voter| voter.may_play(self.members.backers(now)))
    }

    /// Whether every host that could be elected next has what happened by `then`.
    pub fn has_replicated(&self, run: &Run, then: Moment) -> bool {
        run.voter.as_ref().is_some_and(|voter| voter.may_play(self.members.aware_of(then)))
    }

    pub fn take_reach(&mut self, seat: SeatId, report: ReachReport) {
        self.members.take_reach(seat, report);
    }

    /// False while the voter is still heard: the message may then be from before it came back.
    pub fn take_resignation(&mut self, id: VoterId, run: &Run, is_heard: impl Fn(SeatId) -> bool) -> bool {
        let listed = run.voter.as_ref().and_then(|voter| voter.others().find(|other| other.id == id));
        let is_linked = |at| self.home_link.is_some() && run.is_home(Some(at));
        let is_gone = !listed.is_some_and(|voter| voter.seat.is_some_and(is_heard) || is_linked(voter.at));
        self.members.set_resigned(id, is_gone);
        is_gone
    }

    pub fn is_handing_over(&self) -> bool {
        matches!(self.plan, HostingPlan::HandOver { .. })
    }

    pub fn tick(&mut self, run: &mut Run, journal: &mut RunJournal, cx: LeadershipContext, now: Moment) {
        if self.has_lost_heir(run) {
            journal.update_voter(run, VoterState::withdraw_nomination);
            self.plan = HostingPlan::Stay;
        }
        let Some(list) = run.voter.as_ref().filter(|voter| voter.is_host()).map(|voter| voter.list().clone()) else {
            return;
        };
        let may_play = self.may_play(run, now);
        self.unstored = (!cx.is_saving).then(|| list.clone());
        self.members.forget_departed(run, &list);
        self.members.probe(now, &mut self.calls);
        self.rival.take_if(|(_, heard)| now.since(*heard) >= RIVAL_FORGOTTEN_AFTER);
        if now >= self.next_question {
            self.next_question = now + ASK_EVERY;
            let silent = list.electorate().filter(|voter| !may_play && voter.id != list.host.id);
            self.calls.extend(PeerCall::each(silent, PeerQuestion::WhoHosts).map(PeerCall::repeated));
            let playing = SeatSet::of(run.owners().filter(|(_, owner)| owner.away.is_none()).map(|(seat, _)| seat));
            self.calls
                .extend(PeerCall::each(list.left_behind(), PeerQuestion::FromBranch(playing)).map(PeerCall::repeated));
        }
        if journal.is_voter_synced() && self.published.as_ref() == Some(&list) {
            // A change that cannot be finished would only make this host's list the latest in an election.
            let wanted = may_play.then(|| self.wanted_list(run, &list, cx, now));
            let promised = self.members.backers(now).chain([list.host.id]).collect();
            journal.update_voter(run, |voter| match wanted.filter(|wanted| wanted.is_blocking(&promised)) {
                Some(wanted) if list.previous.is_empty() => voter.begin_change(wanted),
                _ => voter.finish_change(self.members.holders_of(&list)),
            });
        }
        if now >= self.status_due || self.status.as_ref().is_some_and(|status| status.host != list.host.seat) {
            let is_too_large = self.feed.is_too_large();
            let rival = self.rival().filter(|_| cx.own_seat.is_none()).map(|it| RivalHost { seat: it.host.seat });
            let status = || SuccessionStatus { is_too_large, rival, ..self.members.status(run, &list, now) };
            self.status = cx.wants_successors.then(status);
        }
        if !cx.is_saving || self.plan != HostingPlan::Stay {
            return;
        }
        // A guest who was kicked has no cause to keep their computer on, or to open the run tomorrow.
        let has_lost_seat = list.host.seat.is_some_and(|seat| run.owner(seat).is_none());
        if let Some(needed) = self.members.needed(run, &list) {
            self.hand_over(|voter| voter.id == needed.id, run, journal, now);
        } else if has_lost_seat
            && run.place == HostingPlace::Away
            && list.is_blocking(&self.members.promised(now).collect())
        {
            self.hand_over(|_| true, run, journal, now);
        }
    }

    fn wanted_list(&self, run: &Run, list: &VoterList, cx: LeadershipContext, now: Moment) -> VoterList {
        let wants_successors = cx.wants_successors && self.plan != HostingPlan::Close && !self.feed.is_too_large();
        let successors = if wants_successors { self.members.wanted(run, list, now) } else { Vec::new() };
        let may_be_rival =
            |left: &&Voter| self.seeks_rival && successors.iter().all(|successor| successor.at.key != left.at.key);
        let origin = list
            .origin
            .as_ref()
            .map(|origin| BranchOrigin { left: origin.left.iter().filter(may_be_rival).copied().collect(), ..*origin });
        let (at, seat) = (cx.address.filter(|_| !cx.is_guest).unwrap_or(list.host.at), cx.own_seat.or(list.host.seat));
        let home = list.home.filter(|_| list.is_away_from_home()).or(Some(at));
        VoterList { host: Voter { at, seat, ..list.host }, successors, origin, home, ..list.clone() }
    }

    pub fn synced(&mut self, run: &Run, journal: &RunJournal, now: Moment) {
        let list =
            run.voter.as_ref().filter(|voter| voter.is_host() && journal.is_voter_synced()).map(VoterState::list);
        if list.is_some() && list != self.published.as_ref() {
            (self.published, self.status_due) = (list.cloned(), now + CHANGE_SETTLES);
        }
    }

    /// `from` is the seat if there is one, its link, and the address that this host sees there.
    pub fn receive(
        &mut self,
        report: StandbyReport,
        (seat, link, ip): (Option<SeatId>, LinkId, IpAddr),
        run: &mut Run,
        journal: &mut RunJournal,
        now: Moment,
    ) {
        let Some(list) = run.voter.as_ref().map(|voter| voter.list().clone()) else { return };
        match report {
            // With hand-over off, only the voters that are still to be taken off the list are heard.
            _ if self.status.is_none() && list.electorate().all(|voter| voter.seat != seat) => {}
            StandbyReport::Subscribe { rules, have, voter } if rules == REPLICA_RULES => {
                voter.into_iter().for_each(|id| self.members.set_resigned(id, false));
                self.feed.subscribe(link, have, now);
            }
            StandbyReport::Offer(mut offer) if offer.branch == list.branch => {
                // Only the seat that a voter was listed with speaks for it, or for home, its own link.
                let listed = list.electorate().find(|voter| voter.id == offer.id);
                let speaks_for = |voter: &Voter| {
                    voter.seat.is_none_or(|its| Some(its) == seat) || seat.is_none() && list.is_home(voter.at)
                };
                if listed.is_some_and(|voter| voter.id == list.host.id || !speaks_for(voter)) {
                    return;
                } else if listed.is_some() {
                    journal.update_voter(run, |voter| {
                        voter.observe(offer.term);
                        voter.overtake(offer.stored);
                    });
                }
                self.has_forgotten_list |= offer.stored.term == list.version.term && offer.stored > list.version;
                offer.at.socket = SocketAddr::new(ip, offer.at.socket.port());
                self.members.take_offer(seat, link, offer, now);
            }
            StandbyReport::Ack(id, point) => {
                let made = self.feed.acknowledge(link, point).filter(|_| self.members.link_of(id) == Some(link));
                made.into_iter().for_each(|made| self.members.hear(id, made));
            }
            StandbyReport::Subscribe { .. } | StandbyReport::Offer(_) => {}
        }
    }

    pub fn answered(
        &mut self,
        call: PeerCall,
        answer: &PeerAnswer,
        run: &mut Run,
        journal: &mut RunJournal,
        now: Moment,
    ) {
        let Some(own) = run.voter.as_ref().map(|voter| voter.list().clone()) else { return };
        let list = &answer.list;
        if call.kind == PeerCallKind::Probe {
            self.members.reached(&call, answer.id);
        } else if list.branch == own.branch && answer.is_over && list.version.term < own.version.term && run.is_cut_off
        {
            // The run ended as this host was elected. A voter that has the result will never make up a majority.
            let version = ListVersion { term: own.version.term.next(), serial: 0 };
            self.give_way(VoterList { version, ..VoterList::clone(list) }.into(), run, journal);
        } else if list.branch == own.branch {
            let term = if own.has(answer.id) { answer.term } else { list.version.term };
            journal.update_voter(run, |voter| voter.observe(term));
            self.moved_to =
                self.moved_to.take().or_else(|| (list.version.term > own.version.term).then(|| list.clone()));
        } else if run.is_cut_off && answer.is_open() && list.is_offshoot_of(&own) && !run.has_play_missing_from(list) {
            self.give_way(list.clone(), run, journal);
        } else if !answer.is_playing {
            // The other branch may have moved to a machine that this one has not heard of.
            let is_known = |id| own.left_behind().iter().any(|left| left.id == id);
            if is_known(call.id) && !is_known(list.host.id) {
                self.calls.extend(PeerCall::each([&list.host], PeerQuestion::WhoHosts));
            }
        } else if self.seeks_rival && own.origin.is_some() {
            // Where both carried on they are asked in turn, or each could go to the other and leave no host.
            let seeks =
                |one: &VoterList, other: &VoterList| one.left_behind().iter().any(|it| it.at.key == other.host.at.key);
            let is_asked_first = !seeks(list, &own) || seeks(&own, list) && own.branch.0 > list.branch.0;
            self.rival = is_asked_first.then(|| (list.clone(), now));
        }
    }

    /// Stops hosting this branch, in favour of another.
    pub fn give_way(&mut self, to: Arc<VoterList>, run: &mut Run, journal: &mut RunJournal) {
        journal.update_voter(run, VoterState::leave);
        self.moved_to = Some(to);
    }

    pub fn ignore_rival(&mut self) {
        (self.rival, self.seeks_rival) = (None, false);
    }

    /// The run's voter has founded a branch of its own.
    pub fn begin_branch(&mut self, now: Moment) {
        self.feed.interrupt();
        (self.members, self.published, self.unstored) = (Membership::new(BTreeMap::new(), None, now), None, None);
        (self.seeks_rival, self.has_forgotten_list) = (true, false);
    }

    pub fn begin_close(&mut self) {
        self.plan = HostingPlan::Close;
    }

    /// Stops for the first of the wanted successors that is ready, and returns it.
    pub fn hand_over(
        &mut self,
        is_wanted: impl Fn(&Voter) -> bool,
        run: &mut Run,
        journal: &mut RunJournal,
        now: Moment,
    ) -> Option<Voter> {
        let list = self.published.clone().filter(|_| self.may_play(run, now) && !run.is_over())?;
        let ready = |voter: &Voter| {
            let link = self.members.link_of(voter.id).filter(|&link| self.feed.is_up_to_date(link))?;
            is_wanted(voter).then_some((*voter, link))
        };
        let (heir, to) = self.members.heirs(run, &list, now).find_map(ready)?;
        journal.update_voter(run, |voter| voter.nominate(heir.id));
        self.plan = HostingPlan::HandOver { to, seat: heir.seat, gives_up_at: now + ELECT_AFTER };
        Some(heir)
    }

    /// The heir's player has lost their seat before the invitation, so their machine is about to go.
    fn has_lost_heir(&self, run: &Run) -> bool {
        matches!(self.plan, HostingPlan::HandOver { seat: Some(seat), .. } if run.owner(seat).is_none())
    }

    pub fn must_step_down(&self, run: &Run, journal: &RunJournal, now: Moment) -> bool {
        match self.plan {
            _ if self.has_lost_heir(run) => false,
            HostingPlan::HandOver { gives_up_at, .. } => journal.is_voter_synced() || now >= gives_up_at,
            HostingPlan::Stay | HostingPlan::Close => !run.is_hosted_here(),
        }
    }

    /// Call it after the last entries have been sent.
    pub fn invite_successor(&self, journal: &RunJournal, out: &mut HostOutputQueue) {
        if let HostingPlan::HandOver { to, .. } = self.plan
            && journal.is_voter_synced()
        {
            out.send(to, Lane::Reliable, &ToClient::Replica(ReplicaUpdate::TakeOver {}));
        }
    }

    /// `links` are the room's.
    pub fn send(&mut self, mut links: Vec<(LinkId, FeedLinkState)>, run: &Run, now: Moment, out: &mut HostOutputQueue) {
        links.extend(self.home_link.zip(Some(FeedLinkState::Open)));
        self.feed.keep_only(&links);
        self.feed.seal(run, now);
        let Some(list) = &self.published else { return };
        for (link, state) in links {
            if self.feed.is_due(link, state, now) {
                self.feed.send(link, run, list, now, out);
            }
        }
    }
}
