//! Which of a run's screens is up.

use crate::client::{ClientState, SeatView};
use crate::game::{Outcome, Phase};
use crate::protocol::{Briefing, HaltReason};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunScreen {
    Lobby,
    Briefing(Briefing),
    Game,
    Camp,
    End(Outcome),
}

impl RunScreen {
    pub fn of(seated: &SeatView) -> Self {
        let briefing = seated.scene.roster.member(seated.seat).and_then(|member| member.briefing);
        match seated.scene.view.progress.phase {
            Phase::Ended(outcome) => Self::End(outcome),
            _ if let Some(briefing) = briefing => Self::Briefing(briefing),
            _ if seated.scene.roster.halt == Some(HaltReason::Gathering) => Self::Lobby,
            Phase::Lobby => Self::Lobby,
            Phase::Camp => Self::Camp,
            Phase::Hauling | Phase::Extraction => Self::Game,
        }
    }

    /// `None` until the player has a seat.
    pub fn shown(state: &ClientState) -> Option<Self> {
        state.seated.as_ref().map(Self::of)
    }
}
