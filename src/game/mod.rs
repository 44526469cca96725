//! The rules. The same seed and inputs give the same world on every platform.

mod ai;
mod cart;
mod catalogue;
mod event;
mod geometry;
mod hero;
mod input;
mod interaction;
mod keyword;
mod kinds;
mod map;
mod movement;
mod rng;
mod stats;
mod terrain;
mod text;
mod units;
mod view;
mod world;

pub use ai::{Bot, follow_step};
pub use event::*;
pub use geometry::line_of_sight;
pub use input::*;
pub use interaction::{REACH, interaction};
pub use keyword::{CaseInsensitiveEnum, keyword};
pub use kinds::*;
pub use map::{MAX_MAP_BYTES, Map, MapError, MapProblem};
pub use movement::{route_step, step_cost, walk};
pub use rng::SeededRng;
pub use stats::ORE_FOR_SECOND_UPGRADE;
pub use terrain::*;
pub use text::*;
pub use units::*;
pub use view::*;
pub use world::{
    LootCounts, LootLedger, RULES_VERSION, StagedHeroPlace, StagedWorldChange, StagingError, World, WorldSetup,
};
