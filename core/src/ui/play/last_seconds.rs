//! The last seconds of play that this screen showed, kept so that a loss can be watched again.

use std::collections::VecDeque;

use crate::client::{ClientState, LineTone, RecapMoment, Replay, ReplayFrame, SeatView};
use crate::game::{Outcome, Phase, TICKS_PER_SECOND};

pub const LAST_SECONDS: u32 = 15;
const KEPT_TICKS: u32 = LAST_SECONDS * TICKS_PER_SECOND;

#[derive(Default)]
pub struct LastSeconds {
    recent: VecDeque<ReplayFrame>,
    /// Empty until the run is lost, and if the player did not see its end.
    pub replay: Replay,
    pub moments: Vec<RecapMoment>,
}

impl LastSeconds {
    pub fn observe(&mut self, state: &ClientState, SeatView { scene, terrain, .. }: &SeatView) {
        let (progress, played) = (&scene.view.progress, |frame: &ReplayFrame| frame.scene.view.progress.now);
        // After a move or a restart, some play may have been undone.
        while self.recent.pop_back_if(|frame| played(frame) > progress.now).is_some() {}
        match progress.phase {
            Phase::Hauling | Phase::Extraction if self.recent.back().map(played) != Some(progress.now) => {
                while self.recent.pop_front_if(|frame| played(frame).until(progress.now) > KEPT_TICKS).is_some() {}
                self.recent.push_back(ReplayFrame { scene: scene.clone(), terrain: terrain.clone() });
            }
            Phase::Ended(Outcome::CrewFell | Outcome::CartBroke)
                if let Some((first, last)) = self.recent.front().zip(self.recent.back())
                    && played(last).until(progress.now) < TICKS_PER_SECOND =>
            {
                let ticks = first.scene.tick..=last.scene.tick;
                let grave =
                    state.feed.iter().filter(|it| it.tone == LineTone::Danger && ticks.contains(&it.event.tick));
                self.moments =
                    grave.map(|it| RecapMoment { tick: it.event.tick, text: it.text.clone(), tone: it.tone }).collect();
                self.replay =
                    Replay { frames: std::mem::take(&mut self.recent).into(), missing: Vec::new(), is_complete: true };
            }
            _ => {}
        }
    }
}
