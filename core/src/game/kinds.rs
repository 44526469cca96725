//! The kinds that need no row in a table: classes, items, effects and the like.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString};

macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident { $($body:tt)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, Display, EnumIter, EnumString)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case", ascii_case_insensitive)]
        pub enum $name { $($body)* }
    )*};
}

kinds! {
    Difficulty { Easy, Normal, Hard }

    Class { Warden, Scout, Sapper, Tender }

    /// A class's special move, which has a cooldown.
    Ability { Shield, Taunt, Dash, Flare, Charge, Turret, Heal, Haste }

    /// Which of a class's two abilities is meant.
    AbilitySlot { First, Second }

    /// Which maps a run is played on, unless it is given its own: the three fixed ones, or generated galleries.
    Mode { Campaign, Descent }

    /// How hard the cart's fire burns.
    Throttle { Banked, Stoked, Steady }

    /// A state that an enemy is in. A `Laden` one carries stolen coal.
    EnemyStatus { Burning, Marked, Chilled, Dazed, Burrowed, Laden }

    /// What lies on the floor. Fire and frost are the crew's and touch only enemies. Gas explodes on anyone.
    PatchKind { Gas, Fire, Frost, Oil }

    /// How a flash is drawn. `Block` is a blow that a shield stopped, and `Howl` and `Mend` are enemies at work.
    FlashLook {
        Fire, Frost, Mark, Daze, Blast, Heal, Barrier, Haste, Ore, Coal, Dodge, Block, Howl, Mend, Arc
    }

    /// A consumable, held in one of three slots.
    Item { Bandage, Firebomb, Tonic, Patch }

    /// A timed status effect on a hero.
    Effect { Burning, Slowed, Shielded, Hasted, Taunting, Keen }

    /// Who decides what a character does. With `Standing` nobody does: it stays put and attacks what is in range.
    Control { Player, Bot, Autopilot, Standing }

    /// What the autopilot or a bot is doing, for the crew panel.
    Activity { Following, Dodging, Fighting, Reviving, Fetching, Pushing, Holding }

    /// A map's theme, which sets its palette and its hazard.
    Look { Flooded, Furnace, Timber }

    /// The kind of rock that a generated gallery is cut through, which sets its shapes.
    Ground { Sump, Furnace, Chasms, Warrens, Workings }

    /// Something that a map's sign asks a player to try before the cart goes on.
    Lesson { Walk, Ability, Item, Coal, Repair, Dodge, Throttle, Site, Relic, Fight, Status }

    /// Something that a job, a boss or the mine has done.
    Incident { CartCrashed, DrillBegan, BrokeThrough, FireDied, FireRelit, RubbleFell, RoofCaughtUp, CartButted, EggsHatched, GeodeCrumbled }

    /// How a run ended.
    Outcome { Won, CrewFell, CartBroke, GaveUp }
}

impl Control {
    /// Whether a player or a bot is in control. The other two only fill in for an absent player.
    pub fn is_present(self) -> bool {
        matches!(self, Self::Player | Self::Bot)
    }
}

impl Look {
    /// The ground that a written map with this look counts as.
    pub(super) fn ground(self) -> Ground {
        match self {
            Self::Timber => Ground::Workings,
            Self::Flooded => Ground::Sump,
            Self::Furnace => Ground::Furnace,
        }
    }
}

impl Throttle {
    /// One step hotter, or the same at the top.
    pub fn up(self) -> Self {
        if self == Self::Banked { Self::Steady } else { Self::Stoked }
    }

    pub fn down(self) -> Self {
        if self == Self::Stoked { Self::Steady } else { Self::Banked }
    }
}

impl AbilitySlot {
    pub fn index(self) -> usize {
        self as usize
    }
}

/// Anything that a hero can pick up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Loot {
    Coal,
    Ore,
    Key,
    Item(Item),
}

/// How a [`Shot`](super::Shot) is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ShotKind {
    Swing,
    Bolt,
    Pellet,
    Spark,
    Spit,
    /// This and the rest are the attacks of fusions.
    Flame,
    Frost,
    Lightning,
    Shell,
}
