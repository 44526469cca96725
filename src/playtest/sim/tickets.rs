//! The tickets on a player's virtual disk. A write takes time, and a power cut loses any that is not synced.

use std::time::Duration;

use crate::client::{
    CloseReason, Ticket, TicketBody, TicketCandidate, TicketFallback, TicketOrigin, TicketSearch, TicketWriteUrgency,
    hosts_own_ticket,
};
use crate::game::SeededRng;
use crate::playtest::checker::CheckedClientHistory;
use crate::protocol::{MachineAddress, Name, RunId};

const WRITE_TAKES: Duration = Duration::from_millis(5);
const LAZY_WRITES_AT_RISK: usize = 32;

/// The host that a client was started for.
#[derive(Clone, Copy)]
pub struct SimDestination {
    pub address: MachineAddress,
    /// The host is in the client's own process.
    pub is_own: bool,
}

/// One ticket's file, and what its holder has been shown and told.
#[derive(Clone)]
pub struct SimTicket {
    /// The last version that the client asked to store.
    pub ticket: Ticket,
    pub issuer: SimDestination,
    /// `None` until a welcome, and for a forged ticket.
    pub history: Option<CheckedClientHistory>,
    /// The versions that the disk may come to hold, oldest first: when each write ends, and of what kind it is.
    writes: Vec<(Duration, TicketWriteUrgency, TicketBody)>,
}

impl SimTicket {
    /// A ticket that is safely on the disk.
    pub fn new(issuer: SimDestination, holder: TicketBody, history: Option<CheckedClientHistory>) -> Self {
        let writes = vec![(Duration::ZERO, TicketWriteUrgency::Blocking, holder.clone())];
        Self { ticket: Ticket::new(String::new(), issuer.address.key, holder), issuer, history, writes }
    }

    fn last_synced(&self, now: Duration) -> Option<usize> {
        self.writes.iter().rposition(|&(done, kind, _)| done <= now && kind != TicketWriteUrgency::Lazy)
    }

    /// Goes back to one of the writes.
    fn keep(&mut self, write: usize) {
        let is_behind = write + 1 < self.writes.len();
        let latest_epoch = self.ticket.holder.seat.as_ref().map(|seat| seat.told.epoch);
        self.writes.truncate(write + 1);
        self.ticket.holder = self.writes[write].2.clone();
        match (&self.ticket.holder.seat, &mut self.history) {
            (None, _) => self.history = None,
            (Some(seat), Some(history)) if is_behind => history.go_back_to(seat, Some(seat.told.epoch) != latest_epoch),
            _ => {}
        }
    }
}

#[derive(Default)]
pub struct SimTickets {
    /// The ticket that the client holds, or last held.
    pub current: Option<SimTicket>,
    /// Most recently used first.
    others: Vec<SimTicket>,
    search: Option<SimTicketSearch>,
}

/// A client that was started with an address chooses its own ticket.
struct SimTicketSearch {
    search: TicketSearch,
    at: MachineAddress,
    /// The runs in the machine's own save.
    hosted: Vec<RunId>,
}

impl SimTickets {
    pub fn holder(&self) -> Option<&TicketBody> {
        self.current.as_ref().map(|current| &current.ticket.holder)
    }

    pub fn has_seat_in(&self, run: RunId) -> bool {
        self.current.iter().chain(&self.others).any(|it| it.ticket.run() == Some(run))
    }

    pub fn history(&self) -> Option<&CheckedClientHistory> {
        self.current.as_ref()?.history.as_ref()
    }

    pub fn history_mut(&mut self) -> Option<&mut CheckedClientHistory> {
        self.current.as_mut()?.history.as_mut()
    }

    pub fn store(&mut self, issuer: SimDestination, holder: TicketBody, kind: TicketWriteUrgency, now: Duration) {
        let current = self
            .current
            .get_or_insert_with(|| SimTicket { writes: Vec::new(), ..SimTicket::new(issuer, holder.clone(), None) });
        if let (Some(seat), None) = (&holder.seat, &current.ticket.holder.seat) {
            current.history = Some(CheckedClientHistory::open(seat));
        }
        if let (Some(seat), Some(before), Some(history)) =
            (&holder.seat, &current.ticket.holder.seat, &mut current.history)
            && seat.told.epoch != before.told.epoch
        {
            history.leave_epoch(before.told.epoch, seat.told.seq);
        }
        current.writes.drain(..current.last_synced(now).unwrap_or(0));
        // A file system commits by itself within some seconds, so the oldest lazy writes are safe too.
        current.writes.drain(..current.writes.len().saturating_sub(LAZY_WRITES_AT_RISK));
        if current.writes.len() == LAZY_WRITES_AT_RISK {
            current.writes[0].1 = current.writes[0].1.max(TicketWriteUrgency::Durable);
        }
        let done = if kind == TicketWriteUrgency::Blocking { now } else { now + WRITE_TAKES };
        current.ticket.holder = holder.clone();
        current.writes.push((done, kind, holder));
    }

    /// The client's process has died, or with `lost_power` its whole machine.
    pub fn interrupt(&mut self, lost_power: bool, rng: &mut SeededRng, now: Duration) {
        let Some(current) = &mut self.current else { return };
        let last_done = current.writes.iter().rposition(|&(done, ..)| done <= now);
        let sure = if lost_power { current.last_synced(now) } else { last_done };
        match sure {
            Some(sure) => current.keep(rng.between(sure as u32, current.writes.len() as u32 - 1) as usize),
            None => self.current = None,
        }
    }

    /// Leaves the current ticket on the disk, and uses none.
    pub fn release(&mut self) {
        self.others.splice(..0, self.current.take());
        self.search = None;
    }

    /// Picks a ticket as `emberline join` does.
    pub fn choose(&mut self, at: MachineAddress, name: &Name, hosted: Vec<RunId>) {
        self.release();
        self.search =
            Some(SimTicketSearch { search: TicketSearch::new(at.socket.to_string(), None, name.clone()), at, hosted });
        self.take_best();
    }

    /// Picks the ticket for a run that the player's own process hosts.
    pub fn choose_own(&mut self, run: Option<RunId>, name: &Name) {
        self.release();
        let own = run.and_then(|run| hosts_own_ticket(run, name, self.candidates(&[run])));
        self.current = own.map(|own| self.others.remove(own));
    }

    /// Picks the seat that the menu offers first, and says where it is.
    pub fn choose_from_menu(&mut self, name: &Name, hosted: &[RunId]) -> Option<SimDestination> {
        self.release();
        let is_offered =
            |it: &SimTicket| !it.issuer.is_own && !it.ticket.stray && !it.ticket.yields_to_save(name, hosted);
        let first = self.others.iter().position(is_offered)?;
        Some(self.current.insert(self.others.remove(first)).issuer)
    }

    /// Whether the client chose its ticket by the address that it was given.
    pub fn is_searching(&self) -> bool {
        self.search.is_some()
    }

    /// Call it when the client stops. True if it should start again, with another ticket or none.
    pub fn falls_back(&mut self, reason: &CloseReason, was_seated: bool) -> bool {
        let Some(SimTicket { ticket, .. }) = &mut self.current else { return false };
        let search = self.search.as_mut().filter(|_| !was_seated);
        let fallback = search.map_or(TicketFallback::Stop, |it| it.search.after_refusal(reason, ticket));
        ticket.stray |= reason.makes_ticket_stray();
        if fallback == TicketFallback::Stop {
            return false;
        }
        let refused = self.current.take();
        self.take_best();
        if self.current.is_none() && fallback == TicketFallback::NextTicket {
            self.current = refused;
            return false;
        }
        self.others.splice(..0, refused);
        true
    }

    fn candidates(&self, hosted: &[RunId]) -> Vec<TicketCandidate<'_, usize>> {
        let origin = |SimTicket { ticket, issuer, .. }: &SimTicket| match issuer.is_own {
            true => TicketOrigin::OwnProcess { is_hosted: ticket.run().is_some_and(|run| hosted.contains(&run)) },
            false => TicketOrigin::Remote(issuer.address.socket.to_string()),
        };
        let others = self.others.iter().enumerate();
        others
            .map(|(handle, it)| TicketCandidate { handle, ticket: &it.ticket, origin: origin(it), in_use: false })
            .collect()
    }

    fn take_best(&mut self) {
        let ranked = self.search.as_ref().map(|it| it.search.rank(Some(it.at.key), self.candidates(&it.hosted)));
        self.current = ranked.and_then(|ranked| ranked.first().copied()).map(|best| self.others.remove(best));
    }
}
