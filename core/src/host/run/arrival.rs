//! What a seat remembers of a late joiner until they enter the run.

use serde::{Deserialize, Serialize};

use crate::game::{Class, Control, Weapon};
use crate::protocol::Briefing;

/// A late joiner who is reading their briefing.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Arrival {
    pub origin: CharacterOrigin,
    pub class: Class,
    #[serde(default)]
    pub weapon: Option<Weapon>,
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

impl Arrival {
    pub fn briefing(self) -> Briefing {
        let may_choose_class = matches!(self.origin, CharacterOrigin::New | CharacterOrigin::HostBot);
        let weapon = self.weapon.filter(|weapon| weapon.row().class == self.class);
        Briefing { class: self.class, weapon: weapon.unwrap_or(self.class.first_weapon()), may_choose_class }
    }

    pub fn choose(&mut self, class: Class) {
        if self.briefing().may_choose_class {
            self.class = class;
        }
    }

    pub fn arm(&mut self, weapon: Weapon) {
        if self.briefing().may_choose_class {
            self.weapon = Some(weapon);
        }
    }

    /// Who has the character meanwhile. `None` keeps it out of the run.
    pub fn control(self) -> Option<Control> {
        matches!(self.origin, CharacterOrigin::HostBot | CharacterOrigin::Inherited).then_some(Control::Bot)
    }
}
