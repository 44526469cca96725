//! A hero's hidden state.

use serde::{Deserialize, Serialize};

use super::DamageLimit;
use crate::game::ai::{Autopilot, Bot};
use crate::game::{EnemyKind, EntityId, GameTime, Pos, Relic};

/// The part of a hero's state that clients are not sent: timers, the chosen target and the AIs' memory.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct HiddenHeroState {
    pub step_at: GameTime,
    pub think_at: GameTime,
    pub attack_at: GameTime,
    /// The target that the player asked for, which outranks the automatic choice.
    #[serde(rename = "chosen")]
    pub chosen_target: Option<EntityId>,
    pub unreported_kills: Vec<(EnemyKind, u16)>,
    pub bot: Bot,
    pub autopilot: Autopilot,
    /// Automatic attacks that have landed.
    #[serde(default)]
    pub hits: u32,
    #[serde(default)]
    pub damage_limit: DamageLimit,
    /// Where the last dodge began, until it has made a close call.
    #[serde(default)]
    pub dodged_from: Option<Pos>,
    /// What the last two picks turned down, newest first.
    #[serde(default)]
    pub declined: Vec<Relic>,
}

impl HiddenHeroState {
    /// A chosen target stays, so that it outlasts a moment of autopilot.
    pub fn reset_control(&mut self) {
        (self.bot, self.autopilot) = Default::default();
    }
}
