//! What goes down one link: the welcome, the map, views and events, each only once it is saved.

use std::sync::Arc;
use std::time::Duration;

use super::HostOutput;
use super::frames::FrameStream;
use super::output::HostOutputQueue;
use super::replay::ReplaySender;
use super::run::EventLog;
use super::snapshot::Snapshot;
use crate::game::Terrain;
use crate::protocol::{
    BranchId, EventSeq, Frame, INTERRUPTED_AFTER, InputPacket, Lane, LinkId, ListVersion, Moment, Tick, ToClient,
    VoterList, Welcome, Wound,
};

const EVENTS_A_MESSAGE: usize = 512;

pub(super) struct SenderToClient {
    link: LinkId,
    /// The welcome is held back until the seat is saved, so that a killed host with a working disk voids no token.
    welcome: Option<(Welcome, Tick)>,
    /// The map that the client holds.
    map: Option<(u8, Arc<Terrain>)>,
    events_sent: EventSeq,
    frames: FrameStream,
    /// The client's last packet said that it hears nothing, and has had no answer.
    owes_beacon: bool,
    pub replay: ReplaySender,
    /// The wounds go ahead of the missed events, so that a recap has them from the start.
    unsent_wounds: Vec<Wound>,
    voters_sent: Option<(BranchId, ListVersion)>,
}

impl SenderToClient {
    pub fn new(link: LinkId, welcome: Welcome, keyed_at: Tick, map: Option<(u8, Arc<Terrain>)>, now: Moment) -> Self {
        let plain = Self::for_watcher(link, welcome.cursor.seq, now);
        Self { welcome: Some((welcome, keyed_at)), map, ..plain }
    }

    pub fn for_watcher(link: LinkId, events_sent: EventSeq, now: Moment) -> Self {
        Self {
            link,
            replay: ReplaySender::default(),
            welcome: None,
            map: None,
            events_sent,
            frames: FrameStream::new(now),
            owes_beacon: false,
            unsent_wounds: Vec::new(),
            voters_sent: None,
        }
    }

    pub fn link(&self) -> LinkId {
        self.link
    }

    /// How much longer the latest round trip was than the path's own.
    pub fn queue_delay(&self) -> Duration {
        let (path, latest) = self.frames.pacer().round_trips();
        latest.saturating_sub(path)
    }

    pub fn acknowledge(&mut self, packet: &InputPacket, now: Moment) {
        self.frames.acknowledge(packet, now);
        self.owes_beacon = packet.since_heard.duration() >= INTERRUPTED_AFTER;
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
        if self.welcome.is_none() && std::mem::replace(&mut self.voters_sent, name) != name {
            out.send(self.link, Lane::Reliable, &ToClient::Voters(list.clone()));
        }
    }

    /// Sends the newest snapshot, if a frame is due. A player who is away gets that too, since they may still see it.
    pub fn send_frame(&mut self, header: Frame, snapshot: &mut Snapshot, now: Moment, out: &mut HostOutputQueue) {
        if let Some((welcome, _)) = self.welcome.take_if(|(_, keyed_at)| snapshot.tick() > *keyed_at) {
            out.send(self.link, Lane::Reliable, &ToClient::Welcome(welcome));
        }
        if self.welcome.is_some() {
            return;
        }
        let (map, terrain) = (snapshot.map, &snapshot.terrain);
        let mut has_map = self.map.as_ref().is_some_and(|held| held.0 == map && held.1 == *terrain);
        if !has_map && !self.frames.is_silent() {
            (self.map, has_map) = (Some((map, terrain.clone())), true);
            out.send(self.link, Lane::Reliable, &ToClient::Terrain { map, terrain: terrain.clone() });
        }
        let (lane, bytes) = match (self.frames.is_due(now), std::mem::take(&mut self.owes_beacon)) {
            (true, _) if has_map => self.frames.view(header, snapshot, now),
            (true, _) | (false, true) => self.frames.beacon(header, now),
            (false, false) => return,
        };
        out.0.push(HostOutput::Send(self.link, lane, bytes));
    }

    /// Sends the wounds, the events up to `last_event` and a piece of a replay. They wait while the path is silent.
    pub fn send_story(&mut self, last_event: EventSeq, log: &EventLog, now: Moment, out: &mut HostOutputQueue) {
        if self.welcome.is_some() || self.frames.is_silent() {
            return;
        }
        self.send_wounds(out);
        if self.events_sent < last_event {
            let due: Vec<_> = log.after(self.events_sent).take_while(|event| event.seq <= last_event).collect();
            for events in due.chunks(EVENTS_A_MESSAGE) {
                out.send(self.link, Lane::Reliable, &ToClient::Events(events.to_vec()));
            }
            self.events_sent = last_event;
        }
        if let Some(chunk) = self.replay.next_chunk(self.frames.pacer(), now) {
            out.send(self.link, Lane::Reliable, &chunk);
        }
    }
}
