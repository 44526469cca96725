//! A scene as bytes, and the difference between two.
//!
//! Deltas are edits to the encoded scene, not to its fields. So a new field needs no delta code.

use std::cmp::Ordering;
use std::hash::Hasher;

use serde::{Deserialize, Serialize};

use super::delta::DeltaWriter;
use super::{DecodeError, EventSeq, HostHealth, Roster, Scene, Tick, decode, write_named};
use crate::game::{Cart, Enemy, Fixture, Flash, Hero, MineState, Patch, Pickup, Progress, Shot, Site, Telegraph, View};

/// A scene encoded as one MessagePack map. It knows where each record (a field, or one entity in a list) ends,
/// so that two snapshots can be compared record by record.
#[derive(Debug, Default)]
pub struct EncodedSnapshot {
    bytes: Vec<u8>,
    records: Vec<(RecordKey, usize)>,
    /// How many fields were written.
    fields: u8,
}

/// Identifies a record: the field's number, and the entity's id if the field is a list.
type RecordKey = (u8, Option<u32>);

/// The fields of an [`EncodedSnapshot`], as they are decoded.
#[derive(Deserialize)]
struct SnapshotFields {
    progress: Progress,
    cart: Cart,
    heroes: Vec<Hero>,
    enemies: Vec<Enemy>,
    pickups: Vec<Pickup>,
    shots: Vec<Shot>,
    warnings: Vec<Telegraph>,
    fixtures: Vec<Fixture>,
    mine: MineState,
    sites: Vec<Site>,
    patches: Vec<Patch>,
    flashes: Vec<Flash>,
    roster: Roster,
    links: HostHealth,
    last_event: EventSeq,
}

impl EncodedSnapshot {
    pub fn new(view: &View, roster: &Roster, links: &HostHealth, last_event: EventSeq) -> Self {
        let mut snapshot = Self::of_view(view);
        snapshot.field("roster", roster);
        snapshot.field("links", links);
        snapshot.field("last_event", &last_event);
        debug_assert!(snapshot.fields < 16, "only a map of up to 15 fields has its count in its first byte");
        snapshot.bytes[0] = rmp::Marker::FixMap(snapshot.fields).to_u8();
        snapshot
    }

    /// Decodes a snapshot's bytes into its scene, and the number of the last event that had happened by then.
    pub fn read(tick: Tick, bytes: &[u8]) -> Result<(Scene, EventSeq), DecodeError> {
        let SnapshotFields {
            progress,
            cart,
            heroes,
            enemies,
            pickups,
            shots,
            warnings,
            fixtures,
            mine,
            sites,
            patches,
            flashes,
            roster,
            links,
            last_event,
        } = decode(bytes)?;
        let view =
            View { progress, cart, heroes, enemies, pickups, shots, warnings, fixtures, mine, sites, patches, flashes };
        Ok((Scene { tick, view, roster, links }, last_event))
    }

    /// The delta that turns `base` into this snapshot. If `base` is empty, the delta holds the whole snapshot.
    pub fn edits_from(&self, base: &Self) -> Vec<u8> {
        let mut writer = DeltaWriter::default();
        if base.bytes.is_empty() {
            writer.splice(0, &self.bytes);
            return writer.finish();
        }
        let (mut old, mut new) = (base.each_record().peekable(), self.each_record().peekable());
        loop {
            let order = match (old.peek(), new.peek()) {
                (None, None) => return writer.finish(),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (Some((old_key, _)), Some((new_key, _))) => old_key.cmp(new_key),
            };
            match (old.next_if(|_| order.is_le()), new.next_if(|_| order.is_ge())) {
                (Some((_, before)), Some((_, after))) => writer.diff(before, after),
                (before, after) => {
                    writer.splice(before.map_or(0, |removed| removed.1.len()), after.map_or(&[], |added| added.1))
                }
            }
        }
    }

    fn of_view(view: &View) -> Self {
        let View { progress, cart, heroes, enemies, pickups, shots, warnings, fixtures, mine, sites, patches, flashes } =
            view;
        let mut snapshot = Self { bytes: Vec::with_capacity(4096), records: Vec::with_capacity(64), ..Self::default() };
        snapshot.bytes.push(0);
        snapshot.field("progress", progress);
        snapshot.field("cart", cart);
        snapshot.list("heroes", heroes, |hero| hero.seat.number().into());
        snapshot.list("enemies", enemies, |enemy| enemy.id.0);
        snapshot.list("pickups", pickups, |pickup| pickup.id.0);
        snapshot.list("shots", shots, |shot| shot.id.0);
        snapshot.list("warnings", warnings, |warning| warning.id.0);
        snapshot.list("fixtures", fixtures, |fixture| fixture.id.0);
        snapshot.field("mine", mine);
        snapshot.list("sites", sites, |site| site.id.0);
        snapshot.list("patches", patches, |patch| patch.id.0);
        snapshot.list("flashes", flashes, |flash| flash.id.0);
        snapshot
    }

    fn field(&mut self, name: &str, value: &impl Serialize) {
        self.fields += 1;
        write_named(&mut self.bytes, name);
        self.record(None, value);
    }

    fn list<T: Serialize>(&mut self, name: &str, items: &[T], id: impl Fn(&T) -> u32) {
        self.fields += 1;
        write_named(&mut self.bytes, name);
        rmp::encode::write_array_len(&mut self.bytes, items.len() as u32).expect("memory accepts every write");
        self.records.push(((self.fields, None), self.bytes.len()));
        for item in items {
            self.record(Some(id(item)), item);
        }
    }

    fn record(&mut self, id: Option<u32>, value: &impl Serialize) {
        write_named(&mut self.bytes, value);
        self.records.push(((self.fields, id), self.bytes.len()));
    }

    fn each_record(&self) -> impl Iterator<Item = (RecordKey, &[u8])> {
        self.records.iter().scan(0, |start, &(key, end)| Some((key, &self.bytes[std::mem::replace(start, end)..end])))
    }
}

/// A hash that is equal for equal views on every platform. It leaves out the roster and the link statistics.
pub fn view_hash(view: &View) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(&EncodedSnapshot::of_view(view).bytes);
    hasher.finish()
}
