//! One tick as players are shown it, and the deltas that lead to it.

use std::sync::Arc;

use bytes::Bytes;

use crate::game::{MAX_SEATS, Terrain};
use crate::protocol::{CommandSeq, EncodedSnapshot, EventSeq, Tick};

pub(super) struct Snapshot {
    pub base: DeltaBase,
    pub last_event: EventSeq,
    pub map: u8,
    pub terrain: Arc<Terrain>,
    pub played: [CommandSeq; MAX_SEATS as usize],
    /// The deltas already made, by their base. Players on good links all need the same one.
    pub deltas: Vec<(Option<Tick>, Bytes)>,
}

/// A snapshot's bytes. Each link keeps those that its client may hold.
#[derive(Clone)]
pub(super) struct DeltaBase {
    pub tick: Tick,
    pub encoded: Arc<EncodedSnapshot>,
}

impl Snapshot {
    pub fn tick(&self) -> Tick {
        self.base.tick
    }

    /// Without a base, the edits hold the whole snapshot.
    pub fn edits_from(&mut self, base: Option<&DeltaBase>) -> Bytes {
        let tick = base.map(|base| base.tick);
        if let Some((_, made)) = self.deltas.iter().find(|(base, _)| *base == tick) {
            return made.clone();
        }
        let empty = EncodedSnapshot::default();
        let made = Bytes::from(self.base.encoded.edits_from(base.map_or(&empty, |base| &base.encoded)));
        self.deltas.push((tick, made.clone()));
        made
    }
}
