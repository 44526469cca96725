//! What a player's runs add up to, and the weapons, relics and carts that this opens.

use strum::IntoEnumIterator;

use super::Relic::{self, *};
use super::{CartKind, Weapon};
use crate::game::{Flag, FlagSet};

/// What a [`Deed`] asks, and what it opens.
pub struct DeedRow {
    pub title: &'static str,
    pub feat: Feat,
    pub goal: u32,
    pub opens: Unlock,
}

/// Something that is counted over all of a player's runs, won or lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumCount, strum::EnumIter)]
pub enum Feat {
    Kills,
    Bosses,
    CloseCalls,
    Sites,
    Fusions,
    Coal,
    Ore,
}

impl Feat {
    /// The words after a count.
    pub fn words(self) -> &'static str {
        match self {
            Self::Kills => "kills",
            Self::Bosses => "bosses beaten",
            Self::CloseCalls => "close calls",
            Self::Sites => "sites worked",
            Self::Fusions => "fusions",
            Self::Coal => "coal carried",
            Self::Ore => "ore banked",
        }
    }
}

/// One more choice, and never a better one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unlock {
    Weapon(Weapon),
    Relics([Relic; 3]),
    Cart(CartKind),
}

impl Unlock {
    /// For example, "the Warden's Pike".
    pub fn words(self) -> String {
        match self {
            Self::Weapon(weapon) => format!("the {}'s {}", weapon.row().class.title(), weapon.title()),
            Self::Relics([first, ..]) => format!("{} and two more relics", first.title()),
            Self::Cart(cart) => format!("the {} cart", cart.title()),
        }
    }
}

const fn row(title: &'static str, goal: u32, feat: Feat, opens: Unlock) -> DeedRow {
    DeedRow { title, feat, goal, opens }
}

titled_table! {
    /// A total that opens something for good. A new one goes last: see [`Flag`].
    Deed: DeedRow {
        FirstBlood => row("First Blood", 1, Feat::Bosses, Unlock::Weapon(Weapon::Pike)),
        NearMiss => row("Near Miss", 5, Feat::CloseCalls, Unlock::Weapon(Weapon::Knives)),
        Prospector => row("Prospector", 12, Feat::Sites, Unlock::Weapon(Weapon::Mortar)),
        Ratcatcher => row("Ratcatcher", 150, Feat::Kills, Unlock::Weapon(Weapon::ArcRod)),
        Tinker => row("Tinker", 1, Feat::Fusions, Unlock::Relics([SunLens, LongDrill, Tripod])),
        Stoker => row("Stoker", 20, Feat::Coal, Unlock::Weapon(Weapon::Blowtorch)),
        NestEgg => row("Nest Egg", 120, Feat::Ore, Unlock::Cart(CartKind::Ironclad)),
        Giantkiller => row("Giantkiller", 8, Feat::Bosses, Unlock::Weapon(Weapon::Maul)),
        Nightwalker => row("Nightwalker", 80, Feat::Sites, Unlock::Relics([SplitPrism, OwlEye, NightCloak])),
        Untouchable => row("Untouchable", 60, Feat::CloseCalls, Unlock::Weapon(Weapon::Harpoon)),
        Foreman => row("Foreman", 400, Feat::Ore, Unlock::Cart(CartKind::Racer)),
        Alchemist => row("Alchemist", 6, Feat::Fusions, Unlock::Weapon(Weapon::Censer)),
        Exterminator => row("Exterminator", 1500, Feat::Kills, Unlock::Relics([CinderBoots, BlastingCap, Mainspring])),
        MineOwner => row("Mine Owner", 900, Feat::Ore, Unlock::Cart(CartKind::Lighthouse)),
    }
}

pub type Deeds = FlagSet<Deed>;

impl Flag for Deed {
    fn place(self) -> u32 {
        self as u32
    }
}

impl Deeds {
    pub fn opens_weapon(self, weapon: Weapon) -> bool {
        self.opens(|unlock| unlock == Unlock::Weapon(weapon))
    }

    pub fn opens_relic(self, relic: Relic) -> bool {
        self.opens(|unlock| matches!(unlock, Unlock::Relics(relics) if relics.contains(&relic)))
    }

    pub fn opens_cart(self, cart: CartKind) -> bool {
        self.opens(|unlock| unlock == Unlock::Cart(cart))
    }

    /// What no deed names is open from the start.
    fn opens(self, is_it: impl Fn(Unlock) -> bool) -> bool {
        Deed::iter().all(|deed| self.has(deed) || !is_it(deed.row().opens))
    }
}
