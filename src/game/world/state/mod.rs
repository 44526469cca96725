//! The parts of a world that are saved but never sent to clients. The rules that change them are one folder up.

mod attack;
mod cart;
mod descent;
mod director;
mod distance_map;
mod enemy;
mod gate;
mod hero;
mod inactive;
mod ledger;
mod lesson;
mod tally;
mod timed_fixture;

pub use self::attack::{AttackKind, PendingAttack};
pub use self::cart::{FUEL_PER_PERCENT, FULL_FUEL, HiddenCartState};
pub use self::descent::{DescentState, Firing, HiddenSite, RelicPool, RuleSource};
pub use self::director::{WaveDirector, WavePhase};
pub use self::distance_map::DistanceMap;
pub use self::enemy::{EnemyMode, EnemyState};
pub use self::gate::GateState;
pub use self::hero::HiddenHeroState;
pub use self::inactive::{InactiveEntities, InactiveEntity};
pub use self::ledger::{LootCounts, LootLedger};
pub use self::lesson::LessonState;
pub use self::tally::{RunTally, add_to};
pub use self::timed_fixture::TimedFixture;
