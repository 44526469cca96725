//! The host as a whole: its links, its rooms and the rhythm of tick, save and show.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use super::admission::Admission;
use super::dormant::DormantRuns;
use super::output::OutputQueue;
use super::room::Room;
use super::run::EpochNonce;
use super::save_progress::SaveProgress;
use super::{HostConfig, HostNotice, HostOutput, LoadError, RunSerial, SaveBatchId, SaveOp, StopMode, StoredRun};
use crate::game::World;
use crate::protocol::{
    DecodeError, Lane, LinkId, Moment, Peer, Rate, RateLimiter, Refusal, RoomName, RunId, Secret, TICK, ToClient,
    ToHost,
};

/// A run left alone for this long is packed away, and opens in a lobby when it is picked up.
const DORMANT_AFTER: Duration = Duration::from_secs(60 * 60);
const TIDY_EVERY: Duration = Duration::from_secs(1);
/// A link that sends more is closed. The rate is ten times a client's, and the burst is all that a client can have
/// sent before its link times out, which TCP may deliver at once after an outage.
const MESSAGE_RATE: Rate = Rate { burst: 4_000, one_every: Duration::from_millis(5) };

pub struct Host {
    pub(super) config: HostConfig,
    pub(super) admission: Admission,
    pub(super) rooms: BTreeMap<RunId, Room>,
    /// The run that newcomers to each room join, whether live or shelved.
    pub(super) current: BTreeMap<RoomName, RunId>,
    pub(super) dormant: DormantRuns,
    pub(super) seated: BTreeMap<LinkId, SeatedLink>,
    /// Runs that are saved but cannot be played here, and what their tickets are told.
    pub(super) withheld: BTreeMap<RunId, Refusal>,
    pub(super) out: OutputQueue,
    pub(super) last_serial: RunSerial,
    /// Loaded to judge a hello, and still on the shelf. The next tick drops them, so that strangers cause no
    /// write and delay no pruning.
    woken: BTreeSet<RunId>,
    entropy: Secret<32>,
    disk: SaveProgress,
    /// The batch whose writing lets the newest tick be shown.
    awaited: Option<SaveBatchId>,
    last_tick: Moment,
    tidy_at: Moment,
}

pub(super) struct SeatedLink {
    pub run: RunId,
    pub peer: Peer,
    pub messages: RateLimiter,
}

impl Host {
    /// `entropy` must be fresh at each start: run ids, seeds and tokens follow from it.
    pub fn new(config: HostConfig, entropy: Secret<32>) -> Self {
        Self {
            config,
            admission: Admission::default(),
            rooms: BTreeMap::new(),
            current: BTreeMap::new(),
            dormant: DormantRuns::default(),
            seated: BTreeMap::new(),
            withheld: BTreeMap::new(),
            out: OutputQueue::default(),
            last_serial: RunSerial::default(),
            woken: BTreeSet::new(),
            entropy,
            disk: SaveProgress::default(),
            awaited: None,
            last_tick: Moment::default(),
            tidy_at: Moment::default(),
        }
    }

    pub fn config(&self) -> &HostConfig {
        &self.config
    }

    /// Takes back a saved run. Of those in one room, newcomers join the last restored.
    pub fn restore(&mut self, stored: StoredRun, now: Moment) -> Result<(), LoadError> {
        let (run, room) = (stored.run, stored.summary.room.clone());
        self.last_serial = self.last_serial.max(stored.summary.serial);
        let loaded = (!stored.summary.finished).then(|| stored.load()).transpose()?;
        match loaded.filter(|loaded| loaded.stop != Some(StopMode::Close) && stored.idle < DORMANT_AFTER) {
            Some(loaded) => _ = self.rooms.insert(run, Room::resume(loaded, stored.idle, false, self.mark(), now)),
            None => self.dormant.put(stored, now),
        }
        self.current.insert(room, run);
        Ok(())
    }

    /// Names a saved run that this host will not play, so that its players keep their tickets.
    pub fn set_aside(&mut self, stored: &StoredRun) {
        self.last_serial = self.last_serial.max(stored.summary.serial);
        self.withheld.insert(stored.run, Refusal::SetAside);
    }

    pub fn outputs(&mut self) -> Vec<HostOutput> {
        for output in &self.out.0 {
            if let HostOutput::Close(link) = output {
                self.seated.remove(link);
            }
        }
        std::mem::take(&mut self.out.0)
    }

    /// While this holds, `tick` has nothing to do.
    pub fn is_idle(&self) -> bool {
        self.admission.is_empty() && self.rooms.values().all(|room| room.is_idle() && !room.run().is_over())
    }

    pub fn is_seated(&self, link: LinkId) -> bool {
        self.seated.contains_key(&link)
    }

    pub fn opened(&mut self, link: LinkId, peer: Peer, now: Moment) {
        self.admission.open(link, peer, now, &mut self.out);
    }

    pub fn closed(&mut self, link: LinkId) {
        self.admission.forget(link);
        if let Some(room) = self.seated.remove(&link).and_then(|seated| self.rooms.get_mut(&seated.run)) {
            room.unlink(link);
        }
    }

    pub fn received(&mut self, link: LinkId, bytes: &[u8], now: Moment) {
        let Some(seated) = self.seated.get_mut(&link) else { return self.handle_hello(link, bytes, now) };
        if !seated.messages.allows(MESSAGE_RATE, now) {
            self.closed(link);
            return self.out.close(link);
        }
        let (run, peer) = (seated.run, seated.peer);
        match ToHost::decode(bytes) {
            Ok(message) => _ = self.in_room(run, |room, out| room.receive(link, message, now, out)),
            Err(DecodeError::Unknown) => {}
            Err(_) => self.refuse(link, peer, Refusal::Garbled),
        }
    }

    pub(super) fn refuse(&mut self, link: LinkId, peer: Peer, refusal: Refusal) {
        self.closed(link);
        self.out.notice(HostNotice::Refused { peer, refusal: refusal.clone() });
        self.out.refuse(link, refusal);
    }

    /// Call it every [`TICK`], and never faster to catch up: ticks are the seat clock.
    pub fn tick(&mut self, now: Moment) {
        let stall = now.since(std::mem::replace(&mut self.last_tick, now)).saturating_sub(2 * TICK);
        self.admission.expire(now, &mut self.out);
        self.drop_woken();
        let mut ops = self.tidy(now);
        let (can_wait, not_saving) = (self.disk.is_caught_up(), self.disk.needs_warning(now));
        let accepts = self.disk.accepts(now);
        self.in_each_room(|room, out| {
            if !stall.is_zero() {
                room.discount_stall(stall, now);
            }
            room.tick(now, not_saving, out);
            if accepts { ops.extend(room.take_save()) } else { room.forget_journal() }
        });
        self.awaited = self.save(ops).filter(|_| can_wait);
        if self.awaited.is_none() {
            self.in_each_room(|room, out| room.publish(now, out));
        }
    }

    fn save(&mut self, ops: Vec<SaveOp>) -> Option<SaveBatchId> {
        (!ops.is_empty()).then(|| {
            let batch = self.disk.next_batch();
            self.out.0.push(HostOutput::Save(batch, ops));
            batch
        })
    }

    /// Reports on every batch up to this one. `written` is false if any of them failed.
    pub fn saved(&mut self, batch: SaveBatchId, written: bool, now: Moment) {
        if !written {
            self.disk.failed(batch, now);
            return self.rooms.values_mut().for_each(Room::forget_journal);
        }
        self.disk.written(batch);
        if self.awaited.take_if(|awaited| batch >= *awaited).is_some() {
            self.in_each_room(|room, out| room.publish(now, out));
        }
    }

    /// Saves every run and says goodbye. Write the batch before sending what follows it.
    pub fn stop(mut self, stop: StopMode) -> Vec<HostOutput> {
        let mut ops = Vec::new();
        self.drop_woken();
        self.in_each_room(|room, _| ops.push(room.checkpoint(Some(stop))));
        self.save(ops);
        let bye_reason = match stop {
            StopMode::Restart => ToClient::Restarting {},
            StopMode::Close => ToClient::refused(Refusal::HostClosed),
        };
        for link in self.seated.keys().copied().chain(self.admission.links()) {
            self.out.send(link, Lane::Last, &bye_reason);
            self.out.close(link);
        }
        self.out.0
    }

    /// Reads the world of a room's current run.
    pub fn world(&self, room: &RoomName) -> Option<&World> {
        Some(&self.rooms.get(self.current.get(room)?)?.run().world)
    }

    /// Arranges a situation for a playtest. No message leads here.
    pub fn stage<T>(&mut self, room: &RoomName, arrange: impl FnOnce(&mut World) -> T) -> Option<T> {
        let mut result = None;
        self.in_room(*self.current.get(room)?, |room, _| {
            room.alter(|run| {
                result = Some(arrange(&mut run.world));
                run.log_world_events();
            });
        });
        result
    }

    fn mark(&self) -> EpochNonce {
        EpochNonce(u16::from_le_bytes(Secret::derive("restart mark", &[&self.entropy.0]).0))
    }

    pub(super) fn draw_entropy(&mut self) -> Secret<32> {
        self.entropy = Secret::derive("next entropy", &[&self.entropy.0]);
        Secret::derive("drawn entropy", &[&self.entropy.0])
    }

    /// A panic ends this room alone. Its last save stays, for the next start.
    pub(super) fn in_room<T>(&mut self, run: RunId, act: impl FnOnce(&mut Room, &mut OutputQueue) -> T) -> Option<T> {
        let room = self.rooms.get_mut(&run)?;
        let result = catch_unwind(AssertUnwindSafe(|| act(room, &mut self.out))).ok();
        if result.is_none() {
            self.out.notice(HostNotice::RoomFailed { room: room.run().room.clone() });
            room.links().for_each(|link| self.out.refuse(link, Refusal::RoomFailed));
            self.rooms.remove(&run);
            self.withheld.insert(run, Refusal::RoomFailed);
        }
        result
    }

    fn in_each_room(&mut self, mut act: impl FnMut(&mut Room, &mut OutputQueue)) {
        for run in self.rooms.keys().copied().collect::<Vec<_>>() {
            self.in_room(run, &mut act);
        }
    }

    /// Loads a run until the next tick, if it is on the shelf or has waited long enough to be.
    pub(super) fn wake(&mut self, run: RunId, now: Moment) -> Result<(), Refusal> {
        self.put_idle_to_sleep(now);
        let Some(stored) = self.dormant.get(run, now).filter(|_| !self.woken.contains(&run)) else { return Ok(()) };
        let loaded = stored.load().map_err(|cause| {
            self.out.notice(HostNotice::UnreadableSave { room: stored.summary.room.clone(), cause: cause.to_string() });
            Refusal::RoomFailed
        })?;
        self.woken.insert(run);
        self.rooms.insert(run, Room::resume(loaded, stored.idle, true, self.mark(), now));
        Ok(())
    }

    /// Makes a woken run live for good.
    pub(super) fn keep_awake(&mut self, run: RunId) {
        if self.woken.remove(&run) {
            self.dormant.remove(run);
        }
    }

    fn drop_woken(&mut self) {
        while let Some(run) = self.woken.pop_first() {
            self.rooms.remove(&run);
        }
    }

    pub(super) fn put_idle_to_sleep(&mut self, now: Moment) {
        if !self.disk.is_caught_up() {
            return;
        }
        let is_due = |room: &Room| room.is_idle() && (room.run().is_over() || room.idle_for(now) >= DORMANT_AFTER);
        for (run, room) in self.rooms.extract_if(.., |_, room| is_due(room)) {
            let (summary, checkpoint, idle) =
                (room.run().summary(), room.packed(Some(StopMode::Close)), room.idle_for(now));
            self.dormant
                .put(StoredRun { run, summary, checkpoint, journal: Vec::new(), idle, tail_in_doubt: false }, now);
        }
    }

    fn tidy(&mut self, now: Moment) -> Vec<SaveOp> {
        if now < self.tidy_at || !self.disk.is_caught_up() {
            return Vec::new();
        }
        self.tidy_at = now + TIDY_EVERY;
        self.put_idle_to_sleep(now);
        let pruned = self.dormant.prune(now);
        self.current.retain(|_, run| !pruned.contains(run));
        pruned.into_iter().map(|run| SaveOp::Delete { run }).collect()
    }
}
