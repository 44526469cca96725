//! Cancelling a reconnect, which a stray key must not do.

use std::time::Duration;

use crossterm::event::KeyCode;

use crate::client::LinkState;
use crate::protocol::{Moment, RESERVED_AFTER};
use crate::ui::input::{KeyInput, KeyPhase};

/// An unanswered question goes away, so that two stray keys far apart do not add up.
const ASK_FOR: Duration = Duration::from_secs(5);
/// An Esc this soon after another key, or after the countdown appeared, may have been meant for something else.
const CALM_FOR: Duration = Duration::from_millis(750);

/// Decides whether the player means to stop reconnecting. Esc asks, and Enter confirms.
#[derive(Default)]
pub struct CancelPrompt {
    asked: Option<Moment>,
    last_key: Option<Moment>,
}

impl CancelPrompt {
    pub fn is_asking(&self, now: Moment) -> bool {
        self.asked.is_some_and(|asked| now.since(asked) < ASK_FOR)
    }

    pub fn withdraw(&mut self) {
        self.asked = None;
    }

    /// Call it after handling each key press, on any screen.
    pub fn note_key(&mut self, now: Moment) {
        self.last_key = Some(now);
    }

    /// True if this key ends the reconnect.
    pub fn press(&mut self, key: &KeyInput, link: &LinkState, now: Moment) -> bool {
        let was_asking = self.is_asking(now);
        self.asked = (key.code == KeyCode::Esc && !was_asking).then_some(now);
        match key.code {
            KeyCode::Enter => was_asking,
            KeyCode::Esc => !was_asking && self.is_deliberate(key, link, now),
            _ => false,
        }
    }

    /// The one Esc that needs no confirming: reported as a key and not as a bare byte, and pressed on its own at a
    /// countdown that has been up long enough to read.
    fn is_deliberate(&self, key: &KeyInput, link: &LinkState, now: Moment) -> bool {
        key.phase == KeyPhase::Press
            && self.last_key.is_none_or(|then| now.since(then) >= CALM_FOR)
            && matches!(link, LinkState::Reserved(outage) if now.since(outage.since) >= RESERVED_AFTER + CALM_FOR)
    }
}
