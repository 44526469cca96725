//! Who should be on a host's list of voters, and whether that list could elect a new host.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::call::{PeerCall, PeerCallKind};
use crate::game::SeatId;
use crate::host::run::Run;
use crate::protocol::{
    DIAL_LIVES, LEASE, LinkId, MAX_VOTERS, Moment, PeerQuestion, ReachReport, SuccessionStatus, SuccessorOffer,
    VOTER_DROPPED_AFTER, Voter, VoterId, VoterList,
};

const PROBE_EVERY: Duration = Duration::from_secs(3);

pub struct Membership {
    /// By the seat on whose link each came. A first host with no player has a link of its own.
    offers: BTreeMap<Option<SeatId>, GuestOffer>,
    reach: BTreeMap<SeatId, ReachReport>,
    resigned: BTreeSet<VoterId>,
    /// When the latest entry that each voter has acknowledged was made.
    heard: BTreeMap<VoterId, Moment>,
    began: Moment,
    /// It gets no time to show that it is there, so that a second death soon after finds a majority.
    last_host: Option<VoterId>,
}

struct GuestOffer {
    link: LinkId,
    offer: SuccessorOffer,
    is_reached: bool,
    since: Moment,
    next_probe: Moment,
}

impl Membership {
    pub fn new(heard: BTreeMap<VoterId, Moment>, last_host: Option<VoterId>, now: Moment) -> Self {
        let (offers, reach, resigned) = Default::default();
        Self { offers, reach, resigned, heard, began: now, last_host }
    }

    pub fn take_offer(&mut self, seat: Option<SeatId>, link: LinkId, offer: SuccessorOffer, now: Moment) {
        self.offers.retain(|&other, known| other == seat || known.offer.id != offer.id);
        match self.offers.get_mut(&seat).filter(|known| (known.offer.id, known.offer.at) == (offer.id, offer.at)) {
            Some(known) => (known.link, known.offer) = (link, offer),
            None => {
                self.offers.insert(seat, GuestOffer { link, offer, is_reached: false, since: now, next_probe: now });
            }
        }
    }

    pub fn take_reach(&mut self, seat: SeatId, report: ReachReport) {
        self.reach.insert(seat, report);
    }

    pub fn set_resigned(&mut self, id: VoterId, has_resigned: bool) {
        _ = if has_resigned { self.resigned.insert(id) } else { self.resigned.remove(&id) };
    }

    /// The link on which this voter last offered itself.
    pub fn link_of(&self, id: VoterId) -> Option<LinkId> {
        self.offers.values().find(|guest| guest.offer.id == id).map(|guest| guest.link)
    }

    pub fn hear(&mut self, id: VoterId, entry_made: Moment) {
        let heard = self.heard.entry(id).or_insert(entry_made);
        *heard = entry_made.max(*heard);
    }

    pub fn promised(&self, now: Moment) -> impl Iterator<Item = VoterId> {
        self.heard.iter().filter(move |(_, heard)| now.since(**heard) < LEASE).map(|(&id, _)| id)
    }

    /// The voters that will elect nobody now.
    pub fn backers(&self, now: Moment) -> impl Iterator<Item = VoterId> {
        self.promised(now).chain(self.resigned.iter().copied())
    }

    /// The voters that will elect nobody who lacks what happened by `then`.
    pub fn aware_of(&self, then: Moment) -> impl Iterator<Item = VoterId> {
        let heard = self.heard.iter().filter(move |(_, heard)| **heard > then);
        heard.map(|(id, _)| id).chain(&self.resigned).copied()
    }

    /// The voters that will elect nobody under an earlier list.
    pub fn holders_of(&self, list: &VoterList) -> impl Iterator<Item = VoterId> {
        let stored = self.offers.values().filter(|guest| guest.offer.stored == list.version);
        stored.map(|guest| guest.offer.id).chain(self.resigned.iter().copied())
    }

    /// The successor that should have the run back, because someone is waiting at it.
    ///
    /// The first host gets it in any case, since that is where it would be without hand-over. Any other does only if
    /// everyone is known to reach it.
    pub fn needed<'a>(&self, run: &Run, list: &'a VoterList) -> Option<&'a Voter> {
        let is_reached_by_all = |id| {
            let mut present = run.owners().filter(|(_, owner)| owner.away.is_none());
            run.ssh_seats().next().is_none()
                && present.all(|(seat, _)| self.reach.get(&seat).is_some_and(|it| it.reached.contains(&id)))
        };
        list.successors.iter().filter(|_| list.previous.is_empty()).find(|voter| {
            let offer = self.offers.values().map(|guest| &guest.offer).find(|offer| offer.id == voter.id);
            offer.is_some_and(|offer| offer.is_needed && offer.stored == list.version)
                && (list.is_home(voter.at) || is_reached_by_all(voter.id))
        })
    }

    /// The players who have tried to dial this voter, and failed.
    fn cut_off_from(&self, id: VoterId) -> impl Iterator<Item = SeatId> {
        self.reach.iter().filter(move |(_, report)| report.unreached.contains(&id)).map(|(&seat, _)| seat)
    }

    /// Calls the ports that have yet to answer. That also proves that each has the key which it named.
    pub fn probe(&mut self, now: Moment, calls: &mut Vec<PeerCall>) {
        let promised: BTreeSet<_> = self.promised(now).collect();
        for guest in self.offers.values_mut().filter(|guest| !guest.is_reached && now >= guest.next_probe) {
            if promised.contains(&guest.offer.id) {
                guest.next_probe = now + PROBE_EVERY;
                calls.push(PeerCall {
                    id: guest.offer.id,
                    at: guest.offer.at,
                    question: PeerQuestion::WhoHosts,
                    kind: PeerCallKind::Probe,
                });
            }
        }
    }

    pub fn reached(&mut self, call: &PeerCall, answerer: VoterId) {
        let called = self.offers.values_mut().filter(|guest| (guest.offer.id, guest.offer.at) == (call.id, call.at));
        called.for_each(|guest| guest.is_reached |= answerer == call.id);
    }

    pub fn forget_departed(&mut self, run: &Run, list: &VoterList) {
        self.offers.retain(|&seat, _| may_return(run, seat));
        self.reach.retain(|&seat, _| run.owner(seat).is_some());
        self.resigned.retain(|&id| list.has(id));
        self.heard.retain(|&id, _| list.has(id) || self.offers.values().any(|guest| guest.offer.id == id));
    }

    fn is_gone(&self, id: VoterId) -> bool {
        self.last_host == Some(id) && !self.heard.contains_key(&id)
    }

    /// The present successors that are still there, and the guests that have been reached.
    /// Those come first whom the most players can follow.
    pub fn wanted(&self, run: &Run, list: &VoterList, now: Moment) -> Vec<Voter> {
        let stays = |voter: &&Voter| {
            let heard = self.heard.get(&voter.id).copied().unwrap_or(self.began);
            let offer = self.offers.get(&voter.seat).map(|guest| &guest.offer);
            !self.is_gone(voter.id)
                && now.since(heard) < VOTER_DROPPED_AFTER
                && !self.resigned.contains(&voter.id)
                && may_return(run, voter.seat)
                && offer.is_none_or(|offer| offer.id == voter.id && offer.is_saving)
        };
        let mut wanted: Vec<_> = list.successors.iter().filter(stays).copied().collect();
        let is_usable =
            |guest: &GuestOffer| guest.is_reached && guest.offer.is_saving && !self.resigned.contains(&guest.offer.id);
        for (&seat, GuestOffer { offer, .. }) in self.offers.iter().filter(|(_, guest)| is_usable(guest)) {
            // Two windows on one machine must not have two votes.
            let is_twin = |other: &Voter| other.at.key == offer.at.key || other.id == offer.id;
            // Home is listed without a seat once it stands by on a link of its own.
            let is_same = |voter: &&mut Voter| voter.id == offer.id && (voter.seat == seat || seat.is_none());
            if let Some(listed) = wanted.iter_mut().find(is_same) {
                (listed.at, listed.seat) = (offer.at, seat);
            } else if self.promised(now).any(|id| id == offer.id) && !wanted.iter().chain([&list.host]).any(is_twin) {
                wanted.push(Voter { id: offer.id, at: offer.at, seat });
            }
        }
        // A voter that reaches no other would only make a majority harder to find.
        let is_apart = |voter: &Voter| {
            let report = voter.seat.and_then(|seat| self.reach.get(&seat));
            let mut others = wanted.iter().filter(|other| other.id != voter.id);
            !list.is_home(voter.at) && report.is_some_and(|it| others.all(|other| it.unreached.contains(&other.id)))
        };
        let together: Vec<_> = wanted.iter().filter(|voter| !is_apart(voter)).copied().collect();
        let mut wanted = if together.len() > 1 { together } else { wanted };
        wanted.sort_by_key(|voter| self.cut_off_from(voter.id).count());
        wanted.truncate(MAX_VOTERS - 1);
        wanted
    }

    /// The successors for whom the host could stop: each is there, and would be elected with the host's vote.
    pub fn heirs<'a>(&self, run: &Run, list: &'a VoterList, now: Moment) -> impl Iterator<Item = &'a Voter> {
        let is_present = |seat| run.owner(seat).is_some_and(|owner| owner.away.is_none());
        let present = list.successors.iter().filter(move |voter| voter.seat.is_none_or(is_present));
        present.filter(move |voter| self.could_win(voter, Some(list.host.id), list, now))
    }

    /// Whether this voter would be elected by those that it reaches and the host hears, and by an `inviter`.
    fn could_win(&self, voter: &Voter, inviter: Option<VoterId>, list: &VoterList, now: Moment) -> bool {
        // A first host with no player makes no report, and is the machine that everyone reaches.
        let reaches = |id: &VoterId| {
            voter.seat.is_none_or(|seat| self.reach.get(&seat).is_some_and(|it| it.reached.contains(id)))
        };
        let votes: BTreeSet<_> =
            self.promised(now).filter(|id| *id == voter.id || reaches(id)).chain(inviter).collect();
        votes.contains(&voter.id) && list.is_majority(&votes)
    }

    pub fn status(&self, run: &Run, list: &VoterList, now: Moment) -> SuccessionStatus {
        let live: BTreeSet<_> = self.promised(now).collect();
        let could_win = |voter: &&Voter| {
            let has_list = |guest: &GuestOffer| (guest.offer.id, guest.offer.stored) == (voter.id, list.version);
            self.offers.values().any(has_list) && self.could_win(voter, None, list, now)
        };
        let is_unreached = |(_, guest): &(_, &GuestOffer)| {
            !guest.is_reached && now.since(guest.since) > DIAL_LIVES && live.contains(&guest.offer.id)
        };
        let heir = self.heirs(run, list, now).find(|voter| voter.seat.is_some());
        SuccessionStatus {
            host: list.host.seat,
            successors: list.successors.iter().filter(|it| !self.is_gone(it.id)).filter_map(|it| it.seat).collect(),
            heir: heir.and_then(|heir| heir.seat),
            armed: list.successors.iter().find(could_win).is_some(),
            unreached: self.offers.iter().filter(is_unreached).filter_map(|(&seat, _)| seat).collect(),
            left_behind: heir.into_iter().flat_map(|heir| self.cut_off_from(heir.id)).collect(),
            by_ssh: run.ssh_seats().filter(|&seat| run.owner(seat).is_some_and(|it| it.away.is_none())).collect(),
            ..SuccessionStatus::default()
        }
    }
}

/// False for a player who has gone on purpose, or for good.
fn may_return(run: &Run, seat: Option<SeatId>) -> bool {
    seat.is_none_or(|seat| run.owner(seat).is_some_and(|owner| !owner.away.is_some_and(|absence| absence.on_purpose)))
}
