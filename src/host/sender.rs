//! What goes down one link: the welcome, the map, views and events, each only once it is saved.

use std::collections::VecDeque;
use std::sync::Arc;

use bytes::Bytes;

use super::HostOutput;
use super::output::OutputQueue;
use super::run::EventLog;
use crate::game::{MAX_SEATS, Terrain};
use crate::protocol::{
    CommandSeq, DeltaEncoding, EncodedSnapshot, EventSeq, Frame, Lane, LinkId, MAX_DATAGRAM, Tick, ToClient, Welcome,
};

/// Views kept as bases for deltas. A client that is further behind gets a snapshot.
const BASES_KEPT: usize = 24;
const EVENTS_A_MESSAGE: usize = 512;

/// One tick as players are shown it.
pub(super) struct Snapshot {
    pub tick: Tick,
    pub encoded: EncodedSnapshot,
    pub last_event: EventSeq,
    pub map: u8,
    pub terrain: Arc<Terrain>,
    pub played: [CommandSeq; MAX_SEATS as usize],
}

/// The latest editions, and the deltas already made to the newest.
#[derive(Default)]
pub(super) struct SnapshotHistory {
    recent: VecDeque<Snapshot>,
    deltas: Vec<(Option<Tick>, DeltaEncoding, Bytes)>,
}

impl SnapshotHistory {
    /// `oldest_base` is the earliest that any link may still ask for.
    pub fn push(&mut self, snapshot: Snapshot, oldest_base: Option<Tick>) {
        let wanted = self.recent.partition_point(|kept| oldest_base.is_some_and(|oldest| kept.tick >= oldest));
        self.recent.truncate(wanted.min(BASES_KEPT - 1));
        self.recent.push_front(snapshot);
        self.deltas.clear();
    }

    pub fn newest(&self) -> Option<&Snapshot> {
        self.recent.front()
    }

    /// Edits to the newest edition, and the base that they use: `wanted` if it is still kept.
    fn edits(&mut self, wanted: Option<Tick>, encoding: DeltaEncoding) -> (Option<Tick>, Bytes) {
        let base = self.recent.iter().find(|snapshot| Some(snapshot.tick) == wanted);
        let tick = base.map(|base| base.tick);
        if let Some((.., made)) = self.deltas.iter().find(|made| (made.0, made.1) == (tick, encoding)) {
            return (tick, made.clone());
        }
        let empty = EncodedSnapshot::default();
        let base = base.map_or(&empty, |base| &base.encoded);
        let made =
            Bytes::from(self.newest().map(|newest| newest.encoded.edits_from(base, encoding)).unwrap_or_default());
        self.deltas.push((tick, encoding, made.clone()));
        (tick, made)
    }
}

pub(super) struct ClientSender {
    pub link: LinkId,
    /// Held back until the seat is saved, so that a killed host with a working disk voids no token.
    welcome: Option<(Welcome, Tick)>,
    encoding: DeltaEncoding,
    map: Option<u8>,
    events_sent: EventSeq,
    acked: Option<Tick>,
    /// The last view sent on the reliable lane. It is sure to arrive, so it can be a base at once.
    streamed: Option<Tick>,
}

impl ClientSender {
    pub fn new(link: LinkId, welcome: Welcome, keyed_at: Tick, map: Option<u8>) -> Self {
        let (events_sent, encoding) = (welcome.cursor.seq, welcome.encoding);
        Self { link, welcome: Some((welcome, keyed_at)), encoding, map, events_sent, acked: None, streamed: None }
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
    pub fn beacon(&self, header: Frame, out: &mut OutputQueue) {
        if self.welcome.is_none() {
            out.send(self.link, Lane::Lossy, &ToClient::Frame(header));
        }
    }

    /// Brings the client up to the newest edition.
    pub fn update(&mut self, header: Frame, snapshots: &mut SnapshotHistory, log: &EventLog, out: &mut OutputQueue) {
        let Some(&Snapshot { tick, last_event, map, ref terrain, .. }) = snapshots.newest() else { return };
        if let Some((welcome, _)) = self.welcome.take_if(|(_, keyed_at)| tick > *keyed_at) {
            out.send(self.link, Lane::Reliable, &ToClient::Welcome(welcome));
        }
        if self.welcome.is_some() {
            return;
        }
        if self.map.replace(map) != Some(map) {
            out.send(self.link, Lane::Reliable, &ToClient::Terrain { map, terrain: terrain.clone() });
        }
        self.send_view(header, tick, snapshots, out);
        if self.events_sent < last_event {
            let due: Vec<_> = log.after(self.events_sent).take_while(|event| event.seq <= last_event).collect();
            for events in due.chunks(EVENTS_A_MESSAGE) {
                out.send(self.link, Lane::Reliable, &ToClient::Events(events.to_vec()));
            }
            self.events_sent = last_event;
        }
    }

    fn send_view(&mut self, header: Frame, tick: Tick, snapshots: &mut SnapshotHistory, out: &mut OutputQueue) {
        let (base, edits) = snapshots.edits(self.base(), self.encoding);
        let base_age = base.map(|base| tick.0 - base.0);
        let bytes = ToClient::Frame(Frame { tick: Some(tick), base_age, edits, ..header }).encode();
        if base.is_some() && bytes.len() <= MAX_DATAGRAM {
            out.0.push(HostOutput::Send(self.link, Lane::Lossy, bytes));
        } else if self.streamed <= self.acked {
            self.streamed = Some(tick);
            out.0.push(HostOutput::Send(self.link, Lane::Reliable, bytes));
        } else {
            // One large view at a time: queued behind another, it would be stale on arrival.
            self.beacon(header, out);
        }
    }
}
