//! The host's state, the events that it takes in, and its cycle of tick, save and publish.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use super::admission::Admission;
use super::config::{HostConfig, SshPolicy};
use super::entropy::EntropySource;
use super::hash_queue::HashQueue;
use super::invites::RoomInvites;
use super::journal::RunJournal;
use super::locality::LocalNetwork;
use super::output::{HostNotice, HostOutput, HostOutputQueue};
use super::own_player::OwnPlayer;
use super::peer_links::PeerLinks;
use super::replay;
use super::results::{DailyBoard, RunResult};
use super::room::Room;
use super::room_openers::RoomOpeners;
use super::run::{Run, RunChange};
use super::run_table::RunTable;
use super::sanctions::{SanctionKind, Sanctions};
use super::save_progress::SaveProgress;
use super::stored::{HostStopMode, SaveBatchId, SaveOp};
use super::succession::Standby;
use super::visitors::Visitors;
use crate::game::World;
use crate::protocol::{
    Fingerprint, Lane, LinkId, MachineAddress, Moment, Peer, PlayerRequest, Rate, RateLimiter, Refusal, RoomName,
    RunId, SeatRecord, Secret, TICK, ToClient, ToHost, UtcDate, Voter,
};

const TIDY_EVERY: Duration = Duration::from_secs(1);
/// A link that sends more is closed. The rate is ten times a client's, and the burst is all that a client can have
/// sent before its link times out, which TCP may deliver at once after an outage.
pub(super) const MESSAGE_RATE: Rate = Rate { burst: 4_000, one_every: Duration::from_millis(5) };

/// The whole host, as a state machine. Each part keeps its own state, and the host passes news between them.
pub struct Host {
    pub(super) config: HostConfig,
    pub(super) runs: RunTable,
    pub(super) admission: Admission,
    pub(super) invites: RoomInvites,
    pub(super) visitors: Visitors,
    pub(super) sanctions: Sanctions,
    pub(super) openers: RoomOpeners,
    pub(super) board: DailyBoard,
    pub(super) hashes: HashQueue,
    pub(super) saves: SaveProgress,
    pub(super) peers: PeerLinks,
    pub(super) own_player: OwnPlayer,
    pub(super) entropy: EntropySource,
    pub(super) out: HostOutputQueue,
    /// Where other machines reach this one.
    pub(super) address: Option<MachineAddress>,
    /// Whether a run has been played here since the start, which makes a guest's host an ordinary one.
    pub(super) has_hosted: bool,
    /// Restored runs whose tickets expect another host key.
    pub(super) other_keys: Vec<(RunId, Fingerprint)>,
    pub(super) copies_kept: RateLimiter,
    pub(super) unix_time: u64,
    /// Where the default room's run was when this machine last let its copy go.
    pub(super) last_seen_host: Option<Voter>,
    seated: BTreeMap<LinkId, SeatedLink>,
    /// The newest tick is published once this batch is written.
    publish_after: Option<SaveBatchId>,
    last_tick: Moment,
    tidy_at: Moment,
}

/// A link whose client has a seat, or whose machine stands by without one.
struct SeatedLink {
    run: RunId,
    peer: Peer,
    messages: RateLimiter,
}

impl Host {
    /// `entropy` must be fresh at each start: run ids, seeds and tokens follow from it.
    pub fn new(config: HostConfig, entropy: Secret<32>) -> Self {
        Self {
            invites: RoomInvites::new(config.invite_key),
            config,
            runs: RunTable::default(),
            admission: Admission::default(),
            visitors: Visitors::default(),
            sanctions: Sanctions::default(),
            openers: RoomOpeners::default(),
            board: DailyBoard::default(),
            hashes: HashQueue::default(),
            saves: SaveProgress::default(),
            peers: PeerLinks::default(),
            own_player: OwnPlayer::default(),
            entropy: EntropySource::new(entropy),
            out: HostOutputQueue::default(),
            address: None,
            has_hosted: false,
            other_keys: Vec::new(),
            copies_kept: RateLimiter::default(),
            unix_time: 0,
            last_seen_host: None,
            seated: BTreeMap::new(),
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
        self.invites.set_local_network(network)
    }

    /// Call it before `received` and `tick`. It gives a new room that day's daily seed, and dates a move.
    pub fn set_unix_time(&mut self, seconds: u64) {
        (self.unix_time, self.config.today) = (seconds, UtcDate::at(seconds));
    }

    /// It can become true when a run is restored or moves here, and then stays so.
    pub fn answers_ssh(&self) -> bool {
        self.config.ssh == SshPolicy::On
    }

    /// Lets players into this run, and its room's next, as its last host did. That host may have had a password.
    pub(super) fn adopt_admission(&mut self, run: &Run) {
        let rules = run.admission();
        if rules.needs_invite {
            self.invites.require_in(&run.room);
        }
        if rules.answers_ssh && self.config.ssh == SshPolicy::AsBefore {
            self.config.ssh = SshPolicy::On;
        }
    }

    /// Takes what can change while the host runs from `config`. Runs under way keep their rules, and nobody is dropped.
    pub fn reconfigure(&mut self, config: HostConfig) {
        let HostConfig { today, invite_key, fingerprint, hand_over, is_guest, has_player, ssh, .. } = self.config;
        let boot = self.config.boot.take();
        self.config =
            HostConfig { today, invite_key, fingerprint, boot, hand_over, is_guest, has_player, ssh, ..config };
        let closed = self.runs.rooms().filter(|room| room.run().needs_invite && !room.run().is_over());
        closed.for_each(|room| self.invites.require_in(&room.run().room));
        self.recheck_visitors(|visitor| visitor.watched().is_none());
    }

    /// The latest round trip of each player who is connected over a network.
    pub fn round_trips(&self, now: Moment) -> impl Iterator<Item = Duration> {
        self.runs.rooms().flat_map(move |room| room.round_trips(now))
    }

    pub fn outputs(&mut self) -> Vec<HostOutput> {
        self.out.0.extend(self.peers.outputs());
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
        let has_peers = self.runs.has_standbys() || !self.peers.is_idle();
        let has_strangers = !self.admission.is_empty() || !self.visitors.is_empty();
        !has_peers && !has_strangers && self.saves.is_idle() && self.runs.rooms().all(is_waiting)
    }

    pub fn is_seated(&self, link: LinkId) -> bool {
        self.seated.contains_key(&link)
    }

    pub(super) fn seat_link(&mut self, link: LinkId, run: RunId, peer: Peer) {
        self.seated.insert(link, SeatedLink { run, peer, messages: RateLimiter::default() });
    }

    pub fn opened(&mut self, link: LinkId, peer: Peer, now: Moment) {
        if link.is_call() { self.peers.opened(link, now) } else { self.admission.open(link, peer, now, &mut self.out) }
    }

    pub fn closed(&mut self, link: LinkId) {
        self.admission.forget(link);
        self.visitors.link_closed(link);
        self.peers.closed(link);
        self.runs.standbys_mut().for_each(|standby| standby.unlink(link));
        if let Some(room) = self.seated.remove(&link).and_then(|seated| self.runs.room_mut(seated.run)) {
            room.unlink(link);
        }
    }

    pub fn received(&mut self, link: LinkId, bytes: &[u8], now: Moment) {
        if link.is_call() {
            return self.take_answer(link, bytes, now);
        } else if self.visitors.has(link) {
            return self.hear_visitor(link, bytes, now);
        }
        let Some(seated) = self.seated.get_mut(&link) else { return self.handle_hello(link, bytes, now) };
        if !seated.messages.allows(MESSAGE_RATE, now) {
            self.closed(link);
            return self.out.close(link);
        }
        let (run, peer) = (seated.run, seated.peer);
        match ToHost::decode(bytes) {
            Ok(ToHost::Order(order)) => self.obey_guest(run, link, order, now),
            Ok(ToHost::Ask { request: PlayerRequest::Say(_) | PlayerRequest::Call(_), .. })
                if self.is_muted(run, link) =>
            {
                self.out.send(link, Lane::Reliable, &ToClient::Muted {});
            }
            Ok(message) => {
                let changed = self.in_room(run, |room, out| {
                    let privacy = room.run().privacy;
                    room.receive(link, peer, message, now, out);
                    (room.run().privacy != privacy).then(|| room.run().room.clone())
                });
                changed.flatten().into_iter().for_each(|room| self.renew_invite(&room));
            }
            Err(_) => self.refuse(link, peer, Refusal::Garbled),
        }
    }

    fn is_muted(&self, run: RunId, link: LinkId) -> bool {
        let player = self.runs.room(run).and_then(|room| room.player_on(link));
        player.is_some_and(|player| self.sanctions.holds(SanctionKind::Mute, &player))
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
        self.count_watchers(now);
        let (can_wait, batch) = (self.saves.is_caught_up(), self.saves.next_batch());
        let (is_failing, warns) = (self.saves.is_failing(), self.saves.warning().is_some());
        let (mut ops, boot) = (Vec::new(), self.config.boot.clone());
        let replay_work = replay::work_for_each(self.runs.rooms().map(Room::replays_with_work).sum());
        let (today, unix_time, mut results) = (self.config.today, self.unix_time, Vec::new());
        self.in_each_room(|room, out| {
            room.make_replay_scenes(replay_work);
            if !stall.is_zero() {
                room.discount_stall(stall, now);
            }
            if room.run().lacks_date(today) && room.run().is_ticking() {
                room.apply(RunChange::Date(today));
            }
            if room.tick(now, warns, out) {
                results.extend(RunResult::of(room.run(), unix_time));
            }
            ops.extend(room.take_write(batch, boot.as_ref()));
            if is_failing {
                room.journal_mut().stop_awaiting_sync();
            }
        });
        for result in results {
            self.board.add(&result, today);
            self.out.notice(HostNotice::RunEnded(result.into()));
        }
        for Standby { run, journal, .. } in self.runs.standbys_mut() {
            ops.extend(journal.take_write(run, batch, boot.as_ref()));
        }
        self.publish_after = batch.and_then(|_| self.saves.submit(ops, &mut self.out)).filter(|_| can_wait);
        self.sync();
        if self.publish_after.is_none() {
            self.publish(now);
        }
    }

    fn publish(&mut self, now: Moment) {
        self.in_each_room(|room, out| room.publish(now, out));
        self.feed_watchers(now);
    }

    fn sync(&mut self) {
        let is_awaited = self.runs.journals().any(|journal| journal.awaits_sync());
        self.saves.sync(is_awaited, &mut self.out);
    }

    /// The answer to [`HostOutput::Save`]. An error says what went wrong, for the log.
    pub fn saved(&mut self, batch: SaveBatchId, result: Result<(), String>, now: Moment) {
        if result.is_err() {
            self.runs.journals().for_each(RunJournal::write_failed);
        } else if self.publish_after.take_if(|awaited| batch >= *awaited).is_some() {
            self.publish(now);
        }
        self.saves.written(batch, result);
    }

    /// The answer to [`HostOutput::Sync`].
    pub fn synced(&mut self, batch: SaveBatchId, result: Result<(), String>, now: Moment) {
        self.saves.synced(batch, result);
        if !self.saves.is_failing() {
            self.in_each_room(|room, out| room.synced(batch, now, out));
            self.runs.standbys_mut().for_each(|standby| _ = standby.journal.synced(batch));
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
        for Standby { run, journal, .. } in self.runs.standbys_mut() {
            let bytes = journal.checkpoint(run, Some(mode), boot.as_ref());
            ops.push(SaveOp::Checkpoint { run: run.id, summary: run.summary(), bytes });
        }
        self.saves.flush(ops, &mut self.out);
        let goodbye = match mode {
            HostStopMode::Restart => ToClient::Restarting {},
            HostStopMode::Close => ToClient::refused(Refusal::HostClosed),
        };
        // A link that has yet to say hello may be a client of a run that goes on elsewhere.
        let unseated = self.admission.links().filter(|_| !self.runs.has_standbys());
        for link in self.seated.keys().copied().chain(self.visitors.links()).chain(unseated) {
            self.out.send(link, Lane::Last, &goodbye);
            self.out.close(link);
        }
        self.out.0
    }

    /// Reads the world of a room's current run.
    pub fn world(&self, room: &RoomName) -> Option<&World> {
        Some(&self.runs.room(self.runs.latest(room)?)?.run().world)
    }

    /// Lets a playtest change a room's world. No message from a client leads here.
    pub fn stage<T>(&mut self, room: &RoomName, change: impl FnOnce(&mut World) -> T) -> Option<T> {
        self.in_room(self.runs.latest(room)?, |room, _| room.stage(change))
    }

    /// A panic ends this room alone. Its last save stays, for the next start.
    pub(super) fn in_room<T>(
        &mut self,
        run: RunId,
        act: impl FnOnce(&mut Room, &mut HostOutputQueue) -> T,
    ) -> Option<T> {
        let room = self.runs.room_mut(run)?;
        let result = catch_unwind(AssertUnwindSafe(|| act(room, &mut self.out))).ok();
        if result.is_none() {
            self.out.notice(HostNotice::RoomFailed { room: room.run().room.clone() });
            room.links().for_each(|link| self.out.refuse(link, Refusal::RoomFailed, None));
            self.runs.lose(run, Refusal::RoomFailed);
        }
        result
    }

    pub(super) fn in_each_room(&mut self, mut act: impl FnMut(&mut Room, &mut HostOutputQueue)) {
        for run in self.runs.rooms_where(|_| true) {
            self.in_room(run, &mut act);
        }
    }

    fn tidy(&mut self, now: Moment) {
        if now < self.tidy_at {
            return;
        }
        self.tidy_at = now + TIDY_EVERY;
        if self.runs.count_hours(now) {
            self.save_state();
        }
        self.close_idle_runs(now);
        self.prune(now);
    }
}
