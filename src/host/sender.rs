//! What goes down one link: the welcome, the map, views and events, each only once it is saved.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;

use super::HostOutput;
use super::output::HostOutputQueue;
use super::replay::ReplaySender;
use super::run::EventLog;
use crate::game::{MAX_SEATS, Terrain};
use crate::protocol::{
    BranchId, CommandSeq, EncodedSnapshot, EventSeq, Frame, Lane, LinkId, ListVersion, MAX_DATAGRAM, Moment, PacketSeq,
    Refusal, SendPacer, Tick, ToClient, VoterList, Welcome, Wound,
};

/// Views kept as bases for deltas. A client that is further behind gets a whole snapshot, which would lengthen the
/// queue of a full path, so this covers any round trip that a live link can have. Clients keep 64.
const BASES_KEPT: usize = 60;
const EVENTS_A_MESSAGE: usize = 512;
/// Beacons come often enough for a client to tell that it hears the host.
/// They come no faster, because the kernel holds packets for a
/// machine that has left the local network, and they fill the one send buffer that all QUIC links share.
const BEACON_EVERY: Duration = Duration::from_millis(240);
/// Unacknowledged views whose round trips can be timed. Ten seconds' worth.
const VIEWS_TIMED: usize = 200;

/// One tick as players are shown it.
pub(super) struct Snapshot {
    pub tick: Tick,
    pub encoded: EncodedSnapshot,
    pub last_event: EventSeq,
    pub map: u8,
    pub terrain: Arc<Terrain>,
    pub played: [CommandSeq; MAX_SEATS as usize],
}

/// The latest snapshots, and the deltas already made to the newest.
#[derive(Default)]
pub(super) struct SnapshotHistory {
    recent: VecDeque<Snapshot>,
    deltas: Vec<(Option<Tick>, Bytes)>,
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

    /// Edits to the newest snapshot, and the base that they use: `wanted` if it is still kept.
    fn edits(&mut self, wanted: Option<Tick>) -> (Option<Tick>, Bytes) {
        let base = self.recent.iter().find(|snapshot| Some(snapshot.tick) == wanted);
        let tick = base.map(|base| base.tick);
        if let Some((_, made)) = self.deltas.iter().find(|(base, _)| *base == tick) {
            return (tick, made.clone());
        }
        let empty = EncodedSnapshot::default();
        let base = base.map_or(&empty, |base| &base.encoded);
        let made = Bytes::from(self.newest().map(|newest| newest.encoded.edits_from(base)).unwrap_or_default());
        self.deltas.push((tick, made.clone()));
        (tick, made)
    }
}

struct SentView {
    tick: Tick,
    at: Moment,
    bytes: usize,
}

pub(super) struct SenderToClient {
    link: LinkId,
    /// The welcome is held back until the seat is saved, so that a killed host with a working disk voids no token.
    welcome: Option<(Welcome, Tick)>,
    follows_moves: bool,
    /// The map that the client holds.
    map: Option<(u8, Arc<Terrain>)>,
    events_sent: EventSeq,
    acked: Option<Tick>,
    /// The last view sent on the reliable lane. It is sure to arrive, so it can be a base at once.
    streamed: Option<Tick>,
    /// The views sent since the last one acknowledged, oldest first.
    in_flight: VecDeque<SentView>,
    pacer: SendPacer,
    /// The packet that the last beacon echoed, and when it was sent.
    last_beacon: Option<(PacketSeq, Moment)>,
    pub replay: ReplaySender,
    /// The wounds go ahead of the missed events, so that a recap has them from the start.
    unsent_wounds: Vec<Wound>,
    voters_sent: Option<(BranchId, ListVersion)>,
}

impl SenderToClient {
    pub fn new(
        link: LinkId,
        welcome: Welcome,
        follows_moves: bool,
        keyed_at: Tick,
        map: Option<(u8, Arc<Terrain>)>,
    ) -> Self {
        let events_sent = welcome.cursor.seq;
        Self {
            link,
            replay: ReplaySender::default(),
            follows_moves,
            welcome: Some((welcome, keyed_at)),
            map,
            events_sent,
            acked: None,
            streamed: None,
            in_flight: VecDeque::new(),
            pacer: SendPacer::default(),
            last_beacon: None,
            unsent_wounds: Vec::new(),
            voters_sent: None,
        }
    }

    pub fn link(&self) -> LinkId {
        self.link
    }

    pub fn acknowledge(&mut self, tick: Option<Tick>, now: Moment) {
        if self.welcome.is_some() || tick <= self.acked {
            return;
        }
        self.acked = tick;
        if let Some(sent) = self.in_flight.iter().find(|sent| Some(sent.tick) == tick) {
            self.pacer.measure(now.since(sent.at), now);
        }
        self.in_flight.retain(|sent| Some(sent.tick) > tick);
    }

    pub fn queue_wounds(&mut self, wounds: Vec<Wound>) {
        self.unsent_wounds = wounds;
    }

    pub fn send_wounds(&mut self, out: &mut HostOutputQueue) {
        if self.welcome.is_none() && !self.unsent_wounds.is_empty() {
            out.send(self.link, Lane::Reliable, &ToClient::Wounds(std::mem::take(&mut self.unsent_wounds)));
        }
    }

    pub fn send_voters(&mut self, list: &Arc<VoterList>, out: &mut HostOutputQueue) {
        let name = Some((list.branch, list.version));
        if self.welcome.is_none() && self.follows_moves && std::mem::replace(&mut self.voters_sent, name) != name {
            out.send(self.link, Lane::Reliable, &ToClient::Voters(list.clone()));
        }
    }

    /// Says that this machine has stopped hosting the run, and closes the link.
    pub fn send_away(&self, moved_to: Option<&Arc<VoterList>>, out: &mut HostOutputQueue) {
        match moved_to {
            _ if self.follows_moves => out.send_and_close(self.link, &ToClient::Moved(moved_to.cloned())),
            Some(list) => out.refuse(self.link, Refusal::Moved { to: list.host.at.socket }, None),
            None => out.close(self.link),
        }
    }

    pub fn base(&self) -> Option<Tick> {
        self.acked.max(self.streamed)
    }

    /// A frame without a view, which tells the client what the host last heard. One answers each new packet.
    pub fn beacon(&mut self, header: Frame, now: Moment, out: &mut HostOutputQueue) {
        let is_due = self.last_beacon.is_none_or(|(echo, sent)| echo != header.echo || now.since(sent) >= BEACON_EVERY);
        if self.welcome.is_none() && is_due {
            self.last_beacon = Some((header.echo, now));
            out.send(self.link, Lane::Lossy, &ToClient::Frame(header));
        }
    }

    /// Brings the client up to the newest snapshot.
    pub fn update(
        &mut self,
        header: Frame,
        snapshots: &mut SnapshotHistory,
        log: &EventLog,
        now: Moment,
        out: &mut HostOutputQueue,
    ) {
        let Some(&Snapshot { tick, last_event, map, ref terrain, .. }) = snapshots.newest() else { return };
        if let Some((welcome, _)) = self.welcome.take_if(|(_, keyed_at)| tick > *keyed_at) {
            out.send(self.link, Lane::Reliable, &ToClient::Welcome(welcome));
        }
        if self.welcome.is_some() {
            return;
        }
        if !self.map.as_ref().is_some_and(|held| held.0 == map && held.1 == *terrain) {
            self.map = Some((map, terrain.clone()));
            out.send(self.link, Lane::Reliable, &ToClient::Terrain { map, terrain: terrain.clone() });
        }
        let in_flight = self.in_flight.iter().map(|sent| sent.bytes).sum();
        if self.in_flight.back().is_none_or(|last| now.since(last.at) >= self.pacer.pause_after(last.bytes, in_flight))
        {
            self.send_view(header, tick, snapshots, now, out);
        }
        self.send_wounds(out);
        if self.events_sent < last_event {
            let due: Vec<_> = log.after(self.events_sent).take_while(|event| event.seq <= last_event).collect();
            for events in due.chunks(EVENTS_A_MESSAGE) {
                out.send(self.link, Lane::Reliable, &ToClient::Events(events.to_vec()));
            }
            self.events_sent = last_event;
        }
        if let Some(chunk) = self.replay.next_chunk(&self.pacer, now) {
            out.send(self.link, Lane::Reliable, &chunk);
        }
    }

    fn send_view(
        &mut self,
        header: Frame,
        tick: Tick,
        snapshots: &mut SnapshotHistory,
        now: Moment,
        out: &mut HostOutputQueue,
    ) {
        let (base, edits) = snapshots.edits(self.base());
        let base_age = base.map(|base| tick.0 - base.0);
        let bytes = ToClient::Frame(Frame { tick: Some(tick), base_age, edits, ..header }).encode();
        let length = bytes.len();
        if base.is_some() && length <= MAX_DATAGRAM {
            out.0.push(HostOutput::Send(self.link, Lane::Lossy, bytes));
        } else if self.streamed <= self.acked {
            self.streamed = Some(tick);
            out.0.push(HostOutput::Send(self.link, Lane::Reliable, bytes));
        } else {
            // One large view at a time: queued behind another, it would be stale on arrival.
            return self.beacon(header, now, out);
        }
        if self.in_flight.len() == VIEWS_TIMED {
            self.in_flight.pop_front();
        }
        self.in_flight.push_back(SentView { tick, at: now, bytes: length });
    }
}
