//! What happens to a seat and its character while the player is away.

use std::time::Duration;

use super::change::HostingPlace;
use super::seat::{ControlMode, SeatOccupant, SeatOwner};
use super::state::Run;
use crate::game::{Control, Effect, Life, Phase, SeatId, Whereabouts};
use crate::protocol::{
    Absence, AbsencePolicy, CrewEventKind, ExpiryPolicy, HAND_OVER_MARGIN, HANDBACK_WITHIN, HaltReason,
    INTERRUPTED_AFTER, Millis, RESERVED_AFTER, ReleaseCause, TICK, Tick, WITHDRAW_AFTER,
};

impl Run {
    pub(super) fn lose(&mut self, seat: SeatId, since: Tick, on_purpose: bool) {
        let Some(owner) = self.owner(seat).filter(|owner| owner.away.is_none()) else { return };
        let is_counted = self.halt != Some(HaltReason::Gathering) && self.place != HostingPlace::Away;
        let deadline = is_counted.then(|| since + owner.allowance(&self.rules));
        let absence = Absence { since, deadline, on_purpose, awaited: true };
        self.update_owner(seat, |owner| (owner.away, owner.awaited_for) = (Some(absence), None));
        self.open_gap(seat, since);
        if on_purpose {
            self.announce_absence(seat);
        }
    }

    fn announce_absence(&mut self, seat: SeatId) {
        let Some(absence) = self.owner(seat).and_then(|owner| owner.away) else { return };
        self.update_owner(seat, |owner| owner.announced = true);
        let time_left = self.shown_absence(absence).time_left(self.tick).map(Into::into);
        let news = CrewEventKind::Dropped { on_purpose: absence.on_purpose, meanwhile: self.rules.absent, time_left };
        self.announce(news, Some(seat), None);
    }

    pub(super) fn welcome_back(&mut self, seat: SeatId, away: Millis) {
        let Some(owner) = self.owner(seat).filter(|owner| owner.away.is_some()) else { return };
        let was_long = away.duration() >= RESERVED_AFTER;
        let is_news = owner.announced || was_long;
        if was_long && !self.is_ticking() && self.halt != Some(HaltReason::Gathering) {
            self.count_in();
        }
        self.charge_absence(seat);
        let control_mode = match self.rules.absent {
            AbsencePolicy::Autopilot | AbsencePolicy::Withdraw => ControlMode::Returning(self.tick + HANDBACK_WITHIN),
            AbsencePolicy::Stand | AbsencePolicy::Pause => ControlMode::Own,
        };
        self.update_owner(seat, |owner| {
            (owner.away, owner.announced, owner.has_no_ticket, owner.is_unseen) = (None, false, false, false);
            if owner.control_mode != ControlMode::Lent {
                owner.control_mode = control_mode;
            }
        });
        if is_news {
            self.announce(CrewEventKind::Returned { away }, Some(seat), None);
        }
        if !self.is_arriving(seat) {
            self.bring_back(seat);
        }
    }

    /// Whether the autopilot still drives for a player who is back.
    pub fn is_handing_back(&self, seat: SeatId) -> bool {
        self.owner(seat)
            .is_some_and(|owner| matches!(owner.control_mode, ControlMode::Returning(end) if self.tick < end))
    }

    /// Takes an absence off a per-map allowance. Its first 0.75 s is free: the player's screen still said "live".
    pub(super) fn charge_absence(&mut self, seat: SeatId) {
        let (now, refilled_at, is_counted) = (self.tick, self.refilled_at, self.rules.grace_is_per_map());
        self.update_owner(seat, |owner| {
            if let Some(absence) = owner.away.filter(|absence| is_counted && absence.deadline.is_some()) {
                let charge = now.since(absence.since.max(refilled_at)).saturating_sub(INTERRUPTED_AFTER);
                owner.spent = (owner.spent.duration() + charge).into();
            }
        });
    }

    pub(super) fn bring_back(&mut self, seat: SeatId) {
        if !self.is_over() && self.world.hero(seat).is_some_and(|hero| hero.whereabouts != Whereabouts::OnMap) {
            self.world.reenter(seat);
        }
    }

    /// For how long the seat has been held past its deadline.
    pub fn overdue_by(&self, seat: SeatId) -> Duration {
        self.owner(seat).and_then(|owner| owner.away?.deadline).map_or(Duration::ZERO, |due| self.tick.since(due))
    }

    pub(super) fn extend(&mut self, seat: SeatId, by: Millis) {
        let (now, is_overdue) = (self.tick, !self.overdue_by(seat).is_zero());
        self.update_owner(seat, |owner| {
            if let Some(Absence { deadline: Some(deadline), awaited, .. }) = &mut owner.away {
                (*deadline, *awaited) = (now.max(*deadline) + by.duration(), *awaited || is_overdue);
            }
        });
        if is_overdue {
            self.bring_back(seat);
        }
        self.announce(CrewEventKind::SeatExtended { by }, Some(seat), None);
    }

    /// How long a seat outlasts its deadline. Where absences add up, so does what they take of this.
    pub(super) fn margin(&self, owner: &SeatOwner) -> Duration {
        let overdrawn = owner.spent.duration().saturating_sub(self.rules.grace.duration());
        if self.place == HostingPlace::Fixed { Duration::ZERO } else { HAND_OVER_MARGIN.saturating_sub(overdrawn) }
    }

    /// As the crew is shown it. A seat that has outlasted its deadline is just held.
    pub(super) fn shown_absence(&self, absence: Absence) -> Absence {
        let is_ahead = |deadline: &Tick| self.place == HostingPlace::Fixed || *deadline > self.tick;
        Absence { deadline: absence.deadline.filter(is_ahead), ..absence }
    }

    pub(super) fn watch_absences(&mut self) {
        if self.halt == Some(HaltReason::Gathering) {
            return;
        }
        for seat in SeatId::all() {
            let Some(owner) = self.owner(seat) else { continue };
            let Some(Absence { since, deadline, awaited, .. }) = owner.away else { continue };
            let gone = self.tick.since(since);
            let awaited_for = owner.awaited_for.map_or(owner.allowance(&self.rules), Millis::duration);
            if deadline.is_some_and(|deadline| self.tick > deadline + self.margin(owner)) {
                self.release(seat, ReleaseCause::Expired);
            } else if gone >= RESERVED_AFTER && !owner.announced {
                self.announce_absence(seat);
            } else if awaited && deadline.map_or(gone > awaited_for, |deadline| self.tick > deadline) {
                // The seat stays theirs, but the crew is not held up for longer than usual.
                self.stop_waiting_for(seat);
            } else if awaited && gone >= WITHDRAW_AFTER && self.should_withdraw(seat) {
                self.world.withdraw(seat);
            }
        }
    }

    pub(super) fn lift_deadline(&mut self, seat: SeatId) {
        self.update_owner(seat, |owner| {
            if let Some(absence) = &mut owner.away
                && let Some(deadline) = absence.deadline.take()
            {
                owner.awaited_for = Some(deadline.since(absence.since).into());
            }
        });
    }

    /// The seat's deadline has passed, and its margin begins again.
    pub(super) fn renew_margin(&mut self, seat: SeatId) {
        let passed = self.tick - TICK;
        self.update_owner(seat, |owner| owner.away.iter_mut().for_each(|absence| absence.deadline = Some(passed)));
    }

    pub(super) fn stop_waiting_for(&mut self, seat: SeatId) {
        self.update_owner(seat, |owner| owner.away.iter_mut().for_each(|absence| absence.awaited = false));
    }

    fn should_withdraw(&self, seat: SeatId) -> bool {
        let is_on_map = self.world.hero(seat).is_some_and(|hero| hero.whereabouts == Whereabouts::OnMap);
        self.rules.absent == AbsencePolicy::Withdraw
            && is_on_map
            && !self.is_arriving(seat)
            && self.is_in_play()
            && !self.is_halted()
    }

    pub(super) fn assign_controls(&mut self) {
        for seat in SeatId::all() {
            let (Some(held), Some(hero)) = (self.seats.get(&seat), self.world.hero(seat)) else { continue };
            let (control, whereabouts) = (hero.control, hero.whereabouts);
            let may_return = matches!(&held.occupant, SeatOccupant::Player(owner) if owner.away.is_some());
            match self.control_for(&held.occupant) {
                None if whereabouts != Whereabouts::Retired && self.world.phase() != Phase::Lobby => {
                    self.world.set_control(seat, Control::Standing);
                    if !self.is_in_danger(seat) {
                        self.world.retire(seat);
                    }
                }
                Some(wanted) if wanted != control => {
                    self.world.set_control(seat, wanted);
                    if wanted == Control::Bot {
                        self.bring_back(seat);
                    }
                }
                _ => {}
            }
            self.world.keep_picks(seat, may_return);
        }
    }

    /// Such a character does not retire yet. If it did, leaving and joining anew would be a way out of the danger.
    fn is_in_danger(&self, seat: SeatId) -> bool {
        let Some(hero) = self.world.hero(seat).filter(|hero| hero.is_on_map() && self.is_in_play()) else {
            return false;
        };
        match hero.life {
            Life::Dead => false,
            Life::Standing => {
                hero.has_effect(Effect::Burning)
                    || self.world.as_view().warnings.iter().any(|it| it.area.contains(hero.pos))
            }
            _ => true,
        }
    }

    /// `None` for a character that is to leave the run.
    fn control_for(&self, occupant: &SeatOccupant) -> Option<Control> {
        let owner = match occupant {
            SeatOccupant::Player(owner) => owner,
            SeatOccupant::HostBot | SeatOccupant::Inherited => return Some(Control::Bot),
            SeatOccupant::Vacant => return None,
        };
        if let Some(arrival) = owner.arrival {
            return arrival.control();
        }
        match (owner.away, owner.control_mode) {
            (Some(Absence { awaited: false, .. }), _) => {
                (self.rules.on_expiry == ExpiryPolicy::Keep).then_some(Control::Bot)
            }
            (Some(_), _) if self.rules.absent == AbsencePolicy::Stand => Some(Control::Standing),
            (Some(_), _) | (None, ControlMode::Lent) => Some(Control::Autopilot),
            (None, ControlMode::Returning(until)) if self.tick < until => Some(Control::Autopilot),
            (None, _) => Some(Control::Player),
        }
    }
}
