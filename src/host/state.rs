//! The host's state, the events that it takes in, and its cycle of tick, save and publish.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use super::admission::Admission;
use super::config::HostConfig;
use super::dormant::DormantRuns;
use super::hash_queue::HashQueue;
use super::journal::RunJournal;
use super::locality::LocalNetwork;
use super::output::{HostNotice, HostOutput, HostOutputQueue};
use super::replay;
use super::room::Room;
use super::save_progress::SaveProgress;
use super::seed::UtcDate;
use super::stored::{HostStopMode, RunSerial, SaveBatchId, SaveOp};
use super::succession::{PeerCall, Standby};
use crate::game::{SeatId, World};
use crate::protocol::{
    BranchId, CallSet, Fingerprint, Lane, LinkId, MachineAddress, Moment, OwnHostStatus, Peer, Rate, RateLimiter,
    Refusal, RoomName, RoomSecret, RunId, SeatRecord, Secret, TICK, Term, ToClient, ToHost, VoterList,
};

const TIDY_EVERY: Duration = Duration::from_secs(1);
/// A link that sends more is closed. The rate is ten times a client's, and the burst is all that a client can have
/// sent before its link times out, which TCP may deliver at once after an outage.
const MESSAGE_RATE: Rate = Rate { burst: 4_000, one_every: Duration::from_millis(5) };

/// The whole host, as a state machine.
pub struct Host {
    pub(super) config: HostConfig,
    pub(super) admission: Admission,
    pub(super) local_network: LocalNetwork,
    pub(super) rooms: BTreeMap<RunId, Room>,
    /// The latest run of each room, whether live or dormant.
    pub(super) current: BTreeMap<RoomName, RunId>,
    pub(super) dormant: DormantRuns,
    pub(super) seated: BTreeMap<LinkId, SeatedLink>,
    /// Runs that are neither live nor dormant because of a fault, and what their tickets are told.
    pub(super) unavailable: BTreeMap<RunId, Refusal>,
    /// How often each room's invite has been revoked.
    pub(super) revocations: BTreeMap<RoomName, u32>,
    /// Restored runs whose tickets expect another host key.
    pub(super) other_keys: Vec<(RunId, Fingerprint)>,
    pub(super) out: HostOutputQueue,
    pub(super) last_serial: RunSerial,
    pub(super) entropy: Secret<32>,
    pub(super) hashes: HashQueue,
    pub(super) saves: SaveProgress,
    /// Copies of runs that another machine hosts, or may.
    pub(super) standbys: BTreeMap<RunId, Standby>,
    /// Whether a run has been played here since the start, which makes a guest's host an ordinary one.
    pub(super) has_hosted: bool,
    pub(super) address: Option<MachineAddress>,
    /// Each with its run, and when it was made.
    pub(super) calls: CallSet<(RunId, PeerCall, Moment)>,
    pub(super) seekers: Vec<RunSeeker>,
    /// Where the player in this process sits, and what their client was last told of this host's role.
    pub(super) own_seat: Option<(RunId, SeatId)>,
    pub(super) told_status: Option<OwnHostStatus>,
    pub(super) copies_kept: RateLimiter,
    pub(super) told_office: Option<(BranchId, Term)>,
    /// The newest tick is published once this batch is written.
    publish_after: Option<SaveBatchId>,
    last_tick: Moment,
    tidy_at: Moment,
}

/// A link whose client has a seat.
pub(super) struct SeatedLink {
    pub run: RunId,
    pub peer: Peer,
    pub messages: RateLimiter,
}

/// A client that waits for news of a later host than the one that it knows.
pub(super) struct RunSeeker {
    pub link: LinkId,
    pub run: RunId,
    pub branch: BranchId,
    pub term: Term,
    pub since: Moment,
}

impl RunSeeker {
    pub fn is_behind(&self, list: &VoterList) -> bool {
        list.branch == self.branch && list.version.term > self.term
    }
}

impl Host {
    /// `entropy` must be fresh at each start: run ids, seeds and tokens follow from it.
    pub fn new(config: HostConfig, entropy: Secret<32>) -> Self {
        Self {
            config,
            admission: Admission::default(),
            local_network: LocalNetwork::default(),
            rooms: BTreeMap::new(),
            current: BTreeMap::new(),
            dormant: DormantRuns::default(),
            seated: BTreeMap::new(),
            unavailable: BTreeMap::new(),
            revocations: BTreeMap::new(),
            other_keys: Vec::new(),
            out: HostOutputQueue::default(),
            last_serial: RunSerial::default(),
            entropy,
            hashes: HashQueue::default(),
            saves: SaveProgress::default(),
            standbys: BTreeMap::new(),
            has_hosted: false,
            address: None,
            calls: CallSet::default(),
            seekers: Vec::new(),
            own_seat: None,
            told_status: None,
            copies_kept: RateLimiter::default(),
            told_office: None,
            publish_after: None,
            last_tick: Moment::default(),
            tidy_at: Moment::default(),
        }
    }

    pub fn config(&self) -> &HostConfig {
        &self.config
    }

    /// Call it at the start and whenever the machine's addresses change. Returns whether it differs from the last.
    pub fn set_local_network(&mut self, network: LocalNetwork) -> bool {
        std::mem::replace(&mut self.local_network, network) != self.local_network
    }

    /// Call it before `received`, so that a room which a hello opens gets that day's daily seed.
    pub fn set_date(&mut self, today: UtcDate) {
        self.config.today = today;
    }

    /// What an invite to this room carries.
    pub fn room_secret(&self, room: &RoomName) -> RoomSecret {
        let revocations = self.revocations.get(room).map(|count| format!("/{count}")).unwrap_or_default();
        Secret::derive("room secret", &[&self.config.invite_key.0, format!("{room}{revocations}").as_bytes()])
    }

    pub fn outputs(&mut self) -> Vec<HostOutput> {
        self.carry_out_calls();
        self.out.0.extend(self.hashes.start_next().map(HostOutput::Hash));
        for output in &self.out.0 {
            if let HostOutput::Close(link) = output {
                self.seated.remove(link);
            }
        }
        std::mem::take(&mut self.out.0)
    }

    /// The notices among the outputs that are waiting.
    pub fn notices(&self) -> impl Iterator<Item = &HostNotice> {
        self.out.0.iter().filter_map(|output| if let HostOutput::Notice(notice) = output { Some(notice) } else { None })
    }

    /// While this holds, `tick` is needed only once an hour, to age the dormant runs.
    pub fn is_idle(&self) -> bool {
        let is_waiting = |room: &Room| room.is_idle() && !room.run().is_over();
        let has_peers = !self.standbys.is_empty() || !self.seekers.is_empty() || self.calls.purposes().next().is_some();
        !has_peers && self.admission.is_empty() && self.saves.is_idle() && self.rooms.values().all(is_waiting)
    }

    pub fn is_seated(&self, link: LinkId) -> bool {
        self.seated.contains_key(&link)
    }

    pub fn opened(&mut self, link: LinkId, peer: Peer, now: Moment) {
        if link.is_call() { self.calls.opened(link) } else { self.admission.open(link, peer, now, &mut self.out) }
    }

    pub fn closed(&mut self, link: LinkId) {
        self.admission.forget(link);
        self.calls.closed(link);
        if let Some(room) = self.seated.remove(&link).and_then(|seated| self.rooms.get_mut(&seated.run)) {
            room.unlink(link);
        }
    }

    pub fn received(&mut self, link: LinkId, bytes: &[u8], now: Moment) {
        if link.is_call() {
            return self.take_answer(link, bytes, now);
        }
        let Some(seated) = self.seated.get_mut(&link) else { return self.handle_hello(link, bytes, now) };
        if !seated.messages.allows(MESSAGE_RATE, now) {
            self.closed(link);
            return self.out.close(link);
        }
        let (run, peer) = (seated.run, seated.peer);
        match ToHost::decode(bytes) {
            Ok(message) => _ = self.in_room(run, |room, out| room.receive(link, peer, message, now, out)),
            Err(_) => self.refuse(link, peer, Refusal::Garbled),
        }
    }

    pub(super) fn refuse(&mut self, link: LinkId, peer: Peer, refusal: Refusal) {
        self.refuse_with_record(link, peer, refusal, None);
    }

    pub(super) fn refuse_with_record(
        &mut self,
        link: LinkId,
        peer: Peer,
        refusal: Refusal,
        record: Option<SeatRecord>,
    ) {
        self.closed(link);
        self.out.notice(HostNotice::Refused { peer, refusal: refusal.clone() });
        self.out.refuse(link, refusal, record);
    }

    /// Call it every [`TICK`], and never faster to catch up: seat deadlines are counted in ticks.
    pub fn tick(&mut self, now: Moment) {
        let stall = now.since(std::mem::replace(&mut self.last_tick, now)).saturating_sub(2 * TICK);
        self.admission.expire(now, &mut self.out);
        self.tidy(now);
        self.saves.tick(&mut self.out);
        self.tick_succession(now);
        let (can_wait, batch) = (self.saves.is_caught_up(), self.saves.next_batch());
        let (is_failing, warns) = (self.saves.is_failing(), self.saves.warning().is_some());
        let (mut ops, boot) = (Vec::new(), self.config.boot.clone());
        let replay_work = replay::work_for_each(self.rooms.values().map(Room::replays_with_work).sum());
        self.in_each_room(|room, out| {
            room.make_replay_scenes(replay_work);
            if !stall.is_zero() {
                room.discount_stall(stall, now);
            }
            room.tick(now, warns, out);
            match batch {
                Some(batch) => ops.extend(room.take_write(batch, boot.as_ref())),
                None => room.journal.require_checkpoint(),
            }
            if is_failing {
                room.journal.stop_awaiting_sync();
            }
        });
        for Standby { run, journal, .. } in self.standbys.values_mut() {
            match batch {
                Some(batch) => ops.extend(journal.take_write(run, batch, boot.as_ref())),
                None => journal.require_checkpoint(),
            }
        }
        self.publish_after = batch.and_then(|_| self.saves.submit(ops, &mut self.out)).filter(|_| can_wait);
        self.sync();
        if self.publish_after.is_none() {
            self.in_each_room(|room, out| room.publish(now, out));
        }
    }

    fn journals(&mut self) -> impl Iterator<Item = &mut RunJournal> {
        let hosted = self.rooms.values_mut().map(|room| &mut room.journal);
        hosted.chain(self.standbys.values_mut().map(|standby| &mut standby.journal))
    }

    fn sync(&mut self) {
        let is_awaited = self.journals().any(|journal| journal.awaits_sync());
        self.saves.sync(is_awaited, &mut self.out);
    }

    /// The answer to [`HostOutput::Save`]. An error says what went wrong, for the log.
    pub fn saved(&mut self, batch: SaveBatchId, result: Result<(), String>, now: Moment) {
        if result.is_err() {
            self.journals().for_each(RunJournal::write_failed);
        } else if self.publish_after.take_if(|awaited| batch >= *awaited).is_some() {
            self.in_each_room(|room, out| room.publish(now, out));
        }
        self.saves.written(batch, result);
    }

    /// The answer to [`HostOutput::Sync`].
    pub fn synced(&mut self, batch: SaveBatchId, result: Result<(), String>, now: Moment) {
        self.saves.synced(batch, result);
        if !self.saves.is_failing() {
            self.in_each_room(|room, out| room.synced(batch, now, out));
            self.standbys.values_mut().for_each(|standby| _ = standby.journal.synced(batch));
            self.settle_succession(now);
        }
    }

    /// Saves every run and says goodbye. Finish the save before sending what follows it.
    pub fn stop(mut self, mode: HostStopMode, now: Moment) -> Vec<HostOutput> {
        let (mut ops, boot) = (Vec::new(), self.config.boot.clone());
        self.in_each_room(|room, _| {
            let (summary, bytes) = room.final_checkpoint(mode, boot.as_ref(), now);
            ops.push(SaveOp::Checkpoint { run: room.run().id, summary, bytes });
        });
        for Standby { run, journal, .. } in self.standbys.values_mut() {
            let bytes = journal.checkpoint(run, Some(mode), boot.as_ref());
            ops.push(SaveOp::Checkpoint { run: run.id, summary: run.summary(), bytes });
        }
        self.saves.flush(ops, &mut self.out);
        let goodbye = match mode {
            HostStopMode::Restart => ToClient::Restarting {},
            HostStopMode::Close => ToClient::refused(Refusal::HostClosed),
        };
        // A link that has yet to say hello may be a client of a run that goes on elsewhere.
        let unseated = self.admission.links().filter(|_| self.standbys.is_empty());
        for link in self.seated.keys().copied().chain(unseated) {
            self.out.send(link, Lane::Last, &goodbye);
            self.out.close(link);
        }
        self.out.0
    }

    /// Reads the world of a room's current run.
    pub fn world(&self, room: &RoomName) -> Option<&World> {
        Some(&self.rooms.get(self.current.get(room)?)?.run().world)
    }

    /// Lets a playtest change a room's world. No message from a client leads here.
    pub fn stage<T>(&mut self, room: &RoomName, change: impl FnOnce(&mut World) -> T) -> Option<T> {
        self.in_room(*self.current.get(room)?, |room, _| room.stage(change))
    }

    pub(super) fn needs_invite(&self) -> bool {
        self.config.needs_invite || self.config.password.is_some()
    }

    pub(super) fn draw_entropy(&mut self) -> Secret<32> {
        self.entropy = Secret::derive("next entropy", &[&self.entropy.0]);
        Secret::derive("drawn entropy", &[&self.entropy.0])
    }

    /// A panic ends this room alone. Its last save stays, for the next start.
    pub(super) fn in_room<T>(
        &mut self,
        run: RunId,
        act: impl FnOnce(&mut Room, &mut HostOutputQueue) -> T,
    ) -> Option<T> {
        let room = self.rooms.get_mut(&run)?;
        let result = catch_unwind(AssertUnwindSafe(|| act(room, &mut self.out))).ok();
        if result.is_none() {
            self.out.notice(HostNotice::RoomFailed { room: room.run().room.clone() });
            room.links().for_each(|link| self.out.refuse(link, Refusal::RoomFailed, None));
            self.rooms.remove(&run);
            self.unavailable.insert(run, Refusal::RoomFailed);
        }
        result
    }

    pub(super) fn in_each_room(&mut self, mut act: impl FnMut(&mut Room, &mut HostOutputQueue)) {
        for run in self.rooms.keys().copied().collect::<Vec<_>>() {
            self.in_room(run, &mut act);
        }
    }

    fn tidy(&mut self, now: Moment) {
        if now < self.tidy_at {
            return;
        }
        self.tidy_at = now + TIDY_EVERY;
        if self.dormant.count_hours(now) {
            self.save_state();
        }
        self.close_idle_runs(now);
        self.prune(now);
    }
}
