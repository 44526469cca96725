//! A run in progress, with the clients that are connected to it.

use std::collections::BTreeMap;
use std::time::Duration;

use bytes::Bytes;

use super::output::OutputQueue;
use super::run::{EpochNonce, Run, RunChange, TokenHash};
use super::save::{self, LoadedRun};
use super::seat_connection::{LastPacket, SeatConnection};
use super::sender::{ClientSender, Snapshot, SnapshotHistory};
use super::{HostNotice, SaveOp, StopMode};
use crate::game::{GameEventKind, Input, SeatId, TICKS_PER_SECOND};
use crate::protocol::{
    ByeReason, CrewEventKind, DeltaEncoding, EncodedSnapshot, EventCursor, EventKind, EventSeq, Frame, HostHealth,
    INTERRUPTED_AFTER, InputPacket, Lane, LinkId, Moment, PacketSeq, ProcessId, Refusal, ReleaseCause, RoomSecret,
    TICK, ToClient, ToHost, Token, Welcome,
};

const CHECKPOINT_EVERY_TICKS: u64 = 5 * TICKS_PER_SECOND as u64;

pub(super) struct Room {
    run: Run,
    connections: BTreeMap<SeatId, SeatConnection>,
    snapshots: SnapshotHistory,
    /// The newest tick, waiting for its save.
    unpublished: Option<Snapshot>,
    unsaved: UnsavedChanges,
    entry: u64,
    noticed: EventSeq,
    last_active: Moment,
    idle_before: Duration,
}

enum UnsavedChanges {
    Changes(Vec<RunChange>),
    /// The journal on disk cannot be continued, or should not be relied on.
    Everything,
}

/// A client that has shown its right to a seat.
pub(super) struct AdmittedClient {
    pub link: LinkId,
    pub seat: SeatId,
    pub token: Token,
    pub invite: RoomSecret,
    pub process: ProcessId,
    pub seq: PacketSeq,
    pub cursor: Option<EventCursor>,
    pub map: Option<u8>,
    pub encoding: DeltaEncoding,
    pub is_new: bool,
}

impl Room {
    pub fn new(run: Run, now: Moment) -> Self {
        Self {
            noticed: run.log.last(),
            run,
            connections: BTreeMap::new(),
            snapshots: SnapshotHistory::default(),
            unpublished: None,
            unsaved: UnsavedChanges::Everything,
            entry: 0,
            last_active: now,
            idle_before: Duration::ZERO,
        }
    }

    pub fn resume(loaded: LoadedRun, idle: Duration, gather: bool, mark: EpochNonce, now: Moment) -> Self {
        let mut room = Self { entry: loaded.entry, idle_before: idle, ..Self::new(loaded.run, now) };
        for (seat, owner) in room.run.owners() {
            let before = owner.away.map(|absence| room.run.tick.since(absence.since)).unwrap_or_default();
            room.connections.insert(seat, SeatConnection::new(owner.token, now, before + idle));
        }
        // A run that was shelved while it waited for its crew has had its restart already.
        if !(gather && loaded.whole && room.run.awaits_its_crew()) {
            room.apply(RunChange::Restart { whole: loaded.whole, gather, mark });
        }
        room
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    pub fn links(&self) -> impl Iterator<Item = LinkId> {
        self.connections.values().filter_map(|connection| Some(connection.sender.as_ref()?.link))
    }

    pub fn is_idle(&self) -> bool {
        let is_saved = matches!(&self.unsaved, UnsavedChanges::Changes(changes) if changes.is_empty());
        is_saved && !self.run.is_ticking() && self.links().next().is_none()
    }

    pub fn idle_for(&self, now: Moment) -> Duration {
        now.since(self.last_active) + self.idle_before
    }

    pub fn apply(&mut self, change: RunChange) {
        self.run.apply(&change);
        match &mut self.unsaved {
            // A token must survive even a journal that a later release cannot replay.
            _ if matches!(change, RunChange::Join(..) | RunChange::Rekey(..)) => {
                self.unsaved = UnsavedChanges::Everything
            }
            UnsavedChanges::Changes(changes) => changes.push(change),
            UnsavedChanges::Everything => {}
        }
    }

    /// Changes the run outside the journal.
    pub fn alter(&mut self, change: impl FnOnce(&mut Run)) {
        change(&mut self.run);
        self.unsaved = UnsavedChanges::Everything;
    }

    pub fn bind(&mut self, client: AdmittedClient, now: Moment, out: &mut OutputQueue) -> Result<(), Refusal> {
        let AdmittedClient { link, seat, token, invite, process, seq, encoding, .. } = client;
        let owner = self.run.owner(seat).filter(|owner| !owner.ousted.contains(&process)).ok_or(Refusal::TakenOver)?;
        let (keyed_at, is_same_process) = (owner.keyed_at, owner.process == process);
        let log = &self.run.log;
        let cursor = client.cursor.map_or(log.cursor_at(owner.log_from), |claimed| log.locate(claimed));
        let kept = client.cursor.and_then(|claimed| log.kept_of(claimed));
        let hash = TokenHash::of(&token);
        let mut connection =
            self.connections.remove(&seat).unwrap_or_else(|| SeatConnection::new(hash, now, Duration::ZERO));
        if is_same_process && connection.token == hash {
            if seq <= connection.hello {
                self.connections.insert(seat, connection);
                out.close(link);
                return Ok(());
            }
            connection.sender.iter().for_each(|replaced| out.close(replaced.link));
        } else {
            let refusal = self.run.seat_of(connection.token).err().unwrap_or(Refusal::TakenOver);
            connection.sender.iter().for_each(|ousted| out.refuse(ousted.link, refusal.clone()));
            connection = SeatConnection::new(hash, now, connection.silence(now));
        }
        if !is_same_process {
            self.apply(RunChange::TakeOver(seat, process));
        }
        let away = (!client.is_new).then(|| connection.silence(now).into());
        let welcome = Welcome { run: self.run.id, seat, token, invite, cursor, kept, away, encoding };
        connection.sender = Some(ClientSender::new(link, welcome, keyed_at, client.map));
        (connection.hello, connection.heard) = (seq, LastPacket { seq, at: now });
        self.connections.insert(seat, connection);
        self.make_contact(seat, now, now, out);
        self.update(seat, now, out);
        Ok(())
    }

    fn is_away(&self, seat: SeatId) -> bool {
        self.run.owner(seat).is_some_and(|owner| owner.away.is_some())
    }

    fn make_contact(&mut self, seat: SeatId, contact: Moment, now: Moment, out: &mut OutputQueue) {
        let was_away = self.is_away(seat);
        let Some(connection) = self.connections.get_mut(&seat) else { return };
        let away = connection.silence(now);
        connection.touch(contact);
        if was_away {
            connection.live_from = self.snapshots.newest().map_or(self.run.tick, |newest| newest.tick);
            self.apply(RunChange::Back { seat, away: away.into() });
            out.notice(HostNotice::Returned { room: self.run.room.clone(), seat, away });
        }
    }

    fn lose_contact(&mut self, seat: SeatId, on_purpose: bool, now: Moment, out: &mut OutputQueue) {
        let is_present = self.run.owner(seat).is_some_and(|owner| owner.away.is_none());
        let Some(connection) = self.connections.get_mut(&seat).filter(|_| is_present) else { return };
        connection.discard_commands();
        // Rounded in the player's favour: their countdown must not outlast this one.
        let since = self.run.tick - connection.silence(now).saturating_sub(2 * TICK);
        self.apply(RunChange::Lost { seat, since, on_purpose });
        if !self.run.is_over() {
            out.notice(HostNotice::Dropped { room: self.run.room.clone(), seat, on_purpose });
        }
    }

    pub fn unlink(&mut self, link: LinkId) {
        for connection in self.connections.values_mut() {
            connection.sender.take_if(|sender| sender.link == link);
        }
    }

    pub fn receive(&mut self, link: LinkId, message: ToHost, now: Moment, out: &mut OutputQueue) {
        let bound = |(_, connection): &(_, &mut SeatConnection)| {
            connection.sender.as_ref().is_some_and(|sender| sender.link == link)
        };
        let Some((&seat, connection)) = self.connections.iter_mut().find(bound) else { return };
        let Some(owner) = self.run.owner(seat).filter(|owner| owner.token == connection.token) else { return };
        match message {
            ToHost::Input(input_packet) => self.hear(seat, &input_packet, now, out),
            ToHost::Ask { request, tick } => {
                if owner.away.is_none() && tick >= connection.live_from && connection.may_ask(Some(&request), now) {
                    self.apply(RunChange::Ask(seat, request));
                }
            }
            ToHost::AskChart { from } if connection.may_ask(None, now) => {
                out.send(link, Lane::Reliable, &ToClient::Chart(self.run.strip(seat, from)));
            }
            ToHost::Bye(bye_reason) => {
                connection.sender = None;
                connection.touch(now);
                out.close(link);
                match bye_reason {
                    ByeReason::Leave => self.apply(RunChange::Release(seat, ReleaseCause::Left)),
                    ByeReason::StepAway => self.lose_contact(seat, true, now, out),
                }
            }
            ToHost::Hello(_) | ToHost::AskChart { .. } => {}
        }
    }

    fn hear(&mut self, seat: SeatId, input_packet: &InputPacket, now: Moment, out: &mut OutputQueue) {
        let was_away = self.is_away(seat);
        let Some(connection) =
            self.connections.get_mut(&seat).filter(|connection| input_packet.seq > connection.heard.seq)
        else {
            return;
        };
        let was_unheard = now.since(connection.heard.at) >= INTERRUPTED_AFTER;
        connection.heard = LastPacket { seq: input_packet.seq, at: now };
        connection.sender.iter_mut().for_each(|sender| sender.acknowledge(input_packet.ack, now));
        let hears_us = input_packet.since_heard.duration() < INTERRUPTED_AFTER;
        if hears_us {
            self.make_contact(seat, now - input_packet.since_heard.duration(), now, out);
            self.connections
                .entry(seat)
                .and_modify(|connection| connection.take_commands(input_packet, now, self.run.tick));
        }
        // A returner is answered now, not at the next tick.
        if was_away && (hears_us || was_unheard) {
            self.update(seat, now, out);
        }
    }

    /// The host itself stood still, which is nobody's silence.
    pub fn discount_stall(&mut self, stall: Duration, now: Moment) {
        for (seat, _) in self.run.owners().filter(|(_, owner)| owner.away.is_none()) {
            self.connections
                .entry(seat)
                .and_modify(|connection| connection.contact = now.min(connection.contact + stall));
        }
    }

    pub fn tick(&mut self, now: Moment, not_saving: bool, out: &mut OutputQueue) {
        for seat in SeatId::all() {
            if self.connections.get(&seat).is_some_and(|connection| connection.silence(now) >= INTERRUPTED_AFTER) {
                self.lose_contact(seat, false, now, out);
            }
        }
        if self.run.is_ticking() {
            (self.last_active, self.idle_before) = (now, Duration::ZERO);
            let inputs = self.inputs(now);
            self.apply(RunChange::Tick(inputs));
            self.unpublished = Some(self.snapshot(now, not_saving));
        }
        self.notice_events(out);
    }

    fn inputs(&mut self, now: Moment) -> Vec<(SeatId, Input)> {
        let run = &self.run;
        let input = |(&seat, connection): (&SeatId, &mut SeatConnection)| {
            if run.is_halted() || run.owner(seat).is_none_or(|owner| owner.token != connection.token) {
                connection.discard_commands();
            }
            let input = connection.next_input(now, run.world.can_step(seat));
            (input != Input::default()).then_some((seat, input))
        };
        self.connections.iter_mut().filter_map(input).collect()
    }

    fn snapshot(&self, now: Moment, not_saving: bool) -> Snapshot {
        let (world, last_event) = (&self.run.world, self.run.log.last());
        let seats = self.connections.iter().map(|(&seat, connection)| connection.report(seat, now)).collect();
        let mut played = [Default::default(); _];
        self.connections.iter().for_each(|(seat, connection)| played[seat.index()] = connection.played);
        Snapshot {
            tick: self.run.tick,
            encoded: EncodedSnapshot::new(
                &world.view(),
                &self.run.roster(),
                &HostHealth { seats, not_saving },
                last_event,
            ),
            last_event,
            map: world.map_index(),
            terrain: world.terrain().clone(),
            played,
        }
    }

    fn notice_events(&mut self, out: &mut OutputQueue) {
        if self.noticed == self.run.log.last() {
            return;
        }
        for event in self.run.log.after(std::mem::replace(&mut self.noticed, self.run.log.last())) {
            let room = self.run.room.clone();
            match (event.what, event.who) {
                (EventKind::Crew(CrewEventKind::Released { cause, .. }), Some(who)) => {
                    out.notice(HostNotice::Released { room, seat: who.seat, cause });
                }
                (EventKind::Game(GameEventKind::RunEnded { outcome }), _) => {
                    self.unsaved = UnsavedChanges::Everything;
                    out.notice(HostNotice::RunEnded { room, outcome });
                }
                _ => {}
            }
        }
    }

    /// Shows the newest tick to everyone in contact, and a beacon to the rest.
    pub fn publish(&mut self, now: Moment, out: &mut OutputQueue) {
        if let Some(snapshot) = self.unpublished.take() {
            let oldest_base =
                self.connections.values().filter_map(|connection| connection.sender.as_ref()?.base()).min();
            self.snapshots.push(snapshot, oldest_base);
        }
        self.connections.retain(|_, connection| {
            let Err(refusal) = self.run.seat_of(connection.token) else { return true };
            connection.sender.iter().for_each(|sender| out.refuse(sender.link, refusal.clone()));
            false
        });
        for seat in SeatId::all() {
            self.update(seat, now, out);
        }
    }

    fn update(&mut self, seat: SeatId, now: Moment, out: &mut OutputQueue) {
        let is_away = self.is_away(seat);
        let Some(SeatConnection { sender: Some(sender), heard, played, .. }) = self.connections.get_mut(&seat) else {
            return;
        };
        // The edition may date from the seat's previous client, whose orders had other numbers.
        let played = self.snapshots.newest().map(|newest| newest.played[seat.index()].min(*played)).unwrap_or_default();
        let held = now.since(heard.at).into();
        let header = Frame { echo: heard.seq, held, played, tick: None, base_age: None, edits: Bytes::new() };
        if is_away {
            sender.beacon(header, now, out);
        } else {
            sender.update(header, &mut self.snapshots, &self.run.log, now, out);
        }
    }

    pub fn forget_journal(&mut self) {
        self.unsaved = UnsavedChanges::Everything;
    }

    /// What the disk lacks.
    pub fn take_save(&mut self) -> Option<SaveOp> {
        let UnsavedChanges::Changes(changes) = &mut self.unsaved else { return Some(self.checkpoint(None)) };
        if changes.is_empty() {
            return None;
        }
        self.entry = self.entry.wrapping_add(1);
        // Offset by the run's id, so that rooms do not all checkpoint in the same tick.
        if self.entry.wrapping_add(self.run.id.0).is_multiple_of(CHECKPOINT_EVERY_TICKS) {
            return Some(self.checkpoint(None));
        }
        let bytes = save::journal_entry(self.entry, changes);
        changes.clear();
        Some(SaveOp::Journal { run: self.run.id, bytes })
    }

    pub fn checkpoint(&mut self, stop: Option<StopMode>) -> SaveOp {
        self.unsaved = UnsavedChanges::Changes(Vec::new());
        // Skipping a number keeps what follows from fitting the old journal, should this write fail.
        self.entry = self.entry.wrapping_add(1);
        SaveOp::Checkpoint { run: self.run.id, summary: self.run.summary(), bytes: self.packed(stop) }
    }

    pub fn packed(&self, stop: Option<StopMode>) -> Bytes {
        save::checkpoint(&self.run, self.entry, stop)
    }
}
