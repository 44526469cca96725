//! What the crew sees. The fields are in the release's order, on which a view's hash depends.

use std::hash::Hasher;

use super::codec::encode;
use super::kinds::*;

structs! {
    View {
        progress: Progress, cart: Cart, heroes: Vec<Hero>, enemies: Vec<Enemy>, pickups: Vec<Pickup>, shots: Vec<Shot>,
        warnings: Vec<Warning>, fixtures: Vec<Fixture>,
    }
    Progress {
        now: u32, phase: Phase, difficulty: Difficulty, map: u8, maps: u8, objective: Objective, waypoint: Option<Pos>,
        leader: Option<Seat>, ore_banked: u32,
    }
    Cart {
        pos: Pos, metres: u16, route_metres: u16, health: u16, segment_health: u16, segments: u8, coal_percent: u8,
        light: u8, rolling: bool, stalled: bool, leaves_at: Option<u32>, ore: u32, stash: Vec<Item>,
    }
    Hero {
        seat: Seat, class: Class, control: Control, activity: Option<Activity>, whereabouts: Whereabouts, pos: Pos,
        facing: Dir, step_ticks: u8, life: Life, health: u16, max_health: u16, ammo: u16, max_ammo: u16,
        ability_ready_at: [u32; 2], effects: Vec<(Effect, u32)>, items: [Option<Item>; 3], has_key: bool, coal: u8,
        light: u8, target: Option<u32>, task: Option<Task>, last_hurt: Option<(Harm, u32)>, self_revives: u8,
        upgrades: Vec<Upgrade>, offers: Vec<[Upgrade; 3]>, tally: Tally,
    }
    Task { doing: Interaction, began: u32, done_at: u32 }
    #[serde(default)]
    Tally { kills: u32, revives: u16, downs: u16, coal: u16, ore: u32, share: u32, bonus: u32, bonus_forfeited: bool }
    Enemy { i: u32, k: EnemyKind, p: Pos, h: u8, #[serde(skip_serializing_if = "Option::is_none")] e: Option<Effect> }
    Pickup { i: u32, k: Loot, p: Pos }
    Shot { i: u32, k: ShotKind, f: Pos, t: Pos, s: u32, l: u32 }
    Warning { i: u32, a: Area, h: Option<Harm>, s: u32, l: u32 }
    Fixture { i: u32, k: FixtureKind, p: Pos }
}

enums! {
    Phase { Lobby, Hauling, Camp, Extraction, Ended(Outcome) }
    #[serde(tag = "kind")]
    Objective {
        GetReady, Learn { lesson: Lesson }, FetchCoal, FindKey, BringKey { carrier: Seat },
        PullLevers { pulled: u8, of: u8 }, ChooseTrack, ClearRail, Rest, StartExtraction, HoldOut { until: u32 },
        SlayBoss, Done, #[serde(other)] Haul,
    }
    Whereabouts { OnMap, Withdrawn, Retired }
    Life { Standing, Pinned { by: u32 }, Down { dies_at: u32 }, Dead }
    #[serde(tag = "kind")]
    Interaction {
        Revive { seat: Seat }, SelfRevive, TakeKey { from: Seat }, PullLever, SwitchTrack, ClearRubble, TakeStash,
        StartExtraction, #[serde(other)] Repair,
    }
    Loot { Coal, Ore, Key, Item(Item) }
    ShotKind { Swing, Bolt, Pellet, Spark, #[serde(other)] Spit }
    Area { Disc { centre: Pos, radius: u8 }, Lane { from: Pos, to: Pos, half_width: u8 } }
    FixtureKind {
        Gate { lock: Lock, open: bool }, Lever { pulled: bool }, Switch { long_way: bool }, Rubble,
        Checkpoint { passed: bool }, Lift, Turret, Flare { light: u8 }, Fire,
    }
}

impl View {
    /// The hash that `bot --trace` prints: FNV-1a over the encoded view, with zero for the map's header.
    pub fn hash(&self) -> u64 {
        let (mut bytes, mut hasher) = (encode(self), fnv::FnvHasher::default());
        bytes[0] = 0;
        hasher.write(&bytes);
        hasher.finish()
    }
}
