//! What the state of a run calls for: a setting of the throttle, or haste.

use crate::game::{BossWeakness, EnemyStatus, Throttle, View};

/// Below this, a stoked fire is about to leave the crew in the dark.
const SPARE_COAL_PERCENT: u8 = 30;
/// From this, the fire has no room for the coal along the rail, so stoking costs nothing.
const FULL_COAL_PERCENT: u8 = 85;

/// How far the wake meter moves in one gallery of a run that is on time, in hundredths of a level.
const WAKING_PER_GALLERY: u32 = 190;
const WAKING_TO_SPARE: u32 = 20;

/// Whether the mine has woken further than the crew has come, so that only what it needs is worth a detour.
pub fn is_running_late(view: &View) -> bool {
    let hauled = WAKING_PER_GALLERY * u32::from(view.cart.metres) / u32::from(view.cart.route_metres.max(1));
    let due = WAKING_TO_SPARE + WAKING_PER_GALLERY * u32::from(view.progress.map) + hauled;
    100 * u32::from(view.mine.wake.level.0) + u32::from(view.mine.wake.percent) > due
}

/// Whether the guardian has dived, to come up at the cart.
pub fn is_borer_charging(view: &View) -> bool {
    view.mine.boss_weakness() == Some(BossWeakness::StokedFire)
        && view.enemies.iter().any(|enemy| view.is_guardian(enemy.id) && enemy.statuses.has(EnemyStatus::Burrowed))
}

/// The setting that a boss or the coal calls for now, if the throttle is not there already.
pub fn throttle_prompt(view: &View) -> Option<Throttle> {
    let mine = &view.mine;
    let wanted = match mine.boss_weakness() {
        Some(BossWeakness::BankedFire) => Throttle::Banked,
        _ if is_borer_charging(view) => Throttle::Stoked,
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
