//! The keys that depend on what the player did a moment ago: the throttle, and aiming with the mouse.

use std::time::Duration;

use ratatui::layout::Position;

use crate::game::Throttle;
use crate::protocol::Moment;

/// Longer than a playable round trip.
const THROTTLE_ANSWERED_WITHIN: Duration = Duration::from_millis(700);
/// A mouse that was left lying over the mine must not take the aim from the keys.
const POINTER_AIMS_FOR: Duration = Duration::from_secs(4);

/// The setting last asked for, so that two quick presses move the throttle two steps although the view lags.
#[derive(Default)]
pub struct ThrottleLever(Option<(Throttle, Moment)>);

impl ThrottleLever {
    /// The setting to ask for, one `step` from the last.
    pub fn shift(&mut self, step: fn(Throttle) -> Throttle, shown: Throttle, now: Moment) -> Throttle {
        let asked = self.0.filter(|&(_, when)| now.since(when) < THROTTLE_ANSWERED_WITHIN);
        let wanted = step(asked.map_or(shown, |(asked, _)| asked));
        self.0 = Some((wanted, now));
        wanted
    }
}

/// The cell that the mouse was last reported over. A cell and not a tile, since the mine scrolls beneath it.
#[derive(Default)]
pub struct MouseAim(Option<(Position, Moment)>);

impl MouseAim {
    pub fn point_at(&mut self, cell: Position, now: Moment) {
        self.0 = Some((cell, now));
    }

    pub fn cell(&self, now: Moment) -> Option<Position> {
        self.0.filter(|&(_, when)| now.since(when) < POINTER_AIMS_FOR).map(|(cell, _)| cell)
    }
}
