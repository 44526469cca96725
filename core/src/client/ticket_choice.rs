//! Which of a machine's tickets a client shows. A ticket goes only to the key that issued it, or one that it lists.

use super::state::CloseReason;
use super::ticket::Ticket;
use crate::protocol::{Fingerprint, Name, Refusal, RoomName, RunId};

/// Where a ticket was issued.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TicketOrigin {
    /// The host at this `name:port` issued the ticket.
    Remote(String),
    /// A host inside the player's own process issued it. `is_hosted` is false for a solo run, which has the same key.
    OwnProcess { is_hosted: bool },
}

/// A ticket on disk, with the driver's own handle for it.
pub struct TicketCandidate<'a, Handle> {
    pub handle: Handle,
    pub ticket: &'a Ticket,
    pub origin: TicketOrigin,
    /// Another window sits in the seat.
    pub in_use: bool,
}

/// The search for a ticket to one host, for a player who named an address and no ticket.
#[derive(Clone, Debug)]
pub struct TicketSearch {
    endpoint: String,
    room: Option<RoomName>,
    name: Name,
    /// Runs that the host has said it is not playing.
    passed_over: Vec<RunId>,
}

/// What to do when a host turns a ticket down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TicketFallback {
    /// Show the player why.
    Stop,
    /// Try another ticket, and if there is none, stop.
    NextTicket,
    /// Try another ticket, and if there is none, join as a newcomer.
    NextTicketOrJoin,
}

impl TicketSearch {
    pub fn new(endpoint: String, room: Option<RoomName>, name: Name) -> Self {
        Self { endpoint, room, name, passed_over: Vec::new() }
    }

    pub fn is_for(&self, name: &Name) -> bool {
        self.name == *name
    }

    /// The tickets worth trying, best first. `candidates` come most recently used first, and `key` is the host's.
    pub fn rank<'a, H>(
        &self,
        key: Option<Fingerprint>,
        candidates: impl IntoIterator<Item = TicketCandidate<'a, H>>,
    ) -> Vec<H> {
        let mut usable: Vec<_> = candidates.into_iter().filter(|candidate| self.fits(key, candidate)).collect();
        // Several players may share one home.
        usable.sort_by_key(|candidate| candidate.ticket.holder.name != self.name);
        usable.into_iter().map(|candidate| candidate.handle).collect()
    }

    fn fits<H>(
        &self,
        key: Option<Fingerprint>,
        TicketCandidate { ticket, origin, in_use, .. }: &TicketCandidate<H>,
    ) -> bool {
        let is_for_this_host = match (origin, key) {
            (_, Some(key)) if key != ticket.fingerprint => ticket.lists(key, &self.endpoint),
            (TicketOrigin::Remote(_), Some(_)) => true,
            // The ticket's own key is then demanded of whatever answers.
            (TicketOrigin::Remote(endpoint), None) => *endpoint == self.endpoint,
            // The run may have moved to a headless host on this machine.
            (TicketOrigin::OwnProcess { is_hosted }, key) => {
                *is_hosted && key == Some(ticket.fingerprint) && ticket.holder.name == self.name
            }
        };
        is_for_this_host
            && !in_use
            && self.room.as_ref().is_none_or(|room| *room == ticket.holder.room)
            && ticket.run().is_none_or(|run| !self.passed_over.contains(&run))
    }

    /// Call it when a client that showed `ticket` stops before it is seated, and before the ticket is marked stray.
    /// The player is told once that the host lacks a run. After that its ticket is passed over in silence.
    pub fn after_refusal(&mut self, reason: &CloseReason, ticket: &Ticket) -> TicketFallback {
        let fallback = match reason {
            CloseReason::Refused(Refusal::SetAside) => TicketFallback::NextTicketOrJoin,
            _ if !reason.makes_ticket_stray() => return TicketFallback::Stop,
            _ if ticket.stray => TicketFallback::NextTicketOrJoin,
            _ => TicketFallback::NextTicket,
        };
        self.passed_over.extend(ticket.run());
        fallback
    }
}

/// The ticket with which a player returns to a run that they host themselves.
/// A remote one counts if the run had a headless host meanwhile, but not if it is a second window's.
pub fn hosts_own_ticket<'a, H>(
    run: RunId,
    name: &Name,
    candidates: impl IntoIterator<Item = TicketCandidate<'a, H>>,
) -> Option<H> {
    let is_remote = |candidate: &TicketCandidate<H>| matches!(candidate.origin, TicketOrigin::Remote(_));
    let own = candidates.into_iter().filter(|candidate| {
        candidate.ticket.run() == Some(run)
            && (!is_remote(candidate) || !candidate.in_use && candidate.ticket.is_of_owner(name))
    });
    own.min_by_key(|it| (is_remote(it), it.ticket.holder.name != *name)).map(|candidate| candidate.handle)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::client::ticket::{TicketBody, TicketSeat};
    use crate::protocol::{MachineAddress, Secret, Voter, VoterId, VoterList};

    fn ticket(key: &[u8], name: &str, run: u64) -> Ticket {
        let token = Secret([0; 32]);
        let seat = Some(TicketSeat::new(RunId(run), 1.try_into().unwrap(), token, Default::default()));
        let holder = TicketBody { room: RoomName::default(), name: Name::new(name), secret: token, seat };
        Ticket::new(String::new(), Fingerprint::of(key), holder)
    }

    fn candidates(tickets: &[(Ticket, TicketOrigin, bool)]) -> impl Iterator<Item = TicketCandidate<'_, u64>> {
        tickets.iter().map(|(ticket, origin, in_use)| TicketCandidate {
            handle: ticket.run().unwrap().0,
            ticket,
            origin: origin.clone(),
            in_use: *in_use,
        })
    }

    #[test]
    fn a_free_ticket_of_this_host_is_chosen_with_the_players_own_name_first() {
        let remote = |endpoint: &str| TicketOrigin::Remote(endpoint.into());
        let tickets = [
            (ticket(b"other", "Bo", 1), remote("box:7717"), false),
            (ticket(b"key", "Bo", 2), remote("box:7717"), true),
            (ticket(b"key", "Ana", 3), remote("box:7717"), false),
            (ticket(b"key", "Bo", 4), remote("old:7717"), false),
            (ticket(b"key", "Bo", 5), TicketOrigin::OwnProcess { is_hosted: false }, false),
            (ticket(b"key", "Bo", 6), TicketOrigin::OwnProcess { is_hosted: true }, false),
        ];
        let (key, name) = (Some(Fingerprint::of(b"key")), Name::new("Bo"));
        let search = TicketSearch::new("box:7717".into(), None, name.clone());
        assert_eq!(search.rank(key, candidates(&tickets)), [4, 6, 3]);
        assert_eq!(search.rank(None, candidates(&tickets)), [1, 3]);
        let other_room = TicketSearch::new("box:7717".into(), "north".parse().ok(), name.clone());
        assert_eq!(other_room.rank(key, candidates(&tickets)), [0; 0]);
        let own = |run| hosts_own_ticket(RunId(run), &name, candidates(&tickets));
        assert_eq!([2, 3, 4, 5].map(own), [None, None, Some(4), Some(5)]);
    }

    #[test]
    fn a_voters_ticket_opens_the_run_that_came_to_their_saves_under_any_name() {
        let (mut voters, at) = (
            ticket(b"other", "Ana", 1),
            MachineAddress { socket: ([10, 0, 0, 1], 7717).into(), key: Fingerprint::of(b"own") },
        );
        let host = Voter { id: VoterId(1), at, seat: 1.try_into().ok() };
        let (branch, version, successors, previous, origin, home, last_move) = Default::default();
        let list = VoterList { branch, version, host, successors, previous, origin, home, last_move };
        voters.holder.seat.as_mut().unwrap().voters = Some(list.into());
        let (name, saves) = (Name::new("Miner"), [RunId(1), RunId(2)]);
        let tickets =
            [voters, ticket(b"other", "Ana", 2)].map(|it| (it, TicketOrigin::Remote("box:7718".into()), false));
        assert_eq!(saves.map(|run| hosts_own_ticket(run, &name, candidates(&tickets))), [Some(1), None]);
        assert_eq!(tickets.map(|(ticket, ..)| ticket.yields_to_save(&name, &saves)), [true, false]);
    }
}
