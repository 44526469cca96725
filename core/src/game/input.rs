//! What a keyboard, a bot or the autopilot asks of a character in one step.

use serde::{Deserialize, Serialize};

use super::{AbilitySlot, Dir, EntityId, Pos, Purchase, Throttle};

/// What one character tries to do in one tick: at most one step and one action.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Input {
    /// One tile. The world ignores it unless [`World::can_step`](super::World::can_step).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<Dir>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<Action>,
}

/// Anything that a character can do other than walk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// Does what [`interaction`](super::interaction) offers here.
    Interact,
    Ability(AbilitySlot),
    /// Uses the item in slot 0, 1 or 2.
    UseItem(u8),
    NextTarget,
    Target(EntityId),
    /// Rolls the way that the hero faces.
    Dodge,
    /// Uses an ability toward a tile, where [`Action::Ability`] would aim at the target.
    AimAbility(AbilitySlot, Pos),
    /// Works where [`View::can_throttle`](super::View::can_throttle).
    SetThrottle(Throttle),
    /// Takes choice 0, 1 or 2 of the waiting relic offer.
    PickRelic(u8),
    /// At camp, by its index.
    VoteGallery(u8),
    /// At camp.
    Buy(Purchase),
}

impl Action {
    /// Whether it is a choice that needs no hands, so a player can make it at camp, or while an AI has their hero.
    pub fn is_choice(self) -> bool {
        matches!(self, Self::PickRelic(_) | Self::VoteGallery(_) | Self::Buy(_))
    }
}
