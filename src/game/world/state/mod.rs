//! The parts of a world that are saved but never sent to clients. The rules that change them are one folder up.

mod attack;
mod cart;
mod damage_limit;
mod director;
mod distance_map;
mod enemy;
mod fuel;
mod gate;
mod hero;
mod inactive;
mod ledger;
mod lesson;
mod picks;
mod site;
mod tally;
mod timed_fixture;
mod triggers;
mod wake;

pub use self::attack::{AttackKind, PendingAttack};
pub use self::cart::HiddenCartState;
pub use self::damage_limit::{DamageLimit, DamagePace};
pub use self::director::{WaveDirector, WavePhase};
pub use self::distance_map::DistanceMap;
pub use self::enemy::{EnemyMode, EnemyState};
pub use self::fuel::Fuel;
pub use self::gate::GateState;
pub use self::hero::HiddenHeroState;
pub use self::inactive::{InactiveEntities, InactiveEntity};
pub use self::ledger::{LootCounts, LootLedger};
pub use self::lesson::LessonState;
pub use self::picks::{PickLedger, RelicPool};
pub use self::site::{HiddenSite, HiddenSites};
pub use self::tally::{RunTally, add_to};
pub use self::timed_fixture::TimedFixture;
pub use self::triggers::{FIRINGS_PER_TICK, Firing, RuleSource, TriggerQueue};
pub use self::wake::WakeMeter;
