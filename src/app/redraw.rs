//! When a run's screen is drawn. Drawing is most of what a client costs, so changes share frames where that does not show.

use std::time::Duration;

use crate::client::ClientReport;
use crate::protocol::{Moment, TICK};
use crate::ui::PlayScreen;

/// The least time between two frames.
const FRAME_GAP: Duration = Duration::from_millis(8);
/// A little over a step at walking pace.
const WALKING_FOR: Duration = Duration::from_millis(250);

/// Something that the screen does not show yet, from the least urgent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ScreenChange {
    /// A line of the feed. It comes just behind a view, and waits for the next.
    Event,
    View,
    /// A predicted step. Over ssh there is no round trip to hide, and steps are left to show with the next view.
    Step,
    /// A key, a recap, or a change in the link.
    Other,
}

impl ScreenChange {
    pub fn of(report: &ClientReport) -> Self {
        match report {
            ClientReport::Event(_) => Self::Event,
            ClientReport::Frame(_) | ClientReport::ReplayFrame(..) => Self::View,
            _ => Self::Other,
        }
    }
}

pub struct RedrawSchedule {
    drawn: Moment,
    unshown: Option<ScreenChange>,
    /// Until then the player's steps set the beat, and views are drawn a tick apart between them.
    walking_until: Moment,
}

impl RedrawSchedule {
    pub fn new(now: Moment) -> Self {
        Self { drawn: now, unshown: Some(ScreenChange::Other), walking_until: now }
    }

    pub fn note(&mut self, change: ScreenChange, now: Moment) {
        self.unshown = self.unshown.max(Some(change));
        if change == ScreenChange::Step {
            self.walking_until = now + WALKING_FOR;
        }
    }

    /// `None` while the screen is up to date.
    pub fn due(&self, is_animating: impl FnOnce() -> bool) -> Option<Moment> {
        let gap = match self.unshown {
            Some(ScreenChange::View) if self.drawn < self.walking_until => TICK,
            Some(ScreenChange::View | ScreenChange::Step | ScreenChange::Other) => FRAME_GAP,
            Some(ScreenChange::Event) => PlayScreen::ANIMATION_GAP,
            None => is_animating().then_some(PlayScreen::ANIMATION_GAP)?,
        };
        Some(self.drawn + gap)
    }

    pub fn drew(&mut self, began: Moment, ended: Moment) {
        // A draw that outlasts the gap would otherwise be due again at once, and the session would never be served.
        let is_slow = ended.since(began) >= PlayScreen::ANIMATION_GAP / 2;
        (self.drawn, self.unshown) = (if is_slow { ended } else { began }, None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// When frames are drawn, in milliseconds, for the changes that `at` gives each millisecond of two seconds.
    fn frames(at: impl Fn(u64) -> Option<ScreenChange>) -> Vec<u64> {
        let mut schedule = RedrawSchedule::new(Moment::default());
        let draws = |&millis: &u64| {
            let now = Moment(Duration::from_millis(millis));
            at(millis).into_iter().for_each(|change| schedule.note(change, now));
            schedule.due(|| false).filter(|&due| due <= now).inspect(|_| schedule.drew(now, now)).is_some()
        };
        (0..2_000).filter(draws).collect()
    }

    fn from_host(millis: u64) -> Option<ScreenChange> {
        [(20, ScreenChange::View), (21, ScreenChange::Event)]
            .into_iter()
            .find_map(|(at, it)| (millis % 50 == at).then_some(it))
    }

    #[test]
    fn a_view_is_drawn_as_it_comes_and_its_events_cost_no_frame() {
        assert_eq!(frames(from_host)[1..5], [20, 70, 120, 170]);
    }

    #[test]
    fn an_event_is_drawn_even_if_no_view_follows() {
        assert_eq!(frames(|millis| from_host(millis).filter(|_| millis < 50)), [8, 20, 80]);
    }

    #[test]
    fn steps_and_keys_are_drawn_at_once_and_views_share_the_beat_of_a_walk() {
        let drawn = frames(|millis| match millis {
            200 | 400 | 600 => Some(ScreenChange::Step),
            710 => Some(ScreenChange::Other),
            _ => from_host(millis),
        });
        let between = |from, to| drawn.iter().copied().filter(|at| (from..to).contains(at)).collect::<Vec<u64>>();
        assert_eq!(between(200, 711), [200, 250, 300, 350, 400, 450, 500, 550, 600, 650, 700, 710]);
        assert_eq!(between(950, 1_100), [970, 1_020, 1_070], "views are late after the walk has ended");
    }
}
