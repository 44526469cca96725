//! The part of the view that a run builds up: the mine's state, and the sites, patches and flashes.

use serde::{Deserialize, Serialize};

use crate::game::tables::total_bonus;
use crate::game::{
    BossWeakness, CartKind, Deeds, EnemyKind, EntityId, Fitting, FlashLook, GalleryReward, GameTime, Ground, Job,
    PatchKind, Peril, Pos, Relic, SeatId, SiteKind, Stat, Throttle, Twist,
};

/// How long a [`Flash`] stays in the view.
pub const FLASH_TICKS: u32 = 10;
/// A [`Patch`] covers the disc of this radius.
pub const PATCH_RADIUS: u8 = 1;
pub const REPAIR_PRICE: u32 = 40;
pub const REROLL_PRICE: u32 = 10;

/// The state of a run that the whole crew shares.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MineState {
    pub peril: Peril,
    pub gallery: Gallery,
    pub wake: Wake,
    pub throttle: Throttle,
    /// Who last set the throttle.
    pub stoker: Option<SeatId>,
    /// Ore to spend at camp. The cart's ore is added on arrival.
    pub purse: u32,
    pub fittings: Vec<Fitting>,
    /// Rescued miners, who ride the cart.
    pub miners: u8,
    /// The boss that must die before this gallery ends.
    pub guardian: Option<(EntityId, EnemyKind)>,
    /// Where a player has sent the bots, and until when.
    pub rally: Option<(Pos, GameTime)>,
    pub camp: Option<CampState>,
    #[serde(default)]
    pub cart: CartKind,
    /// The deeds of all the players together. What one has opened is open to the whole crew.
    #[serde(default)]
    pub opened: Deeds,
    /// The galleries so far, with this one.
    #[serde(default)]
    pub route: Vec<GalleryVisit>,
    /// Why the job keeps the cart where it is.
    #[serde(default)]
    pub hold: Option<CartHold>,
    /// In a collapse, how many metres behind the cart the roof is falling.
    #[serde(default)]
    pub collapse: Option<u8>,
}

/// One gallery of a run: its job, and its boss once that has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GalleryVisit {
    pub job: Job,
    pub boss: Option<EnemyKind>,
}

/// What a job stops the cart with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "kind")]
pub enum CartHold {
    Drilling {
        percent: u8,
    },
    /// The fire catches by itself at `until`, so that no beacon can stop a run.
    FireDead {
        until: GameTime,
    },
    Derailed {
        until: GameTime,
    },
}

impl MineState {
    pub fn new(peril: Peril, cart: CartKind, gallery: Gallery) -> Self {
        Self {
            peril,
            gallery,
            wake: Wake::default(),
            throttle: Throttle::Steady,
            stoker: None,
            purse: 0,
            fittings: Vec::new(),
            miners: 0,
            guardian: None,
            rally: None,
            camp: None,
            cart,
            opened: Deeds::default(),
            route: Vec::new(),
            hold: None,
            collapse: None,
        }
    }

    /// What the cart's kind and its fittings add to a stat.
    pub fn bonus(&self, stat: Stat) -> i32 {
        total_bonus(self.fittings.iter().map(|fitting| fitting.row().bonuses).chain([self.cart.row().bonuses]), stat)
    }

    pub fn boss_weakness(&self) -> Option<BossWeakness> {
        self.guardian.and_then(|(_, kind)| kind.weakness())
    }

    /// Whether outrunning the collapse matters more than any detour or enemy.
    pub fn is_collapse_near(&self) -> bool {
        self.collapse.is_some_and(|behind| behind <= 5)
    }

    pub fn is_fire_dead(&self) -> bool {
        matches!(self.hold, Some(CartHold::FireDead { .. }))
    }

    /// Whether the cart rolls with nobody beside it.
    pub fn is_running_away(&self) -> bool {
        self.gallery.job == Job::Runaway && self.guardian.is_none()
    }
}

/// A gallery, as the crew sees it before voting for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gallery {
    #[serde(default)]
    pub job: Job,
    pub ground: Ground,
    pub twist: Twist,
    pub reward: GalleryReward,
}

/// How awake the mine is. Enemies grow with it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wake {
    pub level: WakeLevel,
    /// How far it is to the next level.
    pub percent: u8,
}

/// One step of the wake meter, from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct WakeLevel(pub u8);

impl WakeLevel {
    const TITLES: [&str; 9] =
        ["Asleep", "Stirring", "Restless", "Awake", "Watchful", "Hungry", "Angry", "Raging", "Merciless"];

    /// Levels past the last title keep it.
    pub fn title(self) -> &'static str {
        Self::TITLES[usize::from(self.0).min(Self::TITLES.len() - 1)]
    }
}

/// The choices at a camp.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CampState {
    pub galleries: Vec<Gallery>,
    /// Each voter, and the index of their gallery.
    pub votes: Vec<(SeatId, u8)>,
    /// The fittings for sale.
    pub stock: Vec<Fitting>,
}

impl CampState {
    /// The index of the gallery with the most votes. A tie goes to the leader's, and otherwise to the first.
    pub fn favourite(&self, leader: Option<SeatId>) -> usize {
        let support = |index: usize| {
            let votes = self.votes.iter().filter(|&&(_, choice)| usize::from(choice) == index);
            votes.map(|&(seat, _)| seat.vote_weight(leader)).sum::<usize>()
        };
        (0..self.galleries.len()).rev().max_by_key(|&index| support(index)).unwrap_or(0)
    }
}

/// What the purse can pay for at camp.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purchase {
    Fitting(Fitting),
    /// Restores one broken segment.
    Repair,
    /// Draws the buyer's waiting offer again.
    Reroll,
}

impl Purchase {
    pub fn price(self) -> u32 {
        match self {
            Self::Fitting(fitting) => fitting.row().price,
            Self::Repair => REPAIR_PRICE,
            Self::Reroll => REROLL_PRICE,
        }
    }
}

/// A place off the rail that can be worked once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site {
    #[serde(rename = "i")]
    pub id: EntityId,
    #[serde(rename = "k")]
    pub kind: SiteKind,
    #[serde(rename = "p")]
    pub pos: Pos,
    #[serde(rename = "u")]
    pub is_used: bool,
}

/// Something on the floor around a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Patch {
    #[serde(rename = "i")]
    pub id: EntityId,
    #[serde(rename = "k")]
    pub kind: PatchKind,
    #[serde(rename = "p")]
    pub pos: Pos,
    /// `None` for oil and gas, which lie until they are lit.
    #[serde(rename = "u")]
    pub until: Option<GameTime>,
    /// Who is credited with what it does.
    #[serde(rename = "w")]
    pub owner: Option<SeatId>,
}

/// A relic, fitting, ability or enemy seen at work, for display only. Frequent ones are thinned out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flash {
    #[serde(rename = "i")]
    pub id: EntityId,
    #[serde(rename = "k")]
    pub look: FlashLook,
    #[serde(rename = "s")]
    pub began: GameTime,
    #[serde(rename = "p")]
    pub pos: Pos,
    /// It covers the disc of this radius round `pos`.
    #[serde(rename = "d", default, skip_serializing_if = "is_zero")]
    pub radius: u8,
    /// A line runs from `pos` to each of these.
    #[serde(rename = "t", default, skip_serializing_if = "Vec::is_empty")]
    pub reaches: Vec<Pos>,
    /// The hero who caused it.
    #[serde(rename = "w", default, skip_serializing_if = "Option::is_none")]
    pub seat: Option<SeatId>,
    #[serde(rename = "r", default, skip_serializing_if = "Option::is_none")]
    pub relic: Option<Relic>,
    #[serde(rename = "f", default, skip_serializing_if = "Option::is_none")]
    pub fitting: Option<Fitting>,
}

fn is_zero(radius: &u8) -> bool {
    *radius == 0
}
