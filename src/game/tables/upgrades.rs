//! The campaign's upgrades.

use super::Stat::{self, *};

/// What an [`Upgrade`] is called and adds.
pub struct UpgradeRow {
    pub title: &'static str,
    pub blurb: &'static str,
    pub bonuses: &'static [(Stat, i16)],
    /// Bots pick the highest.
    pub worth: u8,
}

const fn row(title: &'static str, blurb: &'static str, worth: u8, bonuses: &'static [(Stat, i16)]) -> UpgradeRow {
    UpgradeRow { title, blurb, bonuses, worth }
}

table! {
    /// A bonus for the rest of a campaign, picked at camp.
    Upgrade: UpgradeRow {
        Vigour => row("Vigour", "30 more health.", 7, &[(MaxHealth, 30)]),
        Edge => row("Edge", "Deal a quarter more damage.", 8, &[(DamagePercent, 25)]),
        Quickness => row("Quickness", "Walk a third faster.", 5, &[(Speed, 1)]),
        Pockets => row("Pockets", "Carry 2 more coal and half again the ammunition.", 1, &[(CoalCarried, 2), (Ammo, 1)]),
        Focus => row("Focus", "Abilities are ready a quarter sooner.", 6, &[(Focus, 1)]),
        Medic => row("Medic", "Revive twice as fast, and to more health.", 3, &[(Medic, 1)]),
        Lamp => row("Lamp", "See 2 tiles farther. The dark hurts no extra.", 4, &[(Light, 2), (NightSight, 1)]),
        #[serde(other)]
        Shoulder => row("Shoulder", "Push and repair the cart for two.", 2, &[(Strength, 1)]),
    }
}
