//! What each kind is called, and the sentence that explains it.

use super::{Ability, Class, Effect, EnemyStatus, Ground, Item, Lesson, Mode, PatchKind, Peril, Throttle};

macro_rules! describe {
    ($($kind:ident { $($variant:ident $title:literal $blurb:literal)* })*) => {$(
        impl $kind {
            pub fn title(self) -> &'static str {
                match self { $(Self::$variant => $title,)* }
            }

            pub fn blurb(self) -> &'static str {
                match self { $(Self::$variant => $blurb,)* }
            }
        }
    )*};
}

describe! {
    Class {
        Warden "Warden" "Tough. Holds the front of the fight."
        Scout "Scout" "Frail, and hits hard from afar."
        Sapper "Sapper" "Hits hard, and shreds packs up close."
        Tender "Tender" "Carries the best lamp and mends the crew."
    }
    Ground {
        Workings "Workings" "Timbered halls, with pillars for cover."
        Sump "Sump" "Lakes and fords. Water slows."
        Furnace "Furnace" "Ember fields and slag. Watch your step."
        Chasms "Chasms" "Ledges and bridges. Shots cross the gaps."
        Warrens "Warrens" "Twisting burrows, with many ways in."
    }
    Ability {
        Shield "Shield" "You and those near take a quarter of the harm."
        Taunt "Taunt" "Draws enemies, shields you, frees the pinned."
        Dash "Dash" "Leap five tiles, cutting what you pass."
        Flare "Flare" "Lights the dark and slows enemies there."
        Charge "Charge" "Blows up your target and all around it."
        Turret "Turret" "Sets down a gun that fires for 15 s."
        Heal "Heal" "Heals you and everyone near."
        Haste "Haste" "You and those near move and strike faster."
    }
    Item {
        Bandage "Bandage" "Heals 50."
        Firebomb "Firebomb" "Sets your target and its pack alight."
        Tonic "Tonic" "Readies both abilities and hastes you."
        Patch "Patch" "Mends the cart at once, from beside it."
    }
    Mode {
        Descent "The Descent" "Four galleries that are new each run."
        Campaign "Campaign" "Three maps that are the same each run."
    }
    Throttle {
        Banked "Banked" "Slow, dark and quiet. Saves coal."
        Steady "Steady" "The usual speed, light and noise."
        Stoked "Stoked" "Fast and bright. Eats coal, and draws enemies."
    }
    EnemyStatus {
        Burning "Burning" "Losing health."
        Marked "Marked" "Takes a third more damage, and its hide stops nothing."
        Chilled "Chilled" "Half speed. Blasts do double."
        Dazed "Dazed" "Helpless, and takes double damage."
        Burrowed "Burrowed" "Cannot be hit."
        Laden "Laden" "Carries the cart's coal."
    }
    PatchKind {
        Oil "Oil" "A blast or a burning enemy sets it alight."
        Gas "Gas" "Explodes near any fire but a banked one."
        Fire "Crew's fire" "Sets enemies burning, and cannot hurt you."
        Frost "Frost" "Chills enemies. Safe for the crew."
    }
    Lesson {
        Walk "Walking" "Take a few steps."
        Fight "Fighting" "Kill the enemies. Get near, and you attack by yourself."
        Ability "Abilities" "Use one of your two abilities."
        Item "Items" "Use the Tonic: press the number beside it."
        Coal "Coal" "Bring coal to the cart."
        Repair "Repairs" "Stand beside the cart and repair it."
        Dodge "Dodging" "Dodge: nothing can hurt you while you roll."
        Throttle "The fire" "Stand by the cart and stoke its fire."
        Site "Sites" "Go to the cache and open it."
        Relic "Relics" "Pick one of the three relics."
        Status "Statuses" "Get close to the enemy, and use an ability on it."
    }
    Effect {
        Burning "Burning" "Losing health. Water puts it out."
        Slowed "Slowed" "Walking slower."
        Shielded "Shielded" "Taking a quarter of the harm."
        Hasted "Hasted" "Moving and striking faster."
        Taunting "Taunting" "Enemies near come for you."
        Keen "Close call" "Dealing double damage, after a dodge at the last moment."
    }
}

impl Mode {
    /// Names a run in a list: "Descent", or at peril 2 "Descent+2".
    pub fn short_title(self, peril: Peril) -> String {
        let title = if self == Self::Descent { "Descent" } else { "Campaign" };
        if peril == Peril::default() { title.to_owned() } else { format!("{title}+{peril}") }
    }
}
