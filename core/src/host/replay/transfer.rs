//! One link's replay: making the scenes that were asked for, and sending them in chunks.

use std::collections::VecDeque;
use std::sync::Arc;

use bytes::BytesMut;

use super::pacer::{LARGEST_CHUNK, ReplayPacer};
use super::recording::{Playhead, Recording, SeekResult};
use crate::game::Terrain;
use crate::host::run::Run;
use crate::protocol::{
    EncodedSnapshot, EventSeq, HostHealth, Moment, ReplayId, ReplayPart, ReplayRequest, SendPacer, Tick, ToClient,
};

/// What it costs to encode a scene, in steps of a world.
const SCENE_WORK: u32 = 3;

#[derive(Default)]
pub struct ReplaySender {
    /// It outlasts a transfer, so that asking again puts no more in flight.
    pacer: ReplayPacer,
    transfer: Option<Box<ReplayTransfer>>,
}

struct ReplayTransfer {
    id: ReplayId,
    /// The ticks whose scenes are yet to be made.
    ticks: VecDeque<Tick>,
    playhead: Option<Playhead>,
    /// The last scene made, and its map.
    base: EncodedSnapshot,
    map: HeldMap,
    unsent: BytesMut,
}

struct HeldMap {
    number: Option<u8>,
    /// Known once a scene has been made. The lobby's settings can change what a number names.
    terrain: Option<Arc<Terrain>>,
}

impl ReplaySender {
    pub fn begin(&mut self, request: &ReplayRequest) {
        self.transfer = Some(Box::new(ReplayTransfer {
            id: request.id,
            ticks: request.ticks().into(),
            playhead: None,
            base: EncodedSnapshot::default(),
            map: HeldMap { number: request.terrain, terrain: None },
            unsent: BytesMut::new(),
        }));
    }

    /// Scenes are made only a chunk ahead of the link.
    pub fn has_work(&self) -> bool {
        self.transfer.as_ref().is_some_and(|it| !it.ticks.is_empty() && it.unsent.len() < LARGEST_CHUNK)
    }

    pub fn make_scenes(&mut self, recording: &Recording, mut work: u32) {
        while work > 0
            && self.has_work()
            && let Some(transfer) = &mut self.transfer
        {
            transfer.make_next(recording, &mut work);
        }
    }

    /// The chunk, if any, that is to follow the live frame just sent.
    pub fn next_chunk(&mut self, live: &SendPacer, now: Moment) -> Option<ToClient> {
        let transfer = self.transfer.as_mut().filter(|transfer| !transfer.unsent.is_empty())?;
        let length = self.pacer.allowance(live, now)?.min(transfer.unsent.len());
        let chunk = ToClient::Replay { id: transfer.id, bytes: transfer.unsent.split_to(length).freeze() };
        self.pacer.sent(length, now);
        self.transfer.take_if(|transfer| transfer.ticks.is_empty() && transfer.unsent.is_empty());
        Some(chunk)
    }

    pub fn acknowledge(&mut self, now: Moment) {
        self.pacer.acknowledge(now);
    }
}

impl ReplayTransfer {
    /// Adds the next scene to the stream, after word of any that are missing before it.
    fn make_next(&mut self, recording: &Recording, work: &mut u32) {
        let mut missing = None;
        let mut found = Vec::new();
        while let Some(&tick) = self.ticks.front().filter(|_| found.is_empty()) {
            match recording.seek(&mut self.playhead, tick, work) {
                SeekResult::NotYet => break,
                SeekResult::Missing(cause) if missing.is_some_and(|(_, earlier)| earlier != cause) => break,
                SeekResult::Missing(cause) => missing = Some((tick, cause)),
                SeekResult::Reached(run) => found = scene_parts(run, &mut self.base, &mut self.map),
            }
            self.ticks.pop_front();
        }
        *work = work.saturating_sub(SCENE_WORK);
        let missing = missing.map(|(through, cause)| ReplayPart::Missing { through, cause });
        missing.iter().chain(&found).for_each(|part| part.write(&mut self.unsent));
    }
}

/// What takes a client that holds `base` and `map` to the scene of `run`. Both are brought up to date.
fn scene_parts(run: &Run, base: &mut EncodedSnapshot, held: &mut HeldMap) -> Vec<ReplayPart> {
    let (map, terrain) = (run.world.map_index(), run.world.terrain());
    let is_replaced = held.terrain.replace(terrain.clone()).is_some_and(|last| last != *terrain);
    let is_new = held.number.replace(map) != Some(map) || is_replaced;
    let terrain = is_new.then(|| ReplayPart::Terrain { map, terrain: terrain.clone() });
    let snapshot =
        EncodedSnapshot::new(run.world.as_view(), &run.roster(), &HostHealth::default(), EventSeq::default());
    let edits = snapshot.edits_from(base);
    *base = snapshot;
    terrain.into_iter().chain([ReplayPart::Scene(run.tick, edits.into())]).collect()
}
