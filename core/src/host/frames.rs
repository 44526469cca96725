//! The frames of one link: when the next may go, and which snapshot it builds on.
//!
//! A frame builds on the one before it, so it stays small however late the acknowledgements are. But one lost frame
//! then spoils the next, until the client says so. Where that is likely or would take long, frames build on what the
//! client has acknowledged.

use std::collections::VecDeque;
use std::time::Duration;

use bytes::Bytes;

use super::snapshot::{DeltaBase, Snapshot};
use crate::protocol::{FRAME_MISSED_AFTER, Frame, InputPacket, Lane, MAX_DATAGRAM, Moment, SendPacer, Tick, ToClient};

/// An older base is forgotten, and a client that needs it gets a whole snapshot. Clients keep 64 snapshots.
const BASES_KEPT_FOR: Duration = Duration::from_secs(3);
/// After this many frames with no answer, the path may be holding them, and nothing large is put into it.
const SILENT_AFTER_FRAMES: u32 = 6;
/// With answers this slow, a lost frame would spoil the picture for long enough to notice.
const SLOW_ANSWER: Duration = Duration::from_millis(350);
/// A delta from the acknowledged view is then worth its bytes up to this size.
const CHEAP_DELTA: usize = 120;

pub(super) struct FrameStream {
    /// Stamps count from here.
    began: Moment,
    pacer: SendPacer,
    /// When the last frame was sent, and its size.
    last_sent: Option<(Moment, usize)>,
    count: u8,
    unanswered: u32,
    /// The views sent, oldest first, from the last one acknowledged.
    bases: VecDeque<DeltaBase>,
    acked: Option<Tick>,
    /// The last view sent on the reliable lane. It is sure to arrive, but later frames may overtake it.
    streamed: Option<DeltaBase>,
    loses_frames: bool,
    /// The client has just heard nothing for a frame's time, as when its address has changed.
    has_missed_frame: bool,
}

impl FrameStream {
    pub fn new(now: Moment) -> Self {
        Self {
            began: now,
            pacer: SendPacer::new(now),
            last_sent: None,
            count: 0,
            unanswered: 0,
            bases: VecDeque::new(),
            acked: None,
            streamed: None,
            loses_frames: false,
            has_missed_frame: false,
        }
    }

    pub fn pacer(&self) -> &SendPacer {
        &self.pacer
    }

    pub fn is_silent(&self) -> bool {
        self.unanswered >= SILENT_AFTER_FRAMES
    }

    pub fn is_due(&self, now: Moment) -> bool {
        self.last_sent.is_none_or(|(sent, bytes)| now.since(sent) >= self.pacer.pause_after(bytes, now))
    }

    pub fn acknowledge(&mut self, packet: &InputPacket, now: Moment) {
        let Some(sent) = packet.echo.map(|stamp| self.began + stamp.duration()).filter(|&sent| sent <= now) else {
            return;
        };
        if self.pacer.measure(sent, packet.since_heard.duration(), now).is_some() {
            self.unanswered = 0;
        }
        (self.acked, self.loses_frames) = (self.acked.max(packet.ack), packet.loses_frames);
        // On a slower path the silence may be a stall, in which nothing is lost and large frames would do harm.
        self.has_missed_frame = packet.since_heard.duration() >= FRAME_MISSED_AFTER
            && self.pacer.is_quick()
            && !self.pacer.is_late(now.since(sent));
        self.streamed.take_if(|streamed| Some(streamed.tick) <= self.acked);
        self.bases.retain(|base| Some(base.tick) >= self.acked);
    }

    fn acked_base(&self) -> Option<&DeltaBase> {
        self.bases.front().filter(|oldest| Some(oldest.tick) == self.acked)
    }

    fn base(&self, snapshot: &mut Snapshot) -> Option<&DeltaBase> {
        let acked = self.acked_base();
        let is_answer_slow = acked.is_some_and(|acked| snapshot.tick().since(acked.tick) >= SLOW_ANSWER);
        match acked {
            _ if self.streamed.is_some() => self.streamed.as_ref(),
            _ if (self.loses_frames || self.has_missed_frame) && !self.is_silent() => acked,
            Some(_) if is_answer_slow && snapshot.edits_from(acked).len() <= CHEAP_DELTA => acked,
            _ => self.bases.back(),
        }
    }

    /// The frame that shows `snapshot`, or a beacon if that is too large to be sent now.
    pub fn view(&mut self, header: Frame, snapshot: &mut Snapshot, now: Moment) -> (Lane, Bytes) {
        let (tick, base) = (snapshot.tick(), self.base(snapshot));
        let mut encode_on = |base: Option<&DeltaBase>, count| {
            let (base_age, edits) = (base.map(|base| tick.0 - base.tick.0), snapshot.edits_from(base));
            self.encode(Frame { tick: Some(tick), base_age, edits, ..header.clone() }, count, now)
        };
        let datagram = base.map(|_| encode_on(base, Frame::count_after(self.count)));
        let (lane, bytes) = match datagram.filter(|bytes| bytes.len() <= MAX_DATAGRAM) {
            Some(bytes) => (Lane::Lossy, bytes),
            // One large view at a time: queued behind another, it would be stale on arrival.
            None if self.streamed.is_some() || self.is_silent() => return self.beacon(header, now),
            // All later frames depend on this one, so it must not depend on any that may be lost.
            None => (Lane::Reliable, encode_on(self.acked_base(), self.count)),
        };
        if lane == Lane::Reliable {
            self.streamed = Some(snapshot.base.clone());
        }
        self.bases.retain(|base| (tick - BASES_KEPT_FOR..tick).contains(&base.tick));
        self.bases.push_back(snapshot.base.clone());
        self.note_sent(lane, bytes, now)
    }

    /// A frame without a view, which tells the client what the host last heard.
    pub fn beacon(&mut self, header: Frame, now: Moment) -> (Lane, Bytes) {
        let bytes = self.encode(header, Frame::count_after(self.count), now);
        self.note_sent(Lane::Lossy, bytes, now)
    }

    fn encode(&self, frame: Frame, count: u8, now: Moment) -> Bytes {
        ToClient::Frame(Frame { stamp: now.since(self.began).into(), count, ..frame }).encode()
    }

    fn note_sent(&mut self, lane: Lane, bytes: Bytes, now: Moment) -> (Lane, Bytes) {
        if lane == Lane::Lossy {
            self.count = Frame::count_after(self.count);
        }
        (self.last_sent, self.unanswered) = (Some((now, bytes.len())), self.unanswered.saturating_add(1));
        (lane, bytes)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::game::{Difficulty, Map, SeatId, SeededRng, World, WorldSetup};
    use crate::protocol::{EncodedSnapshot, EventSeq, HostHealth, LinkStats, Millis, Roster, TICK};

    /// Sends a tick's view, which has `noise` records that cannot be packed. Returns its lane and its base.
    fn send(stream: &mut FrameStream, tick: u32, noise: usize) -> (Lane, Option<u32>) {
        let (world, mut rng) =
            (World::new(WorldSetup::on_maps(Map::campaign(), 1, Difficulty::Easy)), SeededRng::new(1));
        let stats = |seat| LinkStats { seat, round_trip: Millis(rng.below(u32::MAX)), quiet: Millis(0) };
        let seats = SeatId::all().flat_map(|seat| vec![seat; noise]).map(stats).collect();
        let health = HostHealth { seats, not_saving: false };
        let encoded = Arc::new(EncodedSnapshot::new(world.as_view(), &Roster::default(), &health, EventSeq(tick)));
        let (base, terrain) = (DeltaBase { tick: Tick(tick), encoded }, world.terrain().clone());
        let (last_event, map, played, deltas) = Default::default();
        let mut snapshot = Snapshot { base, last_event, map, terrain, played, deltas };
        let (lane, bytes) = stream.view(Frame::default(), &mut snapshot, Moment(TICK * tick));
        let Ok(ToClient::Frame(frame)) = ToClient::decode(&bytes) else { panic!("not a frame") };
        (lane, frame.base_age.map(|age| tick - age))
    }

    fn acknowledge(stream: &mut FrameStream, tick: u32, loses_frames: bool) {
        let (ack, echo) = (Some(Tick(tick)), Some((TICK * tick).into()));
        stream.acknowledge(&InputPacket { ack, echo, loses_frames, ..InputPacket::default() }, Moment(TICK * tick));
    }

    #[test]
    fn frames_build_on_each_other_unless_one_was_lost_or_is_too_large_to_lose() {
        let stream = &mut FrameStream::new(Moment::default());
        assert_eq!(send(stream, 1, 0), (Lane::Reliable, None));
        acknowledge(stream, 1, false);
        assert_eq!([2, 3].map(|tick| send(stream, tick, 0)), [(Lane::Lossy, Some(1)), (Lane::Lossy, Some(2))]);
        assert_eq!([4, 5].map(|tick| send(stream, tick, 100)), [(Lane::Reliable, Some(1)), (Lane::Lossy, Some(4))]);
        acknowledge(stream, 5, true);
        assert_eq!([6, 7].map(|tick| send(stream, tick, 100)), [(Lane::Lossy, Some(5)); 2]);
    }
}
