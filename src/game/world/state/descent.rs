//! The Descent's hidden state.

use serde::{Deserialize, Serialize};

use crate::game::{EnemyStatuses, EntityId, Fitting, GameTime, Patch, Pos, Relic, SeatId, Site, Trigger};

/// What a Descent keeps from its clients. In the campaign it stays at its default.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct DescentState {
    /// Galleries, sites and offers are drawn from this and not from the world's generator, so that one seed is one
    /// mine however it is played.
    pub seed: u64,
    /// Whether the galleries are generated, one at each camp.
    pub is_generated: bool,
    pub wake_ticks: u32,
    pub guardian_came: GameTime,
    /// Every pick that the crew has been offered, for a hero who joins late.
    pub picks: Vec<RelicPool>,
    /// The maximum health that rewards have given each hero.
    pub vigour: u16,
    pub sites: Vec<HiddenSite>,
    /// Oil and gas that the crew has not come near yet.
    pub unseen_patches: Vec<Patch>,
    /// Triggers that rules have yet to answer.
    pub firings: Vec<Firing>,
    /// Rules that cannot fire again until a time.
    pub resting: Vec<(Option<SeatId>, RuleSource, GameTime)>,
}

/// The relics that an offer is drawn from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RelicPool {
    Plain,
    Cursed,
}

/// One of this gallery's sites, glimpsed or not.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct HiddenSite {
    pub site: Site,
    /// The tile of the main line from which it is the shortest walk.
    pub turn_off: Pos,
    /// How far the cart had been hauled when it came to `turn_off`, and when.
    pub reached: Option<(u16, GameTime)>,
    pub was_begun: bool,
}

/// A trigger, as things stood when it happened.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Firing {
    pub trigger: Trigger,
    /// Whose rules answer it. `None` for the cart's.
    pub owner: Option<SeatId>,
    pub pos: Pos,
    pub target: Option<EntityId>,
    pub statuses: EnemyStatuses,
}

/// The row that a rule comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RuleSource {
    Relic(Relic),
    Fitting(Fitting),
    Ability,
}
