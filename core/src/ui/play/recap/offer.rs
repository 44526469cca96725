//! When a recap comes with a replay.

use crate::client::{ClientState, LinkState, Recap};
use crate::game::TICKS_PER_SECOND;

/// The latest recap, if there is something of its gap to watch.
pub fn replay_on_offer(state: &ClientState) -> Option<&Recap> {
    let recap = state.recap.as_ref()?;
    let lasted = recap.gap.end().0.saturating_sub(recap.gap.start().0);
    (lasted >= TICKS_PER_SECOND && (state.link == LinkState::Live || recap.replay.is_complete)).then_some(recap)
}
