//! A late joiner's briefing, between taking a seat and entering the run.
//!
//! Until they enter, the seat's character goes on exactly as it did before they came. So a briefing protects nobody
//! who was in danger, and leaving to join anew gains nothing.

use serde::{Deserialize, Serialize};

use super::seat::{ControlMode, SeatOccupant};
use super::state::Run;
use crate::game::{Class, Control, SeatId};
use crate::protocol::Briefing;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Arrival {
    origin: CharacterOrigin,
    class: Class,
    /// The player has read enough, and enters at the next tick.
    pub is_ready: bool,
}

/// Whose character a late joiner gets.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum CharacterOrigin {
    New,
    HostBot,
    Inherited,
    Vacant,
}

impl CharacterOrigin {
    pub fn of(occupant: Option<&SeatOccupant>) -> Self {
        match occupant {
            None => Self::New,
            Some(SeatOccupant::HostBot) => Self::HostBot,
            Some(SeatOccupant::Inherited) => Self::Inherited,
            Some(SeatOccupant::Vacant | SeatOccupant::Player(_)) => Self::Vacant,
        }
    }
}

impl Arrival {
    pub fn briefing(self) -> Briefing {
        let may_choose_class = matches!(self.origin, CharacterOrigin::New | CharacterOrigin::HostBot);
        Briefing { class: self.class, may_choose_class }
    }

    pub fn choose(&mut self, class: Class) {
        if self.briefing().may_choose_class {
            self.class = class;
        }
    }

    /// Who has the character meanwhile. `None` keeps it out of the run.
    pub fn control(self) -> Option<Control> {
        matches!(self.origin, CharacterOrigin::HostBot | CharacterOrigin::Inherited).then_some(Control::Bot)
    }
}

impl Run {
    pub fn is_arriving(&self, seat: SeatId) -> bool {
        self.owner(seat).is_some_and(|owner| owner.arrival.is_some())
    }

    pub(super) fn begin_briefing(&mut self, seat: SeatId, origin: CharacterOrigin, wanted: Option<Class>) {
        if origin == CharacterOrigin::New {
            self.world.reserve_hero(seat, wanted);
        }
        let Some(class) = self.world.hero(seat).map(|hero| hero.class) else { return };
        let mut arrival = Arrival { origin, class, is_ready: false };
        arrival.choose(wanted.unwrap_or(class));
        self.update_owner(seat, |owner| owner.arrival = Some(arrival));
    }

    /// A client with nobody at its screen, which may have taken the seat over, enters at once.
    pub(super) fn admit_arrivals(&mut self) {
        for seat in SeatId::all() {
            let Some(owner) = self.owner_mut(seat) else { continue };
            let is_attended = owner.features.attended;
            let Some(arrival) = owner.arrival.take_if(|arrival| arrival.is_ready || !is_attended) else { continue };
            owner.control_mode = ControlMode::Own;
            if arrival.origin == CharacterOrigin::New {
                self.world.enter_as_new(seat, arrival.class);
            } else {
                self.world.convert_class(seat, arrival.class);
                self.bring_back(seat);
            }
        }
    }
}
