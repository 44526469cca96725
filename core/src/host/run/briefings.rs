//! A late joiner's briefing, between taking a seat and entering the run.
//!
//! Until they enter, the seat's character goes on exactly as it did before they came. So a briefing protects nobody
//! who was in danger, and leaving to join anew gains nothing.

use super::arrival::{Arrival, CharacterOrigin};
use super::seat::ControlMode;
use super::state::Run;
use crate::game::{Class, SeatId};

impl Run {
    pub fn is_arriving(&self, seat: SeatId) -> bool {
        self.owner(seat).is_some_and(|owner| owner.arrival.is_some())
    }

    pub(super) fn begin_briefing(&mut self, seat: SeatId, origin: CharacterOrigin, wanted: Option<Class>) {
        if origin == CharacterOrigin::New {
            self.world.reserve_hero(seat, wanted);
        }
        let Some((class, weapon)) = self.world.hero(seat).map(|hero| (hero.class, hero.build.weapon)) else { return };
        let mut arrival = Arrival { origin, class, weapon, is_ready: false };
        arrival.choose(wanted.unwrap_or(class));
        self.update_owner(seat, |owner| owner.arrival = Some(arrival));
    }

    /// A client with nobody at its screen, which may have taken the seat over, enters at once.
    pub(super) fn admit_arrivals(&mut self) {
        for seat in SeatId::all() {
            let Some(owner) = self.owner_mut(seat) else { continue };
            let is_attended = owner.client.attended;
            let Some(arrival) = owner.arrival.take_if(|arrival| arrival.is_ready || !is_attended) else { continue };
            owner.control_mode = ControlMode::Own;
            if arrival.origin == CharacterOrigin::New {
                self.world.enter_as_new(seat, arrival.class);
            } else {
                self.world.convert_class(seat, arrival.class);
                self.bring_back(seat);
            }
            self.world.set_weapon(seat, arrival.briefing().weapon);
        }
    }
}
