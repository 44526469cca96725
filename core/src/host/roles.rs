//! A machine's changes of role in a run: from standby to host and back, by election or by its player's word.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use super::admin::AdminError;
use super::checkpoint::{REPLICA_RULES, encode_checkpoint};
use super::dormant::DormantRun;
use super::journal::RunJournal;
use super::output::{HostNotice, HostOutput};
use super::room::Room;
use super::run::{EpochNonce, HostMove, RestartLoss, Run, RunAccess, RunChange, VoterState};
use super::state::Host;
use super::stored::{HostStopMode, SaveOp, StoredRun};
use super::succession::{ElectionWin, Leadership, LeadershipContext, Promotion, Standby, StandbyContext};
use crate::game::SeatId;
use crate::protocol::{
    BranchId, FromOwnHost, HostStopPlan, LastMove, LinkId, MachineAddress, Moment, OwnHostOrder, Rate, Refusal,
    ReplicaPoint, ReplicaUpdate, RoomName, RunId, StandbyReport, Term, ToOwnHost, Voter, VoterId, VoterList, decode,
};

/// A host could send one branch after another, until the copies pushed this machine's own runs out of its save.
const COPIES_KEPT_RATE: Rate = Rate { burst: 8, one_every: Duration::from_secs(3_600) };

impl Host {
    /// Where other machines reach this one. Without it, this host neither has successors nor is one.
    pub fn set_address(&mut self, address: MachineAddress) {
        self.address = Some(address);
    }

    /// Call it as each tick begins, so that no world moves without its lease.
    pub(super) fn tick_succession(&mut self, now: Moment) {
        self.peers.expire(now);
        let is_saving = !self.saves.is_failing();
        for run in self.runs.standby_ids() {
            let Some(standby) = self.runs.standby_mut(run) else { continue };
            let is_attended = self.own_player.run() == Some(run);
            let cx = StandbyContext { address: self.address, is_saving, is_attended };
            if standby.run.is_over() || !is_attended && standby.is_spent(now) {
                self.retire(run, now);
            } else if let Some(promotion) = standby.tick(cx, now, &mut self.out) {
                self.promote(run, promotion, now);
            }
        }
        let is_on = self.config.hand_over && self.address.is_some();
        for run in self.runs.rooms_where(|room| is_on || room.run().voter.is_some()) {
            self.begin_leading(run, now);
            let own_seat = self.own_player.seat_in(run);
            let (address, is_guest) = (self.address, self.config.is_guest);
            let cx = LeadershipContext { wants_successors: is_on, address, is_guest, own_seat, is_saving };
            self.in_room(run, |room, out| room.lead(cx, now, out));
        }
        self.settle_succession(now);
    }

    fn begin_leading(&mut self, run: RunId, now: Moment) {
        if self.runs.room(run).is_none_or(|room| room.is_leading() || room.run().is_over()) {
            return;
        }
        let (stream, id) = (self.entropy.draw_number(), VoterId(self.entropy.draw_number()));
        let found = |at| VoterState::found(Voter { id, at, seat: None }, BranchId::default(), Term(1), None, Some(at));
        let founder = self.address.map(found);
        let leadership = Leadership::new(stream, BTreeMap::new(), None, now);
        self.in_room(run, |room, _| room.begin_leading(leadership, founder));
    }

    /// Acts on whatever the last message or tick has changed.
    pub(super) fn settle_succession(&mut self, now: Moment) {
        for id in self.runs.rooms_where(|room| room.must_step_down(now)) {
            let Some(room) = self.runs.take_room(id) else { continue };
            let standby = room.step_down(now, &mut self.out);
            self.out.notice(HostNotice::SteppedDown { room: standby.run.room.clone() });
            self.runs.insert_standby(standby);
        }
        self.peers.exchange(&mut self.runs, self.address, now, &mut self.out);
        self.own_player.tell(&self.runs, now, &mut self.out);
    }

    fn promote(&mut self, id: RunId, promotion: Promotion, now: Moment) {
        let Some(standby) = self.runs.take_standby(id) else { return };
        standby.links().for_each(|link| self.out.close(link));
        let Standby { mut run, journal, gather, .. } = standby;
        let Some(list) = run.voter.as_ref().map(|voter| voter.list().clone()) else { return };
        if self.config.is_guest {
            run.configure(&mut self.config);
        }
        self.adopt_admission(&run);
        self.runs.name_if_free(&run.room, id);
        let is_move = !matches!(promotion, Promotion::Resumed { .. });
        let is_unheard = matches!(promotion, Promotion::Resumed { has_heard_all: false });
        let last_move = LastMove { to: list.host.seat.and_then(|seat| run.name_of(seat)), unix_time: self.unix_time };
        run.voter.iter_mut().filter(|_| is_move).for_each(|voter| voter.note_move(last_move.clone()));
        self.has_hosted = true;
        let mut room = Room::load(run, journal.entry(), Duration::ZERO, now);
        let (stream, nonce) = (self.entropy.draw_number(), EpochNonce(self.entropy.draw_number() as u16));
        let ElectionWin { promises, last_host, was_invited: whole } = match promotion {
            Promotion::Elected(win) => win,
            Promotion::Resumed { .. } | Promotion::Chosen => ElectionWin::default(),
        };
        if is_move {
            let (seat, term) = (list.host.seat, list.version.term);
            room.apply(RunChange::Moved(HostMove { seat, term, whole, gather, nonce }));
            self.out.notice(HostNotice::TookOver { room: room.run().room.clone(), term });
        } else {
            room.restart(journal.untold_loss, gather, nonce);
            // Its players have been looking for it among the voters, which on a thin link delays their return.
            SeatId::all().for_each(|seat| room.lift_deadline(seat));
            if is_unheard && journal.untold_loss == RestartLoss::OlderSave {
                room.branch_off_backup(nonce);
            }
            self.out.notice(HostNotice::RoomOpened { room: room.run().room.clone() });
        }
        room.begin_leading(Leadership::new(stream, promises, last_host, now), None);
        self.runs.insert_room(room);
    }

    /// The copy takes no more part in the run, and stays in the save. On the first host, a player can wake it again.
    fn retire(&mut self, id: RunId, now: Moment) {
        let Some(mut standby) = self.runs.take_standby(id) else { return };
        standby.links().for_each(|link| self.out.close(link));
        let bytes = standby.journal.checkpoint(&standby.run, None, self.config.boot.as_ref());
        self.runs.unname(id);
        if standby.run.room == RoomName::default() {
            self.last_seen_host = standby.whereabouts().filter(|_| !standby.run.is_over()).map(|list| list.host);
        }
        let is_open = standby.run.is_over() || standby.run.is_home(self.address);
        let access = if is_open { Ok(standby.run.dormant_access()) } else { Err(Refusal::SetAside) };
        self.shelve(StoredRun::new(id, standby.run.summary(), bytes), access, now);
    }

    fn shelve(&mut self, stored: StoredRun, access: Result<RunAccess, Refusal>, now: Moment) {
        let StoredRun { run, summary, checkpoint: bytes, .. } = stored.clone();
        self.saves.queue(SaveOp::Checkpoint { run, summary, bytes });
        let (was_live, was_played) = (false, true);
        self.runs.insert_dormant(DormantRun {
            stored,
            access,
            since: now,
            was_live,
            was_played,
            hours: 0,
            party: None,
        });
    }

    /// Takes a message from the client in this process.
    pub fn from_own_client(&mut self, message: ToOwnHost, now: Moment) {
        match (message, self.own_player.run()) {
            (ToOwnHost::Attach { run, seat, list }, _) => self.attach(run, seat, list, now),
            (ToOwnHost::Replica(update), Some(run)) => self.take_update(run, update, now),
            (ToOwnHost::HostPlays, Some(run)) => {
                self.runs.standby_mut(run).into_iter().for_each(|it| it.hear_host(now))
            }
            (ToOwnHost::Ended(list), Some(run)) => {
                self.runs.standby_mut(run).into_iter().for_each(|it| it.await_end(&list, now))
            }
            (ToOwnHost::Detach { refusal, list }, Some(run)) => self.detach(run, refusal, list, now),
            (ToOwnHost::Order(order), Some(run)) => self.obey_player(run, order, now),
            (_, None) => {}
        }
        self.settle_succession(now);
    }

    fn detach(&mut self, run: RunId, refusal: Option<Refusal>, list: Option<Arc<VoterList>>, now: Moment) {
        self.own_player.detach();
        if let Some(list) = list.as_ref().filter(|_| refusal.is_some()) {
            // A host that was replaced may hear of it in no other way.
            self.in_room(run, |room, _| room.observe(list.branch, list.version.term));
            self.settle_succession(now);
        }
        let Some(standby) = self.runs.standby_mut(run).filter(|standby| !standby.run.is_hosted_here()) else { return };
        self.own_player.has_quit_elsewhere = refusal.is_none();
        let has_lost_seat =
            matches!(refusal, Some(Refusal::Kicked | Refusal::Banned | Refusal::Left | Refusal::Expired { .. }));
        // A player who was sent away begins no other game, so home goes on leading guests to this one.
        standby.outlasts_player = refusal.is_some_and(|it| it.sends_away()) && standby.run.is_home(self.address);
        if let Some(list) = list.filter(|list| standby.outlasts_player && !list.is_home(list.host.at)) {
            standby.hear_of_host(list);
        }
        standby.resign(has_lost_seat, now);
        if !standby.is_leaving() && !standby.outlasts_player {
            self.retire(run, now);
        }
    }

    fn attach(&mut self, run: RunId, seat: SeatId, list: Option<Arc<VoterList>>, now: Moment) {
        self.own_player.attach(run, seat);
        let Some(own) = self.address else { return };
        let Some(list) = list.filter(|list| list.host.at.key != own.key) else { return };
        self.runs.standby_ids().into_iter().filter(|&other| other != run).for_each(|other| self.retire(other, now));
        // Its player is in the run elsewhere, so a copy that is hosted or set aside here becomes a standby.
        self.in_room(run, |room, _| room.defer_to(&list));
        self.settle_succession(now);
        self.reopen_copy(run, |copy| !copy.is_over(), now);
        if let Some(standby) = self.runs.standby_mut(run) {
            standby.defer_to(&list);
            standby.subscribe(&mut self.out);
        } else if self.runs.finished(run).is_some() || self.runs.access(run).err() == Some(Refusal::UnknownRun) {
            let subscribe = StandbyReport::Subscribe { rules: REPLICA_RULES, have: None, voter: None };
            self.out.push(HostOutput::ToOwnClient(FromOwnHost::Report(subscribe)));
        }
    }

    pub(super) fn take_update(&mut self, id: RunId, update: ReplicaUpdate, now: Moment) {
        // The host may be anyone's, and what it sends is played through all the game's rules.
        if catch_unwind(AssertUnwindSafe(|| self.apply_update(id, update, now))).is_err() {
            self.runs.take_standby(id);
        }
    }

    fn apply_update(&mut self, id: RunId, update: ReplicaUpdate, now: Moment) {
        match (update, self.runs.standby_mut(id)) {
            (ReplicaUpdate::Checkpoint { point, list, run }, _) => {
                let is_usable = |run: &Run| run.id == id && run.is_consistent() && list.is_within_limits();
                if let Some(run) = decode(&run).ok().filter(is_usable) {
                    self.take_checkpoint(run, list, point, now);
                }
            }
            (update, Some(standby)) => standby.receive(update, now, &mut self.out),
            (_, None) => {}
        }
    }

    fn take_checkpoint(&mut self, mut run: Run, list: Arc<VoterList>, point: ReplicaPoint, now: Moment) {
        let id = run.id;
        // A power cut can undo a run's end on its host, which then still counts this copy among its voters.
        // But a halted host of the branch that this copy left is to hear of the end, when it asks.
        let has_outlived =
            |copy: &Run| run.is_cut_off && copy.voter.as_ref().is_some_and(|own| own.list().is_offshoot_of(&list));
        self.reopen_copy(id, |copy| copy.is_over() && !run.is_over() && !has_outlived(copy), now);
        if self.runs.room(id).is_some() || self.runs.dormant().get(id).is_some() {
            return;
        }
        let known = self.runs.standby(id).and_then(|standby| standby.run.voter.clone());
        let is_awaited_end = run.is_over() && self.runs.standby(id).is_some_and(Standby::awaits_end);
        let voter = match known {
            Some(mut voter) if voter.may_follow(&list) => {
                voter.follow(&list);
                voter
            }
            Some(voter) if voter.outranks(&list) && !is_awaited_end => {
                return self.runs.standby_mut(id).into_iter().for_each(Standby::refuse_host);
            }
            _ => VoterState::join(VoterId(self.entropy.draw_number()), list.clone()),
        };
        let has_parted = |own: &Run| own.voter.as_ref().is_some_and(|voter| voter.list().branch != list.branch);
        let has_more =
            |own: &&Run| own.has_play_missing_from(&list) || has_parted(own) && own.has_player_missing_from(&run);
        if let Some(played) = self.runs.standby(id).map(|it| &it.run).filter(has_more) {
            if !self.copies_kept.allows(COPIES_KEPT_RATE, now) {
                return;
            }
            self.keep_separately(played.clone(), now);
        }
        run.set_serial(self.runs.next_serial());
        match self.own_player.run() == Some(id) {
            true => self.runs.set_latest(run.room.clone(), id),
            false => self.runs.name_if_free(&run.room, id),
        }
        let first = || Standby::new(run.replica(), RunJournal::after_entry(0), None, now);
        let mut standby = self.runs.take_standby(id).unwrap_or_else(first);
        standby.replace(run, voter, point, now);
        self.runs.insert_standby(standby);
    }

    /// Makes a standby of a dormant run that has voters.
    fn reopen_copy(&mut self, id: RunId, is_wanted: impl Fn(&Run) -> bool, now: Moment) {
        let loaded = self.runs.dormant().get(id).and_then(|it| it.stored.load(self.config.boot.as_ref()).ok());
        if let Some(loaded) = loaded.filter(|loaded| loaded.run.voter.is_some() && is_wanted(&loaded.run)) {
            self.runs.take_dormant(id);
            self.saves.unqueue(id);
            self.runs.insert_standby(Standby::new(loaded.run, RunJournal::after_entry(loaded.entry), None, now));
        }
    }

    /// It is written in the same batch as what replaces it.
    fn keep_separately(&mut self, run: Run, now: Moment) {
        let id = RunId(u64::from(self.entropy.draw_number()) << 31 ^ u64::from(self.entropy.draw_number()));
        let run = run.into_separate(id);
        let bytes = encode_checkpoint(&run, 0, Some(HostStopMode::Close), None, RestartLoss::Nothing);
        self.out.notice(HostNotice::CopyKept { room: run.room.clone(), run: id });
        self.shelve(StoredRun::new(id, run.summary(), bytes), Err(Refusal::SetAside), now);
    }

    pub(super) fn obey_guest(&mut self, run: RunId, link: LinkId, order: OwnHostOrder, now: Moment) {
        let is_allowed = match order {
            OwnHostOrder::CarryOn => true,
            OwnHostOrder::Rejoin | OwnHostOrder::Stay => self.own_player.seat_in(run).is_none(),
            OwnHostOrder::HandOver => false,
        };
        if is_allowed && self.runs.room(run).is_some_and(|room| room.owners_links().any(|own| own == link)) {
            self.obey_player(run, order, now);
        }
    }

    fn obey_player(&mut self, run: RunId, order: OwnHostOrder, now: Moment) {
        match order {
            OwnHostOrder::CarryOn => _ = self.carry_on_with(run, now),
            OwnHostOrder::HandOver => {
                if let Err(error) = self.hand_over_run(run, None, now) {
                    self.out.push(HostOutput::ToOwnClient(FromOwnHost::CannotHandOver(error.to_string())));
                }
            }
            OwnHostOrder::Rejoin | OwnHostOrder::Stay => {
                self.in_room(run, |room, _| {
                    room.as_leader(|leader, run, journal| match leader.rival().cloned() {
                        Some(rival) if order == OwnHostOrder::Rejoin => leader.give_way(rival, run, journal),
                        Some(_) => leader.ignore_rival(),
                        None => {}
                    })
                });
            }
        }
    }

    /// Plays a room's run on without a majority. The other machines may be playing it too.
    pub fn carry_on(&mut self, room: &RoomName, now: Moment) -> Result<(), AdminError> {
        self.carry_on_with(self.run_in(room)?, now).ok_or(AdminError::NotCutOff)
    }

    fn carry_on_with(&mut self, id: RunId, now: Moment) -> Option<()> {
        let (branch, voter) = (BranchId(self.entropy.draw_number()), VoterId(self.entropy.draw_number()));
        // Two players may choose within one tick, and the second must not begin another branch.
        let halted = self.runs.room(id).filter(|room| !room.may_play(now)).map(Room::run);
        let halted = halted.filter(|run| run.is_cut_off && run.is_hosted_here());
        let run = halted.or(self.runs.standby(id).filter(|it| it.may_carry_on(now)).map(|it| &it.run))?;
        let (at, seat) = (self.address?, self.own_player.seat_in(id));
        let unlisted = Voter { id: voter, at, seat };
        let voter = run.branch_off(branch, run.voter.as_ref()?.own_entry().unwrap_or(unlisted))?;
        match self.runs.standby_mut(id) {
            Some(standby) => {
                standby.journal.set_voter(&mut standby.run, voter);
                self.promote(id, Promotion::Chosen, now);
            }
            None => _ = self.in_room(id, |room, _| room.branch_off(voter, now)),
        }
        Some(())
    }

    /// Stops a room's run for the successor in `seat`, or for the first that is ready. Returns whose seat that is.
    pub fn hand_over(&mut self, room: &RoomName, seat: Option<SeatId>, now: Moment) -> Result<SeatId, AdminError> {
        self.hand_over_run(self.run_in(room)?, seat, now)
    }

    fn hand_over_run(&mut self, run: RunId, seat: Option<SeatId>, now: Moment) -> Result<SeatId, AdminError> {
        if self.saves.is_failing() {
            return Err(AdminError::CannotSaveVote);
        }
        let is_wanted = |voter: &Voter| voter.seat.is_some() && seat.is_none_or(|seat| voter.seat == Some(seat));
        let heir = self.in_room(run, |room, _| {
            room.as_leader(|leader, run, journal| leader.hand_over(is_wanted, run, journal, now))?
        });
        heir.flatten().and_then(|heir| heir.seat).ok_or(seat.map_or(AdminError::NoSuccessor, AdminError::NotASuccessor))
    }

    /// Before an orderly stop: hands each run over if asked and able. A close lets the others' successors go.
    pub fn prepare_to_stop(&mut self, plan: HostStopPlan, now: Moment) {
        for run in self.runs.rooms_where(|_| true) {
            let is_handed_over = plan.hands_over && self.hand_over_run(run, None, now).is_ok();
            if !is_handed_over && !plan.expects_restart {
                self.in_room(run, |room, _| room.as_leader(|leader, _, _| leader.begin_close()));
            }
        }
    }

    /// Whether no run still depends on this host for its next election, or for word that there will be none.
    pub fn is_ready_to_stop(&self, plan: HostStopPlan) -> bool {
        let is_let_go = |room: &Room| match plan.expects_restart {
            true => !room.is_handing_over(),
            false => room.run().is_cut_off || !room.run().may_be_hosted_elsewhere(),
        };
        let has_just_stopped =
            |standby: &Standby| standby.whereabouts().is_none() && standby.run.was_last_hosted_here();
        plan.expects_restart && !plan.hands_over
            || self.runs.rooms().all(is_let_go)
                && !self.runs.standbys().any(|it| has_just_stopped(it) || it.is_leaving())
    }

    /// Ask it last, since a move can fail after it has begun.
    pub fn stop_mode(&self, plan: HostStopPlan) -> HostStopMode {
        let keeps_run = !plan.hands_over || self.runs.rooms().any(|room| !room.run().is_over());
        if plan.expects_restart && keeps_run { HostStopMode::Restart } else { HostStopMode::Close }
    }

    /// A guest's port is no game until a run has moved there.
    pub(super) fn is_mere_guest(&self) -> bool {
        self.config.is_guest && !self.has_hosted
    }

    /// The other machine that is known to host a room's run.
    pub fn host_of(&self, room: &RoomName) -> Option<Voter> {
        match self.runs.latest(room) {
            Some(run) => Some(self.runs.standby(run)?.whereabouts()?.host),
            None => self.last_seen_host.filter(|_| *room == RoomName::default()),
        }
    }
}
