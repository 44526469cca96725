//! The kinds of cart. Each pays for what it is good at.

use super::Stat::{self, *};

/// What a [`CartKind`] is called, and what it changes.
pub struct CartRow {
    pub title: &'static str,
    pub blurb: &'static str,
    pub bonuses: &'static [(Stat, i16)],
}

table! {
    /// The cart that a crew sets out with.
    #[derive(Default)]
    CartKind: CartRow {
        #[default]
        Hauler => CartRow { title: "Hauler", blurb: "The usual cart.", bonuses: &[] },
        Ironclad => CartRow { title: "Ironclad", blurb: "Takes 40% less damage, and lights 1 tile less.",
            bonuses: &[(DamageTakenPercent, -40), (Light, -1)] },
        Racer => CartRow { title: "Racer", blurb: "Rolls 12% faster, and takes 40% more damage.",
            bonuses: &[(CartSpeedPercent, 12), (DamageTakenPercent, 40)] },
        Lighthouse => CartRow { title: "Lighthouse", blurb: "Lights 3 tiles more, and burns 60% more coal.",
            bonuses: &[(Light, 3), (CoalBurnPercent, 60)] },
    }
}
