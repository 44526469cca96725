//! A run's life on a host: restored or opened, closed when idle, woken, and at last deleted.

use std::time::Duration;

use super::checkpoint::LoadedRun;
use super::config::ResumePolicy;
use super::dormant::DormantRun;
use super::journal::RunJournal;
use super::output::{HostNotice, RunClosingCause, RunDeletionCause};
use super::results::RunResult;
use super::room::Room;
use super::run::{RestartLoss, Run};
use super::state::Host;
use super::stored::{HostStopMode, RunSummary, SaveContents, SaveOp, SavedHostState, StoredRun};
use super::succession::Standby;
use crate::protocol::{Moment, Refusal, RoomName, RunId};

/// A run that nobody plays for this long is closed, and opens in a lobby when it is picked up.
const CLOSE_AFTER: Duration = Duration::from_secs(60 * 60);

impl Host {
    /// Takes in the save. Call it once, before anything else.
    pub fn restore(&mut self, SaveContents { mut runs, lost, state }: SaveContents, policy: ResumePolicy, now: Moment) {
        lost.into_iter().for_each(|run| self.runs.lose(run, Refusal::RunDamaged));
        self.notice_other_keys(&runs, &state);
        // Newcomers join the run that is restored last in each room: its latest unfinished one.
        runs.sort_by_key(|stored| (!stored.summary.finished, stored.summary.serial));
        let newest = runs.iter().map(|stored| stored.summary.serial).max();
        for stored in runs {
            let hours = state.dormant_hours.iter().find(|(run, _)| *run == stored.run).map_or(0, |&(_, hours)| hours);
            // Only a player can choose between a run that moved away long ago and a new one, and they are asked once.
            let is_offered = self.config.has_player && Some(stored.summary.serial) == newest;
            let is_stale = stored.summary.is_replica && stored.idle() >= CLOSE_AFTER && policy == ResumePolicy::All;
            let is_wanted = policy.includes(stored.run);
            self.restore_run(stored, hours, is_wanted, is_stale && !is_offered, now);
        }
        self.invites.restore(&state);
        self.sanctions.list = state.sanctions.clone();
        if self.state() != state {
            self.save_state();
        }
        self.prune(now);
    }

    fn notice_other_keys(&mut self, runs: &[StoredRun], state: &SavedHostState) {
        let other_key = |stored: &StoredRun| {
            let noted = state.other_keys.iter().find(|(run, _)| *run == stored.run).map(|&(_, key)| key);
            noted.or(state.fingerprint).filter(|&key| Some(key) != self.config.fingerprint).map(|key| (stored.run, key))
        };
        self.other_keys = runs.iter().filter(|stored| !stored.summary.finished).filter_map(other_key).collect();
        self.other_keys.sort_by_key(|&(run, _)| run);
        if !self.other_keys.is_empty() && self.config.fingerprint.is_some() {
            self.out.notice(HostNotice::OtherHostKey { runs: self.other_keys.len() });
        }
    }

    /// Stores what a run's restart cost, for a run that stays dormant. The signs of it are gone by the next start.
    fn settle(&mut self, stored: &StoredRun, loaded: &LoadedRun) -> StoredRun {
        let (run, bytes) = (stored.run, loaded.settled_checkpoint());
        let summary = RunSummary { idle: stored.idle().into(), ..loaded.run.summary() };
        self.saves.queue(SaveOp::Checkpoint { run, summary: summary.clone(), bytes: bytes.clone() });
        StoredRun::new(run, summary, bytes)
    }

    /// A stale run leaves its room free, and is woken by its own players alone.
    fn restore_run(&mut self, stored: StoredRun, hours: u32, is_wanted: bool, is_stale: bool, now: Moment) {
        self.runs.note_serial(stored.summary.serial);
        if stored.summary.is_replica && stored.summary.finished && self.config.is_guest && !is_wanted {
            // Its host has the result, and this copy was kept only for as long as its player stayed.
            return self.saves.queue(SaveOp::Delete { run: stored.run });
        }
        let loaded = self.load(&stored);
        let ended = self.unix_time.saturating_sub(stored.idle().as_secs());
        if let Some(result) = loaded.as_ref().ok().and_then(|loaded| RunResult::of(&loaded.run, ended)) {
            self.board.add(&result, self.config.today);
            self.out.notice(HostNotice::ResultFound(result.into()));
        }
        let was_played = loaded.as_ref().is_ok_and(|loaded| loaded.run.was_played());
        // A finished run is always available, so that its tickets still fetch the result.
        let is_wanted = stored.summary.finished || is_wanted;
        let is_current = is_wanted && (stored.summary.finished || !is_stale);
        if is_current && let Ok(LoadedRun { ref run, loss, .. }) = loaded {
            self.runs.set_latest(stored.summary.room.clone(), stored.run);
            let is_guests_copy = self.config.is_guest && !stored.summary.finished;
            if is_guests_copy {
                run.configure(&mut self.config);
                self.has_hosted |= !run.may_be_hosted_elsewhere();
            }
            if !stored.summary.finished && (!self.config.is_guest || run.is_hosted_here()) {
                self.adopt_admission(run);
            }
            self.announce_restored(&stored, loss);
        }
        let is_recent = !stored.summary.finished && stored.idle() < CLOSE_AFTER;
        match loaded {
            Ok(loaded) if is_current && loaded.run.may_be_hosted_elsewhere() => {
                let gather = !is_recent || loaded.stop == Some(HostStopMode::Close) && loaded.run.is_hosted_here();
                self.stand_by(loaded, gather, now);
            }
            Ok(loaded) if is_wanted && is_recent && loaded.stop != Some(HostStopMode::Close) => {
                let mut room = Room::load(loaded.run, loaded.entry, stored.idle(), now);
                room.restart(loaded.loss, false, self.entropy.restart_nonce());
                self.runs.insert_room(room);
            }
            loaded => {
                let unsettled = loaded.as_ref().ok().filter(|loaded| !loaded.is_settled && !stored.summary.finished);
                let stored = unsettled.map(|loaded| self.settle(&stored, loaded)).unwrap_or(stored);
                let access = loaded.and_then(|it| is_wanted.then(|| it.run.dormant_access()).ok_or(Refusal::SetAside));
                self.runs.insert_dormant(DormantRun {
                    stored,
                    access,
                    since: now,
                    was_live: false,
                    was_played,
                    hours,
                    party: None,
                });
            }
        }
    }

    /// The run is played here only once its other voters have had their say.
    fn stand_by(&mut self, LoadedRun { run, entry, loss, .. }: LoadedRun, gather: bool, now: Moment) {
        let mut standby = Standby::new(run, RunJournal::after_entry(entry), None, now);
        (standby.journal.untold_loss, standby.gather) = (loss, gather);
        self.runs.insert_standby(standby);
    }

    fn announce_restored(&mut self, StoredRun { run, summary, .. }: &StoredRun, loss: RestartLoss) {
        if summary.finished || summary.is_replica {
            return;
        }
        self.out.notice(HostNotice::RunRestored(summary.clone()));
        if loss != RestartLoss::Nothing {
            let is_older_save = loss == RestartLoss::OlderSave;
            self.out.notice(HostNotice::PlayMayBeLost { room: summary.room.clone(), run: *run, is_older_save });
        }
    }

    fn load(&mut self, stored: &StoredRun) -> Result<LoadedRun, Refusal> {
        stored.load(self.config.boot.as_ref()).map_err(|cause| {
            let (room, run) = (stored.summary.room.clone(), stored.run);
            self.out.notice(HostNotice::UnreadableSave { room, run, cause: cause.to_string() });
            Refusal::RunDamaged
        })
    }

    /// The unfinished run that a newcomer to this room would join, whether it is live or dormant.
    pub fn current_run(&self, room: &RoomName) -> Option<RunId> {
        self.runs.current(room)
    }

    /// Makes a run live, if it is dormant. It opens in a lobby, for its crew to gather.
    /// One that another machine may be hosting becomes a standby instead.
    pub(super) fn wake(&mut self, run: RunId, now: Moment) -> Result<(), Refusal> {
        let Some(stored) = self.runs.dormant().get(run).map(|dormant| dormant.stored.clone()) else { return Ok(()) };
        let loaded = self.load(&stored)?;
        let Some(dormant) = self.runs.take_dormant(run) else { return Ok(()) };
        if loaded.run.may_be_hosted_elsewhere() {
            self.stand_by(loaded, true, now);
        } else {
            let mut room = Room::load(loaded.run, loaded.entry, dormant.idle(now), now);
            // A run that this process closed while it was gathering has nothing new to announce.
            if !(dormant.was_live && room.run().awaits_its_crew()) {
                room.restart(loaded.loss, true, self.entropy.restart_nonce());
            }
            self.runs.insert_room(room);
        }
        self.saves.unqueue(run);
        if dormant.hours > 0 {
            self.save_state();
        }
        Ok(())
    }

    pub(super) fn open_room(&mut self, room: &RoomName, now: Moment) -> RunId {
        let (entropy, serial) = (self.entropy.draw(), self.runs.next_serial());
        let party = self.runs.last_party(room, now);
        let config = party.as_ref().map(|party| party.configure(&self.config));
        let mut run = Run::new(room.clone(), serial, config.as_ref().unwrap_or(&self.config), entropy);
        party.into_iter().for_each(|party| run.keep_seats_for(party));
        run.privacy = self.privacy_of(room);
        let id = run.id;
        self.runs.insert_room(Room::load(run, 0, Duration::ZERO, now));
        self.runs.set_latest(room.clone(), id);
        self.out.notice(HostNotice::RoomOpened { room: room.clone() });
        id
    }

    pub(super) fn close_idle_runs(&mut self, now: Moment) {
        let is_due = |room: &Room| room.is_idle() && (room.run().is_over() || room.idle_for(now) >= CLOSE_AFTER);
        let due = self.runs.rooms_where(is_due);
        due.into_iter().for_each(|run| self.close_run(run, RunClosingCause::Idle, now));
    }

    /// Saves a live run and makes it dormant. Its players keep their tickets.
    pub(super) fn close_run(&mut self, run: RunId, cause: RunClosingCause, now: Moment) {
        let Some(mut room) = self.runs.take_room(run) else { return };
        for link in room.links() {
            // Otherwise its client is merely cut off, and wakes the run when it gets through again.
            if cause == RunClosingCause::Admin {
                self.out.refuse(link, Refusal::HostClosed, None)
            } else {
                self.out.close(link)
            }
        }
        let (summary, bytes) = room.final_checkpoint(HostStopMode::Close, self.config.boot.as_ref(), now);
        if !summary.finished {
            self.out.notice(HostNotice::RunClosed { room: summary.room.clone(), run, cause });
        }
        self.saves.queue(SaveOp::Checkpoint { run, summary: summary.clone(), bytes: bytes.clone() });
        let (stored, access) = (StoredRun::new(run, summary, bytes), Ok(room.run().dormant_access()));
        let (was_played, party) = (room.run().was_played(), room.run().party());
        self.runs.insert_dormant(DormantRun {
            stored,
            access,
            since: now,
            was_live: true,
            was_played,
            hours: 0,
            party,
        });
    }

    pub(super) fn prune(&mut self, now: Moment) {
        while let Some((run, cause)) = self.runs.dormant().next_to_prune(now) {
            self.delete_run(run, cause);
        }
    }

    /// Removes a run, live or dormant, from the host and its save. False if there is no such run.
    pub(super) fn delete_run(&mut self, run: RunId, cause: RunDeletionCause) -> bool {
        let live = self.runs.take_room(run);
        live.iter().flat_map(Room::links).for_each(|link| self.out.refuse(link, Refusal::UnknownRun, None));
        let dormant = self.runs.take_dormant(run).map(|dormant| dormant.stored.summary.room);
        let copy = self.runs.take_standby(run).map(|standby| standby.run.room);
        let Some(room) = live.map(|room| room.run().room.clone()).or(dormant).or(copy) else { return false };
        self.runs.unname(run);
        self.saves.queue(SaveOp::Delete { run });
        self.out.notice(HostNotice::RunDeleted { room, run, cause });
        true
    }

    fn state(&self) -> SavedHostState {
        SavedHostState {
            fingerprint: self.config.fingerprint,
            other_keys: self.other_keys.clone(),
            dormant_hours: self.runs.dormant().hours(),
            sanctions: self.sanctions.list.clone(),
            ..self.invites.state()
        }
    }

    pub(super) fn save_state(&mut self) {
        self.saves.queue(SaveOp::State(self.state()));
    }
}
