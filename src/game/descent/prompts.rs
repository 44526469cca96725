//! When the screen should ask for the throttle.

use crate::game::{EnemyStatus, SpecialMove, Throttle, View};

/// Below this, a stoked fire is about to leave the crew in the dark.
const SPARE_COAL_PERCENT: u8 = 30;
/// From this, the fire has no room for the coal along the rail, so stoking costs nothing.
const FULL_COAL_PERCENT: u8 = 85;

/// Whether the guardian has dived, to come up at the cart.
pub fn is_borer_charging(view: &View) -> bool {
    view.enemies.iter().any(|enemy| view.is_guardian(enemy.id) && enemy.statuses.has(EnemyStatus::Burrowed))
}

/// The setting that a boss or the coal calls for now, if the throttle is not there already.
pub fn throttle_prompt(view: &View) -> Option<Throttle> {
    let mine = view.mine()?;
    let wanted = match mine.guardian.map(|(_, kind)| kind.row().special) {
        Some(SpecialMove::MothQueen) => Throttle::Banked,
        Some(SpecialMove::RailBorer) if is_borer_charging(view) => Throttle::Stoked,
        _ if mine.throttle == Throttle::Stoked && view.cart.coal_percent < SPARE_COAL_PERCENT => Throttle::Steady,
        None if mine.throttle == Throttle::Steady
            && view.cart.rolling
            && view.cart.coal_percent >= FULL_COAL_PERCENT =>
        {
            Throttle::Stoked
        }
        _ => return None,
    };
    (wanted != mine.throttle).then_some(wanted)
}
