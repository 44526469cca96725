//! What goes down one link: the welcome, the map, views and events, each only once it is saved.

use std::collections::VecDeque;
use std::sync::Arc;

use bytes::Bytes;

use super::Output;
use super::output::Outbox;
use super::run::Log;
use crate::game::{MAX_SEATS, Terrain};
use crate::protocol::{Frame, Lane, LinkId, MAX_DATAGRAM, Notation, OrderNumber, Seq, Sheet, Tick, ToClient, Welcome};

/// Views kept as bases for deltas. A client that is further behind gets a snapshot.
const BASES_KEPT: usize = 24;
const EVENTS_A_MESSAGE: usize = 512;

/// One tick as players are shown it.
pub(super) struct Edition {
    pub tick: Tick,
    pub sheet: Sheet,
    pub last_event: Seq,
    pub map: u8,
    pub terrain: Arc<Terrain>,
    pub played: [OrderNumber; MAX_SEATS as usize],
}

/// The latest editions, and the deltas already made to the newest.
#[derive(Default)]
pub(super) struct Editions {
    recent: VecDeque<Edition>,
    deltas: Vec<(Option<Tick>, Notation, Bytes)>,
}

impl Editions {
    /// `oldest_base` is the earliest that any link may still ask for.
    pub fn push(&mut self, edition: Edition, oldest_base: Option<Tick>) {
        let wanted = self.recent.partition_point(|kept| oldest_base.is_some_and(|oldest| kept.tick >= oldest));
        self.recent.truncate(wanted.min(BASES_KEPT - 1));
        self.recent.push_front(edition);
        self.deltas.clear();
    }

    pub fn newest(&self) -> Option<&Edition> {
        self.recent.front()
    }

    /// Edits to the newest edition, and the base that they use: `wanted` if it is still kept.
    fn edits(&mut self, wanted: Option<Tick>, notation: Notation) -> (Option<Tick>, Bytes) {
        let base = self.recent.iter().find(|edition| Some(edition.tick) == wanted);
        let tick = base.map(|base| base.tick);
        if let Some((.., made)) = self.deltas.iter().find(|made| (made.0, made.1) == (tick, notation)) {
            return (tick, made.clone());
        }
        let empty = Sheet::default();
        let base = base.map_or(&empty, |base| &base.sheet);
        let made = Bytes::from(self.newest().map(|newest| newest.sheet.edits_from(base, notation)).unwrap_or_default());
        self.deltas.push((tick, notation, made.clone()));
        (tick, made)
    }
}

pub(super) struct Outlet {
    pub link: LinkId,
    /// Held back until the seat is saved, so that a killed host with a working disk voids no token.
    welcome: Option<(Welcome, Tick)>,
    notation: Notation,
    map: Option<u8>,
    events_sent: Seq,
    acked: Option<Tick>,
    /// The last view sent on the reliable lane. It is sure to arrive, so it can be a base at once.
    streamed: Option<Tick>,
}

impl Outlet {
    pub fn new(link: LinkId, welcome: Welcome, keyed_at: Tick, map: Option<u8>) -> Self {
        let (events_sent, notation) = (welcome.cursor.seq, welcome.notation);
        Self { link, welcome: Some((welcome, keyed_at)), notation, map, events_sent, acked: None, streamed: None }
    }

    pub fn acknowledge(&mut self, tick: Option<Tick>) {
        if self.welcome.is_none() {
            self.acked = self.acked.max(tick);
        }
    }

    pub fn base(&self) -> Option<Tick> {
        self.acked.max(self.streamed)
    }

    /// Tells a client that is out of contact what the host last heard, at the cost of a few bytes.
    pub fn beacon(&self, header: Frame, out: &mut Outbox) {
        if self.welcome.is_none() {
            out.send(self.link, Lane::Lossy, &ToClient::Frame(header));
        }
    }

    /// Brings the client up to the newest edition.
    pub fn update(&mut self, header: Frame, editions: &mut Editions, log: &Log, out: &mut Outbox) {
        let Some(&Edition { tick, last_event, map, ref terrain, .. }) = editions.newest() else { return };
        if let Some((welcome, _)) = self.welcome.take_if(|(_, keyed_at)| tick > *keyed_at) {
            out.send(self.link, Lane::Reliable, &ToClient::Welcome(welcome));
        }
        if self.welcome.is_some() {
            return;
        }
        if self.map.replace(map) != Some(map) {
            out.send(self.link, Lane::Reliable, &ToClient::Terrain { map, terrain: terrain.clone() });
        }
        self.send_view(header, tick, editions, out);
        if self.events_sent < last_event {
            let due: Vec<_> = log.after(self.events_sent).take_while(|event| event.seq <= last_event).collect();
            for events in due.chunks(EVENTS_A_MESSAGE) {
                out.send(self.link, Lane::Reliable, &ToClient::Events(events.to_vec()));
            }
            self.events_sent = last_event;
        }
    }

    fn send_view(&mut self, header: Frame, tick: Tick, editions: &mut Editions, out: &mut Outbox) {
        let (base, edits) = editions.edits(self.base(), self.notation);
        let base_age = base.map(|base| tick.0 - base.0);
        let bytes = ToClient::Frame(Frame { tick: Some(tick), base_age, edits, ..header }).encode();
        if base.is_some() && bytes.len() <= MAX_DATAGRAM {
            out.0.push(Output::Send(self.link, Lane::Lossy, bytes));
        } else if self.streamed <= self.acked {
            self.streamed = Some(tick);
            out.0.push(Output::Send(self.link, Lane::Reliable, bytes));
        } else {
            // One large view at a time: queued behind another, it would be stale on arrival.
            self.beacon(header, out);
        }
    }
}
