//! When the world moves: ready checks, pauses, count-ins and restarts.

use std::time::Duration;

use super::change::HostingPlace;
use super::seat::{ControlMode, Seat, SeatOwner};
use super::state::Run;
use crate::game::{Phase, SeatId};
use crate::protocol::{AbsencePolicy, BARRIER_WAITS, COUNT_IN, HaltReason, Millis, SHORTEST_CAMP};

/// How long a pause lasts once half of the players are ready, so that one who has walked off cannot hold it for ever.
const PAUSE_WAITS: Duration = Duration::from_secs(180);

impl Run {
    pub(super) fn update_halt(&mut self) {
        self.watch_for_camp();
        if self.halt == Some(HaltReason::Gathering) || matches!(self.world.phase(), Phase::Lobby | Phase::Camp) {
            self.update_ready_check();
        }
        let must_pause = self.rules.absent == AbsencePolicy::Pause && self.is_in_play() && self.awaits_someone();
        match self.halt {
            Some(HaltReason::Gathering) => {}
            _ if must_pause => self.halt = Some(HaltReason::Paused),
            Some(HaltReason::Resting) if self.may_pause_solo() => {}
            Some(HaltReason::Paused | HaltReason::Resting) => self.count_in(),
            Some(HaltReason::CountIn { until }) if self.tick < until => {}
            _ => self.halt = None,
        }
    }

    /// A "ready" that came before the camp, late from the last check or twice from a briefing, must not skip it.
    fn watch_for_camp(&mut self) {
        if self.world.phase() != Phase::Camp {
            self.camp_began = None;
        } else if self.camp_began.is_none() {
            self.camp_began = Some(self.tick);
            self.owners_mut().for_each(|owner| owner.ready = false);
        }
    }

    fn bots_need_longer(&self) -> bool {
        self.camp_began.is_some_and(|began| self.tick.since(began) < SHORTEST_CAMP)
    }

    fn may_pause_solo(&self) -> bool {
        self.is_in_play() && self.owners().count() == 1 && self.present().count() == 1
    }

    pub(super) fn set_solo_pause(&mut self, on: bool) {
        match self.halt {
            None | Some(HaltReason::CountIn { .. }) if on && self.may_pause_solo() => {
                self.halt = Some(HaltReason::Resting)
            }
            Some(HaltReason::Resting) if !on => self.halt = None,
            _ => {}
        }
    }

    pub(super) fn count_in(&mut self) {
        self.halt = self.is_in_play().then_some(HaltReason::CountIn { until: self.tick + COUNT_IN });
    }

    fn awaits_someone(&self) -> bool {
        self.owners().any(|(_, owner)| owner.is_awaited())
    }

    fn update_ready_check(&mut self) {
        let is_gathering = self.halt == Some(HaltReason::Gathering);
        let quorum = self.autostart.map(usize::from);
        let go = if let Some(quorum) = quorum.filter(|_| self.world.phase() == Phase::Lobby) {
            self.owners().count() >= quorum
        } else if is_gathering && quorum.is_some() && !self.is_paused_by_vote && !self.awaits_someone() {
            true
        } else {
            let wait = self.ready_check_wait().map(|wait| self.tick + wait);
            self.barrier_ends = wait.map(|wait| self.barrier_ends.map_or(wait, |ends| ends.min(wait)));
            self.barrier_ends.is_some_and(|ends| self.tick >= ends)
        };
        if go && !self.bots_need_longer() {
            self.pass_ready_check();
        }
    }

    /// How long the others are waited for, once enough players are ready.
    fn ready_check_wait(&self) -> Option<Duration> {
        // In a pause, a player on autopilot may be the one who has gone to the door.
        let is_ready =
            |owner: &SeatOwner| owner.ready || owner.control_mode == ControlMode::Lent && !self.is_paused_by_vote;
        let (ready, present) = (self.present().filter(|(_, owner)| is_ready(owner)).count(), self.present().count());
        let is_short = self.awaits_someone() || self.expected().next().is_some();
        match ready == present {
            _ if !self.present().any(|(_, owner)| owner.ready) => None,
            true if is_short => Some(BARRIER_WAITS),
            true => Some(Duration::ZERO),
            false => (self.is_paused_by_vote && 2 * ready >= present).then_some(PAUSE_WAITS),
        }
    }

    fn pass_ready_check(&mut self) {
        (self.barrier_ends, self.is_paused_by_vote) = (None, false);
        self.owners_mut().for_each(|owner| owner.ready = false);
        let was_gathering = self.halt == Some(HaltReason::Gathering);
        if was_gathering {
            self.start_seat_clocks();
            self.count_in();
        }
        match self.world.phase() {
            Phase::Lobby => {
                self.lobby = None;
                self.world.start();
            }
            Phase::Camp if !was_gathering => self.world.leave_camp(),
            _ => return,
        };
        self.refill_allowances();
    }

    fn refill_allowances(&mut self) {
        self.refilled_at = self.tick;
        self.seats.values_mut().for_each(Seat::refill_allowance);
    }

    fn start_seat_clocks(&mut self) {
        let (now, rules, is_counted) = (self.tick, self.rules, self.place != HostingPlace::Away);
        for owner in self.owners_mut() {
            let deadline = is_counted.then(|| now + owner.allowance(&rules));
            if let Some(absence) = &mut owner.away {
                (absence.since, absence.deadline, owner.awaited_for) = (now, deadline, None);
            }
        }
        // Time that a vote or the operator gave outlasts a pause.
        for (seat, left) in std::mem::take(&mut self.time_left_at_pause) {
            if let Some(absence) = self.owner_mut(seat).and_then(|owner| owner.away.as_mut()) {
                absence.deadline = absence.deadline.zip(left).map(|(plain, left)| plain.max(now + left.duration()));
            }
        }
    }

    /// Nobody is connected to a host that has just started.
    pub(super) fn restart(&mut self, whole: bool, gather: bool) {
        self.barrier_ends = None;
        for seat in SeatId::all() {
            self.lose(seat, self.tick, false);
        }
        self.owners_mut().for_each(|owner| owner.is_unseen = true);
        if !whole {
            self.renew_deadlines();
        }
        if gather {
            self.gather();
        } else if self.halt != Some(HaltReason::Gathering) {
            self.count_in();
        }
    }

    /// In the play that was lost, a player may have returned or a new map begun. Their client would then be counting
    /// down from a full allowance, so every seat gets one.
    fn renew_deadlines(&mut self) {
        let (now, rules) = (self.tick, self.rules);
        self.refill_allowances();
        for owner in self.owners_mut() {
            let full = now + owner.allowance(&rules);
            if let Some(absence) = &mut owner.away {
                absence.deadline = absence.deadline.map(|deadline| deadline.max(full));
            }
        }
    }

    /// The crew gathers as it does for a saved run, so a laptop that sleeps through dinner keeps its seat.
    pub(super) fn pause_by_vote(&mut self) {
        let absences = self.owners().filter_map(|(seat, owner)| Some((seat, owner.away?)));
        let counted = absences.filter(|_| self.place != HostingPlace::Away);
        self.time_left_at_pause =
            counted.map(|(seat, away)| (seat, away.time_left(self.tick).map(Millis::from))).collect();
        self.gather();
        (self.barrier_ends, self.is_paused_by_vote) = (None, true);
    }

    fn gather(&mut self) {
        self.halt = (!self.is_over()).then_some(HaltReason::Gathering);
        self.open_votes.clear();
        for seat in SeatId::all() {
            self.charge_absence(seat);
        }
        for owner in self.owners_mut() {
            owner.ready = false;
            if let Some(absence) = &mut owner.away {
                absence.deadline = None;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::StagedWorldChange;
    use crate::host::HostConfig;
    use crate::host::run::{NewPlayer, RunChange};
    use crate::host::token::TokenHash;
    use crate::protocol::{Name, PlayerRequest, ProcessId, Secret};

    fn join(run: &mut Run, number: u8) -> SeatId {
        let (seat, token) = (run.seat_for_newcomer(None).unwrap(), TokenHash::of(&Secret([number; _])));
        let (name, (class, opener, client, last_token)) = (Name::new("Ana"), Default::default());
        let player = NewPlayer { token, process: ProcessId(0), name, class, opener, client, last_token };
        run.apply(&RunChange::Join(seat, player));
        seat
    }

    fn world_moves(run: &mut Run) -> bool {
        let before = run.world.view().progress.now;
        (0..100).for_each(|_| run.apply(&RunChange::Tick(Vec::new())));
        run.world.view().progress.now > before
    }

    #[test]
    fn a_camp_that_only_bots_prolong_shows_no_wait_for_a_player() {
        let config = HostConfig { autostart: Some(1), ..HostConfig::new(Secret([0; 32])) };
        let mut run = Run::new(Default::default(), Default::default(), &config, Secret([0; 32]));
        let (ana, tick) = (join(&mut run, 1), RunChange::Tick(Vec::new()));
        assert!(world_moves(&mut run));
        run.world.stage(&StagedWorldChange::JumpToCamp).unwrap();
        [tick.clone(), RunChange::Ask(ana, PlayerRequest::Ready(true)), tick].iter().for_each(|it| run.apply(it));
        assert_eq!((run.world.phase(), run.roster().barrier_ends), (Phase::Camp, None));
    }

    #[test]
    fn only_a_lone_player_can_pause() {
        let config = HostConfig { autostart: Some(1), ..HostConfig::new(Secret([0; 32])) };
        let mut run = Run::new(Default::default(), Default::default(), &config, Secret([0; 32]));
        let ana = join(&mut run, 1);
        assert!(world_moves(&mut run));
        for on in [true, false, true] {
            run.apply(&RunChange::Ask(ana, PlayerRequest::Pause(on)));
            assert_eq!(world_moves(&mut run), !on);
        }
        join(&mut run, 2);
        assert!(world_moves(&mut run));
        run.apply(&RunChange::Ask(ana, PlayerRequest::Pause(true)));
        assert!(world_moves(&mut run));
    }
}
