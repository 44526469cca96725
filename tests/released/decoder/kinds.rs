//! Seats, places and the game's catalogue.

use serde::{Deserialize, Serialize};

pub type Pos = (i16, i16);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "u8")]
pub struct Seat(pub u8);

impl Default for Seat {
    fn default() -> Self {
        Self(1)
    }
}

impl TryFrom<u8> for Seat {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Self, Self::Error> {
        (1..=8).contains(&number).then_some(Self(number)).ok_or("seats are numbered 1 to 8")
    }
}

enums! {
    Dir { N, E, S, W, Ne, Se, Sw, Nw }
    Difficulty { Easy, Normal, Hard }
    Class { Warden, Scout, Sapper, #[serde(other)] Tender }
    EnemyKind { Spitter, Brute, Snatcher, Snuffer, Boss, #[serde(other)] Crawler }
    Item { Bandage, Firebomb, Tonic, #[serde(other)] Patch }
    Effect { Burning, Slowed, Shielded, Hasted, #[serde(other)] Taunting }
    Upgrade { Vigour, Edge, Quickness, Pockets, Focus, Medic, Lamp, #[serde(other)] Shoulder }
    Control { Player, Bot, Autopilot, #[serde(other)] Standing }
    Activity { Following, Dodging, Fighting, Reviving, Fetching, Pushing, #[serde(other)] Holding }
    Look { Flooded, Furnace, #[serde(other)] Timber }
    Lesson { Walk, Ability, Item, Coal, Repair, #[serde(other)] Fight }
    Outcome { Won, CrewFell, CartBroke, #[serde(other)] GaveUp }
    Lock { Key, Levers }
    #[serde(tag = "kind")]
    Harm { Enemy { enemy: EnemyKind }, Fire, Rockfall, #[serde(other)] Hazard }
}
