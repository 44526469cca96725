//! The player's claim on a seat: what a hello shows for it, and the ticket that keeps it.
//!
//! A list of voters is believed only on a link to a key that the last one named. So every key that sees the token is
//! vouched for, in a chain that begins with the host which issued it.

use std::sync::Arc;
use std::time::Duration;

use super::record::RunRecord;
use super::{
    ClientOutput, ClientState, CloseReason, JoinMode, JoinOptions, LinkState, MoveMode, MovedRun, PlayerCredential,
    SeatView, ShownInvite, TicketBody, TicketSeat,
};
use crate::game::{Class, Terrain};
use crate::protocol::{
    ClientTraits, EPOCH_ENDS_KEPT, EventCursor, FIRST_CONTACT_WITHIN, Fingerprint, HAND_OVER_MARGIN, HaltReason, Hello,
    HelloPurpose, MachineAddress, Moment, PacketSeq, PlayerProof, ProcessId, RecoveryCode, Refusal, RoomName,
    RoomSecret, Scene, SeatClaim, SeatRecord, Secret, TerrainId, TokenHolder, VERSION, VoterList, WaitReason, Welcome,
};

/// How long a newcomer goes on asking a host that tells them to wait.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

pub(super) struct SeatHolder {
    options: JoinOptions,
    process: ProcessId,
    started: Moment,
    ticket: TicketBody,
    /// The ticket as it was last handed out to be stored.
    stored: Option<TicketBody>,
    /// The secret comes with each welcome, so it is `None` until this process has had one.
    room_secret: Option<RoomSecret>,
    /// The room's invite, as screens show it.
    invite: Option<ShownInvite>,
    was_welcomed: bool,
    /// That of the player's character in the last view.
    class: Option<Class>,
    /// The process that the host said this one must name to take the seat over.
    ousts: Option<ProcessId>,
    /// What the host says this player had achieved, once their seat is released.
    released_record: Option<SeatRecord>,
    /// The key of the host that a newcomer's hello goes to, once that is known.
    first_host: Option<Fingerprint>,
    /// When a host last told this newcomer to wait, and why.
    wait: Option<(Moment, WaitReason)>,
    /// Where this newcomer's crew has gone.
    sent_on_to: Option<MachineAddress>,
}

impl SeatHolder {
    pub fn new(options: JoinOptions, process: ProcessId, entropy: Secret<32>, now: Moment) -> Self {
        let stored = if let JoinMode::Ticket(ticket) = &options.start { Some((**ticket).clone()) } else { None };
        let ticket = stored.clone().unwrap_or_else(|| TicketBody {
            room: options.room.clone(),
            name: options.name.clone(),
            secret: options.secret.unwrap_or_else(|| Secret::derive("join secret", &[&entropy.0])),
            seat: None,
        });
        let (room_secret, invite, released_record, first_host, wait, sent_on_to) = Default::default();
        Self {
            options,
            process,
            started: now,
            ticket,
            stored,
            room_secret,
            was_welcomed: false,
            class: None,
            ousts: None,
            invite,
            released_record,
            first_host,
            wait,
            sent_on_to,
        }
    }

    pub fn set_first_host(&mut self, key: Fingerprint) {
        self.first_host = Some(key);
    }

    pub fn note_wait(&mut self, reason: WaitReason, now: Moment) {
        self.wait = Some((now, reason));
    }

    pub fn wait_reason(&self, now: Moment) -> Option<WaitReason> {
        self.wait.filter(|&(told, _)| now.since(told) < FIRST_CONTACT_WITHIN).map(|(_, reason)| reason)
    }

    /// Whether a player of the last run, who has no seat yet, should join at this list's host instead.
    pub fn send_on(&mut self, list: &VoterList) -> bool {
        let is_elsewhere = self.options.last_run.as_ref().is_some_and(|(_, last)| last.host.at.key != list.host.at.key);
        self.sent_on_to = Some(list.host.at).filter(|_| is_elsewhere && self.held().is_none());
        self.sent_on_to.is_some()
    }

    pub fn sent_on_to(&self) -> Option<MachineAddress> {
        self.sent_on_to
    }

    /// `None` while the run is with its first host.
    pub fn moved_run(&self, now: Moment) -> Option<MovedRun> {
        let list = self.voters().filter(|list| list.is_away_from_home())?;
        let today = self.options.unix_time.saturating_add(now.since(self.started).as_secs());
        Some(MovedRun {
            at: Some(list.host.at.socket),
            player: list.last_move.as_ref().and_then(|it| it.to.clone()),
            ago: list.last_move.as_ref().map(|it| Duration::from_secs(today.saturating_sub(it.unix_time))),
        })
    }

    pub fn options(&self) -> &JoinOptions {
        &self.options
    }

    /// `None` until a host has welcomed this player.
    pub fn held(&self) -> Option<&TicketSeat> {
        self.ticket.seat.as_ref()
    }

    pub fn held_mut(&mut self) -> Option<&mut TicketSeat> {
        self.ticket.seat.as_mut()
    }

    pub fn room_secret(&self) -> Option<RoomSecret> {
        self.room_secret
    }

    pub fn set_room_secret(&mut self, secret: RoomSecret) {
        self.room_secret = Some(secret);
    }

    pub fn note_holder(&mut self, holder: ProcessId) {
        self.ousts = Some(holder);
    }

    pub fn show_invite(&mut self, invite: ShownInvite) {
        self.invite = Some(invite);
    }

    fn allowance(&self) -> Option<Duration> {
        self.held().map(|seat| seat.allowance.duration())
    }

    /// Whether a client without a view yet should go on dialling. With a ticket it does while the seat could be held.
    pub fn awaits_first_contact(&self, now: Moment) -> bool {
        let least = FIRST_CONTACT_WITHIN * if self.stored.is_some() { 3 } else { 1 };
        let least = if self.wait_reason(now).is_some() { LONGEST_WAIT } else { least };
        let margin = self.voters().map_or(Duration::ZERO, |_| HAND_OVER_MARGIN);
        now.since(self.started) < self.allowance().map_or(least, |allowance| (allowance + margin).max(least))
    }

    /// A hello may have won a seat whose welcome has not come.
    pub fn may_be_held(&self, link: &LinkState, now: Moment) -> bool {
        self.allowance().or(self.stored.as_ref().map(|_| Duration::ZERO)).is_some_and(|allowance| match link {
            LinkState::Connecting { .. } => now.since(self.started) < allowance.max(FIRST_CONTACT_WITHIN),
            LinkState::Live | LinkState::Interrupted(_) | LinkState::Reserved(_) => true,
            LinkState::Overdue(_) | LinkState::Closed(_) => false,
        })
    }

    /// `cursor` gives the last event that the client holds for a seat, and `terrain` is the map that it holds.
    pub fn hello(
        &self,
        seq: PacketSeq,
        cursor: impl FnOnce(&TicketSeat) -> EventCursor,
        terrain: Option<TerrainId>,
    ) -> Hello {
        let (TicketBody { room, name, secret, seat }, options) = (self.ticket.clone(), self.options.clone());
        let JoinOptions { class, invite, password, last_token, attended, is_installed, is_new_player, .. } = options;
        let JoinOptions { purpose, prefers_hall, .. } = options;
        let host = self.voters().map(|list| list.host.at.key);
        let may_be_unknown = !self.was_welcomed || host.is_some();
        let player = options.credential.filter(|_| may_be_unknown).and_then(|credential| match credential {
            PlayerCredential::Seed(seed) => PlayerProof::sign(&seed, host.or(self.first_host)?),
            PlayerCredential::Proof(proof) => Some(proof),
        });
        let claim = match (seat, options.start) {
            (Some(seat), _) => {
                let (cursor, TicketSeat { run, token, epoch_ends, recovered_by, .. }) = (cursor(&seat), seat);
                let (class, invite) = (self.class.or(class), self.room_secret.or(invite));
                let holder = TokenHolder { name, class, invite, recovered_by };
                SeatClaim::Return { run, token, cursor, terrain, epoch_ends, holder }
            }
            (None, JoinMode::Recover(code)) => SeatClaim::Recover { secret, code },
            (None, JoinMode::Fresh | JoinMode::Ticket(_)) => {
                SeatClaim::Join { secret, name, class, invite, password, last_token }
            }
        };
        let client = ClientTraits { attended, is_installed, deeds: self.options.deeds() };
        Hello {
            version: VERSION,
            room,
            process: self.process,
            seq,
            claim,
            client,
            player,
            is_new_player,
            purpose,
            prefers_hall,
            ousts: self.ousts,
            is_redial: self.was_welcomed,
        }
    }

    /// Returns the seat, and whether this is the first welcome that this process has had.
    pub fn welcome(&mut self, welcome: &Welcome) -> (&mut TicketSeat, bool) {
        let &Welcome { run, seat, token, invite, cursor, .. } = welcome;
        let is_first = !std::mem::replace(&mut self.was_welcomed, true);
        self.ousts = None;
        self.room_secret = invite.or(self.room_secret).or(self.options.invite);
        let voters = welcome.voters.clone().filter(|list| list.is_within_limits());
        let recovered_by = if let JoinMode::Recover(code) = &self.options.start { Some(code.clone()) } else { None };
        let new_seat = || TicketSeat { voters, recovered_by, ..TicketSeat::new(run, seat, token, cursor) };
        let held = self.ticket.seat.get_or_insert_with(new_seat);
        // A copy of the run that lacked the token may have seated it elsewhere.
        held.number = seat;
        held.proof_secret = welcome.proof_secret.or(held.proof_secret);
        if !welcome.epoch_ends.is_empty() {
            held.epoch_ends = welcome.epoch_ends.iter().take(EPOCH_ENDS_KEPT).copied().collect();
        }
        (held, is_first)
    }

    /// The host has let the player in without a seat. Their later hellos ask for the same, and no ticket is kept.
    pub fn visit(&mut self, purpose: HelloPurpose, room: RoomName, out: &mut Vec<ClientOutput>) {
        (self.options.purpose, self.options.prefers_hall, self.ticket.room) = (purpose, false, room);
        out.extend(self.stored.take().map(|_| ClientOutput::DiscardTicket));
    }

    /// True once, if the player came to play the daily mine.
    pub fn take_daily_choice(&mut self) -> bool {
        std::mem::take(&mut self.options.chooses_daily)
    }

    /// Notes in the ticket that `scene` is shown, and returns this seat's view of it. `shown` gives up the last view.
    pub fn show(
        &mut self,
        scene: Scene,
        terrain: Arc<Terrain>,
        shown: &mut Option<SeatView>,
        sent: Moment,
    ) -> Option<SeatView> {
        let seat = self.ticket.seat.as_mut()?;
        seat.allowance = scene.roster.member(seat.number)?.allowance;
        self.class = scene.view.hero(seat.number).map(|hero| hero.class);
        // Ticks in which the host was cut off are no play, so losing them undoes nothing.
        if scene.roster.halt != Some(HaltReason::CutOff) {
            seat.shown = Some(scene.tick);
        }
        let earlier = shown.take().filter(|seated| seated.seat == seat.number);
        let same_map = earlier.as_ref().filter(|seated| seated.scene.view.progress.map == scene.view.progress.map);
        let course = same_map.map_or(MoveMode::Still, |seated| seated.course);
        let recovery_code =
            earlier.map_or_else(|| RecoveryCode::of(seat.number, &seat.token).reveal(), |seated| seated.recovery_code);
        let (seat, predicted, invite) = (seat.number, scene.view.cart.pos, self.invite.clone());
        Some(SeatView { seat, scene, terrain, sent, predicted, course, recovery_code, invite })
    }

    pub fn voters(&self) -> Option<&Arc<VoterList>> {
        self.held()?.voters.as_ref()
    }

    /// Takes the list that the run's own host sent. Returns whether the list could be used.
    pub fn take_voters(&mut self, list: Arc<VoterList>) -> bool {
        let seat = self.held_mut().filter(|_| list.is_within_limits());
        seat.map(|seat| (seat.voters, seat.last_host) = (Some(list), None)).is_some()
    }

    /// Takes another machine's word for where the run is. Returns whether the list names a later host.
    pub fn follow(&mut self, list: Arc<VoterList>, accepts_other_branch: bool) -> bool {
        let is_news = self.voters().is_none_or(|known| match known.branch == list.branch {
            true => list.version.term > known.version.term,
            false => accepts_other_branch,
        });
        let last_host = self.held().and_then(|seat| seat.last_host.or(Some(seat.voters.as_ref()?.host.at)));
        let is_followed = is_news && self.take_voters(list);
        self.held_mut().filter(|_| is_followed).into_iter().for_each(|seat| seat.last_host = last_host);
        is_followed
    }

    /// Asks for the ticket to be written, if it has changed enough. `is_last` says that the client is stopping.
    pub fn store(&mut self, is_last: bool, out: &mut Vec<ClientOutput>) {
        if let Some(urgency) =
            self.ticket.write_over(self.stored.as_ref(), is_last).filter(|_| self.options.purpose.wants_seat())
        {
            self.stored = Some(self.ticket.clone());
            out.push(ClientOutput::StoreTicket(self.ticket.clone(), urgency));
        }
    }

    pub fn keep_record(&mut self, record: Option<SeatRecord>) {
        self.released_record = record;
    }

    /// The client is stopping, so its ticket is stored for the last time or discarded.
    pub fn close(&mut self, reason: &CloseReason, out: &mut Vec<ClientOutput>) {
        if self.is_voided_by(reason) {
            out.push(ClientOutput::DiscardTicket);
        } else if self.held().is_some() {
            self.store(true, out);
        }
    }

    /// Whether the ticket can never open a seat again.
    fn is_voided_by(&self, reason: &CloseReason) -> bool {
        let CloseReason::Refused(refusal) = reason else {
            return matches!(reason, CloseReason::Left | CloseReason::RunEnded);
        };
        match refusal {
            Refusal::BadToken | Refusal::Expired { .. } | Refusal::Kicked | Refusal::Left => true,
            // A window that was welcomed keeps its ticket, since a copy of that ticket may be what took the seat.
            Refusal::TakenOver => !self.was_welcomed,
            // A hello may have won a seat whose welcome never came.
            // With another version, only an earlier process's can.
            Refusal::HostClosed | Refusal::RoomFailed => false,
            Refusal::Version { .. } if matches!(self.options.start, JoinMode::Ticket(_)) => false,
            _ => self.held().is_none(),
        }
    }

    pub fn record(&self, state: &ClientState, ended_unix: u64) -> Option<RunRecord> {
        let (LinkState::Closed(reason), None) = (&state.link, &state.watch) else { return None };
        RunRecord::of(reason, state.seated.as_ref(), self.released_record.clone(), ended_unix)
    }

    pub fn options_to_join_anew(&self, state: &ClientState) -> JoinOptions {
        JoinOptions {
            purpose: HelloPurpose::Play,
            prefers_hall: self.options.prefers_hall && !self.was_welcomed,
            came_by_hall: state.has_hall || state.hall.is_some(),
            chooses_daily: false,
            muted: state.muted.clone(),
            room: self.ticket.room.clone(),
            name: self.ticket.name.clone(),
            class: self.class.or(self.options.class),
            invite: self.room_secret.or(self.options.invite),
            start: JoinMode::Fresh,
            named_host: None,
            last_token: self.held().map(|seat| seat.token).or(self.options.last_token),
            last_run: self.held().and_then(|seat| Some((seat.run, seat.voters.clone()?))),
            secret: None,
            ..self.options.clone()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::Name;

    #[test]
    fn another_version_voids_only_the_ticket_that_a_first_join_has_just_made() {
        let holder = |start| {
            let options = JoinOptions { start, ..JoinOptions::named(Name::new("Ana")) };
            SeatHolder::new(options, ProcessId(1), Secret([1; 32]), Moment::default())
        };
        let (fresh, refused) = (holder(JoinMode::Fresh), CloseReason::Refused(Refusal::Version { host: 1 }));
        assert!(fresh.is_voided_by(&refused));
        assert!(!holder(JoinMode::Ticket(fresh.ticket.into())).is_voided_by(&refused));
    }
}
