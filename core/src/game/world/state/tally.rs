//! Running totals of who hurt and healed whom, for the end screen and the recap.

use serde::{Deserialize, Serialize};

use crate::game::{DamageOrigin, DamageSource, EnemyKind, MAX_SEATS};

/// The totals of a run. No rule reads them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RunTally {
    /// Indexed by seat.
    pub heroes: [HeroTally; MAX_SEATS as usize],
    /// Damage to the crew and to the cart, fading by half every few seconds.
    pub recent_to_crew: Vec<(DamageSource, u32)>,
    pub recent_to_cart: Vec<(DamageSource, u32)>,
    /// The parts of `recent_to_crew` that came in the dark, and from marked floor.
    pub recent_in_dark: u32,
    pub recent_marked: u32,
    /// The boss that was alive when the run ended.
    #[serde(default)]
    pub last_boss: Option<EnemyKind>,
}

/// One hero's part of a [`RunTally`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct HeroTally {
    pub dealt: Vec<(DamageOrigin, u32)>,
    pub taken: Vec<(DamageSource, u32)>,
    pub healed: u32,
    pub freed: u16,
}

impl RunTally {
    pub fn fade(&mut self) {
        let by_source = self.recent_to_crew.iter_mut().chain(&mut self.recent_to_cart).map(|(_, amount)| amount);
        by_source.chain([&mut self.recent_in_dark, &mut self.recent_marked]).for_each(|amount| *amount /= 2);
    }
}

pub fn add_to<K: PartialEq>(totals: &mut Vec<(K, u32)>, key: K, amount: u32) {
    match totals.iter_mut().find(|(counted, _)| *counted == key) {
        Some((_, total)) => *total = total.saturating_add(amount),
        None => totals.push((key, amount)),
    }
}
