//! A run in progress, with the clients that are connected to it.

mod leading;

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;

use super::journal::RunJournal;
use super::known_player::KnownPlayer;
use super::output::{HostNotice, HostOutputQueue};
use super::replay::Recording;
use super::run::{EpochNonce, RestartLoss, Run, RunChange};
use super::seat_connection::SeatConnection;
use super::sender::SenderToClient;
use super::snapshot::{DeltaBase, Snapshot};
use super::stored::{BootId, HostStopMode, RunSummary, SaveBatchId, SaveOp};
use super::succession::Leadership;
use super::token::TokenHash;
use crate::game::{GameEventKind, Input, SeatId, World};
use crate::protocol::{
    Audience, ByeReason, CrewEventKind, EncodedSnapshot, EventKind, EventSeq, Frame, Hello, HostHealth,
    INTERRUPTED_AFTER, InputPacket, Lane, LinkId, Moment, Peer, PlayerRequest, ProofId, Refusal, ReleaseCause,
    RoomSecret, Roster, SeatClaim, TICK, TerrainId, ToClient, ToHost, Token, Welcome,
};

pub(super) struct Room {
    run: Run,
    journal: RunJournal,
    connections: BTreeMap<SeatId, SeatConnection>,
    /// The newest tick that players may be shown.
    published: Option<Snapshot>,
    recording: Recording,
    /// `None` if hand-over is off.
    leadership: Option<Leadership>,
    /// Seats with a token that the next host could lack, and when each was given.
    unreplicated_seats: BTreeMap<SeatId, Moment>,
    /// The newest tick, waiting for its save.
    unpublished: Option<Snapshot>,
    /// For the watchers of a restored run, which publishes nothing until a player returns.
    restored: Option<Snapshot>,
    /// The connections whose seats had been taken away by that tick. A later loss is not saved yet, so it is not told.
    ousted: Vec<SeatId>,
    /// The last event that has been looked at for the host's log.
    noticed: EventSeq,
    /// Where each seat's player last connected from.
    peers: BTreeMap<SeatId, Peer>,
    pub audience: Option<Audience>,
    last_active: Moment,
    /// How long the run had been idle at `last_active`, if it has not ticked since it was loaded.
    idle_before: Duration,
}

/// A client that has shown its right to a seat.
pub(super) struct AdmittedClient<'a> {
    pub link: LinkId,
    pub seat: SeatId,
    pub token: Token,
    pub invite: Option<RoomSecret>,
    pub peer: Peer,
    pub has_hall: bool,
    pub hello: &'a Hello,
}

impl Room {
    /// `entry` is the number of the run's last journal entry, and `idle` the time since anyone played it.
    pub fn load(run: Run, entry: u64, idle: Duration, now: Moment) -> Self {
        let connections = run.owners().map(|(seat, owner)| {
            let away = owner.away.map(|absence| run.tick.since(absence.since)).unwrap_or_default();
            (seat, SeatConnection::new(owner.token, now, away.saturating_add(idle)))
        });
        Self {
            journal: RunJournal::after_entry(entry),
            connections: connections.collect(),
            published: None,
            recording: Recording::after(run.tick),
            leadership: None,
            unreplicated_seats: BTreeMap::new(),
            unpublished: None,
            restored: None,
            ousted: Vec::new(),
            noticed: run.log.last(),
            peers: BTreeMap::new(),
            audience: None,
            last_active: now,
            idle_before: idle,
            run,
        }
    }

    /// With `gather`, the crew meets in a lobby before play goes on.
    pub fn restart(&mut self, loss: RestartLoss, gather: bool, nonce: EpochNonce) {
        self.apply(RunChange::Restart { loss, gather, nonce });
        if loss == RestartLoss::OlderSave && !self.run.may_be_hosted_elsewhere() {
            self.branch_off_backup(nonce);
        }
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    pub fn journal_mut(&mut self) -> &mut RunJournal {
        &mut self.journal
    }

    pub fn links(&self) -> impl Iterator<Item = LinkId> {
        self.connections.values().filter_map(SeatConnection::link).chain(self.home_link())
    }

    /// The links of the seats' owners. That leaves out a link whose seat has just been taken away.
    pub fn owners_links(&self) -> impl Iterator<Item = LinkId> {
        let owned = self.connections.iter().filter(|(seat, it)| self.run.check_owner(**seat, it.token()).is_ok());
        owned.filter_map(|(_, connection)| connection.link())
    }

    pub fn players(&self) -> impl Iterator<Item = (SeatId, KnownPlayer)> {
        self.run.owners().filter_map(|(seat, owner)| {
            Some((seat, KnownPlayer::new(self.run.name_of(seat)?, owner.identity.key, self.peers.get(&seat).copied())))
        })
    }

    pub fn player_on(&self, link: LinkId) -> Option<KnownPlayer> {
        let is_on_link = |seat| self.connections.get(&seat).is_some_and(|it| it.link() == Some(link));
        self.players().find(|&(seat, _)| is_on_link(seat)).map(|(_, player)| player)
    }

    /// The address that the room counts against: that of the player who has been in it longest.
    pub fn holder(&self) -> Option<IpAddr> {
        let placed = self.players().filter(|(seat, _)| self.peers.contains_key(seat));
        placed.min_by_key(|&(seat, _)| self.run.owner(seat).map(|owner| owner.log_from))?.1.source()
    }

    /// Those of the connected players who have a network between their client and this host.
    pub fn round_trips(&self, now: Moment) -> impl Iterator<Item = Duration> {
        let is_remote = |seat| self.peers.get(&seat).is_some_and(|peer| *peer != Peer::Local);
        let measured =
            self.run.owners().filter(move |&(seat, it)| it.away.is_none() && it.client.is_installed && is_remote(seat));
        measured.filter_map(move |(seat, _)| Some(self.connections.get(&seat)?.report(seat, now).round_trip.duration()))
    }

    pub fn is_idle(&self) -> bool {
        self.journal.is_saved() && !self.run.is_ticking() && self.links().next().is_none()
    }

    pub fn idle_for(&self, now: Moment) -> Duration {
        now.since(self.last_active).saturating_add(self.idle_before)
    }

    /// Whether every player has been gone for longer than their seat was promised. Seat clocks stop in an empty
    /// room, so the seats themselves are still held.
    pub fn is_abandoned(&self, now: Moment) -> bool {
        !self.run.is_ticking() && !self.run.is_over() && self.idle_for(now) >= self.run.longest_time_left()
    }

    pub fn apply(&mut self, change: RunChange) {
        self.recording.record(&self.run, &change);
        self.leadership.iter_mut().for_each(|leadership| leadership.feed.record(&change));
        self.run.apply(&change);
        self.journal.record(change);
    }

    /// Changes the world in a way that no journal entry can describe.
    pub fn stage<T>(&mut self, change: impl FnOnce(&mut World) -> T) -> T {
        let result = change(&mut self.run.world);
        self.run.log_world_events();
        self.recording.interrupt();
        self.leadership.iter_mut().for_each(|leadership| leadership.feed.interrupt());
        self.journal.require_checkpoint();
        result
    }

    /// Gives the seat to this client's link, in place of any other.
    pub fn bind(&mut self, client: AdmittedClient, now: Moment, out: &mut HostOutputQueue) -> Result<(), Refusal> {
        let AdmittedClient { link, seat, token, invite, peer, has_hall, hello } = client;
        let &Hello { process, seq, client: traits, ousts, is_redial, .. } = hello;
        let owner = self.run.owner(seat).filter(|owner| !owner.ousted.contains(&process)).ok_or(Refusal::TakenOver)?;
        let (is_same_process, is_same_client) = (owner.process == process, owner.client == traits);
        let hash = TokenHash::of(&token);
        let connection = self.connections.entry(seat).or_insert_with(|| SeatConnection::new(hash, now, Duration::ZERO));
        let silence = connection.silence(now);
        let is_contested = !is_same_process && connection.token() == hash;
        if is_contested && is_redial && connection.is_new_process && silence < INTERRUPTED_AFTER {
            // The run has lost the play in which that process held the seat, and a later one has taken it since.
            return Err(Refusal::TakenOver);
        } else if is_contested && connection.is_newly_bound(now) && ousts != Some(owner.process) {
            out.send_and_close(link, &ToClient::AskAgain { holder: owner.process });
            return Ok(());
        } else if !is_same_process || connection.token() != hash {
            let refusal = self.run.check_owner(seat, connection.token()).err().unwrap_or(Refusal::TakenOver);
            connection.link().into_iter().for_each(|ousted| out.refuse(ousted, refusal.clone(), None));
            *connection = SeatConnection::new(hash, now, silence);
            connection.is_new_process = !is_redial;
        } else if connection.has_later_hello_than(seq) {
            out.close(link);
            return Ok(());
        } else {
            connection.link().into_iter().for_each(|replaced| out.close(replaced));
        }

        let (log, world) = (&self.run.log, &self.run.world);
        let (cursor, kept, held_terrain) = match &hello.claim {
            &SeatClaim::Return { cursor, terrain, ref epoch_ends, .. } => {
                (log.locate(cursor, epoch_ends), log.kept_of(cursor, epoch_ends), terrain)
            }
            SeatClaim::Join { .. } | SeatClaim::Recover { .. } => (log.cursor_at(owner.log_from), None, None),
        };
        let (map, terrain) = (world.map_index(), world.terrain());
        let map = held_terrain.filter(|&held| held == TerrainId::of(map, terrain)).map(|_| (map, terrain.clone()));
        let since = owner.away.map_or(self.run.tick - silence, |absence| absence.since - 2 * TICK);
        let (away, gone_since) =
            (!matches!(hello.claim, SeatClaim::Join { .. })).then(|| (silence.into(), since)).unzip();
        let voters = self.leadership.as_ref().and_then(Leadership::list).filter(|_| away.is_none()).cloned();
        let (run, has_ticket) = (self.run.id, matches!(hello.claim, SeatClaim::Return { .. }));
        let proof_secret =
            (!has_ticket || self.run.voter.is_some()).then(|| self.run.token_key.proof_secret(ProofId::of(&token)));
        let is_known =
            |ends: &Vec<_>| matches!(&hello.claim, SeatClaim::Return { epoch_ends, .. } if epoch_ends == ends);
        let epoch_ends = Some(log.latest_epoch_ends()).filter(|ends| !is_known(ends)).unwrap_or_default();
        let welcome = Welcome {
            run,
            seat,
            token,
            invite,
            cursor,
            kept,
            away,
            gone_since,
            voters,
            proof_secret,
            epoch_ends,
            has_hall,
        };
        let mut sender = SenderToClient::new(link, welcome, owner.keyed_at, map, now);
        sender.queue_wounds(self.run.wounds(seat));
        connection.bind(sender, seq, now);
        self.peers.insert(seat, peer);

        if !is_same_process {
            self.apply(RunChange::TakeOver(seat, process));
        }
        if !is_same_client {
            self.apply(RunChange::Client(seat, traits));
        }
        self.make_contact(seat, now, now, out);
        self.update(seat, now, out);
        Ok(())
    }

    fn is_away(&self, seat: SeatId) -> bool {
        self.run.owner(seat).is_some_and(|owner| owner.away.is_some())
    }

    fn make_contact(&mut self, seat: SeatId, contact: Moment, now: Moment, out: &mut HostOutputQueue) {
        let was_away = self.is_away(seat);
        let Some(connection) = self.connections.get_mut(&seat) else { return };
        let away = connection.silence(now);
        connection.touch(contact);
        if was_away {
            connection.sender_mut().into_iter().for_each(|sender| sender.queue_wounds(self.run.wounds(seat)));
            connection.go_live_from(self.published.as_ref().map_or(self.run.tick, Snapshot::tick));
            self.apply(RunChange::Back { seat, away: away.into() });
            out.notice(HostNotice::Returned { room: self.run.room.clone(), seat, away });
        }
    }

    fn lose_contact(&mut self, seat: SeatId, on_purpose: bool, now: Moment, out: &mut HostOutputQueue) {
        let is_present = self.run.owner(seat).is_some_and(|owner| owner.away.is_none());
        let Some(connection) = self.connections.get_mut(&seat).filter(|_| is_present) else { return };
        connection.discard_commands();
        // The start is rounded in the player's favour: their countdown must not outlast this one.
        let since = self.run.tick - connection.silence(now).saturating_sub(2 * TICK);
        self.apply(RunChange::Lost { seat, since, on_purpose });
        if !self.run.is_over() {
            out.notice(HostNotice::Dropped { room: self.run.room.clone(), seat, on_purpose });
        }
    }

    pub fn unlink(&mut self, link: LinkId) {
        self.connections.values_mut().for_each(|connection| connection.unlink(link));
        self.leadership.iter_mut().for_each(|leadership| _ = leadership.home_link.take_if(|home| *home == link));
    }

    pub fn receive(&mut self, link: LinkId, peer: Peer, message: ToHost, now: Moment, out: &mut HostOutputQueue) {
        if let (ToHost::Standby(report), Peer::Remote(ip), true) = (&message, peer, self.home_link() == Some(link)) {
            self.as_leader(|leader, run, journal| leader.receive(report.clone(), (None, link, ip), run, journal, now));
        }
        let Some((&seat, connection)) = self.connections.iter_mut().find(|(_, it)| it.link() == Some(link)) else {
            return;
        };
        let Ok(owner) = self.run.check_owner(seat, connection.token()) else { return };
        match message {
            ToHost::Input(input_packet) => self.hear(seat, &input_packet, now, out),
            ToHost::Ask { request, tick } => {
                if owner.away.is_none() && connection.may_ask(&request, tick, now) {
                    self.apply(RunChange::Ask(seat, request));
                }
            }
            ToHost::AskChart { from } if connection.may_ask_for_chart(now) => {
                // A gap that only the client noticed has brought it no wounds yet.
                if let Some(sender) = connection.sender_mut() {
                    sender.queue_wounds(self.run.wounds(seat));
                    sender.send_wounds(out);
                }
                out.send(link, Lane::Reliable, &ToClient::Chart(self.run.recap_chart(seat, from)));
                self.recording.hold(seat, from..=self.run.tick);
            }
            ToHost::AskReplay(request) => connection.sender_mut().into_iter().for_each(|it| it.replay.begin(&request)),
            ToHost::GotReplay {} => connection.sender_mut().into_iter().for_each(|it| it.replay.acknowledge(now)),
            ToHost::Bye(bye_reason) => {
                connection.unlink(link);
                connection.touch(now);
                out.close(link);
                match bye_reason {
                    ByeReason::Leave => self.apply(RunChange::Release(seat, ReleaseCause::Left)),
                    ByeReason::StepAway => self.lose_contact(seat, true, now, out),
                }
            }
            ToHost::Standby(report) if let Peer::Remote(ip) = peer => {
                self.as_leader(|leader, run, journal| {
                    leader.receive(report, (Some(seat), link, ip), run, journal, now)
                });
            }
            ToHost::Reach(report) => _ = self.as_leader(|leader, _, _| leader.take_reach(seat, report)),
            ToHost::Hello(_)
            | ToHost::AskChart { .. }
            | ToHost::AskHall {}
            | ToHost::Standby(_)
            | ToHost::Order(_)
            | ToHost::Locate(_)
            | ToHost::Peer(_) => {}
        }
    }

    fn hear(&mut self, seat: SeatId, input_packet: &InputPacket, now: Moment, out: &mut HostOutputQueue) {
        let was_away = self.is_away(seat);
        let Some(unheard) = self.connections.get_mut(&seat).and_then(|it| it.hear(input_packet, now)) else { return };
        let hears_us = input_packet.since_heard.duration() < INTERRUPTED_AFTER;
        if hears_us {
            self.make_contact(seat, now - input_packet.since_heard.duration(), now, out);
            let Some(connection) = self.connections.get_mut(&seat) else { return };
            connection.take_commands(input_packet, now, self.run.tick);
            // An earlier packet may have waited out the outage, and cannot say how long that was.
            let was_hiccup = !input_packet.is_catching_up && connection.has_seen_return(input_packet.ack);
            if was_hiccup && self.run.is_handing_back(seat) {
                self.apply(RunChange::Ask(seat, PlayerRequest::Autopilot(false)));
            }
        }
        // A returning player is answered now, not at the next tick.
        if was_away && (hears_us || unheard >= INTERRUPTED_AFTER) {
            self.update(seat, now, out);
        }
    }

    /// The host itself stood still for `stall`. That time does not count as any player's silence.
    pub fn discount_stall(&mut self, stall: Duration, now: Moment) {
        for (seat, _) in self.run.owners().filter(|(_, owner)| owner.away.is_none()) {
            self.connections.entry(seat).and_modify(|connection| connection.discount_stall(stall, now));
        }
    }

    /// Returns whether the run has just ended.
    pub fn tick(&mut self, now: Moment, not_saving: bool, out: &mut HostOutputQueue) -> bool {
        for seat in SeatId::all() {
            let is_welcome_held = self.is_welcome_held(seat);
            let Some(connection) = self.connections.get_mut(&seat) else { continue };
            // A client sends nothing until its welcome, so its silence means nothing while that is held back.
            if is_welcome_held && connection.link().is_some() {
                connection.touch(now);
            }
            if connection.silence(now) >= INTERRUPTED_AFTER {
                self.lose_contact(seat, false, now, out);
            }
        }
        if self.run.is_ticking() && (self.run.is_hosted_here() || self.run.is_over()) {
            (self.last_active, self.idle_before) = (now, Duration::ZERO);
            let inputs = self.inputs(now);
            self.apply(RunChange::Tick(inputs));
            self.unpublished = Some(self.snapshot(now, not_saving));
        } else if self.audience.is_some() && self.published.is_none() && self.restored.is_none() {
            self.restored = Some(self.snapshot(now, not_saving));
        }
        let ousted = self.connections.iter().filter(|(seat, it)| self.run.check_owner(**seat, it.token()).is_err());
        self.ousted = ousted.map(|(&seat, _)| seat).collect();
        self.notice_events(out)
    }

    pub fn replays_with_work(&self) -> u32 {
        let senders = self.connections.values().filter_map(SeatConnection::sender);
        senders.filter(|sender| sender.replay.has_work()).count() as u32
    }

    pub fn make_replay_scenes(&mut self, work_for_each: u32) {
        for sender in self.connections.values_mut().filter_map(SeatConnection::sender_mut) {
            sender.replay.make_scenes(&self.recording, work_for_each);
        }
    }

    fn inputs(&mut self, now: Moment) -> Vec<(SeatId, Input)> {
        let run = &self.run;
        let input = |(&seat, connection): (&SeatId, &mut SeatConnection)| {
            let is_owner = run.check_owner(seat, connection.token()).is_ok();
            if run.is_halted() || run.is_arriving(seat) || !is_owner {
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
        self.connections.iter().for_each(|(seat, connection)| played[seat.index()] = connection.played());
        let roster = Roster { succession: self.succession(), audience: self.audience.clone(), ..self.run.roster() };
        let encoded = EncodedSnapshot::new(world.as_view(), &roster, &HostHealth { seats, not_saving }, last_event);
        Snapshot {
            base: DeltaBase { tick: self.run.tick, encoded: Arc::new(encoded) },
            last_event,
            map: world.map_index(),
            terrain: world.terrain().clone(),
            played,
            deltas: Vec::new(),
        }
    }

    fn notice_events(&mut self, out: &mut HostOutputQueue) -> bool {
        if self.noticed == self.run.log.last() {
            return false;
        }
        let mut has_ended = false;
        for event in self.run.log.after(std::mem::replace(&mut self.noticed, self.run.log.last())) {
            let room = self.run.room.clone();
            match (event.what, event.who) {
                (EventKind::Crew(CrewEventKind::Released { cause, .. }), Some(who)) => {
                    out.notice(HostNotice::Released { room, seat: who.seat, cause });
                }
                (EventKind::Game(GameEventKind::RunEnded { .. }), _) => {
                    self.journal.require_checkpoint();
                    has_ended = true;
                }
                _ => {}
            }
        }
        has_ended
    }

    /// Shows the newest tick to everyone.
    pub fn publish(&mut self, now: Moment, out: &mut HostOutputQueue) {
        self.published = self.unpublished.take().or(self.published.take());
        for seat in std::mem::take(&mut self.ousted) {
            let Some(connection) = self.connections.get(&seat) else { continue };
            let Err(refusal) = self.run.check_owner(seat, connection.token()) else { continue };
            if let Some(link) = connection.link() {
                out.refuse(link, refusal, self.run.record_of(connection.token()));
            }
            self.connections.remove(&seat);
        }
        // Replicas are fed first, so that a successor has what it is shown, and both go in one packet.
        self.feed_replicas(now, out);
        for seat in SeatId::all() {
            self.update(seat, now, out);
        }
    }

    fn is_welcome_held(&self, seat: SeatId) -> bool {
        self.journal.is_seat_unsynced(seat) || self.unreplicated_seats.contains_key(&seat)
    }

    fn update(&mut self, seat: SeatId, now: Moment, out: &mut HostOutputQueue) {
        if self.is_welcome_held(seat) {
            return;
        }
        let is_away = self.is_away(seat);
        let (Some(connection), Some(snapshot)) = (self.connections.get_mut(&seat), &mut self.published) else { return };
        // Its refusal follows with the tick's save, and a welcome must not come first.
        if self.run.check_owner(seat, connection.token()).is_err() {
            return;
        }
        let header = connection.frame_header(snapshot.played[seat.index()], now);
        let Some(sender) = connection.sender_mut() else { return };
        sender.send_frame(header, snapshot, now, out);
        if !is_away {
            sender.send_story(snapshot.last_event, &self.run.log, now, out);
            self.leadership.iter().filter_map(Leadership::list).for_each(|list| sender.send_voters(list, out));
        }
    }

    pub fn last_shown_event(&self) -> EventSeq {
        self.published.as_ref().map_or(self.run.log.last(), |snapshot| snapshot.last_event)
    }

    pub fn show_to_watcher(
        &mut self,
        sender: &mut SenderToClient,
        header: Frame,
        now: Moment,
        out: &mut HostOutputQueue,
    ) {
        let Some(snapshot) = self.published.as_mut().or(self.restored.as_mut()) else { return };
        sender.send_frame(header, snapshot, now, out);
        sender.send_story(snapshot.last_event, &self.run.log, now, out);
    }

    pub fn take_write(&mut self, batch: Option<SaveBatchId>, boot: Option<&BootId>) -> Option<SaveOp> {
        self.journal.take_write(&self.run, batch, boot)
    }

    pub fn synced(&mut self, batch: SaveBatchId, now: Moment, out: &mut HostOutputQueue) {
        let seats = self.journal.synced(batch);
        self.as_leader(|leader, run, journal| leader.synced(run, journal, now));
        seats.into_iter().for_each(|seat| self.update(seat, now, out));
    }

    /// A checkpoint that nothing will follow.
    pub fn final_checkpoint(&mut self, mode: HostStopMode, boot: Option<&BootId>, now: Moment) -> (RunSummary, Bytes) {
        let summary = RunSummary { idle: self.idle_for(now).into(), ..self.run.summary() };
        (summary, self.journal.checkpoint(&self.run, Some(mode), boot))
    }
}
