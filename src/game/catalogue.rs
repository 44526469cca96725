//! What each kind is called, and the sentence that explains it.

use super::{Ability, Class, Effect, EnemyKind, Ground, Item, Lesson, Upgrade};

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
        Warden "Warden" "Tough. Cleaves everything in reach."
        Scout "Scout" "Frail. Picks off threats from afar."
        Sapper "Sapper" "Shreds packs at close range."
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
        Taunt "Taunt" "Draws enemies to you and frees the pinned."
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
    Upgrade {
        Vigour "Vigour" "30 more health."
        Edge "Edge" "Deal a quarter more damage."
        Quickness "Quickness" "Walk a third faster."
        Pockets "Pockets" "Carry 2 more coal and half again the ammunition."
        Focus "Focus" "Abilities are ready a quarter sooner."
        Medic "Medic" "Revive twice as fast, and to more health."
        Lamp "Lamp" "See 2 tiles farther. The dark hurts no extra."
        Shoulder "Shoulder" "Push and repair the cart for two."
    }
    EnemyKind {
        Crawler "Crawler" "Weak alone, and never alone."
        Spitter "Spitter" "Spits from afar. Step aside."
        Brute "Brute" "Charges down a marked lane, then stands dazed."
        Snatcher "Snatcher" "Drags off a straggler until someone hurts it."
        Snuffer "Snuffer" "Ignores you and eats the cart's fire."
        Boss "Hollow King" "Guards the lift, and grows fiercer as it weakens."
    }
    Lesson {
        Walk "Walking" "Take a few steps."
        Fight "Fighting" "Kill the enemies. Get near, and you attack by yourself."
        Ability "Abilities" "Use one of your two abilities."
        Item "Items" "Use the Tonic: press the number beside it."
        Coal "Coal" "Bring coal to the cart."
        Repair "Repairs" "Stand beside the cart and repair it."
    }
    Effect {
        Burning "Burning" "Losing health. Water puts it out."
        Slowed "Slowed" "Walking slower."
        Shielded "Shielded" "Taking a quarter of the harm."
        Hasted "Hasted" "Moving and striking faster."
        Taunting "Taunting" "Enemies near come for you."
    }
}
