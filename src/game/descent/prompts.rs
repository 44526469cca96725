//! When the screen should ask for the throttle.

use crate::game::{DamageSource, EnemyKind, SpecialMove, Throttle, View};

/// Below this, a stoked fire is about to leave the crew in the dark.
const SPARE_COAL_PERCENT: u8 = 15;

/// The setting that a boss or the coal calls for now, if the throttle is not there already.
pub fn throttle_prompt(view: &View) -> Option<Throttle> {
    let mine = view.mine()?;
    let charge = Some(DamageSource::Enemy { enemy: EnemyKind::RailBorer });
    let wanted = match mine.guardian.map(|(_, kind)| kind.row().special) {
        Some(SpecialMove::MothQueen) => Throttle::Banked,
        Some(SpecialMove::RailBorer) if view.warnings.iter().any(|warning| warning.harm == charge) => Throttle::Stoked,
        _ if mine.throttle == Throttle::Stoked && view.cart.coal_percent < SPARE_COAL_PERCENT => Throttle::Steady,
        _ => return None,
    };
    (wanted != mine.throttle).then_some(wanted)
}
