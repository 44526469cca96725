//! The tickets on a player's virtual disk. A write takes time, and a power cut loses any that is not synced.

use std::time::Duration;

use crate::client::{
    CloseReason, Ticket, TicketBody, TicketCandidate, TicketFallback, TicketOrigin, TicketSearch, TicketWriteUrgency,
};
use crate::game::SeededRng;
use crate::playtest::checker::CheckedClientHistory;
use crate::protocol::{Fingerprint, Name};

const WRITE_TAKES: Duration = Duration::from_millis(5);
const ENDPOINT: &str = "host:7717";
const HOST_KEY: Fingerprint = Fingerprint([0; 16]);

/// One ticket's file, and what its holder has been shown and told.
#[derive(Clone)]
pub struct SimTicket {
    /// The last version that the client asked to store.
    pub ticket: Ticket,
    /// `None` until a welcome, and for a forged ticket.
    pub history: Option<CheckedClientHistory>,
    /// The versions that the disk may come to hold, oldest first: when each write ends, and of what kind it is.
    writes: Vec<(Duration, TicketWriteUrgency, TicketBody)>,
}

impl SimTicket {
    /// A ticket that is safely on the disk.
    pub fn new(holder: TicketBody, history: Option<CheckedClientHistory>) -> Self {
        let writes = vec![(Duration::ZERO, TicketWriteUrgency::Blocking, holder.clone())];
        Self { ticket: Ticket::new(ENDPOINT.to_owned(), HOST_KEY, holder), history, writes }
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
    /// Set if the client was started with an address and chose its own ticket.
    search: Option<TicketSearch>,
}

impl SimTickets {
    pub fn holder(&self) -> Option<&TicketBody> {
        self.current.as_ref().map(|current| &current.ticket.holder)
    }

    pub fn history(&self) -> Option<&CheckedClientHistory> {
        self.current.as_ref()?.history.as_ref()
    }

    pub fn history_mut(&mut self) -> Option<&mut CheckedClientHistory> {
        self.current.as_mut()?.history.as_mut()
    }

    pub fn store(&mut self, holder: TicketBody, kind: TicketWriteUrgency, now: Duration) {
        let current = self
            .current
            .get_or_insert_with(|| SimTicket { writes: Vec::new(), ..SimTicket::new(holder.clone(), None) });
        if let (Some(seat), None) = (&holder.seat, &current.ticket.holder.seat) {
            current.history = Some(CheckedClientHistory::open(seat));
        }
        current.writes.drain(..current.last_synced(now).unwrap_or(0));
        // A file system commits by itself within some seconds, so the oldest lazy writes are safe too.
        current.writes.drain(..current.writes.len().saturating_sub(32));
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
    pub fn choose(&mut self, name: &Name) {
        self.release();
        self.search = Some(TicketSearch::new(ENDPOINT.to_owned(), None, name.clone()));
        self.take_best();
    }

    /// Call it when the client stops. True if it should start again, with another ticket or none.
    pub fn falls_back(&mut self, reason: &CloseReason, was_seated: bool) -> bool {
        let Some(SimTicket { ticket, .. }) = &mut self.current else { return false };
        let search = self.search.as_mut().filter(|_| !was_seated);
        let fallback = search.map_or(TicketFallback::Stop, |search| search.after_refusal(reason, ticket));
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

    fn take_best(&mut self) {
        let candidates = self.others.iter().enumerate().map(|(handle, SimTicket { ticket, .. })| TicketCandidate {
            handle,
            ticket,
            origin: TicketOrigin::Remote(ENDPOINT.to_owned()),
            in_use: false,
        });
        let best = self.search.as_ref().and_then(|search| search.rank(Some(HOST_KEY), candidates).first().copied());
        self.current = best.map(|best| self.others.remove(best));
    }
}
