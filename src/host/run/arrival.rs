//! What a seat remembers of a late joiner until they enter the run.

use serde::{Deserialize, Serialize};

use crate::game::{Class, Control};
use crate::protocol::Briefing;

/// A late joiner who is reading their briefing.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Arrival {
    pub origin: CharacterOrigin,
    pub class: Class,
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
