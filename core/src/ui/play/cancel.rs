//! Cancelling a reconnect, which a stray key must not do.

use std::time::Duration;

use crossterm::event::KeyCode;

use crate::protocol::Moment;
use crate::ui::input::KeyInput;

/// An unanswered question goes away, so that two stray keys far apart do not add up.
const ASK_FOR: Duration = Duration::from_secs(5);

/// Decides whether the player means to stop reconnecting. Esc asks, and Enter confirms.
#[derive(Default)]
pub struct StopReconnectingPrompt {
    asked: Option<Moment>,
}

impl StopReconnectingPrompt {
    pub fn is_asking(&self, now: Moment) -> bool {
        self.asked.is_some_and(|asked| now.since(asked) < ASK_FOR)
    }

    pub fn withdraw(&mut self) {
        self.asked = None;
    }

    /// True if this key ends the reconnect.
    pub fn press(&mut self, key: &KeyInput, now: Moment) -> bool {
        let was_asking = self.is_asking(now);
        self.asked = (key.code == KeyCode::Esc && !was_asking).then_some(now);
        key.code == KeyCode::Enter && was_asking
    }
}
