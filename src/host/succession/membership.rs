//! Who should be on a host's list of voters, and whether that list could elect a new host.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::call::PeerCall;
use crate::game::SeatId;
use crate::host::run::Run;
use crate::protocol::{
    DIAL_LIVES, LEASE, LinkId, MAX_VOTERS, Moment, PeerQuestion, SuccessionStatus, SuccessorOffer, VOTER_DROPPED_AFTER,
    Voter, VoterId, VoterList,
};

const PROBE_EVERY: Duration = Duration::from_secs(3);

pub struct Membership {
    offers: BTreeMap<SeatId, GuestOffer>,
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
        Self { offers: BTreeMap::new(), heard, began: now, last_host }
    }

    pub fn take_offer(&mut self, seat: SeatId, link: LinkId, offer: SuccessorOffer, now: Moment) {
        match self.offers.get_mut(&seat).filter(|known| (known.offer.id, known.offer.at) == (offer.id, offer.at)) {
            Some(known) => (known.link, known.offer) = (link, offer),
            None => {
                self.offers.insert(seat, GuestOffer { link, offer, is_reached: false, since: now, next_probe: now });
            }
        }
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

    pub fn holders_of(&self, list: &VoterList) -> impl Iterator<Item = VoterId> {
        self.offers.values().filter(|guest| guest.offer.stored == list.version).map(|guest| guest.offer.id)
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
                    is_probe: true,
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
        self.heard.retain(|&id, _| list.has(id) || self.offers.values().any(|guest| guest.offer.id == id));
    }

    fn is_gone(&self, id: VoterId) -> bool {
        self.last_host == Some(id) && !self.heard.contains_key(&id)
    }

    /// The present successors that are still there, and then the guests that have been reached.
    pub fn wanted(&self, run: &Run, list: &VoterList, now: Moment) -> Vec<Voter> {
        let stays = |voter: &&Voter| {
            let heard = self.heard.get(&voter.id).copied().unwrap_or(self.began);
            let is_replaced = |seat| self.offers.get(&seat).is_some_and(|guest| guest.offer.id != voter.id);
            !self.is_gone(voter.id)
                && now.since(heard) < VOTER_DROPPED_AFTER
                && voter.seat.is_some_and(|seat| may_return(run, seat) && !is_replaced(seat))
        };
        let mut wanted: Vec<_> = list.successors.iter().filter(stays).copied().collect();
        for (&seat, GuestOffer { offer, .. }) in self.offers.iter().filter(|(_, guest)| guest.is_reached) {
            // Two windows on one machine must not have two votes.
            let is_twin = |other: &Voter| other.at.key == offer.at.key || other.id == offer.id;
            if let Some(listed) = wanted.iter_mut().find(|voter| (voter.id, voter.seat) == (offer.id, Some(seat))) {
                listed.at = offer.at;
            } else if self.promised(now).any(|id| id == offer.id) && !wanted.iter().chain([&list.host]).any(is_twin) {
                wanted.push(Voter { id: offer.id, at: offer.at, seat: Some(seat), since: run.tick });
            }
        }
        wanted.truncate(MAX_VOTERS - 1);
        wanted
    }

    pub fn status(&self, list: &VoterList, now: Moment) -> SuccessionStatus {
        let live: BTreeSet<_> = self.promised(now).collect();
        let could_win = |voter: &&Voter| {
            let guest = self.offers.values().find(|guest| guest.offer.id == voter.id && live.contains(&voter.id));
            guest.is_some_and(|GuestOffer { offer, .. }| {
                let votes = offer.reaches.iter().chain([&offer.id]).filter(|id| live.contains(id));
                offer.stored == list.version && list.is_majority(&votes.copied().collect())
            })
        };
        let is_unreached = |(_, guest): &(_, &GuestOffer)| {
            !guest.is_reached && now.since(guest.since) > DIAL_LIVES && live.contains(&guest.offer.id)
        };
        SuccessionStatus {
            host: list.host.seat,
            successors: list.successors.iter().filter(|it| !self.is_gone(it.id)).filter_map(|it| it.seat).collect(),
            armed: list.successors.iter().find(could_win).is_some(),
            unreached: self.offers.iter().filter(is_unreached).map(|(&seat, _)| seat).collect(),
        }
    }
}

/// False for a player who has gone on purpose, or for good.
fn may_return(run: &Run, seat: SeatId) -> bool {
    run.owner(seat).is_some_and(|owner| !owner.away.is_some_and(|absence| absence.on_purpose))
}
